"""Is a word used differently between groups of documents? After Rodriguez, Spirling and Stewart (2023)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from scipy import sparse, stats

from ..corpora.pipelines import ENGLISH
from ..errors import InputError, choose, warn
from ..vectors.loading import load_vectors
from ..vectors.lookup import row_products, unit
from .neighbours import highest
from .uses import Uses

FEWEST_USES, FEWEST_DOCUMENTS, MOST_GROUPS = 10, 3, 30  # the first two in each group
_SHUFFLES, _FOLDS = 999, 50
_HALF_WEIGHT = 3  # uses; those of one document resemble each other, so its weight levels off
_NEIGHBOURS, _CANDIDATES = 6, 60
_COLUMNS = ["word", "uses", "documents", "difference", "low", "high", "chance", "p"]


def contrast(
    table: pd.DataFrame,
    words: Sequence[str],
    by: str,
    *,
    units_by: str | None = None,
    vectors: KeyedVectors | None = None,
    window: int = 6,
    seed: int = 0,
    pipeline: str = ENGLISH,
) -> pd.DataFrame:
    """A row for each word or phrase, from a table with the columns `text` and `by`.

    `difference` is the squared distance between the groups' mean uses, as a share of a mean use's squared length.
    It is corrected for noise, so it centres on zero however unequal the counts, and `low` and `high` give its 95%
    interval. `p` comes from shuffling the groups' labels among whole rows, or among the values of the column
    `units_by`, such as authors. One shuffle in twenty exceeds `chance`. `q` corrects `p` for the number of words.
    The other columns show what sets each group apart.
    """
    if not isinstance(window, int) or not 1 <= window <= 100:
        raise InputError(f"A window is a whole number from 1 to 100, not {window!r}.")
    rows = _usable_rows(table, by, units_by)
    group_of, groups = pd.factorize(rows["group"], sort=True)
    uses = Uses(rows["text"].tolist(), load_vectors("wiki") if vectors is None else vectors, window, pipeline)
    units, results = pd.factorize(rows["unit"])[0], []
    for word in [words] if isinstance(words, str) else words:
        places, found = uses.of(word)
        owners, labels = units[uses.documents[places]], group_of[uses.documents[places]]
        spread = np.bincount(np.unique([labels, owners], axis=1)[0], minlength=len(groups))
        enough = (np.bincount(labels, minlength=len(groups)) >= FEWEST_USES) & (spread >= FEWEST_DOCUMENTS)
        row: dict[str, Any] = {"word": word, "uses": len(places), "documents": spread.sum(), "note": ""}
        if not enough.all():
            row["note"] = f"too rare to judge in {', '.join(map(str, groups[~enough]))}"
        if enough.sum() > 1:
            places, found, owners, labels = (each[enough[labels]] for each in (places, found, owners, labels))
            means, weights, kinds = _by_document(found, owners, labels)
            row |= _tested(means, weights, kinds, np.random.default_rng(seed))
            row |= _shown(
                uses,
                word,
                places,
                found,
                labels,
                {label: groups[label] for label in np.unique(kinds)},
                means * weights[:, None],
                kinds,
            )
        results.append(row)
    result = pd.DataFrame(
        results,
        columns=[*_COLUMNS, "q", *(f"{what} {group}" for what in ("near", "example") for group in groups), "note"],
    )
    tested = result["p"].notna()
    result["q"] = pd.Series(
        stats.false_discovery_control(result["p"][tested].astype(float)), result.index[tested], float
    )
    if not tested.all():
        warn(
            f"Too rare to judge: {', '.join(result['word'][~tested][:10])}. A word needs {FEWEST_USES} uses in"
            f" {FEWEST_DOCUMENTS} documents, in each of two groups."
        )
    return result


def _usable_rows(table: pd.DataFrame, by: str, units_by: str | None) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame):
        raise InputError(
            f"contrast takes a DataFrame with a column text, as load_table gives, not a {type(table).__name__}."
        )
    columns = {str(name).strip().casefold(): name for name in table.columns}
    text, group, units = (
        table[name if name in table else choose("column", str(name).casefold(), columns)].reset_index(drop=True)
        if name
        else pd.Series(range(len(table)))
        for name in ("text", by, units_by)
    )
    rows = pd.DataFrame({"text": text, "group": group, "unit": units})
    rows = rows.mask(rows.astype(object).map(lambda cell: isinstance(cell, str) and not cell.strip())).dropna()
    if not all(isinstance(text, str) for text in rows["text"]):
        raise InputError("The column text holds something other than text, such as numbers or lists.")
    if len(rows) < len(table):
        warn(f"Left out {len(table) - len(rows):,} of {len(table):,} rows, in which the text or the {by} is missing.")
    if empty := [
        str(name)
        for name in (group.cat.categories if group.dtype == "category" else group.dropna().unique())
        if not (rows["group"] == name).any() and str(name).strip()
    ]:
        warn(f"These groups have no texts, and are left out: {', '.join(empty[:10])}.")
    if rows["group"].dtype != "category" and not pd.api.types.is_numeric_dtype(rows["group"]):
        spelled = rows["group"].astype(str).str.strip()  # "Labour" and "labour " are one group
        rows["group"] = spelled.groupby(spelled.str.casefold()).transform("first")
    if not 2 <= (count := rows["group"].nunique()) <= MOST_GROUPS:
        advice = ": make periods of them first, as with table['year'] // 10 * 10" * (count > 2)
        raise InputError(f"The column {by} must have 2 to {MOST_GROUPS} groups with texts, and has {count:,}{advice}.")
    if (rows.groupby("unit")["group"].nunique() > 1).any():
        raise InputError(f"Each {units_by} must belong to one {by}, or its label cannot be shuffled.")
    return rows


def _by_document(
    found: np.ndarray, owners: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each document's mean use, its weight and its group."""
    _, first, number, counts = np.unique(owners, return_index=True, return_inverse=True, return_counts=True)
    means = sparse.csr_array((1 / counts[number], (number, np.arange(len(number))))) @ found
    return means, counts / (counts + _HALF_WEIGHT), labels[first]


