"""Benchmarks of single texts: giving each a label, and finding those that a query asks for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from ..composition.baselines import Bilingual, TfIdf, encoded, is_fitted, lower_words
from ..composition.bm25 import BM25
from ..composition.composer import Composer
from ..machine.errors import InputError, blaming
from ..vectors.lookup import dense, is_known, row_products, unit
from .benchmark import Benchmark, Outcome, Scorable

_CELLS_AT_ONCE = 5_000_000


class TextTask(Benchmark):
    """It needs a vector for each text. Word vectors give their mean."""

    def words(self) -> list[str]:
        return list(dict.fromkeys(word for text in self._texts() for word in lower_words(text, self._pipeline)))

    def baseline_models(self) -> dict[str, Scorable]:
        return {"tf-idf": TfIdf(pipeline=self._pipeline), "character tf-idf": TfIdf(characters=True)}

    def _texts(self) -> list[str]:
        return self.items["text"].tolist()

    def _encoder(self, model: Scorable, fit_on: list[str] | None = None) -> Any:
        """If it must be fitted and there are texts to `fit_on`, a copy that has been."""
        encoder = Composer(model) if isinstance(model, KeyedVectors) else getattr(model, "transformer", model)
        if not hasattr(encoder, "transform"):
            raise InputError(f"The benchmark {self.name} scores vectors of single texts, not {type(model).__name__}.")
        if fit_on is None or is_fitted(encoder):
            return encoder
        with blaming("transformer", encoder, fit_on):
            return clone(encoder).fit(fit_on)


class LabelledTexts(TextTask):
    """How well a logistic regression on a model's vectors tells the labels, in five-fold cross-validation."""

    def outcomes(self, model: Scorable) -> dict[str, Outcome]:
        encoder = self._encoder(model)
        gold = self.items["gold"].to_numpy(float)
        classifier = make_pipeline(FunctionTransformer(unit), LogisticRegression(C=10, max_iter=1000))
        if is_fitted(encoder):
            predicted = cross_val_predict(classifier, encoded(encoder, self._texts()), gold)
        else:
            predicted = cross_val_predict(make_pipeline(encoder, classifier), self._texts(), gold)
        return {"accuracy": Outcome(predicted, gold)}

    def baselines(self) -> dict[str, dict[str, Outcome]]:
        gold = self.items["gold"].to_numpy(float)
        majority = Outcome(np.full(len(gold), self.items["gold"].mode().iloc[0], float), gold)
        return {"majority class": {"accuracy": majority}} | super().baselines()


@dataclass(frozen=True, eq=False, repr=False)
class FewExamples(TextTask):
    """A text gets the class whose centroid is nearest, given ten examples of each class from `train`.

    Which ten matters, so an item's score is the share of ten draws in which it is right. All models get the same draws.
    """

    train: pd.DataFrame  # text and gold, as the items have
    _EXAMPLES: ClassVar = 10
    _DRAWS: ClassVar = 10

    def outcomes(self, model: Scorable) -> dict[str, Outcome]:
        encoder = self._encoder(model, fit_on=self.train["text"].tolist())
        draws = [self._examples(seed) for seed in range(self._DRAWS)]
        used = np.unique(np.concatenate(draws))
        examples = unit(encoded(encoder, self.train["text"].iloc[used].tolist()))
        tested = unit(encoded(encoder, self._texts()))
        right = np.zeros(len(self.items))
        for draw in draws:
            class_of, classes = pd.factorize(self.train["gold"].iloc[draw])
            shares = 1 / np.bincount(class_of)[class_of]
            averaging = sparse.csr_array((shares, (class_of, np.searchsorted(used, draw))), (len(classes), len(used)))
            centroids = averaging @ examples
            # The squared distance, less the text's own squared length, which is the same for every class.
            distances = row_products(centroids, centroids) - 2 * dense(tested @ centroids.T)
            right += classes[distances.argmin(axis=1)] == self.items["gold"].to_numpy()
        credit = np.where(is_known(tested), right / self._DRAWS, np.nan)
        return {"accuracy": Outcome(credit, np.ones(len(credit)))}

    def _examples(self, seed: int) -> np.ndarray:
        """The places in `train` of one draw."""
        shuffled = self.train.reset_index(drop=True).sample(frac=1, random_state=seed)
        return shuffled.groupby("gold").head(self._EXAMPLES).index.to_numpy()


