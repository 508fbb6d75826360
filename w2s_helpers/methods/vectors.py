"""gensim's KeyedVectors, with two variants: vectors that know n-grams, and sparse vectors of counts.

Vectors made here also have `about`, a plain dict that says where they came from.
"""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors
from scipy import sparse

from .. import cache
from ..contexts.window import Subword

Matrix = Any  # a NumPy array or a SciPy sparse array


def keyed(words: Sequence[str], matrix: Matrix, counts: np.ndarray, kind: type = KeyedVectors) -> Any:
    vectors = kind(matrix.shape[1])
    vectors.index_to_key = list(words)
    vectors.key_to_index = {word: row for row, word in enumerate(words)}
    vectors.next_index = len(words)
    vectors.vectors = matrix if sparse.issparse(matrix) else np.ascontiguousarray(matrix, np.float32)
    vectors.expandos["count"] = counts
    vectors.about = {"counts": "counted"}
    return vectors


def with_buckets(vectors: KeyedVectors, buckets: np.ndarray, min_n: int, max_n: int) -> FastTextKeyedVectors:
    """Vectors from fastText's own files keep its table of hashed n-grams."""
    result = FastTextKeyedVectors(vectors.vector_size, min_n, max_n, len(buckets))
    vars(result).update(vars(vectors), vectors_ngrams=buckets)
    return result


def about(vectors: KeyedVectors) -> dict[str, Any]:
    return getattr(vectors, "about", {})


def fingerprint(vectors: KeyedVectors) -> str:
    """By content, since users may edit vectors in place."""
    matrix = vectors.vectors
    arrays = [matrix.data, matrix.indices, matrix.indptr] if sparse.issparse(matrix) else [matrix]
    contents = [hashlib.sha256(np.ascontiguousarray(array)).hexdigest() for array in [*arrays, word_counts(vectors)]]
    return cache.digest(type(vectors).__name__, vectors.index_to_key, contents)


def zipf_counts(words: int) -> np.ndarray:
    """Counts for a file that has none, from Zipf's law: such files list their words commonest first."""
    return np.maximum(1, 1e9 // np.arange(1, words + 1)).astype(np.int64)


def word_counts(vectors: KeyedVectors) -> np.ndarray:
    counts = vectors.expandos.get("count")
    # gensim numbers the words of a file N, N-1, ... and calls that their counts.
    invented = counts is None or (not about(vectors) and np.all(np.diff(counts) == -1))
    return zipf_counts(len(vectors)) if invented else counts


def subword_parts(words: Sequence[str], context: Subword) -> tuple[list[str], sparse.csr_array]:
    """The n-grams of a vocabulary, and a matrix that averages each word's own row with its n-grams' rows.

    Every n-gram gets a row to itself. That takes less memory than fastText's two million hash buckets.
    """
    rows: dict[str, int] = {}
    parts, bounds = [], [0]
    for row, word in enumerate(words):
        parts += [row, *(rows.setdefault(ngram, len(words) + len(rows)) for ngram in context.ngrams(word))]
        bounds.append(len(parts))
    sizes = np.diff(bounds)
    shares = np.repeat(1 / sizes, sizes).astype(np.float32)
    return list(rows), sparse.csr_array((shares, np.array(parts, np.int32), np.array(bounds, np.int32)))


class SubwordVectors(KeyedVectors):
    """An unseen word gets the mean of those of its n-grams that were seen. `in` tells only of seen words."""

    def set_ngrams(self, context: Subword, ngrams: list[str], table: np.ndarray) -> None:
        self.context, self.ngrams, self.ngram_vectors = context, ngrams, table
        self._ngram_rows: dict[str, int] = {}

    def spell(self, word: str) -> np.ndarray | None:
        self._ngram_rows = self._ngram_rows or {ngram: row for row, ngram in enumerate(self.ngrams)}
        ngrams = self.context.ngrams(word.lower() if about(self).get("lowercase") else word)
        rows = [self._ngram_rows[ngram] for ngram in ngrams if ngram in self._ngram_rows]
        return self.ngram_vectors[rows].mean(axis=0) if rows else None

    def get_vector(self, key: Any, norm: bool = False) -> np.ndarray:
        if self.has_index_for(key) or not isinstance(key, str) or (vector := self.spell(key)) is None:
            return super().get_vector(key, norm)
        return vector / np.linalg.norm(vector) if norm else vector

    def get_mean_vector(self, keys: Iterable[Any], *arguments: Any, **options: Any) -> np.ndarray:
        """gensim's `most_similar` comes through here, so it takes unseen words too."""
        pre_normalize = options.get("pre_normalize", arguments[1] if len(arguments) > 1 else True)
        spelled = [
            self.get_vector(key, pre_normalize) if isinstance(key, str) and self.spell(key) is not None else key
            for key in keys
        ]
        return super().get_mean_vector(spelled, *arguments, **options)


class SparseVectors(KeyedVectors):
    """Weighted counts with one column per context, named in `contexts`. Only single rows are made dense."""

    contexts: list[str]

    def get_vector(self, key: Any, norm: bool = False) -> np.ndarray:
        vector = self.vectors[[self.get_index(key)]].toarray()[0]
        return vector / (np.linalg.norm(vector) or 1) if norm else vector

    def fill_norms(self, force: bool = False) -> None:
        self.norms = sparse.linalg.norm(self.vectors, axis=1)

    def most_similar(self, positive: Any = (), negative: Any = (), topn: int = 10) -> list[tuple[str, float]]:
        plus, minus = ([keys] if isinstance(keys, str) else list(keys) for keys in (positive, negative))
        weights = [1.0] * len(plus) + [-1.0] * len(minus)
        query = self.get_mean_vector(plus + minus, weights, post_normalize=True, ignore_missing=False)
        self.fill_norms()
        cosines = self.vectors @ query / np.maximum(self.norms, 1e-12)
        best = [
            row for row in np.argsort(-cosines)[: topn + len(weights)] if self.index_to_key[row] not in plus + minus
        ]
        return [(self.index_to_key[row], float(cosines[row])) for row in best[:topn]]
