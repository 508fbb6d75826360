"""Our kinds of gensim's KeyedVectors: plain, sparse, and those that can spell an unseen word."""

import copy
import functools
import weakref
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors
from scipy import sparse
from sklearn.preprocessing import normalize

from ..contexts.window import Subword
from ..corpora.tokens import lower_for
from .provenance import COUNTED, provenance

T = TypeVar("T")
Matrix = Any  # a NumPy array or a SciPy sparse array


def per_vocabulary(compute: Callable[[KeyedVectors], T]) -> Callable[[KeyedVectors], T]:
    """A decorator that remembers a result while the vectors live. It is renewed when words are added."""
    results: weakref.WeakKeyDictionary[KeyedVectors, tuple[int, T]] = weakref.WeakKeyDictionary()

    @functools.wraps(compute)
    def remembering(vectors: KeyedVectors) -> T:
        if vectors not in results or results[vectors][0] != len(vectors):
            results[vectors] = len(vectors), compute(vectors)
        return results[vectors][1]

    return remembering


@per_vocabulary
def is_lower_case(vectors: KeyedVectors) -> bool:
    return provenance(vectors).lowercase or all(word == word.lower() for word in map(str, vectors.index_to_key))


class Vectors(KeyedVectors):
    """A word that is not there as it is written is looked up in lower case. The dict `about` tells their origin."""

    about: dict[str, Any]

    def _key(self, key: Any) -> Any:
        if not isinstance(key, str) or key in self.key_to_index:
            return key
        lowered = lower_for(provenance(self).pipeline)(key)
        return lowered if lowered in self.key_to_index or is_lower_case(self) else key

    def get_index(self, key: Any, default: int | None = None) -> int:
        """All of gensim's methods find their words here, but for the next."""
        return super().get_index(self._key(key), default)

    def most_similar_cosmul(self, positive: Any = None, negative: Any = None, *arguments: Any, **options: Any) -> Any:
        sides = (list(map(self._key, _listed(keys))) for keys in (positive, negative))
        return super().most_similar_cosmul(*sides, *arguments, **options)

    def save(self, *arguments: Any, **options: Any) -> None:
        """Plain vectors are pickled as gensim's own class, so that the file opens without this package."""
        saved = copy.copy(self)
        if type(self) is Vectors:
            saved.__class__ = KeyedVectors
        KeyedVectors.save(saved, *arguments, **options)


def _listed(keys: Any) -> list[Any]:
    is_one = isinstance(keys, str | int) or (isinstance(keys, np.ndarray) and keys.ndim == 1)
    return [] if keys is None else [keys] if is_one else list(keys)


