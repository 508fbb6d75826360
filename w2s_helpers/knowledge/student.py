"""Learn word vectors whose sums point where a teacher's vectors of texts do, from the teacher's words alone."""

import numpy as np
from scipy import sparse, special

from ..progress import progress
from ..vectors.lookup import unit

# Chosen on development data in German and English: see docs/methods.md.
EPOCHS = 3
ROW_RATE, WEIGHT_RATE, MAP_RATE = 0.45, 0.05, 0.01
CONTRAST, TEMPERATURE = 0.9, 0.1
_NARROW = 1000  # words
_CAUTION = 0.05  # as if so much had been learned already, so that slight evidence makes a small step
_LARGEST_BATCH, _FEWEST_BATCHES = 1024, 30


def breadth(words: int) -> float:
    """From 0 to 1. What all texts of a small vocabulary share is their topic, and it must not be taken from them."""
    return words / (words + _NARROW)


def taught_rows(bags: sparse.csr_array, targets: np.ndarray, start: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Bring each text's sum near its own target and away from the others', by AdaGrad. `bags` counts its words.

    Three things are learned: each word's row, from `start`; its weight in a sum, from `weights`; and one linear map of
    all rows, through which even a word that is in no text gains from the others.
    """
    rows = start.copy()
    contrast = CONTRAST * breadth(len(rows))
    log_weights = np.log(weights)
    shared_map = np.eye(rows.shape[1], dtype=np.float32)
    # The sums of squared gradients so far.
    of_rows = np.full(len(rows), _CAUTION, np.float32)
    of_weights = np.full(len(rows), _CAUTION / 10, np.float32)
    of_map = _CAUTION

    for batch in progress("Learning from the teacher", _batches(len(targets))):
        texts = bags[batch]
        words, columns = np.unique(texts.indices, return_inverse=True)
        amounts = texts.data * np.exp(log_weights[texts.indices])
        weighted = sparse.csr_array((amounts, columns, texts.indptr), (len(batch), len(words)))
        sums = weighted @ rows[words]

        mapped = sums @ shared_map
        pull = _cosine_gradient(mapped, targets[batch] - contrast * _mistaken_for(mapped, targets[batch]))
        on_map = sums.T @ pull
        on_rows = weighted.T.tocsr() @ (pull @ shared_map.T)
        on_weights = np.einsum("ij,ij->i", on_rows, rows[words])

        of_map += float(np.mean(on_map**2))
        shared_map += MAP_RATE / of_map**0.5 * on_map
        of_rows[words] += np.einsum("ij,ij->i", on_rows, on_rows)
        rows[words] += ROW_RATE / np.sqrt(of_rows[words])[:, None] * on_rows
        of_weights[words] += on_weights**2
        log_weights[words] += WEIGHT_RATE / np.sqrt(of_weights[words]) * on_weights
    return np.exp(log_weights)[:, None] * (rows @ shared_map)


def _batches(texts: int) -> list[np.ndarray]:
    random = np.random.default_rng(0)
    count = min(texts, max(_FEWEST_BATCHES, texts // _LARGEST_BATCH))
    return [batch for _ in range(EPOCHS) for batch in np.array_split(random.permutation(texts), count)]


def _mistaken_for(sums: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """For each sum, the mean of the targets by a softmax of its cosines with them."""
    return special.softmax(unit(sums) @ targets.T / TEMPERATURE, axis=1) @ targets


def _cosine_gradient(sums: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """How each sum should move for its direction to have a larger product with its target."""
    lengths = np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-6)
    directions = sums / lengths
    return (targets - directions * np.sum(directions * targets, axis=1, keepdims=True)) / lengths
