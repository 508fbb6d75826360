"""Make single words of phrases such as "national security", with gensim's Phrases."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from ..machine import cache
from ..machine.errors import InputError
from . import pipelines
from .corpus import Corpus, build
from .lemmas import lemmas_of
from .shard import Sentence, Source
from .tokens import is_word, lower_for, tokens_of

_FEWEST_OCCURRENCES = 10
_LEAST_NPMI = 0.4


def listed_phrases(phrases: Any) -> bool | list[str]:
    """The argument `phrases`, checked."""
    if phrases is None or isinstance(phrases, bool | np.bool_):
        return bool(phrases)
    listed = [phrases] if isinstance(phrases, str) or not isinstance(phrases, Iterable) else list(phrases)
    if wrong := [phrase for phrase in listed if not isinstance(phrase, str)]:
        raise InputError(f"phrases is True or a list of strings, and {wrong[0]!r} is no string.")
    return listed


def with_phrases(corpus: Corpus, phrases: bool | Iterable[str]) -> Corpus:
    """A corpus in which these phrases, or the frequent ones, are single tokens."""
    lower = lower_for(corpus.pipeline)
    given = None
    if not isinstance(phrases, bool):
        given = sorted(tokens_of(lower(phrase), corpus.pipeline) for phrase in phrases)
    has_lemmas = all(shard.lemma_file for shard in corpus.shards)

    def read() -> Iterator[Sentence]:
        wanted = _frequent(corpus) if given is None else set(given)
        sizes = sorted({len(phrase) for phrase in wanted if len(phrase) > 1}, reverse=True)
        lemmas = lemmas_of(corpus) if has_lemmas else {}
        for tokens in _sentences(corpus, lowercase=False):
            folded = list(map(lower, tokens))
            joined = []
            at = 0
            while at < len(tokens):
                size = next((size for size in sizes if tuple(folded[at : at + size]) in wanted), 1)
                joined.append("_".join(filter(is_word, tokens[at : at + size])) or tokens[at])
                at += size
            yield Sentence(joined, lemmas=[lemmas.get(lower(word), word) for word in joined] if has_lemmas else ())

    source = Source(corpus.name, cache.digest("phrases", corpus.fingerprint, given), read, revision=int(has_lemmas))
    return build(source, corpus.pipeline, quietly=True)


def _sentences(corpus: Corpus, lowercase: bool) -> Iterator[list[str]]:
    """With their punctuation, so that no phrase runs across a comma."""
    for shard in corpus.shards:
        tokens = shard.types(lowercase)[shard.tokens()].tolist()
        yield from (tokens[start:end] for start, end in pairwise(shard.bounds().tolist()))


def _frequent(corpus: Corpus) -> set[tuple[str, ...]]:
    from gensim.models.phrases import Phrases

    stop_words = pipelines.tokenizer(corpus.pipeline).Defaults.stop_words
    found = Phrases(
        _sentences(corpus, lowercase=True), _FEWEST_OCCURRENCES, _LEAST_NPMI, delimiter="\0", scoring="npmi"
    )
    pairs = (tuple(phrase.split("\0")) for phrase in found.export_phrases())
    return {pair for pair in pairs if all(is_word(word) and word not in stop_words for word in pair)}
