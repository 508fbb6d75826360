"""Detectors, which look inside a pair of sentences."""

import os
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

from ..composition.baselines import lower_words
from ..composition.pair_model import PairModel
from ..composition.texts import as_list
from ..composition.transformer import MINILM, Transformer
from ..corpora.pipelines import ENGLISH
from ..machine import cache
from ..machine.errors import InputError, choose
from ..vectors.lookup import cosines
from ..vectors.unseen_words import LookalikeVectors
from .measures import MEASURES, aligned, alignment_scores, text_pairs, word_marks, words_of


class WordOverlap(PairModel):
    """The share of their words that two sentences have in common (Jaccard). It needs no vectors.

    Args:
        pipeline: The spaCy pipeline that splits the sentences into words, such as "blank:de".

    Example:
        >>> w2s.detectors.WordOverlap().similarity(["The cat sat."], ["The cat ran."])
        array([0.5])
    """

    pipeline = ENGLISH  # for one that was pickled without it

    def __init__(self, pipeline: str = ENGLISH) -> None:
        self.pipeline = pipeline

    def similarity(self, first: Sequence[str], second: Sequence[str]) -> np.ndarray:
        """Of each text in `first` with the one at its place in `second`, or NaN where one has no words."""
        sets = [[set(lower_words(text, self.pipeline)) for text in texts] for texts in text_pairs(first, second)]
        return np.array([len(a & b) / len(a | b) if a and b else np.nan for a, b in zip(*sets, strict=True)])


class Alignment(PairModel):
    """Match the words of two sentences one to one by their cosines, and average how good the matches are.

    Args:
        vectors: Word vectors.

    Example:
        >>> aligner = w2s.detectors.Alignment(w2s.load_vectors("wiki"))
        >>> aligner.matrix("a lorry stopped", "the truck halted").loc["lorry"].idxmax()
        'truck'
    """

    def __init__(self, vectors: KeyedVectors) -> None:
        _require_word_vectors(vectors)
        self.vectors = vectors

    def similarity(self, first: Sequence[str], second: Sequence[str]) -> np.ndarray:
        """Of each text in `first` with the one at its place in `second`, or NaN where one has no words."""
        return alignment_scores(self.vectors, *text_pairs(first, second))

    def matrix(self, first: str, second: str) -> pd.DataFrame:
        """How well each word of the sentence `first` matches each word of the sentence `second`."""
        (first,), (second,) = text_pairs([first], [second])
        matches, _, _ = next(aligned(self.vectors, [first], [second]))
        return pd.DataFrame(matches, words_of(first), words_of(second))

    def _fingerprint(self) -> str | None:
        return _revised_for_guesses(super()._fingerprint(), self.vectors)


def _require_word_vectors(vectors: KeyedVectors) -> None:
    if not isinstance(vectors, KeyedVectors):
        raise InputError(f"This detector needs word vectors, as load_vectors gives, not a {type(vectors).__name__}.")


def _revised_for_guesses(fingerprint: str | None, vectors: KeyedVectors) -> str | None:
    """With vectors that read a word as its lookalike, the matches are at revision 1."""
    if fingerprint and isinstance(vectors, LookalikeVectors):
        return cache.key(fingerprint, revision=1)
    return fingerprint


class _Supervised(PairModel):
    def fit(self, first: Sequence[str], second: Sequence[str], labels: Sequence[float]) -> Self:
        """Learn from the pairs of sentences in `first` and `second`. `labels` are 1 for a paraphrase, 0 for none."""
        first, second = text_pairs(first, second)
        labels = as_list(labels)
        if len(labels) != len(first):
            raise InputError(f"There are {len(first):,} pairs and {len(labels):,} labels: give one label for each.")
        if set(labels) != {0, 1}:
            raise InputError(f"{type(self).__name__} learns from training pairs labelled 0 and 1, and needs both.")
        self._fit(first, second, np.asarray(labels) == 1)
        self.fitted_on_ = cache.digest(first, second, np.asarray(labels, float).tolist())
        return self

    def _fit(self, first: list[str], second: list[str], labels: np.ndarray) -> None:
        raise NotImplementedError

    def _require_fit(self) -> None:
        if not hasattr(self, "fitted_on_"):
            raise InputError(f"{type(self).__name__} must learn first: call fit(first, second, labels).")

    def _for_benchmark(self, first: Sequence[str], second: Sequence[str], labels: np.ndarray) -> Self:
        return self if hasattr(self, "fitted_on_") else clone(self).fit(first, second, labels)


