"""Skip-gram with negative sampling, and Sent2Vec, in our own kernel.

Each shard is cut into the steps that the kernel learns from, and threads share the tables without locks. Every random
choice of training is made here.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from numpy.random import Generator
from scipy import sparse

from ..contexts.context import PreparedContext
from ..contexts.pairs import Pairs, Vocabulary, keep_rates
from ..contexts.window import Subword, Window
from ..corpora.shard import Shard
from ..machine.errors import InputError
from ..machine.jobs import compiled, progress, require_memory
from ..vectors.kinds import SubwordVectors, Vectors, keyed
from .counting import of_paired_words
from .kernel import GROUP, Plan, aligned_table, learn, learn_sentences, learn_subwords
from .recipes import KernelSettings, SkipGramSettings

# The pairs of a step all push on its negatives at once. Too many would overshoot, as a high learning rate does.
MOST_PAIRS_PER_WINDOWS, MOST_WORDS_PER_GROUP = 16, 4
# A subword sum is renewed after so many uses, or when the word is not needed again within so many inputs.
USES_PER_SUM, NEAR_FUTURE = 48, 8000

Steps = tuple[np.ndarray, ...]  # a `Plan`'s inputs, bounds and is_true, and the true contexts of each step


class DivergedError(Exception):
    """The learning rate was too high for this text."""


def train_skipgram(vocabulary: Vocabulary, context: PreparedContext, settings: KernelSettings) -> Vectors:
    """Each word learns to tell its contexts from random ones."""
    if settings.add_contexts and type(context) is not Window:
        raise InputError("add_contexts needs Window contexts, the only ones that are plain words.")
    if isinstance(context, Window):
        context_counts = vocabulary.counts
        steps_of = partial(window_steps, vocabulary, context.window, keep_rates(context_counts, settings.sample))
    else:
        pairs = Pairs(vocabulary, context)
        context_counts = pairs.context_counts
        keep = keep_rates(pairs.word_counts, settings.sample), keep_rates(context_counts, settings.sample)
        steps_of = partial(_pair_steps, pairs, *keep)
    ngrams, parts = subword_parts(vocabulary.words, context) if isinstance(context, Subword) else ([], None)
    words, size = len(vocabulary), settings.vector_size
    require_memory((2 * words + len(ngrams) + len(context_counts)) * size, "Skip-gram")
    table = _random_table(words + len(ngrams), settings)
    contexts = aligned_table(len(context_counts), size)
    if settings.start is not None:  # a word made of parts is their mean
        table[:words, :size] = settings.start * (1 if parts is None else np.diff(parts.indptr)[:, None])

    def teach(shard: Shard, random: Generator, planner: Callable) -> tuple[float, float]:
        plan = planner(steps_of(shard, random))
        if parts is None:
            return learn(table, contexts, plan), plan.is_true.sum()
        is_kept = worth_keeping(plan.inputs, words, USES_PER_SUM, NEAR_FUTURE)
        return learn_subwords(table, parts.indices, parts.indptr, contexts, plan, is_kept), plan.is_true.sum()

    losses = _run_epochs(teach, context_counts, vocabulary, settings)
    if isinstance(context, Subword):
        vectors = keyed(vocabulary.words, (parts @ table)[:, :size], vocabulary.counts, SubwordVectors)
        vectors.set_ngrams(context, ngrams, table[words:, :size])
    else:
        if settings.add_contexts:
            table += contexts
        is_paired = vocabulary.has_company() if isinstance(context, Window) else pairs.is_paired
        vectors = of_paired_words(vocabulary, table[:, :size], is_paired)
    vectors.about["losses"] = losses
    return vectors


def train_sent2vec(vocabulary: Vocabulary, _: object, settings: SkipGramSettings) -> Vectors:
    """The mean of the rest of a sentence predicts each of its words (Pagliardini, Gupta and Jaggi 2018).

    A word is trained as part of a mean, so these vectors are made for adding up.
    """
    require_memory(3 * len(vocabulary) * settings.vector_size, "Sent2Vec")
    words = _random_table(len(vocabulary), settings)
    contexts = aligned_table(len(vocabulary), settings.vector_size)
    keep = keep_rates(vocabulary.counts, settings.sample)

    def teach(shard: Shard, random: Generator, planner: Callable) -> tuple[float, float]:
        text, sentences = vocabulary.running_text(shard)
        lengths = np.bincount(sentences)
        is_target = (random.random(len(text), np.float32) < keep[text]) & (lengths[sentences] > 1)
        places = np.flatnonzero(is_target).astype(np.int32)
        plan = planner(_with_one_context(places, np.arange(len(places) + 1), text[places]))
        return learn_sentences(words, contexts, plan, text, np.append(0, lengths.cumsum())), len(places)

    losses = _run_epochs(teach, vocabulary.counts, vocabulary, settings)
    vectors = of_paired_words(vocabulary, words[:, : settings.vector_size], vocabulary.has_company())
    vectors.about["losses"] = losses
    return vectors


def _run_epochs(
    teach: Callable, context_counts: np.ndarray, vocabulary: Vocabulary, settings: SkipGramSettings
) -> list[float]:
    """Each epoch's mean loss per pair. `teach` learns from one shard, and gives its loss and its number of pairs."""
    shards = vocabulary.corpus.shards
    noise = noise_table(context_counts, settings.ns_exponent)
    # Shuffled, so that a corpus sorted by genre does not end every epoch on the same one.
    random = np.random.default_rng(settings.seed)
    jobs = [shards[i] for _ in range(settings.epochs) for i in random.permutation(len(shards))]
    done = np.cumsum([0, *(shard.length for shard in jobs)])
    rates = np.interp(done, [0, done[-1]], [settings.alpha, settings.min_alpha])

    def work(job: int) -> tuple[float, float]:
        random = np.random.default_rng([settings.seed, job])
        return teach(jobs[job], random, partial(_planned, noise, settings.negative, rates[job : job + 2], random))

    losses, pairs = np.zeros((2, settings.epochs))
    threads = ThreadPoolExecutor(settings.workers)
    try:
        for job, (loss, count) in enumerate(progress("Training", threads.map(work, range(len(jobs))), len(jobs))):
            epoch, place = divmod(job, len(shards))
            losses[epoch] += loss
            pairs[epoch] += count
            worse_than_untrained = losses[epoch] > 1.1 * pairs[epoch] * (1 + settings.negative) * np.log(2)
            if worse_than_untrained and place == len(shards) - 1:
                raise DivergedError
    finally:
        threads.shutdown(cancel_futures=True)  # an interrupt waits only for the shards in hand
    if not pairs.any():
        raise InputError(f"{vocabulary.corpus.name} gives no pairs to learn from: lower min_count or set sample=0.")
    return (losses / np.maximum(pairs, 1)).tolist()


