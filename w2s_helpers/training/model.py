"""One model on one corpus: its settings, its key in the cache, and its training."""

import copy
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from numba.core.event import Listener, install_listener
from scipy import sparse
from threadpoolctl import threadpool_limits

from ..contexts.context import ContextLike, Recording, as_context, prepare_context
from ..contexts.pairs import Vocabulary
from ..contexts.window import Subword, WholeSentence
from ..corpora.corpus import Corpus
from ..corpora.parsing import lemmas_of
from ..machine import cache
from ..machine.errors import InputError, brief, choose, name_of, validated
from ..vectors import saving
from ..vectors.kinds import SubwordVectors, Vectors
from ..vectors.lookup import is_known, subset
from ..vectors.provenance import inherited, phrases_among, provenance, record
from .adapting import starting_point, with_other_words
from .counting import train_counts, train_glove, weighted_table
from .gensim_models import train_gensim
from .inflections import with_inflections
from .recipes import RECIPES, SETTINGS, suitable_recipe
from .skipgram import DivergedError, train_sent2vec, train_skipgram

# Each takes a vocabulary, a prepared context and the method's settings. The blend is made of other models.
TRAINERS: dict[str, Callable] = {
    "skipgram": train_skipgram,
    "gensim": train_gensim,
    "cbow": train_gensim,
    "sent2vec": train_sent2vec,
    "count": train_counts,
    "glove": train_glove,
}
_MOST_HALVINGS = 3  # of a recipe's learning rate


class Model:
    """The arguments of one call to `train`, less the corpus, to hand to `train_all`."""

    def __init__(self, context: ContextLike | None = None, method: str = "skipgram", **settings: Any) -> None:
        self.takes = {"recipe", *choose("method", method, SETTINGS).model_fields}
        if method in ("sent2vec", "blend"):
            if context is not None:
                raise InputError(f"The method {method} chooses its own contexts: give it none.")
        elif context is None:
            raise InputError(f"The method {method} needs a context, such as Window(5).")
        if isinstance(context, Subword) and method in ("count", "glove"):
            raise InputError(f"The method {method} cannot use n-grams: give it Window({context.window}).")
        self.context = WholeSentence() if context is None else as_context(context)
        self.method = method
        self.settings = settings

    def chosen(self, shared: Mapping[str, Any]) -> dict[str, Any]:
        """Its own settings, over those of the `shared` ones that its method takes. They are checked, with no corpus."""
        chosen = {name: value for name, value in shared.items() if name in self.takes} | self.settings
        if recipe := chosen.pop("recipe", None):
            choose("recipe", recipe, RECIPES)
        checked = validated(SETTINGS[self.method], chosen, f"{self.method} setting")
        if (start := chosen.get("start")) is not None:
            if not isinstance(start, KeyedVectors) or sparse.issparse(start.vectors):
                raise InputError(f'start takes dense word vectors, such as load_vectors("wiki"), not {brief(start)}.')
            if "vector_size" in chosen and checked.vector_size != start.vector_size:
                raise InputError(f"vector_size is {checked.vector_size}, but those in start have {start.vector_size}.")
            chosen["vector_size"] = start.vector_size
        return chosen | {"recipe": recipe}

    def __repr__(self) -> str:
        settings = "".join(f", {name}={value!r}" for name, value in self.settings.items())
        return f"Model({self.context}, {self.method!r}{settings})"


