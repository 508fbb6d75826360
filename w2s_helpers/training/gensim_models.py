"""gensim's own trainers, called as the thesis called them. They also give us CBOW and hierarchical softmax."""

from collections.abc import Iterator
from itertools import compress
from typing import Any

import numpy as np
from gensim.models import FastText, Word2Vec
from gensim.models.callbacks import CallbackAny2Vec
from gensim.models.fasttext import ft_hash_bytes

from ..contexts.context import PreparedContext
from ..contexts.pairs import Pairs, Vocabulary, spelled_pairs
from ..contexts.window import Subword, Window
from ..corpora.corpus import Corpus, Spellings
from ..machine.errors import InputError
from ..machine.jobs import progress, require_memory
from ..vectors.kinds import SubwordVectors, Vectors, keyed
from .recipes import GensimSettings

_BUCKETS = 2_000_000  # gensim's default, which the thesis kept


class TrainingLines:
    """What gensim reads, once per epoch. It knows only windows, so other pairs become two-word sentences."""

    def __init__(self, corpus: Corpus, context: PreparedContext, spellings: Spellings, bar: Any = None) -> None:
        self.corpus = corpus
        self.context = context
        self.spellings = spellings
        self.bar = bar
        self.paired: set[str] = set()  # what has been the word of a pair, and not only a context

    def __iter__(self) -> Iterator[list[str]]:
        for shard in self.corpus.shards:
            types = self.spellings.types(shard)
            if isinstance(self.context, Window):
                yield from shard.sentences(types)
            else:
                words, contexts = spelled_pairs(shard, self.context, types)
                self.paired.update(words)
                yield from np.column_stack([words, contexts]).tolist()
            if self.bar is not None:
                self.bar.update()


class _LossPerEpoch(CallbackAny2Vec):
    def __init__(self) -> None:
        self.losses: list[float] = []

    def on_epoch_end(self, model: Word2Vec) -> None:
        self.losses.append(model.get_latest_training_loss() / max(1, model.corpus_total_words))
        model.running_training_loss = 0.0  # gensim keeps a running total


def train_gensim(vocabulary: Vocabulary, context: PreparedContext, settings: GensimSettings) -> Vectors:
    """gensim's FastText for a `Subword` context, and otherwise its Word2Vec."""
    if not settings.negative and not settings.hs:
        raise InputError("With negative=0 and hs=0 there is nothing to train: set one of them.")
    options = settings.model_dump(exclude={"lowercase", "lemmas", "center"})
    options["window"] = context.window if isinstance(context, Window) else 1
    require_memory((2 * len(vocabulary) + _BUCKETS * isinstance(context, Subword)) * settings.vector_size, "gensim")

    corpus = vocabulary.corpus
    loss = _LossPerEpoch()
    with progress("Training with gensim", total=len(corpus.shards) * (settings.epochs + 1)) as bar:
        lines = TrainingLines(corpus, context, vocabulary.spellings, bar)
        if not isinstance(context, Window):
            Pairs(vocabulary, context)  # says so if there are too few, where gensim would ask for a vocabulary
        if isinstance(context, Subword):
            trained = FastText(lines, min_n=context.min_n, max_n=context.max_n, bucket=_BUCKETS, **options).wv
        else:
            trained = Word2Vec(lines, compute_loss=True, callbacks=[loss], **options).wv

    # Two-word sentences put contexts into gensim's vocabulary. Only words may come out.
    paired = set(compress(vocabulary.words, vocabulary.has_company())) if isinstance(context, Window) else lines.paired
    words = [word for word in vocabulary.words if word in paired and word in trained.key_to_index]
    counts = vocabulary.counts[[vocabulary.row_of[word] for word in words]]
    if not isinstance(context, Subword):
        vectors = keyed(words, trained[words], counts)
        vectors.about["losses"] = loss.losses
        return vectors
    vectors = keyed(words, trained[words], counts, SubwordVectors)
    ngrams = list(dict.fromkeys(ngram for word in words for ngram in context.ngrams(word)))
    buckets = [ft_hash_bytes(ngram.encode()) % _BUCKETS for ngram in ngrams]  # the others were never trained
    vectors.set_ngrams(context, ngrams, trained.vectors_ngrams[buckets])
    return vectors
