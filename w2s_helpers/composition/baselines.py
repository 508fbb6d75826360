"""Any scikit-learn text transformer as a model of pairs: the cosine of the two texts' vectors."""

import functools
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.pipeline import make_pipeline
from sklearn.utils.validation import check_is_fitted

from ..corpora.pipelines import ENGLISH
from ..corpora.tokens import is_word, lower_for, tokens_of
from ..machine import cache
from ..machine.errors import InputError, blaming
from ..vectors.kinds import Matrix
from ..vectors.lookup import cosines
from ..vectors.provenance import TRACKS, track_of
from .pair_model import PairModel

_CHARACTERS = 3, 4  # the shortest and longest run; chosen on STS dev


def encoded(transformer: Any, texts: Sequence[str]) -> Matrix:
    """A matrix of floats, from a transformer that may be a user's."""
    with blaming("transformer", transformer, texts):
        rows = transformer.transform(list(texts))
    if sparse.issparse(rows):
        return sparse.csr_array(rows, dtype=None if rows.dtype.kind == "f" else float)
    return np.asarray(rows, np.float32)


def is_fitted(transformer: Any) -> bool:
    """Whether it can transform as it is."""
    if not hasattr(transformer, "__sklearn_tags__") or not hasattr(transformer, "fit"):
        return True
    try:
        check_is_fitted(transformer)
    except NotFittedError:
        try:  # a vectoriser with a fixed vocabulary, or a class with nothing to learn, works all the same
            transformer.transform(["a text"])
        except Exception:
            return False
    return True


def parts_of(model: Any) -> list[Any]:
    """The model, and all that it holds as parameters, such as the steps of a pipeline."""
    return [model, *(model.get_params(deep=True).values() if hasattr(model, "get_params") else ())]


class Encoder(PairModel):
    """The cosine under `transformer`. If `transductive`, that is fitted on the very texts that are compared."""

    def __init__(self, transformer: Any, transductive: bool = False) -> None:
        self.transformer = transformer
        self.transductive = transductive

    @property
    def track(self) -> str:
        return max(map(track_of, parts_of(self.transformer)), key=TRACKS.index)

    def similarity(self, first: Sequence[str], second: Sequence[str]) -> np.ndarray:
        texts = [*first, *second]
        rows = encoded(self._fitted_on(texts) if self.transductive else self.transformer, texts)
        return cosines(rows[: len(first)], rows[len(first) :])

    def _fitted_on(self, texts: list[str]) -> Any:
        with blaming("transformer", self.transformer, texts):
            return clone(self.transformer).fit(texts)

    def _for_benchmark(self, first: Sequence[str], second: Sequence[str], labels: np.ndarray) -> Self:
        if self.transductive or is_fitted(self.transformer):
            return self
        return self._with(transformer=self._fitted_on([*first, *second]))

    def _without_training_text(self) -> Self:
        return self if is_fitted(self.transformer) else self._with(transductive=True)

    def _with(self, **changes: Any) -> Self:
        return type(self)(**self.get_params(deep=False) | changes)

    def _fingerprint(self) -> str | None:
        return None


class TfIdf(Encoder):
    """The baseline, on the words that `pipeline` finds or on runs of `characters`.

    They are hashed, so one that the training text lacks counts as rare and does not vanish.
    """

    def __init__(
        self, transformer: Any = None, transductive: bool = False, characters: bool = False, pipeline: str = ENGLISH
    ) -> None:
        self.characters = characters
        self.pipeline = pipeline
        analyzer = "char_wb" if characters else functools.partial(lower_words, pipeline=pipeline)
        counts = HashingVectorizer(analyzer=analyzer, alternate_sign=False, norm=None)
        if characters:
            counts.set_params(ngram_range=_CHARACTERS)
        weights = TfidfTransformer(sublinear_tf=characters)
        super().__init__(transformer or make_pipeline(counts, weights), transductive)

    def _fingerprint(self) -> str:
        if self.characters:
            return cache.key("character tf-idf", self.transductive)
        other_language = [] if self.pipeline == ENGLISH else [self.pipeline]
        return cache.key("tf-idf", self.transductive, *other_language)


def lower_words(text: str, pipeline: str) -> list[str]:
    """The words of a text, in lower case."""
    return list(map(lower_for(pipeline), filter(is_word, tokens_of(text, pipeline))))


class Bilingual(PairModel):
    """For a task across languages: the `first` encoder reads the first texts, and the `second` the others."""

    def __init__(self, first: Any, second: Any) -> None:
        self.first = first
        self.second = second

    @property
    def track(self) -> str:
        return max(map(track_of, parts_of(self.first) + parts_of(self.second)), key=TRACKS.index)

    def rows(self, first: Sequence[str], second: Sequence[str]) -> tuple[Matrix, Matrix]:
        """Each side's vectors, which must be in one space."""
        if not (is_fitted(self.first) and is_fitted(self.second)):
            raise InputError("Encoders that are fitted apart share no space: use ones that need no fitting.")
        left, right = encoded(self.first, first), encoded(self.second, second)
        if left.shape[1] != right.shape[1]:
            raise InputError(f"The encoders share no space: they have {left.shape[1]} and {right.shape[1]} dimensions.")
        return left, right

    def similarity(self, first: Sequence[str], second: Sequence[str]) -> np.ndarray:
        return cosines(*self.rows(first, second))

    def _fingerprint(self) -> str | None:
        return None
