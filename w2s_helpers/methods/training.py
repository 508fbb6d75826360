"""Train one model, or many side by side. A model is trained once and then comes from the cache."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from gensim.models import KeyedVectors
from numba.core.event import install_listener
from threadpoolctl import threadpool_limits

from .. import cache, parallel
from ..contexts.functions import ContextLike, as_context
from ..contexts.recording import Recording, Settled, settled
from ..contexts.stream import Vocabulary
from ..contexts.window import Subword
from ..corpora.corpus import Corpus, Spellings
from ..corpora.load import CorpusLike, load_corpus
from ..errors import InputError, choose, unknown, validated
from ..jit import Stopwatch
from ..user_code import name_of
from ..vectors import store
from ..vectors.kinds import SubwordVectors
from ..vectors.lookup import only_known
from ..vectors.sparse_kind import SparseVectors
from .counting import CountSettings, train_counts, weighted_table
from .gensim_calls import GensimSettings, train_gensim
from .glove import GloveSettings, train_glove
from .networks import NetworkSettings, train_bengio, train_collobert
from .recipes import recipe_settings
from .settings import Settings
from .skipgram import KernelSettings, train_skipgram
from .weighting import RecordedWeights


class CbowSettings(GensimSettings):
    sg: int = 0


class Method(NamedTuple):
    train: Callable[[Vocabulary, Settled, Any], KeyedVectors]
    settings: type[Settings]
    knows_ngrams: bool = False
    revision: int = 0  # raise it when the method's results change


METHODS = {
    "skipgram": Method(train_skipgram, KernelSettings, knows_ngrams=True),
    "gensim": Method(train_gensim, GensimSettings, knows_ngrams=True),
    "cbow": Method(train_gensim, CbowSettings, knows_ngrams=True),
    "count": Method(train_counts, CountSettings),
    "glove": Method(train_glove, GloveSettings),
    "bengio": Method(train_bengio, NetworkSettings),
    "collobert": Method(train_collobert, NetworkSettings),
}


class Model:
    """The arguments of one call to `train`, less the corpus, to hand to `train_all`."""

    def __init__(self, context: ContextLike, method: str = "skipgram", **settings: Any) -> None:
        self.context, self.method, self.settings = as_context(context), method, settings
        if isinstance(context, Subword) and not choose("method", method, METHODS).knows_ngrams:
            raise InputError(f"The method {method} cannot use n-grams: give it Window({context.window}).")
        self._takes = {"recipe", *choose("method", method, METHODS).settings.model_fields}

    def __repr__(self) -> str:
        return f"Model({self.context}, {self.method!r}{''.join(f', {k}={v!r}' for k, v in self.settings.items())})"


class _Job:
    """One model on one corpus. Making it runs all of the user's code, so a worker gets only data."""

    def __init__(self, corpus: Corpus, model: Model, shared: Mapping[str, Any]) -> None:
        chosen = {name: value for name, value in shared.items() if name in model._takes} | model.settings
        self.corpus, self.method = corpus, model.method
        self.recipe = chosen.pop("recipe", "tuned")
        chosen = recipe_settings(self.recipe, self.method, model.context, corpus.words) | chosen
        self.settings = validated(METHODS[self.method].settings, chosen, f"{self.method} setting")
        self.context, context_key = settled(model.context, corpus, self._spellings())
        # Threads make a result vary, so one made on several never answers a request for one thread.
        keyed = dict(self.settings) | {"workers": min(self.settings.workers, 2)}
        if isinstance(self.settings, CountSettings) and callable(function := self.settings.weighting):
            table = weighted_table(self._vocabulary(), self.context, self.settings)
            weights = RecordedWeights.of(name_of(function), table)
            self.settings = self.settings.model_copy(update={"weighting": weights})
            keyed["weighting"] = weights.folder.name
        key = cache.digest(corpus._fingerprint, *context_key, self.method, keyed)
        self.key = cache.revised(key, METHODS[self.method].revision)

    def _spellings(self) -> Spellings:
        return self.corpus._spellings(self.settings.lowercase)

    def _vocabulary(self) -> Vocabulary:
        given = self.context.words if isinstance(self.context, Recording) else {}
        return Vocabulary(self.corpus, self.settings.min_count, self._spellings(), given)

    def run(self) -> Path:
        label = f"{self.corpus.name}, {self.corpus.words:,} words: {self.method} on {self.context}"
        return cache.entry("vectors", self.key, label, lambda folder: store.save(self.fit(), folder))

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

    def _described(self) -> dict[str, Any]:
        return {name: value if isinstance(value, int | float | None) else str(value) for name, value in self.settings}

    def result(self) -> KeyedVectors:
        vectors = store.load(self.run())
        if self.method == "count":  # a word whose weights are all zero has no direction
            vectors = only_known(vectors)
            vectors.about["weighting"] = self._described()["weighting"]
        vectors.about |= {"corpus": self.corpus.name, "words": self.corpus.words, "recipe": self.recipe}
        vectors.about |= {"context": repr(self.context), "method": self.method}
        return vectors


def train(
    corpus: CorpusLike, context: ContextLike, method: str = "skipgram", *, recipe: str = "tuned", **settings: Any
) -> KeyedVectors:
    """Word vectors from a corpus, or from anything that `load_corpus` takes. `settings` override the recipe's.

    `context` is one of ours, or a function that takes a sentence's words and yields (word, context) pairs.
    """
    model = Model(context, method, recipe=recipe, **settings)
    return _Job(load_corpus(corpus), model, {}).result()


def train_all(
    corpus: CorpusLike, models: Mapping[str, ContextLike | Model], **settings: Any
) -> dict[str, KeyedVectors]:
    """Train named models side by side, each on one thread, so that the results repeat exactly.

    A bare context means skip-gram. Each of `settings` goes to the models whose method has it and that do
    not set it themselves.
    """
    corpus = load_corpus(corpus)
    named = {name: model if isinstance(model, Model) else Model(model) for name, model in models.items()}
    known = set().union(*(model._takes for model in named.values()))
    for name in settings.keys() - known if named else ():
        raise unknown("setting", name, known)
    jobs = {name: _Job(corpus, model, {"workers": 1} | settings) for name, model in named.items()}
    missing = {job.key: job for job in jobs.values() if not cache.find("vectors", job.key)}
    slowest_first = sorted(
        missing.values(), key=lambda job: (job.method == "skipgram", type(job.context) is not Subword)
    )
    parallel.run(_Job.run, slowest_first, f"Training {len(missing)} models on {corpus.words:,} words")
    return {name: job.result() for name, job in jobs.items()}
