"""Cut a shard into the steps that the kernel learns from. Every random choice of training is made here."""

from typing import NamedTuple

import numpy as np

from ...contexts.stream import Pairs, Vocabulary, keep_rates
from ...corpora.shard import Shard
from ...jit import compiled

# The words of a step all push on its contexts at once. Too many would overshoot, as a high learning rate does.
MOST_WORDS_PER_WINDOW, MOST_WORDS_PER_GROUP = 10, 4


class Steps(NamedTuple):
    """Step `s` says that `targets[s]` is a context of the words `inputs[bounds[s] : bounds[s + 1]]`."""

    inputs: np.ndarray
    bounds: np.ndarray
    targets: np.ndarray


class WindowSteps:
    """One step per word of the text, as in word2vec: frequent words are thinned out, and windows vary."""

    def __init__(self, vocabulary: Vocabulary, window: int, sample: float) -> None:
        self.vocabulary, self.window = vocabulary, window
        self.context_counts = vocabulary.counts
        self.keep = keep_rates(vocabulary.counts, sample)

    def of(self, shard: Shard, random: np.random.Generator) -> Steps:
        words, sentences = self.vocabulary.running_text(shard)
        kept = np.flatnonzero(random.random(len(words), np.float32) < self.keep[words])
        reaches = random.integers(1, self.window + 1, len(kept), np.int32)
        return Steps(*_windows(words[kept], sentences[kept], reaches))


@compiled
def _windows(words: np.ndarray, sentences: np.ndarray, reaches: np.ndarray) -> tuple[np.ndarray, ...]:
    inputs = np.empty(2 * reaches.sum(), np.int32)
    targets = np.empty(len(words) + len(inputs) // MOST_WORDS_PER_WINDOW, np.int32)
    bounds = np.zeros(len(targets) + 1, np.int64)
    steps = size = 0
    for centre in range(len(words)):
        last = min(len(words) - 1, centre + reaches[centre])
        for near in range(max(0, centre - reaches[centre]), last + 1):
            if near != centre and sentences[near] == sentences[centre]:
                inputs[size] = words[near]
                size += 1
            if size - bounds[steps] >= (1 if near == last else MOST_WORDS_PER_WINDOW):
                targets[steps], bounds[steps + 1] = words[centre], size
                steps += 1
    return inputs[:size], bounds[: steps + 1], targets[:steps]


class PairSteps:
    """Any other pairs, grouped by their context and then shuffled."""

    def __init__(self, pairs: Pairs, sample: float) -> None:
        self.pairs, self.context_counts = pairs, pairs.context_counts
        self.keep_word = keep_rates(pairs.word_counts, sample)
        self.keep_context = keep_rates(pairs.context_counts, sample)

    def of(self, shard: Shard, random: np.random.Generator) -> Steps:
        words, contexts = self.pairs.of(shard)
        chances = self.keep_word[words] * self.keep_context[contexts]
        kept = random.permutation(np.flatnonzero(random.random(len(words), np.float32) < chances))
        return Steps(*_grouped(words[kept], contexts[kept], len(self.context_counts)))


@compiled
def _grouped(words: np.ndarray, contexts: np.ndarray, context_count: int) -> tuple[np.ndarray, ...]:
    """Each pair joins the open step of its context, or opens a new one when that is full."""
    members, sizes = np.empty((len(words), MOST_WORDS_PER_GROUP), np.int32), np.zeros(len(words), np.int64)
    open_step, targets = np.full(context_count, -1, np.int32), np.empty_like(contexts)
    steps = 0
    for k in range(len(words)):
        step = open_step[contexts[k]]
        if step < 0 or sizes[step] == MOST_WORDS_PER_GROUP:
            step = open_step[contexts[k]] = steps
            targets[step] = contexts[k]
            steps += 1
        members[step, sizes[step]] = words[k]
        sizes[step] += 1

    inputs, bounds = np.empty_like(words), np.zeros(steps + 1, np.int64)
    for step in range(steps):
        bounds[step + 1] = bounds[step] + sizes[step]
        for k in range(sizes[step]):
            inputs[bounds[step] + k] = members[step, k]
    return inputs, bounds, targets[:steps]


def noise_table(counts: np.ndarray, exponent: float) -> np.ndarray:
    """Each context fills a share of the table that follows `count ** exponent`, so a draw is one look-up."""
    ends = np.cumsum(counts.astype(float) ** exponent)
    size = max(1 << 20, 16 * len(counts))
    return np.searchsorted(ends, (np.arange(size) + 0.5) * ends[-1] / size).astype(np.int32)


def with_negatives(targets: np.ndarray, noise: np.ndarray, negative: int, random: np.random.Generator) -> np.ndarray:
    outputs = noise.take(random.integers(0, len(noise), (len(targets), 1 + negative)))
    outputs[:, 0] = targets
    return outputs