class TfKld(_Supervised):
    """Ji and Eisenstein (2013), without their factorisation, and never fitted on test sentences.

    A word weighs more the better its being shared tells paraphrases from other pairs.

    Example:
        >>> train = w2s.load_benchmark("everyday-pairs").train
        >>> detector = w2s.detectors.TfKld().fit(train["first"], train["second"], train["gold"])
        >>> detector.similarity(["It rains."], ["It rains!"])
        array([1.])
    """

    _PRIOR: ClassVar[float] = 200  # pairs' worth of evidence; chosen by cross-validation on MSRP train

    def _fit(self, first: list[str], second: list[str], labels: np.ndarray) -> None:
        words = CountVectorizer(analyzer=words_of, binary=True).fit(first + second)
        a, b = words.transform(first), words.transform(second)
        shared = 2 * a.multiply(b)
        present = a + b

        def chance_of_sharing(pairs: np.ndarray) -> np.ndarray:
            """Rare words are drawn towards the rate of all words. The last entry is for unseen words."""
            hits, tries = (np.append(np.asarray(table[pairs].sum(axis=0)), 0) for table in (shared, present))
            return (hits + self._PRIOR * (hits.sum() + 1) / (tries.sum() + 2)) / (tries + self._PRIOR)

        p, q = chance_of_sharing(labels), chance_of_sharing(~labels)
        *known, self.unseen_ = p * np.log(p / q) + (1 - p) * np.log((1 - p) / (1 - q))
        self.weights_ = pd.Series(known, words.get_feature_names_out())

    def similarity(self, first: Sequence[str], second: Sequence[str]) -> np.ndarray:
        """The cosine of the weighted words of each text in `first` and the one at its place in `second`."""
        self._require_fit()
        first, second = text_pairs(first, second)
        words = CountVectorizer(analyzer=words_of).fit([*first, *second, "a"])
        weights = self.weights_.reindex(words.get_feature_names_out(), fill_value=self.unseen_).to_numpy()
        return cosines(*(words.transform(texts).multiply(np.sqrt(weights)).tocsr() for texts in (first, second)))


class Classifier(_Supervised):
    """Logistic regression on groups of features. Its similarity is the log of the odds of a paraphrase.

    The measures of "overlap" and "vectors" go through a kernel, so that they can interact. "words" says which
    words the sentences share, and which only one has.

    Args:
        vectors: Word vectors.
        features: Any of "overlap", "vectors" and "words".

    Example:
        >>> train = w2s.load_benchmark("everyday-pairs").train
        >>> detector = w2s.detectors.Classifier(w2s.load_vectors("wiki"), ["overlap", "vectors"])
        >>> detector = detector.fit(train["first"], train["second"], train["gold"])
        >>> detector.similarity(["The shop is shut."], ["Copper conducts heat."]) > detector.threshold
        array([False])
    """

    threshold: ClassVar[float] = 0.0
    _GROUPS: ClassVar = (*MEASURES, "words")
    # Chosen by cross-validation on MSRP train.
    _GAMMA = 0.02
    _LANDMARKS = 300
    _WORD_WEIGHT = 0.2
    _C = 3

    def __init__(self, vectors: KeyedVectors, features: Sequence[str] = _GROUPS) -> None:
        if not features or isinstance(features, str):
            raise InputError(f"A classifier needs a list of groups of features, out of {', '.join(self._GROUPS)}.")
        for group in features:
            choose("group of features", group, dict.fromkeys(self._GROUPS))
        if "vectors" in features:
            _require_word_vectors(vectors)
        self.vectors = vectors
        self.features = features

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
        """The log of the odds that each text in `first` is a paraphrase of the one at its place in `second`."""
        self._require_fit()
        pairs = list(zip(*text_pairs(first, second), strict=True))
        return self.pipeline_.decision_function(pairs) if pairs else np.zeros(0)

    def _fingerprint(self) -> str | None:
        return _revised_for_guesses(super()._fingerprint(), self.vectors)


class SentenceTransformer(Transformer):
    """A modern reference: the transformer of `load_encoder(name)`, but fetched only when it is first used.

    Args:
        name: A model on Hugging Face, or a folder.

    Example:
        w2s.detectors.SentenceTransformer().similarity(["A dog barks."], ["A puppy yelps."])
    """

    def __init__(self, name: str | os.PathLike[str] = MINILM) -> None:
        self.name = name
