"""Turn outcomes into tidy rows: scores with coverage and intervals, and paired tests between models."""

import re
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors

from ..benchmarks.benchmark import Benchmark, Outcome, Scorable
from ..benchmarks.catalogue import BenchmarkLike, load_benchmark, load_benchmarks
from ..compose.composer import Composer
from ..compose.pair_model import PairModel
from ..detectors.encoders import Encoder
from ..errors import InputError, unknown, warn
from ..user_code import name_of
from ..vectors.kinds import about
from ..vectors.lookup import rows_of
from ..vectors.tracks import TEXT, TRACKS, knows_wordnet, track_of
from .metrics import METRICS, resamples

ORIGIN = ["corpus", "words", "model", "recipe", "composition"]
SCORE = ["benchmark", "metric", "score", "low", "high", "scored", "total"]
PAIRED = ["shared", "shared_score", "gap", "gap_low", "gap_high", "verdict"]
BASELINE = "baseline"  # in the recipe column

TRANSDUCTIVE = "transductive"  # in the composition column: fitted on the very texts that it is tested on

FEWEST_FOR_A_VERDICT, _LEAST_SHARE = 20, 0.01
_FEWEST_ITEMS = 3
_TAGGED = re.compile(r".+(-[nvjar]|[_|/](NOUN|VERB|ADJ|ADV|PROPN|NN\w?|VB\w?|JJ|RB|[NVA]))")


def evaluate(model: Any, benchmark: BenchmarkLike, **options: Any) -> pd.DataFrame:
    """One row per metric. `benchmark` is a name or a file, and `options` go to `load_benchmark`."""
    task = load_benchmark(benchmark, **options)
    if getattr(model := entered(model, task), "transductive", False):
        warn(
            f"{task.name} has no training text, so the transformer was fitted on its test texts: this is transductive."
        )
    if has_the_answers(model, task):
        raise InputError(
            f"These vectors have learned from WordNet, which {task.name} is made from: choose another task."
        )
    return tabulate(task.name, {"": task.outcomes(model)}, {"": {}})[SCORE]


def compare(
    models: Mapping[Any, Any],
    benchmarks: BenchmarkLike | Iterable[BenchmarkLike],
    *,
    against: Hashable | None = None,
    baselines: bool = True,
) -> pd.DataFrame:
    """Score named models beside trivial baselines, and test them on the items that they all cover.

    A model is word vectors, a Composer, a detector or a scikit-learn text transformer. A name may be a tuple of
    what goes into the columns model and composition. `gap` is a model's score on the shared items less that of
    the model `against`, by default the best. The verdict is "better" or "worse" only if the gap's interval
    leaves out zero. Each `track` has a best of its own.
    """
    if not isinstance(models, Mapping):
        raise InputError('compare takes models under names, as in {"mine": vectors}.')
    tables = []
    for task in load_benchmarks(benchmarks):
        entrants = {name: entered(model, task) for name, model in models.items()}
        for name in [name for name, model in entrants.items() if has_the_answers(model, task)]:
            warn(f"{name} has learned from WordNet, so it is left out of {task.name}, which is made from it.")
            del entrants[name]
        answers = {name: task.outcomes(model) for name, model in entrants.items()}
        trivial = task.baselines() if baselines else {}
        origins = {name: baseline(name) for name in trivial}
        if "tf-idf" in trivial:
            origins["tf-idf"]["composition"] = TRANSDUCTIVE * task.baseline_models()["tf-idf"].transductive
        origins |= {name: origin(name, model) for name, model in entrants.items()}
        answers |= {name: outcomes for name, outcomes in trivial.items() if name not in answers}
        tables.append(tabulate(task.name, answers, origins, against))
    return pd.concat(tables, ignore_index=True) if tables else tabulate("", {}, {})


