"""Benchmarks of word vectors that are not pairs: categories, selectional preference and analogies."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, ward
from scipy.spatial.distance import pdist, squareform

from ..contexts.dependency import Dependency, marked_as
from ..corpora.corpus import Corpus
from ..corpora.parsing import parse_of
from ..machine import cache
from ..machine.jobs import progress
from ..vectors.kinds import keyed
from ..vectors.lookup import cosines, dense, embed, is_known, rows_of, unit
from ..vectors.provenance import zipf_counts
from .benchmark import Benchmark, members_of
from .intervals import Outcome, credit
from .wordnet import lemma

_TYPICAL = 20
_SLOTS = {  # the labels that count, and the parts of speech of the predicate and of the filler
    "nsubj": ({"nsubj"}, "v", "n"),
    "dobj": ({"dobj", "obj", "nsubjpass"}, "v", "n"),
    "amod": ({"amod"}, "n", "a"),
}
_CANDIDATES = 300_000  # the commonest words, as in gensim
_CELLS_AT_ONCE = 30_000_000
_CLUSTERINGS, _SHARE_CLUSTERED = 20, 0.9


class Categories(Benchmark):
    """Cluster the words into as many groups as there are categories, and see how pure the groups are."""

    def outcomes(self, model: Any) -> dict[str, Outcome]:
        matrix = unit(embed(self._word_vectors(model), self.items["word"].tolist()))
        gold = pd.factorize(self.items["category"])[0]
        known = np.flatnonzero(is_known(matrix))
        predicted = np.full(len(gold), np.nan)
        if len(known) < 2:
            return {"purity": Outcome(predicted, gold)}
        # Rows of cosines have the vectors' geometry at a fraction of the width.
        values, directions = np.linalg.eigh(dense(matrix[known] @ matrix[known].T))
        distances = squareform(pdist(directions * np.sqrt(values.clip(0))))
        predicted[known] = _predicted_categories(distances, gold[known])
        return {"purity": Outcome(predicted, gold, luck=_luck_of_clustering(distances, gold[known]))}


def _predicted_categories(distances: np.ndarray, categories: np.ndarray) -> np.ndarray:
    """For each word, the commonest category of its cluster. Ward's method has no seed."""
    clusters = fcluster(ward(squareform(distances, checks=False)), len(set(categories)), "maxclust")
    counts = np.zeros((clusters.max() + 1, categories.max() + 1), int)
    np.add.at(counts, (clusters, categories), 1)
    return counts.argmax(axis=1)[clusters]


def _luck_of_clustering(distances: np.ndarray, categories: np.ndarray) -> float:
    """The variance of what the same words gain in purity when they are clustered without a few of the others."""
    right = _predicted_categories(distances, categories) == categories
    random = np.random.default_rng(0)
    gains = []
    for _ in range(_CLUSTERINGS):
        some = random.permutation(len(right))[: max(2, round(_SHARE_CLUSTERED * len(right)))]
        again = _predicted_categories(distances[np.ix_(some, some)], categories[some]) == categories[some]
        gains.append(again.mean() - right[some].mean())
    return float(np.var(gains, ddof=1))


def slot_fillers(corpus: Corpus, relation: str, predicates: list[str]) -> pd.DataFrame:
    """The lemmas seen in each predicate's slot, with counts. The 20 with the highest LMI are `typical`."""
    key = cache.key("fillers", corpus.fingerprint, Dependency().prepare(corpus), relation, predicates)
    return cache.table(key, f"{corpus.name}: fillers of slots", lambda: _count(corpus, relation, predicates))


def _count(corpus: Corpus, relation: str, predicates: list[str]) -> pd.DataFrame:
    labels, predicate_kind, filler_kind = _SLOTS[relation]
    spellings, found = corpus.spellings(lowercase=True), []
    for shard in progress("Finding fillers", corpus.shards):
        parse, words = parse_of(shard), spellings.of(shard)[shard.tokens()]
        content = marked_as(parse, parse.tags, {"NN", "NNS", "JJ", "NOUN", "ADJ"})  # no pronouns or names
        fillers = np.flatnonzero(marked_as(parse, parse.labels, labels) & content)
        found.append(np.column_stack([words[parse.heads[fillers]], words[fillers]]))
    pairs = pd.DataFrame(np.concatenate(found), columns=["predicate", "filler"])
    for column, kind in (("predicate", predicate_kind), ("filler", filler_kind)):
        pairs[column] = pairs[column].map({word: lemma(spellings.names[word], kind) for word in pairs[column].unique()})

    table = pairs.value_counts().sort_index().reset_index()
    count = table["count"]
    expected = count.groupby(table["predicate"]).transform("sum") * count.groupby(table["filler"]).transform("sum")
    lmi = count * np.log(count * count.sum() / expected)
    table["typical"] = lmi.groupby(table["predicate"]).rank(ascending=False, method="first") <= _TYPICAL
    return table[table["predicate"].isin(predicates)].reset_index(drop=True)


