"""Any scikit-learn text transformer as a model of pairs: the cosine of the two texts' vectors."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.pipeline import make_pipeline
from sklearn.utils.validation import check_is_fitted

from .. import cache
from ..compose.pair_model import PairModel
from ..user_code import blaming
from ..vectors.kinds import Matrix
from ..vectors.lookup import cosines
from .features import words_of


def encoded(transformer: Any, texts: Sequence[str]) -> Matrix:
    with blaming("transformer", transformer, texts):
        rows = transformer.transform(list(texts))
    return (
        sparse.csr_array(rows, dtype=float if rows.dtype.kind != "f" else None)
        if sparse.issparse(rows)
        else np.asarray(rows, np.float32)
    )


def is_fitted(transformer: Any) -> bool:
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


class Encoder(PairModel):
    def __init__(self, transformer: Any, transductive: bool = False) -> None:
        self.transformer, self.transductive = transformer, transductive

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
        return type(self)(self._fitted_on([*first, *second]))

    def _without_training_text(self) -> Self:
        return self if is_fitted(self.transformer) else type(self)(self.transformer, transductive=True)

    def _fingerprint(self) -> str | None:
        return None


class TfIdf(Encoder):
    """The baseline. Words are hashed, so one that the training text lacks counts as rare and does not vanish."""

    def __init__(self, transformer: Any = None, transductive: bool = False) -> None:
        counts = HashingVectorizer(analyzer=words_of, alternate_sign=False, norm=None)
        super().__init__(transformer or make_pipeline(counts, TfidfTransformer()), transductive)

    def _fingerprint(self) -> str:
        return cache.digest("tf-idf", self.transductive)
