"""What every benchmark has, and the commonest kind: pairs of words, phrases or sentences."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any, Self

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer

from ..composition.composer import Composer, composition
from ..corpora.pipelines import ENGLISH
from ..corpora.tokens import is_word, tokens_of
from ..detectors.simple import WordOverlap
from ..machine.display import table_html
from ..machine.errors import InputError, warn
from ..vectors.kinds import keyed
from ..vectors.lookup import WINDOW, contributions, cosines, embed, is_known, nearness, unit
from ..vectors.provenance import provenance, zipf_counts
from .intervals import Outcome, credit
from .models import as_encoder, fitted, is_fitted, learned_pairs, learned_texts, similarity, tf_idf_baselines

_FOLDS = 5
_USE_WEIGHT = 0.5  # beside the word's own vector


@dataclass(frozen=True, eq=False, repr=False)
class Benchmark(ABC):
    """A task with a `name` and a table of `items`. `load_benchmark` makes one."""

    name: str
    items: pd.DataFrame
    # A code such as "de", or two such as "en-de" for a task across languages. None if it is not known.
    language: str | None = field(default=None, kw_only=True)
    from_wordnet: bool = field(default=False, kw_only=True)  # so a model that has seen WordNet has the answers

    @abstractmethod
    def outcomes(self, model: Any) -> dict[str, Outcome]:
        """By the name of the metric."""

    def baselines(self) -> dict[str, Any]:
        """What needs no knowledge of meaning, by name: a model, or its `outcomes`."""
        words = self.words()
        letters = HashingVectorizer(analyzer="char_wb", ngram_range=(1, 3), n_features=512).transform(words)
        return {"spelling": keyed(words, letters.toarray(), zipf_counts(len(words)))}

    def is_transductive(self, model: Any) -> bool:
        """Whether the model is fitted on texts that it is tested on, though not on their answers."""
        read = learned_texts(model).intersection(self.texts().to_numpy().ravel())
        return bool(read and read.difference(np.ravel(getattr(self, "train", []))))

    def texts(self) -> pd.DataFrame:
        """The columns of `items` that a model reads."""
        return self.items.filter(["first", "second", "word", "argument", "text", "query", *"abcd"])

    def words(self) -> list[str]:
        """The words that a model must know to cover every item."""
        return pd.unique(self.texts().to_numpy().ravel("F")).tolist()

    def parts(self) -> list[Self]:
        """One benchmark for each part of speech, phrase type or category, named like `simlex999/verbs`."""
        groups = self.items.groupby("part", sort=False) if "part" in self.items else ()
        return [replace(self, name=f"{self.name}/{part}", items=rows.reset_index(drop=True)) for part, rows in groups]

    @property
    def _pipeline(self) -> str:
        """What splits the texts for the baselines."""
        first = (self.language or "en").split("-")[0]
        return ENGLISH if first == "en" else f"blank:{first}"

    def _word_vectors(self, model: Any) -> KeyedVectors:
        if not isinstance(model, KeyedVectors):
            raise InputError(f"The benchmark {self.name} scores word vectors, not {type(model).__name__}.")
        return model

    def __repr__(self) -> str:
        return f"Benchmark({self.name!r}, {len(self.items):,} items)"

    def _repr_html_(self) -> str:
        return table_html(self.items.head().rename_axis(columns=f"{self.name}: {len(self.items):,} items"))


def members_of(first: pd.Series, second: pd.Series) -> np.ndarray:
    """A row for each item, with a number for each of its two texts. A text has the same number in every benchmark."""
    return np.column_stack([pd.util.hash_array(side.str.lower().to_numpy(object)) for side in (first, second)])


@dataclass(frozen=True, eq=False, repr=False)
class PairTask(Benchmark):
    """`items` and `train` have the columns first, second and gold."""

    level: str = "word"  # or "phrase", whose every word must be known, or "sentence"
    train: pd.DataFrame | None = None

    def similarities(self, model: Any) -> np.ndarray:
        """Of the items. What must be fitted learns from the training pairs, or else from the items' texts alone."""
        train = self.items[["first", "second"]].drop_duplicates() if self.train is None else self.train
        return self._unless_learned(model, self._measure(fitted(model, train), self.items))

    def _unless_learned(self, model: Any, similarities: np.ndarray) -> np.ndarray:
        learned = learned_pairs(model, self.items)
        if learned.any():
            warn(f"A model has learned from {learned.sum():,} pairs of {self.name}, so it is scored without them.")
        return np.where(learned, np.nan, similarities)

    def _measure(self, model: Any, pairs: pd.DataFrame) -> np.ndarray:
        """The similarities that a fitted model gives. A pair that is there many times is asked once."""
        distinct = pairs.drop_duplicates(["first", "second"])
        first, second = distinct["first"].tolist(), distinct["second"].tolist()
        if isinstance(model, KeyedVectors) and self.level == "word":
            found = cosines(embed(model, first), embed(model, second))
        elif isinstance(model, KeyedVectors | Composer) and self.level == "phrase":
            found = _phrase_similarities(as_encoder(model), first, second)
        else:
            found = similarity(as_encoder(model), first, second)
        return found[pairs.groupby(["first", "second"], sort=False).ngroup()]

    def is_transductive(self, model: Any) -> bool:
        if self.train is None and not is_fitted(model):
            return not isinstance(self, LabelledPairs)  # whose other folds are its training text
        return super().is_transductive(model)

    def words(self) -> list[str]:
        if self.level == "word":
            return super().words()
        return list(dict.fromkeys(word for text in super().words() for word in words_in(text, self._pipeline)))

    def baselines(self) -> dict[str, Any]:
        if self.level != "sentence":
            return super().baselines()
        return {"word overlap": WordOverlap(self._pipeline)} | tf_idf_baselines(self._pipeline)

    def _outcome(self, predicted: np.ndarray, units: np.ndarray | None = None) -> Outcome:
        members = members_of(self.items["first"], self.items["second"])
        return Outcome(predicted, self.items["gold"].to_numpy(float), units, members)


