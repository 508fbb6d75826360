"""What a dictionary says of words, from WordNet or from a user's tables."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import dropwhile, islice
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import pandas as pd

from ..benchmarks.sheets import is_number, read_rows
from ..corpora.rows import OddRows
from ..downloads import nltk_path, wordnet
from ..errors import InputError, warn
from ..user_code import brief

Table: TypeAlias = str | os.PathLike[str] | pd.DataFrame | pd.Series | Mapping[str, Any] | Iterable[tuple[str, str]]

_PARTS = {"noun": "1", "verb": "2", "adj": "35", "adv": "4"}  # with the digits that mark them in a sense key
_HEADING = re.compile(
    r"(head)?(word|term|lemma|entry|first|second|synonym|antonym|opposite|definition|meaning|gloss)s?[ _]?[12ab]?"
)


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
    synsets, kinds = _synsets(), dict(zip("12345", "nvara", strict=True))
    definitions, synonyms, hypernyms, antonyms = [], [], [], []
    for key, offset, rank, count in map(str.split, _lines("index.sense")):
        word, _, kind = key.partition("%")
        sense, weight = synsets[kinds[kind[0]], offset], (int(count) + 1 / int(rank)) ** 0.5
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
    reader, found = wordnet(), {}
    for word in words:
        forms = [form for part in "vna" for form in reader._morphy(word.lower(), part)]
        if forms:
            found[word] = next((form for form in forms if form != word.lower() and len(form) > 1), forms[0])
    return found


def own_lexicon(definitions: Table | None, synonyms: Table | None, antonyms: Table | None) -> Lexicon:
    def both_ways(table: Table | None, what: str) -> pd.DataFrame:
        pairs = [(word, other) for word, *others in _rows(table, what) for other in others]
        return _table(row for word, other in pairs for row in ((word, other, 1), (other, word, 1)))

    texts = _table((word, ", ".join(text), 1) for word, *text in _rows(definitions, "definitions"))
    return Lexicon(texts, both_ways(synonyms, "synonyms"), _table([]), both_ways(antonyms, "antonyms"))


def _rows(table: Table | None, what: str) -> list[list[str]]:
    """A word, and then what goes with it."""
    given: Any = [] if table is None else table
    if isinstance(table, str | os.PathLike):
        given = _file_rows(Path(table).expanduser())
    elif isinstance(table, pd.DataFrame):
        given = table.to_numpy().tolist()
    elif isinstance(table, Mapping | pd.Series):
        given = [
            (word, other)
            for word, value in table.items()
            for other in (value if isinstance(value, list | tuple | set) else [value])
        ]
    odd, rows = OddRows(what), []
    for number, row in enumerate(given, 1):
        with odd:
            cells = [cell for cell in row if not pd.isna(cell) and cell != ""] if isinstance(row, list | tuple) else []
            if len(cells) < 2 or not all(isinstance(cell, str) and not is_number(cell) for cell in cells):
                raise InputError(
                    f"{what}, row {number}: expected a word and what goes with it, but found {brief(row)}."
                )
            rows.append(cells)
    warn(*odd.notes())
    return rows


def _file_rows(path: Path) -> list[list[str]]:
    if not path.is_file():
        raise InputError(f"The file {path} does not exist.")
    rows = [cells for _, cells in read_rows(path, "utf-8", narrowest=2) if not cells[0].startswith(("#", "sep="))]
    for at, cells in enumerate(islice(rows, 20)):
        headed = {place: found[2] for place, cell in enumerate(cells) if (found := _HEADING.fullmatch(cell.lower()))}
        if len(headed) > 1:  # other columns, such as remarks, are passed over; cells past the header are more words
            places = sorted(headed, key=lambda place: headed[place] not in ("word", "term", "lemma", "entry"))
            return [[row[place] for place in places if place < len(row)] + row[len(cells) :] for row in rows[at + 1 :]]
    return list(dropwhile(lambda cells: len(cells) < 2, rows))  # a title