def accuracies(
    predictions: pd.DataFrame,
    gold: Any,
    benchmark: str,
    vectors: KeyedVectors | None = None,
    baselines: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """Rows like `compare`'s for a task of your own, from a column of predicted labels for each model.

    The models were built on `vectors`. `baselines` are more predictions; by default, the commonest label.
    """
    if len(predictions) != len(gold):
        raise InputError(f"There are {len(predictions):,} predictions for {len(gold):,} labels.")
    gold = np.asarray(gold)
    trivial = baselines or {"majority class": np.full(len(gold), pd.Series(gold).mode().iloc[-1])}
    said = dict(predictions.items()) | dict(trivial)
    answers = {
        name: {"accuracy": Outcome((np.asarray(labels) == gold) * 1.0, np.ones(len(gold)))}
        for name, labels in said.items()
    }
    origins = {name: origin(name, vectors) for name in predictions} | {name: baseline(name) for name in trivial}
    return tabulate(benchmark, answers, origins)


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
        enough = has_enough(next(iter(outcomes.values())), shared)
        tracks = {
            name: origins[name].get("track", TEXT) for name in outcomes if origins[name].get("recipe") != BASELINE
        }
        for name, paired in _paired(on_shared, tracks, against, enough).items():
            items = covered[name]
            own = on_shared[name] if items.sum() == shared.sum() else resampled(metric, outcomes[name], items)
            row = [benchmark, metric, *with_interval(own), int(items.sum()), len(items), int(shared.sum()), *paired]
            rows.append(origins[name] | dict(zip(SCORE + PAIRED, row, strict=True)))
    return pd.DataFrame(rows, columns=[*ORIGIN, *SCORE, *PAIRED, "track"]).astype({"words": "Int64"})


def entered(model: Any, task: Benchmark) -> Scorable:
    if not isinstance(model, KeyedVectors | PairModel):
        if not hasattr(model, "transform") or isinstance(model, type | pd.DataFrame):
            raise InputError(
                "Only word vectors, a Composer, a detector or a text transformer can be scored, not"
                f" {type(model).__name__}."
            )
        model = Encoder(model)
    if isinstance(vectors := getattr(model, "vectors", None), KeyedVectors) or isinstance(model, KeyedVectors):
        _mention_tags(model if isinstance(model, KeyedVectors) else vectors, task)
    return task.entrant(model)


def has_the_answers(model: Scorable, task: Benchmark) -> bool:
    return task.name.startswith("wordnet-") and knows_wordnet(model)


def _mention_tags(vectors: KeyedVectors, task: Benchmark) -> None:
    sides = {
        "the vectors": vectors.index_to_key[:200],
        task.name: task.items.filter(["first", "word", "a"]).head(200).to_numpy().ravel(),
    }
    for side, words in sides.items():
        tagged = [word for word in map(str, words) if _TAGGED.fullmatch(word)]
        if 2 * len(tagged) > len(words) and 2 * sum(rows_of(vectors, sides[task.name]) < 0) > len(sides[task.name]):
            warn(
                f"The words of {side} carry tags, as in {tagged[0]}, so few match those of the other side: remove the"
                " tags, or write them alike on both sides."
            )


def baseline(name: str) -> dict[str, Any]:
    return dict(zip(ORIGIN, ["", None, name, BASELINE, ""], strict=True)) | {"track": TEXT}


def origin(name: Any, model: Scorable | None) -> dict[str, Any]:
    known = about(model if isinstance(model, KeyedVectors) else getattr(model, "vectors", None))
    kind = re.sub(r"(?<=.)([A-Z])", r"-\1", type(model).__name__).lower() if isinstance(model, PairModel) else ""
    kind = "" if isinstance(model, Encoder) else name_of(getattr(model, "method", kind))
    if isinstance(name, tuple):
        name, kind = name[0], ", ".join(name_of(part) if callable(part) else str(part) for part in name[1:]) or kind
        if isinstance(model, Composer) and not model._composition().uses_vectors:
            name = "Doc2Vec"
    if isinstance(model, Composer) and not model._composition().uses_vectors:
        known = {}
    if getattr(model, "transductive", False):
        kind = f"{kind}, {TRANSDUCTIVE}".removeprefix(", ")
    row = [known.get("corpus", ""), known.get("words"), name, known.get("recipe", ""), kind]
    return dict(zip(ORIGIN, row, strict=True)) | {"track": track_of(model)}


def has_enough(outcome: Outcome, items: np.ndarray) -> bool:
    """For a verdict. A bootstrap of a handful of items is too sure of itself, and they stand for no benchmark."""
    units = items.sum() if outcome.units is None else len(np.unique(outcome.units[items]))
    return bool(units >= FEWEST_FOR_A_VERDICT and items.mean() >= _LEAST_SHARE)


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
    return "better" if low > 0 else "worse" if high < 0 else "untested" if np.isnan(gap + low) else "tied"


def _paired(
    scores: Mapping[Any, np.ndarray], tracks: Mapping[Any, str], against: Hashable | None, enough: bool
) -> dict[Any, list[Any]]:
    """Every model meets the same resamples, so luck in the draw of the items cancels out of a gap.

    Baselines have no entry in `tracks`. They are rivals in every track, and get their own verdict in the first.
    """
    first, result = min(tracks.values(), key=TRACKS.index, default=TEXT), {}
    for name, own in scores.items():
        track = tracks.get(name, first)
        rivals = [other for other in scores if tracks.get(other, track) == track]
        best = max(rivals, key=lambda other: np.nan_to_num(scores[other][0], nan=-np.inf))
        reference = best if against is None else against
        interval = with_interval(own - scores[reference])
        found = verdict(*interval) if enough else "untested"
        if name == reference and found == "tied":
            found = "best" if against is None else "reference"
        result[name] = [own[0], *interval, found if name not in tracks or reference in rivals else "other track"]
    return result
