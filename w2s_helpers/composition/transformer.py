"""A sentence transformer, run by the library sentence-transformers, for `load_encoder`, `distil` and the detectors."""

import functools
import json
import logging
import os
import shutil
import warnings
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from ..machine import cache, saving
from ..machine.downloads import is_offline
from ..machine.errors import InputError, MissingDataError, warn
from ..machine.jobs import cores, progress
from .base import FORMAT, SentenceEncoder
from .texts import Sentences

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
# PyTorch's are preferred, since they run on a GPU and give a text the same row in any company.
# A model with only modules.json at its top keeps its weights in the folders of its steps.
_PYTORCH = ["model.safetensors", "model.safetensors.index.json", "pytorch_model.bin"]
_EIGHT_BITS = ["onnx/model_quantized.onnx", "onnx/model_quint8_avx2.onnx", "model_quantized.onnx"]
_WEIGHTS = [*_PYTORCH, *_EIGHT_BITS, "onnx/model.onnx", "model.onnx", "modules.json"]
_SETTINGS = "config.json", "sentence_bert_config.json", "config_sentence_transformers.json", "modules.json"
_PROMPTS = {"query": ["query"], "document": ["document", "passage", "corpus"]}
_ENGLISH_VOCABULARIES = 30_522, 30_527  # the sizes of BERT's and MPNet's, which English models inherit
_TOKENS_ON_A_CPU, _TOKENS_ON_A_GPU = 512, 16_384  # in one batch
_LETTERS_A_TOKEN = 100  # more than any token has, so the rest of a long text need not even be split


class _Model(NamedTuple):
    network: Any  # a SentenceTransformer
    origin: dict[str, str]
    language: str | None
    scratch: TemporaryDirectory  # with a copy of an ONNX folder, which the library reads again in order to save it


