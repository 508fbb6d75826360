"""Two small neural networks that learn word vectors on the way to another goal, in plain NumPy.

Both join the vectors of a window of words and pass them through one hidden layer. Bengio et al. (2003) then
predict the next word. Collobert et al. (2011) score the window above a copy with a random middle word.
"""

from collections.abc import Callable

import numpy as np
from gensim.models import KeyedVectors
from pydantic import PositiveInt
from scipy import sparse

from ..contexts.functions import Settled
from ..contexts.pairs import Vocabulary
from ..contexts.window import Window
from ..machine.errors import InputError
from ..machine.jobs import require_memory
from ..machine.progress import progress
from ..vectors.kinds import keyed
from .settings import Rate, Settings

Weights = dict[str, np.ndarray]
Objective = Callable[[Weights, np.ndarray], tuple[float, Weights]]

_BATCH = 512


class NetworkSettings(Settings):
    """Those of both networks."""

    vector_size: PositiveInt = 50
    hidden: PositiveInt = 64
    epochs: PositiveInt = 2
    alpha: Rate = 0.01


def initial_weights(words: int, size: int, span: int, hidden: int, outputs: int, seed: int) -> Weights:
    """Small random weights, for a network that reads `span` vectors of `size` numbers at a time."""
    random = np.random.default_rng(seed)
    return {
        "vectors": random.normal(0, 0.02, (words, size)),
        "hidden": random.normal(0, (span * size) ** -0.5, (span * size, hidden)),
        "hidden_bias": np.zeros(hidden),
        "output": random.normal(0, hidden**-0.5, (hidden, outputs)),
        "output_bias": np.zeros(outputs),
    }


def _forward(weights: Weights, windows: np.ndarray) -> tuple[np.ndarray, Callable[[np.ndarray], Weights]]:
    """The outputs, and a function from the loss's gradient at the outputs to its gradient at every weight."""
    joined = weights["vectors"][windows].reshape(len(windows), -1)
    hidden = np.tanh(joined @ weights["hidden"] + weights["hidden_bias"])

    def backward(at_output: np.ndarray) -> Weights:
        at_hidden = at_output @ weights["output"].T * (1 - hidden**2)
        at_words = (at_hidden @ weights["hidden"].T).reshape(windows.size, -1)
        one_hot = (np.ones(windows.size, joined.dtype), windows.ravel(), np.arange(windows.size + 1))
        return {
            "vectors": sparse.csc_array(one_hot, (len(weights["vectors"]), windows.size)) @ at_words,
            "hidden": joined.T @ at_hidden,
            "hidden_bias": at_hidden.sum(axis=0),
            "output": hidden.T @ at_output,
            "output_bias": at_output.sum(axis=0),
        }

    return hidden @ weights["output"] + weights["output_bias"], backward


def next_word_loss(weights: Weights, examples: np.ndarray) -> tuple[float, Weights]:
    """Each row is some words and then the word that followed. The loss is the cross-entropy of a softmax."""
    scores, backward = _forward(weights, examples[:, :-1])
    chances = np.exp(scores - scores.max(axis=1, keepdims=True))
    chances /= chances.sum(axis=1, keepdims=True)
    true = np.arange(len(examples)), examples[:, -1]
    loss = -np.log(chances[true] + 1e-30).mean()
    chances[true] -= 1
    return float(loss), backward(chances / len(examples))


