"""What `Paraphrase` knows of words: contractions, numbers and units, little words, and how two words are related."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse
from scipy.special import expit

from ..composition.encoder import BuiltInEncoder
from ..composition.texts import unpacked
from ..corpora.pipelines import ENGLISH
from ..corpora.tokens import tokens_of
from .simple import unit_vectors

WORDS = tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))
LISTS = {name: frozenset(words.split()) for name, words in WORDS["lists"].items()}
_NUMBERS, _SCALES, _PARTS, _UNITS = (WORDS[name] for name in ("numbers", "scales", "fractions", "units"))

_DIGITS = re.compile(r"-?(\d{1,15}(,\d{3}){0,5}(\.\d+)?|\.\d+)")
_FRACTION = re.compile(r"(\d{1,3})/([1-9]\d?)")
_CLOCK = re.compile(r"(\d\d?):(\d\d)")
_RESPELLINGS = {
    r"([<>=≤≥≠+×÷*])": r" \1 ",
    r"(?<=\d) ?([ap])m\b": r" \1.m.",
    rf"^[Ii]ll(?= ({'|'.join(LISTS['verbs_after_ill'])})\b)": "I will",
    r"\btwice\b": "two times",
}

Entry = tuple[str, ...]  # what to look a word up as: itself, and perhaps a phrase such as "give_up"

# Each table links one of these to another: headwords, WordNet's senses and fields of nouns, the thesaurus's groups.
_TABLES = "senses,fields,derived,defined,broader,similar,opposed,groups,rival groups,opposed groups".split(",")
FROM_WORDNET = "synonym,sibling,same field,broader,similar,opposite,nearly opposite,derived,defined".split(",")
_STEM = 5  # letters


def spelled_out(text: str) -> list[str]:
    """Its tokens, with contractions in full whether or not they have their apostrophe."""
    for pattern, replacement in _RESPELLINGS.items():
        text = re.sub(pattern, replacement, text)
    tokens = list(tokens_of(text, ENGLISH))
    lower = ["", *(token.lower() for token in tokens), ""]
    for at, token in enumerate(tokens):
        before, word, after = lower[at : at + 3]
        if after in ("n't", "nt"):
            tokens[at] = WORDS["before_not"].get(word, token)
        elif before in LISTS["pronouns"] and word in WORDS["after_pronoun"]:
            tokens[at] = WORDS["after_pronoun"][word]
        else:
            tokens[at] = WORDS["contractions"].get(word, token)
    return tokens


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
        elif token in WORDS["amounts"]:
            found.append(Amount(at, at + 1, *WORDS["amounts"][token]))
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


class Meaning(NamedTuple):
    """What a little word says. All the words of a group have the same one."""

    family: str
    group: str  # its first word
    opposite: str  # the first word of the opposite group, or ""


def _meanings() -> dict[str, list[Meaning]]:
    found: dict[str, list[Meaning]] = {}
    for family, text in WORDS["families"].items():
        for entry in text.split("|"):
            groups = [group.split() for group in re.split(r"\s<>\s", entry)]
            for group in groups:
                opposite = next((other[0] for other in groups if other is not group), "")
                for word in group:
                    found.setdefault(word, []).append(Meaning(family, group[0], opposite))
    return found


MEANINGS = _meanings()


class Dictionary:
    """A part of WordNet and a short thesaurus, in the `arrays` that tools/paraphrase_dictionary.py makes."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._rows = {word: row for row, word in enumerate(unpacked(arrays["headwords"]))}
        self._forms = {form: bases for form, *bases in map(str.split, unpacked(arrays["forms"]))}
        self.tables = {}
        for name in _TABLES:
            starts = np.append(0, np.cumsum(arrays[f"{name} lengths"], dtype=np.int64))
            cells = arrays[f"{name} weights"] / np.float32(255), arrays[f"{name} columns"], starts
            self.tables[name] = sparse.csr_array(cells, tuple(arrays[f"{name} shape"]))

    def __contains__(self, word: str) -> bool:
        return word in self._rows or word in self._forms

    def base(self, word: str) -> str:
        """The commonest word that it can be a form of, which may be itself: "mice" is "mouse", and "pass" is "pass"."""
        return self._forms.get(word, [word])[0]

    def relations(self, first: Sequence[Entry], second: Sequence[Entry]) -> dict[str, np.ndarray]:
        """For each relation, how strongly it holds between each entry of `first` and each of `second`, from 0 to 1.

        A relation between rare senses is a weak one.
        """
        tables = self.tables
        words = [self._headwords(entries) for entries in (first, second)]
        senses = [side @ tables["senses"] for side in words]
        broader = [side @ tables["broader"] for side in senses]
        similar = [side @ tables["similar"] for side in senses]
        groups = [side @ tables["groups"] for side in words]
        fields = [side @ tables["fields"] for side in words]
        products = {
            "synonym": senses[0] @ senses[1].T,
            "sibling": broader[0] @ broader[1].T,
            "same field": fields[0] @ fields[1].T,
            "broader": broader[0] @ senses[1].T + senses[0] @ broader[1].T,
            "similar": similar[0] @ (senses[1] + similar[1] / 2).T,
            "opposite": senses[0] @ tables["opposed"] @ senses[1].T,
            "nearly opposite": (senses[0] + similar[0]) @ tables["opposed"] @ (senses[1] + similar[1]).T,
            "derived": words[0] @ tables["derived"] @ words[1].T,
            "defined": words[0] @ tables["defined"] @ words[1].T + words[0] @ (words[1] @ tables["defined"]).T,
            "listed synonym": groups[0] @ groups[1].T,
            "listed rival": groups[0] @ tables["rival groups"] @ groups[1].T,
            "listed opposite": groups[0] @ tables["opposed groups"] @ groups[1].T,
        }
        return {name: product.toarray().clip(max=1) for name, product in products.items()}

    def _headwords(self, entries: Sequence[Entry]) -> sparse.csr_array:
        """A row for each entry, with a 1 for every headword that it can be a form of."""
        columns: list[int] = []
        starts = [0]
        for entry in entries:
            bases = {base for word in entry for base in self._forms.get(word, [word])}
            columns += sorted(self._rows[base] for base in bases if base in self._rows)
            starts.append(len(columns))
        cells = np.ones(len(columns), np.float32), np.array(columns, int), starts
        return sparse.csr_array(cells, (len(entries), len(self._rows)))


