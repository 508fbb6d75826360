"""One model on one corpus: its settings, its key in the cache, and its training.

Notice a model that has not learned enough to be believed.
"""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from numba.core.event import install_listener
from threadpoolctl import threadpool_limits

from ..contexts.functions import ContextLike, Recording, as_context, settled
from ..contexts.pairs import Vocabulary
from ..contexts.window import Subword, WholeSentence
from ..corpora.corpus import Corpus, Spellings
from ..corpora.lemmas import lemmas_of
from ..machine import cache
from ..machine.errors import InputError, choose, name_of, validated
from ..machine.jit import Stopwatch
from ..vectors import saving as store
from ..vectors.kinds import SparseVectors, SubwordVectors
from ..vectors.lookup import is_known, subset, unit
from ..vectors.provenance import inherited, phrases_among, record
from . import adapting, inflections
from .counting import CountSettings, weighted_table
from .recipes import METHODS, RECIPES, recipe_settings, suitable_recipe
from .steps import DivergedError
from .weighting import RecordedWeights

_FEWEST_WORDS, _FEWEST_DIMENSIONS = 100, 16  # with fewer, high cosines say nothing
_TOO_ALIKE, _TOO_ALIKE_IF_SHORT = 0.8, 0.93  # sound models of a small corpus have about 0.5
_TOO_RANDOM = 0.945  # of the loss of guessing
_PLENTY = 5_000_000  # words, past which a high loss is no sign