def words_in(text: str, pipeline: str) -> list[str]:
    return list(filter(is_word, tokens_of(text, pipeline)))


def _phrase_similarities(composer: Composer, first: list[str], second: list[str]) -> np.ndarray:
    """NaN if a word is unknown, for a sum would quietly score the other word alone."""
    pipeline = str(composer.pipeline or provenance(composer.vectors).pipeline)
    phrases = {text: words_in(text, pipeline) for text in first + second}
    words = list({word for phrase in phrases.values() for word in phrase})
    known = set(compress(words, is_known(embed(composer.vectors, words))))
    longest = np.inf if composition(composer.method).weight is None else 2  # those with a weight join two words
    usable = {text for text, phrase in phrases.items() if known.issuperset(phrase) and len(phrase) <= longest}
    asked = list(map(usable.issuperset, zip(first, second, strict=True)))
    found = np.full(len(first), np.nan)
    found[asked] = composer.similarity(list(compress(first, asked)), list(compress(second, asked)))
    return found


class RatedPairs(PairTask):
    """People gave each pair a number. Several ratings of one pair may be several items."""

    def outcomes(self, model: Any) -> dict[str, Outcome]:
        units = self.items.groupby(["first", "second"], sort=False).ngroup().to_numpy()
        metrics = ["spearman", "pearson"] if self.level == "sentence" else ["spearman"]
        return dict.fromkeys(metrics, self._outcome(self.similarities(model), units))


def best_threshold(similarities: np.ndarray, labels: np.ndarray) -> float:
    """The cut that gets most labels right when everything above it is a yes."""
    known = ~np.isnan(similarities)
    levels, level_of = np.unique(similarities[known].astype(float), return_inverse=True)
    gain = np.bincount(level_of, np.where(labels[known] == 1, -1, 1), len(levels))  # from calling a level no
    cuts = np.concatenate([[-np.inf], (levels[:-1] + levels[1:]) / 2, levels[-1:]])
    return float(cuts[np.argmax(np.concatenate([[0], np.cumsum(gain)]))])


