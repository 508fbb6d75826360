"""Score models on benchmarks: tidy rows with coverage, intervals and paired tests."""

import re
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors

from ..composition.composer import Composer, composition
from ..machine.errors import InputError, name_of, unknown, warn
from ..vectors.lookup import rows_of
from ..vectors.provenance import TEXT, TRACKS, provenance, track_of
from . import intervals
from .benchmark import Benchmark
from .catalogue import BenchmarkLike, load_benchmark, load_benchmarks
from .intervals import Estimate, Outcome, gap_interval, verdict
from .models import (
    Bilingual,
    as_encoder,
    has_seen_wordnet,
    judges_pairs,
    language_of,
    learned_pairs,
    parts_of,
    vectors_of,
)

ORIGIN = ["corpus", "words", "model", "recipe", "composition"]
SCORE = ["benchmark", "metric", "score", "low", "high", "scored", "total"]
PAIRED = ["shared", "shared_score", "gap", "gap_low", "gap_high", "verdict", "beats_baseline"]
BASELINE = "baseline"  # in the recipe column
TRANSDUCTIVE = "transductive"  # in the composition column: fitted on the very texts that it is tested on

# Named, so that a table with no rows has them too, and can be joined to another.
_TYPES = dict.fromkeys("score low high shared_score gap gap_low gap_high".split(), "float64")
_TYPES |= {"scored": "int64", "total": "int64", "shared": "int64", "words": "Int64", "beats_baseline": "boolean"}
_TAGGED = re.compile(r".+(-[nvjar]|[_|/](NOUN|VERB|ADJ|ADV|PROPN|NN\w?|VB\w?|JJ|RB|[NVA]))")

Benchmarks = BenchmarkLike | Iterable[BenchmarkLike]


def evaluate(model: Any, benchmark: BenchmarkLike, **options: Any) -> pd.DataFrame:
    """A row for each metric: the score, its 95% interval, and how many of the items could be scored.

    `model` is word vectors, a scikit-learn text transformer, or anything with `similarity(first, second)`. For a task
    across languages, it may be a dict of one for each, as in {"en": english, "de": german}. `benchmark` is a name or a
    file, and `options` go to `load_benchmark`.
    """
    task = load_benchmark(benchmark, **options)
    outcomes = _outcomes(model, task)
    if task.is_transductive(model):
        warn(f"The model was fitted on the texts of {task.name}, so this score is transductive: fit it on other text.")
    return tabulate(task.name, {"": outcomes}, {"": {}})[SCORE]


def compare(
    models: Mapping[Any, Any], benchmarks: Benchmarks, *, against: Hashable | None = None, baselines: bool = True
) -> pd.DataFrame:
    """Score named `models` on one or more `benchmarks`, and test them on the items that they all cover.

    A model is anything that `evaluate` takes. Its name may be a tuple of what goes into the columns model and
    composition. Cheap `baselines` stand beside them, unless that is False. `gap` is a model's score on the shared
    items less that of the model `against`. By default that is the best of its `track`, and the interval then allows
    for the best having been picked. The verdict is "better" or "worse" only if the interval leaves out zero, and
    `beats_baseline` is such a test against the best baseline.
    """
    if not isinstance(models, Mapping):
        raise InputError('compare takes models under names, as in {"mine": vectors}.')
    languages = set(map(language_of, models.values())) - {None}
    tables = []
    for task in load_benchmarks(benchmarks):
        if task.language is None and len(languages) == 1:  # so that the baselines split a user's file as the models do
            task = replace(task, language=min(languages, key=str))
        answers, origins = {}, {}
        for name, given in models.items():
            model = _checked(given, task)
            if leak := _leak(model, task):
                warn(f"{name} has learned from {leak}, so it is left out of it.")
            else:
                answers[name] = task.outcomes(model)
                origins[name] = origin(name, model, task.is_transductive(model))
        rivals = task.baselines() if baselines else {}
        for name, model in rivals.items():
            if name not in answers:
                answers[name] = model if isinstance(model, dict) else task.outcomes(model)
                origins[name] = baseline(name, task.is_transductive(model))
        tables.append(tabulate(task.name, answers, origins, against))
    return pd.concat(tables, ignore_index=True) if tables else tabulate("", {}, {})


