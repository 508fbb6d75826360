"""Models as benchmarks see them: how one is fitted, how it compares texts, and what it has already learned from.

A model is word vectors, a scikit-learn text transformer, or anything with `similarity(first, second)`.
"""

import copy
import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils.validation import check_is_fitted

from ..composition.base import PairModel
from ..composition.composer import Composer, composition
from ..composition.texts import pair_digests
from ..corpora.pipelines import ENGLISH, language
from ..corpora.tokens import words_of
from ..machine.errors import InputError, name_of, user_code
from ..vectors.kinds import Matrix
from ..vectors.lookup import cosines
from ..vectors.provenance import about, knows_wordnet

DATA = Path(__file__).with_name("data")


def is_fitted(model: Any) -> bool:
    """Whether it can be used as it is."""
    if not hasattr(model, "__sklearn_tags__") or not hasattr(model, "fit"):
        return True
    try:
        check_is_fitted(model)
    except NotFittedError:
        try:  # a vectoriser with a fixed vocabulary, or a class with nothing to learn, works all the same
            model.transform(["a text"])
        except Exception:
            return False
    return True


def fitted(model: Any, train: pd.DataFrame | Sequence[str] | None) -> Any:
    """The model itself if it is ready, or else a copy that has learned from `train`: texts, or a table of pairs."""
    if is_fitted(model):
        return model
    if not hasattr(model, "transform"):
        if not isinstance(train, pd.DataFrame) or "gold" not in train:
            raise InputError(f"{name_of(model)} learns from labelled pairs, and there are none: call its fit first.")
        learner = copy.copy(model)  # `clone` would copy any word vectors that it holds
        learner.fit(train["first"].tolist(), train["second"].tolist(), train["gold"].to_numpy())
        return learner
    if isinstance(model, Composer) and composition(model.method).fits_on_corpus:
        raise InputError(f"The composition {model.method} learns from a corpus: call fit(corpus) first.")
    texts = [*train["first"], *train["second"]] if isinstance(train, pd.DataFrame) else list(train or ())
    with user_code("transformer", model, texts):
        return clone(model).fit(texts)


def encoded(transformer: Any, texts: Sequence[str], method: str = "transform") -> Matrix:
    """A matrix of floats, from a transformer that may be a user's. One without the `method` uses `transform`."""
    with user_code("transformer", transformer, texts):
        rows = getattr(transformer, method, transformer.transform)(list(texts))
    if sparse.issparse(rows):
        return sparse.csr_array(rows, dtype=None if rows.dtype.kind == "f" else float)
    return np.asarray(rows, np.float32)


def as_encoder(model: Any) -> Any:
    """Word vectors give a text their mean."""
    return Composer(model) if isinstance(model, KeyedVectors) else model


def judges_pairs(model: Any) -> bool:
    """A user's transformer may have a `similarity` that takes vectors, so it is asked only to transform."""
    return isinstance(model, PairModel) or not hasattr(model, "transform")


def similarity(model: Any, first: list[str], second: list[str]) -> np.ndarray:
    """By the model's own measure, or else by the cosine of its vectors."""
    if judges_pairs(model):
        return np.asarray(model.similarity(first, second), float)
    numbers, texts = pd.factorize(pd.Series(first + second))
    rows = encoded(model, texts.tolist())
    return cosines(rows[numbers[: len(first)]], rows[numbers[len(first) :]])


class Bilingual(PairModel):
    """For a task across languages: the `first` encoder reads the first texts, and the `second` the others."""

    def __init__(self, first: Any, second: Any) -> None:
        self.first = first
        self.second = second

    def rows(self, first: Sequence[str], second: Sequence[str]) -> tuple[Matrix, Matrix]:
        if not (is_fitted(self.first) and is_fitted(self.second)):
            raise InputError("Encoders that are fitted apart share no space: use ones that need no fitting.")
        left, right = encoded(self.first, first), encoded(self.second, second)
        if left.shape[1] != right.shape[1]:
            raise InputError(f"The encoders share no space: they have {left.shape[1]} and {right.shape[1]} dimensions.")
        return left, right

    def similarity(self, first: Sequence[str], second: Sequence[str]) -> np.ndarray:
        return cosines(*self.rows(first, second))


def tf_idf_baselines(pipeline: str = ENGLISH) -> dict[str, Pipeline]:
    """Terms are hashed, so one that the training text lacks counts as rare and does not vanish."""
    counter = functools.partial(HashingVectorizer, alternate_sign=False, norm=None)
    words = counter(analyzer=functools.partial(words_of, pipeline=pipeline))
    characters = counter(analyzer="char_wb", ngram_range=(3, 4))  # chosen on STS dev
    return {
        "tf-idf": make_pipeline(words, TfidfTransformer()),
        "character tf-idf": make_pipeline(characters, TfidfTransformer(sublinear_tf=True)),
    }


def parts_of(model: Any) -> list[Any]:
    """The model, and all that it holds as parameters, such as the steps of a pipeline."""
    return [model, *(model.get_params(deep=True).values() if hasattr(model, "get_params") else ())]


def vectors_of(model: Any) -> KeyedVectors | None:
    vectors = model if isinstance(model, KeyedVectors) else getattr(model, "vectors", None)
    return vectors if isinstance(vectors, KeyedVectors) else None


def language_of(model: Any) -> str | None:
    """The code of the language that a model is for, if that is recorded."""
    if not isinstance(model, Composer) and isinstance(getattr(model, "language", None), str):
        return model.language
    pipeline = (isinstance(model, Composer) and model.pipeline) or about(vectors_of(model)).get("pipeline")
    return language(str(pipeline)) if pipeline else None


def has_seen_wordnet(model: Any) -> bool:
    return any(getattr(part, "holds_wordnet", False) or knows_wordnet(part) for part in parts_of(model))


def learned_pairs(model: Any, items: pd.DataFrame) -> np.ndarray:
    """Which items are pairs that the model was fitted on, or that are in a data set that it names in `learned_from`."""
    known = []
    for part in parts_of(model):
        known += [np.load(DATA / f"{name}.npy") for name in getattr(part, "learned_from", ())]
        known += [part.learned_digests] if hasattr(part, "learned_digests") else []
        if pairs := getattr(part, "learned_pairs_", None):
            known.append(pair_digests(pd.DataFrame(pairs, columns=["first", "second"])))
    if not known or "first" not in items:
        return np.zeros(len(items), bool)
    return np.isin(pair_digests(items), np.concatenate(known))


def learned_texts(model: Any) -> set[str]:
    """Those that any `Composer` in the model was fitted on."""
    return {text for part in parts_of(model) for text in getattr(part, "learned_texts_", ())}
