"""`Composer`: one scikit-learn transformer for every way of composing word vectors, and the table of those ways."""

import functools
import importlib.metadata
import math
import numbers
import os
import re
import shutil
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from scipy import sparse
from sklearn.exceptions import NotFittedError

from ..corpora.corpus import Corpus
from ..corpora.load import load_corpus
from ..corpora.pipelines import ENGLISH, language
from ..machine import cache, saving
from ..machine.display import facts_html
from ..machine.errors import InputError, MissingDataError, brief, choose, is_ours, name_of
from ..vectors import saving as archive
from ..vectors.kinds import Matrix
from ..vectors.lookup import rows_of
from ..vectors.provenance import provenance
from ..vectors.unseen_words import LookalikeVectors
from . import structured, sums, two_words
from .base import TextModel, damaged, read_about, write_about
from .texts import Learned, Sentences, Setup, Texts, check_language, listed

ABOUT, _PARTS = "composer.json", ("vectors.w2s", "learned.npz")
_MOST_WORDS_TO_FIT = 5_000_000


class Composition(NamedTuple):
    """All that the rest of the package needs to know of a composition, so that nothing tests for one by name."""

    summary: str
    transform: Callable[[Texts, Setup], Matrix]
    fit: Callable[[Any, Setup], Learned] | None = None
    works_unfitted: bool = False  # though it has a `fit`
    fits_on_corpus: bool = False  # and not on Texts
    words_to_fit: int | None = None  # of a corpus, if it needs more text than a benchmark brings
    weight: float | None = None  # the default; the compositions of two words have one
    takes_sparse: bool = False
    uses_vectors: bool = True

    @property
    def needs_fitting(self) -> bool:
        return bool(self.fit) and not self.works_unfitted


COMPOSITIONS = {
    "sum": Composition("the sum of the word vectors", sums.sums, takes_sparse=True),
    "mean": Composition("the mean of the word vectors", sums.means, takes_sparse=True),
    "product": Composition("the element-wise product of the word vectors", sums.products),
    "concat": Composition("the word vectors side by side", sums.side_by_side, sums.fit_length, works_unfitted=True),
    "sif": Composition(
        "a mean that favours rare words, less the direction that all sentences share", sums.sif, sums.fit_sif
    ),
    "whitened": Composition(
        "the same mean, with the directions in which sentences vary most scaled down", sums.whitened, sums.fit_whitening
    ),
    "structured": Composition(
        "SIF, joined with words bound to their roles and to their neighbours", structured.structured, structured.fit
    ),
    "hybrid": Composition(
        "the whitened vector for meaning, beside TF-IDF for the exact words", sums.hybrid, sums.fit_hybrid
    ),
    "paragraph": Composition(
        "a vector trained to predict the text's words",
        sums.paragraph,
        sums.fit_paragraph,
        uses_vectors=False,
        words_to_fit=500_000,
    ),
    "weighted": Composition("two words added with unequal weights", two_words.weighted, weight=0.6),
    "dilation": Composition("the second of two words, stretched along the first", two_words.dilated, weight=2.0),
    "full-additive": Composition(
        "one matrix for the first word and one for the second, learned from a corpus's phrases",
        two_words.full_additive,
        two_words.fit,
        fits_on_corpus=True,
        weight=100.0,
    ),
    "matrices": Composition(
        "a matrix for each first word, learned from a corpus's phrases",
        two_words.matrices,
        two_words.fit,
        fits_on_corpus=True,
        weight=10.0,
    ),
}


def composition(method: Any) -> Composition:
    """The entry for a name, or one made for a user's function."""
    if callable(method):
        summary = f"{name_of(method)} of the word vectors"
        return Composition(summary, functools.partial(sums.by_function, method), takes_sparse=True)
    return choose("composition", str(method), COMPOSITIONS)


