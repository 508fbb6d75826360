"""Compositions that are a formula over the word vectors. Each takes the texts and one vector per type."""

import numpy as np
from scipy import sparse

from ..errors import InputError
from ..methods.lookup import is_known, row_products
from ..methods.settings import require_memory
from ..methods.vectors import Matrix
from .texts import Texts


def summed(texts: Texts, words: Matrix) -> Matrix:
    return texts.bag(np.ones(len(texts.types))) @ words


def averaged(texts: Texts, words: Matrix, weights: np.ndarray | float = 1) -> Matrix:
    """Over the words that have a vector."""
    known = is_known(words)
    sizes = texts.bag(known).sum(axis=1).clip(1)
    return sparse.diags_array(1 / sizes) @ texts.bag(known * weights) @ words


def multiplied(texts: Texts, words: np.ndarray) -> np.ndarray:
    known = is_known(words)
    result, started = np.ones((len(texts), words.shape[1])), np.zeros(len(texts), bool)
    for place in range(np.diff(texts.bounds).max(initial=0)):
        rows = np.flatnonzero(np.diff(texts.bounds) > place)
        ids = texts.ids[texts.bounds[rows] + place]
        rows, ids = rows[known[ids]], ids[known[ids]]
        result[rows] *= words[ids]
        started[rows] = True
        # A long product would leave the range of a float. A cosine does not mind the scale.
        largest = np.abs(result[rows]).max(axis=1, keepdims=True)
        result[rows] /= np.where((largest > 1e12) | ((largest < 1e-12) & (largest > 0)), largest, 1)
    return (result * started[:, None]).astype(np.float32)


def joined(texts: Texts, words: np.ndarray, length: int) -> np.ndarray:
    """The words side by side, padded with zeros to `length` words."""
    if (longest := np.diff(texts.bounds).max(initial=0)) > length:
        raise InputError(f"This composition has room for {length} words, and one text has {longest}.")
    require_memory(len(texts) * length * words.shape[1], "Concatenation", "compose fewer or shorter texts")
    result, owners = np.zeros((len(texts), length, words.shape[1]), np.float32), texts.owners()
    result[owners, np.arange(len(owners)) - texts.bounds[owners]] = words[texts.ids]
    return result.reshape(len(texts), length * words.shape[1])


def weighted(first: np.ndarray, second: np.ndarray, weight: float) -> np.ndarray:
    return (1 - weight) * first + weight * second


def dilated(first: np.ndarray, second: np.ndarray, stretch: float) -> np.ndarray:
    """Mitchell and Lapata's dilation: stretch the second word along the direction of the first."""
    return row_products(first, first)[:, None] * second + (stretch - 1) * row_products(first, second)[:, None] * first
