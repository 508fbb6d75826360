"""Meaning and exact words side by side: the whitened vector, and then TF-IDF.

Word vectors know that a firm is a company, but blur one company into the next, and lack most names altogether.
Counts of words have the opposite faults.
"""

import zlib

import numpy as np
import pandas as pd
from scipy import sparse

from ..corpora.tokens import lower_for
from ..vectors.lookup import unit
from .arithmetic import fit_whitening, whitened
from .setup import Learned, Setup, packed, unpacked
from .texts import Texts

MEANING_SHARE = 0.3  # of a cosine
_SPARE_COLUMNS = 1 << 14  # words that the fitted texts lacked are hashed into these, so they still match themselves


def _counts(texts: Texts, columns: np.ndarray, width: int) -> sparse.csr_array:
    return sparse.csr_array(
        (np.ones(len(texts.ids), np.float32), (texts.owners(), columns[texts.ids])), (len(texts), width)
    )


def fit(texts: Texts, setup: Setup) -> Learned:
    columns, words = pd.factorize(np.array(list(map(lower_for(setup.pipeline), texts.types)), object))
    spread = np.bincount(_counts(texts, columns, len(words)).indices, minlength=len(words) + _SPARE_COLUMNS)
    idf = 1 + np.log((1 + len(texts)) / (1 + spread))
    return fit_whitening(texts, setup) | {"words": packed(words.tolist()), "idf": idf.astype(np.float32)}


def hybrid(texts: Texts, setup: Setup) -> sparse.csr_array:
    words, idf = pd.Index(unpacked(setup.learned["words"]), object), setup.learned["idf"]
    lowered = list(map(lower_for(setup.pipeline), texts.types))
    columns = words.get_indexer(lowered)
    for at in np.flatnonzero(columns < 0).tolist():
        columns[at] = len(words) + zlib.crc32(lowered[at].encode(errors="replace")) % _SPARE_COLUMNS
    exact = _counts(texts, columns, len(idf))
    exact.data = (1 + np.log(exact.data)) * idf[exact.indices]
    meaning = sparse.csr_array(unit(whitened(texts, setup)) * MEANING_SHARE**0.5, dtype=np.float32)
    joined = unit(sparse.hstack([meaning, unit(exact) * (1 - MEANING_SHARE) ** 0.5], "csr"))
    # Some of scikit-learn's classifiers take only 32-bit indices.
    joined.indices, joined.indptr = sparse.safely_cast_index_arrays(joined)
    return joined
