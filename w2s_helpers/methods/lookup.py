"""Find the vectors of words as people write them. Every score and composition goes through here."""

from collections.abc import Sequence

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors
from scipy import sparse
from sklearn.preprocessing import normalize

from .vectors import Matrix, SubwordVectors


def rows_of(vectors: KeyedVectors, words: Sequence[str]) -> np.ndarray:
    """Each word's row, or -1. The exact spelling wins, so `apple` is never scored with `Apple` if it has its own."""
    index = vectors.key_to_index

    def row(word: str) -> int:
        if word in index:
            return index[word]
        return next((index[form] for form in (word.lower(), word.capitalize(), word.upper()) if form in index), -1)

    return np.fromiter(map(row, words), np.int64, len(words))


def embed(vectors: KeyedVectors, words: Sequence[str]) -> Matrix:
    """One row per word. An unknown word's is zero, unless the vectors can spell it from n-grams."""
    rows = rows_of(vectors, words)
    if sparse.issparse(vectors.vectors):
        return sparse.diags_array((rows >= 0).astype(np.float32)) @ vectors.vectors[rows]
    matrix = np.array(vectors.vectors[rows], np.float32)
    matrix[rows < 0] = 0
    if isinstance(vectors, SubwordVectors | FastTextKeyedVectors):
        spell = vectors.spell if isinstance(vectors, SubwordVectors) else vectors.get_vector
        for at in np.flatnonzero(rows < 0):
            if (vector := spell(words[at])) is not None:
                matrix[at] = vector
    return matrix


def unit(matrix: Matrix) -> Matrix:
    """Rows of length 1. Zero rows stay zero."""
    return normalize(matrix) if matrix.shape[0] else matrix


def dense(matrix: Matrix) -> np.ndarray:
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def row_products(first: Matrix, second: Matrix) -> np.ndarray:
    if sparse.issparse(first):
        return np.asarray(first.multiply(second).sum(axis=1), float).ravel()
    return np.einsum("ij,ij->i", first, second, dtype=float)


def is_known(matrix: Matrix) -> np.ndarray:
    return row_products(matrix, matrix) > 0


def cosines(first: Matrix, second: Matrix) -> np.ndarray:
    """Row by row. A zero row has no cosine, so it gives NaN."""
    lengths = np.sqrt(row_products(first, first) * row_products(second, second))
    # Rounded, so that pairs which tie in exact arithmetic also tie in a ranking.
    return np.round(row_products(first, second) / np.where(lengths > 0, lengths, np.nan), 6)
