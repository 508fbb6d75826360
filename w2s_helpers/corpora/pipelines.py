"""spaCy pipelines, loaded once in each process, trimmed to the work that is asked of them, and sped up."""

import functools
import hashlib
import importlib.metadata
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..machine import cache
from ..machine.downloads import fetch, unzip
from ..machine.errors import InputError, MissingDataError
from ..machine.jobs import compiled
from ..machine.paths import data_folders

if TYPE_CHECKING:
    from spacy.language import Language

ENGLISH = "en_core_web_sm"
_ENGLISH_VERSION = "3.8.0"
_NOT_FOR_PARSING = ("ner", "lemmatizer", "trainable_lemmatizer", "attribute_ruler", "senter")
_MOST_STRINGS = 500_000
_SMALL_TOK2VEC = "spacy.Tok2Vec.v2", "spacy.MultiHashEmbed.v2", "spacy.MaxoutWindowEncoder.v2", False, 1, 3


def version(pipeline: str) -> str:
    """Read without importing spaCy, which a warm cache never needs."""
    if (meta := Path(pipeline) / "meta.json").is_file():
        return cache.file_digest(meta)
    return "blank" if pipeline.startswith("blank:") else _located(pipeline)[1]


@functools.cache
def _located(pipeline: str) -> tuple[str, str]:
    """What spaCy loads a named pipeline by, and its version. English is fetched if it is not installed."""
    try:
        package = importlib.metadata.distribution(pipeline)
    except (importlib.metadata.PackageNotFoundError, ValueError):
        if pipeline != ENGLISH:
            advice = f"run `python -m spacy download {pipeline}`."
            raise MissingDataError(f"The spaCy pipeline {pipeline!r} is not installed: {advice}") from None
        return str(_fetched_english()), _ENGLISH_VERSION
    # spaCy would import any package, and a stored file may name one.
    if not package.entry_points.select(group="spacy_models"):
        raise InputError(f"{pipeline!r} is an installed package, but no spaCy pipeline.")
    return pipeline, package.version


def _fetched_english() -> Path:
    """Unpacked among the data and not installed, so it needs no pip, no right to the environment and no restart."""
    release = f"{ENGLISH}-{_ENGLISH_VERSION}"
    folder = data_folders()[-1] / "spacy"
    if not (folder / ENGLISH / release).is_dir():
        unzip(fetch(f"spacy/{release}-py3-none-any.whl"), folder)
    return folder / ENGLISH / release


def language(pipeline: str) -> str:
    """A code such as "de"."""
    if pipeline != ENGLISH and (meta := Path(pipeline) / "meta.json").is_file():
        return cache.read_json(meta)["lang"]
    return pipeline.removeprefix("blank:").split("_")[0]


@functools.cache
def rules(pipeline: str) -> str:
    """For cache keys: the pipeline's name, and whatever else decides its tokens."""
    if pipeline == ENGLISH:
        return pipeline
    import spacy

    nlp = tokenizer(pipeline)
    own = _described(nlp.tokenizer)
    with suppress(ImportError):
        if own == _described(spacy.blank(str(nlp.lang)).tokenizer):
            return pipeline
    return f"{pipeline} {cache.key(own)}"


def _described(splitter: Any) -> str:
    stored = splitter.to_bytes(exclude=["vocab"]) if hasattr(splitter, "to_bytes") else b""
    return type(splitter).__name__ + hashlib.sha256(stored).hexdigest()


def tokenizer(pipeline: str) -> "Language":
    """With nothing but its tokeniser."""
    return _loaded("blank:en" if pipeline == ENGLISH else pipeline, None)


def parser(pipeline: str) -> "Language":
    """With what gives tags and dependencies."""
    return _loaded(pipeline, _NOT_FOR_PARSING)


def annotator(pipeline: str) -> "Language":
    """With what gives tags and lemmas, and without the parser."""
    return _loaded(pipeline, ("ner", "parser", "senter"))


def _loaded(pipeline: str, exclude: tuple[str, ...] | None) -> "Language":
    # spaCy keeps every string that it meets. Reloading now and then keeps memory flat, and is quicker
    # than `memory_zone`, which forgets the common words too.
    if len(_load(pipeline, exclude).vocab.strings) > _MOST_STRINGS:
        _load.cache_clear()
    return _load(pipeline, exclude)


