"""One difference between models, with its interval.

Turn outcomes into tidy rows: scores with coverage and intervals, and paired tests between models.
"""

import functools
import operator
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors

from ..machine.errors import InputError, unknown, warn
from ..vectors.provenance import TEXT
from .benchmark import Benchmark, Outcome, Scorable
from .catalogue import BenchmarkLike, load_benchmark, load_benchmarks
from .intervals import Estimate, estimate, gap_interval, has_enough, mean_of, paired_tests, score_interval, verdict
from .models import BASELINE, ORIGIN, baseline, entered, has_the_answers, language_of, origin

SCORE = ["benchmark", "metric", "score", "low", "high", "scored", "total"]
PAIRED = ["shared", "shared_score", "gap", "gap_low", "gap_high", "verdict"]
# Named, so that a table with no rows has them too, and can be joined to another.
_NUMBERS = dict.fromkeys(["score", "low", "high", "shared_score", "gap", "gap_low", "gap_high"], "float64")
_NUMBERS |= {"scored": "int64", "total": "int64", "shared": "int64", "words": "Int64"}


def evaluate(model: Any, benchmark: BenchmarkLike, **options: Any) -> pd.DataFrame:
    """A row for each metric: the score, its 95% interval, and how many of the items could be scored.

    `model` is word vectors, an encoder, a detector or a scikit-learn text transformer. For a task across languages,
    it may be a dict of one for each, as in {"en": english, "de": german}. `benchmark` is a name or a file, and
    `options` go to `load_benchmark`.

        w2s.evaluate(w2s.load_vectors("wiki"), "simlex999")
    """
    task = load_benchmark(benchmark, **options)
    if has_the_answers(model, task):
        raise InputError(f"This model has learned from WordNet, which {task.name} is made from: choose another task.")
    model = entered(model, task)
    if getattr(model, "transductive", False):
        warn(
            f"{task.name} has no training text, so the model was fitted on its test texts: this is transductive. To"
            " avoid that, call fit(sentences) first."
        )
    return tabulate(task.name, {"": task.outcomes(model)}, {"": {}})[SCORE]


def compare(
    models: Mapping[Any, Any],
    benchmarks: BenchmarkLike | Iterable[BenchmarkLike],
    *,
    against: Hashable | None = None,
    baselines: bool = True,
) -> pd.DataFrame:
    """Score named `models` on one or more `benchmarks`, and test them on the items that they all cover.

    A model is anything that `evaluate` takes. Its name may be a tuple of what goes into the columns model and
    composition. Cheap `baselines` stand beside them, unless that is False. `gap` is a model's score on the shared
    items less that of the model `against`. By default that is the best of its `track`, and the interval then allows
    for the best having been picked. The verdict is "better" or "worse" only if the interval leaves out zero.

        w2s.compare({name: w2s.load_vectors(name) for name in ["wiki", "wiki-bow5"]}, "simlex999")
    """
    if not isinstance(models, Mapping):
        raise InputError('compare takes models under names, as in {"mine": vectors}.')
    tables = []
    for task in load_benchmarks(benchmarks):
        task = _in_the_models_language(task, models.values())
        entrants = {}
        for name, model in models.items():
            if has_the_answers(model, task):
                warn(f"{name} has learned from WordNet, so it is left out of {task.name}, which is made from it.")
            else:
                entrants[name] = entered(model, task)
        answers = {name: task.outcomes(model) for name, model in entrants.items()}
        origins = {name: origin(name, model) for name, model in entrants.items()}
        if baselines:
            for name, outcomes in task.baselines().items():
                answers.setdefault(name, outcomes)
                origins.setdefault(name, baseline(name, _tf_idf(task, name)))
        tables.append(tabulate(task.name, answers, origins, against))
    return pd.concat(tables, ignore_index=True) if tables else tabulate("", {}, {})


def _tf_idf(task: Benchmark, name: str) -> Any:
    """The baseline of that name, if it is one of those that may have been fitted on the test."""
    return task.baseline_models()[name] if name.endswith("tf-idf") else None


def _in_the_models_language(task: Benchmark, models: Iterable[Any]) -> Benchmark:
    """A user's file does not say its language, and the baselines must split it as the models do."""
    languages = set(map(language_of, models)) - {None}
    return replace(task, language=languages.pop()) if task.language is None and len(languages) == 1 else task


def accuracies(
    predictions: pd.DataFrame,
    gold: Any,
    benchmark: str,
    vectors: KeyedVectors | None = None,
    baselines: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """Rows like `compare`'s for a task of your own, which is called `benchmark`.

    `predictions` has a column of labels for each model, and `gold` has the true ones. The models were built on
    `vectors`. `baselines` are more predictions, by name; by default, the commonest label.

        w2s.tables.accuracies(pd.DataFrame({"mine": ["a", "a", "b"]}), ["a", "b", "b"], "letters")
    """
    gold = np.asarray(gold if hasattr(gold, "__len__") else list(gold))
    if not len(gold) or pd.isna(gold).any():
        raise InputError("Every item needs a true label, and there must be some: drop the rows that have none.")
    trivial = baselines or {"majority class": np.full(len(gold), pd.Series(gold).mode().iloc[-1])}
    answers = {}
    for name, labels in (dict(predictions.items()) | dict(trivial)).items():
        if len(labels) != len(gold):
            raise InputError(f"There are {len(labels):,} predictions for {len(gold):,} labels.")
        answers[name] = {"accuracy": Outcome((np.asarray(labels) == gold).astype(float), np.ones(len(gold)))}
    origins = {name: origin(name, vectors) for name in predictions} | {name: baseline(name) for name in trivial}
    return tabulate(benchmark, answers, origins)


def tabulate(
    benchmark: str,
    answers: Mapping[Any, dict[str, Outcome]],
    origins: Mapping[Any, Any],
    against: Hashable | None = None,
) -> pd.DataFrame:
    """A row for each metric and model, from each model's outcomes and the columns that describe it."""
    if against is not None and against not in answers:
        raise unknown("model", against, map(str, answers))
    tracks = {name: origins[name].get("track", TEXT) for name in answers if origins[name].get("recipe") != BASELINE}
    rows = []
    for metric in next(iter(answers.values()), ()):
        outcomes = {name: by_metric[metric] for name, by_metric in answers.items()}
        covered = {name: ~np.isnan(outcome.predicted) for name, outcome in outcomes.items()}
        shared = np.all(list(covered.values()), axis=0)
        on_shared = {name: estimate(metric, outcome, shared) for name, outcome in outcomes.items()}
        enough = has_enough(next(iter(outcomes.values())), shared)
        for name, paired in paired_tests(on_shared, tracks, against, enough).items():
            items = covered[name]
            own = on_shared[name] if items.sum() == shared.sum() else estimate(metric, outcomes[name], items)
            interval = score_interval(metric, outcomes[name], items, own)
            row = [benchmark, metric, *interval, int(items.sum()), len(items), int(shared.sum()), *paired]
            rows.append(origins[name] | dict(zip(SCORE + PAIRED, row, strict=True)))
    return pd.DataFrame(rows, columns=[*ORIGIN, *SCORE, *PAIRED, "track"]).astype(_NUMBERS)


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
