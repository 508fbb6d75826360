"""Load spaCy pipelines, once per process, trimmed to the work asked of them."""

import functools
import importlib.metadata
from pathlib import Path
from typing import TYPE_CHECKING

from .. import cache
from ..errors import MissingDataError

if TYPE_CHECKING:
    from spacy.language import Language

ENGLISH = "en_core_web_sm"
_UNUSED = ["ner", "lemmatizer", "trainable_lemmatizer", "attribute_ruler", "senter"]
_MOST_STRINGS = 500_000


@functools.cache
def version(pipeline: str) -> str:
    """Read without importing spaCy, which a warm cache never needs."""
    if (meta := Path(pipeline) / "meta.json").is_file():
        return cache.file_digest(meta)
    try:
        return importlib.metadata.version(pipeline)
    except importlib.metadata.PackageNotFoundError:
        raise MissingDataError(
            f"The spaCy pipeline {pipeline!r} is not installed: run `python -m spacy download {pipeline}`."
        ) from None


def tokenizer(pipeline: str) -> "Language":
    return _fresh(_tokenizer, pipeline)


def parser(pipeline: str) -> "Language":
    return _fresh(_parser, pipeline)


def _fresh(load: "functools._lru_cache_wrapper[Language]", pipeline: str) -> "Language":
    # spaCy keeps every string that it meets. Reloading now and then keeps memory flat, and is quicker
    # than `memory_zone`, which forgets the common words too.
    if len(load(pipeline).vocab.strings) > _MOST_STRINGS:
        load.cache_clear()
    return load(pipeline)


@functools.cache
def _tokenizer(pipeline: str) -> "Language":
    import spacy

    nlp = spacy.blank("en" if pipeline == ENGLISH else str(parser(pipeline).lang))
    nlp.tokenizer.max_cache_size = _MOST_STRINGS  # type: ignore[union-attr]
    nlp.add_pipe("sentencizer")
    return nlp


@functools.cache
def _parser(pipeline: str) -> "Language":
    import spacy
    from thinc.api import NumpyOps

    version(pipeline)
    nlp = spacy.load(pipeline, exclude=_UNUSED)
    for _, component in nlp.pipeline:
        for layer in component.model.walk() if hasattr(component, "model") else ():
            layer.ops = NumpyOps(use_blis=False)  # NumPy's BLAS doubles the speed of the whole parse
    return nlp
