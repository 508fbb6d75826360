"""Benchmarks of single texts: giving each a label, and finding those that a query asks for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import gen_batches

from ..composition.bm25 import BM25
from ..machine.errors import InputError
from ..vectors.lookup import dense, is_known, row_products, unit
from .benchmark import Benchmark
from .intervals import Outcome, credit
from .models import Bilingual, as_encoder, encoded, fitted, is_fitted, tf_idf_baselines

_EXAMPLES = 10
_DRAWS = 10
_CELLS_AT_ONCE = 5_000_000


class TextTask(Benchmark):
    """It needs a vector for each text."""

    def baselines(self) -> dict[str, Any]:
        return tf_idf_baselines(self._pipeline)

    def _encoder(self, model: Any) -> Any:
        if not hasattr(encoder := as_encoder(model), "transform"):
            raise InputError(f"The benchmark {self.name} scores vectors of single texts, not {type(model).__name__}.")
        return encoder


class LabelledTexts(TextTask):
    """How well a logistic regression on a model's vectors tells the labels, in five-fold cross-validation."""

    def outcomes(self, model: Any) -> dict[str, Outcome]:
        encoder, texts = self._encoder(model), self.items["text"].tolist()
        gold = self.items["gold"].to_numpy(float)
        classifier = make_pipeline(FunctionTransformer(unit), LogisticRegression(C=10, max_iter=1000))
        if is_fitted(encoder):
            predicted = cross_val_predict(classifier, encoded(encoder, texts), gold)
        else:
            predicted = cross_val_predict(make_pipeline(encoder, classifier), texts, gold)
        return {"accuracy": Outcome(predicted, gold)}

    def baselines(self) -> dict[str, Any]:
        gold = self.items["gold"]
        majority = Outcome(np.full(len(gold), gold.mode().iloc[0], float), gold.to_numpy(float))
        return {"majority class": {"accuracy": majority}} | super().baselines()


@dataclass(frozen=True, eq=False, repr=False)
class FewExamples(TextTask):
    """A text gets the class whose centroid is nearest, given ten examples of each class from `train`.

    Which ten matters, so an item's score is the share of ten draws in which it is right. All models get the same draws.
    """

    train: pd.DataFrame  # text and gold, as the items have

    def outcomes(self, model: Any) -> dict[str, Outcome]:
        encoder = fitted(self._encoder(model), self.train["text"].tolist())
        draws = [self._examples(seed) for seed in range(_DRAWS)]
        used = np.unique(np.concatenate(draws))
        examples = unit(encoded(encoder, self.train["text"].iloc[used]))
        tested = unit(encoded(encoder, self.items["text"]))
        right = np.zeros(len(self.items))
        for draw in draws:
            class_of, classes = pd.factorize(self.train["gold"].iloc[draw])
            shares = 1 / np.bincount(class_of)[class_of]
            centroids = sparse.csr_array((shares, (class_of, used.searchsorted(draw))), (len(classes), len(used)))
            centroids = centroids @ examples
            # The squared distance, less the text's own squared length, which is the same for every class.
            distances = row_products(centroids, centroids) - 2 * dense(tested @ centroids.T)
            right += classes[distances.argmin(axis=1)] == self.items["gold"].to_numpy()
        return {"accuracy": credit(np.where(is_known(tested), right / _DRAWS, np.nan))}

    def _examples(self, seed: int) -> np.ndarray:
        """The places in `train` of one draw."""
        shuffled = self.train.reset_index(drop=True).sample(frac=1, random_state=seed)
        return shuffled.groupby("gold").head(_EXAMPLES).index.to_numpy()


@dataclass(frozen=True, eq=False, repr=False)
class Retrieval(TextTask):
    """Rank all `documents` for each query, by the cosine. The score is nDCG@10, and each query is one item of it.

    `items` are judgments: a `query`'s text, a `document`'s label in the index of `documents`, and its gain, `gold`.
    A document with no judgment has a gain of 0. What must be fitted is fitted on the documents, as an index is.
    """

    documents: pd.Series
    _METRIC: ClassVar = "ndcg@10"
    _DEPTH: ClassVar = 10
    _ENCODINGS: ClassVar = "encode_queries", "encode_documents"  # a transformer may have a prompt for each

    def queries(self) -> list[str]:
        """Those that have a relevant document."""
        return self.items.loc[self.items["gold"] > 0, "query"].unique().tolist()

    def outcomes(self, model: Any) -> dict[str, Outcome]:
        sides = self.queries(), self.documents.tolist()
        if isinstance(model, Bilingual):
            queries, documents = map(unit, model.rows(*sides))
        else:
            encoder = fitted(self._encoder(model), sides[1])
            queries, documents = (unit(encoded(encoder, *side)) for side in zip(sides, self._ENCODINGS, strict=True))
        scores = self.ranking_scores(lambda asked: dense(queries[asked] @ documents.T))
        return {self._METRIC: credit(np.where(is_known(queries), scores, np.nan))}

    def baselines(self) -> dict[str, Any]:
        index, queries = BM25(self.documents.tolist(), self._pipeline), self.queries()
        scores = self.ranking_scores(lambda asked: index.scores(queries[asked]))
        return {"bm25": {self._METRIC: credit(scores)}} | super().baselines()

    def ranking_scores(self, matches: Callable[[slice], np.ndarray]) -> np.ndarray:
        """Each query's nDCG. For a slice of `queries()`, `matches` gives a row each and a column per document."""
        gains = self._gains()
        discounts = 1 / np.log2(2 + np.arange(len(self.documents))[: self._DEPTH])
        # Ties fall in a random order, since a file may well list the relevant documents first.
        shuffled = np.random.default_rng(0).permutation(len(self.documents))
        scores = []
        for asked in gen_batches(gains.shape[0], 1 + _CELLS_AT_ONCE // len(self.documents)):
            wanted = gains[asked].toarray()
            ranked = shuffled[np.argsort(-matches(asked)[:, shuffled], axis=1, kind="stable")[:, : self._DEPTH]]
            ideal = -np.sort(-wanted, axis=1)[:, : self._DEPTH]
            scores.append(np.take_along_axis(wanted, ranked, axis=1) @ discounts / (ideal @ discounts))
        return np.concatenate(scores)

    def _gains(self) -> sparse.csr_array:
        """Queries by documents. A document that was judged twice for a query has the mean."""
        queries = pd.Index(self.queries())
        judged = self.items[self.items["query"].isin(queries)]
        judged = judged.groupby(["query", "document"], as_index=False)["gold"].mean()
        columns = self.documents.index.get_indexer(judged["document"])
        if (columns < 0).any():
            missing = judged["document"][columns.argmin()]
            raise InputError(f"{self.name} judges the document {missing}, which is not among its documents.")
        cells = queries.get_indexer(judged["query"]), columns
        return sparse.csr_array((judged["gold"].clip(0), cells), (len(queries), len(self.documents)), float)


class Translations(Retrieval):
    """Is a sentence's translation found first, among the translations of all?"""

    _METRIC: ClassVar = "accuracy"
    _DEPTH: ClassVar = 1
    _ENCODINGS: ClassVar = "transform", "transform"
