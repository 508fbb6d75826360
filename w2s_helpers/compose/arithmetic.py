"""Compositions that are a formula over the word vectors."""

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse

from ..errors import InputError
from ..jit import compiled
from ..memory import require_memory
from ..vectors.kinds import Matrix, about
from ..vectors.lookup import embed, is_known, rarity, table_for
from .setup import Learned, Setup
from .texts import Texts

_FAINTEST = 0.01  # of the mean energy; without it, a direction that no row takes would grow without bound


def summed(texts: Texts, vectors: KeyedVectors, weights: np.ndarray | float = 1, average: bool = False) -> Matrix:
    """Sum, mean and SIF are all one sparse product: texts by words, times words by dimensions."""
    table, rows = table_for(vectors, texts.types)
    known = (rows >= 0)[texts.ids]
    ids, bounds = texts.ids[known], np.concatenate([[0], np.cumsum(known)])[texts.bounds]
    shares = np.broadcast_to(weights, len(rows)).astype(np.float32)[ids]
    if average:  # over the words that have a vector
        shares /= np.repeat(np.diff(bounds).astype(np.float32), np.diff(bounds))
    if sparse.issparse(table):
        return sparse.csr_array((shares, rows[ids], bounds), (len(texts), table.shape[0])) @ table
    result = np.zeros((len(texts), table.shape[1]), np.float32)
    _add_rows(result, np.ascontiguousarray(table, np.float32), rows[ids], shares, bounds)
    return result


@compiled
def _add_rows(result: np.ndarray, table: np.ndarray, rows: np.ndarray, shares: np.ndarray, bounds: np.ndarray) -> None:
    """The same product for a dense table. SciPy's is built for any processor, so it leaves wide registers idle."""
    for text in range(len(result)):
        total = result[text]
        for word in range(bounds[text], bounds[text + 1]):
            row, share = table[rows[word]], shares[word]
            for column in range(len(total)):
                total[column] += share * row[column]


def sums(texts: Texts, setup: Setup) -> Matrix:
    return summed(texts, setup.vectors)


def means(texts: Texts, setup: Setup) -> Matrix:
    return summed(texts, setup.vectors, average=True)


def _weighted_means(texts: Texts, setup: Setup) -> np.ndarray:
    # Distilled vectors have their weights in their lengths already.
    weights = 1 if about(setup.vectors).get("weighted") else rarity(setup.vectors, texts.types)
    return summed(texts, setup.vectors, weights, average=True)


def fit_sif(texts: Texts, setup: Setup) -> Learned:
    rows = _weighted_means(texts, setup)
    # One sentence shares its direction with nothing, and removing it would leave nothing.
    return {"common": np.linalg.eigh(rows.T @ rows)[1][:, -1] * (is_known(rows).sum() > 1)}


def sif(texts: Texts, setup: Setup) -> np.ndarray:
    rows, common = _weighted_means(texts, setup), setup.learned["common"]
    for block in np.array_split(rows, len(rows) // 1000 + 1):  # in place, and within the processor's cache
        block -= np.outer(block @ common, common)
    return rows


def fit_whitening(texts: Texts, setup: Setup) -> Learned:
    """The matrix that divides each principal direction of the texts by the square root of their spread along it.

    Dividing by the whole spread would make the faintest directions, which are mostly noise, as loud as the rest.
    """
    rows = _weighted_means(texts, setup)
    energies, directions = np.linalg.eigh(rows.T @ rows)
    relative = energies / (energies.mean() or 1) + _FAINTEST
    return {"whitening": (directions * relative**-0.25) @ directions.T}


def whitened(texts: Texts, setup: Setup) -> np.ndarray:
    return _weighted_means(texts, setup) @ setup.learned["whitening"]


def products(texts: Texts, setup: Setup) -> np.ndarray:
    words = embed(setup.vectors, texts.types)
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


def concatenated(texts: Texts, vectors: KeyedVectors, length: int) -> np.ndarray:
    """The words side by side, padded with zeros to `length` words."""
    words = embed(vectors, texts.types)
    if (longest := np.diff(texts.bounds).max(initial=0)) > length:
        raise InputError(f"This composition has room for {length} words, and one text has {longest}.")
    require_memory(len(texts) * length * words.shape[1], "Concatenation", "compose fewer or shorter texts")
    result, owners = np.zeros((len(texts), length, words.shape[1]), np.float32), texts.owners()
    result[owners, np.arange(len(owners)) - texts.bounds[owners]] = words[texts.ids]
    return result.reshape(len(texts), length * words.shape[1])


def fit_length(texts: Texts, _: Setup) -> Learned:
    return {"length": np.diff(texts.bounds).max(initial=0)}


def side_by_side(texts: Texts, setup: Setup) -> np.ndarray:
    return concatenated(texts, setup.vectors, int((setup.learned or fit_length(texts, setup))["length"]))