@dataclass(frozen=True, eq=False, repr=False)
class Preferences(Benchmark):
    """How well a word fits a slot, by its cosine to the mean of the slot's typical fillers in a corpus."""

    fillers: pd.DataFrame  # predicate, filler, count, typical

    def outcomes(self, model: Any) -> dict[str, Outcome]:
        vectors, typical = self._word_vectors(model), self.fillers.query("typical").reset_index(drop=True)
        cells = self.items.reset_index(names="item").merge(typical.reset_index(), on="predicate")
        cells = cells[cells["argument"] != cells["filler"]]  # a word must not vouch for itself
        chosen = sparse.csr_array(
            (np.ones(len(cells)), (cells["item"], cells["index"])), (len(self.items), len(typical))
        )
        prototypes = chosen @ unit(embed(vectors, typical["filler"].tolist()))
        predicted = cosines(embed(vectors, self.items["argument"].tolist()), prototypes)
        return self._outcomes(predicted)

    def _outcomes(self, predicted: np.ndarray) -> dict[str, Outcome]:
        members = members_of(self.items["predicate"], self.items["argument"])
        return {"spearman": Outcome(predicted, self.items["gold"].to_numpy(float), members=members)}

    def baselines(self) -> dict[str, Any]:
        seen = self.items.merge(self.fillers.rename(columns={"filler": "argument"}), "left")
        return {"times seen": self._outcomes(seen["count"].fillna(0).to_numpy(float))}


# Each ranks the candidates by their cosines to a, b and c, given those of c to a and to b.
FORMULAS: dict[str, Callable[..., np.ndarray]] = {
    "3cosadd": lambda a, b, c, ac, bc: b - a + c,
    # The cosine of b - a and d - c, and then gensim's 3CosMul, each up to a constant.
    "direction": lambda a, b, c, ac, bc: (b - a - bc + ac) / np.sqrt((2 - 2 * c).clip(1e-6)),
    "3cosmul": lambda a, b, c, ac, bc: (1 + b) * (1 + c) / (1 + a + 2e-6),
}


@dataclass(frozen=True, eq=False, repr=False)
class Analogies(Benchmark):
    """a is to b as c is to d. A question counts if all four words are known; a, b and c are never answers."""

    formula: str = "3cosadd"

    def outcomes(self, model: Any) -> dict[str, Outcome]:
        vectors = self._word_vectors(model)
        answers, wanted = pd.Series(self.solve(vectors), self.items.index), rows_of(vectors, self.items["d"].tolist())
        right = answers.str.lower() == self.items["d"].str.lower()
        covered = (answers != "") & (wanted >= 0) & (wanted < _CANDIDATES)
        members = members_of(self._word_pairs("a", "b"), self._word_pairs("c", "d"))
        return {"accuracy": credit(np.where(covered, right, np.nan), members)}

    def _word_pairs(self, left: str, right: str) -> pd.Series:
        """Thousands of questions may be made of a few hundred pairs, in either order."""
        return pd.Series([" ".join(sorted(pair)) for pair in zip(self.items[left], self.items[right], strict=True)])

    def baselines(self) -> dict[str, Any]:
        words = list(dict.fromkeys(word.lower() for word in self.words()))
        noise = np.random.default_rng(0).standard_normal((len(words), 20))
        return {"random vectors": keyed(words, noise, zipf_counts(len(words)))}

    def solve(self, vectors: KeyedVectors) -> np.ndarray:
        """The model's answer to each question, or "" where it does not know a, b or c."""
        formula = FORMULAS[self.formula]
        rows = np.column_stack([rows_of(vectors, self.items[column].tolist()) for column in "abc"])
        known = np.flatnonzero(((rows >= 0) & (rows < _CANDIDATES)).all(axis=1))
        candidates = unit(vectors.vectors[:_CANDIDATES])
        names = np.array(vectors.index_to_key[:_CANDIDATES], object)
        folded = pd.factorize(pd.Series(names).str.lower())[0]  # "King" is no new answer to a question about "king"
        answers = np.full(len(rows), "", object)
        # A batch has few distinct words, so their cosines to the candidates are worked out once.
        for batch in progress("Solving analogies", _batches(known, rows, len(names))):
            words, local = np.unique(rows[batch], return_inverse=True)
            table = dense(candidates[words] @ candidates.T)
            same = [np.flatnonzero(folded == folded[word]) for word in words]
            for question, (a, b, c) in zip(batch, local.reshape(-1, 3), strict=True):
                scores = formula(table[a], table[b], table[c], table[a, words[c]], table[b, words[c]])
                scores[same[a]] = scores[same[b]] = scores[same[c]] = -np.inf
                answers[question] = names[scores.argmax()]
        return answers


def _batches(questions: np.ndarray, rows: np.ndarray, candidates: int) -> list[np.ndarray]:
    if len(questions) < 2 or len(np.unique(rows[questions])) * candidates <= _CELLS_AT_ONCE:
        return [questions]
    return [part for half in np.array_split(questions, 2) for part in _batches(half, rows, candidates)]