class Transformer(SentenceEncoder):
    """A pretrained sentence transformer. `name` is a model on Hugging Face, which is downloaded once, or a folder."""

    def __init__(self, name: str | os.PathLike[str] = MINILM) -> None:
        self.name = name

    @property
    def language(self) -> str | None:
        """The code "en" for a model that is known to be English only."""
        return self._model.language

    @property
    def origin(self) -> dict[str, str]:
        """The `source`, the `file` of weights, and a `revision`: the hub's commit, or a digest of the folder."""
        return self._model.origin

    def encode_queries(self, sentences: Sentences) -> np.ndarray:
        return self._matrix(sentences, side="query")

    def encode_documents(self, sentences: Sentences) -> np.ndarray:
        return self._matrix(sentences, side="document")

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the model to `folder`, from which `load_encoder` reads it with no network."""
        with saving.writing(folder, "origin.json") as draft:
            self._model.network.save(str(draft), create_model_card=False)
            cache.write_json(draft / "origin.json", {"format": FORMAT, **self.origin})

    @functools.cached_property
    def in_eight_bits(self) -> "Transformer":
        """A copy for ONNX Runtime, which on a CPU is three times as quick, at a cosine of .99. Or else itself."""
        network = self._model.network
        if network.device.type != "cpu" or network.backend == "onnx" or not find_spec("optimum"):
            return self
        key = cache.key("in eight bits", self.origin["revision"])
        logging.disable(logging.WARNING)  # the exporter has much advice, and none of it is for the user
        try:
            entry = cache.entry("recordings", key, "a teacher in eight bits", functools.partial(_export, network))
            with TemporaryDirectory() as folder:
                shutil.unpack_archive(entry / "model.tar", folder, filter="data")
                copy = Transformer(folder)
                copy._model = copy._load()
            return copy
        except (ValueError, KeyError, RuntimeError):  # not every kind of network can be exported
            return self
        finally:
            logging.disable(logging.NOTSET)

    def _load(self) -> _Model:
        if not isinstance(self.name, str | os.PathLike) or not str(self.name).strip():
            raise InputError(f"A transformer is given by its name on Hugging Face or its folder, not by {self.name!r}.")
        path = Path(self.name).expanduser()
        if os.path.isdir(path):  # noqa: PTH112 (pathlib raises on a long name)
            with saving.reading(path) as folder:
                return _open(path.resolve().name, folder, _files_in(folder))
        if os.path.isfile(path):  # noqa: PTH113
            raise InputError(f"{self.name} is a file: give the transformer's whole folder.")
        if not isinstance(self.name, str) or path.is_absolute() or self.name.startswith(".") or len(path.parts) > 2:
            raise InputError(f"The transformer's folder {self.name} does not exist.")
        return _from_hub(self.name)

    def _encode(self, texts: list[str], side: str | None = None) -> np.ndarray:
        """Texts of one length go together, so nothing is padded, which would cost time and, in eight bits, accuracy."""
        network = self._model.network
        numbers: dict[str, int] = {}
        places = [numbers.setdefault(text, len(numbers)) for text in texts]
        distinct, lengths = _cut(list(numbers), network)
        names = [*_PROMPTS.get(side or "", ()), network.default_prompt_name]
        prompt = next(filter(None, map(network.prompts.get, names)), None)
        encode = getattr(network, f"encode_{side}" if side else "encode")
        at_once = _TOKENS_ON_A_CPU if network.device.type == "cpu" else _TOKENS_ON_A_GPU

        batches = []
        for length in np.unique(lengths):
            alike = np.flatnonzero(lengths == length)
            needed = int(np.ceil(len(alike) * length / at_once))
            batches += np.array_split(alike, min(needed, len(alike)))
        rows = [
            encode([distinct[at] for at in batch], prompt=prompt, batch_size=len(batch), show_progress_bar=False)
            for batch in progress("Running the transformer", batches)
        ]
        row_of_distinct = np.argsort(np.concatenate(batches))
        return np.vstack(rows, dtype=np.float32)[row_of_distinct[places]]


def _cut(texts: list[str], network: Any) -> tuple[list[str], np.ndarray]:
    """The texts without most of what the network would not read, and how many tokens it reads of each."""
    most = network.max_seq_length
    if not most or np.isinf(most):  # a static model reads all
        return texts, np.ones(len(texts), int)
    texts = [text[: most * _LETTERS_A_TOKEN] for text in texts]
    lengths = np.array([len(network.tokenizer.encode(text, verbose=False)) for text in texts])
    if too_long := (lengths > most).sum():
        warn(
            f"The transformer reads only the first {most} tokens of a text, and {too_long:,} of these had more:"
            " split them into passages to have every word read."
        )
    return texts, lengths.clip(1, most)


def _files_in(folder: Path) -> list[str]:
    names = (path.relative_to(folder).as_posix() for path in [*folder.glob("*"), *folder.glob("*/*")] if path.is_file())
    return sorted(name for name in names if not name.startswith(".") and name != "origin.json")


def _require_library(name: str) -> None:
    if not find_spec("sentence_transformers"):
        raise MissingDataError(
            f"The transformer {name} cannot be had without sentence-transformers. With make, add TRANSFORMERS=yes;"
            " otherwise `conda install -c conda-forge sentence-transformers pytorch-cpu` installs its CPU build."
        )


def _from_hub(name: str) -> _Model:
    """The hub is asked once, which fails at once and with the cause, where a download would try again and again."""
    _require_library(name)
    import huggingface_hub as hub

    cause = "this run is offline"
    for repository in [name] if "/" in name else [f"sentence-transformers/{name}", name]:
        try:
            found = None if is_offline() else hub.model_info(repository, timeout=10)
        except Exception as error:  # the hub's client has used several libraries for HTTP, each with errors of its own
            found, status = None, getattr(getattr(error, "response", None), "status_code", None)
            cause = f"Hugging Face answered {status}" if status else f"asking for it failed ({type(error).__name__})"
        if found:
            return _open(repository, None, [file.rfilename for file in found.siblings or ()], found.sha)
        steps, config = (hub.try_to_load_from_cache(repository, file) for file in ("modules.json", "config.json"))
        stored = [Path(path).parent for path in (steps, config) if isinstance(path, str)]
        if steps and stored:  # `steps` is None unless it is there, or is known not to exist
            return _open(repository, stored[0], _files_in(stored[0]), stored[0].name)
    raise MissingDataError(
        f"The transformer {name} cannot be had: it is no folder, it has not been downloaded, and {cause}. Check the"
        " name and the connection; for a private or gated model, run `hf auth login`."
    )


def _open(source: str, folder: Path | None, files: list[str], commit: str | None = None) -> _Model:
    """From the `folder`, or if there is none from the hub. Only what is on the hub has a `commit`."""
    weights = next((name for name in _WEIGHTS if name in files), "")
    scratch = TemporaryDirectory()
    try:
        config = _checked_config(source, folder, files)
        if not weights:
            raise ValueError("it has neither model.safetensors nor onnx/model.onnx")
        _require_library(source)
        from sentence_transformers import SentenceTransformer

        options = _for_onnx(weights) if weights.endswith(".onnx") else {}
        if folder and options:
            folder = shutil.copytree(folder, Path(scratch.name, "model"), copy_function=shutil.copyfile)
        network = SentenceTransformer(str(folder or source), local_files_only=bool(folder), **options)
        if options and "modules.json" not in files and "sentence_embedding" in network[0].auto_model.output_names:
            raise ValueError("it pools its tokens in a way of its own, and has no modules.json that says how")
        network.encode(["a"], show_progress_bar=False)
    except MissingDataError:
        raise
    except Exception as error:  # PyTorch, ONNX Runtime, the hub and the tokeniser each have errors of their own
        failure = MissingDataError if commit else InputError
        raise failure(f"The transformer {source} cannot be used: {error}") from None
    revision = commit or "sha256:" + cache.key({name: cache.file_digest(Path(folder or "", name)) for name in files})
    language = "en" if config.get("vocab_size") in _ENGLISH_VOCABULARIES else None
    return _Model(network, {"source": source, "file": weights, "revision": revision}, language, scratch)


def _checked_config(source: str, folder: Path | None, files: list[str]) -> dict[str, Any]:
    """All settings are fetched here, since the library takes one that it failed to fetch for one that is absent."""
    settings = {}
    for name in filter(files.__contains__, _SETTINGS):
        path = folder / name if folder else import_module("huggingface_hub").hf_hub_download(source, name)
        settings[name] = json.loads(Path(path).read_bytes())
    config = settings.get("config.json", {})
    if any(kind.endswith("ForSequenceClassification") for kind in config.get("architectures") or ()):
        raise ValueError("it is a reranker or a classifier, which gives scores and no vectors")
    if any(not step["type"].startswith("sentence_transformers.") for step in settings.get("modules.json", ())):
        raise ValueError("it has code of its own, which is never run")
    return config


def _for_onnx(file: str) -> dict[str, Any]:
    if not find_spec("optimum"):
        raise MissingDataError('A transformer that is an ONNX file needs `pip install "sentence-transformers[onnx]"`.')
    import onnxruntime

    session = onnxruntime.SessionOptions()
    session.intra_op_num_threads = cores()
    settings = {"file_name": file, "provider": "CPUExecutionProvider", "session_options": session}
    return {"backend": "onnx", "device": "cpu", "model_kwargs": settings}


def _export(network: Any, entry: Path) -> None:
    from optimum.onnxruntime import AutoQuantizationConfig
    from sentence_transformers import SentenceTransformer, export_dynamic_quantized_onnx_model

    # With the whole range of eight bits, sums overflow on processors that lack VNNI.
    rounding = AutoQuantizationConfig.avx512(
        is_static=False, per_channel=True, reduce_range=True, operators_to_quantize=["MatMul"]
    )
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        network.save(folder, create_model_card=False)
        exported = SentenceTransformer(folder, backend="onnx", local_files_only=True, model_kwargs={"export": True})
        export_dynamic_quantized_onnx_model(exported, rounding, folder, file_suffix="quantized")
        for path in Path(folder).glob("*model*.safetensors*"):
            path.unlink()
        shutil.make_archive(str(entry / "model"), "tar", folder)
