"""One transformer for every way of composing word vectors."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from scipy import sparse
from sklearn.base import TransformerMixin, clone
from sklearn.exceptions import NotFittedError

from .. import cache
from ..corpora.corpus import Corpus
from ..corpora.load import load_corpus
from ..corpora.pipelines import ENGLISH
from ..display import facts_html
from ..errors import InputError, warn
from ..user_code import brief, is_ours, name_of
from ..vectors.kinds import Matrix, about
from ..vectors.lookup import cosines, rows_of
from . import saving
from .compositions import Composition, composition
from .pair_model import PairModel, require_pairs
from .setup import Learned, Setup
from .texts import Sentences, Texts

_MOST_WORDS_TO_FIT = 5_000_000


class Composer(TransformerMixin, PairModel):
    """Turns texts, or lists of words, into one vector each. A text with no known word gets zeros.

    `method` names a composition, or is a function from a text's word vectors, a row each, to one vector.
    `weight` is the second word's share in "weighted", the stretch in "dilation", and the ridge penalty in
    "full-additive" and "matrices".
    """

    def __init__(
        self,
        vectors: KeyedVectors,
        method: str | Callable[[np.ndarray], np.ndarray] = "mean",
        *,
        weight: float | None = None,
        pipeline: str = ENGLISH,
    ) -> None:
        self.vectors, self.method, self.weight, self.pipeline = vectors, method, weight, pipeline
        self._composition()

    def _composition(self) -> Composition:
        """Checked on every use, since parameters can be set at any time."""
        entry = composition(self.method)
        if not isinstance(self.vectors, KeyedVectors):
            raise InputError(
                f"A Composer needs word vectors, such as those of load_vectors, not {brief(self.vectors)}."
            )
        if self.weight is not None and entry.weight is None:
            raise InputError(f"The composition {name_of(self.method)} takes no weight.")
        if sparse.issparse(self.vectors.vectors) and not entry.takes_sparse:
            raise InputError(f"The composition {self.method} needs dense vectors: count with max_contexts=2000.")
        return entry

    def _setup(self) -> Setup:
        weight = self._composition().weight if self.weight is None else self.weight
        return Setup(self.vectors, self.pipeline, weight or 0, getattr(self, "learned_", {}))

    def set_params(self, **parameters: Any) -> Self:
        """What was learned under the old parameters is forgotten."""
        for name in ("learned_", "fitted_on_") if parameters else ():
            self.__dict__.pop(name, None)
        return super().set_params(**parameters)

    def fit(self, sentences: Sentences, y: Any = None) -> Self:
        """Learn from sentences or a corpus whatever the composition needs. `transform` never learns."""
        entry = self._composition()
        text: Corpus | Texts
        if entry.fits_on_corpus:
            text = load_corpus(sentences, pipeline=self.pipeline)
            source = text._fingerprint
        else:
            text = Texts(
                sentences.sample(_MOST_WORDS_TO_FIT) if isinstance(sentences, Corpus) else sentences, self.pipeline
            )
            source = cache.digest(text.types, text.ids.tolist(), text.bounds.tolist())
        self.learned_: Learned = entry.fit(text, self._setup()) if entry.fit else {}
        self.fitted_on_ = source
        return self

    def transform(self, sentences: Sentences) -> Matrix:
        return self._composed(sentences)

    def _composed(self, sentences: Sentences) -> Matrix:
        """Always a matrix, whatever `set_output` has asked of `transform`."""
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"The composition {self.method} learns from text: call fit(sentences) first.")
        return self._composition().transform(Texts(sentences, self.pipeline), self._setup())

    def fit_transform(self, sentences: Sentences, y: Any = None) -> Matrix:
        sentences = list(sentences) if isinstance(sentences, Iterator) else sentences  # it is read twice
        return self.fit(sentences).transform(sentences)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        if self.method == "concat" and not hasattr(self, "learned_"):
            raise NotFittedError("The width of concat depends on the texts: call fit(sentences) first.")
        return np.array([f"composer{column}" for column in range(self._composed([[]]).shape[1])], object)

    def similarity(self, first: Sequence[str], second: Sequence[str]) -> np.ndarray:
        """The cosine of each pair of texts, or NaN where one has no vector."""
        require_pairs(first, second)
        composed = self.transform([*first, *second])
        composed = composed.to_numpy() if hasattr(composed, "to_numpy") else composed
        return cosines(composed[: len(first)], composed[len(first) :])

    def coverage(self, sentences: Sentences) -> pd.DataFrame:
        """For each text: its number of words, the share of them in the vectors' vocabulary, and the others."""
        texts = Texts(sentences, self.pipeline)
        is_new = (rows_of(self.vectors, texts.types) < 0)[texts.ids]
        words, unknown = np.diff(texts.bounds), [[] for _ in range(len(texts))]  # type: ignore[var-annotated]
        for text, word in zip(texts.owners()[is_new].tolist(), texts.ids[is_new].tolist(), strict=True):
            unknown[text].append(texts.types[word])
        known = (words - np.fromiter(map(len, unknown), int)) / words.clip(1)
        table = pd.DataFrame({"words": words, "known": known, "unknown": list(map(" ".join, unknown))})
        return table.set_axis(sentences.index) if isinstance(sentences, pd.Series) else table

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write all that `load_composer` needs on another machine, the word vectors included."""
        if callable(self.method) or not is_ours(self):
            raise InputError(
                "Code cannot be saved without a pickle: save the vectors, and keep your function in a file."
            )
        if not self.__sklearn_is_fitted__():
            raise InputError(f"The composition {self.method} has learned nothing yet: call fit(sentences) first.")
        facts = {"method": self.method, "weight": self.weight, "pipeline": self.pipeline}
        saving.write(
            Path(folder).expanduser(),
            saving.Saved(self.vectors, facts, self._setup().learned, getattr(self, "fitted_on_", None)),
        )

    def _for_benchmark(self, first: Sequence[str], second: Sequence[str], labels: np.ndarray) -> Self:
        if self.__sklearn_is_fitted__():
            return self
        if self._composition().fits_on_corpus:
            raise InputError(f"The composition {self.method} learns from a corpus: call fit(corpus) first.")
        return clone(self).fit([*first, *second])

    def _without_training_text(self) -> PairModel:
        if not self.__sklearn_is_fitted__() and self.method == "hybrid":
            warn("This benchmark has no training text, so hybrid weighs all words alike: call fit(sentences) first.")
        if not self.__sklearn_is_fitted__() and self.method in ("sif", "whitened"):
            warn(
                "This benchmark has no training text, so the compositions sif and whitened are only a weighted mean on"
                " it: call fit(sentences) first."
            )
        return self

    def _fingerprint(self) -> str | None:
        key = None if callable(self.method) else super()._fingerprint()
        return key and cache.revised(key, self._composition().revision)

    def __sklearn_is_fitted__(self) -> bool:
        return not self._composition().needs_fitting or hasattr(self, "fitted_on_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.requires_fit = self._composition().needs_fitting
        return tags

    def __repr__(self) -> str:
        return f"Composer({len(self.vectors):,} vectors, {name_of(self.method)!r})"

    def _repr_html_(self) -> str:
        facts = {
            "makes": self._composition().summary,
            "from": f"{len(self.vectors):,} word vectors of {self.vectors.vector_size:,} dimensions",
            "trained on": about(self.vectors).get("corpus", "unknown text"),
            "ready": "yes" if self.__sklearn_is_fitted__() else "no: call fit(sentences)",
        }
        return facts_html(pd.Series(facts, name=f"Composer: {name_of(self.method)}"))

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}


def load_composer(folder: str | os.PathLike[str]) -> Composer:
    """What `Composer.save` wrote, ready to transform."""
    saved = saving.read(Path(folder).expanduser())
    composer = Composer(saved.vectors, **saved.parameters)
    if saved.fitted_on:
        composer.learned_, composer.fitted_on_ = saved.learned, saved.fitted_on
    return composer