def gap(first: Any, second: Any, benchmarks: Benchmarks) -> pd.DataFrame:
    """The `first` model's score less the `second`'s on the items both cover, for each of `benchmarks` and on average.

    A list of models counts with the sum of its scores, so `gap([a, d], [b, c], ...)` says by how much a's lead
    over b exceeds c's over d. Each benchmark gives its first metric, such as Spearman's rho or accuracy.
    """
    sides = [side if isinstance(side, list | tuple) else [side] for side in (first, second)]
    if not all(sides):
        raise InputError("A gap needs at least one model on each side.")
    differences, untested = {}, []
    for task in load_benchmarks(benchmarks):
        outcomes = [_outcomes(model, task) for side in sides for model in side]
        metric = next(iter(outcomes[0]))
        terms = [each[metric] for each in outcomes]
        found = differences[task.name] = intervals.difference(metric, terms[: len(sides[0])], terms[len(sides[0]) :])
        if np.isnan(found.value) or not intervals.has_enough(terms[0], intervals.shared_items(terms)):
            untested.append(task.name)
    mean = intervals.mean_of([each for name, each in differences.items() if name not in untested])
    table = gap_table(differences | {"mean": mean})
    table.loc[untested, "verdict"] = "untested"
    return table


def gap_table(differences: Mapping[str, Estimate]) -> pd.DataFrame:
    """A row for each difference, with its interval and its verdict."""
    rows = [[*interval, verdict(*interval)] for interval in map(gap_interval, differences.values())]
    return pd.DataFrame(rows, pd.Index(differences, name="benchmark"), ["gap", "gap_low", "gap_high", "verdict"])


def tabulate(
    benchmark: str,
    answers: Mapping[Any, dict[str, Outcome]],
    origins: Mapping[Any, Any],
    against: Hashable | None = None,
) -> pd.DataFrame:
    """A row for each metric and model, from each model's outcomes and the columns that describe it."""
    if against is not None and against not in answers:
        raise unknown("model", against, answers)
    tracks = {name: origins[name].get("track", TEXT) for name in answers if origins[name].get("recipe") != BASELINE}
    rows = []
    for metric in next(iter(answers.values()), ()):
        outcomes = {name: by_metric[metric] for name, by_metric in answers.items()}
        shared = intervals.shared_items(list(outcomes.values()))
        scores = {name: intervals.estimate(metric, outcome, shared) for name, outcome in outcomes.items()}
        enough = intervals.has_enough(next(iter(outcomes.values())), shared)
        for name, paired in intervals.paired_tests(scores, tracks, against, enough).items():
            items = intervals.shared_items([outcomes[name]])
            own = scores[name] if items.sum() == shared.sum() else intervals.estimate(metric, outcomes[name], items)
            interval = intervals.score_interval(metric, outcomes[name], items, own)
            row = [benchmark, metric, *interval, items.sum(), len(items), shared.sum(), *paired]
            rows.append(origins[name] | dict(zip(SCORE + PAIRED, row, strict=True)))
    return pd.DataFrame(rows, columns=[*ORIGIN, *SCORE, *PAIRED, "track"]).astype(_TYPES)


def baseline(name: str, transductive: bool = False) -> dict[str, Any]:
    """The columns that describe a baseline."""
    return origin(name, None, transductive) | {"recipe": BASELINE}


def origin(name: Any, model: Any, transductive: bool = False) -> dict[str, Any]:
    """The columns that describe a model. A tuple for a `name` fills both model and composition."""
    is_doc2vec = isinstance(model, Composer) and not composition(model.method).uses_vectors
    facts = provenance(None if is_doc2vec else vectors_of(model))
    ways = []
    if model is not None and not isinstance(model, KeyedVectors) and judges_pairs(model):
        ways = [getattr(model, "method", re.sub(r"(?<=.)([A-Z])", r"-\1", type(model).__name__).lower())]
    if isinstance(name, tuple):
        name, ways = "Doc2Vec" if is_doc2vec else name[0], list(name[1:]) or ways
    how = ", ".join(name_of(way) if callable(way) else str(way) for way in ways + [TRANSDUCTIVE] * transductive)
    row = [facts.corpus or "", facts.words, name, facts.recipe or "", how]
    return dict(zip(ORIGIN, row, strict=True), track=max(map(track_of, parts_of(model)), key=TRACKS.index))


