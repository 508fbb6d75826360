"""Benchmarks that show a model two words, phrases or sentences and ask how alike they are."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors

from .. import cache
from ..compose.composer import Composer
from ..compose.pair_model import PairModel
from ..corpora.tokens import is_word, tokens_of
from ..detectors.encoders import TfIdf, is_fitted, lower_words
from ..detectors.models import WordOverlap
from ..vectors.lookup import cosines, embed, is_known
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
    key = cache.key(known, columns, asked, revision=0)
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
