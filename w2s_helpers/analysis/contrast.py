"""Is a word used differently between groups of documents? After Rodriguez, Spirling and Stewart (2023)."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from scipy import sparse, stats

from ..machine.errors import InputError, warn, whole_number
from ..vectors.lookup import row_products, unit
from .groups import FEWEST_UNITS, FEWEST_USES, Cells, Distance, Groups, Verdict
from .neighbours import highest
from .uses import Concordance, Matches, forms_of, has_several_forms

_PEERS, _FEWEST_PEERS = 100, 20  # words as common
_MOST_ILLUSTRATED = 500  # words of a ranking
_NEIGHBOURS, _EXAMPLES, _FORMS_SHOWN = 6, 3, 20
_WORDS_FOR_A_STYLE = 1000

Row = dict[str, Any]


def contrast(
    table: pd.DataFrame,
    words: Iterable[str | Iterable[str]] | None,
    by: str,
    *,
    units_by: str | Literal[False] | None = None,
    within: str | None = None,
    vectors: KeyedVectors | None = None,
    window: int = 6,
    seed: int = 0,
    pipeline: str | None = None,
) -> pd.DataFrame:
    """A row for each word, which says how far its use differs between the groups of a table, and how.

    Args:
        table: A table with a column `text`, as `load_table` gives.
        words: Words, phrases, stems such as "tax*", or lists of forms to count as one word. With None, every word
            that is common enough in all the groups, in falling order of `low` less `style`.
        by: The column that names the groups.
        units_by: The column whose values are independent of each other, such as authors or documents; or False for
            each row. By default the coarsest column whose rows went into the groups together.
        within: A column to hold fixed, such as the decade: groups are compared only where they share its value.
        vectors, window, pipeline: As in `uses`.
        seed: For the test's random deals.

    Returns:
        `uses`, `documents`, `unit`: how often the word occurs, in how many units, and what a unit is.
        `difference`, `low`, `high`: the squared distance between the groups' mean uses, as a share of the mean use's
            squared length, with its 95% interval. It centres on zero where the groups are alike.
        `chance`, `p`, `q`: groups that are alike exceed `chance` one time in twenty. `q` corrects `p` for the number
            of words. `frequency q`, for named words, is the same for whether the groups use the word equally often.
        `beyond`, `drift`: the share of words about as common that differ less, and their median difference. With
            enough text nearly every word has a small `q`, and only `beyond` says whether one stands out.
        `style`, in a ranking: the part of the difference that comes with the texts' general style and topics.
        For each group: its `uses`, the words `near` them, and `examples` with their `rows` in the table. For three
            or more ordered groups, a named word's `path`, which is its difference from the first.
        `forms`: what a stem or a list found. `note`: the groups that were left out, and why.
    """
    if not isinstance(table, pd.DataFrame) or by is None:
        raise InputError("contrast takes a DataFrame, as load_table gives, and the name of its column of groups.")
    if isinstance(words, str | pd.DataFrame) or not isinstance(words, Iterable | None):
        words = [words]
    queries = [] if words is None else [forms_of(word) for word in words]
    groups = Groups(table, by, units_by, within, whole_number("seed", seed, least=0))
    comparison = Comparison(groups, Concordance(groups.texts, vectors, window, pipeline, groups.continues), seed)
    found = comparison.ranking() if words is None else [comparison.named(forms) for forms in queries]

    per_group = ["near", "example", "uses", "examples", "rows"]
    if queries and comparison.has_paths:
        per_group += ["path", "low", "high", "drift"]
    columns = ["word", "uses", "documents", *Verdict._fields, "q", "beyond", "drift"]
    columns += [f"{what} {name}" for what in per_group for name in groups.names]
    columns += [name for name in ("style", "frequency q", "forms") if any(name in row for row in found)]
    result = pd.DataFrame(found, columns=[*columns, "unit", "note"]).assign(unit=groups.unit)
    tested = result["p"].notna()
    result["q"] = result["p"]
    for name in result.filter(["q", "frequency q"]):
        known = result[name].dropna()
        result.loc[known.index, name] = stats.false_discovery_control(known.astype(float))

    shared = "" if within is None else f", where they share a {within}"
    rule = f"A word needs {FEWEST_USES} uses in {FEWEST_UNITS} units ({groups.unit}), in each of two groups{shared}."
    if words is None and result.empty:
        raise InputError(f"No word can be ranked. {rule}")
    if not tested.all():
        warn(f"Could not compare the uses of {', '.join(result['word'][~tested][:10])}: see their note. {rule}")
    return result


class Comparison:
    """The uses of words in the cells of some groups. Words and groups are given by their numbers."""

    def __init__(self, groups: Groups, concordance: Concordance, seed: int = 0) -> None:
        self.groups, self.concordance, self._seed = groups, concordance, seed
        self.has_paths = groups.is_ordered and len(groups.names) > 2
        self._cell_at = groups.cell_of[concordance.text_at]
        shape = len(groups.cells.units), len(concordance.vocabulary)
        counts = sparse.csr_array(
            (np.ones(len(self._cell_at), np.float32), (self._cell_at, concordance.word_at)), shape
        )
        self._cell_sizes = counts.sum(axis=1, dtype=float)
        self._counts = counts.T @ np.eye(len(groups.names))[groups.cells.groups]  # of each word in each group
        self._differences: dict[tuple[int, tuple[int, ...]], float] = {}

        self._table, self._least_length = concordance.a_la_carte
        # A cell's style is the company that its words would give any use. That of a short cell says little: shrink it.
        self._styles = concordance.window * counts @ self._table / (self._cell_sizes[:, None] + _WORDS_FOR_A_STYLE)

    def _means(self, matches: Matches, owners: np.ndarray) -> np.ndarray:
        """The mean vector of the uses that share an owner. Owners are numbered from 0 with no gaps."""
        company = self.concordance.company(matches, owners, owners.max() + 1)
        return company @ self._table / np.bincount(owners)[:, None]

    def distance(
        self, matches: Matches, among: Iterable[int], less_style: bool = False
    ) -> tuple[Distance | None, Matches, tuple[int, ...]]:
        """The distance between those of the groups that use the word enough, the uses that count, and those groups."""
        counts = np.bincount(self._cell_at[matches.places], minlength=len(self._cell_sizes))
        kept = self.groups.comparable(counts, list(among))
        if not len(kept):
            return None, matches, ()
        matches = matches.only(np.isin(self._cell_at[matches.places], kept))
        means, counts = self._means(matches, np.searchsorted(kept, self._cell_at[matches.places])), counts[kept]
        mean = counts @ means / counts.sum()
        if less_style:  # as far as this word's company follows the cells' styles
            styles = self._styles[kept] - counts @ self._styles[kept] / counts.sum()
            slope = counts @ row_products(means, styles) / max(counts @ row_products(styles, styles), 1e-30)
            means -= np.clip(slope, 0, 1) * styles
        # "The" goes with everything, so its mean use is next to nothing, and any difference would look large beside it.
        means /= max(np.linalg.norm(mean), self._least_length)
        cells = Cells(*(numbers[kept] for numbers in self.groups.cells))
        return Distance(cells, means, counts), matches, tuple(np.unique(cells.groups).tolist())

    def named(self, forms: list[str]) -> Row:
        """The row of a word that the user named."""
        every = self.concordance.find(forms)
        distance, matches, groups = self.distance(every, range(len(self.groups.names)))
        row = self._counted("/".join(forms), every, groups) | {"frequency q": self._frequency_p(every)}
        if has_several_forms(forms):
            found = Counter(self.concordance.spellings(every))
            shown = [f"{form} ({count:,})" for form, count in found.most_common(_FORMS_SHOWN)]
            row["forms"] = ", ".join(shown) + (" and more" if len(found) > len(shown) else "")
        if distance:
            row |= distance.verdict(self._seed)._asdict() | self._among_peers(matches, groups, distance.estimate)
            row |= self._illustrations(matches, groups)
            if self.has_paths:
                row |= self._path(matches, groups)
        return row

    def ranking(self) -> list[Row]:
        """By the low end of the interval, less what style explains.

        The largest estimates are those of rare words that were lucky. The surest are those of words such as "if" and
        "well", which register whatever happens to the whole text.
        """
        names, cells = self.groups.names, self.groups.cells
        groups = tuple(
            group
            for group in range(len(names))
            if len(self._common_words((group,))) >= _FEWEST_PEERS and (cells.groups == group).sum() >= FEWEST_UNITS
        )
        if len(groups) > 1 and (small := [str(name) for group, name in enumerate(names) if group not in groups]):
            warn(f"These groups have too little text, and are left out of the ranking: {', '.join(small)}.")
        ranked = []
        for word in self._common_words(groups) if len(groups) > 1 else []:
            every = self.concordance.of_word(word)
            distance, matches, compared = self.distance(every, groups)
            if distance and compared == groups:
                self._differences[word, groups] = distance.estimate
                row = self._counted(self.concordance.vocabulary[word], every, groups)
                own = self.distance(every, groups, less_style=True)[0] or distance
                row["style"] = distance.estimate - own.estimate
                ranked.append((row | distance.verdict(self._seed)._asdict(), matches))
        ranked.sort(key=lambda pair: pair[0]["style"] - pair[0]["low"])
        for rank, (row, matches) in enumerate(ranked):
            row |= self._among_peers(matches, groups, row["difference"])
            if rank < _MOST_ILLUSTRATED:
                row |= self._illustrations(matches, groups)
        return [row for row, _ in ranked]

    def _groups_of(self, matches: Matches) -> np.ndarray:
        return self.groups.cells.groups[self._cell_at[matches.places]]

    def _common_words(self, groups: tuple[int, ...]) -> np.ndarray:
        return np.flatnonzero((self._counts[:, groups] >= FEWEST_USES).all(axis=1) & self.concordance.is_plain)

    def _counted(self, word: str, every: Matches, compared: tuple[int, ...]) -> Row:
        groups, units = self._groups_of(every), self.groups.unit_of[self.concordance.text_at[every.places]]
        row: Row = {"word": word, "uses": len(units), "documents": len(np.unique(units))}
        notes = []
        for group, name in enumerate(self.groups.names):
            own = units[groups == group]
            row[f"uses {name}"] = len(own)
            if len(own) < FEWEST_USES:
                notes.append(f"too rare in {name}" if len(own) else f"never used in {name}")
            elif len(np.unique(own)) < FEWEST_UNITS:
                notes.append(f"used by too few units in {name}")
        if not notes and len(compared) < len(self.groups.names):
            notes.append("too rare where the groups can be compared")
        return row | {"note": "; ".join(notes)}

    def _frequency_p(self, every: Matches) -> float:
        """The same test, of each cell's share of words that are this one. It needs no uses in a group to judge it."""
        kept = self.groups.comparable(self._cell_sizes, range(len(self.groups.names)))
        if not len(kept):
            return np.nan
        sizes = self._cell_sizes[kept]
        rates = np.bincount(self._cell_at[every.places], minlength=len(self._cell_sizes))[kept] / sizes
        cells = Cells(*(numbers[kept] for numbers in self.groups.cells))
        return Distance(cells, rates[:, None], sizes).verdict(self._seed).p

    def _among_peers(self, matches: Matches, groups: tuple[int, ...], difference: float, most: int = _PEERS) -> Row:
        """Set a difference among those, between the same groups, of other words that are about as common."""
        words = self._common_words(groups)
        words = words[~np.isin(words, self.concordance.word_at[matches.places[matches.lengths == 1]])]
        # The noise in a difference goes with the sum of one over each group's count.
        noise = (1 / np.bincount(self._groups_of(matches))[list(groups)]).sum()
        gaps = np.abs(np.log((1 / self._counts[np.ix_(words, groups)]).sum(axis=1) / noise))
        words = words[np.argsort(gaps, kind="stable")[: min(most, max(_FEWEST_PEERS, len(words) // 5))]]
        for word in words:
            if (word, groups) not in self._differences:
                distance, _, compared = self.distance(self.concordance.of_word(word), groups)
                self._differences[word, groups] = distance.estimate if distance and compared == groups else np.nan
        peers = np.array([self._differences[word, groups] for word in words])
        peers = peers[~np.isnan(peers)]
        if len(peers) < _FEWEST_PEERS / 2:
            return {"beyond": np.nan, "drift": np.nan}
        return {"beyond": np.mean(peers < difference), "drift": np.median(peers)}

    def _path(self, matches: Matches, groups: tuple[int, ...]) -> Row:
        """Each group against the first that can be judged."""
        steps = {groups[0]: dict.fromkeys(["path", "low", "high", "drift"], 0.0)}
        for group in groups[1:]:
            distance, both, pair = self.distance(matches, (groups[0], group))
            if distance:
                found = distance.verdict(self._seed)
                drift = self._among_peers(both, pair, found.difference, _FEWEST_PEERS)["drift"]
                steps[group] = {"path": found.difference, "low": found.low, "high": found.high, "drift": drift}
        return {f"{what} {self.groups.names[group]}": step[what] for group, step in steps.items() for what in step}

    def _illustrations(self, matches: Matches, groups: tuple[int, ...]) -> Row:
        """The words and the sentences that most set each group apart."""
        concordance = self.concordance
        labels = np.searchsorted(groups, self._groups_of(matches))
        sums = self._means(matches, labels) * np.bincount(labels)[:, None]
        is_shown = concordance.is_plain & (concordance.counts >= 5)
        is_shown[concordance.word_at[np.append(matches.places, matches.places + matches.lengths - 1)]] = False
        row: Row = {}
        for label, group in enumerate(groups):
            own, others = unit(np.array([sums[label], sums.sum(axis=0) - sums[label]], np.float32))
            # Of the words near this group's mean use, those that are furthest from the others'.
            near = highest(np.where(is_shown, concordance.directions @ own, -np.inf), 10 * _NEIGHBOURS)
            near = near[np.argsort(concordance.directions[near] @ (others - own))[:_NEIGHBOURS]]

            members = np.flatnonzero(labels == label)
            read = matches.only(members[:: len(members) // 200 + 1])
            typical = unit(concordance.company_of_each(read) @ self._table) @ (2 * own - others)
            examples = self._examples(read.places[np.argsort(-typical)])
            name = self.groups.names[group]
            row[f"near {name}"] = ", ".join(concordance.vocabulary[near])
            row[f"example {name}"] = next(iter(examples))
            row[f"examples {name}"] = list(examples)
            row[f"rows {name}"] = self.groups.labels[list(examples.values())].tolist()
        return row

    def _examples(self, places: np.ndarray) -> dict[str, int]:
        """The sentences of the first few places that are of different units, each with the number of its text."""
        texts = self.concordance.text_at[places]
        examples: dict[str, int] = {}
        for at in np.sort(np.unique(self.groups.unit_of[texts], return_index=True)[1]):
            examples.setdefault(self.concordance.sentence(places[at], 60), texts[at])
            if len(examples) == _EXAMPLES:
                break
        return examples