def _is_collapsed(vectors: KeyedVectors) -> bool:
    """Most words have ten others that point almost their own way."""
    if len(vectors) < _FEWEST_WORDS or vectors.vector_size < _FEWEST_DIMENSIONS:
        return False
    rows = unit(vectors.vectors[:5000])
    tenth_nearest = np.partition(rows[:: len(rows) // 200 + 1] @ rows.T, -11)[:, -11]
    return np.median(tenth_nearest) > (_TOO_ALIKE_IF_SHORT if vectors.vector_size < 50 else _TOO_ALIKE)


def _has_hardly_begun(vectors: KeyedVectors) -> bool:
    """The loss is still near that of a model which knows only how many pairs are true."""
    facts = vectors.about
    if not METHODS[facts["method"]].has_loss_per_pair or facts.get("start"):
        return False
    if len(vectors) < _FEWEST_WORDS or facts["words"] > _PLENTY:
        return False
    negatives = facts["negative"]
    return facts["losses"][-1] > _TOO_RANDOM * (np.log(1 + negatives) + negatives * np.log(1 + 1 / negatives))


def complaints(models: Mapping[str, KeyedVectors]) -> list[str]:
    """Warnings that name the models whose learning rate was lowered, and the poor ones."""
    lowered = [
        f"{name} diverged with the recipe's alpha, so it was trained with alpha={model.about['lowered_alpha']}."
        for name, model in models.items()
        if "lowered_alpha" in model.about
    ]
    trained = {name: model for name, model in models.items() if "epochs" in model.about}
    poor = [name for name, model in trained.items() if _is_collapsed(model) or _has_hardly_begun(model)]
    if not poor:
        return lowered
    return [
        *lowered,
        f"{', '.join(map(str, poor))}: on {trained[poor[0]].about['words']:,} words the vectors are under-trained"
        " or have collapsed towards one direction, so their neighbours mean little. Raise epochs, add text, or adapt"
        ' good vectors with start=w2s.load_vectors("wiki").',
    ]


class Model:
    """The arguments of one call to `train`, less the corpus, to hand to `train_all`.

    Args:
        context: As in `train`.
        method: As in `train`.
        settings: Any of `train`'s, and its `recipe`.

    Example:
        >>> w2s.Model(w2s.Window(2), "count", weighting="tfidf")
        Model(Window(window=2), 'count', weighting='tfidf')
    """

    def __init__(self, context: ContextLike | None = None, method: str = "skipgram", **settings: Any) -> None:
        entry = choose("method", method, METHODS)
        if entry.takes_context and context is None:
            raise InputError(f"The method {method} needs a context, such as Window(5).")
        if not entry.takes_context and context is not None:
            raise InputError(f"The method {method} chooses its own contexts: give it none.")
        if isinstance(context, Subword) and not entry.knows_ngrams:
            raise InputError(f"The method {method} cannot use n-grams: give it Window({context.window}).")
        self.context = WholeSentence() if context is None else as_context(context)
        self.method = method
        self.settings = settings
        self._takes = {"recipe", *entry.settings.model_fields}

    def _chosen(self, shared: Mapping[str, Any]) -> dict[str, Any]:
        """Its own settings, over those of the `shared` ones that its method takes. They are checked, with no corpus."""
        chosen = {name: value for name, value in shared.items() if name in self._takes} | self.settings
        if chosen.get("recipe"):
            choose("recipe", chosen["recipe"], RECIPES)
        settings = {name: value for name, value in chosen.items() if name != "recipe"}
        validated(METHODS[self.method].settings, settings, f"{self.method} setting")
        adapting.check_settings(settings)
        return chosen

    def __repr__(self) -> str:
        settings = "".join(f", {name}={value!r}" for name, value in self.settings.items())
        return f"Model({self.context}, {self.method!r}{settings})"


def record_training(vectors: KeyedVectors, corpus: Corpus, recipe: str) -> None:
    """Note the corpus and how it was split. The cache does not hold these, since one entry can serve several names."""
    record(vectors, corpus=corpus.name, words=corpus.words, recipe=recipe)
    record(vectors, pipeline=str(corpus.pipeline), phrases=phrases_among(vectors.index_to_key))


class Job:
    """One model on one corpus. Making it runs all of the user's code, so a worker gets only data."""

    parts: tuple["Job", ...] = ()  # models that it is made of

    def __init__(self, corpus: Corpus, model: Model, shared: Mapping[str, Any]) -> None:
        self.corpus = corpus
        self.method = model.method
        chosen = model._chosen(shared)
        self.pretrained = chosen.pop("start", None)
        adapts = self.pretrained is not None
        if adapts:
            chosen["vector_size"] = self.pretrained.vector_size
        self.recipe = chosen.pop("recipe", None) or suitable_recipe(self.method, corpus.words, adapts)
        self.has_own_alpha = "alpha" in chosen
        chosen = recipe_settings(self.recipe, self.method, model.context, corpus.words) | chosen
        self.settings: Any = validated(METHODS[self.method].settings, chosen, f"{self.method} setting")
        self.context, context_key = settled(model.context, corpus, self._spellings())
        if adapts:
            start = adapting.starting_point(self.pretrained, self._vocabulary())
            self.settings = self.settings.model_copy(update={"start": start})
        if isinstance(self.settings, CountSettings) and callable(self.settings.weighting):
            table = weighted_table(self._vocabulary(), self.context, self.settings)
            weights = RecordedWeights.of(name_of(self.settings.weighting), table)
            self.settings = self.settings.model_copy(update={"weighting": weights})
        revision = METHODS[self.method].revision
        self.key = cache.key(corpus.fingerprint, *context_key, self.method, self._settings_key(), revision=revision)

    def __getstate__(self) -> dict[str, Any]:
        """A worker has the starting rows, and does not need all of the pretrained vectors."""
        return vars(self) | {"pretrained": None}

    def _settings_key(self) -> dict[str, Any]:
        """The settings as the cache knows them."""
        keyed = dict(self.settings)
        # Threads make a result vary, so one made on several never answers a request for one thread.
        keyed["workers"] = min(keyed["workers"], 2)
        keyed.pop("keep_words", None)  # they are added afterwards
        # These two count only when they are on, so that the first release's models keep their keys.
        if start := keyed.pop("start", None):
            keyed["start"] = cache.array_digest(start.rows)
        if keyed.pop("lemmas"):
            keyed["lemmas"] = cache.digest(lemmas_of(self.corpus))
        if isinstance(keyed.get("weighting"), RecordedWeights):
            keyed["weighting"] = keyed["weighting"].folder.name
        return keyed

    def _spellings(self) -> Spellings:
        return self.corpus.spellings(self.settings.lowercase, self.settings.lemmas)

    def _vocabulary(self) -> Vocabulary:
        given = self.context.words if isinstance(self.context, Recording) else {}
        return Vocabulary(self.corpus, self.settings.min_count, self._spellings(), given)

    def run(self) -> Path:
        """The model's folder in the cache. It is trained first if it is not there."""
        return cache.entry("vectors", self.key, self._label(), lambda folder: store.save(self.fit(), folder))

    def fit(self) -> KeyedVectors:
        """Train, whatever the cache holds."""
        settings = self.settings
        watch = Stopwatch(time.process_time if settings.workers == 1 else time.perf_counter)  # less waits for a core
        vocabulary = self._vocabulary()
        with (
            threadpool_limits(settings.workers),
            np.errstate(over="ignore", invalid="ignore"),
            install_listener("numba:compiler_lock", watch),
        ):
            vectors = self._trained(vocabulary)
        if settings.center:
            mean = vectors.vectors.mean(axis=0)
            vectors.vectors -= mean
            if isinstance(vectors, SubwordVectors):
                vectors.ngram_vectors -= mean
        vectors.about |= self._described() | {"seconds": max(watch.seconds(), 0.001)}
        return vectors

    def _trained(self, vocabulary: Vocabulary) -> KeyedVectors:
        """A recipe's learning rate can be too high for an unusual text. One that the user chose is never changed."""
        try:
            return self._attempt(vocabulary, self.settings)
        except DivergedError:
            if self.has_own_alpha or not hasattr(self.settings, "alpha"):
                raise
        alpha = self.settings.alpha / 2
        vectors = self._attempt(vocabulary, self.settings.model_copy(update={"alpha": alpha}))
        vectors.about["lowered_alpha"] = alpha
        return vectors

    def _attempt(self, vocabulary: Vocabulary, settings: Any) -> KeyedVectors:
        vectors = METHODS[self.method].train(vocabulary, self.context, settings)
        if not isinstance(vectors, SparseVectors) and not np.isfinite(np.linalg.norm(vectors.vectors)):
            raise DivergedError(f"Training on {self.context} diverged: lower alpha.")
        return vectors

    def _inflected(self) -> Path:
        """As `run`, with a vector for each written form of the lemmas that were trained."""

        def build(folder: Path) -> None:
            written = self.corpus.spellings(self.settings.lowercase)
            store.save(inflections.with_inflections(store.load(self.run()), self._vocabulary(), written), folder)

        key = cache.key(self.key, "inflected", revision=inflections.REVISION)
        return cache.entry("vectors", key, f"{self._label()}, inflected", build)

    def _label(self) -> str:
        return f"{self.corpus.name}, {self.corpus.words:,} words: {self.method} on {self.context}"

    def _described(self) -> dict[str, Any]:
        """The settings as JSON can hold them."""
        return {name: value if isinstance(value, int | float | None) else str(value) for name, value in self.settings}

    def result(self) -> KeyedVectors:
        """The vectors as the user gets them."""
        vectors = store.load(self._inflected() if self.settings.lemmas else self.run())
        if METHODS[self.method].leaves_zero_rows:
            vectors = subset(vectors, np.flatnonzero(is_known(vectors.vectors)))
        # An entry may have been made for other settings that give the same result, such as a renamed function.
        vectors.about |= {name: value for name, value in self._described().items() if name != "workers"}
        vectors.about |= {"context": repr(self.context), "method": self.method}
        if "lowered_alpha" in vectors.about:  # so the entry also tells that the rate of its key diverges
            if self.has_own_alpha:
                raise DivergedError(f"Training diverged with alpha={self.settings.alpha}: lower alpha.")
            vectors.about["alpha"] = vectors.about["lowered_alpha"]
        record_training(vectors, self.corpus, self.recipe)
        if self.pretrained is not None:
            record(vectors, **inherited(self.pretrained))
            if self.settings.keep_words:
                vectors = adapting.with_other_words(vectors, self.pretrained, self.corpus)
        return vectors
