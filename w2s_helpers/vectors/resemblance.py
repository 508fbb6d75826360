"""The known words that share most of their character n-grams with an unseen one: its other forms, and its parts."""

from collections.abc import Sequence

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

from .remembered import per_vocabulary

# Chosen by the cosine with a teacher's own vectors of unseen German words.
MOST_ALIKE, LEAST_COSINE = 8, 0.2
_TOO_COMMON = 1000  # an n-gram that is in more words says little, and would be most of the work
_WORDS_AT_ONCE = 1024
# Pairs are for scripts with a character to a syllable. In an alphabet, most are too common to count.
_NGRAMS = HashingVectorizer(
    analyzer="char_wb", ngram_range=(2, 5), n_features=2**22, alternate_sign=False, norm=None, dtype=np.float32
)


def resemblances(vectors: KeyedVectors, words: Sequence[str]) -> sparse.csr_array:
    """A row for each word, with its cosines in TF-IDF with the few known words that are most like it."""
    weighting, words_with = _index(vectors)
    parts = []
    for start in range(0, len(words), _WORDS_AT_ONCE):
        cosines = weighting.transform(_NGRAMS.transform(words[start : start + _WORDS_AT_ONCE])) @ words_with
        cosines.data[cosines.data < LEAST_COSINE] = 0
        cosines.eliminate_zeros()
        cosines = heaviest_first(sparse.csr_array(cosines))
        places = np.arange(cosines.nnz) - cosines.indptr[:-1].repeat(np.diff(cosines.indptr))
        cosines.data[places >= MOST_ALIKE] = 0
        cosines.eliminate_zeros()
        parts.append(cosines)
    return sparse.vstack(parts, format="csr")


def heaviest_first(table: sparse.csr_array) -> sparse.csr_array:
    """The same table, with each row's entries stored from the largest down."""
    order = np.lexsort((table.indices, -table.data, np.arange(table.shape[0]).repeat(np.diff(table.indptr))))
    return sparse.csr_array((table.data[order], table.indices[order], table.indptr), table.shape)


@per_vocabulary
def _index(vectors: KeyedVectors) -> tuple[TfidfTransformer, sparse.csr_matrix]:
    """The weights of the n-grams, and a row for each of them over the known words."""
    counts = _NGRAMS.transform(str(word).encode(errors="replace").decode() for word in vectors.index_to_key)
    weighting = TfidfTransformer().fit(counts)
    table = weighting.transform(counts)
    table.data[np.bincount(table.indices)[table.indices] > _TOO_COMMON] = 0
    table.eliminate_zeros()
    return weighting, table.T.tocsr()