class LabelledPairs(PairTask):
    """Each pair is a yes (1) or a no (0). The threshold never sees the pairs that it is tested on."""

    def outcomes(self, model: Any) -> dict[str, Outcome]:
        table = self.verdicts(model)
        decided = self._outcome(table["verdict"].to_numpy())
        return {"accuracy": decided, "f1": decided, "auc": self._outcome(table["similarity"].to_numpy())}

    def verdicts(self, model: Any) -> pd.DataFrame:
        """The items with the model's similarity, its threshold and its verdict. A model may bring its `threshold`."""
        own = getattr(model, "threshold", None)
        if self.train is None:
            found, threshold = self._cross_validated(model)
        elif own is None:
            both = self._measure(fitted(model, self.train), pd.concat([self.train, self.items]))
            on_train, found = np.split(both, [len(self.train)])
            threshold = best_threshold(on_train, self.train["gold"].to_numpy())
        else:
            found = self._measure(fitted(model, self.train), self.items)
        found = self._unless_learned(model, found).astype(float)
        table = self.items.assign(similarity=found, threshold=threshold if own is None else own)
        return table.assign(verdict=np.where(np.isnan(found), np.nan, found > table["threshold"]))

    def _cross_validated(self, model: Any) -> tuple[np.ndarray, Any]:
        """Each item's similarity and threshold, with the other folds for training pairs."""
        folds = np.random.default_rng(0).permutation(len(self.items)) % _FOLDS
        similarities, thresholds = np.empty((2, len(folds)))
        for fold in np.unique(folds):
            tested = folds == fold
            if fold == 0 or not is_fitted(model):  # one that is ready gives the same in every fold
                found = self._measure(fitted(model, self.items[~tested]), self.items)
            similarities[tested] = found[tested]
            thresholds[tested] = best_threshold(found[~tested], self.items["gold"].to_numpy()[~tested])
        return similarities, thresholds

    def baselines(self) -> dict[str, Any]:
        """Yes is the one to beat in F1, and the majority class in accuracy."""
        constants = {"always yes": 1.0} | ({"always no": 0.0} if self.items["gold"].mean() < 0.5 else {})
        return {
            name: dict.fromkeys(["accuracy", "f1", "auc"], self._outcome(np.full(len(self.items), answer)))
            for name, answer in constants.items()
        } | super().baselines()


class Choices(PairTask):
    """The rows of a `question` pair its stem with each option. The right one has gold 1."""

    def outcomes(self, model: Any) -> dict[str, Outcome]:
        rows = self.items.assign(similarity=self.similarities(model))
        right = rows[rows["gold"] == 1].set_index("question")
        best_wrong = rows[rows["gold"] == 0].groupby("question")["similarity"].max()[right.index]
        complete = rows["similarity"].notna().groupby(rows["question"]).all()[right.index]
        won = np.where(complete, right["similarity"] > best_wrong, np.nan)  # a tie is no answer, so it counts as wrong
        return {"accuracy": credit(won, members_of(right["first"], right["second"]))}


@dataclass(frozen=True, eq=False, repr=False)
class InContext(PairTask):
    """`first` and `second` are words. In `first_text` and `second_text`, they stand between <b> and </b>.

    A word in its text is its own vector plus half that of its use. With a `window` of 0, it is the word alone.
    """

    window: int = WINDOW

    def _measure(self, model: Any, pairs: pd.DataFrame) -> np.ndarray:
        vectors = self._word_vectors(model)
        first, second = (unit(embed(vectors, pairs[side].tolist())) for side in ("first", "second"))
        is_covered = is_known(first) & is_known(second)
        if self.window:
            first = first + _USE_WEIGHT * self._uses(vectors, pairs["first_text"])
            second = second + _USE_WEIGHT * self._uses(vectors, pairs["second_text"])
        return np.where(is_covered, cosines(first, second), np.nan)

    def _uses(self, vectors: KeyedVectors, texts: pd.Series) -> np.ndarray:
        near = pd.DataFrame(
            [(row, *each) for row, text in enumerate(texts) for each in self._near_words(text)],
            columns=["row", "word", "weight"],
        )
        numbers, words = pd.factorize(near["word"])
        counts = sparse.csr_array((near["weight"], (near["row"], numbers)), (len(texts), len(words)))
        return unit(counts @ contributions(vectors, words.tolist()))

    def _near_words(self, text: str) -> list[tuple[str, float]]:
        """The words around the marked one in its sentence, with their weights. Spaces part all the tokens."""
        before, after = re.split("<b>.*</b>", text)
        left = re.split(r" [.?!] ", before)[-1].split()[::-1]
        right = re.split(r" [.?!] ", after)[0].split()
        weights = nearness(self.window)
        return [each for side in (left, right) for each in zip(filter(is_word, side), weights, strict=False)]

    def words(self) -> list[str]:
        texts = [*self.items["first_text"], *self.items["second_text"]]
        return list(dict.fromkeys(super().words() + [word for text in texts for word, _ in self._near_words(text)]))


class RatedInContext(InContext, RatedPairs):
    """People rated how alike the two words are, as these texts use them."""


class SameSense(InContext, LabelledPairs):
    """One word in two texts, where it has the same sense (1) or not (0)."""

    def _outcome(self, predicted: np.ndarray, units: np.ndarray | None = None) -> Outcome:
        return Outcome(predicted, self.items["gold"].to_numpy(float), pd.factorize(self.items["first"])[0])
