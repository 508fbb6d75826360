"""Say in words what a table of scores measures."""

import pandas as pd

_NAMES = {"spearman": "Spearman's ρ", "pearson": "Pearson's r", "f1": "F1", "auc": "AUC", "ndcg@10": "nDCG@10"}


def measure_name(metric: str) -> str:
    """As prose spells it."""
    return _NAMES.get(metric, metric)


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


def _listed(names: list[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"
