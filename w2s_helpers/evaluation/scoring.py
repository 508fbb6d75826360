"""Turn outcomes into tidy rows: scores with coverage and intervals, and paired tests between models."""

import re
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors

from ..compose.pair_model import PairModel
from ..errors import InputError, unknown
from ..methods.vectors import about
from .benchmark import Outcome, Scorable
from .catalogue import Named, load_benchmark
from .metrics import METRICS, resamples

ORIGIN = ["corpus", "words", "model", "recipe", "composition"]
SCORE = ["benchmark", "metric", "score", "low", "high", "scored", "total"]
PAIRED = ["shared", "shared_score", "gap", "gap_low", "gap_high", "verdict"]
BASELINE = "baseline"  # in the recipe column

_FEWEST_ITEMS = 3


def evaluate(model: Scorable, benchmark: Named, **options: Any) -> pd.DataFrame:
    """One row per metric. `benchmark` is a name or a file, and `options` go to `load_benchmark`."""
    task = load_benchmark(benchmark, **options)
    return tabulate(task.name, {"": task.outcomes(checked(model))}, {"": {}})[SCORE]


def compare(
    models: Mapping[Any, Scorable],
    benchmarks: Named | Iterable[Named],
    *,
    against: Hashable | None = None,
    baselines: bool = True,
) -> pd.DataFrame:
    """Score named models beside trivial baselines, and test them on the items that they all cover.

    A name may be a tuple, whose first element goes into the model column. `gap` is a model's score on the
    shared items less that of the model `against`, by default the best. The verdict is "better" or "worse"
    only if the gap's interval leaves out zero.
    """
    tables = []
    for named in [benchmarks] if isinstance(benchmarks, Named) else benchmarks:
        task = load_benchmark(named)
        answers = {name: task.outcomes(checked(model)) for name, model in models.items()}
        trivial = task.baselines() if baselines else {}
        origins = {name: baseline(name) for name in trivial}
        origins |= {name: origin(name, model) for name, model in models.items()}
        answers |= {name: outcomes for name, outcomes in trivial.items() if name not in answers}
        tables.append(tabulate(task.name, answers, origins, against))
    return pd.concat(tables, ignore_index=True) if tables else tabulate("", {}, {})


def tabulate(
    benchmark: str,
    answers: Mapping[Any, dict[str, Outcome]],
    origins: Mapping[Any, Any],
    against: Hashable | None = None,
) -> pd.DataFrame:
    if against is not None and against not in answers:
        raise unknown("model", against, map(str, answers))
    rows = []
    for metric in next(iter(answers.values()), ()):
        outcomes = {name: by_metric[metric] for name, by_metric in answers.items()}
        covered = {name: ~np.isnan(outcome.predicted) for name, outcome in outcomes.items()}
        shared = np.all(list(covered.values()), axis=0)
        on_shared = {name: resampled(metric, outcome, shared) for name, outcome in outcomes.items()}
        for name, paired in _paired(on_shared, against).items():
            items = covered[name]
            own = on_shared[name] if items.sum() == shared.sum() else resampled(metric, outcomes[name], items)
            row = [benchmark, metric, *with_interval(own), int(items.sum()), len(items), int(shared.sum()), *paired]
            rows.append(origins[name] | dict(zip(SCORE + PAIRED, row, strict=True)))
    return pd.DataFrame(rows, columns=ORIGIN + SCORE + PAIRED).astype({"words": "Int64"})


def checked(model: Any) -> Scorable:
    if not isinstance(model, KeyedVectors | PairModel):
        raise InputError(f"Only word vectors, a Composer or a detector can be scored, not {type(model).__name__}.")
    return model


def baseline(name: str) -> dict[str, Any]:
    return dict(zip(ORIGIN, ["", None, name, BASELINE, ""], strict=True))


def origin(name: Hashable, model: Scorable) -> dict[str, Any]:
    known = about(model if isinstance(model, KeyedVectors) else getattr(model, "vectors", None))
    kind = "" if isinstance(model, KeyedVectors) else re.sub(r"(?<=.)([A-Z])", r"-\1", type(model).__name__).lower()
    name = name[0] if isinstance(name, tuple) else name
    row = [
        known.get("corpus", ""),
        known.get("words"),
        name,
        known.get("recipe", ""),
        getattr(model, "method", kind),
    ]
    return dict(zip(ORIGIN, row, strict=True))


def resampled(metric: str, outcome: Outcome, items: np.ndarray) -> np.ndarray:
    """The score on some items, and then on each resample of them."""
    if items.sum() < (_FEWEST_ITEMS if metric in ("spearman", "pearson") else 1):
        return np.full(2, np.nan)
    units = np.arange(len(items)) if outcome.units is None else outcome.units
    return METRICS[metric](outcome.predicted[items], outcome.gold[items], resamples(units[items]))


def with_interval(scores: np.ndarray) -> list[float]:
    defined = scores[1:][~np.isnan(scores[1:])]
    return [scores[0], *(np.quantile(defined, [0.025, 0.975]) if len(defined) else [np.nan, np.nan])]


def verdict(gap: float, low: float, high: float) -> str:
    return "better" if low > 0 else "worse" if high < 0 else "untested" if np.isnan(gap) else "tied"


def _paired(scores: Mapping[Any, np.ndarray], against: Hashable | None) -> dict[Any, list[Any]]:
    """Every model meets the same resamples, so luck in the draw of the items cancels out of a gap."""
    best = max(scores, key=lambda name: np.nan_to_num(scores[name][0], nan=-np.inf))
    reference, result = best if against is None else against, {}
    for name, own in scores.items():
        interval = with_interval(own - scores[reference])
        found = verdict(*interval)
        if name == reference and found == "tied":
            found = "best" if against is None else "reference"
        result[name] = [own[0], *interval, found]
    return result
