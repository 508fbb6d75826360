"""Load spaCy pipelines, once per process, trimmed to the work asked of them."""

import functools
import hashlib
import importlib.metadata
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import cache
from ..errors import MissingDataError

if TYPE_CHECKING:
    from spacy.language import Language

ENGLISH = "en_core_web_sm"
_UNUSED = ["ner", "lemmatizer", "trainable_lemmatizer", "attribute_ruler", "senter"]
_MOST_STRINGS = 500_000


def version(pipeline: str) -> str:
    """Read without importing spaCy, which a warm cache never needs."""
    if (meta := Path(pipeline) / "meta.json").is_file():
        return cache.file_digest(meta)
    return "blank" if pipeline.startswith("blank:") else _installed_version(pipeline)


@functools.cache
def _installed_version(pipeline: str) -> str:
    try:
        return importlib.metadata.version(pipeline)
    except importlib.metadata.PackageNotFoundError:
        raise MissingDataError(
            f"The spaCy pipeline {pipeline!r} is not installed: run `python -m spacy download {pipeline}`."
        ) from None


def language(pipeline: str) -> str:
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
    return f"{pipeline} {cache.digest(own)}"


def _described(splitter: Any) -> str:
    stored = splitter.to_bytes(exclude=["vocab"]) if hasattr(splitter, "to_bytes") else b""
    return type(splitter).__name__ + hashlib.sha256(stored).hexdigest()


def tokenizer(pipeline: str) -> "Language":
    return _fresh(_tokenizer, pipeline)


def parser(pipeline: str) -> "Language":
    return _fresh(_parser, pipeline)


def annotator(pipeline: str) -> "Language":
    """With what gives tags and lemmas, and without the parser."""
    return _fresh(_annotator, pipeline)


def _fresh(load: "functools._lru_cache_wrapper[Language]", pipeline: str) -> "Language":
    # spaCy keeps every string that it meets. Reloading now and then keeps memory flat, and is quicker
    # than `memory_zone`, which forgets the common words too.
    if len(load(pipeline).vocab.strings) > _MOST_STRINGS:
        load.cache_clear()
    return load(pipeline)


@functools.cache
def _tokenizer(pipeline: str) -> "Language":
    nlp = _load("blank:en" if pipeline == ENGLISH else pipeline, _UNUSED)
    for name in nlp.component_names:
        nlp.remove_pipe(name)
    if hasattr(nlp.tokenizer, "max_cache_size"):
        nlp.tokenizer.max_cache_size = _MOST_STRINGS
    return nlp


@functools.cache
def _parser(pipeline: str) -> "Language":
    return _load(pipeline, _UNUSED)


@functools.cache
def _annotator(pipeline: str) -> "Language":
    nlp = _load(pipeline, ["ner", "parser", "senter"])
    for _, component in nlp.pipeline:
        if (lookups := getattr(component, "lookups", None)) and "lemma_index" in lookups:
            index = lookups.get_table("lemma_index")  # spaCy would search its lists from end to end
            index.update({part: set(words) for part, words in index.items()})
    return nlp


def _load(pipeline: str, exclude: list[str]) -> "Language":
    import spacy
    from thinc.api import NumpyOps

    from .encoder import speed_up

    version(pipeline)
    try:
        nlp = spacy.load(pipeline, exclude=exclude)
    except ImportError as error:  # no such language, or its tokeniser is another package
        raise MissingDataError(f"The spaCy pipeline {pipeline!r} cannot be loaded: {error}") from None
    for _, component in nlp.pipeline:
        for layer in component.model.walk() if getattr(component, "model", None) is not None else ():  # type: ignore[attr-defined]
            layer.ops = NumpyOps(use_blis=False)  # NumPy's BLAS doubles the speed of the whole parse
    speed_up(nlp)
    return nlp
