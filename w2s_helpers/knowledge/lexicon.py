"""What a dictionary says of words, from WordNet or from a user's tables."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pandas as pd

from ..downloads import nltk_path, wordnet
from ..errors import InputError, warn
from ..reading.notes import Notes
from .own_tables import Table, entries, word_pairs

_PARTS = {"noun": "1", "verb": "2", "adj": "35", "adv": "4"}  # with the digits that mark them in a sense key


class Lexicon(NamedTuple):
    """Each table has rows of `word`, `other` and `weight`. In the definitions, the other is a text."""

    definitions: pd.DataFrame
    synonyms: pd.DataFrame
    hypernyms: pd.DataFrame
    antonyms: pd.DataFrame


def _table(rows: Iterable[tuple[str, str, float]]) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=["word", "other", "weight"], dtype=object).astype({"weight": float})


class _Synset(NamedTuple):
    words: list[str]
    definition: str
    pointers: list[list[str]]  # symbol, offset, part of speech, and which of the two synsets' words it links


def _lines(name: str) -> Iterator[str]:
    with nltk_path("corpora/wordnet").join(name).open(encoding="utf-8") as lines:
        return (line for line in lines.read().splitlines() if not line.startswith(" "))


def _synsets() -> dict[tuple[str, str], _Synset]:
    """By part of speech and offset. NLTK's own reader takes most of a minute over them all."""
    found = {}
    for part in _PARTS:
        for line in _lines(f"data.{part}"):
            fields, gloss = line.split(" | ", 1)
            offset, _, kind, count, *rest = fields.split()
            size = 2 * int(count, 16)
            pointers = [rest[at : at + 4] for at in range(size + 1, size + 1 + 4 * int(rest[size]), 4)]
            words = [word.split("(")[0].lower() for word in rest[:size:2]]
            found[kind.replace("s", "a"), offset] = _Synset(words, gloss.split('"')[0].strip("; "), pointers)
    return found


def wordnet_lexicon() -> Lexicon:
    """A sense weighs more the more often it was met in WordNet's tagged text, and the earlier it is listed."""
    synsets = _synsets()
    kinds = dict(zip("12345", "nvara", strict=True))
    definitions = []
    synonyms = []
    hypernyms = []
    antonyms = []
    for key, offset, rank, count in map(str.split, _lines("index.sense")):
        word, _, kind = key.partition("%")
        sense = synsets[kinds[kind[0]], offset]
        weight = (int(count) + 1 / int(rank)) ** 0.5
        definitions.append((word, sense.definition, weight))
        synonyms += [(word, other, weight) for other in sense.words if other != word]
        for symbol, target, part, ends in sense.pointers:
            if symbol in ("@", "@i", "&"):  # for an adjective, its cluster does the work of a hypernym
                others = synsets[part.replace("s", "a"), target].words
                hypernyms += [(word, other, weight / len(others)) for other in others if other != word]
            elif symbol == "!" and sense.words[int(ends[:2], 16) - 1] == word:
                antonyms.append((word, synsets[part, target].words[int(ends[2:], 16) - 1], weight))
    return Lexicon(*map(_table, (definitions, synonyms, hypernyms, antonyms)))


def base_forms(words: Iterable[str]) -> dict[str, str]:
    """By WordNet's rules. Where they allow several, another word comes before the word itself, and a verb first."""
    reader = wordnet()
    found = {}
    for word in words:
        forms = [form for part in "vna" for form in reader._morphy(word.lower(), part)]
        if forms:
            found[word] = next((form for form in forms if form != word.lower() and len(form) > 1), forms[0])
    return found


def own_lexicon(definitions: Table | None, synonyms: Table | None, antonyms: Table | None) -> Lexicon:
    """From a user's tables. One table can serve for all three, if its headings say which column is which."""
    notes = Notes()
    defined = [(word, ", ".join(texts), 1) for word, texts in entries(definitions, "definitions", notes)]
    alike = word_pairs(synonyms, "synonyms", notes)
    opposed = word_pairs(antonyms, "antonyms", notes)
    if alike and alike == opposed:
        raise InputError("The synonyms are also the antonyms: head the table's columns word, synonym and antonym.")
    warn(*notes)
    return Lexicon(_table(defined), _both_ways(alike), _table([]), _both_ways(opposed))


def _both_ways(pairs: list[tuple[str, str]]) -> pd.DataFrame:
    return _table(row for word, other in pairs for row in ((word, other, 1), (other, word, 1)))
