"""One model on one corpus: its settings, its key in the cache, and its training."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from gensim.models import KeyedVectors
from numba.core.event import install_listener
from threadpoolctl import threadpool_limits

from .. import cache
from ..contexts.functions import ContextLike, as_context
from ..contexts.recording import Recording, settled
from ..contexts.stream import Vocabulary
from ..contexts.window import Subword, WholeSentence
from ..corpora.corpus import Corpus, Spellings
from ..corpora.lemmas import lemmas_of
from ..errors import InputError, choose, validated
from ..jit import Stopwatch
from ..user_code import name_of
from ..vectors import store
from ..vectors.kinds import SubwordVectors
from ..vectors.lookup import only_known
from ..vectors.provenance import phrases_among, record
from ..vectors.sparse_kind import SparseVectors
from . import inflections
from .adapting import checked_start, starting_point
from .counting import CountSettings, train_counts, weighted_table
from .gensim_calls import GensimSettings, train_gensim
from .glove import GloveSettings, train_glove
from .networks import NetworkSettings, train_bengio, train_collobert
from .recipes import recipe_settings, suitable_recipe
from .sent2vec import SentenceSettings, train_sent2vec
from .settings import BlendSettings, Settings
from .skipgram import KernelSettings, train_skipgram
from .weighting import RecordedWeights


class CbowSettings(GensimSettings):
    sg: int = 0


class Method(NamedTuple):
    train: Any  # from a vocabulary, a settled context and the settings to KeyedVectors
    settings: type[Settings]
    knows_ngrams: bool = False
    takes_context: bool = True
    revision: int = 0  # raise it when the method's results change


METHODS = {
    "skipgram": Method(train_skipgram, KernelSettings, knows_ngrams=True),
    "gensim": Method(train_gensim, GensimSettings, knows_ngrams=True),
    "cbow": Method(train_gensim, CbowSettings, knows_ngrams=True),
    "sent2vec": Method(train_sent2vec, SentenceSettings, takes_context=False),
    "blend": Method(None, BlendSettings, takes_context=False),  # made of other models, in blend.py
    "count": Method(train_counts, CountSettings),
    "glove": Method(train_glove, GloveSettings),
    "bengio": Method(train_bengio, NetworkSettings),
    "collobert": Method(train_collobert, NetworkSettings),
}


class Model:
    """The arguments of one call to `train`, less the corpus, to hand to `train_all`."""

    def __init__(self, context: ContextLike | None = None, method: str = "skipgram", **settings: Any) -> None:
        if choose("method", method, METHODS).takes_context == (context is None):
            needs = (
                "needs a context, such as Window(5)" if context is None else "chooses its own contexts: give it none"
            )
            raise InputError(f"The method {method} {needs}.")
        self.context, self.method, self.settings = (
            WholeSentence() if context is None else as_context(context),
            method,
            settings,
        )
        if isinstance(context, Subword) and not choose("method", method, METHODS).knows_ngrams:
            raise InputError(f"The method {method} cannot use n-grams: give it Window({context.window}).")
        self._takes = {"recipe", *choose("method", method, METHODS).settings.model_fields}

    def __repr__(self) -> str:
        return f"Model({self.context}, {self.method!r}{''.join(f', {k}={v!r}' for k, v in self.settings.items())})"


def record_training(vectors: KeyedVectors, corpus: Corpus, recipe: str) -> None:
    """Note the corpus and how it was split. The cache does not hold these, since one entry can serve several names."""
    record(vectors, corpus=corpus.name, words=corpus.words, recipe=recipe)
    record(vectors, pipeline=str(corpus._pipeline), phrases=phrases_among(vectors.index_to_key))


class Job:
    """One model on one corpus. Making it runs all of the user's code, so a worker gets only data."""

    parts: tuple["Job", ...] = ()  # models that it is made of

    def __init__(self, corpus: Corpus, model: Model, shared: Mapping[str, Any]) -> None:
        chosen = {name: value for name, value in shared.items() if name in model._takes} | model.settings
        self.corpus, self.method = corpus, model.method
        start = chosen.pop("start", None) if "start" in model._takes else None
        self.recipe = chosen.pop("recipe", None) or suitable_recipe(self.method, corpus.words, start is not None)
        if (
            start is not None
            and chosen.setdefault("vector_size", checked_start(start).vector_size) != start.vector_size
        ):
            raise InputError(
                f"vector_size is {chosen['vector_size']}, but the vectors in start have {start.vector_size}."
            )
        chosen = recipe_settings(self.recipe, self.method, model.context, corpus.words) | chosen
        self.settings = validated(METHODS[self.method].settings, chosen, f"{self.method} setting")
        self.context, context_key = settled(model.context, corpus, self._spellings())
        # Threads make a result vary, so one made on several never answers a request for one thread.
        keyed = dict(self.settings) | {"workers": min(self.settings.workers, 2)}
        # These two count only when they are on, so that models from before them keep their keys.
        keyed.pop("start", None)
        if start is not None:
            begun = starting_point(start, self._vocabulary())
            self.settings = self.settings.model_copy(update={"start": begun})
            keyed["start"] = cache.array_digest(begun.rows)
        if keyed.pop("lemmas"):
            keyed["lemmas"] = cache.digest(lemmas_of(corpus))
        if isinstance(self.settings, CountSettings) and callable(function := self.settings.weighting):
            table = weighted_table(self._vocabulary(), self.context, self.settings)
            weights = RecordedWeights.of(name_of(function), table)
            self.settings = self.settings.model_copy(update={"weighting": weights})
            keyed["weighting"] = weights.folder.name
        revision = METHODS[self.method].revision
        self.key = cache.key(corpus._fingerprint, *context_key, self.method, keyed, revision=revision)

    def _spellings(self) -> Spellings:
        return self.corpus._spellings(self.settings.lowercase, self.settings.lemmas)

    def _vocabulary(self) -> Vocabulary:
        given = self.context.words if isinstance(self.context, Recording) else {}
        return Vocabulary(self.corpus, self.settings.min_count, self._spellings(), given)

    def run(self) -> Path:
        return cache.entry("vectors", self.key, self._label(), lambda folder: store.save(self.fit(), folder))

    def fit(self) -> KeyedVectors:
        settings = self.settings
        watch = Stopwatch(time.process_time if settings.workers == 1 else time.perf_counter)  # less waits for a core
        vocabulary = self._vocabulary()
        with (
            threadpool_limits(settings.workers),
            np.errstate(over="ignore", invalid="ignore"),
            install_listener("numba:compiler_lock", watch),
        ):
            vectors = METHODS[self.method].train(vocabulary, self.context, settings)
            if not isinstance(vectors, SparseVectors) and not np.isfinite(np.linalg.norm(vectors.vectors)):
                raise InputError(f"Training on {self.context} diverged: lower alpha.")
        if settings.center:
            mean = vectors.vectors.mean(axis=0)
            vectors.vectors -= mean
            if isinstance(vectors, SubwordVectors):
                vectors.ngram_vectors -= mean
        vectors.about |= self._described() | {"seconds": max(watch.seconds(), 0.001)}
        return vectors

    def _inflected(self) -> Path:
        def build(folder: Path) -> None:
            written = self.corpus._spellings(self.settings.lowercase)
            store.save(inflections.with_inflections(store.load(self.run()), self._vocabulary(), written), folder)

        key = cache.key(self.key, "inflected", revision=inflections.REVISION)
        return cache.entry("vectors", key, f"{self._label()}, inflected", build)

    def _label(self) -> str:
        return f"{self.corpus.name}, {self.corpus.words:,} words: {self.method} on {self.context}"

    def _described(self) -> dict[str, Any]:
        return {name: value if isinstance(value, int | float | None) else str(value) for name, value in self.settings}

    def result(self) -> KeyedVectors:
        vectors = store.load(self._inflected() if self.settings.lemmas else self.run())
        if self.method == "count":  # a word whose weights are all zero has no direction
            vectors = only_known(vectors)
            vectors.about["weighting"] = self._described()["weighting"]
        record_training(vectors, self.corpus, self.recipe)
        if start := getattr(self.settings, "start", None):
            vectors.about |= start.lineage
        vectors.about |= {"context": repr(self.context), "method": self.method}
        return vectors
