"""Find the reader for whatever a user names as a corpus."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..machine import cache
from ..machine.errors import InputError, warn
from ..reading.notes import Notes
from ..reading.options import Options
from ..reading.prose import tidied_text
from . import builtin
from .corpus import Corpus, build, sample_size_and_seed
from .files import from_path, passages_of_text
from .parsing import parse_of, parse_sentences, parse_shards
from .phrases import listed_phrases, with_phrases
from .pipelines import ENGLISH
from .shard import Passage, Sentence, Source, for_key
from .tokens import has_long_unspaced_sentences, likely_spaces

_FEW_TOKENS = 1000

CorpusLike = Corpus | str | os.PathLike[str] | Iterable[str] | Iterable[Sequence[str]]


def load_corpus(
    source: CorpusLike,
    words: int | None = None,
    *,
    seed: int = 0,
    encoding: str | None = None,
    column: str | int | None = None,
    pipeline: str = ENGLISH,
    phrases: bool | Iterable[str] = False,
    format: str | None = None,
    header: int | None = None,
    sheet: str | int | None = None,
    tidy: bool = True,
) -> Corpus:
    """Tokenise some text, once. A warning counts whatever was left out or mended.

    Args:
        source: a name such as "brown", a file, a folder, a zip or a tar, or a list of strings or of token lists.
        words: take a sample of about so many words. It contains every smaller sample.
        seed: chooses the sample.
        encoding: of the files, if not UTF-8.
        column: the heading of the texts in a table, by default "text".
        pipeline: the spaCy pipeline, such as "de_core_news_sm" or "blank:tr".
        phrases: those to make single words of, such as national_security, or True for the frequent ones.
        format: such as "text", "csv" or "html", if a file's name and beginning mislead.
        header: the number of a table's header row, from 1. With False there is none, and `column` is a number.
        sheet: the name or number of one Excel sheet. By default, all that have the column are read.
        tidy: False keeps wrapped lines, ligatures, markup, repeated captions and the like as they are written.

    >>> load_corpus(["The cat sat. It purred!"]).counts(lowercase=True).index.tolist()
    ['the', 'cat', 'sat', 'it', 'purred']
    """
    options = Options(encoding, column, format, header, sheet, tidy)
    sample = None if words is None else sample_size_and_seed(words, seed)
    phrases = listed_phrases(phrases)
    corpus = source if isinstance(source, Corpus) else build(_source(source, options), pipeline)
    if sample:
        corpus = corpus.sample(*sample)
    return corpus if phrases is False else with_phrases(corpus, phrases)


def _source(source: Any, options: Options) -> Source:
    if isinstance(source, pd.DataFrame | Mapping | bytes) or not isinstance(source, Iterable | os.PathLike):
        raise InputError(f"A corpus cannot be made from a {type(source).__name__}: give a path, or a column of texts.")
    if not isinstance(source, str | os.PathLike):
        return _from_memory(source, options.tidy)
    require_corpus(source)
    if source in builtin.NAMED:
        return builtin.NAMED[str(source)]()
    return from_path(Path(source).expanduser(), options)


def _from_memory(texts: Iterable[Any], tidy: bool) -> Source:
    notes = Notes()
    passages: list[Passage] = []
    for number, text in enumerate(texts, 1):
        if tidy and isinstance(text, str):
            text = tidied_text(text, notes)
        passages += passages_of_text(text, f"Text {number}")
    warn(*notes)
    revision = any(isinstance(passage, str) and has_long_unspaced_sentences(passage) for passage in passages)
    return Source("texts", cache.digest("texts", for_key(passages)), lambda: passages, int(revision))


def require_corpus(source: str | os.PathLike[str]) -> None:
    """Refuse what is neither a name that we know nor a path that exists."""
    exists = str(source) and os.path.exists(Path(source).expanduser())  # noqa: PTH110 (pathlib raises on a long name)
    if source not in builtin.NAMED and not exists:
        names = ", ".join(builtin.NAMED)
        raise InputError(f"The corpus {str(source)[:200]!r} is not a file, a folder or one of {names}.")


def parse_texts(texts: Sequence[Sequence[str]], pipeline: str = ENGLISH) -> Iterator[Sentence]:
    """Parse lists of tokens, keeping every token in its place. Many go through the cache, on all cores."""
    if sum(map(len, texts)) < _FEW_TOKENS:
        yield from parse_sentences(((list(text), likely_spaces(text)) for text in texts if len(text)), pipeline)
        return
    parse_shards(shards := build(_from_memory(texts, tidy=False), pipeline, quietly=True).shards)
    for shard in shards:
        parse = parse_of(shard)
        tokens = shard.types()[shard.tokens()].tolist()
        labels, tags = np.array(parse.names, object)[[parse.labels, parse.tags]].tolist()
        for start, end in pairwise(shard.bounds().tolist()):
            yield Sentence(
                tokens[start:end],
                (parse.heads[start:end] - start).tolist(),
                labels[start:end],
                tags[start:end],
            )
