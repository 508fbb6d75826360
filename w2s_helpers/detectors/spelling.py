"""One spelling for what can be typed in many ways: capitals, contractions, emoji, numbers and units."""

import re
import tomllib
import unicodedata
from fractions import Fraction
from pathlib import Path

from ..corpora.pipelines import ENGLISH
from ..corpora.tokens import tokens_of

Tokens = tuple[str, ...]

WORDS = tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))
LISTS = {name: frozenset(words.split()) for name, words in WORDS["lists"].items()}
_NUMBERS, _SCALES, _PARTS, _UNITS = (WORDS[name] for name in ("numbers", "scales", "fractions", "units"))

_DIGITS = re.compile(r"-?(\d{1,15}(,\d{3}){0,5}(\.\d{1,15})?|\.\d{1,15}|\d{1,3}/[1-9]\d?)")
# A number is a pattern in the kinds of its tokens: Digits, Unit, teeN, Tens, Scale, Fraction, and the links.
_KINDS = {word: "U" if 0 < value < 10 else "N" if value < 20 else "T" for word, value in _NUMBERS.items()}
_KINDS |= dict.fromkeys(_SCALES, "S") | dict.fromkeys(_PARTS, "F") | {"and": "&", "-": "-", "a": "a"}
_NUMBER = re.compile(r"(a|[DU]-?)?F(a?S)?|(T-?U|[DUNT]|a?(?=S))(S(&?(T-?U|[UNT]))?){0,9}")
_AMOUNT = re.compile(
    r"(?<!\S)(?:(?P<minutes>\d\d?|0\.2?5) (?P<way>past|to) )?(?P<count>\d+(?:\.\d+)?|one|an?)(?::(?P<more>\d\d))?"
    rf"(?:(?: of an?| an?| -)? (?P<unit>{'|'.join(_UNITS)})s?)?(?!\S)"
)


def respelled(first: str, second: str) -> tuple[Tokens, Tokens]:
    """The tokens of two texts. An emoji that is only added changes the tone and not the claim, so it stays a sign."""
    a, b = (" ".join(in_digits(spelled_out(text))) for text in (first, second))
    wording = {_amount(found): found[0] for found in _AMOUNT.finditer(a)}
    b = _AMOUNT.sub(lambda found: wording.get(_amount(found), found[0]), b)  # equal amounts get the same words
    in_a, in_b = ({sign for sign in text if unicodedata.category(sign) == "So"} for text in (a, b))
    names = {ord(sign): f" {unicodedata.name(sign).lower()} " for sign in in_a ^ in_b if in_a - in_b and in_b - in_a}
    return tuple(a.translate(names).split()), tuple(b.translate(names).split())


def spelled_out(text: str) -> list[str]:
    """Its tokens in lower case, with a full stop, and with contractions in full even if they have no apostrophe."""
    text = plain(text)
    for pattern, replacement in WORDS["respellings"].items():
        text = re.sub(pattern, replacement, text)
    tokens = ["", *tokens_of(text, ENGLISH), ".", ""]
    spelled = []
    for before, word, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        table = "before_not" if after in ("n't", "nt") else "after_pronoun" if before in LISTS["pronouns"] else ""
        spelled.append(WORDS.get(table, {}).get(word) or WORDS["contractions"].get(word, word))
    return spelled


def plain(text: str) -> str:
    return text.lower().strip().rstrip(".?! ")


def in_digits(tokens: list[str]) -> list[str]:
    """With each number as one token: "two hundred and fifty-one" is "251". "One" alone is as often a pronoun."""
    kinds = "".join("D" if _DIGITS.fullmatch(token) else _KINDS.get(token, ".") for token in tokens)
    result = list(tokens)
    for start, end in reversed([found.span() for found in _NUMBER.finditer(kinds)]):
        total = part = 0.0
        for token, kind in zip(tokens[start:end], kinds[start:end], strict=True):
            if kind in "SF":
                part = (part or 1) * (_SCALES.get(token) or 1 / _PARTS[token])
            else:
                part += float(Fraction(token.replace(",", ""))) if kind == "D" else _NUMBERS.get(token, 0)
            if _SCALES.get(token, 0) >= 1000:
                total, part = total + part, 0
        if tokens[start:end] != ["one"]:
            result[start:end] = [f"{round(total + part, 9):.15g}"]
    return result


def _amount(found: re.Match[str]) -> tuple[float, str]:
    """So much of a common unit: "0.5 an hour" is 1,800 seconds, and "10 to 9" is 530 minutes on the clock."""
    count = float(found["count"]) if found["count"][0].isdigit() else 1
    if found["way"] or found["more"]:
        minutes = float(found["minutes"] or found["more"])
        return 60 * count + minutes * (60 if minutes < 1 else 1) * (-1 if found["way"] == "to" else 1), "clock"
    size, unit = _UNITS.get(found["unit"], (1, "" if found[0][0].isdigit() else found[0]))
    return round(count * size, 6), unit
