"""One transformer for every way of composing word vectors."""

from collections.abc import Sequence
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
from ..errors import InputError, choose
from ..methods.lookup import cosines, is_known
from ..methods.vectors import Matrix, about
from . import arithmetic
from .pair_model import PairModel
from .paragraph import Paragraphs
from .phrases import PhraseRegression
from .structure import structured
from .texts import Sentences, Texts, rarity

COMPOSITIONS = {
    "sum": "the sum of the word vectors",
    "mean": "the mean of the word vectors",
    "product": "the element-wise product of the word vectors",
    "concat": "the word vectors side by side",
    "sif": "a mean that favours rare words, less the direction that all sentences share",
    "whitened": "the same mean, with the directions in which sentences vary most scaled down",
    "structured": "SIF, joined with words bound to their roles and to their neighbours",
    "paragraph": "a vector trained to predict the text's words",
    "weighted": "two words added with unequal weights",
    "dilation": "the second of two words, stretched along the first",
    "full-additive": "one matrix for the first word and one for the second, learned from a corpus's phrases",
    "matrices": "a matrix for each first word, learned from a corpus's phrases",
}
_TWO_WORDS = {
    "weighted": 0.6,
    "dilation": 2.0,
    "full-additive": 100.0,
    "matrices": 10.0,
}  # with default weights
_LEARNED = {"sif", "whitened", "structured", "paragraph", "full-additive", "matrices"}
_MOST_WORDS_TO_FIT = 5_000_000


class Composer(TransformerMixin, PairModel):
    """Turns texts, or lists of words, into one vector each. A text with no known word gets zeros.

    `weight` is the second word's share in "weighted", the stretch in "dilation", and the ridge penalty in
    "full-additive" and "matrices".
    """

    def __init__(
        self,
        vectors: KeyedVectors,
        method: str = "mean",
        *,
        weight: float | None = None,
        pipeline: str = ENGLISH,
    ) -> None:
        choose("composition", method, COMPOSITIONS)
        if weight is not None and method not in _TWO_WORDS:
            raise InputError(f"The composition {method} takes no weight.")
        if sparse.issparse(vectors.vectors) and method not in ("sum", "mean"):
            raise InputError(f"The composition {method} needs dense vectors: count with max_contexts=2000.")
        self.vectors, self.method, self.weight, self.pipeline = vectors, method, weight, pipeline

    def fit(self, sentences: Sentences, y: Any = None) -> Self:
        """Learn from sentences or a corpus whatever the composition needs. `transform` never learns."""
        if self.method in ("full-additive", "matrices"):
            corpus = load_corpus(sentences, pipeline=self.pipeline)
            self.regression_ = PhraseRegression(self.vectors, corpus, self._weight())
            self.fitted_on_ = corpus._fingerprint
            return self
        texts = Texts(
            sentences.sample(_MOST_WORDS_TO_FIT) if isinstance(sentences, Corpus) else sentences,
            self.pipeline,
        )
        if self.method == "concat":
            self.length_ = int(np.diff(texts.bounds).max(initial=0))
        elif self.method == "paragraph":
            self.paragraphs_ = Paragraphs(texts, self.vectors.vector_size)
        elif self.method == "whitened":
            self.whitening_ = arithmetic.half_whitening(self._weighted_means(texts))
        elif self.method in ("sif", "structured"):
            means = self._weighted_means(texts)
            # One sentence shares its direction with nothing, and removing it would leave nothing.
            self.common_ = np.linalg.eigh(means.T @ means)[1][:, -1] * (is_known(means).sum() > 1)
        self.fitted_on_ = cache.digest(texts.types, texts.ids.tolist(), texts.bounds.tolist())
        return self

    def transform(self, sentences: Sentences) -> Matrix:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"The composition {self.method} learns from text: call fit(sentences) first.")
        texts = Texts(sentences, self.pipeline)
        match self.method:
            case "sum" | "mean":
                return arithmetic.summed(texts, self.vectors, average=self.method == "mean")
            case "product":
                return arithmetic.multiplied(texts, self.vectors)
            case "concat":
                return arithmetic.joined(
                    texts, self.vectors, getattr(self, "length_", np.diff(texts.bounds).max(initial=0))
                )
            case "sif":
                return self._sif(texts)
            case "whitened":
                return self._weighted_means(texts) @ self.whitening_
            case "structured":
                return structured(texts, self._sif, self.vectors, self.pipeline)
            case "paragraph":
                return self.paragraphs_.infer(texts)
        return self._two_words(texts)

    def similarity(self, first: Sequence[str], second: Sequence[str]) -> np.ndarray:
        """The cosine of each pair of texts, or NaN where one has no vector."""
        if isinstance(first, str) or isinstance(second, str) or len(first) != len(second):
            raise InputError("Give two lists of sentences of equal length.")
        composed = self.transform([*first, *second])
        return cosines(composed[: len(first)], composed[len(first) :])

    def _weighted_means(self, texts: Texts) -> np.ndarray:
        return arithmetic.summed(texts, self.vectors, rarity(self.vectors, texts.types), average=True)

    def _sif(self, texts: Texts) -> np.ndarray:
        means = self._weighted_means(texts)
        for block in np.array_split(means, len(means) // 1000 + 1):  # in place, and within the processor's cache
            block -= np.outer(block @ self.common_, self.common_)
        return means

    def _two_words(self, texts: Texts) -> np.ndarray:
        first, second = np.hsplit(arithmetic.joined(texts, self.vectors, 2), 2)
        both = is_known(first) & is_known(second)
        result = first + second  # a lone word stands for itself
        if not both.any():
            return result
        first, second = first[both], second[both]
        match self.method:
            case "weighted":
                result[both] = arithmetic.weighted(first, second, self._weight())
            case "dilation":
                result[both] = arithmetic.dilated(first, second, self._weight())
            case "full-additive":
                result[both] = self.regression_.full_additive(first, second)
            case "matrices":
                first_words = [texts.types[number] for number in texts.ids[texts.bounds[:-1][both]]]
                result[both] = self.regression_.matrices(first_words, first, second)
        return result

    def _weight(self) -> float:
        return _TWO_WORDS[self.method] if self.weight is None else self.weight

    def _for_benchmark(self, first: Sequence[str], second: Sequence[str], labels: np.ndarray) -> Self:
        if not self.__sklearn_is_fitted__() and self.method in _TWO_WORDS:
            raise InputError(f"The composition {self.method} learns from a corpus: call fit(corpus) first.")
        return self if self.__sklearn_is_fitted__() else clone(self).fit([*first, *second])

    def __sklearn_is_fitted__(self) -> bool:
        return self.method not in _LEARNED or hasattr(self, "fitted_on_")

    def __repr__(self) -> str:
        return f"Composer({len(self.vectors):,} vectors, {self.method!r})"

    def _repr_html_(self) -> str:
        facts = {
            "makes": COMPOSITIONS[self.method],
            "from": f"{len(self.vectors):,} word vectors of {self.vectors.vector_size:,} dimensions",
            "trained on": about(self.vectors).get("corpus", "unknown text"),
            "ready": "yes" if self.__sklearn_is_fitted__() else "no: call fit(sentences)",
        }
        return facts_html(pd.Series(facts, name=f"Composer: {self.method}"))

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}
