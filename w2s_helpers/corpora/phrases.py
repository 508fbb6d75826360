"""Make single words of phrases such as "national security", with gensim's Phrases."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from ..machine import cache
from ..machine.errors import InputError
from . import pipelines
from .corpus import Corpus, build
from .parsing import brings_parse, parse_of
from .shard import Sentence, Shard, Source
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
    """A corpus in which these phrases, or the frequent ones, are single tokens. Trees and translations are kept."""
    lower = lower_for(corpus.pipeline)
    given = None if isinstance(phrases, bool) else sorted(tokens_of(lower(each), corpus.pipeline) for each in phrases)

    def read() -> Iterator[Sentence]:
        wanted = _frequent(corpus) if given is None else set(given)
        sizes = sorted({len(phrase) for phrase in wanted if len(phrase) > 1}, reverse=True)
        for shard in corpus.shards:
            for sentence in _sentences(shard):
                words = tuple(map(lower, sentence.tokens))
                bounds = [0]
                while (at := bounds[-1]) < len(words):
                    runs = (words[at : at + size] for size in sizes)
                    bounds.append(at + next((len(run) for run in runs if run in wanted), 1))
                yield _joined(sentence, [range(start, end) for start, end in pairwise(bounds)])

    source = Source(corpus.name, cache.key("phrases", corpus.fingerprint, given), read)
    return build(source, corpus.pipeline, quietly=True)


def _frequent(corpus: Corpus) -> set[tuple[str, ...]]:
    from gensim.models.phrases import Phrases

    def sentences() -> Iterator[list[str]]:
        """With their punctuation, so that no phrase runs across a comma."""
        for shard in corpus.shards:
            tokens = shard.types(lowercase=True)[shard.tokens()].tolist()
            yield from (tokens[span] for span in shard.spans())

    stop_words = pipelines.tokenizer(corpus.pipeline).Defaults.stop_words
    found = Phrases(sentences(), _FEWEST_OCCURRENCES, _LEAST_NPMI, delimiter="\0", scoring="npmi")
    pairs = (tuple(phrase.split("\0")) for phrase in found.export_phrases())
    return {pair for pair in pairs if all(is_word(word) and word not in stop_words for word in pair)}


def _sentences(shard: Shard) -> Iterator[Sentence]:
    """With all that the corpus's source said of them."""
    tokens, types, lemmas = shard.written(), shard.types(), shard.own_lemmas() or []
    heads, labels, tags = [], [], []
    if brings_parse(shard):
        parse = parse_of(shard)
        heads = (parse.heads - shard.bounds()[shard.sentence_numbers()]).tolist()
        labels, tags = np.array(parse.names, object)[[parse.labels, parse.tags]].tolist()
    links = shard.translations()  # sentence by sentence
    firsts = np.searchsorted(shard.sentence_numbers()[links[:, 0]], np.arange(len(shard.bounds())))
    for span, (first, last) in zip(shard.spans(), pairwise(firsts.tolist()), strict=True):
        aligned = [(at - span.start, types[language], types[word]) for at, language, word in links[first:last].tolist()]
        yield Sentence(tokens[span], heads[span], labels[span], tags[span], aligned, lemmas[span])


def _joined(sentence: Sentence, groups: list[range]) -> Sentence:
    """Each group of tokens as one. In a tree, it stands where its token nearest the root stood."""
    old = sentence.tokens
    tokens = ["_".join(old[at] for at in group if is_word(old[at])) or old[group[0]] for group in groups]
    place = [number for number, group in enumerate(groups) for _ in group]
    tops = [min(group, key=lambda at: _depth(sentence, at)) for group in groups if sentence.heads]
    return Sentence(
        tokens,
        [place[sentence.heads[top]] for top in tops],
        [sentence.labels[top] for top in tops],
        [sentence.tags[top] for top in tops],
        [(place[at], language, word) for at, language, word in sentence.translations],
        [sentence.lemmas[group[0]] if len(group) == 1 else "_" for group in groups if sentence.lemmas],
    )


def _depth(sentence: Sentence, at: int) -> int:
    seen = set()
    while at not in seen:
        seen.add(at)
        at = sentence.heads[at]
    return len(seen)
