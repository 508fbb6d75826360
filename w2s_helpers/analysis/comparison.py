"""Measure how far a word's uses differ between groups, and how far those of words as common as it do."""

from collections.abc import Sequence

import numpy as np
from gensim.models import KeyedVectors
from scipy.sparse.csgraph import connected_components

from .a_la_carte import ALaCarte
from .concordance import Concordance, Matches
from .distance import Cells, Distance, Verdict
from .text_rows import GroupedRows
from .uses import require_known_words

FEWEST_USES, FEWEST_UNITS = 10, 3  # in each group
_MOST_CELLS, _FEWEST_BUNDLES = 200, 16
_FEWEST_PEERS = 20


class Comparison:
    """Groups are given by their numbers, and words of the vocabulary too."""

    def __init__(self, rows: GroupedRows, vectors: KeyedVectors, window: int, pipeline: str, seed: int) -> None:
        self.rows = rows
        self.concordance = Concordance(rows.texts, pipeline, rows.continues())
        require_known_words(self.concordance, vectors)
        self.embedding = ALaCarte(self.concordance, vectors, window)
        self._units = np.random.default_rng(seed).permutation(rows.units.max() + 1)[rows.units]

        vocabulary, count = self.concordance.vocabulary, len(rows.names)
        pairs = self.concordance.word_at * count + rows.groups[self.concordance.text_at]
        self._counts = np.bincount(pairs, minlength=len(vocabulary) * count).reshape(-1, count)
        self._is_word = np.array([_is_a_word(word) for word in vocabulary])
        self._common: dict[tuple[int, ...], np.ndarray] = {}
        self._differences: dict[tuple[int, tuple[int, ...]], float] = {}

    def texts(self, matches: Matches) -> np.ndarray:
        return self.concordance.text_at[matches.places]

    def groups(self, matches: Matches) -> np.ndarray:
        return self.rows.groups[self.texts(matches)]

    def comparable(self, matches: Matches, groups: Sequence[int]) -> tuple[Matches, tuple[int, ...]]:
        """Those of the groups that use the word enough, in strata that they share, and those uses."""
        while len(groups) > 1:
            matches = matches.only(np.isin(self.groups(matches), groups))
            texts, uses = np.unique(self.texts(matches), return_counts=True)
            counts = np.zeros((len(self.rows.names), self.rows.strata.max() + 1), int)
            np.add.at(counts, (self.rows.groups[texts], self.rows.strata[texts]), uses)
            is_shared = (counts > 0).sum(axis=0) > 1
            texts = texts[is_shared[self.rows.strata[texts]]]
            enough = [
                group
                for group in groups
                if counts[group, is_shared].sum() >= FEWEST_USES
                and len(np.unique(self._units[texts[self.rows.groups[texts] == group]])) >= FEWEST_UNITS
            ]
            if len(enough) == len(groups):
                if len(groups) > 2 and connected_components(counts[enough] @ counts[enough].T > 0)[0] > 1:
                    break  # no chain of shared strata links them all
                return matches.only(is_shared[self.rows.strata[self.texts(matches)]]), tuple(groups)
            groups = enough
        return matches, ()

    def verdict(self, matches: Matches, scale: float) -> Verdict:
        """For uses that `comparable` has passed."""
        return self._distance(matches, scale).verdict()

    def _distance(self, matches: Matches, scale: float) -> Distance:
        texts, text_of = np.unique(self.texts(matches), return_inverse=True)
        groups, strata = _renumbered(self.rows.groups[texts]), _renumbered(self.rows.strata[texts])
        kinds = _renumbered(groups * len(texts) + strata)
        units = _bundled(_renumbered(self._units[texts]), groups, kinds)
        _, first, cell_of = np.unique(units * len(texts) + kinds, return_index=True, return_inverse=True)
        owners = cell_of[text_of]
        means = self.embedding.means(matches, owners) / np.sqrt(scale)
        return Distance(Cells(means, np.bincount(owners), units[first], groups[first], strata[first]))

    def common_words(self, groups: tuple[int, ...]) -> np.ndarray:
        """The words that each of these groups uses often enough."""
        if groups not in self._common:
            self._common[groups] = np.flatnonzero((self._counts[:, groups] >= FEWEST_USES).all(axis=1) & self._is_word)
        return self._common[groups]

    def remember(self, word: int, groups: tuple[int, ...], difference: float) -> None:
        """Spare `peers` the work of measuring this word again."""
        self._differences[word, groups] = difference

    def peers(self, matches: Matches, groups: tuple[int, ...], count: int) -> np.ndarray:
        """The differences, between the same groups, of up to `count` other words that are about as common."""
        words = self.common_words(groups)
        words = words[~np.isin(words, self.concordance.word_at[matches.places[matches.lengths == 1]])]
        # The noise in a difference goes with the sum of one over each group's count.
        own = np.bincount(self.groups(matches), minlength=len(self.rows.names))[list(groups)]
        gaps = np.abs(np.log((1 / self._counts[np.ix_(words, groups)]).sum(axis=1) / (1 / own).sum()))
        count = min(count, max(_FEWEST_PEERS, len(words) // 5))
        found = np.array([self._difference(word, groups) for word in words[np.argsort(gaps, kind="stable")[:count]]])
        found = found[~np.isnan(found)]
        return found if len(found) >= _FEWEST_PEERS / 2 else np.empty(0)

    def _difference(self, word: int, groups: tuple[int, ...]) -> float:
        if (word, groups) not in self._differences:
            matches, judged = self.comparable(self.concordance.of_word(word), groups)
            found = self._distance(matches, self.embedding.scale_of_word(word)).estimate if judged == groups else np.nan
            self.remember(word, groups, found)
        return self._differences[word, groups]


def _is_a_word(token: str) -> bool:
    """Numbers are not, nor are endings such as 's, nor the single letters of initials and lists."""
    return token[:1].isalpha() and not (len(token) == 1 and token.isascii())


def _renumbered(numbers: np.ndarray) -> np.ndarray:
    return np.unique(numbers, return_inverse=True)[1]


def _bundled(units: np.ndarray, groups: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """Deal many units into fewer, which are as independent, since the work grows with the square of their number.

    Each argument has a number for each text, and `kinds` numbers the combinations of a group and a stratum.
    """
    bundles = max(_FEWEST_BUNDLES, _MOST_CELLS // (kinds.max() + 1))
    if units.max() < bundles or len(np.unique(units * len(units) + kinds)) <= _MOST_CELLS:
        return units
    # Dealing group by group spreads even the smallest over as many bundles as it has units.
    sizes = np.bincount(np.unique(groups * len(units) + units) // len(units))
    smallest_group = np.full(units.max() + 1, len(sizes))
    np.minimum.at(smallest_group, units, np.argsort(np.argsort(sizes))[groups])
    return (np.argsort(np.argsort(smallest_group, kind="stable")) % bundles)[units]
