"""Pairs as a curious student would type them, half of them paraphrases. They are model-written and model-labelled.

They were written without sight of `detectors.Paraphrase` or of its training pairs, so that it can fail on them.

A small paraphrase task that needs no download. Its pairs come in kinds, so it shows what a detector misses.

A generated test of word order: is a sentence nearer to its passive than to itself with the roles swapped?

Benchmarks that show a model two words, each in a text of its own.

Benchmarks that show a model two words, phrases or sentences and ask how alike they are.
"""

import csv
import re
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from scipy import sparse

from ..composition.baselines import Encoder, TfIdf, is_fitted, lower_words
from ..composition.composer import Composer
from ..composition.pair_model import PairModel
from ..corpora.tokens import is_word, tokens_of
from ..detectors.simple import WordOverlap
from ..machine import cache
from ..vectors.lookup import WINDOW, contributions, cosines, embed, is_known, nearness, unit
from .benchmark import Benchmark, Outcome, Scorable, distinct, members_of

_NO_PAIRS = pd.DataFrame({"first": [], "second": [], "gold": []})
_FOLDS = 5


@dataclass(frozen=True, eq=False, repr=False)
class PairTask(Benchmark):
    """`items` and `train` have the columns first, second and gold."""

    level: str = "word"  # or "phrase", whose every word must be known, or "sentence"
    train: pd.DataFrame | None = None

    def similarities(
        self, model: Scorable, train: pd.DataFrame | None = None, pairs: pd.DataFrame | None = None
    ) -> np.ndarray:
        """Of the items, from a model fitted on the training pairs if it needs fitting."""
        pairs = self.items if pairs is None else pairs
        if train is None:
            train = _NO_PAIRS if self.train is None else self.train
        if isinstance(model, KeyedVectors) and self.level == "word":
            return cosines(embed(model, pairs["first"].tolist()), embed(model, pairs["second"].tolist()))
        judge = Composer(model, "mean") if isinstance(model, KeyedVectors) else model
        if self.level != "phrase" or not isinstance(judge, Composer):
            return _remembered(judge, train, pairs)
        pipeline = judge._setup().pipeline
        result = np.full(len(pairs), np.nan)
        asked = np.ones(len(pairs), bool)
        if judge._composition().weight is not None:  # it has room for two words
            lengths = pairs[["first", "second"]].map(lambda text: len(lower_words(text, pipeline)))
            asked = (lengths <= 2).all(axis=1).to_numpy()
        result[asked] = _remembered(judge, train, pairs[asked])
        # With one word missing, a sum would quietly score the other word alone.
        return np.where(_all_known(judge.vectors, pairs["first"] + " " + pairs["second"], pipeline), result, np.nan)

    def entrant(self, model: Scorable) -> Scorable:
        """With no training text, whatever must be fitted on sentences is fitted on the test's, as TF-IDF is."""
        if not isinstance(model, PairModel) or self.train is not None:
            return model
        if self.level == "sentence" and isinstance(model, Composer) and not is_fitted(model):
            model = fitted(model, self.items.drop_duplicates(["first", "second"]))
            model.transductive = True
            return model
        return model._without_training_text()

    def words(self) -> list[str]:
        texts = distinct(self.items["first"], self.items["second"])
        if self.level == "word":
            return texts
        tokens = (token for text in texts for token in tokens_of(text, self._pipeline))
        return list(dict.fromkeys(filter(is_word, tokens)))

    def baseline_models(self) -> dict[str, Scorable]:
        if self.level != "sentence":
            return super().baseline_models()
        return {
            "word overlap": WordOverlap(self._pipeline),
            "tf-idf": self.entrant(TfIdf(pipeline=self._pipeline)),
            "character tf-idf": self.entrant(TfIdf(characters=True)),
        }

    def _members(self) -> np.ndarray:
        return members_of(self.items["first"], self.items["second"])


def fitted(judge: PairModel, train: pd.DataFrame | None) -> PairModel:
    """The judge itself, or a copy that has learned from the training pairs if it must."""
    train = _NO_PAIRS if train is None else train
    return judge._for_benchmark(train["first"].tolist(), train["second"].tolist(), train["gold"].to_numpy())