def _planned(noise: np.ndarray, negative: int, rates: np.ndarray, random: Generator, steps: Steps) -> Plan:
    """With negatives. A second true context takes the place of one of them, and the others weigh that much more."""
    inputs, bounds, is_true, targets = steps
    trues = targets.shape[1]
    drawn = negative + 1 - trues if negative >= GROUP - 1 else negative
    outputs = noise.take(random.integers(0, len(noise), (len(targets), trues + drawn)))
    outputs[:, :trues] = targets
    falling = np.linspace(rates[0], rates[1], len(outputs), dtype=np.float32)
    return Plan(inputs, bounds, is_true, outputs, negative / drawn, falling)


def noise_table(counts: np.ndarray, exponent: float) -> np.ndarray:
    """Each context fills a share of the table that follows `count ** exponent`, so a draw is one look-up."""
    ends = np.cumsum(counts.astype(float) ** exponent)
    size = max(1 << 20, 16 * len(counts))
    return np.searchsorted(ends, (np.arange(size) + 0.5) * ends[-1] / size).astype(np.int32)


def _random_table(rows: int, settings: SkipGramSettings) -> np.ndarray:
    table = aligned_table(rows, settings.vector_size)
    np.random.default_rng(settings.seed).random(out=table, dtype=np.float32)
    table -= 0.5
    table *= 2 / settings.vector_size
    table[:, settings.vector_size :] = 0
    return table


def window_steps(vocabulary: Vocabulary, window: int, keep: np.ndarray, shard: Shard, random: Generator) -> Steps:
    """As in word2vec, frequent words are thinned out and windows vary. A step takes two neighbouring windows."""
    words, sentences = vocabulary.running_text(shard)
    kept = np.flatnonzero(random.random(len(words), np.float32) < keep[words])
    reaches = random.integers(1, window + 1, len(kept), np.int32)
    return _windows(words[kept], sentences[kept], reaches, MOST_PAIRS_PER_WINDOWS)


@compiled
def _windows(words: np.ndarray, sentences: np.ndarray, reaches: np.ndarray, most: int) -> Steps:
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


def _pair_steps(
    pairs: Pairs, keep_word: np.ndarray, keep_context: np.ndarray, shard: Shard, random: Generator
) -> Steps:
    """Any other pairs are thinned at both ends, shuffled, and grouped by their context."""
    words, contexts = pairs.of(shard)
    chances = keep_word[words] * keep_context[contexts]
    kept = random.permutation(np.flatnonzero(random.random(len(words), np.float32) < chances))
    return _with_one_context(*_grouped(words[kept], contexts[kept], len(keep_context)))


def _with_one_context(inputs: np.ndarray, bounds: np.ndarray, targets: np.ndarray) -> Steps:
    return inputs, bounds, np.ones((len(inputs), 1), np.float32), targets.reshape(-1, 1)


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


def subword_parts(words: Sequence[str], context: Subword) -> tuple[list[str], sparse.csr_array]:
    """The n-grams of a vocabulary, and a matrix that averages each word's own row with its n-grams' rows.

    Every n-gram gets a row to itself. That takes less memory than fastText's two million hash buckets.
    """
    rows: dict[str, int] = {}
    parts = []
    bounds = [0]
    for row, word in enumerate(words):
        parts += [row, *(rows.setdefault(ngram, len(words) + len(rows)) for ngram in context.ngrams(word))]
        bounds.append(len(parts))
    sizes = np.diff(bounds)
    shares = np.repeat(1 / sizes, sizes).astype(np.float32)
    return list(rows), sparse.csr_array((shares, np.array(parts, np.int32), np.array(bounds, np.int32)))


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
