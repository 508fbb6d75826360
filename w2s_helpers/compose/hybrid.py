"""Meaning and exact words side by side: the whitened vector, and then TF-IDF.

Word vectors know that a firm is a company, but blur one company into the next, and lack most names altogether.
Counts of words have the opposite faults.
"""

import hashlib

import numpy as np
import pandas as pd
from scipy import sparse

from ..corpora.tokens import lower_for
from ..vectors.lookup import unit
from .arithmetic import fit_whitening, whitened
from .setup import Learned, Setup, packed, unpacked
from .texts import Texts

MEANING_SHARE = 0.3  # of a cosine
# A word that the fitted texts lacked is hashed into spare columns, so that it still matches itself. It takes one in
# each of several bands, with a sign. Two such words may meet in one band, but hardly ever in two, and never in all.
_BANDS, _BAND_WIDTH = 4, 4096


def fit(texts: Texts, setup: Setup) -> Learned:
    """The whitening, the texts' words, and the inverse document frequency of each column."""
    words, counts = _counts(texts, setup)
    spread = np.bincount(counts.indices, minlength=len(words) + _BANDS * _BAND_WIDTH)
    idf = 1 + np.log((1 + len(texts)) / (1 + spread))
    return fit_whitening(texts, setup) | {"words": packed(words), "idf": idf.astype(np.float32)}


def hybrid(texts: Texts, setup: Setup) -> sparse.csr_array:
    """Rows of length 1, so the cosine of two is a mix of the cosines of their parts."""
    words, counts = _counts(texts, setup)
    counts.data = 1 + np.log(counts.data)
    exact = counts @ _columns(words, setup.learned)
    exact.data *= setup.learned["idf"][exact.indices]
    meaning = sparse.csr_array(unit(whitened(texts, setup)) * MEANING_SHARE**0.5, dtype=np.float32)
    joined = unit(sparse.hstack([meaning, unit(exact) * (1 - MEANING_SHARE) ** 0.5], "csr"))
    joined.sort_indices()
    # Some of scikit-learn's classifiers take only 32-bit indices.
    joined.indices, joined.indptr = sparse.safely_cast_index_arrays(joined)
    return joined


def _counts(texts: Texts, setup: Setup) -> tuple[list[str], sparse.csr_array]:
    """The distinct words in lower case, and how often each text has each."""
    columns, words = pd.factorize(np.array(list(map(lower_for(setup.pipeline), texts.types)), object))
    ones = np.ones(len(texts.ids), np.float32)
    return words.tolist(), sparse.csr_array((ones, (texts.owners(), columns[texts.ids])), (len(texts), len(words)))


def _columns(words: list[str], learned: Learned) -> sparse.csr_array:
    """A row of length 1 for each word: its own column if it was fitted, or else its spare ones."""
    fitted = pd.Index(unpacked(learned["words"]), object)
    own_columns = fitted.get_indexer(pd.Index(words, object))
    seen = np.flatnonzero(own_columns >= 0)
    unseen = np.flatnonzero(own_columns < 0)

    digests = [hashlib.blake2b(words[at].encode(), digest_size=2 * _BANDS).digest() for at in unseen.tolist()]
    hashes = np.frombuffer(b"".join(digests), "<u2").reshape(-1, _BANDS).astype(np.int64)
    spare_columns = len(fitted) + np.arange(_BANDS) * _BAND_WIDTH + hashes % _BAND_WIDTH
    spare_values = np.where(hashes // _BAND_WIDTH % 2, 1, -1) / _BANDS**0.5

    rows = np.append(seen, unseen.repeat(_BANDS))
    columns = np.append(own_columns[seen], spare_columns)
    values = np.append(np.ones(len(seen)), spare_values).astype(np.float32)
    return sparse.csr_array((values, (rows, columns)), (len(words), len(learned["idf"])))
