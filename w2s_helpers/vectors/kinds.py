"""gensim's KeyedVectors, and a variant that knows n-grams.

Vectors made here also have `about`, a plain dict that says where they came from.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors
from scipy import sparse

from ..contexts.window import Subword
from .provenance import COUNTED, provenance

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
