"""Give vectors that were trained on lemmas back to the words as they are written.

A base form takes its lemma's vector. Any other form moves away from it by what sets its nearest company apart from
the lemma's: "walked" follows "he" where "walk" follows "to". That step is much the same for all regular verbs.
"""

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse

from ..contexts.stream import Vocabulary
from ..corpora.corpus import Spellings
from ..vectors.deriving import derive
from ..vectors.lookup import row_products, unit

REVISION = 0  # raise it when the results change
STEP = 0.4  # of the lemma's length
_EVIDENCE = 20  # occurrences at which a form takes half of the step


def with_inflections(of_lemmas: KeyedVectors, vocabulary: Vocabulary, written: Spellings) -> KeyedVectors:
    """From vectors of lemmas to vectors of all the forms in which they were written."""
    counts = vocabulary.corpus._counts(written)
    lemma_rows = np.array([of_lemmas.key_to_index.get(name, -1) for name in vocabulary.spellings.names])
    lemma_rows = lemma_rows[vocabulary.spellings.merged]  # of each written form
    forms = np.flatnonzero((lemma_rows >= 0) & (counts > 0))
    words = written.names[forms]
    rows = lemma_rows[forms]
    matrix = of_lemmas.vectors[rows]
    if not sparse.issparse(matrix):  # sparse counts name their columns, so a form can only share its lemma's row
        inflected = np.flatnonzero(words != np.array(of_lemmas.index_to_key, object)[rows])
        related = np.flatnonzero(np.isin(rows, rows[inflected]))
        company = _company(vocabulary, written, forms[related], lemma_rows, len(of_lemmas)) @ unit(of_lemmas.vectors)
        company /= counts[forms[related], None]
        usual = np.zeros_like(of_lemmas.vectors)  # of each base form; one that never occurs has none
        is_base = ~np.isin(related, inflected)
        usual[rows[related[is_base]]] = company[is_base]
        steps = unit(company[~is_base] - usual[rows[inflected]])
        seen = counts[forms[inflected]]
        lengths = np.sqrt(row_products(matrix[inflected], matrix[inflected]))
        matrix[inflected] += steps * (STEP * lengths * seen / (seen + _EVIDENCE))[:, None]

    # Lemmas that are never written as such, and the words of a function's own making, keep their rows.
    unwritten = [of_lemmas.key_to_index[word] for word in sorted(of_lemmas.key_to_index.keys() - set(words))]
    words = np.append(words, np.array(of_lemmas.index_to_key, object)[unwritten])
    counts = np.append(counts[forms], np.ones(len(unwritten), int))
    matrix = (sparse.vstack if sparse.issparse(matrix) else np.vstack)([matrix, of_lemmas.vectors[unwritten]])
    order = np.argsort(-counts, kind="stable")
    return derive(of_lemmas, matrix[order], words[order].tolist(), counts[order])


def _company(
    vocabulary: Vocabulary, written: Spellings, forms: np.ndarray, lemma_rows: np.ndarray, width: int
) -> sparse.csr_array:
    """How often each of some forms stands next to each lemma."""
    place = np.full(len(written.names), -1, np.int32)
    place[forms] = np.arange(len(forms))
    total = sparse.csr_array((len(forms), width), dtype=np.float32)
    shards = vocabulary.corpus._shards
    for start in range(0, len(shards), 50):
        found = []
        for shard in shards[start : start + 50]:
            numbers = written.of(shard)[shard.tokens()]
            sentences = shard.sentence_numbers()
            left = np.flatnonzero(sentences[1:] == sentences[:-1])
            cells = np.array(
                [place[numbers[np.append(left, left + 1)]], lemma_rows[numbers[np.append(left + 1, left)]]]
            )
            found.append(cells[:, (cells >= 0).all(axis=0)])
        rows, columns = np.hstack(found)
        total += sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), total.shape)
    return total
