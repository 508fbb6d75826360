"""One transformer for every way of composing word vectors."""

import math
import numbers
import os
from collections.abc import Callable, Iterator
from itertools import pairwise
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
from ..corpora.pipelines import language
from ..display import facts_html
from ..errors import InputError, warn
from ..user_code import brief, is_ours, name_of
from ..vectors.kinds import Matrix
from ..vectors.lookalikes import LookalikeVectors
from ..vectors.lookup import cosines, fingerprint, rows_of
from ..vectors.provenance import provenance
from . import saving
from .compositions import Composition, composition
from .foreign import common_words, warn_if_foreign
from .known_phrases import phrases_of
from .pair_model import PairModel, paired
from .setup import Learned, Setup
from .texts import Sentences, Texts, listed

_MOST_WORDS_TO_FIT = 5_000_000


class Composer(TransformerMixin, PairModel):
    """Turns texts, or lists of words, into one vector each. A text with no known word gets zeros.

    `vectors` are word vectors. Phrases that they know, such as hot_dog, are found in the texts and used whole.
    `method` is "sum", "mean", "product", "concat", "sif", "whitened", "structured", "hybrid" or "paragraph"; for two
        words, "weighted", "dilation", "full-additive" or "matrices"; or a function from a text's word vectors, a row
        each, to one vector.
    `weight` is the second word's share in "weighted", the stretch in "dilation", and the ridge penalty in
        "full-additive" and "matrices".
    `pipeline` is the spaCy pipeline that splits and parses the texts. By default it is the one that split the vectors'
        corpus, or English if they do not say.
    `guess=False` leaves unseen words out. By default, vectors that can guess at them do, and `coverage` shows how.

        composer = w2s.Composer(w2s.load_vectors("wiki"), "sif").fit(["A dog barks.", "It rains.", "Prices fell."])
        composer.similarity(["A dog barks."], ["A puppy yelps."])
    """

    def __init__(
        self,
        vectors: KeyedVectors,
        method: str | Callable[[np.ndarray], np.ndarray] = "mean",
        *,
        weight: float | None = None,
        pipeline: str | os.PathLike[str] | None = None,
        guess: bool = True,
    ) -> None:
        self.vectors = vectors
        self.method = method
        self.weight = weight
        self.pipeline = pipeline
        self.guess = guess
        # scikit-learn may build an estimator from placeholders. With real vectors, a mistake is told at once.
        if isinstance(vectors, KeyedVectors):
            self._composition()

    def fit(self, sentences: Sentences, y: Any = None) -> Self:
        """Learn whatever the composition needs from `sentences`: texts, lists of words or a corpus. `y` is ignored.

        composer.fit(w2s.load_corpus("brown", 100_000))
        """
        entry, setup = self._composition(), self._setup()
        text: Corpus | Texts
        if entry.fits_on_corpus:
            text = load_corpus(sentences, pipeline=setup.pipeline)
            source = text._fingerprint
        else:
            text = setup.split(sentences.sample(_MOST_WORDS_TO_FIT) if isinstance(sentences, Corpus) else sentences)
            source = cache.digest(text.types, text.ids.tolist(), text.bounds.tolist())
        self.learned_: Learned = entry.fit(text, setup) if entry.fit else {}
        self.fitted_on_ = source
        return self

    def transform(self, sentences: Sentences) -> Matrix:
        """A row for each of the `sentences`. It never learns from them.

        rows = composer.transform(["A dog barks.", ["it", "rains"]])
        """
        given = listed(sentences)
        self._require_ready()
        self._warn_if_foreign(given)
        return self._composed(given)

    def fit_transform(self, sentences: Sentences, y: Any = None) -> Matrix:
        """`fit` on the `sentences`, and then `transform` them. `y` is ignored.

        rows = composer.fit_transform(["A dog barks.", "It rains."])
        """
        sentences = list(sentences) if isinstance(sentences, Iterator) else sentences  # it is read twice
        return self.fit(sentences).transform(sentences)

    def similarity(self, first: Sentences, second: Sentences) -> np.ndarray:
        """The cosine of each text in `first` with the one at its place in `second`, or NaN where one has no vector.

        composer.similarity(["A dog barks."], ["A puppy yelps."])
        """
        first, second = paired(first, second)
        self._require_ready()
        self._warn_if_foreign(first, second)
        composed = self._composed([*first, *second]) if is_ours(self) else self._as_subclass([*first, *second])
        return cosines(composed[: len(first)], composed[len(first) :])

    def coverage(self, sentences: Sentences) -> pd.DataFrame:
        """For each of the `sentences`: its number of `words`, the share that is `known`, and the `unknown` ones.

        Vectors that read an unknown word as the known ones that it looks like add the column `guessed`.

            composer.coverage(["I did not recieve it."])
        """
        texts = self._setup().split(sentences)
        is_new = rows_of(self.vectors, texts.types) < 0
        unknown = [
            [texts.types[word] for word in texts.ids[start:end].tolist() if is_new[word]]
            for start, end in pairwise(texts.bounds.tolist())
        ]
        words = np.diff(texts.bounds)
        known = (words - np.fromiter(map(len, unknown), int)) / words.clip(1)
        table = pd.DataFrame({"words": words, "known": known, "unknown": list(map(" ".join, unknown))})
        if self.guess and isinstance(self.vectors, LookalikeVectors):
            table["guessed"] = _readings(self.vectors, unknown)
        return table.set_axis(sentences.index) if isinstance(sentences, pd.Series | pd.DataFrame) else table

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write to `folder` all that `load_composer` needs on another machine, the word vectors included.

        composer.save("my-composer")
        """
        if callable(self.method) or not is_ours(self):
            raise InputError(
                "Code cannot be saved without a pickle: save the vectors, and keep your function in a file."
            )
        if not self.__sklearn_is_fitted__():
            raise InputError(f"The composition {self.method} has learned nothing yet: call fit(sentences) first.")
        setup = self._setup()
        parameters = self._deciding_parameters()
        if isinstance(self.weight, np.generic):  # which JSON cannot write
            parameters["weight"] = self.weight.item()
        saved = saving.Saved(self.vectors, parameters, setup.learned, getattr(self, "fitted_on_", None))
        saving.write(Path(folder).expanduser(), saved)

    def set_params(self, **parameters: Any) -> Self:
        """Change some of the constructor's `parameters`. What was learned under the old ones is forgotten."""
        if parameters:
            self.__dict__.pop("learned_", None)
            self.__dict__.pop("fitted_on_", None)
        return super().set_params(**parameters)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """A name for each column of `transform`. Texts have no `input_features`, so those are ignored."""
        if self._composition().width_follows_texts and not hasattr(self, "learned_"):
            raise NotFittedError(f"The width of {self.method} depends on the texts: call fit(sentences) first.")
        self._require_ready()
        return np.array([f"composer{column}" for column in range(self._composed([[]]).shape[1])], object)

    def _composition(self) -> Composition:
        """Checked on every use, since parameters can be set at any time."""
        entry = composition(self.method)
        if not isinstance(self.vectors, KeyedVectors):
            raise InputError(
                f"A Composer needs word vectors, such as those of load_vectors, not {brief(self.vectors)}."
            )
        if not len(self.vectors):
            raise InputError("A Composer needs word vectors, and these have no words.")
        if self.weight is not None:
            if entry.weight is None:
                raise InputError(f"The composition {name_of(self.method)} takes no weight.")
            if not isinstance(self.weight, numbers.Real) or not math.isfinite(self.weight):
                raise InputError(f"weight is a number, not {brief(self.weight)}.")
            if self.weight < entry.least_weight:
                raise InputError(f"The weight of {self.method} is at least {entry.least_weight}, not {self.weight}.")
        if not isinstance(self.pipeline, str | os.PathLike | None):
            raise InputError(f"pipeline is the name or the folder of a spaCy pipeline, not {brief(self.pipeline)}.")
        if sparse.issparse(self.vectors.vectors) and not entry.takes_sparse:
            raise InputError(f"The composition {self.method} needs dense vectors: count with max_contexts=2000.")
        return entry

    def _setup(self) -> Setup:
        default_weight = self._composition().weight or 0
        return Setup(
            vectors=self.vectors,
            pipeline=os.fspath(self.pipeline or provenance(self.vectors).pipeline),
            weight=default_weight if self.weight is None else self.weight,
            learned=getattr(self, "learned_", {}),
            guess=bool(self.guess),
        )

    def _require_ready(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"The composition {self.method} learns from text: call fit(sentences) first.")

    def _warn_if_foreign(self, *sides: list[Any]) -> None:
        if self._composition().uses_vectors:
            common, own = common_words(self.vectors), language(self._setup().pipeline)
            for side in sides:
                if warn_if_foreign(side, common, "these word vectors", own):
                    return

    def _composed(self, sentences: Sentences) -> Matrix:
        """Always a matrix, whatever `set_output` has asked of `transform`."""
        setup = self._setup()
        return self._composition().transform(setup.split(sentences), setup)

    def _as_subclass(self, sentences: Sentences) -> Matrix:
        """A user's subclass may have a `transform` of its own."""
        composed = self.transform(sentences)
        return composed if sparse.issparse(composed) else np.asarray(composed)

    def _for_benchmark(self, first: Sentences, second: Sentences, labels: np.ndarray) -> Self:
        if self.__sklearn_is_fitted__():
            return self
        if self._composition().fits_on_corpus:
            raise InputError(f"The composition {self.method} learns from a corpus: call fit(corpus) first.")
        return clone(self).fit([*listed(first), *listed(second)])

    def _without_training_text(self) -> PairModel:
        consequence = self._composition().without_text
        if consequence and not self.__sklearn_is_fitted__():
            warn(f"This benchmark has no training text, so {consequence}: call fit(sentences) first.")
        return self

    def _deciding_parameters(self) -> dict[str, Any]:
        """All but the vectors. `guess` is left out at its default, so that older keys and folders stay the same."""
        parameters = {"method": self.method, "weight": self.weight, "pipeline": self._setup().pipeline}
        return parameters if self.guess else parameters | {"guess": False}

    def _fingerprint(self) -> str | None:
        if callable(self.method) or not is_ours(self):
            return None
        parameters = {name: repr(value) for name, value in self._deciding_parameters().items()}
        parameters["vectors"] = fingerprint(self.vectors)
        revision = self._composition().revision
        if isinstance(self.vectors, LookalikeVectors) or phrases_of(self.vectors):
            revision += 1  # the second release trusted a guess in full, and took a phrase for its parts
        return cache.key(type(self).__name__, parameters, getattr(self, "fitted_on_", None), revision=revision)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Pickles of the earlier releases lack `guess`, and the first kept what it learned in attributes."""
        state = {"guess": True} | state
        for name in ("common", "whitening", "length"):
            if f"{name}_" in state:
                state["learned_"] = {name: np.asarray(state.pop(f"{name}_"))}
        super().__setstate__(state)

    def __sklearn_is_fitted__(self) -> bool:
        return not self._composition().needs_fitting or hasattr(self, "fitted_on_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        tags.requires_fit = self._composition().needs_fitting
        return tags

    def __repr__(self) -> str:
        source = f"{len(self.vectors):,} vectors" if isinstance(self.vectors, KeyedVectors) else brief(self.vectors)
        return f"Composer({source}, {name_of(self.method)!r})"

    def _repr_html_(self) -> str:
        facts = {
            "makes": self._composition().summary,
            "from": f"{len(self.vectors):,} word vectors of {self.vectors.vector_size:,} dimensions",
            "trained on": provenance(self.vectors).corpus or "unknown text",
            "ready": "yes" if self.__sklearn_is_fitted__() else "no: call fit(sentences)",
        }
        return facts_html(pd.Series(facts, name=f"Composer: {name_of(self.method)}"))

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}


def _readings(vectors: LookalikeVectors, unknown: list[list[str]]) -> list[str]:
    """For each list of unknown words, something like "recieve as receive, relieve; covid as ovid"."""
    distinct = list(dict.fromkeys(word for words in unknown for word in words))
    stand_ins = vectors.stand_ins(distinct)
    readings = {}
    for word, (start, end) in zip(distinct, pairwise(stand_ins.bounds), strict=True):
        if start < end:
            readings[word] = f"{word} as {', '.join(vectors.index_to_key[row] for row in stand_ins.rows[start:end])}"
    return ["; ".join(readings[word] for word in dict.fromkeys(words) if word in readings) for words in unknown]


def load_composer(folder: str | os.PathLike[str]) -> Composer:
    """What `Composer.save` wrote to `folder`, ready to transform.

    Its spaCy pipeline must be installed, unless that was a folder, which is saved with it.

        w2s.Composer(w2s.load_vectors("wiki")).save("my-composer")
        composer = w2s.load_composer("my-composer")
    """
    saved = saving.read(Path(folder).expanduser())
    composer = Composer(saved.vectors, **saved.parameters)
    if saved.fitted_on:
        composer.learned_ = saved.learned
        composer.fitted_on_ = saved.fitted_on
    return composer