def _remembered(judge: PairModel, train: pd.DataFrame, pairs: pd.DataFrame) -> np.ndarray:
    columns = [train[name].tolist() for name in _NO_PAIRS]
    unique = pairs[["first", "second"]].drop_duplicates()
    asked = unique["first"].tolist(), unique["second"].tolist()

    def compute() -> pd.DataFrame:
        return pd.DataFrame({"similarity": np.asarray(fitted(judge, train).similarity(*asked), float)})

    known = judge._fingerprint()
    key = cache.key(known, columns, asked)
    answers = cache.table(key, "similarities of texts", compute) if known else compute()
    return answers["similarity"].to_numpy()[pairs.groupby(["first", "second"], sort=False).ngroup()]


def _all_known(vectors: KeyedVectors, phrases: pd.Series, pipeline: str) -> np.ndarray:
    numbers, texts = pd.factorize(phrases)
    split = [[token for token in tokens_of(text, pipeline) if is_word(token)] for text in texts]
    words = list({word for text in split for word in text})
    known = set(compress(words, is_known(embed(vectors, words))))
    return np.array(list(map(known.issuperset, split)), bool)[numbers]


def best_threshold(similarities: np.ndarray, labels: np.ndarray) -> float:
    """The cut that gets most labels right when everything above it is a yes."""
    known = ~np.isnan(similarities)
    levels, level_of = np.unique(similarities[known].astype(float), return_inverse=True)
    gain = np.bincount(level_of, np.where(labels[known] == 1, -1, 1), len(levels))  # from calling a level no
    cuts = np.concatenate([[-np.inf], (levels[:-1] + levels[1:]) / 2, levels[-1:]])
    return float(cuts[np.argmax(np.concatenate([[0], np.cumsum(gain)]))])


def threshold_of(model: Scorable, on_train: np.ndarray, train: pd.DataFrame) -> float:
    """The model's own threshold if it has one, and otherwise the best for its similarities `on_train`."""
    own = getattr(model, "threshold", None)
    return best_threshold(on_train, train["gold"].to_numpy()) if own is None else own


class RatedPairs(PairTask):
    """People gave each pair a number. Several ratings of one pair may be several items."""

    def outcomes(self, model: Scorable) -> dict[str, Outcome]:
        units = self.items.groupby(["first", "second"], sort=False).ngroup().to_numpy()
        outcome = Outcome(self.similarities(model), self.items["gold"].to_numpy(float), units, self._members())
        if self.level == "sentence":
            return {"spearman": outcome, "pearson": outcome}
        return {"spearman": outcome}


class LabelledPairs(PairTask):
    """Each pair is a yes (1) or a no (0). The threshold never sees the pairs that it is tested on."""

    def outcomes(self, model: Scorable) -> dict[str, Outcome]:
        table = self.verdicts(model)
        decided = self._outcome(table["verdict"].to_numpy())
        return {"accuracy": decided, "f1": decided, "auc": self._outcome(table["similarity"].to_numpy())}

    def _outcome(self, predicted: np.ndarray) -> Outcome:
        return Outcome(predicted, self.items["gold"].to_numpy(float), members=self._members())

    def verdicts(self, model: Scorable) -> pd.DataFrame:
        """The items with the model's similarity, its threshold and its verdict."""
        result = self.items.assign(similarity=np.nan, threshold=np.nan)
        for train, tested in self._splits():
            if (threshold := getattr(model, "threshold", None)) is None:
                on_train, on_test = self.train_and_test(model, train, self.items[tested])
                threshold = best_threshold(on_train, train["gold"].to_numpy())
            else:
                on_test = self.similarities(model, train, self.items[tested])
            result.loc[tested, "similarity"], result.loc[tested, "threshold"] = on_test, threshold
        above = (result["similarity"] > result["threshold"]).astype(float)
        return result.assign(verdict=above.where(result["similarity"].notna()))

    def train_and_test(self, model: Scorable, train: pd.DataFrame, test: pd.DataFrame) -> list[np.ndarray]:
        """The similarities of the training pairs and of the test pairs, from one fitting on the former."""
        both = pd.concat([train, test], ignore_index=True)
        return np.split(self.similarities(model, train, both), [len(train)])

    def _splits(self) -> list[tuple[pd.DataFrame, np.ndarray]]:
        """The training pairs and a mask of the items tested with them: cross-validation if there are none."""
        if self.train is not None:
            return [(self.train, np.ones(len(self.items), bool))]
        folds = np.random.default_rng(0).permutation(len(self.items)) % _FOLDS
        return [(self.items[folds != fold], folds == fold) for fold in np.unique(folds)]

    def baselines(self) -> dict[str, dict[str, Outcome]]:
        constant = {
            name: dict.fromkeys(["accuracy", "f1", "auc"], self._outcome(np.full(len(self.items), said)))
            for name, said in self.constant_answers().items()
        }
        return constant | super().baselines()

    def constant_answers(self) -> dict[str, float]:
        """Yes is the one to beat in F1, and the majority class in accuracy."""
        if self.items["gold"].mean() < 0.5:
            return {"always yes": 1.0, "always no": 0.0}
        return {"always yes": 1.0}

    def entrant(self, model: Scorable) -> Scorable:
        return model  # the other folds are its training text


