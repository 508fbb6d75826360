"""Run a kernel over every shard in every epoch, on threads that share the tables without locks."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from ...contexts.stream import Vocabulary
from ...corpora.shard import Shard
from ...errors import InputError
from ...progress import progress
from ..settings import SkipGramSettings
from .lanes import aligned_table
from .loops import Plan
from .steps import Steps, noise_table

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
    shards = vocabulary.corpus._shards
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
