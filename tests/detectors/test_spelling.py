import random
import re

import pytest

from w2s_helpers.detectors.spelling import in_digits, respelled, spelled_out


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("two hundred and fifty-one cakes", [251]),
        ("3.5 million cakes and a dozen pies", [3_500_000, 12]),
        ("1,200 cakes between two and three", [1200, 2, 3]),
        ("it was -4 and p = .05", [-4, 0.05]),
        ("half a million, three quarters or 2/5", [500_000, 0.75, 0.4]),
        ("nineteen eighty-four", [19, 84]),
        ("1/0 and no number", []),
    ],
)
def test_numbers_are_read_however_they_are_written(text, values):
    assert [float(token) for token in in_digits(spelled_out(text)) if re.fullmatch(r"-?\d[\d.]*", token)] == values


@pytest.mark.parametrize(
    ("first", "second", "are_equal"),
    [
        ("half an hour", "30 minutes", True),
        ("two weeks", "a fortnight", True),
        ("1.5 km", "1500 metres", True),
        ("half", "50%", True),
        ("twice", "two times", True),
        ("quarter to four", "3:45", True),
        ("a quarter of an hour", "15 minutes", True),
        ("noon", "twelve o'clock", True),
        ("half an hour", "an hour", False),
        ("ten to nine", "ten past nine", False),
        ("one metre", "one gram", False),
        ("a month", "30 days", False),
    ],
)
def test_only_equal_amounts_get_the_same_words(first, second, are_equal):
    for pair in ((first, second), (second, first)):
        a, b = respelled(*(f"It is {text} now" for text in pair))
        assert (a == b) == are_equal
        assert are_equal or list(b) == in_digits(spelled_out(f"It is {pair[1]} now"))


def test_no_run_of_number_words_loses_another_word():
    chance = random.Random(0)
    words = "a an and - of half quarter thirds one twenty hundred million 3 0 2/3 9:30 hour past to % cat".split()
    for _ in range(500):
        texts = [" ".join(chance.choices(words, k=chance.randrange(9))) for _ in range(2)]
        assert [tokens.count("cat") for tokens in respelled(*texts)] == [text.count("cat") for text in texts]


@pytest.mark.parametrize("typed", ["I wont go", "I won't go.", "I WON’T GO!"])
def test_a_negation_needs_no_apostrophe(typed):
    assert spelled_out(typed) == ["i", "will", "not", "go", "."]


@pytest.mark.parametrize(
    ("typed", "read"),
    [("Ill luck follows him", "ill luck"), ("ill at ease", "ill at"), ("Ill bring the cake", "i will")],
)
def test_ill_is_a_contraction_only_before_a_verb(typed, read):
    assert spelled_out(typed)[:2] == read.split()
