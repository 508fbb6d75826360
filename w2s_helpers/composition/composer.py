"""One transformer for every way of composing word vectors.

A Composer as a folder: composer.json, vectors.w2s, learned.npz and perhaps a spaCy pipeline. None is a pickle.

composer.json holds the digests of the other files, and replacing it is the one step that makes a save count. Until
then the new files wait under names that end in their digests. So a kill at any moment leaves one whole Composer.

The table of compositions. Each entry has its own way to transform texts, and perhaps to learn from them first.
"""

import functools
import importlib.metadata
import json
import math
import numbers
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from scipy import sparse
from sklearn.base import TransformerMixin, clone
from sklearn.exceptions import NotFittedError

from ..corpora.corpus import Corpus
from ..corpora.load import load_corpus
from ..corpora.pipelines import ENGLISH, language
from ..machine import cache
from ..machine.display import facts_html
from ..machine.errors import InputError, MissingDataError, blaming, brief, choose, is_ours, name_of, warn
from ..vectors import saving as archive
from ..vectors.kinds import Matrix
from ..vectors.lookup import cosines, dense, fingerprint, rows_of
from ..vectors.provenance import provenance
from ..vectors.unseen_words import LookalikeVectors
from . import structured as structure
from . import sums as arithmetic
from . import two_words as learned_phrases
from .foreign import common_words, warn_if_foreign
from .pair_model import PairModel, paired
from .texts import Learned, Sentences, Setup, Texts, listed, phrases_of


class Composition(NamedTuple):
    """All that the rest of the package needs to know of a composition, so that nothing tests for one by name."""

    summary: str
    transform: Callable[[Texts, Setup], Matrix]
    fit: Callable[[Any, Setup], Learned] | None = None
    needs_fitting: bool = False
    fits_on_corpus: bool = False  # and not on Texts
    weight: float | None = None  # the default; the compositions of two words have one
    least_weight: float = -np.inf
    takes_sparse: bool = False
    width_follows_texts: bool = False  # until it is fitted
    words_to_fit: int | None = None  # of a corpus, if it needs more text than a benchmark brings
    without_text: str = ""  # what is lost when it is fitted on nothing
    uses_vectors: bool = True
    revision: int = 0  # raise it when the results change


def _learning(summary: str, transform: Any, fit: Any, **more: Any) -> Composition:
    return Composition(summary, transform, fit, needs_fitting=True, **more)


_ONLY_WEIGHTED = "the compositions sif and whitened are only a weighted mean on it"

COMPOSITIONS = {
    "sum": Composition("the sum of the word vectors", arithmetic.sums, takes_sparse=True),
    "mean": Composition("the mean of the word vectors", arithmetic.means, takes_sparse=True),
    "product": Composition("the element-wise product of the word vectors", arithmetic.products),
    "concat": Composition(
        "the word vectors side by side", arithmetic.side_by_side, arithmetic.fit_length, width_follows_texts=True
    ),
    "sif": _learning(
        "a mean that favours rare words, less the direction that all sentences share",
        arithmetic.sif,
        arithmetic.fit_sif,
        without_text=_ONLY_WEIGHTED,
    ),
    "whitened": _learning(
        "the same mean, with the directions in which sentences vary most scaled down",
        arithmetic.whitened,
        arithmetic.fit_whitening,
        without_text=_ONLY_WEIGHTED,
    ),
    "structured": _learning(
        "SIF, joined with words bound to their roles and to their neighbours",
        structure.structured,
        structure.fit,
        revision=1,
    ),
    "hybrid": _learning(
        "the whitened vector for meaning, beside TF-IDF for the exact words",
        arithmetic.hybrid,
        arithmetic.fit_hybrid,
        without_text="hybrid weighs all words alike",
        revision=1,
    ),
    "paragraph": _learning(
        "a vector trained to predict the text's words",
        arithmetic.infer,
        arithmetic.fit_paragraph,
        uses_vectors=False,
        words_to_fit=500_000,
    ),
    "weighted": Composition("two words added with unequal weights", learned_phrases.weighted, weight=0.6),
    "dilation": Composition("the second of two words, stretched along the first", learned_phrases.dilated, weight=2.0),
    "full-additive": _learning(
        "one matrix for the first word and one for the second, learned from a corpus's phrases",
        learned_phrases.full_additive,
        learned_phrases.fit,
        fits_on_corpus=True,
        weight=100.0,
        least_weight=0,
    ),
    "matrices": _learning(
        "a matrix for each first word, learned from a corpus's phrases",
        learned_phrases.matrices,
        learned_phrases.fit,
        fits_on_corpus=True,
        weight=10.0,
        least_weight=0,
    ),
}