class Knowledge(NamedTuple):
    """All that is known about words. Without an `encoder`, only the counts of `wiki` are used."""

    dictionary: Dictionary
    wiki: KeyedVectors
    encoder: BuiltInEncoder | None
    synonym_weights: np.ndarray  # of a logistic regression on `clues`, with the intercept last


def clues(first: Sequence[Entry], second: Sequence[Entry], knowledge: Knowledge) -> dict[str, np.ndarray]:
    """The dictionary's relations and the vectors' cosines, between each word of `first` and each of `second`."""
    tables = knowledge.dictionary.relations(first, second)
    tables["cosine"] = tables["wiki cosine"] = np.zeros((len(first), len(second)), np.float32)
    if knowledge.encoder is not None and first and second:
        words = [entry[0] for entry in [*first, *second]]
        for name, rows in [
            ("cosine", knowledge.encoder.word_vectors(words)),
            ("wiki cosine", unit_vectors(knowledge.wiki, words)),
        ]:
            tables[name] = (rows[: len(first)] @ rows[len(first) :].T).clip(0)
    return tables


def synonym_inputs(tables: dict[str, np.ndarray]) -> list[np.ndarray]:
    """What the regression sees. It learns from the thesaurus, so the thesaurus is no input."""
    return [tables["cosine"], tables["wiki cosine"], *(np.sqrt(tables[name]) for name in FROM_WORDNET)]


def word_relations(first: list[Entry], second: list[Entry], knowledge: Knowledge) -> dict[str, np.ndarray]:
    """The clues, and two verdicts on them: `sameness` and `opposition`."""
    tables = clues(first, second, knowledge)
    *weights, intercept = knowledge.synonym_weights.tolist()
    chance = expit(
        sum(weight * table for weight, table in zip(weights, synonym_inputs(tables), strict=True)) + intercept
    )
    stems = [np.array([entry[0][:_STEM] for entry in entries], str) for entries in (first, second)]
    is_akin = (tables["derived"] > 0) | np.equal.outer(*stems)

    opposition = np.max([np.sqrt(tables["opposite"]), tables["nearly opposite"] * 0.6, tables["listed opposite"]], 0)
    opposition = np.maximum(opposition, 0.8 * (_is_undone(first, second) | _is_undone(second, first).T))
    opposition *= 1 - tables["listed synonym"]
    sameness = np.maximum(chance, 0.6 * is_akin) * (1 - 0.8 * tables["listed rival"]) * (1 - opposition)
    return tables | {"sameness": np.maximum(sameness, 0.95 * tables["listed synonym"]), "opposition": opposition}


def _is_undone(first: list[Entry], second: list[Entry]) -> np.ndarray:
    """Whether each word of `first` is a word of `second` with a prefix such as that of "unblock"."""
    rests = [re.sub(r"^(?:un|dis|non|mis|i[nmlr])(.{4,})|.*", r"\1", entry[0]) for entry in first]
    return np.equal.outer(np.array(rests, str), np.array([entry[0] for entry in second], str))
