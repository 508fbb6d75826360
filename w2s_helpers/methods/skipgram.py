"""Skip-gram with negative sampling."""

from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from ..contexts.recording import Settled
from ..contexts.stream import Pairs, Vocabulary
from ..contexts.window import Subword, Window
from ..corpora.shard import Shard
from ..errors import InputError
from ..memory import require_memory
from ..vectors.kinds import SubwordVectors, keyed, subword_parts
from .kernel import steps as cutting
from .kernel.epochs import Planner, random_table, run_epochs
from .kernel.lanes import aligned_table
from .kernel.loops import learn, learn_subwords
from .kernel.steps import PairSteps, WindowSteps, worth_keeping
from .paired import of_paired_words
from .settings import SkipGramSettings


class KernelSettings(SkipGramSettings):
    """Those of our own skip-gram, which can do more than gensim's."""

    add_contexts: bool = False  # add each word's vector as a context to its vector as a word
    start: Any = None  # vectors to adapt; a `Start` by the time that training begins
    keep_words: bool | None = None  # those of `start` that are not trained; None drops them with a warning


def train_skipgram(vocabulary: Vocabulary, context: Settled, settings: KernelSettings) -> KeyedVectors:
    """Each word learns to tell its contexts from random ones, in our own kernel."""
    if settings.add_contexts and type(context) is not Window:
        raise InputError("add_contexts needs Window contexts, the only ones that are plain words.")
    steps = (
        WindowSteps(vocabulary, context.window, settings.sample)
        if isinstance(context, Window)
        else PairSteps(Pairs(vocabulary, context), settings.sample)
    )
    ngrams, parts = subword_parts(vocabulary.words, context) if isinstance(context, Subword) else ([], None)
    size = settings.vector_size
    rows = len(vocabulary) + len(ngrams)
    require_memory((rows + len(steps.context_counts) + len(vocabulary)) * size, "Skip-gram")
    table = random_table(rows, settings)
    contexts = aligned_table(len(steps.context_counts), size)

    if settings.start:  # a word made of parts is their mean
        table[: len(vocabulary), :size] = settings.start.rows * (1 if parts is None else np.diff(parts.indptr)[:, None])

    def lesson(shard: Shard, random: np.random.Generator, planner: Planner) -> tuple[float, float]:
        plan = planner(steps.of(shard, random))
        if not len(plan.inputs):
            return 0, 0
        if parts is None:
            return learn(table, contexts, plan), plan.is_true.sum()
        keep = worth_keeping(plan.inputs, len(vocabulary), cutting.USES_PER_SUM, cutting.NEAR_FUTURE)
        return learn_subwords(table, parts.indices, parts.indptr, contexts, plan, keep), plan.is_true.sum()

    losses = run_epochs(lesson, steps.context_counts, vocabulary, settings)
    if isinstance(context, Subword):
        vectors = keyed(vocabulary.words, (parts @ table)[:, :size], vocabulary.counts, SubwordVectors)
        vectors.set_ngrams(context, ngrams, table[len(vocabulary) :, :size])
    else:
        if settings.add_contexts:
            table += contexts
        is_paired = steps.pairs.is_paired if isinstance(steps, PairSteps) else vocabulary.has_company()
        vectors = of_paired_words(vocabulary, table[:, :size], is_paired)
    vectors.about["losses"] = losses
    return vectors
