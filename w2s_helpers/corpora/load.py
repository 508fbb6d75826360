"""Find the reader for whatever a user names as a corpus."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .. import cache
from ..errors import InputError
from . import builtin, files
from .building import build
from .corpus import Corpus
from .formats import in_memory
from .parsing import parse_of, parse_sentences, parse_shards
from .collocations import with_phrases
from .pipelines import ENGLISH
from .source import Sentence, Source
from .tokens import likely_spaces

_FEW_TOKENS = 1000

CorpusLike = Corpus | str | os.PathLike[str] | Iterable[str] | Iterable[Sequence[str]]


def load_corpus(
    source: CorpusLike,
    words: int | None = None,
    *,
    seed: int = 0,
    encoding: str | None = None,
    column: str | None = None,
    pipeline: str = ENGLISH,
    phrases: bool | Iterable[str] = False,
) -> Corpus:
    """Tokenise a named corpus, a file, a folder, or a list of strings or of token lists, once.

    `words` and `seed` take a nested sample. Files are UTF-8 unless `encoding` says otherwise. `column` is the
    one that holds the text in CSV or JSON Lines, by default "text". `pipeline` names the spaCy pipeline.
    `phrases` become single words, such as national_security: those that you list, or if True the frequent ones.
    """
    corpus = source if isinstance(source, Corpus) else build(_source(source, encoding, column), pipeline)
    corpus = corpus if words is None else corpus.sample(words, seed)
    return corpus if phrases is False else with_phrases(corpus, phrases)


def _source(source: Any, encoding: str | None, column: str | None) -> Source:
    if isinstance(source, pd.DataFrame) or not isinstance(source, Iterable | os.PathLike):
        raise InputError(f"A corpus cannot be made from a {type(source).__name__}: give a path, or a column of texts.")
    if not isinstance(source, str | os.PathLike):
        passages = [passage for number, text in enumerate(source, 1) for passage in in_memory(text, f"Text {number}")]
        return Source("texts", cache.digest("texts", passages), lambda: passages)
    require_corpus(source)
    if source in builtin.NAMED:
        return builtin.NAMED[str(source)]()
    return files.from_path(Path(source).expanduser(), encoding, column)


def require_corpus(source: str | os.PathLike[str]) -> None:
    exists = str(source) and os.path.exists(Path(source).expanduser())  # noqa: PTH110 (pathlib raises on a long name)
    if source not in builtin.NAMED and not exists:
        names = ", ".join(builtin.NAMED)
        raise InputError(f"The corpus {str(source)[:200]!r} is not a file, a folder or one of {names}.")


def parse_texts(texts: Sequence[Sequence[str]], pipeline: str = ENGLISH) -> Iterator[Sentence]:
    """Parse lists of tokens, keeping every token in its place. Many go through the cache, on all cores."""
    if sum(map(len, texts)) < _FEW_TOKENS:
        yield from parse_sentences(((list(text), likely_spaces(text)) for text in texts if len(text)), pipeline)
        return
    parse_shards(shards := build(_source(texts, None, None), pipeline, quietly=True)._shards)
    for shard in shards:
        parse, tokens = parse_of(shard), shard.types()[shard.tokens()].tolist()
        labels, tags = np.array(parse.names, object)[[parse.labels, parse.tags]].tolist()
        for start, end in pairwise(shard.bounds().tolist()):
            yield Sentence(
                tokens[start:end],
                (parse.heads[start:end] - start).tolist(),
                labels[start:end],
                tags[start:end],
            )
