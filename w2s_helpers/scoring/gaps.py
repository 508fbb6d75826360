"""One difference between models, with its interval."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..benchmarks.benchmark import Outcome, Scorable
from ..benchmarks.catalogue import BenchmarkLike, load_benchmarks
from ..errors import InputError
from .comparing import entered, has_enough, has_the_answers, resampled, verdict, with_interval

Side = Scorable | Sequence[Scorable]


def gap(first: Side, second: Side, benchmarks: BenchmarkLike | Iterable[BenchmarkLike]) -> pd.DataFrame:
    """The first model's score less the second's on the items that both cover: a row per benchmark, then their mean.

    A list of models counts with the sum of its scores, so `gap([a, d], [b, c], ...)` says by how much a's lead
    over b exceeds c's over d. Each benchmark gives its first metric: Spearman's rho, or accuracy.
    """
    sides = [side if isinstance(side, list | tuple) else [side] for side in (first, second)]
    differences, untested = {}, []
    for task in load_benchmarks(benchmarks):
        if any(has_the_answers(model, task) for side in sides for model in side):
            raise InputError(f"A model has learned from WordNet, which {task.name} is made from: choose another task.")
        plus, minus = ([task.outcomes(entered(model, task)) for model in side] for side in sides)
        metric = next(iter(plus[0]))
        added, taken = ([each[metric] for each in side] for side in (plus, minus))
        differences[task.name] = difference(metric, added, taken)
        if np.isnan(differences[task.name][0]) or not has_enough(added[0], _shared([*added, *taken])):
            untested.append(task.name)
    tested = [each for name, each in differences.items() if name not in untested]
    table = gap_table(differences | {"mean": np.mean(tested, axis=0) if tested else np.full(2, np.nan)})
    table.loc[untested, "verdict"] = "untested"
    return table


def versus(first: Side, second: Side, benchmarks: BenchmarkLike | Iterable[BenchmarkLike]) -> str:
    """What the paired test says of the first, on average over the benchmarks, in words for a sentence."""
    said = {"better": "clearly better than", "worse": "clearly worse than", "tied": "about as good as"}
    return said.get(gap(first, second, benchmarks).loc["mean", "verdict"], "too thinly tested to be compared with")


def _shared(outcomes: Sequence[Outcome]) -> np.ndarray:
    return np.all([~np.isnan(outcome.predicted) for outcome in outcomes], axis=0)


def difference(metric: str, plus: Sequence[Outcome], minus: Sequence[Outcome]) -> np.ndarray:
    """On the shared items, and then on each resample of them."""
    shared = _shared([*plus, *minus])
    added, taken = (np.sum([resampled(metric, outcome, shared) for outcome in side], axis=0) for side in (plus, minus))
    return added - taken


def gap_table(differences: Mapping[str, np.ndarray]) -> pd.DataFrame:
    rows = [[*interval, verdict(*interval)] for interval in map(with_interval, differences.values())]
    return pd.DataFrame(rows, pd.Index(differences, name="benchmark"), ["gap", "gap_low", "gap_high", "verdict"])


def spelled(row: Mapping[str, float] | pd.Series) -> str:
    """A gap as "0.031 [0.012, 0.050]"."""
    if np.isnan(row["gap"] + row["gap_low"]):
        return ""
    return f"{row['gap']:.3f} [{row['gap_low']:.3f}, {row['gap_high']:.3f}]"


def wide_gaps(gaps: Mapping[Any, pd.DataFrame], names: Sequence[str] = ("model",)) -> pd.DataFrame:
    """Results of `gap` as a row each, with a column per benchmark. `names` label the parts of a row's key."""
    table = pd.DataFrame({key: rows.apply(spelled, axis=1) for key, rows in gaps.items()}).T
    return table.rename_axis(index=list(names), columns=None) if gaps else table
