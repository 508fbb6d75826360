"""Is a word used differently between groups of documents? After Rodriguez, Spirling and Stewart (2023)."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from scipy import stats

from ..errors import InputError, warn, whole_number
from ..vectors.lookup import unit
from ..vectors.provenance import provenance
from .comparison import FEWEST_UNITS, FEWEST_USES, Comparison
from .concordance import Matches, forms_of
from .distance import Verdict
from .text_rows import GroupedRows
from .uses import checked_vectors, checked_window, has_several_forms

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
