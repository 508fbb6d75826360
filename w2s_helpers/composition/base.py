"""What models of text have in common: `PairModel`, then `TextModel` below it, and `SentenceEncoder` below that."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from ..machine import cache
from ..machine.errors import InputError
from ..vectors.kinds import Matrix
from ..vectors.lookup import cosines
from ..vectors.provenance import TEACHER
from .texts import Sentences, listed

FORMAT = 1  # of a saved Composer or transformer


class PairModel(BaseEstimator):
    """Anything that compares two texts."""

    threshold: ClassVar[float | None] = None  # set when the model decides for itself where "yes" begins

    def similarity(self, first: Sequence[str], second: Sequence[str]) -> np.ndarray:
        """One number per pair, higher for more alike, or NaN where the model has nothing to go on."""
        raise NotImplementedError

    def __sklearn_clone__(self) -> Any:
        twin = type(self)(**self.get_params(deep=False))  # shares the vectors, which scikit-learn would copy
        if hasattr(self, "_sklearn_output_config"):
            twin._sklearn_output_config = dict(self._sklearn_output_config)
        return twin


def paired(first: Sentences, second: Sentences) -> tuple[list[Any], list[Any]]:
    """Two lists of texts of one length, from whatever the user gave."""
    if isinstance(first, str) or isinstance(second, str):
        raise InputError("Give two lists of sentences of equal length: put a single sentence in [brackets].")
    if isinstance(first, set | frozenset) or isinstance(second, set | frozenset):
        raise InputError("A set has no order, so its sentences cannot be paired: give two lists.")
    firsts, seconds = listed(first), listed(second)
    if len(firsts) != len(seconds):
        raise InputError(f"Give two lists of sentences of equal length, not of {len(firsts):,} and {len(seconds):,}.")
    return firsts, seconds


class TextModel(TransformerMixin, PairModel):
    """A scikit-learn transformer of texts, which compares two by the cosine of their vectors."""

    _prefix: ClassVar[str]  # of the names of its columns

    def _matrix(self, sentences: Sentences) -> Matrix:
        raise NotImplementedError

    def transform(self, sentences: Sentences) -> Matrix:
        """A row for each of the `sentences`, which are texts or lists of words. It never learns from them."""
        return self._matrix(sentences)

    def similarity(self, first: Sentences, second: Sentences) -> np.ndarray:
        """The cosine of each text in `first` with the one at its place in `second`, or NaN where one has no vector."""
        first, second = paired(first, second)
        rows = self.transform([*first, *second])
        rows = rows if sparse.issparse(rows) else np.asarray(rows)  # `set_output` may have asked for a table
        return cosines(rows[: len(first)], rows[len(first) :])

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array([f"{self._prefix}{column}" for column in range(self._matrix([[]]).shape[1])], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        tags.requires_fit = not self.__sklearn_is_fitted__()
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return True


class SentenceEncoder(TextModel):
    """A ready-made model, which needs no fitting. A subclass gives `_encode`, and `_load` if it has weights."""

    track: ClassVar[str] = TEACHER
    _prefix = "encoder"

    def _encode(self, texts: list[str]) -> np.ndarray:
        """A float32 row for each text. There is at least one text, and none is blank."""
        raise NotImplementedError

    def _load(self) -> Any:
        raise NotImplementedError

    @functools.cached_property
    def _model(self) -> Any:
        """The weights stay in memory, so an encoder outlives its folder. Clones share them, and pickles lack them."""
        return self._load()

    def fit(self, sentences: Sentences | None = None, y: Any = None) -> Self:
        """Does nothing. It is here for scikit-learn's pipelines."""
        return self

    def encode_queries(self, sentences: Sentences) -> np.ndarray:
        """As `transform`, but a transformer that has a prompt for queries reads that first."""
        return self._matrix(sentences)

    def encode_documents(self, sentences: Sentences) -> np.ndarray:
        """The same for the texts that are searched."""
        return self._matrix(sentences)

    def _matrix(self, sentences: Sentences, **options: Any) -> np.ndarray:
        """A blank text gets zeros. Half an emoji, which some tokenisers refuse, becomes a question mark."""
        texts = [text if isinstance(text, str) else " ".join(text) for text in listed(sentences)]
        places = [place for place, text in enumerate(texts) if text.strip()]
        encoded = self._encode([texts[place].encode(errors="replace").decode() for place in places] or ["a"], **options)
        if texts and len(places) == len(texts):
            return encoded
        rows = np.zeros((len(texts), encoded.shape[1]), np.float32)
        rows[places] = encoded
        return rows

    def set_params(self, **parameters: Any) -> Self:
        self.__dict__ = self.__getstate__()
        return super().set_params(**parameters)

    def __sklearn_clone__(self) -> Any:
        twin = super().__sklearn_clone__()
        vars(twin).update(vars(self) | vars(twin))
        return twin

    def __getstate__(self) -> dict[str, Any]:
        """Without the cached properties."""
        cached = [name for name in vars(self) if isinstance(getattr(type(self), name, None), functools.cached_property)]
        return {name: value for name, value in vars(self).items() if name not in cached}

    def __repr__(self) -> str:
        given = [repr(str(value)) for value in self.get_params(deep=False).values() if value is not None]
        return f"{type(self).__name__}({', '.join(given)})"

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        """Plain text, in place of scikit-learn's diagram."""
        return {"text/plain": repr(self)}

    _repr_html_ = None


def write_about(path: Path, parts: Sequence[str], **facts: Any) -> None:
    """The file that describes a saved model, with the digests of the `parts` beside it."""
    digests = [cache.file_digest(path.with_name(part)) for part in parts]
    cache.write_json(path, {"format": FORMAT, **facts, "sha256": digests})


def read_about(path: Path, parts: Sequence[str], newest: int = FORMAT) -> dict[str, Any]:
    """The reverse of `write_about`, if the parts are as they were saved."""
    try:
        about = cache.read_json(path)
        is_newer = about["format"] > newest
        if not is_newer and about["sha256"] == [cache.file_digest(path.with_name(part)) for part in parts]:
            return about
    except (OSError, ValueError, KeyError, TypeError):
        is_newer = False
    if is_newer:
        raise InputError(f"{path} has format {about['format']}, so it was written by a newer release of the workbook.")
    raise damaged(path.parent)


def damaged(folder: Path) -> InputError:
    return InputError(f"The model in {folder} is damaged or incomplete: copy the whole folder again.")
