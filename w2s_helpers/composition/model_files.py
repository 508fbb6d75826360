"""Which files of a sentence transformer are run, and what its settings ask for."""

import functools
import json
import mmap
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from ..machine import cache
from ..machine.errors import InputError, MissingDataError
from . import bert
from .hub import AUTHORS, NoSuchModelError, Repository, is_installed, on_hub

# Eight bits a weight first, which is quicker and nearly as good.
_ONNX_NETWORKS = [
    "onnx/model_quantized.onnx",
    "onnx/model_quint8_avx2.onnx",
    "model_quantized.onnx",
    "onnx/model.onnx",
    "model.onnx",
]
_POOLING_FLAGS = {  # as sentence-transformers wrote them before 5.4, in the order in which it joins their results
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}
_ENGLISH_VOCABULARIES = 30_522, 30_527  # the sizes of BERT's and MPNet's, which English models inherit
ORIGIN = "origin.json"  # written by `save`


@dataclass(frozen=True)
class Settings:
    """The defaults are for a bare network, which has no files of settings."""

    pooling: tuple[str, ...] = ("mean",)
    prompt: str = ""  # put before every text
    lower_case: bool = False
    most_tokens: int = 256
    unit_length: bool = False
    dimensions: int | None = None  # keep only the first so many
    other_steps: tuple[str, ...] = ()  # what only sentence-transformers itself can do, such as a Dense module
    unused_prompts: tuple[str, ...] = ()
    language: str | None = None
    is_plain_bert: bool = False


@dataclass(frozen=True)
class ModelFiles:
    paths: tuple[tuple[str, Path], ...]  # each file's name within the model, and its place on this machine
    stamps: tuple[tuple[int, ...], ...]  # so that an edited model is not equal to the one that was loaded
    network: str  # the name of the main file of weights
    settings: Settings
    source: str
    revision: str | None
    needs_torch: bool

    def path(self, name: str) -> Path:
        return dict(self.paths)[name]

    @property
    def is_onnx(self) -> bool:
        return self.network.endswith(".onnx")


@contextmanager
def readable(model: str) -> Iterator[None]:
    """ONNX Runtime, PyTorch, safetensors and the tokeniser each raise errors of their own kinds."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"The transformer {model} cannot be read: {error}") from None


def model_files(repository: Repository) -> ModelFiles:
    """A folder is looked at afresh, since it may have been edited. A revision on the hub never changes."""
    return _chosen_files(repository) if repository.folder else _downloaded_files(repository)


@functools.cache
def _downloaded_files(repository: Repository) -> ModelFiles:
    return _chosen_files(repository)


def _chosen_files(repository: Repository) -> ModelFiles:
    """Settings are fetched before weights, so a download that broke off never runs with some of them missing."""
    paths = {name: repository.fetch(name) for name in _small_files(repository)}
    settings = _read_settings(repository.name, paths)
    has_torch = is_installed("sentence_transformers")
    has_onnx = is_installed("onnxruntime") and is_installed("tokenizers")
    weights = _torch_weights(repository)

    export = None
    needs_torch = False
    if not (has_torch and weights and (settings.other_steps or not has_onnx)):
        export = _onnx_export(repository)
    if export and "tokenizer.json" in paths:
        if not has_onnx:
            raise MissingDataError(f"The transformer {repository.name} needs `pip install onnxruntime tokenizers`.")
        repository, network = export
        paths[network] = repository.fetch(network)
        weights = _external_weights(repository, network, paths[network])
    elif not weights:
        raise MissingDataError(
            f"The transformer {repository.name} cannot be had: its files on this machine or on the hub include neither"
            " model.safetensors nor tokenizer.json with onnx/model.onnx. If a download broke off, load it again online."
        )
    else:
        network = weights[0]
        needs_torch = not _can_be_built(repository, settings, weights, has_torch)
        if needs_torch and not has_torch:
            raise MissingDataError(
                f"The transformer {repository.name} has no ONNX file, so it needs `pip install sentence-transformers`."
            )
    paths |= {name: repository.fetch(name) for name in weights}
    stamps = tuple(map(_stamp, paths.values()))
    return ModelFiles(
        tuple(paths.items()), stamps, network, settings, repository.name, repository.revision, needs_torch
    )


def _can_be_built(repository: Repository, settings: Settings, weights: list[str], has_torch: bool) -> bool:
    """Whether `bert` can run it from PyTorch's weights."""
    has_files = weights == ["model.safetensors"] and "tokenizer.json" in repository.files
    if not (settings.is_plain_bert and has_files) or settings.other_steps:
        return False
    if missing := [package for package in bert.PACKAGES if not is_installed(package)]:
        if has_torch:
            return False
        raise MissingDataError(f"The transformer {repository.name} needs `pip install {' '.join(missing)}`.")
    path = repository.fetch(weights[0])
    with readable(repository.name):
        return bert.has_plain_weights(path)