def ranking_loss(weights: Weights, examples: np.ndarray) -> tuple[float, Weights]:
    """Each row is a true window and then a word to put in its middle. The true one should win by 1."""
    true = examples[:, :-1]
    corrupted = examples[:, :-1].copy()
    corrupted[:, true.shape[1] // 2] = examples[:, -1]
    scores, backward = _forward(weights, np.vstack([true, corrupted]))
    shortfall = (1 - scores[: len(true)] + scores[len(true) :]).clip(0)
    slope = np.sign(shortfall) / len(true)
    return float(shortfall.mean()), backward(np.vstack([-slope, slope]))


def train_bengio(vocabulary: Vocabulary, context: Settled, settings: NetworkSettings) -> KeyedVectors:
    """Predict each word from those before it."""
    span = _window(context)
    return _fit(next_word_loss, _windows(vocabulary, span, 0), span, len(vocabulary) + 2, vocabulary, settings)


def train_collobert(vocabulary: Vocabulary, context: Settled, settings: NetworkSettings) -> KeyedVectors:
    """Score a true window above one whose middle word is replaced."""
    windows = _windows(vocabulary, _window(context), _window(context))
    return _fit(ranking_loss, windows, windows.shape[1], 1, vocabulary, settings, corrupt=True)


def _window(context: Settled) -> int:
    if type(context) is not Window:
        raise InputError(f"A neural language model reads a Window, not {context}.")
    return context.window


def _windows(vocabulary: Vocabulary, before: int, after: int) -> np.ndarray:
    """Around each known word. Two extra rows stand for a rare word and for the space beyond the sentence."""
    require_memory(2 * vocabulary.corpus.words * (before + after + 1), "This network", "take a smaller sample")
    rare = len(vocabulary)
    beyond = len(vocabulary) + 1
    windows = []
    for shard in vocabulary.corpus.shards:
        is_word = shard.is_word()
        rows = vocabulary.rows[vocabulary.spellings.of(shard)][shard.tokens()[is_word]]
        sentences = shard.sentence_numbers()[is_word]
        centres = np.flatnonzero(rows >= 0)[:, None]
        wanted = centres + np.arange(-before, after + 1)
        near = wanted.clip(0, len(rows) - 1)
        inside = (near == wanted) & (sentences[near] == sentences[centres])
        windows.append(np.where(inside, np.where(rows[near] >= 0, rows[near], rare), beyond))
    return np.concatenate(windows)


class Adam:
    """Gradient descent that scales each weight's step by the size of its recent gradients."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.steps = 0
        self.means = {name: np.zeros_like(array) for name, array in weights.items()}
        self.squares = {name: np.zeros_like(array) for name, array in weights.items()}

    def step(self, gradients: Weights, rate: float) -> None:
        self.steps += 1
        rate *= (1 - 0.999**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        for name, gradient in gradients.items():
            # The tiny term keeps idle weights' means from decaying into slow, denormal numbers.
            self.means[name] += 0.1 * (gradient - self.means[name] + 1e-20)
            self.squares[name] += 0.001 * (gradient**2 - self.squares[name] + 1e-20)
            self.weights[name] -= rate * self.means[name] / (np.sqrt(self.squares[name]) + 1e-8)


def _fit(
    objective: Objective,
    windows: np.ndarray,
    span: int,
    outputs: int,
    vocabulary: Vocabulary,
    settings: NetworkSettings,
    corrupt: bool = False,
) -> KeyedVectors:
    size = settings.vector_size
    hidden = settings.hidden
    count = (len(vocabulary) + 2) * size + (span * size + outputs) * hidden
    require_memory(8 * count + 6 * _BATCH * (span * size + hidden + outputs), "This network")  # with Adam's moments
    start = initial_weights(len(vocabulary) + 2, size, span, hidden, outputs, settings.seed)
    weights = {name: array.astype(np.float32) for name, array in start.items()}
    optimiser = Adam(weights)
    random = np.random.default_rng(settings.seed)
    batches = len(windows) // _BATCH + 1
    losses = np.zeros(settings.epochs)
    with progress("Training the network", total=settings.epochs * batches) as bar:
        for epoch in range(settings.epochs):
            for rows in np.array_split(random.permutation(len(windows)), batches):
                examples = windows[rows]
                if corrupt:
                    examples = np.column_stack([examples, random.integers(0, len(vocabulary), len(rows))])
                loss, gradients = objective(weights, examples)
                optimiser.step(gradients, settings.alpha * (1 - optimiser.steps / (settings.epochs * batches)))
                losses[epoch] += loss / batches
                bar.update()
    vectors = keyed(vocabulary.words, weights["vectors"][: len(vocabulary)], vocabulary.counts)
    vectors.about["losses"] = losses.tolist()
    return vectors
