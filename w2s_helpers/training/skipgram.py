"""The whole sentence predicts each of its words: Sent2Vec (Pagliardini, Gupta and Jaggi 2018), without n-grams.

A word is trained as part of a mean, so these vectors are made for adding up.

Skip-gram with negative sampling.
"""

from typing import Annotated, Any

import numpy as np
from gensim.models import KeyedVectors
from pydantic import Field

from ..contexts.functions import Settled
from ..contexts.pairs import Pairs, Vocabulary
from ..contexts.window import Subword, Window
from ..corpora.shard import Shard
from ..machine.errors import InputError
from ..machine.jobs import require_memory
from ..vectors.kinds import SubwordVectors, keyed, subword_parts
from . import steps as cutting
from .counting import of_paired_words
from .kernel import learn, learn_sentences, learn_subwords
from .lanes import aligned_table
from .settings import Rate, SkipGramSettings
from .steps import PairSteps, Planner, SentenceSteps, WindowSteps, random_table, run_epochs, worth_keeping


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


class SentenceSettings(SkipGramSettings):
    """Skip-gram's, with other defaults."""

    negative: Annotated[int, Field(ge=1, le=100)] = 11  # with the true word, two full groups of the kernel
    ns_exponent: Annotated[float, Field(ge=-1, le=2)] = 0.5
    alpha: Rate = 0.2


def train_sent2vec(vocabulary: Vocabulary, _: object, settings: SentenceSettings) -> KeyedVectors:
    """Predict each word from the mean of the rest of its sentence."""
    require_memory(3 * len(vocabulary) * settings.vector_size, "Sent2Vec")
    words = random_table(len(vocabulary), settings)
    contexts = aligned_table(len(vocabulary), settings.vector_size)
    sentences = SentenceSteps(vocabulary, settings.sample)

    def lesson(shard: Shard, random: np.random.Generator, planner: Planner) -> tuple[float, float]:
        steps, text, ends = sentences.of(shard, random)
        if not len(steps.inputs):
            return 0, 0
        return learn_sentences(words, contexts, planner(steps), text, ends), len(steps.inputs)

    losses = run_epochs(lesson, vocabulary.counts, vocabulary, settings)
    vectors = of_paired_words(vocabulary, words[:, : settings.vector_size], vocabulary.has_company())
    vectors.about["losses"] = losses
    return vectors
