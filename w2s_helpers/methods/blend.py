"""Our best vectors from text alone: three views of it, side by side, reduced to their strongest directions."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from threadpoolctl import threadpool_limits

from .. import cache
from ..contexts.window import Subword, Window
from ..corpora.corpus import Corpus
from ..corpora.lemmas import lemmas_of
from ..errors import MissingDataError, validated, warn
from ..memory import require_memory
from ..vectors import store
from ..vectors.frequency import word_counts
from ..vectors.kinds import keyed
from ..vectors.lookalikes import LookalikeVectors
from ..vectors.lookup import embed, rows_of, unit
from .jobs import Job, Model
from .recipes import suitable_recipe
from .settings import BlendSettings

BLEND = "blend"
# Chosen on MEN dev, SimVerb dev and STS dev.
SHARES = 0.35, 0.42, 0.23  # of a cosine at 100 million words: the window, the sentence and the spelling
FLATTENING = 0.15  # each direction is divided by its variance to this power
WIDENING = 2.2  # of the step from a base form to an inflected one; with less, "kings" answers every analogy on "king"
_SENTENCE_EPOCHS = 8
_TYPICAL = 50_000  # the commonest words, which set the directions


class BlendJob:
    """As a `Job`, for a model that is made of others."""

    def __init__(self, corpus: Corpus, model: Model, shared: Mapping[str, Any]) -> None:
        given = {name: value for name, value in shared.items() if name in model._takes} | model.settings
        self.corpus, self.recipe = corpus, given.pop("recipe", None) or suitable_recipe("skipgram", corpus.words, False)
        validated(BlendSettings, given, "blend setting")
        given |= {"recipe": self.recipe, "center": False, "workers": 1}  # the views train side by side
        by_lemmas: dict[str, Any] = {"lemmas": given.pop("lemmas") if "lemmas" in given else _has_lemmas(corpus)}
        longer = {} if self.recipe == "small" else {"epochs": _SENTENCE_EPOCHS}
        views = Model(Window(3), **by_lemmas), Model(method="sent2vec", **by_lemmas), Model(Subword(5))
        self.parts = [Job(corpus, view, (longer if view.method == "sent2vec" else {}) | given) for view in views]

    def result(self) -> KeyedVectors:
        shares, widening = _for_size(self.corpus.words)

        def build(folder: Path) -> None:
            views = [part.result() for part in self.parts]
            lemmas = lemmas_of(self.corpus) if views[0].about["lemmas"] else {}
            with threadpool_limits(1):
                vectors = blended(views, lemmas, shares, widening)
            vectors.about |= {
                name: views[0].about[name] for name in ("vector_size", "min_count", "lowercase", "lemmas", "seed")
            }
            vectors.about["seconds"] = sum(view.about["seconds"] for view in views)
            store.save(vectors, folder)

        key = cache.digest(BLEND, [part.key for part in self.parts], shares.tolist(), FLATTENING, float(widening))
        vectors = store.load(
            cache.entry("vectors", key, f"{self.corpus.name}, {self.corpus.words:,} words: blend", build)
        )
        vectors.about |= {
            "corpus": self.corpus.name,
            "words": self.corpus.words,
            "recipe": self.recipe,
            "method": BLEND,
        }
        return vectors


def _has_lemmas(corpus: Corpus) -> bool:
    try:
        lemmas_of(corpus)
    except MissingDataError as error:
        warn(f"{error} The blend learns from the words as they are written.")
        return False
    return True


def _for_size(words: int) -> tuple[np.ndarray, float]:
    """The shares and the widening. On a few million words, the window on lemmas does best nearly alone."""
    ripeness = np.clip(np.log10(words / 1e6) / 2, 0.1, 1)
    shares = ripeness * np.array(SHARES) + [1 - ripeness, 0, 0]
    return shares, 1 + (WIDENING - 1) * ripeness**2


def blended(
    views: Sequence[KeyedVectors], lemmas: Mapping[str, str], shares: Iterable[float], widening: float
) -> KeyedVectors:
    """For the words of the first view. They take their lengths, and so their weights in a sum, from the last."""
    first, size = views[0], views[0].vector_size
    require_memory((len(views) + 3) * len(first) * size, "The blend")
    joined = np.empty((len(first), len(views) * size), np.float32)
    for view, share, part in zip(views, shares, np.hsplit(joined, len(views)), strict=True):
        directions = unit(embed(view, first.index_to_key))
        part[:] = share**0.5 * unit(directions - directions[:_TYPICAL].mean(axis=0)) * directions.any(axis=1)[:, None]
    variances, axes = (
        found[..., ::-1][..., :size] for found in np.linalg.eigh(joined[:_TYPICAL].T.astype(float) @ joined[:_TYPICAL])
    )
    matrix = unit(joined @ (axes * variances.clip(variances[0] / 1e4) ** -FLATTENING).astype(np.float32))
    bases = rows_of(first, [lemmas.get(word.lower(), word) for word in first.index_to_key])
    forms = np.flatnonzero(bases >= 0)
    matrix[forms] = unit(matrix[bases[forms]] + widening * (matrix[forms] - matrix[bases[forms]]))
    lengths = np.linalg.norm(embed(views[-1], first.index_to_key), axis=1, keepdims=True)
    matrix *= np.where(lengths > 0, lengths, np.median(lengths))
    return keyed(first.index_to_key, matrix, word_counts(first), LookalikeVectors)