def differences(means: np.ndarray, weights: np.ndarray, labellings: np.ndarray) -> np.ndarray:
    """For each row of labels, the mean squared distance between two groups. A label of -1 leaves a document out.

    A noisy mean is too long on average, and the more so the fewer documents it has. All of that excess is in the
    products of a document with itself, so we leave those out.
    """
    groups, rows = np.unique(labellings[labellings >= 0]), means * weights[:, None]
    own, results = row_products(rows, rows), []
    for batch in np.array_split(labellings, labellings.size * len(groups) // 5_000_000 + 1):
        members = (batch[:, None, :] == groups[:, None]).astype(float)
        sums, totals = (members.reshape(-1, len(rows)) @ rows).reshape(len(batch), len(groups), -1), members @ weights
        squares = (sums**2).sum(axis=2)
        within = (squares - members @ own) / (totals**2 - members @ weights**2)
        between = ((sums / totals[..., None]).sum(axis=1) ** 2).sum(axis=1) - (squares / totals**2).sum(axis=1)
        results.append(2 * within.mean(axis=1) - 2 * between / (len(groups) * (len(groups) - 1)))
    return np.concatenate(results)


def _tested(
    means: np.ndarray, weights: np.ndarray, labels: np.ndarray, random: np.random.Generator
) -> dict[str, float]:
    means = means / (np.linalg.norm(np.average(means, axis=0, weights=weights)) or 1)
    shuffles = random.permuted(np.tile(labels.astype(np.int8), (_SHUFFLES, 1)), axis=1)
    found, *by_chance = differences(means, weights, np.vstack([labels.astype(np.int8), shuffles]))
    # A jackknife, since a bootstrap would multiply a document with its own copy.
    folds = min(_FOLDS, len(labels))
    fold_of = np.argsort(np.argsort(labels, kind="stable")) % folds
    left_out = differences(means, weights, np.where(fold_of == np.arange(folds)[:, None], -1, labels))
    margin = 1.96 * np.sqrt((folds - 1) * left_out.var())
    p = (1 + (np.array(by_chance) >= found - 1e-12).sum()) / (1 + _SHUFFLES)
    return {
        "difference": found,
        "low": found - margin,
        "high": found + margin,
        "chance": float(np.quantile(by_chance, 0.95)),
        "p": p,
    }


def _shown(
    uses: Uses,
    word: str,
    places: np.ndarray,
    found: np.ndarray,
    labels: np.ndarray,
    groups: dict[int, Any],
    rows: np.ndarray,
    kinds: np.ndarray,
) -> dict[str, str]:
    """Of the words near a group's mean use, those that are furthest from the others'; and its most typical use."""
    is_candidate = uses.is_known & (uses.counts >= 5) & ~uses.names.isin(word.lower().split())
    shown = {}
    for label, group in groups.items():
        own, others = unit(np.array([rows[kinds == label].sum(axis=0), rows[kinds != label].sum(axis=0)]))
        near = highest(np.where(is_candidate, uses.units @ own, -np.inf), _CANDIDATES)
        shown[f"near {group}"] = ", ".join(
            uses.names[near[np.argsort(-uses.units[near] @ (own - others))[:_NEIGHBOURS]]]
        )
        best = (unit(found[labels == label]) @ (2 * own - others)).argmax()
        shown[f"example {group}"] = uses.sentence(places[labels == label][best])
    return shown
