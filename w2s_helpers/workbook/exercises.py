"""Check a student's answer. exercises.toml has the answers and hints, and this file scores the functions."""

import math
import tomllib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from traceback import extract_tb
from typing import Any

import numpy as np
import pandas as pd

from ..composition.base import PairModel
from ..composition.composer import Composer
from ..contexts.window import Window
from ..corpora.load import load_corpus
from ..evaluation.catalogue import load_benchmark
from ..evaluation.compare import compare
from ..machine.errors import InputError, MissingDataError, brief, choose, returned, user_code
from ..training.model import Model
from ..vectors.loading import load_vectors
from ..vectors.lookup import unit

EXERCISES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))

Function = Callable[..., Any]
Scores = tuple[float, float, str]  # the student's, the rival's, and a remark


def feedback(answer: Any, expected: str | Function, hint: str, run: Any) -> str:
    """What to tell the student. Whatever their answer is or does, this does not raise."""
    exercise: dict[str, Any] = {"hint": hint} if callable(expected) else choose("exercise", expected, EXERCISES)
    hint = f" Hint: {exercise['hint']}" if exercise["hint"] else ""
    if _only_returns_none(answer) or (answer is None and "rival" in exercise):
        return "Not tried yet: write the function, and have it return its result in place of None."
    if answer is None:
        return "Not tried yet: replace None with your answer."
    if "rival" in exercise:
        return _on_function(answer, exercise, SCORERS[str(expected)], run)
    if callable(expected):
        return _by_function(answer, expected, hint)
    if isinstance(exercise["right"], str):
        said = "".join(answer.lower().split()) if isinstance(answer, str) else ""
        known = {wrong: f"Not yet. {why}" for wrong, why in exercise["mistakes"]} | {exercise["right"]: "Right."}
        return known.get(said, f"Not yet{'' if said else ': the answer is text in quotes'}.{hint}")
    return _on_number(answer, exercise, hint)


def _by_function(answer: Any, check: Function, hint: str) -> str:
    try:
        verdict = check(answer)
    except Exception as error:
        if own := [at for at in extract_tb(error.__traceback__) if at.name == getattr(answer, "__name__", None)]:
            return f"Not yet. Your line `{own[-1].line}` failed: {type(error).__name__}: {error}"
        if isinstance(error, InputError):
            return f"Not yet. {error}"
        return f"Not yet: this {type(answer).__name__} is not the kind of answer asked for.{hint}"
    if isinstance(verdict, str):
        return f"Not yet. {verdict}"
    return "Right." if verdict else f"Not yet: {brief(answer)} is not the answer.{hint}"


def _on_number(answer: Any, exercise: dict[str, Any], hint: str) -> str:
    right, decimals = exercise["right"], exercise.get("decimals", 2)
    if not math.isfinite(value := _number(answer)):
        reasons = {
            str: "this is text. Leave out the quotes and any words, and Python works out a sum such as 7 / 10",
            tuple: "a comma makes this several. Write 1.5 and 1500, without commas",
            float: "this is none, as comes of dividing by 0 or taking its logarithm",
        }
        why = next((reasons[kind] for kind in reasons if isinstance(answer, kind)), f"this is {brief(answer)}")
        return f"Not yet: the answer is a number, and {why}.{hint}"
    slack = 0.6 * 10**-decimals if decimals else 0.01
    for number, said in [(right, "Right."), *((wrong, f"Not yet. {why}") for wrong, why in exercise["mistakes"])]:
        if abs(value - number) <= slack:
            return said
    if decimals and abs(value / 100 - right) <= slack:
        return "Close: that is a percentage. Give it as a share of 1."
    if decimals and value == round(right, decimals - 1):
        return f"Close, but not right to {decimals} decimals. Did you round too soon?"
    return f"Not yet: too {'high' if value > right else 'low'}.{hint}"


def _number(answer: Any) -> float:
    """Also from an array of one."""
    with suppress(TypeError, ValueError, OverflowError):
        return float(answer.item() if hasattr(answer, "item") else answer)
    return math.nan


def _only_returns_none(function: Any) -> bool:
    code, empty = getattr(function, "__code__", None), (lambda: None).__code__
    return code is not None and (code.co_code, code.co_consts) == (empty.co_code, empty.co_consts)


def _on_function(function: Any, exercise: dict[str, Any], score: Callable[[Function, Any], Scores], run: Any) -> str:
    if not callable(function):
        return "Not yet: give the function itself, by its name and without brackets."
    try:
        own, rival, remark = score(function, run)
    except MissingDataError as error:
        return f"This exercise cannot be checked here. {error}"
    except InputError as error:
        said = str(error) if str(error).endswith((".", "?")) else f"{error}."
        return f"Not yet. {said} {exercise.get('advice', '') if error.__cause__ else ''}".strip()
    except Exception as error:  # a result so odd that it failed further on
        return f"Not yet: what it returns cannot be scored ({type(error).__name__}: {error})."
    found = f"{exercise['measure']}: yours {own:.3f}, {exercise['rival']} {rival:.3f}. {remark}".strip()
    if own > rival + 1e-6:
        return f"{found} Right: yours is ahead. Can you go further?"
    return f"{found} {'Close' if own > rival - 0.02 else 'Not yet'}: it runs, but is not ahead. The hint shows one way."


