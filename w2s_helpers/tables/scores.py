"""Scores in the shapes that a reader wants: wide tables and plain sentences."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from ..corpora.corpus import Corpus
from ..corpora.tokens import lower_for
from ..evaluation.benchmark import Benchmark, words_in
from ..evaluation.compare import (
    BASELINE,
    PAIRED,
    SCORE,
    TRANSDUCTIVE,
    Benchmarks,
    baseline,
    gap,
    labels,
    origin,
    tabulate,
    telling_apart,
)
from ..evaluation.intervals import credit
from ..evaluation.models import DATA
from ..machine.errors import InputError, choose
from ..plots.style import MEASURES
from ..vectors.provenance import TRACKS
from .typeset import Table

_NOTICEABLE = 0.01  # the change in a score that gives the shared items a column of their own


def wide(
    scores: pd.DataFrame, rows: str | Sequence[str] = "model", columns: str | Sequence[str] = "benchmark"
) -> pd.DataFrame:
    """`compare`'s `scores` as cells like "0.720 [0.64, 0.79] 98% *": the interval, any lack of coverage, and a star.

    It is a DataFrame whose `to_latex("scores.tex", caption="...")` writes a table for a paper.

    A star marks the best model of its track, and those next in line that a paired test cannot tell from it, if they
    clearly beat the best baseline. Where coverage changes the scores, the stars stand in a column of the shared items.
    `rows` and `columns` name the headings. Where several scores would share a cell, more headings tell them apart.
    """
    rows, columns = ([names] if isinstance(names, str) else list(names) for names in (rows, columns))
    measures = _measures(scores) if "metric" in scores else ""
    scores = _with_stars(scores.reset_index(drop=True), columns)
    if "track" in scores and scores["track"].nunique() > 1:
        if "recipe" in scores:
            scores.loc[scores["recipe"] == BASELINE, "track"] = "baselines"
        scores = scores.sort_values("track", key=pd.Index([*TRACKS, "baselines"]).get_indexer, kind="stable")
        if "track" not in rows + columns:
            (columns if "model" in columns else rows).insert(0, "track")
    for name in telling_apart(scores.drop(columns="star"), rows + columns):
        (columns if name in ("metric", "benchmark") else rows).append(name)
    keys = scores[rows + columns].astype(object).fillna("").map(lambda key: f"{key:,}" if isinstance(key, int) else key)
    keys[columns] = keys[columns].replace("", "none")  # a column needs a heading
    table = keys.assign(cell=[_cell(row, "composition" in keys) for row in scores.itertuples()]).drop_duplicates()
    if table.duplicated(rows + columns).any():
        table["repeat"] = table.groupby(rows + columns).cumcount().to_numpy() + 1
        rows.append("repeat")
    table = Table(table.pivot_table("cell", rows, columns, "first", sort=False).fillna(""))
    table.attrs["measures"] = measures
    return table


def _with_stars(scores: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """A star goes only beside a number that its test compared. The test's own are added where they differ."""
    scores = scores.assign(star=False)
    if scores.empty or not {*PAIRED, "recipe", "track"} <= set(scores):
        return scores
    parts = []
    keys = ["benchmark", "metric"] if _is_one_test(scores) else ["benchmark", "metric", *columns]
    for _, rows in scores.groupby(keys, dropna=False):
        models = rows[rows["recipe"] != BASELINE]
        if _is_one_test(rows) and rows["verdict"].isin(["best", "reference"]).any():
            rivals = rows[rows["score"] >= models["score"].min()]
            if (rivals["score"] - rivals["shared_score"]).abs().max() > _NOTICEABLE:
                parts.append(rows)
                name = rows["benchmark"] + ", shared items"
                rows = rows.assign(benchmark=name, score=rows["shared_score"], scored=rows["shared"], low=np.nan)
            for _, track in rows.loc[models.index].groupby("track"):
                rows.loc[_starred(track), "star"] = True
        parts.append(rows)
    return pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)


