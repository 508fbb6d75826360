"""Each exercise meets a student's usual slips with advice, and never with a traceback."""

import numpy as np
import pandas as pd
import pytest

import w2s_helpers as w2s
from w2s_helpers.workbook.exercises import EXERCISES, SCORERS

BUILT = list(SCORERS)


@pytest.fixture
def check(capsys):
    run = w2s.start("own", {"preset": "demo"})

    def said(answer, name):
        run.check(answer, name)
        return capsys.readouterr().out

    return said


@pytest.mark.parametrize("name", EXERCISES)
def test_an_answer_of_the_wrong_kind_is_not_yet_right(check, name):
    for answer in ("", "ln(10)", (0, 7), [], {}, np.nan, np.inf, 10**400, 1j, np.ones(3), pd.DataFrame([[1]]), ...):
        assert check(answer, name).startswith("Not yet"), answer


@pytest.mark.parametrize(
    ("answer", "name", "expected"),
    [
        ("ln(10)", "pmi", "this is text"),
        ("6 thousand", "zipf", "this is text"),
        ((0, 70), "cosine", "without commas"),
        (-np.inf, "pmi", "logarithm"),
        (10, "pmi", "That is the ratio"),
        (70.4, "cosine", "percentage"),
        ("about 2.3", "pmi", "Leave out the quotes"),
        ("2.3", "pmi", "Right"),
        (0.02, "weight of the", "not right to 3 decimals"),
        (0.68, "cosine", "too low"),
        (np.array([0.8]), "rho", "Right"),
    ],
)
def test_a_number_is_read_as_it_was_meant(check, answer, name, expected):
    assert expected in check(answer, name)


@pytest.mark.parametrize("name", [name for name in EXERCISES if name not in BUILT])
def test_no_usual_mistake_passes_for_the_right_answer(check, name):
    assert check(EXERCISES[name]["right"], name) == "Right.\n"
    assert all(why in check(wrong, name) for wrong, why in EXERCISES[name]["mistakes"])


@pytest.mark.slow
def test_a_mixture_must_beat_both_of_its_parts(check):
    window, syntax = w2s.load_vectors("wiki-bow5"), w2s.load_vectors("wiki-deps")
    assert "Right" in check(lambda a, b: window.similarity(a, b) + syntax.similarity(a, b), "similarity")
    assert "Right" not in check(lambda a, b: 9 * window.similarity(a, b) + syntax.similarity(a, b), "similarity")


@pytest.mark.parametrize("name", BUILT)
def test_the_function_that_an_exercise_starts_from_is_not_tried_yet(check, name):
    def untouched(first, second):
        return None

    assert check(untouched, name).startswith("Not tried yet")


@pytest.mark.slow
@pytest.mark.parametrize("name", BUILT)
def test_a_function_that_is_wrong_in_any_way_gets_a_sentence(check, name):
    for function in (
        lambda: 1,
        lambda *given: print(end=""),
        lambda *given: 0,
        lambda *given: "text",
        lambda *given: given[0] * 0,
    ):
        said = check(function, name)
        assert said.startswith("Not yet") and len(said) < 700 and "cannot be scored (" not in said, said


def three_lines_of_ppmi(table):
    shares = table / table.sum().sum()
    by_chance = np.outer(shares.sum(axis=1), shares.sum(axis=0))
    return np.log(np.maximum(shares / by_chance, 1))


def as_advised(table):
    shares = table / table.sum().sum()
    by_chance = np.outer(shares.sum(axis=1), shares.sum(axis=0))
    ratio = shares / by_chance
    ratio.data = np.log(np.maximum(ratio.data, 1))
    return ratio


def only_long_texts(rows):
    return rows.mean(axis=0) * (len(rows) > 60)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("function", "name", "expected"),
    [
        (three_lines_of_ppmi, "weighting", "its stored cells, which are in .data"),
        (as_advised, "weighting", "Right"),
        (lambda counts: counts * 0, "weighting", "zero"),
        (lambda words: [(word, "the same") for word in words], "context", "zero"),
        (lambda counts: counts.sqrt, "weighting", "brackets"),
        (lambda word: word.lower, "pool", "brackets"),
        (lambda word: word[:2], "pool", "pools too much"),
        (lambda word, known: np.mean([], axis=0), "spell", "empty list"),
        (lambda word, known: np.mean([known["the"]]), "spell", "axis=0"),
        (lambda rows: (rows * np.linalg.norm(rows, axis=1)).sum(axis=0), "composition", "keepdims=True"),
        (lambda rows: (rows * np.linalg.norm(rows, axis=1, keepdims=True)).sum(axis=0), "composition", "Right"),
        (only_long_texts, "composition", "so both are scored on those"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_usual_slip_gets_its_own_advice_and_the_advice_works(check, function, name, expected):
    assert expected in check(function, name)


def test_a_teachers_check_names_the_line_at_which_a_try_failed(check):
    def halve(numbers):
        return numbers / 2

    said = check(halve, lambda function: function([2]) == [1])
    assert said.startswith("Not yet. Your line `return numbers / 2` failed: TypeError")
    assert check(lambda numbers: None, lambda function: function([2]) == [1]).startswith("Not tried yet")
