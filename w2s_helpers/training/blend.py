"""Our best vectors from text alone: three views of it, side by side, reduced to their strongest directions."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ..contexts.window import Subword, Window
from ..corpora.corpus import Corpus
from ..corpora.parsing import lemmas_of
from ..machine import cache
from ..machine.errors import MissingDataError, warn
from ..machine.jobs import require_memory
from ..vectors import saving
from ..vectors.kinds import Vectors
from ..vectors.lookup import derive, embed, unit
from ..vectors.provenance import word_counts
from ..vectors.unseen_words import LookalikeVectors
from .inflections import form_links, move_forms
from .model import Job, Model, record_training
from .recipes import suitable_recipe

# Chosen on MEN dev, SimVerb dev, STS dev and the analogies in tests/vectors.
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
        self.corpus = corpus
        given = model.chosen(shared)
        self.recipe = given["recipe"] or suitable_recipe("blend", corpus.words, False)
        given |= {"recipe": self.recipe, "center": False, "workers": 1}  # the views train side by side
        lemmas = given.pop("lemmas") if "lemmas" in given else _has_lemmas(corpus)
        longer = {} if self.recipe == "small" else {"epochs": _SENTENCE_EPOCHS}
        self.parts = [
            Job(corpus, Model(Window(3), lemmas=lemmas), given),
            Job(corpus, Model(method="sent2vec", lemmas=lemmas), longer | given),
            Job(corpus, Model(Subword(5)), given),
        ]

    def result(self) -> Vectors:
        key = cache.key("blend", [part.run().name for part in self.parts])
        label = f"{self.corpus.name}, {self.corpus.words:,} words: blend"
        vectors = saving.load(cache.entry("vectors", key, label, self._build))
        record_training(vectors, self.corpus, self.recipe)
        vectors.about["method"] = "blend"
        if lowered := [alpha for part in self.parts if (alpha := part.lowered_alpha())]:
            vectors.about["lowered_alpha"] = min(lowered)
        return vectors

    def _build(self, folder: Path) -> None:
        views = [part.result() for part in self.parts]
        settings = {name: views[0].about[name] for name in ("vector_size", "min_count", "lowercase", "lemmas", "seed")}
        lemmas = lemmas_of(self.corpus) if settings["lemmas"] else {}
        # From 0.1 at a million words, where the window on lemmas does best nearly alone, to 1 at a hundred million.
        size = float(np.clip(np.log10(self.corpus.words / 1e6) / 2, 0.1, 1))
        with threadpool_limits(1):
            vectors = _blended(views, size * np.array(SHARES) + [1 - size, 0, 0])
            links = form_links(vectors, lemmas, self.corpus.pipeline)
            matrix = move_forms(vectors, links, self.corpus, MARKING * size**2)
            matrix += _noise(vectors, self.corpus, lemmas)
        vectors = derive(vectors, unit(matrix) * np.linalg.norm(vectors.vectors, axis=1, keepdims=True))
        vectors.about |= settings | {"seconds": sum(view.about["seconds"] for view in views)}
        saving.save(vectors, folder)


def _has_lemmas(corpus: Corpus) -> bool:
    try:
        lemmas_of(corpus)
    except MissingDataError as error:
        warn(f"{error} The blend learns from the words as they are written.")
        return False
    return True


def _blended(views: Sequence[Vectors], shares: Iterable[float]) -> Vectors:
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


def _noise(vectors: Vectors, corpus: Corpus, lemmas: Mapping[str, str]) -> np.ndarray:
    """A word that was seen twenty times lies close to whatever it stood beside, and crowds out that word's neighbours.

    A share of noise lowers all of its cosines alike, so its own neighbours stay.
    """
    of_forms = corpus.counts(lowercase=True).reindex(list(lemmas), fill_value=0)
    of_lemmas = of_forms.groupby(np.array(list(lemmas.values()), object)).sum()
    in_other_forms = of_lemmas.reindex(vectors.index_to_key, fill_value=0).to_numpy()
    rarity = (RARE * corpus.words / (word_counts(vectors).clip(1) + OTHER_FORMS * in_other_forms)) ** 2
    directions = unit(np.random.default_rng(0).standard_normal(vectors.vectors.shape, np.float32))
    return directions * rarity.clip(max=_MOST_NOISE)[:, None]
