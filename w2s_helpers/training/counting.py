"""Vectors from a table of counts, words by contexts: weigh it and perhaps reduce it, or fit GloVe to it."""

import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.decomposition import NMF, LatentDirichletAllocation
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.extmath import randomized_svd

from ..contexts.context import PreparedContext
from ..contexts.pairs import Pairs, Vocabulary, keep_rates
from ..contexts.window import Window
from ..machine.errors import InputError, name_of, returned, unknown, user_code
from ..machine.jobs import compiled, progress, require_memory
from ..vectors.kinds import Matrix, SparseVectors, Vectors, keyed
from .recipes import WEIGHTINGS, CountSettings, GloveSettings

_PAIRS_PER_BATCH = 20_000_000
_WIDEST_DENSE = 5000
_CELLS_PER_CALL = 500_000  # compiled code cannot be interrupted


def count_pairs(pairs: Pairs) -> sparse.csr_array:
    """The table of words by contexts."""
    shape = len(pairs.vocabulary), len(pairs.context_counts)
    counts = sparse.csr_array(shape, dtype=np.int32)
    shards = pairs.vocabulary.corpus.shards
    batch = []
    for number, shard in enumerate(progress("Counting pairs", shards), 1):
        batch.append(pairs.of(shard))
        if number == len(shards) or sum(len(words) for words, _ in batch) > _PAIRS_PER_BATCH:
            words, contexts = (np.concatenate(column) for column in zip(*batch, strict=True))
            counts += sparse.csr_array((np.ones(len(words), np.int32), (words, contexts)), shape)
            batch = []
    return counts.astype(np.float32)


def weigh(counts: Matrix, weighting: str | Callable, smoothing: float = 1, shift: float = 1) -> sparse.csr_array:
    """A sparse table of weights. By our formulas, a pair that never occurs stays at zero.

    Args:
        counts: A table of words by contexts, dense or sparse.
        weighting: "raw", "tfidf", "pmi", "ppmi" or "lmi". Or a function that gets the counts as a SciPy `csr_array`,
            may change it, and returns a table of the same shape.
        smoothing: The power to which PMI raises the counts of contexts.
        shift: PMI is lowered by the logarithm of this.
    """
    table = sparse.csr_array(counts, dtype=np.float32, copy=True)
    if not np.isfinite(table.data).all():
        raise InputError("The counts hold NaN or infinity: fill the empty cells with 0.")
    table.eliminate_zeros()
    if callable(weighting):
        table = _by_function(table, weighting)
    elif weighting == "tfidf":
        table.data *= np.log(table.shape[0] / np.bincount(table.indices).clip(1)).astype(np.float32)[table.indices]
    elif weighting == "pmi":
        table.data = _pmi(table, smoothing, shift)
    elif weighting == "ppmi":
        table.data = _pmi(table, smoothing, shift).clip(0)
    elif weighting == "lmi":
        table.data *= _pmi(table, smoothing, shift).clip(0)
    elif weighting != "raw":
        raise unknown("weighting", weighting, WEIGHTINGS)
    table.eliminate_zeros()
    return table


@np.errstate(invalid="ignore")  # a table of zeros has no shares
def _pmi(table: sparse.csr_array, smoothing: float, shift: float) -> np.ndarray:
    """log(count / expected) for each stored cell, where expected is the word's total times the context's share."""
    of_word = table.sum(axis=1, dtype=float)
    of_context = table.sum(axis=0, dtype=float) ** smoothing
    expected = np.repeat(of_word.astype(np.float32), np.diff(table.indptr))  # once for each cell of its row
    expected *= (shift * of_context / of_context.sum()).astype(np.float32)[table.indices]
    return np.log(np.divide(table.data, expected, out=expected), out=expected)


def _by_function(counts: sparse.csr_array, function: Callable) -> sparse.csr_array:
    shape = counts.shape
    with user_code("weighting", function, f"{shape[0]:,} words by {shape[1]:,} contexts"):
        result = function(counts)
    if getattr(result, "shape", None) != shape:
        raise InputError(
            f"The weighting {name_of(function)} must return a table of shape {shape}, but it gave {returned(result)}"
        )
    table = sparse.csr_array(result, dtype=np.float32)
    if not np.isfinite(table.data).all():
        raise InputError(
            f"The weighting {name_of(function)} gave NaN or infinity: does it divide by 0, or take its log?"
        )
    return table


class Table(NamedTuple):
    """Weighted counts, with a row for each word and a column for each context."""

    weights: sparse.csr_array
    contexts: list[str]
    is_paired: np.ndarray  # for each word


def weighted_table(vocabulary: Vocabulary, context: PreparedContext, settings: CountSettings) -> Table:
    """Count the pairs, and weigh them as the settings say."""
    pairs = Pairs(vocabulary, context)
    table = count_pairs(pairs)
    if settings.sample:  # the counts that subsampling would leave, on average
        table.data *= np.repeat(keep_rates(pairs.word_counts, settings.sample), np.diff(table.indptr))
        table.data *= keep_rates(pairs.context_counts, settings.sample)[table.indices]
    if settings.max_contexts:
        table = table[:, : settings.max_contexts]
    weights = weigh(table, settings.weighting, settings.smoothing, settings.shift)
    if not weights.nnz:
        raise InputError(
            f"The weighting {name_of(settings.weighting)} gives every pair a weight of 0, so the table is all zeros."
        )
    return Table(weights, pairs.context_names()[: table.shape[1]], pairs.is_paired)


