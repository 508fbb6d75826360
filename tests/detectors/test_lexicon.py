import random

import pytest

from w2s_helpers.detectors.lexicon import in_the_same_units, numbers, spelled_out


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
    assert [number.value for number in numbers(spelled_out(text))] == values


@pytest.mark.parametrize(
    ("first", "second", "are_equal"),
    [
        ("half an hour", "30 minutes", True),
        ("two weeks", "a fortnight", True),
        ("1.5 km", "1500 metres", True),
        ("half", "50%", True),
        ("twice", "two times", True),
        ("quarter to four", "3:45", True),
        ("half an hour", "an hour", False),
        ("ten to nine", "ten past nine", False),
        ("one metre", "one gram", False),
        ("a month", "30 days", False),
    ],
)
def test_only_equal_amounts_get_the_same_words(first, second, are_equal):
    first, second = (spelled_out(f"It is {text} now") for text in (first, second))
    assert in_the_same_units(first, second) == (first if are_equal else second)
    assert in_the_same_units(second, first) == (second if are_equal else first)


def test_numbers_never_overlap_whatever_the_tokens():
    chance = random.Random(0)
    words = "a an and - of half quarter thirds one twenty hundred million 3 0 2/3 9:30 hour past to % cat".split()
    for _ in range(500):
        tokens = chance.choices(words, k=chance.randrange(9))
        ends = [place for number in numbers(tokens) for place in (number.start, number.end)]
        assert ends == sorted(ends) and max(ends, default=0) <= len(tokens)
        assert in_the_same_units(["cat"], tokens) == tokens
