"""Is a word used differently between groups of documents? After Rodriguez, Spirling and Stewart (2023).

Measure how far a word's uses differ between groups, and how far those of words as common as it do.

À la carte embeddings (Khodak et al. 2018): from the words around some uses to a vector like the word's own.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from scipy import stats
from scipy.sparse.csgraph import connected_components

from ..machine.errors import InputError, warn, whole_number
from ..vectors.lookup import contributions, dense, is_known, row_products, unit
from ..vectors.provenance import provenance
from .distance import Cells, Distance, Verdict
from .neighbours import highest
from .uses import (
    Concordance,
    GroupedRows,
    Matches,
    checked_vectors,
    checked_window,
    forms_of,
    has_several_forms,
    require_known_words,
)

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


_PEERS, _PEERS_OF_A_STEP = 100, 20
_NEIGHBOURS, _EXAMPLES, _FORMS_SHOWN = 6, 3, 20
_USES_READ = 200  # of a group, in search of examples
_LONGEST_EXAMPLE = 60  # tokens to either side
_FEWEST_TO_RANK, _MOST_ILLUSTRATED = 20, 500  # words

Row = dict[str, Any]


def contrast(
    table: pd.DataFrame,
    words: Iterable[str | Iterable[str]] | None,
    by: str,
    *,
    units_by: str | None = None,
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
            that is common enough in all the groups, in falling order of `low` less `drift`.
        by: The column that names the groups.
        units_by: The column whose values are independent of each other, such as authors, or the documents that the
            rows were cut from. By default each row is. A unit may have texts in several groups.
        within: A column to hold fixed, such as the decade: groups are compared only where they share its value.
        vectors: The word vectors that describe a use. By default `wiki`.
        window: How many words to either side count. It stops at the ends of the sentence.
        seed: For dealing units into bundles, where a word occurs in hundreds of them.
        pipeline: The spaCy pipeline that splits the texts. By default that of the vectors.

    Returns:
        `uses` and `documents`: how often, and in how many units, the word occurs.
        `difference`: the squared distance between the groups' mean uses, as a share of the mean use's squared length.
            It is corrected for noise, so it centres on zero where they are alike. `low` and `high` are its 95%
            interval.
        `chance`, `p`, `q`: groups that are alike exceed `chance` one time in twenty. `q` corrects `p` for the number
            of words.
        `beyond`: the share of words of like frequency that differ less between the same groups. With enough text
            nearly every word has a small `q`, and only this says whether one stands out. `drift` is those words'
            median difference.
        For each group: its `uses`, the words `near` them, and `examples` with their `rows` in the table. `example`
            is the first of them. A ranking of all words has these for its first 500.
        For each of three or more ordered groups, if `words` are given: the word's `path`, which is its difference
            from the first group, with `low`, `high` and `drift`.
        `forms`, for stems and lists: what was found, with counts. `note`: the groups that were left out.

    Example:
        >>> found = w2s.contrast(w2s.load_table("speeches"), ["tax*", ["child", "children"]], "party")
        >>> found["word"].tolist(), bool(found["beyond"].between(0, 1).all())
        (['tax*', 'child/children'], True)
    """
    queries = None if words is None else _queries(words)
    window = checked_window(window)
    seed = whole_number("seed", seed, least=0)
    rows = GroupedRows(table, by, units_by, within)
    vectors = checked_vectors(vectors)
    comparison = Comparison(rows, vectors, window, pipeline or provenance(vectors).pipeline, seed)
    found = _whole_vocabulary(comparison) if queries is None else [_asked(comparison, forms) for forms in queries]

    per_group = ["near", "example", "uses", "examples", "rows"]
    if queries is not None and _has_paths(rows):
        per_group += ["path", "low", "high", "drift"]
    columns = ["word", "uses", "documents", *Verdict._fields, "q", "beyond", "drift"]
    columns += [f"{what} {group}" for what in per_group for group in rows.names]
    if any(map(has_several_forms, queries or [])):
        columns.append("forms")
    result = pd.DataFrame(found, columns=[*columns, "note"])
    tested = result["p"].notna()
    result.loc[tested, "q"] = stats.false_discovery_control(result["p"][tested].astype(float))
    if not tested.all():
        shared = "" if within is None else f", where they share a {within}"
        warn(
            f"Too rare to judge: {', '.join(result['word'][~tested][:10])} ({(~tested).sum():,} of {len(result):,})."
            f" A word needs {FEWEST_USES} uses in {FEWEST_UNITS} {'rows' if units_by is None else f'of {units_by}'},"
            f" in each of two groups{shared}."
        )
    return result


def _queries(words: Iterable[str | Iterable[str]]) -> list[list[str]]:
    if isinstance(words, str | pd.DataFrame) or not isinstance(words, Iterable):
        return [forms_of(words)]
    return [forms_of(word) for word in words]


def _has_paths(rows: GroupedRows) -> bool:
    return rows.is_ordered and len(rows.names) > 2


def _asked(comparison: Comparison, forms: list[str]) -> Row:
    """The row of a word that the user named."""
    every = comparison.concordance.find(forms)
    matches, groups = comparison.comparable(every, range(len(comparison.rows.names)))
    row: dict[str, Any] = {"word": "/".join(forms)} | _counts(comparison, every, groups)
    if has_several_forms(forms):
        row["forms"] = _tally(comparison.concordance.spellings(every))
    if groups:
        scale = comparison.embedding.scale(every)
        row |= comparison.verdict(matches, scale)._asdict()
        row |= _among_peers(comparison, matches, groups, row["difference"])
        row |= _illustrations(comparison, matches, groups)
        if _has_paths(comparison.rows):
            row |= _path(comparison, matches, groups, scale)
    return row


