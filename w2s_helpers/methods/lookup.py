"""Find the vectors of words as people write them. Every score and composition goes through here."""

from collections.abc import Sequence
from itertools import repeat

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors
from scipy import sparse
from sklearn.preprocessing import normalize

from .vectors import Matrix, SubwordVectors


def rows_of(vectors: KeyedVectors, words: Sequence[str]) -> np.ndarray:
    """Each word's row, or -1. The exact spelling wins, so `apple` is never scored with `Apple` if it has its own."""
    find = vectors.key_to_index.get
    rows = np.fromiter(map(find, words, repeat(-1)), np.int64, len(words))
    for respell in (str.lower, str.capitalize, str.upper):
        missing = np.flatnonzero(rows < 0).tolist()
        rows[missing] = [find(respell(words[at]), -1) for at in missing]
    return rows


def embed(vectors: KeyedVectors, words: Sequence[str]) -> Matrix:
    """One row per word. An unknown word's is zero, unless the vectors can spell it from n-grams."""
    rows = rows_of(vectors, words)
    if sparse.issparse(vectors.vectors):
        return sparse.diags_array((rows >= 0).astype(np.float32)) @ vectors.vectors[rows]
    matrix = np.asarray(vectors.vectors[rows], np.float32)
    matrix[rows < 0] = 0
    if isinstance(vectors, SubwordVectors | FastTextKeyedVectors):
        spell = vectors.spell if isinstance(vectors, SubwordVectors) else vectors.get_vector
        for at in np.flatnonzero(rows < 0).tolist():
            if (vector := spell(words[at])) is not None:
                matrix[at] = vector
    return matrix


def table_for(vectors: KeyedVectors, words: Sequence[str]) -> tuple[Matrix, np.ndarray]:
    """A matrix and each word's row in it, or -1. Unlike `embed`, it copies nothing unless words must be spelled."""
    if not isinstance(vectors, SubwordVectors | FastTextKeyedVectors):
        return vectors.vectors, rows_of(vectors, words)
    matrix = embed(vectors, words)
    return matrix, np.where(is_known(matrix), np.arange(len(words)), -1)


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
    return row_products(matrix, matrix) > 0 if sparse.issparse(matrix) else matrix.any(axis=1)


def cosines(first: Matrix, second: Matrix) -> np.ndarray:
    """Row by row. A zero row has no cosine, so it gives NaN."""
    lengths = np.sqrt(row_products(first, first) * row_products(second, second))
    # Rounded, so that pairs which tie in exact arithmetic also tie in a ranking.
    return np.round(row_products(first, second) / np.where(lengths > 0, lengths, np.nan), 6)