def composition(method: Any) -> Composition:
    """The entry for a name, or one made for a user's function."""
    if callable(method):
        summary = f"{name_of(method)} of the word vectors"
        return Composition(summary, functools.partial(_by_function, method), takes_sparse=True)
    return choose("composition", str(method), COMPOSITIONS)


def _by_function(function: Callable[[np.ndarray], Any], texts: Texts, setup: Setup) -> np.ndarray:
    """The function gets a row for each of a text's known words, in order. It is not asked about a text with none."""
    words = setup.look_up(texts)
    rows = words.rows_in(texts)
    composed: dict[int, np.ndarray] = {}
    for text, (start, end) in enumerate(pairwise(texts.bounds.tolist())):
        found = rows[start:end]
        if (found >= 0).any():
            composed[text] = _one_vector(function, dense(words.table[found[found >= 0]]), texts.tokens[text])
    shapes = {vector.shape for vector in composed.values()}
    if len(shapes) > 1:
        lengths = " and ".join(str(length) for (length,) in sorted(shapes)[:2])
        raise InputError(f"The composition {name_of(function)} must give vectors of one length, but gave {lengths}.")
    if shapes:
        (width,) = shapes.pop()
    else:
        width = len(_one_vector(function, dense(setup.vectors.vectors[[0, -1]]), "two words"))
    result = np.zeros((len(texts), width), np.float32)
    for text, vector in composed.items():
        result[text] = vector
    return result


def _one_vector(function: Callable[[np.ndarray], Any], rows: np.ndarray, words: object) -> np.ndarray:
    with blaming("composition", function, words):
        vector = np.asarray(result := function(rows), np.float32)
    if vector.ndim != 1:
        found = brief(result) if not vector.ndim else f"an array of shape {vector.shape}"
        raise InputError(
            f"The composition {name_of(function)} must return one vector, but on {brief(words)} it gave {found}: is"
            " axis=0 or a return missing?"
        )
    if not np.isfinite(vector).all():
        raise InputError(f"The composition {name_of(function)} gave NaN or infinity on {brief(words)}.")
    return vector


FORMAT = 1
_ABOUT = "composer.json"
_PARTS = "vectors.w2s", "learned.npz"
_PARAMETERS = {"method", "weight", "pipeline", "guess"}
_LEFT_OVER = re.compile(r"(vectors\.w2s|learned\.npz)\.[0-9a-f]{64}|pipeline-[0-9a-f]{32}|\.saving-\w+")


class Saved(NamedTuple):
    vectors: KeyedVectors
    parameters: dict[str, Any]
    learned: Learned
    fitted_on: str | None