def _is_one_test(scores: pd.DataFrame) -> bool:
    """Rows from several calls of `compare` have several best models, which no test has set against each other."""
    return not scores.query("verdict == 'best' and recipe != @BASELINE").duplicated([*SCORE[:2], "track"]).any()


def _starred(track: pd.DataFrame) -> list[int]:
    """From the highest score down, until one has not earned a star."""
    verdicts = track["verdict"].tolist()
    if "best" not in verdicts:
        return []
    is_good = track["beats_baseline"].fillna("worse" in verdicts)  # with no baseline, another model must be beaten
    earned = is_good & track["verdict"].isin(["best", "tied"])
    return list(takewhile(earned.get, track["score"].sort_values(ascending=False).index))


def _cell(row: Any, shows_composition: bool) -> str:
    if pd.isna(row.score):
        return f"{row.scored} of {row.total} scored"
    cell = f"{row.score:z.3f}" + ("" if pd.isna(row.low) else f" [{row.low:z.2f}, {row.high:z.2f}]")
    cell += f" {row.scored * 100 // row.total or '<1'}%" * (row.scored < row.total)
    cell += f", {TRANSDUCTIVE}" * (TRANSDUCTIVE in str(getattr(row, "composition", "")) and not shows_composition)
    return cell + " *" * row.star


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _measures(scores: pd.DataFrame) -> str:
    """A sentence that names the measure of each benchmark in rows from `compare`."""
    benchmarks: dict[str, list[str]] = {}
    for benchmark, metrics in scores.groupby("benchmark", sort=False)["metric"]:
        benchmarks.setdefault(_listed(list(metrics.replace(MEASURES).unique())), []).append(str(benchmark))
    clauses = [f"{measures} on {_listed(names)}" for measures, names in benchmarks.items()]
    return f"Scores are {'; '.join(clauses if len(clauses) > 1 else benchmarks)}."


def quote(scores: pd.DataFrame, models: Sequence[str]) -> str:
    """A sentence with the scores of those models that have any, by each benchmark's first measure."""
    scored = [model for model in models if model in set(scores.get("model", ()))]
    if not scored:
        return f"{_listed(models)} {'has' if len(models) == 1 else 'have'} no scores." if models else ""
    clauses: dict[str, list[str]] = {}  # by their measure
    for benchmark, rows in scores.groupby("benchmark", sort=False):
        metric = rows["metric"].iloc[0]
        found = rows[rows["metric"] == metric].groupby("model")["score"].first().reindex(scored)
        figures = ["nothing" if pd.isna(score) else f"{score:.2f}" for score in found]
        clauses.setdefault(MEASURES.get(metric, metric), []).append(f"{_listed(figures)} on {benchmark}")
    each = {1: "", 2: "both "}
    said = [f"{'; '.join(parts)} ({each.get(len(parts), 'all ')}{measure})" for measure, parts in clauses.items()]
    return f"{_listed(scored)} {'scores' if len(scored) == 1 else 'score'} {'; '.join(said)}."


def summary(scores: pd.DataFrame) -> list[str]:
    """A sentence for each benchmark and metric in `compare`'s `scores`: who leads, and who cannot be told from them."""
    has_tracks = "track" in scores and scores["track"].nunique() > 1
    return [
        f"On {benchmark}{''.join(f' ({name})' for name in track)}, {_lead(rows.reset_index(drop=True), metric)}."
        for (benchmark, metric, *track), rows in scores.groupby(SCORE[:2] + ["track"] * has_tracks, sort=False)
    ]


