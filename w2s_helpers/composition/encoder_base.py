"""Put an encoder's files into a folder, without ever losing what was there.

What every ready-made sentence encoder can do, given its way from texts to rows.
"""

import contextlib
import tempfile
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import TransformerMixin

from ..machine.errors import InputError
from ..vectors.lookup import cosines
from ..vectors.provenance import TEACHER
from .pair_model import PairModel, paired
from .texts import Sentences, listed


class SentenceEncoder(TransformerMixin, PairModel):
    """A scikit-learn transformer of texts, and a model of pairs. A subclass gives `_encode` and `_fingerprint`."""

    track: ClassVar[str] = TEACHER

    def _encode(self, texts: list[str]) -> np.ndarray:
        """A float32 row for each text. There is at least one text, and none is blank."""
        raise NotImplementedError

    def _fingerprint(self) -> str | None:
        """A key that changes whenever the rows would, so it is made from the weights and not from their name."""
        raise NotImplementedError

    def fit(self, sentences: Sentences | None = None, y: Any = None) -> Self:
        """Does nothing with `sentences` or `y`. It is here for scikit-learn's pipelines."""
        return self

    def transform(self, sentences: Sentences) -> np.ndarray:
        """One row for each of the `sentences`, which are texts or lists of words. A blank text gets zeros.

        rows = encoder.transform(["A dog barks.", "It rains."])
        """
        return self._matrix(sentences)

    def similarity(self, first: Sequence[str], second: Sequence[str]) -> np.ndarray:
        """The cosine of each text in `first` with the one at its place in `second`, or NaN where one is blank.

        encoder.similarity(["A dog barks."], ["A puppy yelps."])
        """
        first, second = paired(first, second)
        rows = self._matrix([*first, *second])
        return cosines(rows[: len(first)], rows[len(first) :])

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """A name for each column of `transform`. Texts have no `input_features`, so those are ignored."""
        return np.array([f"encoder{column}" for column in range(self._matrix([]).shape[1])], object)

    def _matrix(self, sentences: Sentences) -> np.ndarray:
        """Always an array, whatever `set_output` has asked of `transform`."""
        texts = _plain_texts(sentences)
        has_content = np.array([bool(text.strip()) for text in texts], bool)
        if not has_content.any():
            width = self._encode(["a"]).shape[1]
            return np.zeros((len(texts), width), np.float32)
        if has_content.all():
            return self._encode(texts)
        encoded = self._encode([text for text in texts if text.strip()])
        rows = np.zeros((len(texts), encoded.shape[1]), np.float32)
        rows[has_content] = encoded
        return rows

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        tags.requires_fit = False
        return tags

    def __repr__(self) -> str:
        given = [repr(str(value)) for value in self.get_params(deep=False).values() if value is not None]
        return f"{type(self).__name__}({', '.join(given)})"

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        """Plain text, in place of scikit-learn's diagram."""
        return {"text/plain": repr(self)}

    _repr_html_ = None


def _plain_texts(sentences: Sentences) -> list[str]:
    """Strings that any tokeniser takes: lists of words are joined, and half an emoji becomes a question mark."""
    texts = []
    for text in listed(sentences):
        if not isinstance(text, str):
            if not all(isinstance(word, str) for word in text):
                raise InputError("A list of words may hold only strings.")
            text = " ".join(text)
        texts.append(str(text) if text.isascii() else text.encode(errors="replace").decode())
    return texts


@contextlib.contextmanager
def replacing(folder: Path, own_files: Collection[str]) -> Iterator[Path]:
    """An empty folder to fill, which then takes the place of `folder`. That may hold nothing but `own_files`."""
    present = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    if folder.is_file() or any(name not in own_files for name in present):
        raise InputError(f"{folder} already holds something else: choose a new folder for the encoder.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    # Named so that, after a kill between the two renames, both encoders are easily found beside the folder.
    with tempfile.TemporaryDirectory(prefix=f"{folder.name[:100]}.saving-", dir=folder.parent) as scratch:
        new = Path(scratch, "new")
        old = Path(scratch, "old")
        new.mkdir()
        yield new
        try:
            if folder.exists():
                folder.rename(old)
            new.rename(folder)
        finally:
            if old.exists() and not folder.exists():
                old.rename(folder)
