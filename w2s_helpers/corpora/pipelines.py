"""Load spaCy pipelines, once per process, trimmed to the work asked of them."""

import functools
import hashlib
import importlib.metadata
import re
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..machine import cache
from ..machine.errors import InputError, MissingDataError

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
        package = importlib.metadata.distribution(pipeline)
    except (importlib.metadata.PackageNotFoundError, ValueError):
        raise MissingDataError(
            f"The spaCy pipeline {pipeline!r} is not installed: run `python -m spacy download {pipeline}`."
        ) from None
    # spaCy would import any package, and a stored file may name one.
    if not package.entry_points.select(group="spacy_models"):
        raise InputError(f"{pipeline!r} is an installed package, but no spaCy pipeline.")
    return package.version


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
    return f"{pipeline} {cache.digest(own)}"


def _described(splitter: Any) -> str:
    stored = splitter.to_bytes(exclude=["vocab"]) if hasattr(splitter, "to_bytes") else b""
    return type(splitter).__name__ + hashlib.sha256(stored).hexdigest()


def tokenizer(pipeline: str) -> "Language":
    """With nothing but its tokeniser."""
    return _fresh(_tokenizer, pipeline)


def parser(pipeline: str) -> "Language":
    """With what gives tags and dependencies."""
    return _fresh(_parser, pipeline)


def annotator(pipeline: str) -> "Language":
    """With what gives tags and lemmas, and without the parser."""
    return _fresh(_annotator, pipeline)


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

    from .tok2vec import speed_up

    version(pipeline)
    try:
        nlp = spacy.load(pipeline, exclude=exclude)
    except ImportError as error:  # no such language, or its tokeniser is another package
        raise MissingDataError(f"The spaCy pipeline {pipeline!r} cannot be loaded: {error}") from None
    for _, component in nlp.pipeline:
        for layer in component.model.walk() if getattr(component, "model", None) is not None else ():  # type: ignore[attr-defined]
            layer.ops = NumpyOps(use_blis=False)  # NumPy's BLAS doubles the speed of the whole parse
    speed_up(nlp)
    if type(nlp.tokenizer).__name__ == "JapaneseTokenizer":
        nlp.tokenizer.tokenizer = _InParts(nlp.tokenizer.tokenizer)  # type: ignore[union-attr]
    return nlp