def telling_apart(scores: pd.DataFrame, keys: list[str]) -> list[str]:
    """The further columns that it takes to keep apart the rows which agree in `keys`."""
    usual = "metric benchmark model composition recipe corpus words".split()
    found: list[str] = []
    for name in dict.fromkeys([*usual, *scores.columns.drop("run", errors="ignore"), "run"]):
        if name in scores and name not in SCORE[2:] + PAIRED + keys:
            groups = scores.groupby(keys + found, dropna=False)[name]
            found += [name] * bool((groups.nunique(dropna=False) > 1).any())
    return found


def labels(rows: pd.DataFrame) -> pd.Series:
    """Each row's model, with whatever else tells it from the other rows of its benchmark and metric."""
    keys = ["benchmark", "metric", "model"]
    more = telling_apart(rows, keys)

    def label(row: dict[str, Any], has_namesake: bool) -> str:
        if not has_namesake and TRANSDUCTIVE not in row["composition"]:
            return str(row["model"])
        bare = "composition", "recipe", "corpus"
        details = [f"{row[name]}" if name in bare else f"{name} {row[name]}" for name in more if row[name] != ""]
        return f"{row['model']}: {', '.join(details) or row['composition']}".removesuffix(": ")

    records = rows.astype(object).where(rows.notna(), "").to_dict("records")
    return pd.Series(map(label, records, rows.duplicated(keys, keep=False)), rows.index, str)


def _outcomes(model: Any, task: Benchmark) -> dict[str, Outcome]:
    model = _checked(model, task)
    if leak := _leak(model, task):
        raise InputError(f"This model has learned from {leak}: choose another task.")
    return task.outcomes(model)


def _leak(model: Any, task: Benchmark) -> str:
    """What has given the model the task's answers, if anything has. A few learned pairs are only passed over."""
    if task.from_wordnet and has_seen_wordnet(model):
        return f"WordNet, the source of {task.name}"
    return f"the pairs of {task.name}" if learned_pairs(model, task.items).mean() > 0.5 else ""


def _checked(model: Any, task: Benchmark, language: str | None = None) -> Any:
    """The model in a form that the task can score. It warns if the two do not suit each other."""
    language = language or task.language
    if isinstance(model, Mapping):
        codes = str(language).split("-")
        if len(codes) != 2:
            raise InputError(f"{task.name} is in one language, so it takes one model: `compare` takes several by name.")
        if not set(codes) <= set(model):
            raise InputError(f"{task.name} takes one model for both languages, or a dict with the keys {codes}.")
        return Bilingual(*(as_encoder(_checked(model[code], task, code)) for code in codes))
    if isinstance(model, type | pd.DataFrame | pd.Series) or not {"similarity", "transform"} & set(dir(model)):
        raise InputError(f"Only word vectors, an encoder or a detector can be scored, not {type(model).__name__}.")
    own = language_of(model)
    if own and language and own not in (language, "xx"):  # xx is spaCy's code for many languages
        advice = "give a dict with a model for each language" if "-" in language else "choose one in its own language"
        warn(f"The benchmark {task.name} is in {language!r} and a model is for {own!r}, so it says little: {advice}.")
    if (vectors := vectors_of(model)) is not None:
        asked = task.texts().iloc[:200, 0].tolist()
        for side, words in (("the vectors", vectors.index_to_key[:200]), (task.name, asked)):
            tagged = list(filter(_TAGGED.fullmatch, map(str, words)))
            if 2 * len(tagged) > len(words) and np.mean(rows_of(vectors, asked) < 0) > 0.5:
                warn(f"The words of {side} carry tags, as in {tagged[0]}, so few match: write both sides alike.")
    return model