class Choices(PairTask):
    """The rows of a `question` pair its stem with each option. The right one has gold 1."""

    def outcomes(self, model: Scorable) -> dict[str, Outcome]:
        rows = self.items.assign(similarity=self.similarities(model))
        answers = rows[rows["gold"] == 1].set_index("question")
        right = answers["similarity"]
        best_wrong = rows[rows["gold"] == 0].groupby("question")["similarity"].max()[right.index]
        complete = rows["similarity"].notna().groupby(rows["question"]).all()[right.index]
        won = (right > best_wrong).astype(float).where(complete)  # a tie is no answer, so it counts as wrong
        members = members_of(answers["first"], answers["second"])
        return {"accuracy": Outcome(won.to_numpy(), np.ones(len(won)), members=members)}


_USE_WEIGHT = 0.5  # beside the word's own vector


@dataclass(frozen=True, eq=False, repr=False)
class InContext(PairTask):
    """`first` and `second` are words. In `first_text` and `second_text`, they stand between <b> and </b>.

    A word in its text is its own vector plus half that of its use. With a `window` of 0, it is the word alone.
    """

    window: int = WINDOW

    def similarities(
        self, model: Scorable, train: pd.DataFrame | None = None, pairs: pd.DataFrame | None = None
    ) -> np.ndarray:
        vectors = self._word_vectors(model)
        pairs = self.items if pairs is None else pairs
        first, second = (unit(embed(vectors, pairs[side].tolist())) for side in ("first", "second"))
        is_covered = is_known(first) & is_known(second)
        if self.window:
            first = first + _USE_WEIGHT * self._uses(vectors, pairs["first_text"])
            second = second + _USE_WEIGHT * self._uses(vectors, pairs["second_text"])
        return np.where(is_covered, cosines(first, second), np.nan)

    def _uses(self, vectors: KeyedVectors, texts: pd.Series) -> np.ndarray:
        company = pd.DataFrame(
            [(row, *each) for row, text in enumerate(texts) for each in self._company(text)],
            columns=["row", "word", "weight"],
        )
        numbers, words = pd.factorize(company["word"])
        counts = sparse.csr_array((company["weight"], (company["row"], numbers)), (len(texts), len(words)))
        return unit(counts @ contributions(vectors, words.tolist()))

    def _company(self, text: str) -> list[tuple[str, float]]:
        """The words around the marked one in its sentence, with their weights. Spaces part all the tokens."""
        before, after = re.split("<b>.*</b>", text)
        left = re.split(r" [.?!] ", before)[-1].split()[::-1]
        right = re.split(r" [.?!] ", after)[0].split()
        weights = nearness(self.window)
        return [each for side in (left, right) for each in zip(filter(is_word, side), weights, strict=False)]

    def words(self) -> list[str]:
        texts = [*self.items["first_text"], *self.items["second_text"]]
        return list(dict.fromkeys(super().words() + [word for text in texts for word, _ in self._company(text)]))


class RatedInContext(InContext, RatedPairs):
    """People rated how alike the two words are, as these texts use them."""


