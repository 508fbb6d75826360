"""Our best vectors from text alone: three views of it, side by side, reduced to their strongest directions."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from threadpoolctl import threadpool_limits

from ..contexts.window import Subword, Window
from ..corpora import pipelines
from ..corpora.corpus import Corpus
from ..corpora.lemmas import lemmas_of
from ..machine import cache
from ..machine.errors import MissingDataError, validated, warn
from ..machine.jobs import require_memory
from ..vectors import saving as store
from ..vectors.frequency import word_counts
from ..vectors.lookup import derive, embed, rows_of, unit
from ..vectors.unseen_words import LookalikeVectors
from . import inflections
from .inflections import with_own_contexts
from .model import Job, Model, record_training
from .recipes import suitable_recipe
from .settings import BlendSettings

BLEND = "blend"
REVISION = 2
# Chosen on MEN dev, SimVerb dev, STS dev and the analogies in tests/shipped.
SHARES = 0.35, 0.42, 0.23  # of a cosine at 100 million words: the window, the sentence and the spelling
FLATTENING = 0.15  # each direction is divided by its variance to this power
MARKING = 0.7  # of a form's grammar, beside its meaning; with less, "kings" answers every analogy on "king"
RARE = 6e-7  # a word's noise is as long as the square of this frequency over its own
OTHER_FORMS = 15  # what a sighting of another form adds to that: a word that inflects is seldom a one-off name
_MOST_NOISE = 0.75
_SENTENCE_EPOCHS = 8
_TYPICAL = 50_000  # the commonest words, which set the directions


class BlendJob:
    """As a `Job`, for a model that is made of others."""

    def __init__(self, corpus: Corpus, model: Model, shared: Mapping[str, Any]) -> None:
        given = {name: value for name, value in shared.items() if name in model._takes} | model.settings
        self.corpus = corpus
        self.recipe = given.pop("recipe", None) or suitable_recipe("skipgram", corpus.words, False)
        validated(BlendSettings, given, "blend setting")
        given |= {"recipe": self.recipe, "center": False, "workers": 1}  # the views train side by side
        lemmas = given.pop("lemmas") if "lemmas" in given else _has_lemmas(corpus)
        longer = {} if self.recipe == "small" else {"epochs": _SENTENCE_EPOCHS}
        self.parts = [
            Job(corpus, Model(Window(3), lemmas=lemmas), given),
            Job(corpus, Model(method="sent2vec", lemmas=lemmas), longer | given),
            Job(corpus, Model(Subword(5)), given),
        ]

    def result(self) -> KeyedVectors:
        key = cache.key(BLEND, [part.key for part in self.parts], inflections.REVISION, revision=REVISION)
        label = f"{self.corpus.name}, {self.corpus.words:,} words: blend"
        vectors = store.load(cache.entry("vectors", key, label, self._build))
        record_training(vectors, self.corpus, self.recipe)
        vectors.about["method"] = BLEND
        return vectors

    def _build(self, folder: Path) -> None:
        views = [part.result() for part in self.parts]
        settings = {name: views[0].about[name] for name in ("vector_size", "min_count", "lowercase", "lemmas", "seed")}
        # On a few million words, the window on lemmas does best nearly alone.
        ripeness = _ripeness(self.corpus)
        shares = ripeness * np.array(SHARES) + [1 - ripeness, 0, 0]
        lemmas = lemmas_of(self.corpus) if settings["lemmas"] else {}
        with threadpool_limits(1):
            vectors = finished(blended(views, shares), self.corpus, lemmas)
        vectors.about |= settings | {"seconds": sum(view.about["seconds"] for view in views)}
        store.save(vectors, folder)


def _has_lemmas(corpus: Corpus) -> bool:
    try:
        lemmas_of(corpus)
    except MissingDataError as error:
        warn(f"{error} The blend learns from the words as they are written.")
        return False
    return True


def _ripeness(corpus: Corpus) -> float:
    """From 0.1 at a million words to 1 at a hundred million."""
    return float(np.clip(np.log10(corpus.words / 1e6) / 2, 0.1, 1))


def blended(views: Sequence[KeyedVectors], shares: Iterable[float]) -> KeyedVectors:
    """For the words of the first view. They take their lengths, and so their weights in a sum, from the last."""
    first, size = views[0], views[0].vector_size
    require_memory((len(views) + 3) * len(first) * size, "The blend")
    joined = np.empty((len(first), len(views) * size), np.float32)
    for view, share, part in zip(views, shares, np.hsplit(joined, len(views)), strict=True):
        directions = unit(embed(view, first.index_to_key))
        part[:] = share**0.5 * unit(directions - directions[:_TYPICAL].mean(axis=0)) * directions.any(axis=1)[:, None]
    variances, axes = np.linalg.eigh(joined[:_TYPICAL].T.astype(float) @ joined[:_TYPICAL])
    strongest = np.argsort(-variances)[:size]
    scales = variances[strongest].clip(variances.max() / 1e4) ** -FLATTENING
    matrix = unit(joined @ (axes[:, strongest] * scales).astype(np.float32))
    lengths = np.linalg.norm(embed(views[-1], first.index_to_key), axis=1, keepdims=True)
    matrix *= np.where(lengths > 0, lengths, np.median(lengths))
    return derive(first, matrix, kind=LookalikeVectors)


def finished(vectors: KeyedVectors, corpus: Corpus, lemmas: Mapping[str, str]) -> KeyedVectors:
    """With each form held to its own contexts, and very rare words less sure of their places."""
    links = _links(vectors, lemmas, _irregular_forms(corpus.pipeline) if lemmas else {})
    matrix = with_own_contexts(vectors, links, corpus, MARKING * _ripeness(corpus) ** 2)

    # A word that was seen twenty times lies close to whatever it happened to stand beside, and would crowd out that
    # word's true neighbours. A share of noise lowers all of its cosines alike, so its own neighbours stay.
    evidence = word_counts(vectors).clip(1) + OTHER_FORMS * _seen_in_other_forms(vectors, corpus, lemmas)
    rarity = (RARE * corpus.words / evidence) ** 2
    noise = unit(np.random.default_rng(0).standard_normal(matrix.shape, np.float32))
    matrix += noise * rarity.clip(max=_MOST_NOISE)[:, None]
    return derive(vectors, unit(matrix) * np.linalg.norm(vectors.vectors, axis=1, keepdims=True))


def _seen_in_other_forms(vectors: KeyedVectors, corpus: Corpus, lemmas: Mapping[str, str]) -> np.ndarray:
    counts = corpus.counts(lowercase=True).reindex(list(lemmas), fill_value=0)
    return (
        counts.groupby(np.array(list(lemmas.values()), object))
        .sum()
        .reindex(vectors.index_to_key, fill_value=0)
        .to_numpy()
    )


def _links(vectors: KeyedVectors, lemmas: Mapping[str, str], listed: Mapping[str, set[str]]) -> pd.DataFrame:
    """The lemma with which each form was trained, and any other that the lemmatiser lists for an irregular form."""
    rows = []
    for row, word in enumerate(map(str.lower, vectors.index_to_key)):
        trained = lemmas.get(word, word)
        rows += [(row, base, base == trained) for base in sorted({trained, *listed.get(word, ())} - {word})]
    links = pd.DataFrame(rows, columns=["form", "base", "trained"]).astype({"form": int, "trained": bool})
    links["base"] = rows_of(vectors, links["base"].tolist())
    counts = word_counts(vectors)
    return links[(links["base"] >= 0) & ~is_false_base(counts[links["base"]], counts[links["form"]])]


def _irregular_forms(pipeline: str) -> dict[str, set[str]]:
    """The tagger that chooses among these takes "swam" for a base form, and "better" for a form of "well"."""
    forms = defaultdict(set)
    for _, component in pipelines.annotator(pipeline).pipeline:
        if (lookups := getattr(component, "lookups", None)) and "lemma_exc" in lookups:
            for of_one_part_of_speech in lookups.get_table("lemma_exc").values():
                for form, bases in of_one_part_of_speech.items():
                    forms[form].update(bases)
    return forms


def is_false_base(base_count: Any, form_count: Any) -> Any:
    """A rare string that the lemmatiser takes for the base of a common word, as "ture" is for "Turing"."""
    return base_count < np.minimum(50, form_count / 25)
