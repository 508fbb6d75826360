"""gensim's KeyedVectors, and a variant that knows n-grams.

Vectors made here also have `about`, a plain dict that says where they came from.

KeyedVectors over a sparse table. gensim's own searches would make it dense, or fail on it.

Keep what was worked out from a vocabulary, for as long as its vectors live.
"""

import functools
import weakref
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors
from scipy import sparse
from sklearn.preprocessing import normalize

from ..contexts.window import Subword
from .provenance import COUNTED, provenance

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


class SparseVectors(KeyedVectors):
    """Weighted counts with one column per context, named in `contexts`. Only single rows are made dense."""

    contexts: list[str]

    def get_vector(self, key: Any, norm: bool = False) -> np.ndarray:
        vector = self.vectors[[self.get_index(key)]].toarray()[0]
        return vector / (np.linalg.norm(vector) or 1) if norm else vector

    def fill_norms(self, force: bool = False) -> None:
        self.norms = sparse.linalg.norm(self.vectors, axis=1)

    def get_normed_vectors(self) -> sparse.csr_array:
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


def _listed(keys: Any) -> list[Any]:
    is_one = isinstance(keys, str | int) or (isinstance(keys, np.ndarray) and keys.ndim == 1)
    return [] if keys is None else [keys] if is_one else list(keys)


Matrix = Any  # a NumPy array or a SciPy sparse array


def keyed(words: Sequence[str], matrix: Matrix, counts: np.ndarray, kind: type = KeyedVectors) -> Any:
    """Vectors from nothing but a table. Those that are made of other vectors come from `derive`."""
    vectors = kind(matrix.shape[1])
    vectors.index_to_key = list(words)
    vectors.key_to_index = {word: row for row, word in enumerate(words)}
    vectors.next_index = len(words)
    vectors.vectors = matrix if sparse.issparse(matrix) else np.ascontiguousarray(matrix, np.float32)
    vectors.expandos["count"] = counts
    vectors.about = {"counts": COUNTED}
    return vectors


def with_buckets(vectors: KeyedVectors, buckets: np.ndarray, min_n: int, max_n: int) -> FastTextKeyedVectors:
    """Vectors from fastText's own files keep its table of hashed n-grams."""
    result = FastTextKeyedVectors(vectors.vector_size, min_n, max_n, len(buckets))
    vars(result).update(vars(vectors), vectors_ngrams=buckets)
    return result


def subword_parts(words: Sequence[str], context: Subword) -> tuple[list[str], sparse.csr_array]:
    """The n-grams of a vocabulary, and a matrix that averages each word's own row with its n-grams' rows.

    Every n-gram gets a row to itself. That takes less memory than fastText's two million hash buckets.
    """
    rows: dict[str, int] = {}
    parts = []
    bounds = [0]
    for row, word in enumerate(words):
        parts += [row, *(rows.setdefault(ngram, len(words) + len(rows)) for ngram in context.ngrams(word))]
        bounds.append(len(parts))
    sizes = np.diff(bounds)
    shares = np.repeat(1 / sizes, sizes).astype(np.float32)
    return list(rows), sparse.csr_array((shares, np.array(parts, np.int32), np.array(bounds, np.int32)))


class SpellingVectors(KeyedVectors):
    """Vectors that can make one for an unseen word. `in` tells only of seen words."""

    def spell(self, word: str) -> np.ndarray | None:
        """A vector for a word that was not seen, if one can be made."""
        raise NotImplementedError

    def get_vector(self, key: Any, norm: bool = False) -> np.ndarray:
        if self.has_index_for(key) or not isinstance(key, str) or (vector := self.spell(key)) is None:
            return super().get_vector(key, norm)
        return vector / np.linalg.norm(vector) if norm else vector

    def get_mean_vector(self, keys: Iterable[Any], *arguments: Any, **options: Any) -> np.ndarray:
        """gensim's `most_similar` comes through here, so it takes unseen words too."""
        pre_normalize = options.get("pre_normalize", arguments[1] if len(arguments) > 1 else True)
        spelled = [
            self.get_vector(key, pre_normalize)
            if isinstance(key, str) and key not in self and self.spell(key) is not None
            else key
            for key in keys
        ]
        return super().get_mean_vector(spelled, *arguments, **options)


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
