"""À la carte embeddings (Khodak et al. 2018): from the words around some uses to a vector like the word's own."""

import numpy as np
from gensim.models import KeyedVectors

from ..vectors.lookup import dense, is_known, row_products, unit
from ..vectors.surroundings import contributions
from .concordance import Concordance, Matches
from .neighbours import highest

_FEWEST_TO_LEARN_FROM, _FEWEST_FOR_A_LENGTH, _FEWEST_TO_SHOW = 10, 50, 5  # uses
_PENALTY = 0.5
_WORDS_AT_ONCE = 1_000_000  # of the windows, which keeps memory flat
_CANDIDATES = 60


class ALaCarte:
    """A regression learns to get from a common word's company to its own vector. It never sees the groups."""

    def __init__(self, concordance: Concordance, vectors: KeyedVectors, window: int) -> None:
        self._concordance = concordance
        self._window = window
        counts = concordance.counts
        rows = dense(contributions(vectors, concordance.vocabulary.tolist()))
        self._table = ((rows - counts @ rows / counts.sum()) / (2 * window)).astype(np.float32)
        is_ending = concordance.vocabulary.str.match("n?['’]")  # such as 'd and n't, which tell a reader nothing
        self._shown = np.flatnonzero((counts >= _FEWEST_TO_SHOW) & is_known(rows) & ~is_ending)
        self._shown_rows = unit(rows[self._shown])

        common = np.flatnonzero(counts >= _FEWEST_TO_LEARN_FROM)
        places = np.flatnonzero(np.isin(concordance.word_at, common))
        places = places[np.argsort(concordance.word_at[places], kind="stable")]
        company = self.means(Matches(places, np.ones_like(places)), np.repeat(np.arange(len(common)), counts[common]))
        has_vector = is_known(rows[common])
        if has_vector.sum() >= rows.shape[1] / 2:
            weighted = company * (np.log1p(counts[common]) * has_vector)[:, None]
            squares = weighted.T @ company
            ridge = _PENALTY * np.trace(squares) / len(squares) * np.eye(len(squares))
            transform = np.linalg.solve(squares + ridge, weighted.T @ unit(rows[common]))
            self._table = self._table @ transform.astype(np.float32)
            company = company @ transform
        self._lengths = np.zeros(len(counts))
        self._lengths[common] = row_products(company, company)
        steady = self._lengths[counts >= _FEWEST_FOR_A_LENGTH]
        self._least_scale = float(np.median(steady)) / 2 if len(steady) else 0.0

    def means(self, matches: Matches, owners: np.ndarray) -> np.ndarray:
        """The mean vector of the uses that share an owner. Owners are numbered from 0 with no gaps."""
        counts = np.bincount(owners)
        sums = np.zeros((len(counts), self._table.shape[1]))
        step = _WORDS_AT_ONCE // (2 * self._window)
        for start in range(0, len(owners), step):
            some = slice(start, start + step)
            present, numbers = np.unique(owners[some], return_inverse=True)
            sums[present] += self._concordance.company(matches.only(some), self._window, numbers) @ self._table
        return sums / counts[:, None]

    def scale(self, matches: Matches) -> float:
        """The squared length of the mean use, or half of a typical word's if that is more.

        *The* goes with everything, so its mean use is next to nothing, and any difference would look large beside it.
        """
        mean = self.means(matches, np.zeros_like(matches.places))[0]
        return max(float(mean @ mean), self._least_scale) or 1.0

    def scale_of_word(self, word: int) -> float:
        """The same for all the uses of a common word, which are already summed."""
        return max(float(self._lengths[word]), self._least_scale) or 1.0

    def near(self, own: np.ndarray, others: np.ndarray, without: np.ndarray, count: int) -> list[str]:
        """Of the words near one mean use, those that are furthest from another. `without` numbers words to skip."""
        cosines = self._shown_rows @ own.astype(np.float32)
        cosines[np.isin(self._shown, without)] = -np.inf
        nearest = highest(cosines, _CANDIDATES)
        best = nearest[np.argsort(self._shown_rows[nearest] @ (others - own))[:count]]
        return self._concordance.vocabulary[self._shown[best]].tolist()