class Job:
    """One model on one corpus. Making it runs all of the user's code, so a worker gets only data."""

    def __init__(self, corpus: Corpus, model: Model, shared: Mapping[str, Any]) -> None:
        self.corpus = corpus
        self.method = model.method
        chosen = model.chosen(shared)
        self.pretrained = chosen.pop("start", None)
        self.recipe = chosen.pop("recipe") or suitable_recipe(self.method, corpus.words, self.pretrained is not None)
        self._halvings = 0 if "alpha" in chosen else _MOST_HALVINGS  # a rate that the user chose is never changed
        chosen = RECIPES[self.recipe](self.method, model.context, corpus.words) | chosen
        settings: Any = validated(SETTINGS[self.method], chosen, f"{self.method} setting")
        self.settings = settings
        spellings = corpus.spellings(settings.lowercase, settings.lemmas)
        self.context, context_key = prepare_context(model.context, corpus, spellings)
        self._label = f"{corpus.name}, {corpus.words:,} words: {self.method} on {self.context}"
        self._about = dict(settings) | {"context": repr(self.context), "method": self.method}

        # The cache knows the user's vectors and functions by what they give. Threads make a result vary, so one that
        # was made on several never answers a request for one thread.
        self._key = self._about | {"corpus": corpus.fingerprint, "context": context_key}
        self._key.pop("keep_words", None)  # they are added afterwards
        self._key["workers"] = min(settings.workers, 2)
        if settings.lemmas:
            self._key["lemmas"] = cache.key(lemmas_of(corpus))
        if self.pretrained is not None:
            rows = starting_point(self.pretrained, self._vocabulary())
            self.settings = settings.model_copy(update={"start": rows})
            self._about["start"] = provenance(self.pretrained).corpus or "given vectors"
            self._key["start"] = cache.array_digest(rows)
        if callable(chosen.get("weighting")):
            weights, _, is_paired = table = weighted_table(self._vocabulary(), self.context, settings)
            self.settings = settings.model_copy(update={"weighting": table})
            self._about["weighting"] = name_of(settings.weighting)
            self._key["weighting"] = cache.array_digest(weights.data, weights.indices, weights.indptr, is_paired)

    def __getstate__(self) -> dict[str, Any]:
        """A worker has the starting rows, and does not need all of the pretrained vectors."""
        return vars(self) | {"pretrained": None}

    @property
    def key(self) -> str:
        return cache.key(self._key)

    def _vocabulary(self) -> Vocabulary:
        spellings = self.corpus.spellings(self.settings.lowercase, self.settings.lemmas)
        given = self.context.words if isinstance(self.context, Recording) else {}
        return Vocabulary(self.corpus, self.settings.min_count, spellings, given)

    def fit(self) -> Vectors:
        """Train, whatever the cache holds."""
        settings = self.settings
        watch = Stopwatch(time.process_time if settings.workers == 1 else time.perf_counter)  # less waits for a core
        with (
            threadpool_limits(settings.workers),
            np.errstate(over="ignore", invalid="ignore"),
            install_listener("numba:compiler_lock", watch),
        ):
            vectors = TRAINERS[self.method](self._vocabulary(), self.context, settings)
            if "alpha" in self._key and not np.isfinite(np.linalg.norm(vectors.vectors)):
                raise DivergedError
        if settings.center:
            mean = vectors.vectors.mean(axis=0)
            vectors.vectors -= mean
            if isinstance(vectors, SubwordVectors):
                vectors.ngram_vectors -= mean
        vectors.about |= settings.model_dump(include={"alpha", "workers", "lowercase"})
        vectors.about["seconds"] = max(watch.seconds(), 0.001)
        return vectors

    def run(self) -> Path:
        """The model's folder in the cache. It is trained first if it is not there.

        An entry holds only what its own settings gave. If they diverge, it says so, and half the rate has its own.
        """

        def build(folder: Path) -> None:
            try:
                saving.save(self.fit(), folder)
            except DivergedError:
                (folder / "diverged").touch()

        folder = cache.entry("vectors", self.key, self._label, build)
        if not (folder / "diverged").exists():
            return folder
        if not self._halvings:
            raise InputError(f"Training on {self.context} diverged with alpha={self.settings.alpha}: lower alpha.")
        halved = {"alpha": self.settings.alpha / 2}
        retry = copy.copy(self)
        retry.settings = self.settings.model_copy(update=halved)
        retry._key = self._key | halved
        retry._halvings -= 1
        return retry.run()

    def lowered_alpha(self) -> float | None:
        """The rate that it was trained with, if that is not the recipe's."""
        alpha = cache.read_json(self.run() / "about.json").get("alpha")
        return None if alpha == self._about.get("alpha") else alpha

    def result(self) -> Vectors:
        """The vectors as the user gets them."""
        folder = trained = self.run()

        def inflect(folder: Path) -> None:
            written = self.corpus.spellings(self.settings.lowercase)
            saving.save(with_inflections(saving.load(trained), self._vocabulary(), written), folder)

        if self.settings.lemmas:
            folder = cache.entry("vectors", cache.key(trained.name, "inflected"), f"{self._label}, inflected", inflect)
        vectors = saving.load(folder)
        if self.method == "count" and not (has_weights := is_known(vectors.vectors)).all():
            vectors = subset(vectors, np.flatnonzero(has_weights))
        vectors.about = self._about | vectors.about
        if alpha := self.lowered_alpha():
            vectors.about["lowered_alpha"] = alpha
        record_training(vectors, self.corpus, self.recipe)
        if self.pretrained is not None:
            record(vectors, **inherited(self.pretrained))
            if self.settings.keep_words:
                vectors = with_other_words(vectors, self.pretrained, self.corpus)
        return vectors


def record_training(vectors: KeyedVectors, corpus: Corpus, recipe: str) -> None:
    """Note the corpus and how it was split. The cache does not hold these, since one entry can serve several names."""
    record(vectors, corpus=corpus.name, words=corpus.words, recipe=recipe)
    record(vectors, pipeline=str(corpus.pipeline), phrases=phrases_among(vectors.index_to_key))


class Stopwatch(Listener):
    """Seconds on a clock, less those spent compiling. That happens once per machine, so it is no part of a job."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._started = clock()
        self._depth = 0

    def on_start(self, _: object) -> None:
        if not self._depth:  # compiling one function compiles those that it calls
            self._paused = self._clock()
        self._depth += 1

    def on_end(self, _: object) -> None:
        self._depth -= 1
        if not self._depth:
            self._started += self._clock() - self._paused

    def seconds(self) -> float:
        return self._clock() - self._started
