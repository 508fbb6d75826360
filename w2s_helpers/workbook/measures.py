"""Say in words what a table of scores measures."""

import pandas as pd

from ..machine.errors import unknown
from ..plots.style import MEASURES


def measure_name(metric: str) -> str:
    return MEASURES.get(metric, metric)


def measures_of(scores: pd.DataFrame) -> str:
    """A sentence that names the measure of each benchmark in rows from `compare`."""
    benchmarks: dict[str, list[str]] = {}
    for benchmark, metrics in scores.groupby("benchmark", sort=False)["metric"]:
        measures = _listed([measure_name(metric) for metric in metrics.unique()])
        benchmarks.setdefault(measures, []).append(str(benchmark))
    if not benchmarks:
        return ""
    if len(benchmarks) == 1:
        return f"Scores are {next(iter(benchmarks))}."
    return "Scores are " + "; ".join(f"{measures} on {_listed(names)}" for measures, names in benchmarks.items()) + "."


def quote(scores: pd.DataFrame, *models: str) -> str:
    """A sentence that gives the scores of these `models`, by each benchmark's first measure.

    `scores` are rows from `compare`.

    Example:
        run.answer("PPMI helps.", run.quote(scores, "raw", "PPMI"))
    """
    if absent := [model for model in models if model not in set(scores["model"])]:
        raise unknown("model", absent[0], scores["model"])
    clauses: dict[str, list[str]] = {}  # by their measure
    for benchmark, rows in scores.groupby("benchmark", sort=False):
        metric = rows["metric"].iloc[0]
        found = rows[rows["metric"] == metric].groupby("model")["score"].first().reindex(models)
        figures = ["nothing" if pd.isna(score) else f"{score:.2f}" for score in found]
        clauses.setdefault(measure_name(metric), []).append(f"{_listed(figures)} on {benchmark}")
    said = "; ".join(f"{'; '.join(parts)} ({_all(parts)}{measure})" for measure, parts in clauses.items())
    return f"{_listed(list(models))} {'scores' if len(models) == 1 else 'score'} {said}."


def _all(parts: list[str]) -> str:
    return {1: "", 2: "both "}.get(len(parts), "all ")


def _listed(names: list[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"
