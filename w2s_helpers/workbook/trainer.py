"""Train vectors and fit compositions with a run's settings."""

import warnings
from collections.abc import Mapping
from typing import Any

from gensim.models import KeyedVectors

from ..composition.composer import Composer, composition
from ..contexts.dependency import Dependency
from ..contexts.functions import ContextLike
from ..contexts.roles import Roles
from ..corpora.corpus import Corpus
from ..corpora.lemmas import lemmas_of
from ..machine.errors import InputWarning, MissingDataError, is_ours
from ..training.model import Model
from ..training.train import train_all
from ..vectors.lookup import fingerprint
from .choices import Choices
from .loader import Loader
from .parameters import resolve
from .recorder import Recorder

_TRAINING = ("alpha", "epochs", "min_count", "negative", "recipe", "sample", "seed", "vector_size")
_WORDS_TO_FIT = 100_000
_WORDS_TO_LEARN_FROM = 500_000  # for a composition without word vectors, which needs more than any benchmark brings


class Trainer:
    """A setting that a cell gives outranks a parameter, which outranks the preset."""

    def __init__(self, choices: Choices, loader: Loader, recorder: Recorder) -> None:
        self._choices = choices
        self._loader = loader
        self._recorder = recorder

    def train(
        self, corpus: Corpus, models: Mapping[str, ContextLike | Model], **settings: Any
    ) -> dict[str, KeyedVectors]:
        """`train_all` with the run's settings, less any of the `models` that this `corpus` cannot have.

        `settings` are `train_all`'s, and outrank the run's.

        Example:
            models = run.train(run.load_corpus(), {"BOW5": w2s.Window(5)})
        """
        named = {name: model if isinstance(model, Model) else Model(model) for name, model in models.items()}
        usable = self._recorder.at_hand(named, lambda name: _prepared(named[name], corpus))
        if not usable:
            return {}
        takes = set().union(*(model._takes for model in usable.values()))
        with warnings.catch_warnings():
            if corpus.words < self._choices.corpus.words / 2:  # a small sample is there to show what little text does
                warnings.filterwarnings("ignore", ".*under-trained", InputWarning)
            trained = train_all(corpus, usable, **self._own_settings(takes, settings) | settings)
        if self._choices["save_vectors"]:
            for name, vectors in trained.items():
                self._recorder.keep_vectors(f"{name} {corpus.words} {fingerprint(vectors)[:6]}", vectors)
        return trained

    def _own_settings(self, takes: set[str], settings: Mapping[str, Any]) -> dict[str, Any]:
        """The run's settings for a call with `settings`, of models that take those in `takes`."""
        parameters = self._choices.parameters
        if "recipe" in settings:
            parameters = resolve(self._choices.given | {"recipe": settings["recipe"]}, self._choices.fields)
        own = parameters.model_dump(include=takes.intersection(_TRAINING), exclude_none=True)
        own["recipe"] = self._choices.use(*_TRAINING)["recipe"]
        if "start" in settings:  # it decides the length of the vectors, and has a recipe of its own
            return {name: value for name, value in own.items() if self._choices.is_given(name)}
        return own

    def composers(
        self, models: Mapping[str, KeyedVectors], *methods: str, fitted: bool = False
    ) -> dict[tuple[str, str], Composer]:
        """A `Composer` for each of the `models` and `methods`, under both names. `fitted` fits them on the corpus.

        Example:
            composers = run.composers({"wiki": w2s.load_vectors("wiki")}, "mean", "sif", fitted=True)
        """
        options = self._choices.use("pipeline") if self._choices.is_given("pipeline") else {}
        found = {(name, way): Composer(models[name], way, **options) for name in models for way in methods}
        for (_, way), composer in found.items():
            if not composition(way).uses_vectors:
                composer.fit(self._loader.load_corpus(_WORDS_TO_LEARN_FROM))
            elif fitted:
                composer.fit(self._loader.load_corpus(_WORDS_TO_FIT))
        return found


def _prepared(model: Model, corpus: Corpus) -> Model:
    """Do the model's parsing and tagging now, so that one which cannot be had is left out before any is trained."""
    parses = isinstance(model.context, Dependency | Roles) or getattr(model.context, "wants_docs", False)
    if parses and corpus.has_wrong_parser:
        raise MissingDataError("the English parser cannot read this text: set pipeline to one for its language.")
    if is_ours(model.context):
        model.context.prepare(corpus)
    if model.settings.get("lemmas"):
        lemmas_of(corpus)
    return model
