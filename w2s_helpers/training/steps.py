"""Run a kernel over every shard in every epoch, on threads that share the tables without locks.

Cut a shard into the steps that the kernel learns from. Every random choice of training is made here.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from ..contexts.pairs import Pairs, Vocabulary, keep_rates
from ..corpora.shard import Shard
from ..machine.errors import InputError
from ..machine.progress import progress
from .kernel import GROUP, Plan
from .lanes import aligned_table, compiled
from .settings import SkipGramSettings

# The pairs of a step all push on its negatives at once. Too many would overshoot, as a high learning rate does.
MOST_PAIRS_PER_WINDOWS, MOST_WORDS_PER_GROUP = 16, 4
# A subword sum is renewed after so many uses, or when the word is not needed again within so many inputs.
USES_PER_SUM, NEAR_FUTURE = 48, 8000


class Steps(NamedTuple):
    """A `Plan` without its negatives: `targets[s]` are the true contexts of step `s`."""

    inputs: np.ndarray
    bounds: np.ndarray
    is_true: np.ndarray
    targets: np.ndarray

    def planned(self, noise: np.ndarray, negative: int, rates: np.ndarray, random: np.random.Generator) -> Plan:
        """A second true context takes the place of one negative, and the others weigh that much more."""
        trues = self.targets.shape[1]
        drawn = negative + 1 - trues if negative >= GROUP - 1 else negative
        outputs = noise.take(random.integers(0, len(noise), (len(self.targets), trues + drawn)))
        outputs[:, :trues] = self.targets
        falling = np.linspace(rates[0], rates[1], len(outputs), dtype=np.float32)
        return Plan(self.inputs, self.bounds, self.is_true, outputs, negative / drawn, falling)


def _with_one_context(inputs: np.ndarray, bounds: np.ndarray, targets: np.ndarray) -> Steps:
    return Steps(inputs, bounds, np.ones((len(inputs), 1), np.float32), targets.reshape(-1, 1))


class WindowSteps:
    """As in word2vec, frequent words are thinned out and windows vary. A step takes two neighbouring windows."""

    def __init__(self, vocabulary: Vocabulary, window: int, sample: float) -> None:
        self.vocabulary, self.window = vocabulary, window
        self.context_counts = vocabulary.counts
        self.keep = keep_rates(vocabulary.counts, sample)

    def of(self, shard: Shard, random: np.random.Generator) -> Steps:
        words, sentences = self.vocabulary.running_text(shard)
        kept = np.flatnonzero(random.random(len(words), np.float32) < self.keep[words])
        reaches = random.integers(1, self.window + 1, len(kept), np.int32)
        return Steps(*_windows(words[kept], sentences[kept], reaches, MOST_PAIRS_PER_WINDOWS))


@compiled
def _windows(words: np.ndarray, sentences: np.ndarray, reaches: np.ndarray, most: int) -> tuple[np.ndarray, ...]:
    inputs = np.empty(2 * reaches.sum(), np.int32)
    is_true = np.empty((len(inputs), 2), np.float32)
    targets = np.empty((len(words) + len(inputs) // most, 2), np.int32)
    bounds = np.zeros(len(targets) + 1, np.int64)
    steps = size = pairs = 0
    for left in range(0, len(words), 2):
        right = min(left + 1, len(words) - 1)
        last = min(len(words) - 1, max(left + reaches[left], right + reaches[right]))
        for near in range(max(0, min(left - reaches[left], right - reaches[right])), last + 1):
            of_left = 0 < abs(near - left) <= reaches[left] and sentences[near] == sentences[left]
            of_right = right > left and 0 < abs(near - right) <= reaches[right] and sentences[near] == sentences[right]
            if of_left or of_right:
                inputs[size], is_true[size, 0], is_true[size, 1] = words[near], of_left, of_right
                size += 1
                pairs += of_left + of_right
            if pairs >= (1 if near == last else most):
                targets[steps, 0], targets[steps, 1], bounds[steps + 1] = words[left], words[right], size
                steps, pairs = steps + 1, 0
    return inputs[:size], bounds[: steps + 1], is_true[:size], targets[:steps]


@compiled
def worth_keeping(inputs: np.ndarray, words: int, uses_per_sum: int, near_future: int) -> np.ndarray:
    """For each input, whether the sum of its word's n-grams should serve the next use of that word too."""
    keep, uses, latest = np.zeros(len(inputs), np.bool_), np.zeros(words, np.int32), np.full(words, -1, np.int32)
    for at in range(len(inputs)):
        word = inputs[at]
        if latest[word] >= 0 and at - latest[word] <= near_future and uses[word] < uses_per_sum:
            keep[latest[word]] = True
        else:
            uses[word] = 0
        latest[word] = at
        uses[word] += 1
    return keep


