"""GloVe (Pennington, Socher and Manning, 2014): fit dot products to the logarithms of our counts."""

import numpy as np
from gensim.models import KeyedVectors
from pydantic import PositiveFloat, PositiveInt

from ..contexts.functions import Settled
from ..contexts.pairs import Pairs, Vocabulary
from ..contexts.window import Window
from ..machine.jit import compiled
from ..machine.jobs import require_memory
from ..machine.progress import progress
from .counting import count_pairs, of_paired_words
from .settings import Rate, Settings

_CELLS_PER_CALL = 500_000  # compiled code cannot be interrupted


class GloveSettings(Settings):
    """Those of the method "glove"."""

    epochs: PositiveInt = 15
    alpha: Rate = 0.05
    x_max: PositiveFloat = 100  # counts above this all get full weight


def train_glove(vocabulary: Vocabulary, context: Settled, settings: GloveSettings) -> KeyedVectors:
    """Fit each pair's dot product to the logarithm of its count."""
    pairs = Pairs(vocabulary, context)
    table = count_pairs(pairs).tocoo()
    size = settings.vector_size
    random = np.random.default_rng(settings.seed)
    require_memory(2 * sum(table.shape) * size, "GloVe")
    # Words, then contexts. The last column holds the biases.
    rows = (random.random((sum(table.shape), size + 1), np.float32) - 0.5) / size
    squares = np.ones_like(rows)
    words = table.coords[0]
    contexts = table.coords[1] + len(vocabulary)
    weights = np.minimum(1, table.data / settings.x_max) ** 0.75
    targets = np.log(table.data)

    losses = np.zeros(settings.epochs)
    with progress("Training GloVe", total=settings.epochs * table.nnz) as bar:
        for epoch in range(settings.epochs):
            for cells in np.array_split(random.permutation(table.nnz), table.nnz // _CELLS_PER_CALL + 1):
                batch = words[cells], contexts[cells], targets[cells], weights[cells]
                losses[epoch] += descend(rows, squares, *batch, np.float32(settings.alpha)) / table.nnz
                bar.update(len(cells))

    matrix = rows[: len(vocabulary), :size].copy()
    if isinstance(context, Window):  # the paper's final vector is the word's plus its vector as a context
        matrix[[vocabulary.row_of[name] for name in pairs.context_names()]] += rows[len(vocabulary) :, :size]
    vectors = of_paired_words(vocabulary, matrix, pairs.is_paired)
    vectors.about["losses"] = losses.tolist()
    return vectors


@compiled
def descend(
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
