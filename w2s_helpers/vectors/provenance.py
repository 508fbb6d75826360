"""What vectors know of their origin: the corpus, how common each word was in it, and what else they learned from.

The facts are kept in `vectors.about`, a plain dict that users read and write and that is stored as JSON. It also holds
the settings of the training. Our own code reads the facts through `provenance`, which gives them types and defaults.
"""

import functools
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from gensim.models import KeyedVectors

from ..corpora.builtin import brown_tagged
from ..corpora.pipelines import ENGLISH

# What a model has learned from. Models of different tracks are never ranked against each other.
TEXT, DICTIONARY, TEACHER = TRACKS = "text alone", "with a dictionary", "with a teacher"

# How the counts of the words were found.
COUNTED = "counted"
BY_ORDER = "estimated from word order by Zipf's law"
BY_BROWN = "from the Brown corpus"
UNKNOWN = "unknown, since the words are not in order of frequency"

_PHRASE = re.compile(r"(?!(formula|codice)_\d)[^_=|{}]+(_[^_=|{}]+)+")
_COMMONEST_ENGLISH = "the of and to in is that for it was with on as be by at this not are from but have".split()


class Provenance(NamedTuple):
    """The facts that go along from vectors to all that are made of them. A default holds where none is recorded."""

    corpus: str | None = None
    words: int | None = None  # the size of the corpus
    recipe: str | None = None
    counts: str = COUNTED
    pipeline: str = ENGLISH  # the spaCy pipeline that split the corpus
    phrases: Sequence[str] = ()  # those that are single words, such as national_security
    lowercase: bool = False
    track: str = TEXT
    wordnet: bool = False  # they have seen WordNet, so a benchmark made from it cannot score them
    teacher: str | None = None
    teacher_file: str | None = None
    teacher_revision: str | None = None
    weighted: bool = False  # common words are already short, so a sum must not weigh them again


def about(vectors: KeyedVectors) -> dict[str, Any]:
    """The dict itself, or an empty one for vectors that were made by gensim."""
    return getattr(vectors, "about", {})


def provenance(vectors: KeyedVectors) -> Provenance:
    return Provenance(**{name: fact for name, fact in about(vectors).items() if name in Provenance._fields})


def record(vectors: KeyedVectors, **facts: Any) -> None:
    """Set some fields of `Provenance`. A name that is not one of them is a TypeError."""
    Provenance(**facts)
    vectors.about = about(vectors) | facts


def phrases_among(words: Iterable[str]) -> list[str]:
    """The words that are several joined by underscores. Wikipedia's markup, such as formula_1, is not."""
    return [word for word in map(str, words) if "_" in word and _PHRASE.fullmatch(word)]


def inherited(*parents: KeyedVectors) -> dict[str, Any]:
    """What vectors cannot unlearn: the furthest track of any parent, WordNet, and the first teacher."""
    lasting = "wordnet", "teacher", "teacher_file", "teacher_revision"
    facts: dict[str, Any] = {}
    for parent in reversed(parents):
        facts |= {name: fact for name, fact in about(parent).items() if name in lasting and fact}
    track = max(map(track_of, parents), key=TRACKS.index)
    return facts if track == TEXT else facts | {"track": track}


def track_of(model: Any) -> str:
    """The track of word vectors, or of a model that may have a `track` of its own and `vectors`."""
    return max(getattr(model, "track", TEXT), _of_vectors_in(model).track, key=TRACKS.index)


def knows_wordnet(model: Any) -> bool:
    return _of_vectors_in(model).wordnet


def _of_vectors_in(model: Any) -> Provenance:
    return provenance(model if isinstance(model, KeyedVectors) else getattr(model, "vectors", None))


def word_counts(vectors: KeyedVectors) -> np.ndarray:
    """Each word's count, estimated if the vectors have none."""
    return counts_and_source(vectors)[0]


def counts_and_source(vectors: KeyedVectors) -> tuple[np.ndarray, str]:
    """Each word's count, and how the counts were found."""
    counts = vectors.expandos.get("count")
    # gensim numbers the words of a file N, N-1, ... and calls that their counts.
    if counts is None or (not about(vectors) and np.all(np.diff(counts) == -1)):
        return estimated_counts(vectors)
    if len(counts) < len(vectors):  # gensim's `add_vectors` leaves its words without one
        vectors.allocate_vecattrs()
    return vectors.expandos["count"], provenance(vectors).counts


def estimated_counts(vectors: KeyedVectors) -> tuple[np.ndarray, str]:
    """For a file that has no counts. Most list their words commonest first, but not all."""
    words = vectors.index_to_key
    places = [vectors.key_to_index[word] for word in _COMMONEST_ENGLISH if word in vectors.key_to_index]
    is_english = len(places) > 0.7 * len(_COMMONEST_ENGLISH)
    if len(words) < 20 or (is_english and np.quantile(places, 0.7) < min(100, len(words) / 3)):
        return zipf_counts(len(words)), BY_ORDER
    # Large vocabularies of other languages have the commonest English words too, but far from all of Brown's.
    if is_english and np.mean([word in _brown() for word in words[:: len(words) // 1000 + 1]]) > 0.15:
        return brown_counts(words), BY_BROWN
    if _looks_ordered(list(map(str, words[:100_000]))):
        return zipf_counts(len(words)), BY_ORDER
    return np.ones(len(words), np.int64), UNKNOWN


def _looks_ordered(words: list[str]) -> bool:
    """Not alphabetical, and with short words first, as common words are in every language."""
    rising = float(np.mean([a <= b or a.lower() <= b.lower() for a, b in pairwise(words)]))
    lengths = np.array(list(map(len, words)))
    return 0.1 < rising < 0.9 and (len(words) < 500 or bool(lengths[:100].mean() < 0.85 * lengths.mean()))


def zipf_counts(words: int) -> np.ndarray:
    """The counts that Zipf's law gives so many words, commonest first."""
    return np.maximum(1, 1e9 // np.arange(1, words + 1)).astype(np.int64)


def brown_counts(words: Sequence[str]) -> np.ndarray:
    """The words' counts in the Brown corpus, or 1."""
    return np.array([_brown().get(word, 1) for word in words])


@functools.cache
def _brown() -> Counter[str]:
    return Counter(word for word, _ in brown_tagged())
