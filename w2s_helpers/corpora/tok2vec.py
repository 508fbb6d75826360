"""A quicker way through the network that spaCy's small pipelines share between their tagger and their parser.

It has the same weights and gives the same numbers, but embeds each distinct token once, and does all that follows a
matrix product in one pass over memory.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..machine.jit import compiled

_LAYOUT = "spacy.Tok2Vec.v2", "spacy.MultiHashEmbed.v2", "spacy.MaxoutWindowEncoder.v2", False, 1, 3


def speed_up(nlp: Any) -> None:
    """A pipeline with any other network is left as it is."""
    if "tok2vec" in nlp.pipe_names:
        model = nlp.get_pipe_config("tok2vec")["model"]
        embed, encode = model.get("embed", {}), model.get("encode", {})
        kinds = [part.get("@architectures") for part in (model, embed, encode)]
        sizes = embed.get("include_static_vectors"), encode.get("window_size"), encode.get("maxout_pieces")
        if (*kinds, *sizes) == _LAYOUT:
            component = nlp.get_pipe("tok2vec")
            component.predict = QuickTok2Vec(component.model)


class QuickTok2Vec:
    def __init__(self, model: Any) -> None:
        embed, encode = model.get_ref("embed"), model.get_ref("encode")
        self._features, _, *stages, _ = embed.layers
        self._stages = [stage.layers[0] for stage in stages]  # from rows of features to rows of numbers
        self._gap = encode.attrs["pad"]
        self._blocks = [_weights(block) for block in encode.layers[0].layers]

    def __call__(self, docs: Sequence[Any]) -> list[np.ndarray]:
        if not any(map(len, docs)):
            return [np.empty((0, len(self._blocks[0][-1])), np.float32) for _ in docs]
        features = np.concatenate(self._features.predict(docs))
        _, firsts, kinds = np.unique(features.view(f"V{features.strides[0]}").ravel(), True, True)
        embedded = features[firsts]
        for stage in self._stages:
            embedded = stage.predict(embedded)

        # All the texts in one table, with empty rows between them, as spaCy has it.
        lengths = np.array([len(doc) for doc in docs])
        gaps = self._gap * np.cumsum(lengths > 0)
        places = np.arange(len(features)) + np.repeat(gaps, lengths)
        width = embedded.shape[1]
        table = np.zeros((len(features) + gaps[-1] + self._gap + 2, width), np.float32)
        rows = table[1:-1]
        rows[places] = embedded[kinds]
        windows = np.lib.stride_tricks.sliding_window_view(table.ravel(), 3 * width)[::width]
        for matrix, *rest in self._blocks:
            _add_block(np.ascontiguousarray(windows) @ matrix, *rest, rows)
        return np.split(rows[places], np.cumsum(lengths)[:-1])


def _weights(block: Any) -> tuple[np.ndarray, ...]:
    """With the maxout's pieces side by side, so that a register holds one piece of neighbouring outputs."""
    maxout, norm = (next(layer for layer in block.walk() if layer.name == name) for name in ("maxout", "layernorm"))
    matrix, bias = maxout.get_param("W").T, maxout.get_param("b").T
    return matrix.reshape(len(matrix), -1), bias.ravel(), norm.get_param("G"), norm.get_param("b")


@compiled
def _add_block(pieces: np.ndarray, bias: np.ndarray, gain: np.ndarray, shift: np.ndarray, rows: np.ndarray) -> None:
    """rows += layer_norm(the largest of the three pieces)"""
    width = rows.shape[1]
    best = np.empty(width, np.float32)
    for row in range(len(rows)):
        own, total, squares = pieces[row], np.float32(0), np.float32(0)
        for at in range(np.uint64(width)):
            second, third = at + np.uint64(width), at + np.uint64(2 * width)
            best[at] = max(own[at] + bias[at], own[second] + bias[second], own[third] + bias[third])
            total += best[at]
        mean = total / np.float32(width)
        for at in range(width):
            squares += (best[at] - mean) * (best[at] - mean)
        scale = np.float32(1) / np.sqrt(squares / np.float32(width) + np.float32(1e-8))
        for at in range(width):
            rows[row, at] += (best[at] - mean) * scale * gain[at] + shift[at]