def _stamp(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _is_in_model(name: str) -> bool:
    """At the top, or in a module's folder such as 1_Pooling, and so no export or checkpoint."""
    return "/" not in name or name.split("_")[0].isdigit()


def _small_files(repository: Repository) -> list[str]:
    """The settings and the tokeniser."""
    return sorted(
        name for name in repository.files if _is_in_model(name) and name.endswith((".json", ".txt", ".model"))
    )


def _torch_weights(repository: Repository) -> list[str]:
    """Those at the top first. Where a folder has both forms, safetensors are enough."""
    names = sorted(filter(_is_in_model, repository.files), key=lambda name: ("/" in name, name))
    safe = [name for name in names if name.endswith(".safetensors")]
    served = {PurePosixPath(name).parent for name in safe}
    older = [name for name in names if PurePosixPath(name).match("pytorch_model*.bin")]
    return safe + [name for name in older if PurePosixPath(name).parent not in served]


def _onnx_export(repository: Repository) -> tuple[Repository, str] | None:
    for network in _ONNX_NETWORKS:
        if network in repository.files:
            return repository, network
    owner, _, model = repository.name.partition("/")
    if owner == AUTHORS and model:
        with suppress(NoSuchModelError):  # a copy of the hub that lacks the authors' export may have Transformers.js's
            return _onnx_export(on_hub(f"Xenova/{model}"))
    return None


def _external_weights(repository: Repository, network: str, path: Path) -> list[str]:
    """A large network keeps its weights in files beside it, and names them."""
    folder = PurePosixPath(network).parent
    beside = [PurePosixPath(name) for name in sorted(repository.files) if not name.endswith((".onnx", ".json"))]
    return [str(file) for file in beside if file.parent == folder and _mentions(path, _stamp(path), file.name)]


@functools.lru_cache(maxsize=1024)
def _mentions(path: Path, stamp: tuple[int, ...], name: str) -> bool:
    if not path.stat().st_size:
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(name.encode()) >= 0


def _read_settings(model: str, paths: dict[str, Path]) -> Settings:
    try:
        return _settings(model, paths)
    except (AttributeError, KeyError, TypeError) as error:
        raise InputError(f"The settings of {model} are not as sentence-transformers writes them: {error!r}.") from None


def _settings(model: str, paths: dict[str, Path]) -> Settings:
    def read(name: str) -> Any:
        try:
            return json.loads(paths[name].read_bytes()) if name in paths else {}
        except ValueError as error:
            raise InputError(f"{name} of the transformer {model} cannot be read: {error}.") from None

    modules = [(module["type"].split(".")[-1], module["path"]) for module in read("modules.json")]
    kinds = [kind for kind, _ in modules]
    pooling_file = f"{dict(modules).get('Pooling', '1_Pooling')}/config.json"
    if "Pooling" in kinds and pooling_file not in paths:
        raise MissingDataError(f"The transformer {model} lacks {pooling_file}, which says how to pool: fetch it again.")
    pooling = read(pooling_file)
    modes = pooling.get("pooling_mode") or [mode for flag, mode in _POOLING_FLAGS.items() if pooling.get(flag)]
    modes = [modes] if isinstance(modes, str) else modes or ["mean"]

    general = read("config_sentence_transformers.json")
    prompts = {name: text for name, text in (general.get("prompts") or {}).items() if text}
    prompt = prompts.get(general.get("default_prompt_name"), "")

    other_steps = [f"a {kind} module" for kind in kinds if kind not in ("Transformer", "Pooling", "Normalize")]
    other_steps += [f"{mode} pooling" for mode in modes if mode not in _POOLING_FLAGS.values()]
    if prompt and not pooling.get("include_prompt", True):
        other_steps.append("a prompt that is left out of the pooling (include_prompt)")

    reading = read("sentence_bert_config.json")
    limits = [read("tokenizer_config.json").get("model_max_length"), read("config.json").get("max_position_embeddings")]
    limit = min((limit for limit in limits if limit and 0 < limit < 1_000_000), default=Settings.most_tokens)
    return Settings(
        pooling=tuple(modes),
        prompt=prompt,
        lower_case=bool(reading.get("do_lower_case")),
        most_tokens=int(reading.get("max_seq_length") or limit),
        unit_length="Normalize" in kinds,
        dimensions=general.get("truncate_dim"),
        other_steps=tuple(other_steps),
        unused_prompts=() if prompt else tuple(prompts),
        language="en" if read("config.json").get("vocab_size") in _ENGLISH_VOCABULARIES else None,
        is_plain_bert=bert.is_plain(read("config.json")),
    )


@functools.lru_cache(maxsize=16)
def digests(files: ModelFiles) -> dict[str, str]:
    """Of every file's content, by its name."""
    return {name: cache.file_digest(path) for name, path in files.paths if name != ORIGIN}