@functools.cache
def _load(pipeline: str, exclude: tuple[str, ...] | None) -> "Language":
    """Less the components in `exclude`, or with None, less all of them."""
    import spacy
    from thinc.api import NumpyOps

    is_named = not (pipeline.startswith("blank:") or Path(pipeline, "meta.json").is_file())
    try:
        nlp: Any = spacy.load(_located(pipeline)[0] if is_named else pipeline, exclude=exclude or _NOT_FOR_PARSING)
    except ImportError as error:  # no such language, or its tokeniser is another package
        raise MissingDataError(f"The spaCy pipeline {pipeline!r} cannot be loaded: {error}") from None
    for name, component in nlp.components:
        if exclude is None:
            nlp.remove_pipe(name)
        for layer in component.model.walk() if getattr(component, "model", None) else ():
            layer.ops = NumpyOps(use_blis=False)  # NumPy's BLAS doubles the speed of the whole parse
        if "lemma_index" in (getattr(component, "lookups", None) or ()):
            index = component.lookups.get_table("lemma_index")  # spaCy would search its lists from end to end
            index.update({part: set(words) for part, words in index.items()})
    speed_up(nlp)
    if hasattr(nlp.tokenizer, "max_cache_size"):
        nlp.tokenizer.max_cache_size = _MOST_STRINGS
    if type(nlp.tokenizer).__name__ == "JapaneseTokenizer":
        nlp.tokenizer.tokenizer = _InParts(nlp.tokenizer.tokenizer)
    return nlp


def tokenizer_gives_lemmas(pipeline: str) -> bool:
    """Japanese is split with a dictionary, which knows the lemmas too."""
    return language(pipeline) == "ja"


def tokenizers_lemmas(words: list[str], pipeline: str) -> list[str]:
    """Split these words' text again for their lemmas. A word that is then cut otherwise is its own lemma."""
    found = {(token.idx, token.text): token.lemma_ for token in tokenizer(pipeline).tokenizer("".join(words))}
    starts = accumulate(map(len, words), initial=0)
    return [found.get((start, word)) or word for start, word in zip(starts, words, strict=False)]


class _InParts:
    """Sudachi, which splits Japanese for spaCy, takes at most 49,149 bytes at a time."""

    _PART = re.compile(r".{1,5000}$|.{1,5000}[。 ]|.{1,5000}", re.DOTALL)

    def __init__(self, sudachi: Any) -> None:
        self._sudachi = sudachi

    def tokenize(self, text: str) -> list[Any]:
        return [morpheme for part in self._PART.findall(text) for morpheme in self._sudachi.tokenize(part)]


def speed_up(nlp: Any) -> None:
    """Put `QuickTok2Vec` in the place of a small pipeline's network. Any other network is left as it is."""
    if "tok2vec" in nlp.pipe_names:
        model = nlp.get_pipe_config("tok2vec")["model"]
        embed, encode = model.get("embed", {}), model.get("encode", {})
        kinds = [part.get("@architectures") for part in (model, embed, encode)]
        sizes = embed.get("include_static_vectors"), encode.get("window_size"), encode.get("maxout_pieces")
        if (*kinds, *sizes) == _SMALL_TOK2VEC:
            component = nlp.get_pipe("tok2vec")
            component.predict = QuickTok2Vec(component.model)


class QuickTok2Vec:
    """A quicker way through the network that spaCy's small pipelines share between their tagger and their parser.

    It has the same weights and gives the same numbers, but embeds each distinct token once, and does all that follows
    a matrix product in one pass over memory.
    """

    def __init__(self, model: Any) -> None:
        embed, encode = model.get_ref("embed"), model.get_ref("encode")
        self._features, _, *stages, _ = embed.layers
        self._stages = [stage.layers[0] for stage in stages]  # from rows of features to rows of numbers
        self._gap = encode.attrs["pad"]
        self._blocks = [_weights(block) for block in encode.layers[0].layers]
        self._add_block = compiled(_add_block)  # only now, since importing Numba is slow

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
            self._add_block(np.ascontiguousarray(windows) @ matrix, *rest, rows)
        return np.split(rows[places], np.cumsum(lengths)[:-1])


def _weights(block: Any) -> tuple[np.ndarray, ...]:
    """With the maxout's pieces side by side, so that a register holds one piece of neighbouring outputs."""
    maxout, norm = (next(layer for layer in block.walk() if layer.name == name) for name in ("maxout", "layernorm"))
    matrix, bias = maxout.get_param("W").T, maxout.get_param("b").T
    return matrix.reshape(len(matrix), -1), bias.ravel(), norm.get_param("G"), norm.get_param("b")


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
