"""One difference between models, with its interval."""

import functools
import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..benchmarks.benchmark import Outcome, Scorable
from ..benchmarks.catalogue import BenchmarkLike, load_benchmarks
from ..errors import InputError
from .entrants import entered, has_the_answers
from .estimates import Estimate, estimate, gap_interval, mean_of
from .verdicts import has_enough, verdict

Side = Scorable | Sequence[Scorable]


def gap(first: Side, second: Side, benchmarks: BenchmarkLike | Iterable[BenchmarkLike]) -> pd.DataFrame:
    """The `first` model's score less the `second`'s on the items both cover, for each of `benchmarks` and on average.

    A list of models counts with the sum of its scores, so `gap([a, d], [b, c], ...)` says by how much a's lead
    over b exceeds c's over d. Each benchmark gives its first metric, such as Spearman's rho or accuracy.

        w2s.tables.gap(w2s.load_vectors("wiki"), w2s.load_vectors("wiki-bow5"), ["simlex999", "wordsim353"])
    """
    sides = [side if isinstance(side, list | tuple) else [side] for side in (first, second)]
    if not all(sides):
        raise InputError("A gap needs at least one model on each side.")
    differences = {}
    untested = []
    for task in load_benchmarks(benchmarks):
        if any(has_the_answers(model, task) for side in sides for model in side):
            raise InputError(f"A model has learned from WordNet, which {task.name} is made from: choose another task.")
        plus, minus = ([task.outcomes(entered(model, task)) for model in side] for side in sides)
        metric = next(iter(plus[0]))
        added, taken = ([each[metric] for each in side] for side in (plus, minus))
        differences[task.name] = difference(metric, added, taken)
        if np.isnan(differences[task.name].value) or not has_enough(added[0], _shared([*added, *taken])):
            untested.append(task.name)
    tested = [each for name, each in differences.items() if name not in untested]
    table = gap_table(differences | {"mean": mean_of(tested)})
    table.loc[untested, "verdict"] = "untested"
    return table


def versus(first: Side, second: Side, benchmarks: BenchmarkLike | Iterable[BenchmarkLike]) -> str:
    """What `gap` says of the `first` model against the `second`, on average over `benchmarks`, in words for a sentence.

    w2s.tables.versus(w2s.load_vectors("wiki"), w2s.load_vectors("wiki-bow5"), "simlex999")
    """
    said = {"better": "clearly better than", "worse": "clearly worse than", "tied": "about as good as"}
    return said.get(gap(first, second, benchmarks).loc["mean", "verdict"], "too thinly tested to be compared with")


def _shared(outcomes: Sequence[Outcome]) -> np.ndarray:
    return np.all([~np.isnan(outcome.predicted) for outcome in outcomes], axis=0)


def difference(metric: str, plus: Sequence[Outcome], minus: Sequence[Outcome]) -> Estimate:
    """The sum of some scores less the sum of others, on the items that all cover."""
    shared = _shared([*plus, *minus])

    def total(outcomes: Sequence[Outcome]) -> Estimate:
        return functools.reduce(operator.add, (estimate(metric, outcome, shared) for outcome in outcomes))

    return total(plus) - total(minus)


def gap_table(differences: Mapping[str, Estimate]) -> pd.DataFrame:
    """A row for each difference, with its interval and its verdict."""
    rows = [[*interval, verdict(*interval)] for interval in map(gap_interval, differences.values())]
    return pd.DataFrame(rows, pd.Index(differences, name="benchmark"), ["gap", "gap_low", "gap_high", "verdict"])


def spelled(row: Mapping[str, float] | pd.Series) -> str:
    """A gap as "0.031 [0.012, 0.050]"."""
    if np.isnan(row["gap"] + row["gap_low"]):
        return ""
    return f"{row['gap']:.3f} [{row['gap_low']:.3f}, {row['gap_high']:.3f}]"


def wide_gaps(gaps: Mapping[Any, pd.DataFrame], names: Sequence[str] = ("model",)) -> pd.DataFrame:
    """`gaps`, a dict of results of `gap`, as a row each and a column per benchmark. `names` head the parts of its keys.

    w2s.tables.wide_gaps({"wiki less BOW5": w2s.tables.gap(wiki, bow5, "simlex999")})
    """
    table = pd.DataFrame({key: rows.apply(spelled, axis=1) for key, rows in gaps.items()}).T
    return table.rename_axis(index=list(names), columns=None) if gaps else table