class SentenceSteps:
    """A step for each word that survives thinning. All the other words of its sentence predict it."""

    def __init__(self, vocabulary: Vocabulary, sample: float) -> None:
        self.vocabulary, self.context_counts = vocabulary, vocabulary.counts
        self.keep = keep_rates(vocabulary.counts, sample)

    def of(self, shard: Shard, random: np.random.Generator) -> tuple[Steps, np.ndarray, np.ndarray]:
        """The steps, whose inputs are places in the text; the text; and where its sentences end."""
        text, sentences = self.vocabulary.running_text(shard)
        lengths = np.bincount(sentences)
        is_target = (random.random(len(text), np.float32) < self.keep[text]) & (lengths[sentences] > 1)
        places = np.flatnonzero(is_target).astype(np.int32)
        return _with_one_context(places, np.arange(len(places) + 1), text[places]), text, np.append(0, lengths.cumsum())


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
        return _with_one_context(*_grouped(words[kept], contexts[kept], len(self.context_counts)))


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


Planner = Callable[[Steps], Plan]
Lesson = Callable[[Shard, np.random.Generator, Planner], tuple[float, float]]  # gives its loss, and its number of pairs


class DivergedError(InputError):
    """The learning rate was too high for this text."""


def random_table(rows: int, settings: SkipGramSettings) -> np.ndarray:
    table = aligned_table(rows, settings.vector_size)
    np.random.default_rng(settings.seed).random(out=table, dtype=np.float32)
    table -= 0.5
    table *= 2 / settings.vector_size
    table[:, settings.vector_size :] = 0
    return table


def run_epochs(
    lesson: Lesson, context_counts: np.ndarray, vocabulary: Vocabulary, settings: SkipGramSettings
) -> list[float]:
    """Returns each epoch's mean loss per pair."""
    shards = vocabulary.corpus.shards
    noise = noise_table(context_counts, settings.ns_exponent)
    # Shuffled, so that a corpus sorted by genre does not end every epoch on the same one.
    random = np.random.default_rng(settings.seed)
    jobs: list[Shard] = [shards[i] for _ in range(settings.epochs) for i in random.permutation(len(shards))]
    done = np.cumsum([0, *(shard.length for shard in jobs)])
    rates = np.interp(done, [0, done[-1]], [settings.alpha, settings.min_alpha])

    def work(job: int) -> tuple[float, float]:
        random = np.random.default_rng([settings.seed, job])
        return lesson(jobs[job], random, lambda steps: steps.planned(noise, settings.negative, rates[job:], random))

    losses, pairs = np.zeros((2, settings.epochs))
    threads = ThreadPoolExecutor(settings.workers)
    try:
        for job, (loss, count) in enumerate(progress("Training", threads.map(work, range(len(jobs))), len(jobs))):
            epoch, place = divmod(job, len(shards))
            losses[epoch] += loss
            pairs[epoch] += count
            worse_than_untrained = losses[epoch] > 1.1 * pairs[epoch] * (1 + settings.negative) * np.log(2)
            if worse_than_untrained and place == len(shards) - 1:
                raise DivergedError(f"Training diverged with alpha={settings.alpha}: lower alpha, or lower sample.")
    finally:
        threads.shutdown(cancel_futures=True)  # an interrupt waits only for the shards in hand
    if not pairs.any():
        raise InputError(f"{vocabulary.corpus.name} gives no pairs to learn from: lower min_count or set sample=0.")
    return (losses / np.maximum(pairs, 1)).tolist()
