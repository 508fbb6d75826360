"""Run a sentence transformer's files: by ONNX Runtime, which needs no PyTorch, or by sentence-transformers."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import numpy as np

from ..machine import cache
from ..machine.errors import InputError, warn
from ..machine.jobs import cores
from ..vectors.lookup import unit
from .bert import Bert
from .model_files import ModelFiles, readable

Advance = Callable[[int], object]  # is told how many more texts are done

_TOKENS_AT_ONCE, _TEXTS_AT_ONCE = 512, 1024
_LETTERS_A_TOKEN = 100  # more than any token has, so the rest of a long text need not even be split

# From the states of a batch, as (text, token, dimension), to a row for each text.
_POOLINGS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "cls": lambda states: states[:, 0],
    "max": lambda states: states.max(axis=1),
    "mean": lambda states: states.mean(axis=1),
    "mean_sqrt_len_tokens": lambda states: states.sum(axis=1) / np.sqrt(states.shape[1]),
    "weightedmean": lambda states: np.average(states, axis=1, weights=np.arange(1, states.shape[1] + 1)),
    "lasttoken": lambda states: states[:, -1],
}
_INPUTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "input_ids": lambda ids: ids,
    "attention_mask": np.ones_like,
    "token_type_ids": np.zeros_like,
    "position_ids": lambda ids: np.tile(np.arange(ids.shape[1]), (len(ids), 1)),
}


class Exported:
    """An ONNX file, which gives the states of a batch of token numbers, or its pooled rows."""

    def __init__(self, files: ModelFiles, options: Any) -> None:
        import onnxruntime

        self._session = onnxruntime.InferenceSession(str(files.path(files.network)), options, ["CPUExecutionProvider"])
        self._inputs = {each.name: each.type for each in self._session.get_inputs()}
        outputs = [each.name for each in self._session.get_outputs()]
        known_outputs = [name for name in ("sentence_embedding", "last_hidden_state") if name in outputs]
        self._output = (known_outputs or outputs)[0]
        lacking = [f"the input {name}" for name in self._inputs if name not in _INPUTS]
        if self._output != "sentence_embedding":  # which comes after every module
            lacking += files.settings.other_steps
        if lacking:
            raise InputError(
                f"The transformer {files.source} has {lacking[0]}, which cannot be run from its ONNX file: use its"
                " PyTorch weights, with `pip install sentence-transformers`."
            )

    def __call__(self, ids: np.ndarray) -> np.ndarray:
        given = {
            name: _INPUTS[name](ids).astype(np.int32 if kind == "tensor(int32)" else np.int64)
            for name, kind in self._inputs.items()
        }
        return self._session.run([self._output], given)[0]


class OnnxRuntime:
    def __init__(self, files: ModelFiles, eight_bits: bool) -> None:
        """`eight_bits` is for a BERT that has no ONNX file. A file is run as it is."""
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # batches side by side use the cores better
        self._network: Callable[[np.ndarray], np.ndarray]
        with readable(files.source):
            if files.is_onnx:
                self._network = Exported(files, options)
            else:
                config = cache.read_json(files.path("config.json"))
                self._network = Bert(files.path(files.network), config, eight_bits, options)
            self._tokenizer = Tokenizer.from_file(str(files.path("tokenizer.json")))
        self._settings = files.settings
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(self._settings.most_tokens)

    def encode(self, texts: list[str], advance: Advance) -> np.ndarray:
        """Texts of one length go together, so nothing is padded. One with no tokens gets zeros."""
        tokens = self._tokenise(texts)
        lengths = np.array(list(map(len, tokens)))
        batches = []
        for length in np.unique(lengths[lengths > 0]):
            alike = np.flatnonzero(lengths == length)
            needed = int(np.ceil(len(alike) * length / _TOKENS_AT_ONCE))
            batches += np.array_split(alike, min(needed, len(alike)))
        rows = np.zeros((len(texts), self._width), np.float32)
        threads = ThreadPoolExecutor(cores())
        try:
            answers = threads.map(lambda batch: self._pooled(np.array([tokens[row] for row in batch])), batches)
            for answer, batch in zip(answers, batches, strict=True):
                rows[batch] = answer
                advance(len(batch))
        finally:
            threads.shutdown(cancel_futures=True)
        if self._settings.unit_length:
            rows = unit(rows)
        return rows[:, : self._settings.dimensions]

    def _tokenise(self, texts: list[str]) -> list[list[int]]:
        most = self._settings.most_tokens
        texts = [self._settings.prompt + text[: most * _LETTERS_A_TOKEN] for text in texts]
        if self._settings.lower_case:
            texts = [text.lower() for text in texts]
        tokens, too_long = [], 0
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            for encoding in self._tokenizer.encode_batch(texts[start : start + _TEXTS_AT_ONCE]):
                tokens.append(encoding.ids)
                too_long += bool(encoding.overflowing)
        _mention_cuts(too_long, most)
        return tokens

    @cached_property
    def _width(self) -> int:
        return self._pooled(np.zeros((1, 1), int)).shape[1]

    def _pooled(self, ids: np.ndarray) -> np.ndarray:
        states = self._network(ids)
        if states.ndim == 2:
            return states
        return np.hstack([_POOLINGS[mode](states) for mode in self._settings.pooling])


class TorchRuntime:
    def __init__(self, files: ModelFiles) -> None:
        from sentence_transformers import SentenceTransformer

        folder = files.path(files.network).parents[files.network.count("/")]
        with readable(files.source):
            self._model = SentenceTransformer(str(folder), device="cpu", local_files_only=True)

    def encode(self, texts: list[str], advance: Advance) -> np.ndarray:
        """In order of their numbers of tokens, so that little is padded."""
        most = getattr(self._model, "max_seq_length", None)
        if most and np.isfinite(most):
            texts = [text[: most * _LETTERS_A_TOKEN] for text in texts]
            lengths = np.array([len(self._model.tokenizer.encode(text, verbose=False)) for text in texts])
            _mention_cuts(int((lengths > most).sum()), most)
            lengths = lengths.clip(1, most)
        else:  # a static model, which reads texts of any length
            lengths = np.ones(len(texts), int)
        order = np.argsort(lengths, kind="stable")
        batch_of = np.cumsum(lengths[order]) // (2 * _TOKENS_AT_ONCE)
        batches = np.split(order, np.flatnonzero(np.diff(batch_of)) + 1)
        answers = []
        for batch in batches:
            asked = [texts[row] for row in batch]
            answers.append(self._model.encode(asked, batch_size=len(asked), show_progress_bar=False))
            advance(len(asked))
        return np.vstack(answers).astype(np.float32)[np.argsort(order)]


def _mention_cuts(texts: int, most_tokens: int) -> None:
    if texts:
        warn(
            f"The transformer reads only the first {most_tokens} tokens of a text, and {texts:,} of these had more:"
            " split them into passages to have every word read."
        )