class Composer(TextModel):
    """Turns texts, or lists of words, into one vector each. A text with no known word gets zeros.

    `vectors` are word vectors. Phrases that they know, such as hot_dog, are found in the texts and used whole.
    `method` is "sum", "mean", "product", "concat", "sif", "whitened", "structured", "hybrid" or "paragraph"; for two
        words, "weighted", "dilation", "full-additive" or "matrices"; or a function from a text's word vectors, a row
        each, to one vector.
    `weight` is the second word's share in "weighted", the stretch in "dilation", and the ridge penalty in
        "full-additive" and "matrices".
    `pipeline` is the spaCy pipeline that splits and parses the texts: by default the vectors' own, or else English.
    `guess=False` leaves unseen words out. By default, vectors that can guess at them do, and `coverage` shows how.
    """

    _prefix = "composer"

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
            self.setup()

    @property
    def composition(self) -> Composition:
        return composition(self.method)

    def setup(self) -> Setup:
        """The parameters, with their defaults filled in. They are checked on every use, since they can be set."""
        entry = self.composition
        if not isinstance(self.vectors, KeyedVectors) or not len(self.vectors):
            raise InputError(f"A Composer needs word vectors, as load_vectors gives, not {brief(self.vectors)}.")
        if sparse.issparse(self.vectors.vectors) and not entry.takes_sparse:
            raise InputError(f"The composition {self.method} needs dense vectors: count with max_contexts=2000.")
        if self.weight is not None and entry.weight is None:
            raise InputError(f"The composition {name_of(self.method)} takes no weight.")
        weight = (entry.weight or 0) if self.weight is None else self.weight
        if not isinstance(weight, numbers.Real) or not math.isfinite(weight):
            raise InputError(f"weight is a number, not {brief(weight)}.")
        if entry.fits_on_corpus and weight < 0:
            raise InputError(f"The weight of {self.method} is at least 0, not {weight}.")
        if not isinstance(self.pipeline, str | os.PathLike | None):
            raise InputError(f"pipeline is the name or the folder of a spaCy pipeline, not {brief(self.pipeline)}.")
        pipeline = os.fspath(self.pipeline or provenance(self.vectors).pipeline)
        return Setup(self.vectors, pipeline, weight, getattr(self, "learned_", {}), bool(self.guess))

    def fit(self, sentences: Sentences, y: Any = None) -> Self:
        """Learn whatever the composition needs from `sentences`: texts, lists of words or a corpus. `y` is ignored."""
        entry, setup = self.composition, self.setup()
        given = sentences
        text: Corpus | Texts
        if entry.fits_on_corpus:
            text = given if isinstance(given, Corpus) else load_corpus(given, pipeline=setup.pipeline)
        else:
            given = listed(given.sample(_MOST_WORDS_TO_FIT) if isinstance(given, Corpus) else given)
            text = setup.split(given)
        self.learned_: Learned = entry.fit(text, setup) if entry.fit else {}
        # By these, a table of scores can tell that the model was fitted on its test.
        learned_from = given if entry.needs_fitting and isinstance(given, list) else []
        self.learned_texts_ = [text for text in learned_from if isinstance(text, str)]
        return self

    def fit_transform(self, sentences: Sentences, y: Any = None) -> Matrix:
        """`fit` on the `sentences`, and then `transform` them."""
        sentences = list(sentences) if isinstance(sentences, Iterator) else sentences  # it is read twice
        return self.fit(sentences).transform(sentences)

    def coverage(self, sentences: Sentences) -> pd.DataFrame:
        """For each of the `sentences`: its number of `words`, the share that is `known`, and the `unknown` ones.

        Vectors that read an unknown word as the known ones that it looks like add the column `guessed`.
        """
        texts = self.setup().split(sentences)
        is_new = rows_of(self.vectors, texts.types) < 0
        unknown = [[texts.types[word] for word in text if is_new[word]] for text in texts.each(texts.ids.tolist())]
        words = np.diff(texts.bounds)
        known = (words - np.fromiter(map(len, unknown), int)) / words.clip(1)
        table = pd.DataFrame({"words": words, "known": known, "unknown": list(map(" ".join, unknown))})
        if self.guess and isinstance(self.vectors, LookalikeVectors):
            table["guessed"] = _readings(self.vectors, unknown)
        return table.set_axis(sentences.index) if isinstance(sentences, pd.Series | pd.DataFrame) else table

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write to `folder` all that `load_composer` needs on another machine, the word vectors included."""
        if callable(self.method) or not is_ours(self):
            raise InputError("Code cannot be saved: save the vectors, and keep your function in a file.")
        if not self.__sklearn_is_fitted__():
            raise InputError(f"The composition {self.method} has learned nothing yet: call fit(sentences) first.")
        setup = self.setup()
        with saving.writing(folder, ABOUT) as draft:
            archive.write(self.vectors, draft / _PARTS[0])
            np.savez(draft / _PARTS[1], **setup.learned)  # type: ignore[arg-type]
            pipeline = _saved_pipeline(setup.pipeline, draft)
            parameters = {"method": self.method, "weight": self.weight, "pipeline": pipeline, "guess": setup.guess}
            write_about(draft / ABOUT, _PARTS, parameters=parameters, fitted_on="text" if setup.learned else None)

    def set_params(self, **parameters: Any) -> Self:
        """What was learned under the old parameters is forgotten."""
        if parameters:
            self.__dict__.pop("learned_", None)
            self.__dict__.pop("learned_texts_", None)
        return super().set_params(**parameters)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        if self.composition.works_unfitted and not hasattr(self, "learned_"):
            raise NotFittedError(f"The width of {self.method} depends on the texts: call fit(sentences) first.")
        return super().get_feature_names_out()

    def _matrix(self, sentences: Sentences) -> Matrix:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"The composition {self.method} learns from text: call fit(sentences) first.")
        given, setup = listed(sentences), self.setup()
        if self.composition.uses_vectors:
            check_language(given, self.vectors, "these word vectors", language(setup.pipeline))
        return self.composition.transform(setup.split(given), setup)

    def __sklearn_is_fitted__(self) -> bool:
        return not self.composition.needs_fitting or hasattr(self, "learned_")

    def __repr__(self) -> str:
        source = f"{len(self.vectors):,} vectors" if isinstance(self.vectors, KeyedVectors) else brief(self.vectors)
        return f"Composer({source}, {name_of(self.method)!r})"

    def _repr_html_(self) -> str:
        facts = {
            "makes": self.composition.summary,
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
    """What `Composer.save` wrote to `folder`. Its spaCy pipeline must be installed, unless that was a folder."""
    with saving.reading(folder) as saved:
        if not (saved / ABOUT).is_file():
            raise InputError(f"{folder} is not a saved Composer: it has no {ABOUT}.")
        about = read_about(saved / ABOUT, _PARTS)
        try:
            parameters = about["parameters"] | {"pipeline": _usable_pipeline(about["parameters"]["pipeline"], saved)}
            composer = Composer(archive.read(saved / _PARTS[0]), **parameters)
        except (KeyError, TypeError):
            raise damaged(saved) from None
        if about.get("fitted_on"):
            with np.load(saved / _PARTS[1]) as arrays:
                composer.learned_ = dict(arrays)
    return composer


def _saved_pipeline(pipeline: str, draft: Path) -> str:
    """The name to record. A pipeline that is a folder is copied in, under a name that follows from its content."""
    source = Path(pipeline)
    if not _is_pipeline_folder(source):
        return pipeline
    if draft.is_relative_to(source.resolve()):
        raise InputError(f"{draft.parent} is inside the spaCy pipeline that would be copied into it: name another.")
    name = "pipeline-" + cache.key([cache.file_digest(path) for path in sorted(source.rglob("*")) if path.is_file()])
    shutil.copytree(source, draft / name, copy_function=shutil.copyfile)
    return name


def _usable_pipeline(pipeline: str, folder: Path) -> str:
    """Given any other name, spaCy would import the module of that name, and the file may be a stranger's."""
    installed = importlib.metadata.entry_points(group="spacy_models").names
    if pipeline == ENGLISH or pipeline in installed or re.fullmatch(r"blank:[a-z]{2,3}", pipeline):
        return pipeline
    for path in (folder / pipeline, Path(pipeline)):
        if _is_pipeline_folder(path):
            return str(path.resolve())
    if pipeline.startswith("pipeline-"):
        raise damaged(folder)
    raise MissingDataError(
        f"The Composer in {folder} needs {pipeline!r}, which is not an installed spaCy pipeline: if it is one of"
        " spaCy's, install it with `python -m spacy download`."
    )


def _is_pipeline_folder(path: Path) -> bool:
    return (path / "meta.json").is_file() and (path / "config.cfg").is_file()
