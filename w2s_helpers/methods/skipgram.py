"""Skip-gram with negative sampling, on threads that share the two tables without locks."""

import functools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from gensim.models import KeyedVectors

from ..contexts.recording import Settled
from ..contexts.stream import Pairs, Vocabulary
from ..contexts.window import Subword, Window
from ..corpora.shard import Shard
from ..errors import InputError
from ..memory import require_memory
from ..progress import progress
from ..vectors.kinds import SubwordVectors, keyed, subword_parts
from .kernel.lanes import aligned_table
from .kernel.loops import learn, learn_subwords
from .kernel.steps import PairSteps, WindowSteps, noise_table, with_negatives
from .paired import of_paired_words
from .settings import SkipGramSettings


class KernelSettings(SkipGramSettings):
    add_contexts: bool = False  # add each word's vector as a context to its vector as a word


def train_skipgram(vocabulary: Vocabulary, context: Settled, settings: KernelSettings) -> KeyedVectors:
    if settings.add_contexts and type(context) is not Window:
        raise InputError("add_contexts needs Window contexts, the only ones that are plain words.")
    steps = (
        WindowSteps(vocabulary, context.window, settings.sample)
        if isinstance(context, Window)
        else PairSteps(Pairs(vocabulary, context), settings.sample)
    )
    ngrams, parts = subword_parts(vocabulary.words, context) if isinstance(context, Subword) else ([], None)
    size, rows = settings.vector_size, len(vocabulary) + len(ngrams)
    require_memory((rows + len(steps.context_counts) + len(vocabulary)) * size, "Skip-gram")

    table, contexts = aligned_table(rows, size), aligned_table(len(steps.context_counts), size)
    np.random.default_rng(settings.seed).random(out=table, dtype=np.float32)
    table -= 0.5
    table *= 2 / size
    table[:, size:] = 0

    if isinstance(context, Subword) and parts is not None:
        kernel = functools.partial(learn_subwords, table, parts.indices, parts.indptr, contexts)
        losses = _run_epochs(kernel, steps, vocabulary, settings)
        vectors = keyed(vocabulary.words, (parts @ table)[:, :size], vocabulary.counts, SubwordVectors)
        vectors.set_ngrams(context, ngrams, table[len(vocabulary) :, :size])
    else:
        losses = _run_epochs(functools.partial(learn, table, contexts), steps, vocabulary, settings)
        if settings.add_contexts:
            table += contexts
        del contexts
        is_paired = steps.pairs.is_paired if isinstance(steps, PairSteps) else vocabulary.has_company()
        vectors = of_paired_words(vocabulary, table[:, :size], is_paired)
    vectors.about["losses"] = losses
    return vectors


def _run_epochs(
    kernel: Callable[..., float],
    steps: WindowSteps | PairSteps,
    vocabulary: Vocabulary,
    settings: KernelSettings,
) -> list[float]:
    """Train on every shard in every epoch, and return each epoch's mean loss per pair."""
    shards = vocabulary.corpus._shards
    noise = noise_table(steps.context_counts, settings.ns_exponent)
    # Shuffled, so that a corpus sorted by genre does not end every epoch on the same one.
    random = np.random.default_rng(settings.seed)
    jobs: list[Shard] = [shards[i] for _ in range(settings.epochs) for i in random.permutation(len(shards))]
    done = np.cumsum([0, *(shard.length for shard in jobs)])
    rates = np.interp(done, [0, done[-1]], [settings.alpha, settings.min_alpha])

    def work(job: int) -> tuple[float, int]:
        random = np.random.default_rng([settings.seed, job])
        inputs, bounds, targets = steps.of(jobs[job], random)
        if not len(targets):
            return 0, 0
        outputs = with_negatives(targets, noise, settings.negative, random)
        falling = np.linspace(rates[job], rates[job + 1], len(targets), dtype=np.float32)
        return kernel(inputs, bounds, outputs, falling), len(inputs)

    losses, pairs = np.zeros((2, settings.epochs))
    threads = ThreadPoolExecutor(settings.workers)
    try:
        for job, (loss, count) in enumerate(progress("Training", threads.map(work, range(len(jobs))), len(jobs))):
            epoch, place = divmod(job, len(shards))
            losses[epoch] += loss
            pairs[epoch] += count
            worse_than_untrained = losses[epoch] > 1.1 * pairs[epoch] * (1 + settings.negative) * np.log(2)
            if worse_than_untrained and place == len(shards) - 1:
                raise InputError(f"Training diverged with alpha={settings.alpha}: lower alpha, or lower sample.")
    finally:
        threads.shutdown(cancel_futures=True)  # an interrupt waits only for the shards in hand
    if not pairs.any():
        raise InputError(f"{vocabulary.corpus.name} gives no pairs to learn from: lower min_count or set sample=0.")
    return (losses / np.maximum(pairs, 1)).tolist()
