"""Keep what was worked out from a vocabulary, for as long as its vectors live."""

import functools
import weakref
from collections.abc import Callable
from typing import TypeVar

from gensim.models import KeyedVectors

T = TypeVar("T")


def per_vocabulary(compute: Callable[[KeyedVectors], T]) -> Callable[[KeyedVectors], T]:
    """A decorator. No copy or pickle of the vectors gets the result, and it is renewed when words are added."""
    results: weakref.WeakKeyDictionary[KeyedVectors, tuple[int, T]] = weakref.WeakKeyDictionary()

    @functools.wraps(compute)
    def remembering(vectors: KeyedVectors) -> T:
        if vectors not in results or results[vectors][0] != len(vectors):
            results[vectors] = len(vectors), compute(vectors)
        return results[vectors][1]

    return remembering