def train_counts(vocabulary: Vocabulary, context: PreparedContext, settings: CountSettings) -> Vectors:
    """The rows of the weighted table, reduced or as they are."""
    if settings.center and not settings.reduction:
        raise InputError("center needs a reduction: subtracting the mean would fill every zero.")
    is_weighed = isinstance(settings.weighting, Table)  # a user's function has been run already, in model.py
    table, contexts, is_paired = settings.weighting if is_weighed else weighted_table(vocabulary, context, settings)
    if settings.reduction:
        return of_paired_words(vocabulary, _reduce(table, settings), is_paired)
    if settings.max_contexts and settings.max_contexts <= _WIDEST_DENSE:
        require_memory(table.shape[0] * table.shape[1], "These counts", "raise min_count or lower max_contexts")
        return of_paired_words(vocabulary, table.toarray(), is_paired)
    vectors = of_paired_words(vocabulary, table, is_paired, SparseVectors)
    vectors.contexts = contexts
    return vectors


def of_paired_words(vocabulary: Vocabulary, matrix: Matrix, is_paired: np.ndarray, kind: type = Vectors) -> Vectors:
    """A word in no pair, as a stop word is with roles, has a row that was never trained. That is no vector."""
    rows = np.flatnonzero(is_paired)
    return keyed([vocabulary.words[row] for row in rows], matrix[rows], vocabulary.counts[rows], kind)


def _reduce(table: sparse.csr_array, settings: CountSettings) -> np.ndarray:
    size = min(settings.vector_size, *table.shape)  # a small table has no more dimensions to give
    require_memory(4 * sum(table.shape) * size, settings.reduction or "")
    if settings.reduction == "svd":
        left, values, _ = randomized_svd(table, size, n_oversamples=30, n_iter=4, random_state=settings.seed)
        # A word with no weight at all would otherwise get rounding errors as its vector.
        return left * values**settings.singular_exponent * (np.diff(table.indptr) > 0)[:, None]
    if table.min() < 0:
        raise InputError(
            f"The reduction {settings.reduction} cannot take negative values: use a weighting such as 'ppmi'."
        )
    if settings.reduction == "lda":
        return LatentDirichletAllocation(size, random_state=settings.seed).fit_transform(table)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # neighbours settle long before
        return NMF(size, init="nndsvda", max_iter=30, random_state=settings.seed).fit_transform(table)


def train_glove(vocabulary: Vocabulary, context: PreparedContext, settings: GloveSettings) -> Vectors:
    """GloVe (Pennington, Socher and Manning 2014) fits each pair's dot product to the logarithm of its count."""
    pairs = Pairs(vocabulary, context)
    table = count_pairs(pairs).tocoo()
    size = settings.vector_size
    random = np.random.default_rng(settings.seed)
    require_memory(2 * sum(table.shape) * size, "GloVe")
    # Words, then contexts. The last column holds the biases.
    rows = (random.random((sum(table.shape), size + 1), np.float32) - 0.5) / size
    squares = np.ones_like(rows)  # AdaGrad's sums of squared gradients
    words = table.coords[0]
    contexts = table.coords[1] + len(vocabulary)
    weights = np.minimum(1, table.data / settings.x_max) ** 0.75
    targets = np.log(table.data)

    losses = np.zeros(settings.epochs)
    with progress("Training GloVe", total=settings.epochs * table.nnz) as bar:
        for epoch in range(settings.epochs):
            for cells in np.array_split(random.permutation(table.nnz), table.nnz // _CELLS_PER_CALL + 1):
                batch = words[cells], contexts[cells], targets[cells], weights[cells]
                losses[epoch] += glove_steps(rows, squares, *batch, np.float32(settings.alpha)) / table.nnz
                bar.update(len(cells))

    matrix = rows[: len(vocabulary), :size].copy()
    if isinstance(context, Window):  # the paper's final vector is the word's plus its vector as a context
        matrix[[vocabulary.row_of[name] for name in pairs.context_names()]] += rows[len(vocabulary) :, :size]
    vectors = of_paired_words(vocabulary, matrix, pairs.is_paired)
    vectors.about["losses"] = losses.tolist()
    return vectors


@compiled
def glove_steps(
    rows: np.ndarray,
    squares: np.ndarray,
    words: np.ndarray,
    contexts: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    rate: float,
) -> float:
    """One AdaGrad step per cell on `weight * (w . c + bias of w + bias of c - target) ** 2 / 2`."""
    size = rows.shape[1] - 1
    loss = 0.0
    for cell in range(len(words)):
        word = rows[words[cell]]
        context = rows[contexts[cell]]
        word_squares = squares[words[cell]]
        context_squares = squares[contexts[cell]]
        error = word[size] + context[size] - targets[cell]
        for k in range(size):
            error += word[k] * context[k]
        slope = weights[cell] * error
        loss += slope * error / 2
        for k in range(size + 1):
            for_word = rate * slope * (context[k] if k < size else np.float32(1))
            for_context = rate * slope * (word[k] if k < size else np.float32(1))
            word[k] -= for_word / np.sqrt(word_squares[k])
            context[k] -= for_context / np.sqrt(context_squares[k])
            word_squares[k] += for_word * for_word
            context_squares[k] += for_context * for_context
    return loss