def write(folder: Path, saved: Saved) -> None:
    """Replace any Composer that is in the folder, and leave other files alone."""
    if folder.is_file() or (not (folder / _ABOUT).exists() and any((folder / name).exists() for name in _PARTS)):
        raise InputError(f"{folder} holds something else that saving would replace: name a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".saving-", dir=folder) as name:
        scratch = Path(name)
        archive.write(saved.vectors, scratch / _PARTS[0])
        np.savez(scratch / _PARTS[1], **saved.learned)  # type: ignore[arg-type]
        digests = [cache.file_digest(scratch / part) for part in _PARTS]
        pipeline = _kept_pipeline(saved.parameters["pipeline"], scratch, folder)
        parameters = saved.parameters | {"pipeline": pipeline}
        about = {"format": FORMAT, "parameters": parameters, "fitted_on": saved.fitted_on, "sha256": digests}
        cache.write_json(scratch / _ABOUT, about)

        for part, digest in zip(_PARTS, digests, strict=True):
            (scratch / part).replace(folder / f"{part}.{digest}")
        (scratch / _ABOUT).replace(folder / _ABOUT)
    for part, digest in zip(_PARTS, digests, strict=True):
        (folder / f"{part}.{digest}").replace(folder / part)
    for path in list(folder.iterdir()):
        if _LEFT_OVER.fullmatch(path.name) and path.name != pipeline:  # of an older Composer, or of a killed save
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()


def _kept_pipeline(pipeline: str, scratch: Path, folder: Path) -> str:
    """The name to record. A pipeline that is a folder is copied in, under a name that follows from its content."""
    source = Path(pipeline)
    if not _is_pipeline_folder(source):
        return pipeline
    if folder.resolve().is_relative_to(source.resolve()):
        raise InputError(f"{folder} is inside the spaCy pipeline that would be copied into it: name another folder.")
    files = sorted(path for path in source.rglob("*") if path.is_file())
    name = "pipeline-" + cache.digest(
        [(file.relative_to(source).as_posix(), cache.file_digest(file)) for file in files]
    )
    if not (folder / name).exists():
        shutil.copytree(source, scratch / name)
        (scratch / name).rename(folder / name)
    return name


def read(folder: Path) -> Saved:
    """Nothing is read from a file whose digest is not the recorded one."""
    if not (folder / _ABOUT).is_file():
        raise InputError(f"{folder} is not a saved Composer: it has no {_ABOUT}.")
    damaged = InputError(f"The Composer in {folder} is damaged or incomplete: copy the whole folder again.")
    try:
        about = json.loads((folder / _ABOUT).read_bytes())
        version = about["format"]
        if version > FORMAT:
            raise InputError(f"{folder} has format {version}, so it was written by a newer release of the workbook.")
        parameters, fitted_on = dict(about["parameters"]), about["fitted_on"]
        pipeline = _usable_pipeline(str(parameters["pipeline"]), folder)
        vectors, learned = (_part(folder, *each) for each in zip(_PARTS, about["sha256"], strict=True))
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError):
        raise damaged from None
    if not parameters.keys() <= _PARAMETERS:
        raise damaged
    with np.load(learned) as arrays:
        return Saved(archive.read(vectors), parameters | {"pipeline": pipeline}, dict(arrays), fitted_on)


def _part(folder: Path, name: str, digest: str) -> Path:
    for path in (folder / name, folder / f"{name}.{digest}"):
        if path.is_file() and cache.file_digest(path) == digest:
            return path
    raise FileNotFoundError(name)


def _usable_pipeline(pipeline: str, folder: Path) -> str:
    """Given any other name, spaCy would import the module of that name, and the file may be a stranger's."""
    installed = importlib.metadata.entry_points(group="spacy_models").names
    if pipeline == ENGLISH or pipeline in installed or re.fullmatch(r"blank:[a-z]{2,3}", pipeline):
        return pipeline
    for path in (folder / pipeline, Path(pipeline)):  # the second is how the second release recorded a folder
        if _is_pipeline_folder(path):
            return str(path.resolve())
    if _LEFT_OVER.fullmatch(pipeline):
        raise FileNotFoundError(pipeline)
    raise MissingDataError(
        f"The Composer in {folder} needs {pipeline!r}, which is not an installed spaCy pipeline: if it is one of"
        " spaCy's, install it with `python -m spacy download`."
    )


def _is_pipeline_folder(path: Path) -> bool:
    return (path / "meta.json").is_file() and (path / "config.cfg").is_file()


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
            source = text.fingerprint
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
        saved = Saved(self.vectors, parameters, setup.learned, getattr(self, "fitted_on_", None))
        write(Path(folder).expanduser(), saved)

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
    saved = read(Path(folder).expanduser())
    composer = Composer(saved.vectors, **saved.parameters)
    if saved.fitted_on:
        composer.learned_ = saved.learned
        composer.fitted_on_ = saved.fitted_on
    return composer
