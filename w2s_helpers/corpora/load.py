"""Find the reader for whatever a user names as a corpus."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from .. import cache
from ..errors import InputError
from . import builtin, files
from .corpus import Corpus, build
from .parsing import parse_of, parse_sentences
from .pipelines import ENGLISH
from .tokens import likely_spaces
from .source import Sentence, Source

_FEW_TOKENS = 1000

Text = Corpus | str | os.PathLike[str] | Iterable[str] | Iterable[Sequence[str]]


def load_corpus(
    source: Text, words: int | None = None, *, seed: int = 0, encoding: str = "utf-8", pipeline: str = ENGLISH
) -> Corpus:
    """Tokenise a named corpus, a file, a folder or a list of texts, once. `words` takes a nested sample."""
    corpus = source if isinstance(source, Corpus) else build(find_source(source, encoding), pipeline)
    return corpus if words is None else corpus.sample(words, seed)


def find_source(source: Text, encoding: str = "utf-8") -> Source:
    if not isinstance(source, str | os.PathLike):
        passages = [text if isinstance(text, str) else Sentence(list(text)) for text in source]  # type: ignore[union-attr]
        return Source("texts", cache.digest("texts", passages), lambda: passages)
    if source in builtin.NAMED:
        return builtin.NAMED[str(source)]()
    path = Path(source).expanduser()
    if not str(source) or not path.exists():
        raise InputError(f"The corpus {str(source)!r} is not a file, a folder or one of {', '.join(builtin.NAMED)}.")
    return files.from_path(path, encoding)


def parse_texts(texts: Sequence[Sequence[str]], pipeline: str = ENGLISH) -> Iterator[Sentence]:
    """Parse lists of tokens, keeping every token in its place. Many go through the cache, on all cores."""
    if sum(map(len, texts)) < _FEW_TOKENS:
        yield from parse_sentences(((list(text), likely_spaces(text)) for text in texts if len(text)), pipeline)
        return
    for shard in load_corpus(texts, pipeline=pipeline).parse()._shards:
        parse, tokens = parse_of(shard), shard.types()[shard.tokens()].tolist()
        labels, tags = np.array(parse.names, object)[[parse.labels, parse.tags]].tolist()
        for start, end in pairwise(shard.bounds().tolist()):
            yield Sentence(tokens[start:end], (parse.heads[start:end] - start).tolist(), labels[start:end], tags[start:end])