def _call(function: Function, kind: Any, wanted: str, *arguments: Any) -> Any:
    """The student's function, whose result must be of this `kind`."""
    given = arguments[0] if len(arguments) == 1 else arguments
    with user_code("function", function, given):
        result = function(*arguments)
    if isinstance(result, np.ndarray | np.generic) and result.size == 1:  # as `similarity` gives for one pair
        result = result.item()
    if not isinstance(result, kind):
        raise InputError(f"It should return {wanted}, but on {brief(given)} it gave {returned(result)}")
    return result


class _OfPairs(PairModel):
    """A function of two texts, as a model that a benchmark can score."""

    def __init__(self, function: Function) -> None:
        self.function = function

    def similarity(self, first: Any, second: Any) -> np.ndarray:
        pairs = zip(first, second, strict=True)
        numbers = np.array([_call(self.function, int | float, "a number", *pair) for pair in pairs], float)
        if np.isinf(numbers).any():
            raise InputError("It gave infinity. Does it divide by 0?")
        if len(numbers) > 1 and (numbers == numbers[0]).all():
            raise InputError(f"It gives {numbers[0]:g} for every pair, so it cannot tell one from another.")
        return numbers


def _contest(own: Any, rival: Any, benchmark: Any, metric: str | None = None) -> Scores:
    """On the items that both answer."""
    rows = compare({"own": own, "rival": rival}, benchmark, baselines=False)
    rows = rows[rows["metric"] == (metric or rows["metric"].iloc[0])].set_index("model")
    yours, theirs = rows.loc["own"], rows.loc["rival"]
    answered = f"Yours has an answer for only {yours['shared']:,} of the {theirs['scored']:,} items"
    if yours["shared"] < theirs["scored"] / 2:
        raise InputError(f"{answered}, which is too few. A vector of zeros, or NaN, is no answer.")
    if np.isnan(yours["shared_score"]):
        raise InputError("It gives every item the same similarity, so there is nothing to score.")
    remark = f"{answered}, so both are scored on those." if yours["shared"] < theirs["scored"] else ""
    return yours["shared_score"], theirs["shared_score"], remark


def _counted(run: Any, *contexts_and_weightings: tuple[Any, Any]) -> Scores:
    own, rival = (Model(kind, "count", weighting=way, reduction=None) for kind, way in contexts_and_weightings)
    models = run.train(load_corpus("brown"), {"yours": own, "rival": rival}, vector_size=50, min_count=10)
    return _contest(models["yours"], models["rival"], "wordnet-synonyms")


def _pool(pool: Function, _: Any) -> Scores:
    counts, task = load_corpus("brown").counts(), load_benchmark("simlex999")

    def coverage(function: Function) -> float:
        totals = counts.groupby([_call(function, str, "a string", word) for word in counts.index]).sum()
        pooled = pd.Series({word: _call(function, str, "a string", word) for word in task.words()})
        if (merged := pooled.duplicated().mean()) > 0.05:
            raise InputError(f"It pools too much: {merged:.0%} of SimLex's words become the same as another of them.")
        return (task.items[["first", "second"]].map(lambda word: totals.get(pooled[word], 0)) >= 30).all(axis=1).mean()

    return coverage(pool), coverage(str.lower), ""


def _spell(spell: Function, _: Any) -> Scores:
    """Long words are hidden from the vectors, and the function must stand in for them."""
    vectors = load_vectors("wiki-bow5")
    known = {word: vectors[word].copy() for word in vectors.index_to_key[:10_000]}
    hidden = [word for word in vectors.index_to_key[10_000:20_000] if word.isalpha() and len(word) > 7][:300]
    wanted = "a vector (a mean of vectors needs axis=0, and that of an empty list is nan: return zeros then)"
    rows = [np.array(_call(spell, np.ndarray | list | tuple, wanted, word, known)) for word in hidden]
    if any(row.shape != (vectors.vector_size,) or row.dtype.kind not in "biuf" for row in rows):
        raise InputError(f"It should return one vector of {vectors.vector_size} numbers each time.")
    guesses = unit(np.nan_to_num(np.array(rows, np.float32)))
    truth, mean = unit(vectors[hidden]), unit(vectors[list(known)].mean(axis=0, keepdims=True))
    rival = max((truth @ mean.T).mean(), 0.1)  # the chapter's bar, unless one guess for every word does better
    return (guesses * truth).sum(axis=1).mean(), rival, ""


def _similarity(similarity: Function, _: Any) -> Scores:
    parts, task = [load_vectors("wiki-bow5"), load_vectors("wiki-deps")], load_benchmark("simlex999")
    words = task.items[["first", "second"]].map(str.lower)
    known = words.map(lambda word: all(word in part for part in parts)).all(axis=1)
    task = type(task)(task.name, task.items.assign(**words)[known].reset_index(drop=True))
    contests = [_contest(_OfPairs(similarity), part, task) for part in parts]
    return max(contests, key=lambda scores: scores[1])  # that with the stronger rival


def _composition(composition: Function, _: Any) -> Scores:
    wiki = load_vectors("wiki")
    return _contest(Composer(wiki, composition), Composer(wiki), "lee", "pearson")


SCORERS: dict[str, Callable[[Function, Any], Scores]] = {
    "pool": _pool,
    "weighting": lambda weighting, run: _counted(run, (Window(2), weighting), (Window(2), "raw")),
    "spell": _spell,
    "context": lambda context, run: _counted(run, (context, "ppmi"), (Window(10), "ppmi")),
    "similarity": _similarity,
    "composition": _composition,
    "detector": lambda detector, _: _contest(_OfPairs(detector), Composer(load_vectors("wiki")), "everyday-pairs"),
}
