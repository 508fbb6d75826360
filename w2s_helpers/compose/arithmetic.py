"""Compositions that are a formula over the word vectors."""

import numpy as np
from scipy import sparse

from ..errors import InputError
from ..jit import compiled
from ..memory import require_memory
from ..vectors.kinds import Matrix
from ..vectors.lookup import is_known
from ..vectors.provenance import provenance
from .setup import Learned, Setup
from .texts import Texts
from .words import Words

_FAINTEST = 0.01  # of the mean energy; without it, a direction that no row takes would grow without bound


def summed(texts: Texts, words: Words, weights: np.ndarray | float = 1, average: bool = False) -> Matrix:
    """Sum, mean and SIF are all one sparse product: texts by words, times words by dimensions."""
    table, rows = words.table, words.rows_in(texts)
    known = np.flatnonzero(rows >= 0)
    rows = rows[known]
    bounds = np.searchsorted(known, texts.bounds)
    shares = np.broadcast_to(weights, len(texts.types)).astype(np.float32)[texts.ids[known]]
    if average:  # over the words that have a vector
        shares /= np.repeat(np.diff(bounds).astype(np.float32), np.diff(bounds))
    if sparse.issparse(table):
        return sparse.csr_array((shares, rows, bounds), (len(texts), table.shape[0])) @ table
    result = np.zeros((len(texts), table.shape[1]), np.float32)
    _add_rows(result, np.ascontiguousarray(table, np.float32), rows, shares, bounds)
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
    return summed(texts, setup.look_up(texts))


def means(texts: Texts, setup: Setup) -> Matrix:
    return summed(texts, setup.look_up(texts), average=True)


def _weighted_means(texts: Texts, setup: Setup) -> np.ndarray:
    words = setup.look_up(texts)
    if provenance(setup.vectors).weighted:  # distilled vectors have their weights in their lengths already
        return summed(texts, words, average=True)
    return summed(texts, words, words.rarity(setup.vectors), average=True)


def fit_sif(texts: Texts, setup: Setup) -> Learned:
    """The direction that the texts' weighted means have most in common."""
    rows = _weighted_means(texts, setup)
    if is_known(rows).sum() < 2:  # one sentence shares its direction with nothing, and removing it would leave nothing
        return {"common": np.zeros(rows.shape[1], np.float32)}
    return {"common": np.linalg.eigh(rows.T @ rows).eigenvectors[:, -1]}


def sif(texts: Texts, setup: Setup) -> np.ndarray:
    """Smooth inverse frequency (Arora, Liang and Ma 2017)."""
    rows = _weighted_means(texts, setup)
    common = setup.learned["common"]
    for block in np.array_split(rows, len(rows) // 200 + 1):  # in place, and within the processor's cache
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
    """The element-wise product of each text's known words. All texts take their first word, then their second..."""
    words = setup.look_up(texts).matrix()
    known = is_known(words)
    lengths = np.diff(texts.bounds)
    result = np.ones((len(texts), words.shape[1]))
    started = np.zeros(len(texts), bool)
    for place in range(lengths.max(initial=0)):
        rows = np.flatnonzero(lengths > place)
        ids = texts.ids[texts.bounds[rows] + place]
        rows, ids = rows[known[ids]], ids[known[ids]]
        result[rows] *= words[ids]
        started[rows] = True
        # A long product would leave the range of a float. A cosine does not mind the scale.
        largest = np.abs(result[rows]).max(axis=1, keepdims=True)
        result[rows] /= np.where((largest > 1e12) | ((largest < 1e-12) & (largest > 0)), largest, 1)
    result[~started] = 0
    return result.astype(np.float32)


def concatenated(texts: Texts, setup: Setup, length: int) -> np.ndarray:
    """The words side by side, padded with zeros to `length` words."""
    if (longest := np.diff(texts.bounds).max(initial=0)) > length:
        raise InputError(f"This composition has room for {length} words, and one text has {longest}.")
    size = setup.vectors.vector_size
    require_memory(len(texts) * length * size, "Concatenation", "compose fewer or shorter texts")
    result = np.zeros((len(texts), length, size), np.float32)
    owners = texts.owners()
    result[owners, np.arange(len(owners)) - texts.bounds[owners]] = setup.look_up(texts).matrix()[texts.ids]
    return result.reshape(len(texts), length * size)


def fit_length(texts: Texts, _: Setup) -> Learned:
    """The number of words in the longest text."""
    return {"length": np.diff(texts.bounds).max(initial=0)}


def side_by_side(texts: Texts, setup: Setup) -> np.ndarray:
    """As wide as the longest fitted text, or if there was no fit, as the longest of these."""
    learned = setup.learned or fit_length(texts, setup)
    return concatenated(texts, setup, int(learned["length"]))
