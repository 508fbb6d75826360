"""Compositions of any number of words: sums, products, SIF, whitening, the hybrid, and paragraph vectors."""

import hashlib
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from gensim.models.doc2vec import Doc2Vec, TaggedDocument
from gensim.models.doc2vec_inner import train_document_dbow
from scipy import sparse

from ..corpora.tokens import lower_for
from ..machine.errors import InputError, brief, name_of, user_code
from ..machine.jobs import compiled, progress, require_memory
from ..vectors.kinds import Matrix
from ..vectors.lookup import dense, is_known, unit
from ..vectors.provenance import provenance
from .texts import Learned, Setup, Texts, Words, packed, unpacked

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
    """Each word weighs a / (a + its share of all text), which is `rarity` in vectors/lookup.py."""
    words = setup.look_up(texts)
    if provenance(setup.vectors).weighted:  # distilled vectors have their weights in their lengths already
        return summed(texts, words, average=True)
    return summed(texts, words, words.rarity(setup.vectors), average=True)


def fit_sif(texts: Texts, setup: Setup) -> Learned:
    """The direction that the texts' weighted means have most in common."""
    rows = _weighted_means(texts, setup)
    if is_known(rows).sum() < 2:  # one sentence shares its direction with nothing, and removing it would leave nothing
        return {"common": np.zeros(rows.shape[1], np.float32)}
    return {"common": np.linalg.eigh(rows.T @ rows).eigenvectors[:, -1]}  # as svd(rows).Vh[0], but quicker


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
    energies, directions = np.linalg.eigh(rows.T @ rows)  # an energy is the square of a spread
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


MEANING_SHARE = 0.3  # of a cosine
# A word that the fitted texts lacked is hashed into spare columns, so that it still matches itself. It takes one in
# each of several bands, with a sign. Two such words may meet in one band, but hardly ever in two, and never in all.
_BANDS, _BAND_WIDTH = 4, 4096


def fit_hybrid(texts: Texts, setup: Setup) -> Learned:
    """The whitening, the texts' words, and the inverse document frequency of each column."""
    words, counts = _counts(texts, setup)
    spread = np.bincount(counts.indices, minlength=len(words) + _BANDS * _BAND_WIDTH)
    idf = 1 + np.log((1 + len(texts)) / (1 + spread))
    return fit_whitening(texts, setup) | {"words": packed(words), "idf": idf.astype(np.float32)}


def hybrid(texts: Texts, setup: Setup) -> sparse.csr_array:
    """The whitened vector and then TF-IDF, in a row of length 1. So a cosine is a mix of the cosines of the parts.

    Word vectors know that a firm is a company, but blur one company into the next, and lack most names altogether.
    Counts of words have the opposite faults.
    """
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


_EPOCHS, _RATE = 20, 0.05


def _blank(size: int, **options: int) -> Doc2Vec:
    return Doc2Vec(dm=0, vector_size=size, min_count=1, alpha=_RATE, epochs=_EPOCHS, workers=1, **options)


def fit_paragraph(texts: Texts, setup: Setup) -> Learned:
    """The words, their counts, and the output layer that new texts are inferred against."""
    if not len(texts.ids):
        raise InputError("Paragraph vectors must be fitted on some sentences first.")
    documents = [TaggedDocument(words, [number]) for number, words in enumerate(_lowered(texts))]
    model = _blank(setup.vectors.vector_size)
    model.build_vocab(documents)
    model.train(documents, total_examples=len(documents), epochs=_EPOCHS)
    words = packed(model.wv.index_to_key)
    return {"words": words, "counts": model.wv.expandos["count"], "outputs": model.syn1neg}


def paragraph(texts: Texts, setup: Setup) -> np.ndarray:
    """Le and Mikolov (2014). As gensim's `infer_vector`, but from zero and with fixed negatives, so it repeats."""
    model = _blank(setup.vectors.vector_size, sorted_vocab=0)
    words = unpacked(setup.learned["words"])
    model.build_vocab_from_freq(dict(zip(words, setup.learned["counts"].tolist(), strict=True)))
    model.syn1neg = setup.learned["outputs"]
    result = np.zeros((len(texts), 1, model.vector_size), np.float32)
    # gensim keeps only a pointer to its scratch space, so we must hold the array ourselves.
    work = np.zeros(model.vector_size, np.float32)
    unlocked = np.ones(1, np.float32)
    frozen = {"learn_words": False, "learn_hidden": False, "doctags_lockf": unlocked}
    for vector, words in zip(result, progress("Inferring paragraph vectors", _lowered(texts)), strict=True):
        model.random.seed(0)
        for rate in np.linspace(_RATE, model.min_alpha, _EPOCHS):
            train_document_dbow(model, words, [0], rate, work, doctag_vectors=vector, **frozen)
    return result[:, 0]


def _lowered(texts: Texts) -> list[list[str]]:
    return texts.each([texts.types[number].lower() for number in texts.ids])


def by_function(function: Callable[[np.ndarray], Any], texts: Texts, setup: Setup) -> np.ndarray:
    """A user's function gets a row for each of a text's known words, in order. It never sees a text with none."""
    words = setup.look_up(texts)
    known = {text: rows[rows >= 0] for text, rows in enumerate(texts.each(words.rows_in(texts))) if (rows >= 0).any()}
    composed = [_one_vector(function, words.table[rows], texts.tokens[text]) for text, rows in known.items()]
    composed = composed or [_one_vector(function, setup.vectors.vectors[[0, -1]], "two words")]  # to learn the width
    width, *others = sorted(set(map(len, composed)))
    if others:
        raise InputError(
            f"The composition {name_of(function)} must give vectors of one length, but gave {width} and {others[0]}."
        )
    result = np.zeros((len(texts), width), np.float32)
    result[list(known)] = composed
    return result


def _one_vector(function: Callable[[np.ndarray], Any], rows: Matrix, words: object) -> np.ndarray:
    with user_code("composition", function, words):
        vector = np.asarray(result := function(dense(rows)), np.float32)
    if vector.ndim != 1:
        found = f"an array of shape {vector.shape}" if vector.ndim else brief(result)
        raise InputError(
            f"The composition {name_of(function)} must return one vector, but on {brief(words)} it gave {found}: is"
            " axis=0 or a return missing?"
        )
    if not np.isfinite(vector).all():
        raise InputError(f"The composition {name_of(function)} gave NaN or infinity on {brief(words)}.")
    return vector