class SameSense(InContext, LabelledPairs):
    """One word in two texts, where it has the same sense (1) or not (0)."""

    def _outcome(self, predicted: np.ndarray) -> Outcome:
        return Outcome(predicted, self.items["gold"].to_numpy(float), pd.factorize(self.items["first"])[0])


_NAMES = "John Mary Peter Susan David Anna Robert Helen Thomas Laura".split()
_NOUNS = "doctor teacher lawyer farmer soldier judge student driver artist neighbor dog horse".split()
_ADJECTIVES = ["young", "old", "tall", "angry", "quiet", "famous"]
_ENDINGS = ["", " yesterday", " in the garden", " after the meeting"]
_VERBS = {
    **{verb: verb for verb in ["followed", "praised", "helped", "attacked", "warned", "visited", "blamed", "watched"]},
    **{verb: verb for verb in ["laughed at", "shouted at", "looked after", "stared at"]},
    **{"saw": "seen", "chose": "chosen", "forgave": "forgiven", "beat": "beaten"},
}


def role_swaps(questions: int = 600, seed: int = 0) -> pd.DataFrame:
    """Two rows for each question: a sentence beside its passive (gold 1), and beside its reverse (gold 0)."""
    random = np.random.default_rng(seed)
    rows = []
    for question in range(questions):
        part = ["names", "nouns", "described nouns"][question % 3]
        doer, undergoer = random.choice(_NAMES if part == "names" else _NOUNS, 2, replace=False)
        if part != "names":
            first, second = random.choice(_ADJECTIVES, 2, replace=False) + " " if part != "nouns" else ("", "")
            doer, undergoer = f"the {first}{doer}", f"the {second}{undergoer}"
        verb, ending = str(random.choice(list(_VERBS))), random.choice(_ENDINGS)
        active, passive, swapped = (
            f"{text[0].upper()}{text[1:]}{ending}."
            for text in (
                f"{doer} {verb} {undergoer}",
                f"{undergoer} was {_VERBS[verb]} by {doer}",
                f"{undergoer} {verb} {doer}",
            )
        )
        rows += [(question, active, passive, 1.0, part), (question, active, swapped, 0.0, part)]
    return pd.DataFrame(rows, columns=["question", "first", "second", "gold", "part"])


class RoleSwaps(Choices):
    def entrant(self, model: Scorable) -> Scorable:
        """What learns from plain text, as TF-IDF does, learns from other generated sentences and not the test's."""
        if isinstance(model, Encoder) or (isinstance(model, Composer) and not is_fitted(model)):
            return fitted(model, role_swaps(seed=1))
        return model


def everyday_pairs() -> tuple[pd.DataFrame, pd.DataFrame]:
    """The test pairs and the training pairs. No sentence is in both."""
    lines = Path(__file__).with_name("everyday.txt").read_text(encoding="utf-8").splitlines()[1:]
    return _paired(lines[1::2]), _paired(lines[::2])


def _paired(lines: list[str]) -> pd.DataFrame:
    entries, rows = [line.split(" | ") for line in lines], []
    for at, (sentence, reworded, reordered, related, changed, change) in enumerate(entries):
        rows += [
            (sentence, reworded, 1.0, "other words"),
            (sentence, reordered, 1.0, "other order"),
            (sentence, entries[at - 1][0], 0.0, "unrelated"),
            (sentence, related, 0.0, "same topic"),
            (sentence, changed, 0.0, change),
        ]
    return pd.DataFrame(rows, columns=["first", "second", "gold", "part"])


def plain_pairs(name: str) -> LabelledPairs:
    """The benchmark "plain-pairs-dev", or "plain-pairs-test", whose thresholds are chosen on the other half."""
    if name == "plain-pairs-dev":
        return LabelledPairs(name, _half("dev"), "sentence")
    return LabelledPairs(name, _half("test"), "sentence", _half("dev"))


def _half(which: str) -> pd.DataFrame:
    path = Path(__file__).with_name(f"plain-{which}.tsv")
    rows = pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE, dtype=str, keep_default_na=False)
    return rows[["first", "second"]].assign(gold=rows["label"].astype(float), part=rows["kind"])
