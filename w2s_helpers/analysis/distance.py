"""The squared distance between groups' mean vectors, with a test and an interval that allow for unequal noise.

The data are *cells*: the mean of the vectors that share a unit (a document or an author), a group and a stratum. Units
are independent, and nothing is assumed of how noisy each one is. A noisy mean is too long on average, and all of that
excess lies in the products of a unit with itself. So the estimate is a weighted sum of the products between different
units, as in Chen and Qin (2010). Where the groups are alike, each product is as likely to be negative as positive, and
the test asks how the sum would vary if each unit's sign were flipped at random.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse, special

_LARGEST_SHARE = 0.35  # of a group's weight in one unit, whose noise could not otherwise be told from the group's mean
_BORROWED_PAIRS = 6
_MOST_ROUNDS, _TOLERANCE = 200, 1e-4


class Cells(NamedTuple):
    """A row for each cell. Units, groups and strata are numbered from 0 with no gaps."""

    means: np.ndarray
    counts: np.ndarray
    units: np.ndarray
    groups: np.ndarray
    strata: np.ndarray


class Verdict(NamedTuple):
    difference: float
    low: float
    high: float
    chance: float  # exceeded one time in twenty where the groups are alike
    p: float


class Distance:
    """The mean squared distance between two groups, with the strata held fixed by weighted least squares."""

    def __init__(self, cells: Cells) -> None:
        self._units = cells.units
        roots = np.sqrt(_weights(cells))[:, None]
        strata = _indicators(cells.strata) * roots
        strata /= np.linalg.norm(strata, axis=0)
        groups = _indicators(cells.groups) * roots
        groups -= strata @ (strata.T @ groups)
        left, sizes, _ = np.linalg.svd(groups, full_matrices=False)
        rank = groups.shape[1] - 1
        self._strata = strata
        self._model = np.hstack([strata, left[:, :rank]])
        self._rows = cells.means * roots
        self._rows -= strata @ (strata.T @ self._rows)
        # Times the rows, these give each group's effect, scaled so that their squares add up to the distance.
        self._effects = np.sqrt(2 / rank) * np.linalg.pinv(groups, rtol=sizes[rank - 1] / sizes[0] / 2)
        self._same_unit = cells.units[:, None] == cells.units
        self._products = self._rows @ self._rows.T
        self._coefficients = self._between_units(self._effects.T @ self._effects, self._model)
        self.estimate = float(np.vdot(self._coefficients, self._products))

    def _between_units(self, matrix: np.ndarray, basis: np.ndarray) -> np.ndarray:
        """The nearest matrix with zeros where a unit meets itself, and the same products with `basis`."""
        limit = _TOLERANCE * np.abs(matrix).max()
        for _ in range(_MOST_ROUNDS):
            own = np.where(self._same_unit, matrix, 0)
            if np.abs(own).max() <= limit:
                break
            along = own @ basis
            along -= basis @ (basis.T @ along) / 2
            matrix = matrix - own + np.hstack([basis, along]) @ np.hstack([along, basis]).T
        return np.where(self._same_unit, 0, matrix)

    def verdict(self) -> Verdict:
        """`low` is above zero exactly when `p` is below .05."""
        spread, skew = self._by_chance()
        if spread == 0:  # every use is the same
            return Verdict(0.0, 0.0, 0.0, 0.0, 1.0)
        # A chi-squared distribution with the same spread and skew has a tail where counted flips would run out.
        shape = 4 / skew**2
        p = special.gammaincc(shape, max(shape + np.sqrt(shape) * self.estimate / spread, 0))
        chance = spread * (special.gammainccinv(shape, 0.05) - shape) / np.sqrt(shape)
        return Verdict(self.estimate, *self._interval(chance, spread), float(chance), float(p))

    def _by_chance(self) -> tuple[float, float]:
        """The standard deviation and the skew of the estimate over all flips of the units' signs."""
        # Taking the strata's means away has left a trace of each unit's noise in the others, and shrunk the products.
        products = self._between_units(self._products, self._strata)
        leverage = (self._strata**2).sum(axis=1)
        regain = 1 / (1 - leverage).clip(0.5)
        coefficients = self._coefficients * np.sqrt(np.outer(regain, regain))
        terms = self._by_unit(coefficients * products)
        squares = np.vdot(terms, terms)
        if squares < 1e-24:
            return 0.0, 0.0
        skew = 8 * np.vdot(terms @ terms, terms) / (2 * squares) ** 1.5

        # With three or four units in a group, a few terms make up the sum, and could never stand out against their own
        # size. So we also ask what size they would have if they were as well aligned as the other units are.
        lengths = np.diag(self._products)
        sizes = self._by_unit(coefficients**2 * np.outer(lengths, lengths))
        is_pair = sizes > 1e-12 * sizes.max()
        expected = sizes.sum() * np.mean(terms[is_pair] ** 2 / sizes[is_pair])
        pairs = sizes.sum() ** 2 / np.vdot(sizes, sizes) / 2
        variance = 2 * (pairs * squares + _BORROWED_PAIRS * expected) / (pairs + _BORROWED_PAIRS)
        return float(np.sqrt(variance)), float(max(skew, 0.01))

    def _by_unit(self, matrix: np.ndarray) -> np.ndarray:
        """Sum the rows and the columns of each unit."""
        count = len(self._units)
        if self._units.max() + 1 == count:
            return matrix
        members = sparse.csr_array((np.ones(count), (self._units, np.arange(count))))
        return members @ (members @ matrix).T

    def _interval(self, chance: float, spread: float) -> tuple[float, float]:
        """The true distances that would put the estimate within their own margin, which grows with the distance."""
        growth = 4 * self._noise_along_difference()
        low = self.estimate - chance
        if low > 0:
            low = self.estimate + growth / 2 - np.sqrt(growth**2 / 4 + growth * self.estimate + chance**2)
        found = max(self.estimate, 0)
        high = found + growth / 2 + np.sqrt(growth**2 / 4 + growth * found + (1.96 * spread) ** 2)
        return float(low), float(high)

    def _noise_along_difference(self) -> float:
        """The squared 95% margin of the groups' effects, in the direction in which the other units see them differ."""
        leverage = (self._model**2).sum(axis=1)
        residuals = self._rows - self._model @ (self._model.T @ self._rows)
        residuals /= np.sqrt(1 - leverage).clip(0.5)[:, None]
        effects = self._effects @ self._rows
        pulls = self._effects.T @ self._effects * self._same_unit
        own = np.bincount(self._units, (pulls * (residuals @ residuals.T)).sum(axis=1))
        along = np.bincount(self._units, (self._effects.T * (residuals @ effects.T)).sum(axis=1))
        freedom = max(own.sum() ** 2 / max((own**2).sum(), 1e-30) - 1, 2)
        variance = (along**2).sum() / max((effects**2).sum(), 1e-30)
        return float(special.stdtrit(freedom, 0.975) ** 2 * variance)


def _indicators(numbers: np.ndarray) -> np.ndarray:
    return (numbers[:, None] == np.arange(numbers.max() + 1)).astype(float)


def _weights(cells: Cells) -> np.ndarray:
    """Every use weighs the same, so a long document counts as its parts would, until one unit outweighs its group."""
    weights = cells.counts.astype(float)
    for group in range(cells.groups.max() + 1):
        members = cells.groups == group
        totals = np.bincount(cells.units[members], weights[members])
        rising = np.sort(totals[totals > 0])
        # If the heaviest one or two are cut down to a common weight, this is the most that it can be.
        limit = min(_LARGEST_SHARE * rising[:-cut].sum() / (1 - cut * _LARGEST_SHARE) for cut in (1, 2))
        weights[members] *= np.minimum(1, limit / totals[cells.units[members]])
    return weights
