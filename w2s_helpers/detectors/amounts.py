"""Numbers, measures and times of day, however they are written."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {word: value for value, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())}
_NUMBERS |= {word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9}
_DIGITS = re.compile(r"-?(\d{1,15}(,\d{3}){0,5}(\.\d+)?|\.\d+)")
_FRACTION = re.compile(r"(\d{1,3})/([1-9]\d?)")
_PARTS = {"half": 2, "thirds": 3, "quarter": 4, "quarters": 4}
_CLOCK = re.compile(r"(\d\d?):(\d\d)")

_SIZES: dict[str, dict[str, float]] = {
    "seconds": {"second": 1, "minute": 60, "min": 60, "hour": 3600, "day": 86400, "week": 604800, "fortnight": 1209600},
    "months": {"month": 1, "year": 12, "decade": 120, "century": 1200, "centuries": 1200},
    "metres": {"cm": 0.01, "centimetre": 0.01, "centimeter": 0.01, "metre": 1, "meter": 1, "m": 1}
    | dict.fromkeys(["km", "kilometre", "kilometer"], 1000),
    "inches": {"inch": 1, "inches": 1, "foot": 12, "feet": 12, "yard": 36},
    "grams": {"g": 1, "gram": 1, "kg": 1000, "kilo": 1000, "kilogram": 1000, "tonne": 10**6},
    "litres": {"ml": 0.001, "millilitre": 0.001, "milliliter": 0.001, "litre": 1, "liter": 1},
    "": {"%": 0.01, "percent": 0.01, "times": 1},
}
_UNITS = {word: (size, unit) for unit, sizes in _SIZES.items() for word, size in sizes.items()}
_IN_ONE_WORD = {"once": (1, ""), "noon": (720, "clock"), "midday": (720, "clock")}


class Amount(NamedTuple):
    """The tokens from `start` up to `end` name so much of a unit, or a plain number if the unit is ""."""

    start: int
    end: int
    value: float
    unit: str = ""


def numbers(tokens: Sequence[str]) -> Iterator[Amount]:
    """Each number among some lower-case tokens: "251", "two hundred and fifty-one" or "three quarters"."""
    at = 0
    while at < len(tokens):
        start = end = at
        total = part = 0.0
        while at < len(tokens):
            token = tokens[at]
            if at == start and _DIGITS.fullmatch(token):
                part = float(token.replace(",", ""))
            elif at == start and (fraction := _FRACTION.fullmatch(token)):
                part = int(fraction[1]) / int(fraction[2])
            elif token in _PARTS and not total and part < _PARTS[token]:
                part = (part or 1) / _PARTS[token]
            elif token in _NUMBERS and (at == start or _has_room(tokens[end - 1], _NUMBERS[token])):
                part += _NUMBERS[token]
            elif token in _SCALES and (at == end or tokens[at - 1] != "and"):
                part = (part or 1) * _SCALES[token]
                if _SCALES[token] >= 1000:
                    total, part = total + part, 0
            elif start < at == end and _joins(tokens[at - 1], token):
                at += 1
                continue
            else:
                break
            end = at = at + 1
        if end > start:
            yield Amount(start, end, total + part)
        at = max(end, start + 1)


def _joins(word: str, link: str) -> bool:
    """As in "fifty-one", "hundred and one" or "half a million"."""
    return link == "-" or (link == "and" and word in _SCALES) or (link == "a" and word in _PARTS)


def _has_room(word: str, value: int) -> bool:
    """Whether a number that ends in `word` can go on: "twenty" can take "one", and "hundred" can take "twenty"."""
    return word in _SCALES or (_NUMBERS.get(word, 0) >= 20 and value < 10)


def amounts(tokens: Sequence[str]) -> list[Amount]:
    """All readings of what the tokens count or measure. "Half an hour" is 1,800 seconds, and "an hour" 3,600."""
    counts = list(numbers(tokens))
    hours = {count.start: count for count in counts if count.value <= 12}
    found = [count for count in counts if count.value < 1]  # "half" is also 50%
    for fraction in found:
        if link := re.match(r"(of )?an? ", " ".join(tokens[fraction.end : fraction.end + 3])):
            counts.append(fraction._replace(end=fraction.end + len(link[0].split())))
    for at, token in enumerate(tokens):
        if token in ("a", "an"):
            counts.append(Amount(at, at + 1, 1))
        elif token in _IN_ONE_WORD:
            found.append(Amount(at, at + 1, *_IN_ONE_WORD[token]))
        elif clock := _CLOCK.fullmatch(token):
            found.append(Amount(at, at + 1, 60 * int(clock[1]) + int(clock[2]), "clock"))
    for start, end, value, _ in counts:
        end += "".join(tokens[end : end + 1]) == "-"  # as in "a 15-minute wait"
        following = "".join(tokens[end : end + 1])
        if unit := _UNITS.get(following) or _UNITS.get(following.removesuffix("s")):
            found.append(Amount(start, end + 1, round(value * unit[0], 6), unit[1]))
        elif following == "o'clock":
            found.append(Amount(start, end + 1, 60 * value, "clock"))
        elif following in ("past", "to") and (hour := hours.get(end + 1)):
            minutes = 60 * value if value < 1 else value
            if following == "to":
                minutes = -minutes
            found.append(Amount(start, hour.end, 60 * hour.value + minutes, "clock"))
    return found


def in_the_same_units(first: list[str], second: list[str]) -> list[str]:
    """The tokens of `second`, with the words of `first` for each amount that both name."""
    lower = [[token.lower() for token in tokens] for tokens in (first, second)]
    ours, theirs = (_longest(amounts(tokens)) for tokens in lower)
    wording = {(amount.value, amount.unit): first[amount.start : amount.end] for amount in ours}
    result = list(second)
    for start, end, value, unit in reversed(theirs):
        result[start:end] = wording.get((value, unit), second[start:end])
    return result


def _longest(readings: list[Amount]) -> list[Amount]:
    """In order, without those that begin inside another."""
    kept: list[Amount] = []
    for reading in sorted(readings, key=lambda amount: (amount.start, -amount.end)):
        if not kept or reading.start >= kept[-1].end:
            kept.append(reading)
    return kept
