"""The groups of a table, its independent units, and a permutation test of the distance between the groups."""

import functools
import math
import re
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype
from scipy import special, stats

from ..machine.errors import InputError, warn
from .uses import column_of, complete_rows

FEWEST_USES, FEWEST_UNITS = 10, 3  # in each group
_MOST_GROUPS, _MOST_COMBINATIONS = 30, 500  # the latter of a group and a stratum
_FEWEST_CROSSED = 8  # units with rows in several groups, since fewer allow too few deals for a test
_MOST_CELLS, _FEWEST_BUNDLES = 120, 16
_DEALS = 999
_MAKE_PERIODS = "make periods first, as with table['year'] // 10 * 10"


class Cells(NamedTuple):
    """The rows that share a unit, a group and a stratum are one cell. These number each cell's three."""

    units: np.ndarray
    groups: np.ndarray
    strata: np.ndarray


class Groups:
    """A table's texts, each with the number of its group, of its independent unit and of its cell."""

    def __init__(
        self, table: pd.DataFrame, by: Hashable, units_by: Hashable = None, within: Hashable = None, seed: int = 0
    ) -> None:
        rows = complete_rows(table, group=by, unit=None if units_by is False else units_by, stratum=within)
        self.texts: list[str] = rows["text"].tolist()
        self.labels = table.index[rows.index]
        self.group_of, self.names = _numbered(rows["group"], by)
        strata = np.zeros(len(rows), int) if within is None else _numbered(rows["stratum"], within)[0]
        combinations = len(set(zip(self.group_of, strata, strict=True)))
        if not 2 <= len(self.names) <= _MOST_GROUPS:
            advice = f": pool them, or {_MAKE_PERIODS}" if len(self.names) > 1 else ""
            raise InputError(f"{by} must have 2 to {_MOST_GROUPS} groups, and has {len(self.names):,}{advice}.")
        if combinations == strata.max() + 1:
            raise InputError(f"No {within} has texts of more than one {by}, so it cannot be held fixed.")
        if combinations > _MOST_COMBINATIONS:
            raise InputError(f"{by} and {within} have over {_MOST_COMBINATIONS} combinations: {_MAKE_PERIODS}.")
        self.is_ordered = _is_ordered(rows["group"], self.names)

        self.unit, self.unit_of = "row", np.arange(len(rows))
        if units_by is None:
            taken = [column_of(table, name).name for name in ("text", by, within) if name is not None]
            self._find_units(table.drop(columns=taken).iloc[rows.index])
        elif units_by is not False:
            self.unit, self.unit_of = str(units_by), pd.factorize(rows["unit"])[0]
            if len(set(zip(self.group_of, self.unit_of, strict=True))) == len(self.names):
                raise InputError(f"Each {by} has only one {units_by}, so chance cannot be told from a difference.")

        kinds = np.column_stack([self.unit_of, self.group_of, strata])
        self.continues = np.append(False, (kinds[1:] == kinds[:-1]).all(axis=1))
        if len(np.unique(kinds, axis=0)) > _MOST_CELLS:
            kinds[:, 0] = self._bundles(max(_FEWEST_BUNDLES, _MOST_CELLS // combinations), seed)
        cells, self.cell_of = np.unique(kinds, axis=0, return_inverse=True)
        self.cells = Cells(*cells.T)

    def _find_units(self, columns: pd.DataFrame) -> None:
        """From the finest column to the coarsest, take each that went into the groups whole, or nearly so."""
        coded = {str(name): _codes(column) for name, column in columns.items()}
        for level, name in enumerate(columns.index.names):
            coded[str(name or "label of the index")] = pd.factorize(columns.index.get_level_values(level))[0]
        # A document that is stored in many rows may have no column of its own, but only an author and a year.
        in_runs = {name: codes for name, codes in coded.items() if _is_in_runs(codes)}
        together = _combined(np.zeros_like(self.unit_of), *in_runs.values())
        if all(together.max() > 1.5 * codes.max() for codes in in_runs.values()):
            coded[f"combination of {' and '.join(in_runs)}"] = together
        scales = [str(name) for name, column in columns.items() if self._were_cut_from(column)]
        names = [name for name in coded if name not in scales and not self._names_groups(coded[name])]
        names.sort(key=lambda name: -coded[name].max())
        for name in names:
            merged = pd.factorize(np.where(coded[name] < 0, -1 - self.unit_of, coded[name]))[0]  # a gap joins no rows
            if merged.max() < self.unit_of.max() and self._goes_with_groups(coded[name]):
                self.unit, self.unit_of = name, merged

        # Groups that come in many runs are made of documents, even if each author has one in every group.
        runs = np.cumsum(np.diff(_combined(self.group_of, together), prepend=-1) != 0)
        if self.unit == "row" and _is_in_runs(self.group_of) and runs[-1] >= 4 * len(self.names):
            authors = [name for name in names if name in in_runs and coded[name].max() + 1 >= _FEWEST_CROSSED]
            self.unit = authors[0] if authors else "run of like rows"
            self.unit_of = pd.factorize(coded.get(self.unit, runs))[0]
        if self.unit != "row":
            warn(
                f"Each {self.unit} counts as one piece of evidence, since its rows went into the groups together:"
                f" {len(columns):,} rows are {self.unit_of.max() + 1:,} units."
                " units_by (in a notebook, author) names another column, or with False takes each row."
            )

    def _were_cut_from(self, column: pd.Series) -> bool:
        """Whether the groups are ranges of a short scale, such as of stars or months, whose steps are no units."""
        steps = column.dropna() if is_numeric_dtype(column) else column.dropna().astype(str)
        if steps.nunique() >= 5 * len(self.names) or not steps.astype(str).str.match(r"-?\d").all():
            return False
        ranges = steps.groupby(self.group_of[column.notna()]).agg(["min", "max"]).sort_values("min").to_numpy()
        return bool((ranges[1:, 0] > ranges[:-1, 1]).all())

    def _names_groups(self, codes: np.ndarray) -> bool:
        """Whether it has several values in fewer than two groups, as has a second name for the groups."""
        return bool((pd.Series(codes).where(codes >= 0).groupby(self.group_of).nunique() > 1).sum() < 2)

    def _goes_with_groups(self, codes: np.ndarray) -> bool:
        """Whether two of the present units that share a value share their group more often than any two do."""
        units = pd.DataFrame({"unit": self.unit_of, "value": codes, "group": self.group_of})[codes >= 0]
        units = units.drop_duplicates()

        def pairs(*shared: str) -> int:
            sizes = units.value_counts(list(shared))
            return sizes @ (sizes - 1) // 2

        sharing, by_chance = pairs("value"), pairs("group") / math.comb(len(units), 2)
        if by_chance**sharing > 0.07:  # so few pairs could well all agree by luck
            return False
        kappa = (pairs("value", "group") / sharing - by_chance) / (1 - by_chance)  # Cohen's
        # Authors who lean to one group are units too, if that is beyond doubt and they are enough for a test.
        return kappa > 0.75 or (
            kappa > max(0.1, 4 / math.sqrt(sharing)) and units["value"].nunique() >= _FEWEST_CROSSED
        )

    def _bundles(self, count: int, seed: int) -> np.ndarray:
        """Deal each group's units into `count` bundles, which are as independent: work grows with their square."""
        groups = self.group_of[np.unique(self.unit_of, return_index=True)[1]]
        places = np.argsort(np.lexsort([np.random.default_rng(seed).random(len(groups)), groups]))
        return (groups * count + places % count)[self.unit_of]

    def comparable(self, counts: np.ndarray, among: Sequence[int]) -> np.ndarray:
        """Given a word's uses in each cell: the cells of groups that use it enough in strata that they share."""
        _, groups, strata = self.cells
        kept = (counts > 0) & np.isin(groups, among)
        while True:
            present = np.zeros((len(self.names), strata.max() + 1), bool)
            present[groups[kept], strata[kept]] = True
            shared = kept & (present.sum(axis=0) > 1)[strata]
            for group in among:
                own = shared & (groups == group)
                if counts[own].sum() < FEWEST_USES or len(set(self.cells.units[own])) < FEWEST_UNITS:
                    shared &= ~own
            if (shared == kept).all():
                # A stratum of one group adds nothing to the distance, but a random deal would have mixed it.
                return np.flatnonzero((counts > 0) & np.isin(groups, groups[kept]))
            kept = shared


def _numbered(column: pd.Series, name: Hashable) -> tuple[np.ndarray, list[Any]]:
    """Each row's number, and the values in their order. "Labour" and "labour " are one value."""
    if column.dtype == "category" or is_numeric_dtype(column):
        numbers, values = pd.factorize(column, sort=True)
        return numbers, list(values)
    written = column.astype(str)
    tidy = written.str.strip().groupby(written.str.strip().str.casefold()).transform("first")
    if merged := written.nunique() - tidy.nunique():
        warn(
            f"{merged:,} of the values of {name} differ from another only in case or spaces, and are counted with it."
            " A categorical column keeps them apart."
        )
    # So that wave 2 comes before wave 10.
    names = sorted(tidy.unique(), key=lambda name: re.sub(r"\d+", lambda number: number[0].zfill(20), name))
    return pd.Index(names).get_indexer(tidy), names


def _is_ordered(column: pd.Series, names: list[Any]) -> bool:
    """Whether the groups have an order of their own, as periods do, and not just the alphabet's."""
    if is_numeric_dtype(column) or is_datetime64_any_dtype(column) or getattr(column.dtype, "ordered", False):
        return True
    return len({re.sub(r"\d+", "0", str(name)) for name in names}) == 1  # 1950s and 1960s, or wave 1 and wave 2


def _codes(column: pd.Series) -> np.ndarray:
    """A number for each value, whatever its case, and -1 for a gap."""
    written = column.astype(str).str.strip().str.casefold()
    return pd.factorize(written.where(column.notna() & (written != "")))[0]


def _combined(*codes: np.ndarray) -> np.ndarray:
    return np.unique(np.column_stack(codes), axis=0, return_inverse=True)[1]


def _is_in_runs(codes: np.ndarray) -> bool:
    """Whether the value changes from row to row less than half as often as it would in shuffled rows."""
    shares = np.bincount(codes + 1) / len(codes)
    return bool(np.mean(np.diff(codes) != 0) < (1 - shares @ shares) / 2)


class Verdict(NamedTuple):
    difference: float
    low: float
    high: float
    chance: float  # exceeded one time in twenty where the groups are alike
    p: float


class Distance:
    """The squared distance between groups' mean vectors, from the `means` of some cells of so many `counts`.

    A noisy mean is too long on average, and all of that excess lies in the products of a unit with itself. So, as in
    Chen and Qin (2010), only products between units count: how much larger are they within a group than across groups?
    """

    def __init__(self, cells: Cells, means: np.ndarray, counts: np.ndarray) -> None:
        self._units, self._groups, strata = (np.unique(numbers, return_inverse=True)[1] for numbers in cells)
        # More uses make a cell surer, but only up to a point, since they all share their author's habits.
        self._roots = np.sqrt(counts / (counts + counts.mean()))
        self._strata = (strata[:, None] == np.arange(strata.max() + 1)) * self._roots[:, None]
        self._strata /= np.linalg.norm(self._strata, axis=0)
        rows = self._centred(means * self._roots[:, None])
        if np.abs(rows).max() <= 1e-5 * np.abs(means).max():  # every use is the same, but for rounding
            rows[:] = 0
        self._products = self._between_units(rows @ rows.T)

        members = self._centred(np.eye(self._groups.max() + 1)[self._groups] * self._roots[:, None])
        self._pattern = self._between_units(members @ members.T / 2)  # the products that a distance of 1 would give
        members /= np.sqrt(np.bincount(self._groups, self._roots**2))
        self._coefficients = members @ members.T
        self._coefficients /= max(np.vdot(self._coefficients, self._pattern), 1e-12)
        self.estimate = float(np.vdot(self._coefficients, self._products))

    def _centred(self, rows: np.ndarray) -> np.ndarray:
        """Less the mean of each stratum."""
        return rows - self._strata @ (self._strata.T @ rows)

    def _between_units(self, products: np.ndarray) -> np.ndarray:
        """The nearest centred matrix with zeros where a unit meets itself: Székely and Rizzo's U-centring."""
        same_unit = self._units[:, None] == self._units
        limit = 1e-4 * np.abs(products).max()
        for _ in range(200):
            own = products * same_unit
            if np.abs(own).max() <= limit:
                break
            products = products - self._centred(self._centred(own).T).T
        return products * ~same_unit

    def verdict(self, seed: int = 0) -> Verdict:
        """The test ranks the real groups among random deals. `low` is above zero exactly when `p` is below .05."""
        if self.estimate == 0:
            return Verdict(0.0, 0.0, 0.0, 0.0, 1.0)
        deals, log_possible = self._deals(seed)
        statistics = self._studentised(np.column_stack([self._groups, deals]))
        observed, dealt = statistics[0], np.sort(statistics[1:]) + 1e-4  # a tie counts against a finding
        p = (1 + (dealt >= observed).sum()) / (1 + _DEALS)
        if observed > dealt[-1]:  # a curve through the deals goes on where they run out, as far as deals are possible
            tail = stats.pearson3.sf(observed, max(stats.skew(dealt), 0), dealt.mean(), dealt.std())
            p = min(p, max(tail, math.exp(-log_possible)))
        chance = self.estimate / observed * dealt[-(_DEALS // 20)]
        return Verdict(self.estimate, *self._interval(chance), float(chance), float(p))

    def _deals(self, seed: int) -> tuple[np.ndarray, float]:
        """Each cell's group in each deal, and the logarithm of how many different deals there can be.

        Units of one group trade groups with each other. A unit with texts in several shuffles the names of the groups.
        """
        count = self._groups.max() + 1
        is_in = np.zeros((self._units.max() + 1, count), bool)
        is_in[self._units, self._groups] = True
        is_whole = is_in.sum(axis=1) == 1
        whole, split = is_in[is_whole].argmax(axis=1), (~is_whole).sum()
        renamed = np.empty((len(is_in), count, _DEALS), np.int8)
        renamed[is_whole] = whole[_shuffles(1, len(whole), seed)[0]][:, None]
        renamed[~is_whole] = _shuffles(split, count, seed)
        log_possible = math.lgamma(len(whole) + 1) - special.gammaln(np.bincount(whole) + 1).sum()
        return renamed[self._units, self._groups], log_possible + (split - 1) * math.log(count)

    def _studentised(self, deals: np.ndarray) -> np.ndarray:
        """Each deal's sum of products over its standard error, so that a noisy group does not pass for a far one."""
        sums, variances = np.zeros((2, deals.shape[1]))
        for group in range(1 if self._groups.max() == 1 else self._groups.max() + 1):  # of two, each mirrors the other
            members = (deals == group) * self._roots[:, None]
            members = self._centred(members / np.sqrt(self._roots @ members).clip(1e-12))
            sums += (members * (self._products @ members)).sum(axis=0)
            variances += (members**2 * (self._products**2 @ members**2)).sum(axis=0)
        return sums / np.sqrt(variances).clip(1e-300)

    def _interval(self, chance: float) -> tuple[float, float]:
        """The true distances that would put the estimate within their own margin, which grows with the distance."""
        found = max(self.estimate, 0)
        pulls = np.bincount(self._units, (self._coefficients * (self._products - found * self._pattern)).sum(axis=1))
        freedom = max((pulls @ pulls) ** 2 / max((pulls**4).sum(), 1e-300), 2)
        growth = 4 * pulls @ pulls * special.stdtrit(freedom, 0.975) ** 2 / max(found, chance, 1e-300)
        margin = math.sqrt(growth**2 / 4 + growth * found + chance**2)
        low = found + growth / 2 - margin if found > chance else self.estimate - chance
        return float(low), float(found + growth / 2 + margin)


@functools.lru_cache(maxsize=256)  # drawing them takes longer than the rest of a test
def _shuffles(times: int, size: int, seed: int) -> np.ndarray:
    """So many random orders of `range(size)` for each deal."""
    orders = np.tile(np.arange(size, dtype=np.int16)[:, None], (times, 1, _DEALS))
    return np.random.default_rng([seed, times, size]).permuted(orders, axis=1)
