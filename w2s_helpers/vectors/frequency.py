"""How common each word is, also for the many files that do not say."""

import functools
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from gensim.models import KeyedVectors

from ..corpora.builtin import brown_tagged
from .provenance import about, provenance

BY_ORDER = "estimated from word order by Zipf's law"
BY_BROWN = "from the Brown corpus"
UNKNOWN = "unknown, since the words are not in order of frequency"

_COMMONEST_ENGLISH = "the of and to in is that for it was with on as be by at this not are from but have".split()
_FEWEST_TO_JUDGE = 20
_ENGLISH_SHARE = 0.15


def zipf_counts(words: int) -> np.ndarray:
    """The counts that Zipf's law gives so many words, commonest first."""
    return np.maximum(1, 1e9 // np.arange(1, words + 1)).astype(np.int64)


@functools.cache
def _brown() -> Counter[str]:
    return Counter(word for word, _ in brown_tagged())


def brown_counts(words: Sequence[str]) -> np.ndarray:
    """The words' counts in the Brown corpus, or 1."""
    return np.array([_brown().get(word, 1) for word in words])


def estimated_counts(vectors: KeyedVectors) -> tuple[np.ndarray, str]:
    """Counts, and where they come from. Most files list their words commonest first, but not all."""
    words = vectors.index_to_key
    places = [vectors.key_to_index[word] for word in _COMMONEST_ENGLISH if word in vectors.key_to_index]
    is_english = len(places) > 0.7 * len(_COMMONEST_ENGLISH)
    # Large vocabularies of other languages have these words too, but far from all of Brown's.
    if len(words) < _FEWEST_TO_JUDGE or (is_english and np.quantile(places, 0.7) < min(100, len(words) / 3)):
        return zipf_counts(len(words)), BY_ORDER
    if is_english and np.mean([word in _brown() for word in words[:: len(words) // 1000 + 1]]) > _ENGLISH_SHARE:
        return brown_counts(words), BY_BROWN
    if _looks_ordered([str(word) for word in words[:100_000]]):
        return zipf_counts(len(words)), BY_ORDER
    return np.ones(len(words), np.int64), UNKNOWN


def _looks_ordered(words: list[str]) -> bool:
    """Not alphabetical, and with short words first, as common words are in every language."""
    rising = float(np.mean([a <= b or a.lower() <= b.lower() for a, b in pairwise(words)]))
    lengths = np.array(list(map(len, words)))
    return 0.1 < rising < 0.9 and (len(words) < 500 or bool(lengths[:100].mean() < 0.85 * lengths.mean()))


def counts_and_source(vectors: KeyedVectors) -> tuple[np.ndarray, str]:
    """Each word's count, and how the counts were found."""
    counts = vectors.expandos.get("count")
    # gensim numbers the words of a file N, N-1, ... and calls that their counts.
    if counts is None or (not about(vectors) and np.all(np.diff(counts) == -1)):
        return estimated_counts(vectors)
    return counts, provenance(vectors).counts


def word_counts(vectors: KeyedVectors) -> np.ndarray:
    """Each word's count, estimated if the vectors have none."""
    return counts_and_source(vectors)[0]