def _whole_vocabulary(comparison: Comparison) -> list[Row]:
    """Ranked by how far the interval clears the drift.

    The largest estimates are those of rare words that were lucky, and the surest are those of *the* and *of*, which
    register whatever happens to the whole text.
    """
    groups = _large_groups(comparison)
    judged = []
    for word in comparison.common_words(groups):
        every = comparison.concordance.of_word(word)
        matches, comparable = comparison.comparable(every, groups)
        if comparable == groups:
            row = {"word": comparison.concordance.vocabulary[word]} | _counts(comparison, every, groups)
            row |= comparison.verdict(matches, comparison.embedding.scale_of_word(word))._asdict()
            comparison.remember(word, groups, row["difference"])
            judged.append((row, matches))
    if not judged:
        raise InputError(f"No word has {FEWEST_USES} uses in {FEWEST_UNITS} documents of each group: pool some groups.")
    for row, matches in judged:
        row |= _among_peers(comparison, matches, groups, row["difference"])
    judged.sort(key=lambda pair: np.nan_to_num(pair[0]["drift"]) - pair[0]["low"])
    for row, matches in judged[:_MOST_ILLUSTRATED]:
        row |= _illustrations(comparison, matches, groups)
    return [row for row, _ in judged]


def _large_groups(comparison: Comparison) -> tuple[int, ...]:
    """Without any group so small that it would leave hardly a word to rank."""
    rows = comparison.rows
    every = tuple(range(len(rows.names)))
    large = tuple(
        group
        for group in every
        if len(comparison.common_words((group,))) >= _FEWEST_TO_RANK
        and len(np.unique(rows.units[rows.groups == group])) >= FEWEST_UNITS
    )
    if len(large) < 2:
        return every
    if small := [str(rows.names[group]) for group in every if group not in large]:
        warn(f"These groups have too little text, and are left out of the ranking: {', '.join(small)}.")
    return large


def _counts(comparison: Comparison, every: Matches, judged: tuple[int, ...]) -> Row:
    rows = comparison.rows
    counts = np.bincount(comparison.groups(every), minlength=len(rows.names))
    left_out = [str(name) for group, name in enumerate(rows.names) if group not in judged]
    return {
        "uses": len(every.places),
        "documents": len(np.unique(rows.units[comparison.texts(every)])),
        "note": f"too rare to judge in {', '.join(left_out)}" if left_out else "",
        **{f"uses {name}": count for name, count in zip(rows.names, counts, strict=True)},
    }


def _tally(spellings: list[str]) -> str:
    counts = Counter(spellings)
    shown = [f"{form} ({count:,})" for form, count in counts.most_common(_FORMS_SHOWN)]
    if len(counts) > _FORMS_SHOWN:
        shown.append(f"and {len(counts) - _FORMS_SHOWN:,} more")
    return ", ".join(shown)


def _among_peers(comparison: Comparison, matches: Matches, groups: tuple[int, ...], difference: float) -> Row:
    peers = comparison.peers(matches, groups, _PEERS)
    if not len(peers):
        return {"beyond": np.nan, "drift": np.nan}
    return {"beyond": np.mean(peers < difference), "drift": np.median(peers)}


def _path(comparison: Comparison, matches: Matches, groups: tuple[int, ...], scale: float) -> Row:
    """Each group against the first that can be judged."""
    names = comparison.rows.names
    row: Row = {f"{what} {names[groups[0]]}": 0.0 for what in ("path", "low", "high", "drift")}
    for group in groups[1:]:
        both, pair = comparison.comparable(matches, (groups[0], group))
        if pair:
            step = comparison.verdict(both, scale)
            peers = comparison.peers(both, pair, _PEERS_OF_A_STEP)
            row[f"path {names[group]}"] = step.difference
            row[f"low {names[group]}"] = step.low
            row[f"high {names[group]}"] = step.high
            row[f"drift {names[group]}"] = np.median(peers) if len(peers) else np.nan
    return row


def _illustrations(comparison: Comparison, matches: Matches, groups: tuple[int, ...]) -> Row:
    """The words and the sentences that most set each group apart."""
    concordance, embedding = comparison.concordance, comparison.embedding
    labels = np.searchsorted(groups, comparison.groups(matches))
    sums = embedding.means(matches, labels) * np.bincount(labels)[:, None]
    own_words = np.unique(concordance.word_at[np.append(matches.places, matches.places + matches.lengths - 1)])
    row: Row = {}
    for label, group in enumerate(groups):
        own, others = unit(np.array([sums[label], sums.sum(axis=0) - sums[label]]))
        members = np.flatnonzero(labels == label)
        read = matches.only(members[:: len(members) // _USES_READ + 1])
        typical = unit(embedding.means(read, np.arange(len(read.places)))) @ (2 * own - others)
        examples = _examples(comparison, read.places[np.argsort(-typical)])
        name = comparison.rows.names[group]
        row[f"near {name}"] = ", ".join(embedding.near(own, others, own_words, _NEIGHBOURS))
        row[f"example {name}"] = next(iter(examples))
        row[f"examples {name}"] = list(examples)
        row[f"rows {name}"] = comparison.rows.labels[list(examples.values())].tolist()
    return row


def _examples(comparison: Comparison, places: np.ndarray) -> dict[str, int]:
    """The sentences of the first few places that are of different units, each with the number of its text."""
    texts = comparison.concordance.text_at[places]
    firsts = np.sort(np.unique(comparison.rows.units[texts], return_index=True)[1])
    examples: dict[str, int] = {}
    for at in firsts:
        examples.setdefault(comparison.concordance.sentence(places[at], _LONGEST_EXAMPLE), texts[at])
        if len(examples) == _EXAMPLES:
            break
    return examples
