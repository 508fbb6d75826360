"""A sentence transformer, run by ONNX Runtime, so that neither PyTorch nor a GPU is needed."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ..downloads import is_offline
from ..errors import InputError, MissingDataError
from ..parallel import cores
from ..progress import progress
from ..vectors.lookup import unit

# Eight bits a weight first, which is quicker and as good a teacher.
_NETWORKS = [
    "onnx/model_quantized.onnx",
    "onnx/model_quint8_avx2.onnx",
    "model_quantized.onnx",
    "onnx/model.onnx",
    "model.onnx",
]
_POOLING = "1_Pooling/config.json"
_LONGEST, _TOKENS_AT_ONCE = 256, 512


def teacher_files(name: str | os.PathLike[str]) -> dict[str, Path]:
    """The network, the tokeniser and perhaps the way of pooling, from a folder or from the model hub."""
    folder = Path(name).expanduser()
    if not folder.is_dir() and (folder.is_absolute() or str(name).startswith(".") or len(folder.parts) > 2):
        raise InputError(f"The teacher's folder {name} does not exist.")
    # Where a copy of the hub lacks the authors' own ONNX export, it may have that of Transformers.js.
    places = [str(name), *[f"Xenova/{folder.name}"] * (folder.parent.name == "sentence-transformers")]

    def first(files: Sequence[str]) -> Path | None:
        if folder.is_dir():
            return next((folder / file for file in files if (folder / file).is_file()), None)
        found = (
            _from_hub(place, file, local)
            for local in (True, False)[: 2 - is_offline()]
            for place in places
            for file in files
        )
        return next(filter(None, found), None)

    tokenizer = first(["tokenizer.json"])
    if not tokenizer or not (network := first(_NETWORKS)):
        raise MissingDataError(
            f"The teacher {name} cannot be had: it needs tokenizer.json and onnx/model.onnx, in a folder or, when"
            " online, on Hugging Face. `optimum-cli export onnx` makes both."
        )
    pooling = first([_POOLING])
    return {"network": network, "tokenizer": tokenizer} | ({"pooling": pooling} if pooling else {})


def _from_hub(repository: str, file: str, local: bool) -> Path | None:
    try:
        from huggingface_hub import hf_hub_download
    except ImportError:
        raise _not_installed() from None
    with suppress(OSError, ValueError):
        return Path(hf_hub_download(repository, file, local_files_only=local))
    return None


def _not_installed() -> MissingDataError:
    return MissingDataError("A teacher needs `pip install onnxruntime tokenizers huggingface-hub`.")


class Teacher:
    def __init__(self, files: dict[str, Path]) -> None:
        try:
            import onnxruntime
            from tokenizers import Tokenizer
        except ImportError:
            raise _not_installed() from None
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # batches side by side use the cores better
        try:
            self._session = onnxruntime.InferenceSession(str(files["network"]), options, ["CPUExecutionProvider"])
            self._tokenizer = Tokenizer.from_file(str(files["tokenizer"]))
        except Exception as error:  # both raise their own kinds
            raise InputError(f"The teacher in {files['tokenizer'].parent} cannot be read: {error}") from None
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_LONGEST)
        self._by_first_token = "pooling" in files and json.loads(files["pooling"].read_bytes()).get(
            "pooling_mode_cls_token"
        )

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """Unit vectors. Texts of one length go together, so nothing is padded."""
        tokens = [
            each.ids
            for start in range(0, len(texts), 10_000)
            for each in self._tokenizer.encode_batch(list(texts[start : start + 10_000]))
        ]
        lengths = np.array(list(map(len, tokens)))
        batches = []
        for length in np.unique(lengths):
            alike = np.flatnonzero(lengths == length)
            batches += np.array_split(alike, -(-len(alike) * length // _TOKENS_AT_ONCE))
        threads = ThreadPoolExecutor(cores())
        try:
            answers = threads.map(
                lambda batch: self._pooled(np.array([tokens[row] for row in batch], np.int64)), batches
            )
            rows = np.vstack(list(progress("Asking the teacher", answers, len(batches))))
        finally:
            threads.shutdown(cancel_futures=True)
        return unit(rows[np.argsort(np.concatenate(batches))])

    def _pooled(self, ids: np.ndarray) -> np.ndarray:
        given: dict[str, Any] = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        outputs = self._session.run(None, {wanted.name: given[wanted.name] for wanted in self._session.get_inputs()})
        named = dict(zip((output.name for output in self._session.get_outputs()), outputs, strict=True))
        states = named.get("sentence_embedding", outputs[0])
        return states if states.ndim == 2 else states[:, 0].copy() if self._by_first_token else states.mean(axis=1)