def _lead(rows: pd.DataFrame, metric: str) -> str:
    names = labels(rows).str.replace(": ", " with ", n=1).str.replace(f"with {TRANSDUCTIVE}", f"({TRANSDUCTIVE})")
    names = names.mask(rows["recipe"] == BASELINE, "the baseline '" + names + "'")
    if "verdict" not in rows:  # as in scores.csv, which holds several comparisons
        best = rows["score"].fillna(-np.inf).idxmax()
        return f"{names[best]} has the highest {metric} ({rows['score'][best]:.3f}), though no paired test was made"
    if rows["verdict"].isin(["tied", "worse"]).all():
        return "no model is ahead of the baselines"
    if not (rows["verdict"] == "best").any():
        return "the models share too few items to be compared"
    best, tied = rows["verdict"].eq("best").idxmax(), names[rows["verdict"] == "tied"].tolist()
    others = "; ".join(tied[:4]) + f" and {len(tied) - 4} more" * (len(tied) > 4)
    test = f"but a paired test cannot tell it from {others}" if tied else "and a paired test confirms it"
    score, shared = rows.loc[best, ["shared_score", "shared"]]
    return f"{names[best]} leads ({metric} {score:.3f} on {shared:,} shared items), {test}"


def versus(first: Any, second: Any, benchmarks: Benchmarks) -> str:
    """What `gap` says of the `first` model against the `second`, on average, in words for a sentence."""
    said = {"better": "clearly better than", "worse": "clearly worse than", "tied": "about as good as"}
    return said.get(gap(first, second, benchmarks).loc["mean", "verdict"], "untested against")


def wide_gaps(gaps: Mapping[Any, pd.DataFrame], names: Sequence[str] = ("model",)) -> pd.DataFrame:
    """A dict of results of `gap`, as a row each and a column per benchmark. `names` head the parts of its keys."""

    def cell(row: pd.Series) -> str:
        return "" if row.isna().any() else "{gap:.3f} [{gap_low:.3f}, {gap_high:.3f}]".format(**row)

    table = Table({key: rows.apply(cell, axis=1) for key, rows in gaps.items()}).T
    return table.rename_axis(index=list(names), columns=None) if gaps else table


def accuracies(
    predictions: pd.DataFrame,
    gold: Any,
    benchmark: str,
    vectors: Any = None,
    baselines: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """Rows like `compare`'s for a task of your own, which is called `benchmark`.

    `predictions` has a column of labels for each model, and `gold` has the true ones. The models were built on
    `vectors`. `baselines` are more predictions, by name; by default, the commonest label.
    """
    gold = np.asarray(list(gold), object)
    if not len(gold) or pd.isna(gold).any():
        raise InputError("Every item needs a true label, and there must be some: drop the rows that have none.")
    trivial = dict(baselines or {"majority class": [pd.Series(gold).mode().iloc[-1]] * len(gold)})
    answers = {}
    for name, said in (dict(predictions) | trivial).items():
        if len(said) != len(gold):
            raise InputError(f"There are {len(said):,} predictions for {len(gold):,} labels.")
        answers[name] = {"accuracy": credit((np.asarray(said) == gold).astype(float))}
    origins = {name: baseline(name) if name in trivial else origin(name, vectors) for name in answers}
    return tabulate(benchmark, answers, origins)


def coverage(
    corpus: Corpus, benchmarks: Iterable[Benchmark], min_counts: Sequence[int], lowercase: bool = True
) -> pd.DataFrame:
    """For each of `min_counts`, the share of each benchmark's items whose words all occur so often in the `corpus`."""
    counts, shares = corpus.counts(lowercase).to_dict(), {}
    lower = lower_for(corpus.pipeline) if lowercase else str

    def least_count(text: str) -> int:
        return min((counts.get(lower(word), 0) for word in words_in(text, corpus.pipeline)), default=0)

    for benchmark in benchmarks:
        rarest = benchmark.texts().map(least_count).min(axis=1)
        shares[benchmark.name] = [(rarest >= least).mean() for least in min_counts]
    return pd.DataFrame(shares, pd.Index(min_counts, name="minimum count"))


def published(topic: str) -> pd.DataFrame:
    """Other people's scores, as Hashempour (2018) prints them, for the `topic` "words", "phrases" or "msrp"."""
    files = {path.stem.removeprefix("published-"): path for path in DATA.glob("published-*.csv")}
    return pd.read_csv(choose("published table", topic, files), index_col=[0, 1])