class SparseVectors(Vectors):
    """Weighted counts with one column per context. gensim's own searches would make them dense, or fail on them."""

    contexts: list[str]

    def get_vector(self, key: Any, norm: bool = False) -> np.ndarray:
        vector = self.vectors[[self.get_index(key)]].toarray()[0]
        return vector / (np.linalg.norm(vector) or 1) if norm else vector

    def fill_norms(self, force: bool = False) -> None:
        self.norms = sparse.linalg.norm(self.vectors, axis=1)

    def get_normed_vectors(self) -> Matrix:
        return normalize(self.vectors)

    def _cosines(self, query: Any) -> np.ndarray:
        vector = query if isinstance(query, np.ndarray) else self.get_vector(query)
        self.fill_norms()
        return self.vectors @ vector / np.maximum(self.norms * np.linalg.norm(vector), 1e-12)

    def distances(self, word_or_vector: Any, other_words: Any = ()) -> np.ndarray:
        cosines = self._cosines(word_or_vector)
        return 1 - (cosines[list(map(self.get_index, other_words))] if len(other_words) else cosines)

    def most_similar(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
    ) -> Any:
        given = [(key, sign) for keys, sign in ((positive, 1), (negative, -1)) for key in _listed(keys)]
        keys, weights = zip(*(key if isinstance(key, tuple) else (key, sign) for key, sign in given), strict=True)
        query = self.get_mean_vector(keys, list(weights), ignore_missing=False)
        return self._best(self._cosines(query), keys, topn, slice(clip_start, restrict_vocab or clip_end))

    def most_similar_cosmul(
        self, positive: Any = None, negative: Any = None, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        sides = _listed(positive), _listed(negative)
        above, below = (np.prod([(1 + self._cosines(key)) / 2 for key in keys], axis=0) for keys in sides)
        return self._best(above / (below + 1e-6), sides[0] + sides[1], topn, slice(restrict_vocab))

    def _best(self, scores: np.ndarray, asked: Any, topn: int | None, span: slice) -> Any:
        if topn is None:
            return scores[span]
        barred = {self.get_index(key) for key in asked if not isinstance(key, np.ndarray)}
        best = np.arange(len(scores))[span][np.argsort(-scores[span])[: topn + len(barred)]]
        return [(self.index_to_key[row], float(scores[row])) for row in best if row not in barred][:topn]


class SpellingVectors(Vectors):
    """Vectors that can make one for an unseen word."""

    def spell(self, word: str) -> np.ndarray | None:
        """A vector for a word that was not seen, if one can be made."""
        raise NotImplementedError

    def get_vector(self, key: Any, norm: bool = False) -> np.ndarray:
        key = self._key(key)
        if self.has_index_for(key) or not isinstance(key, str) or (vector := self.spell(key)) is None:
            return super().get_vector(key, norm)
        return vector / np.linalg.norm(vector) if norm else vector

    def get_mean_vector(
        self, keys: Any, weights: Any = None, pre_normalize: bool = True, *arguments: Any, **options: Any
    ) -> np.ndarray:
        """gensim's `most_similar` comes through here, so it takes unseen words too, though they are not `in` it."""
        spelled = [
            self.get_vector(key, pre_normalize)
            if isinstance(key, str) and key not in self and self.spell(self._key(key)) is not None
            else key
            for key in keys
        ]
        return super().get_mean_vector(spelled, weights, pre_normalize, *arguments, **options)


class SubwordVectors(SpellingVectors):
    """An unseen word gets the mean of those of its n-grams that were seen."""

    def set_ngrams(self, context: Subword, ngrams: list[str], table: np.ndarray) -> None:
        """`table` has a row for each of `ngrams`, which `context` cuts words into."""
        self.context = context
        self.ngrams = ngrams
        self.ngram_vectors = table
        self._ngram_rows: dict[str, int] = {}

    def spell(self, word: str) -> np.ndarray | None:
        self._ngram_rows = self._ngram_rows or {ngram: row for row, ngram in enumerate(self.ngrams)}
        ngrams = self.context.ngrams(word.lower() if provenance(self).lowercase else word)
        rows = [self._ngram_rows[ngram] for ngram in ngrams if ngram in self._ngram_rows]
        return self.ngram_vectors[rows].mean(axis=0) if rows else None


class FastTextVectors(Vectors, FastTextKeyedVectors):
    """From fastText's own files, with its table of hashed n-grams."""

    # gensim would leave the words' rows out of a pickle and work them out again, from a table that we do not keep.
    _save_specials = KeyedVectors._save_specials

    def get_vector(self, word: Any, norm: bool = False) -> np.ndarray:
        return super().get_vector(self._key(word), norm)


_OUR_KINDS = {KeyedVectors: Vectors, FastTextKeyedVectors: FastTextVectors}


def as_ours(vectors: KeyedVectors) -> Any:
    """A shallow copy, of our kind if they were of gensim's."""
    result = copy.copy(vectors)
    result.__class__ = _OUR_KINDS.get(type(vectors), type(vectors))
    return result


def keyed(words: Sequence[str], matrix: Matrix, counts: Any, kind: type = Vectors) -> Any:
    """Vectors from nothing but a table. Those that are made of other vectors come from `derive`."""
    vectors = as_ours(kind(matrix.shape[1]))
    vectors.index_to_key = list(words)
    vectors.key_to_index = {word: row for row, word in enumerate(words)}
    vectors.next_index = len(words)
    vectors.vectors = matrix if sparse.issparse(matrix) else np.ascontiguousarray(matrix, np.float32)
    vectors.expandos["count"] = counts
    vectors.about = {"counts": COUNTED}
    return vectors
