"""The whole sentence predicts each of its words: Sent2Vec (Pagliardini, Gupta and Jaggi 2018), without n-grams.

A word is trained as part of a mean, so these vectors are made for adding up.
"""

from typing import Annotated

import numpy as np
from gensim.models import KeyedVectors
from pydantic import Field

from ..contexts.stream import Vocabulary
from ..corpora.shard import Shard
from ..memory import require_memory
from .kernel.epochs import Planner, random_table, run_epochs
from .kernel.lanes import aligned_table
from .kernel.loops import learn_sentences
from .kernel.steps import SentenceSteps
from .paired import of_paired_words
from .settings import Rate, SkipGramSettings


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
