"""Detectors, which look inside a pair of sentences."""

from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import FeatureUnion, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from .. import cache
from ..compose.pair_model import PairModel
from ..downloads import is_offline
from ..errors import InputError, MissingDataError, choose
from ..vectors.lookup import cosines
from ..vectors.tracks import TEACHER
from .features import MEASURES, aligned, alignment_scores, word_marks, words_of


class WordOverlap(PairModel):
    """The share of their words that two sentences have in common (Jaccard). It needs no vectors."""

    def similarity(self, first: Sequence[str], second: Sequence[str]) -> np.ndarray:
        sets = ((set(words_of(a)), set(words_of(b))) for a, b in zip(first, second, strict=True))
        return np.array([len(a & b) / len(a | b) if a and b else np.nan for a, b in sets])


class Alignment(PairModel):
    """Match the words of two sentences one to one by their cosines, and average how good the matches are."""

    def __init__(self, vectors: KeyedVectors) -> None:
        self.vectors = vectors

    def similarity(self, first: Sequence[str], second: Sequence[str]) -> np.ndarray:
        return alignment_scores(self.vectors, first, second)

    def matrix(self, first: str, second: str) -> pd.DataFrame:
        """How well each word of one sentence matches each word of the other."""
        return pd.DataFrame(next(aligned(self.vectors, [first], [second]))[0], words_of(first), words_of(second))


class _Supervised(PairModel):
    def fit(self, first: Sequence[str], second: Sequence[str], labels: Sequence[float]) -> Self:
        """Learn from pairs of sentences, labelled 1 for a paraphrase and 0 for none."""
        if set(labels) != {0, 1}:
            raise InputError(f"{type(self).__name__} learns from training pairs labelled 0 and 1, and needs both.")
        self._fit(list(first), list(second), np.asarray(labels) == 1)
        self.fitted_on_ = cache.digest(list(first), list(second), np.asarray(labels, float).tolist())
        return self

    def _fit(self, first: list[str], second: list[str], labels: np.ndarray) -> None:
        raise NotImplementedError

    def _for_benchmark(self, first: Sequence[str], second: Sequence[str], labels: np.ndarray) -> Self:
        return self if hasattr(self, "fitted_on_") else clone(self).fit(first, second, labels)


class TfKld(_Supervised):
    """Ji and Eisenstein (2013), without their factorisation, and never fitted on test sentences.

    A word weighs more the better its being shared tells paraphrases from other pairs.
    """

    def _fit(self, first: list[str], second: list[str], labels: np.ndarray) -> None:
        words = CountVectorizer(analyzer=words_of, binary=True).fit(first + second)
        a, b = words.transform(first), words.transform(second)
        shared, present = 2 * a.multiply(b), a + b

        def chance_of_sharing(pairs: np.ndarray) -> np.ndarray:
            """Rare words are drawn towards the rate of all words. The last entry is for unseen words."""
            hits, tries = (np.append(np.asarray(table[pairs].sum(axis=0)), 0) for table in (shared, present))
            return (hits + self._PRIOR * (hits.sum() + 1) / (tries.sum() + 2)) / (tries + self._PRIOR)

        p, q = chance_of_sharing(labels), chance_of_sharing(~labels)
        *known, self.unseen_ = p * np.log(p / q) + (1 - p) * np.log((1 - p) / (1 - q))
        self.weights_ = pd.Series(known, words.get_feature_names_out())

    _PRIOR: ClassVar[float] = 200  # pairs' worth of evidence; chosen by cross-validation on MSRP train

    def similarity(self, first: Sequence[str], second: Sequence[str]) -> np.ndarray:
        words = CountVectorizer(analyzer=words_of).fit([*first, *second, "a"])
        weights = self.weights_.reindex(words.get_feature_names_out(), fill_value=self.unseen_).to_numpy()
        return cosines(*(words.transform(texts).multiply(np.sqrt(weights)).tocsr() for texts in (first, second)))


class Classifier(_Supervised):
    """Logistic regression on groups of features. Its similarity is the log of the odds of a paraphrase.

    The measures of "overlap" and "vectors" go through a kernel, so that they can interact. "words" says which
    words the sentences share, and which only one has.
    """

    threshold: ClassVar[float] = 0.0
    _GROUPS: ClassVar = (*MEASURES, "words")
    _GAMMA, _LANDMARKS, _WORD_WEIGHT, _C = 0.02, 300, 0.2, 3  # chosen by cross-validation on MSRP train

    def __init__(self, vectors: KeyedVectors, features: Sequence[str] = _GROUPS) -> None:
        if not features or isinstance(features, str):
            raise InputError(f"A classifier needs a list of groups of features, out of {', '.join(self._GROUPS)}.")
        for group in features:
            choose("group of features", group, dict.fromkeys(self._GROUPS))
        self.vectors, self.features = vectors, features

    def _measures(self, pairs: list[tuple[str, str]]) -> np.ndarray:
        first, second = map(list, zip(*pairs, strict=True))
        groups = [MEASURES[group](self.vectors, first, second) for group in self.features if group in MEASURES]
        return np.nan_to_num(np.hstack(groups))

    def _fit(self, first: list[str], second: list[str], labels: np.ndarray) -> None:
        kernel = Nystroem(gamma=self._GAMMA, n_components=min(self._LANDMARKS, len(labels)), random_state=0)
        measures = make_pipeline(FunctionTransformer(self._measures), StandardScaler(), kernel)
        parts = [
            ("measures", measures if MEASURES.keys() & set(self.features) else "drop"),
            ("words", CountVectorizer(analyzer=word_marks) if "words" in self.features else "drop"),
        ]
        features = FeatureUnion(parts, transformer_weights={"words": self._WORD_WEIGHT})
        self.pipeline_ = make_pipeline(features, LogisticRegression(C=self._C, max_iter=1000))
        self.pipeline_.fit(list(zip(first, second, strict=True)), labels)

    def similarity(self, first: Sequence[str], second: Sequence[str]) -> np.ndarray:
        return self.pipeline_.decision_function(list(zip(first, second, strict=True)))


class SentenceTransformer(PairModel):
    """A modern reference: a pretrained transformer, downloaded from Hugging Face on first use."""

    track: ClassVar[str] = TEACHER

    def __init__(self, name: str = "sentence-transformers/all-MiniLM-L6-v2") -> None:
        self.name = name

    def transform(self, sentences: Sequence[str]) -> np.ndarray:
        if not hasattr(self, "_model"):
            try:
                import sentence_transformers

                self._model = sentence_transformers.SentenceTransformer(
                    self.name, device="cpu", local_files_only=is_offline()
                )
            except ImportError:
                raise MissingDataError("The transformer needs `pip install sentence-transformers`.") from None
            except OSError as error:
                raise MissingDataError(f"The model {self.name} could not be fetched from Hugging Face.") from error
        return self._model.encode(list(sentences), show_progress_bar=False)

    def similarity(self, first: Sequence[str], second: Sequence[str]) -> np.ndarray:
        return cosines(self.transform(first), self.transform(second))