@dataclass(frozen=True, eq=False, repr=False)
class Retrieval(TextTask):
    """Rank all `documents` for each query, by the cosine. The score is nDCG@10, and each query is one item of it.

    `items` are judgments: a `query`'s text, a `document`'s label in the index of `documents`, and its gain, `gold`.
    A document with no judgment has a gain of 0. What must be fitted is fitted on the documents, as an index is.
    """

    documents: pd.Series
    _METRIC: ClassVar = "ndcg@10"
    _DEPTH: ClassVar = 10

    def queries(self) -> list[str]:
        """Those that have a relevant document."""
        return self.items.loc[self.items["gold"] > 0, "query"].unique().tolist()

    def outcomes(self, model: Scorable) -> dict[str, Outcome]:
        texts = self.documents.tolist()
        if not isinstance(model, Bilingual):
            encoder = self._encoder(model, fit_on=texts)
            model = Bilingual(encoder, encoder)
        queries, documents = map(unit, model.rows(self.queries(), texts))
        scores = self.ranking_scores(lambda asked: dense(queries[asked] @ documents.T))
        return {self._METRIC: Outcome(np.where(is_known(queries), scores, np.nan), np.ones(len(scores)))}

    def baselines(self) -> dict[str, dict[str, Outcome]]:
        index = BM25(self.documents.tolist(), self._pipeline)
        queries = self.queries()
        scores = self.ranking_scores(lambda asked: index.scores(queries[asked]))
        return {"bm25": {self._METRIC: Outcome(scores, np.ones(len(scores)))}} | super().baselines()

    def ranking_scores(self, matches: Callable[[slice], np.ndarray]) -> np.ndarray:
        """Each query's nDCG. For a slice of `queries()`, `matches` gives a row each and a column per document."""
        gains = self._gains()
        discounts = 1 / np.log2(2 + np.arange(min(self._DEPTH, len(self.documents))))
        # Ties fall in a random order, since a file may well list the relevant documents first.
        shuffled = np.random.default_rng(0).permutation(len(self.documents))
        step = max(1, _CELLS_AT_ONCE // len(self.documents))
        scores = []
        for start in range(0, gains.shape[0], step):
            asked = slice(start, start + step)
            wanted = gains[asked].toarray()
            ranked = shuffled[np.argsort(-matches(asked)[:, shuffled], axis=1, kind="stable")[:, : len(discounts)]]
            ideal = -np.sort(-wanted, axis=1)[:, : len(discounts)]
            scores.append(np.take_along_axis(wanted, ranked, axis=1) @ discounts / (ideal @ discounts))
        return np.concatenate(scores)

    def _gains(self) -> sparse.csr_array:
        """Queries by documents. A document that was judged twice for a query has the mean."""
        queries = pd.Index(self.queries())
        if queries.empty:
            raise InputError(f"No query of {self.name} has a relevant document.")
        judged = self.items[self.items["query"].isin(queries)].groupby(["query", "document"], as_index=False)
        judged = judged["gold"].mean()
        columns = self.documents.index.get_indexer(judged["document"])
        if (columns < 0).any():
            missing = judged["document"][columns < 0].iloc[0]
            raise InputError(f"{self.name} judges the document {missing}, which is not among its documents.")
        cells = queries.get_indexer(judged["query"]), columns
        return sparse.csr_array((judged["gold"].clip(0), cells), (len(queries), len(self.documents)), float)

    def _texts(self) -> list[str]:
        return self.queries() + self.documents.tolist()


class Translations(Retrieval):
    """Is a sentence's translation found first, among the translations of all?"""

    _METRIC: ClassVar = "accuracy"
    _DEPTH: ClassVar = 1
