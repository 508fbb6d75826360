"""The part of WordNet that the paraphrase detector carries, and the model-written thesaurus, as arrays."""

import re
from collections import Counter, defaultdict
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from w2s_helpers.composition.texts import packed
from w2s_helpers.machine.downloads import wordnet
from w2s_helpers.training.retrofit import _lines, _synsets

DATA = Path(__file__).parent / "paraphrase_data"
COMMON_WORDS = 50_000
WORDS_IN_PHRASES = 8000
FUNCTION_WORDS = 100  # the commonest words say nothing in a definition
LEAST_SHARE = 0.02  # of a word's uses, for a sense to be kept
LEAST_SHARE_TO_DEFINE = 0.15
PARTS = dict(zip("12345", "nvara", strict=True))  # by the digit in a sense key
POINTERS = {"@": "broader", "@i": "broader", "&": "similar", "^": "similar", "$": "similar", "!": "opposed"}
DERIVATIONS = ("+", "\\", "<")

Links = dict[tuple[int, int], float]


class ThesaurusLine(NamedTuple):
    groups: list[list[str]]
    are_opposites: bool


def data_lines(name: str) -> list[str]:
    return [line for line in (DATA / name).read_text(encoding="utf-8").splitlines() if not line.startswith("#")]


def thesaurus() -> list[ThesaurusLine]:
    lines = data_lines("words.txt")
    return [ThesaurusLine([group.split() for group in re.split(r"<>|\|", line)], "<>" in line) for line in lines]


def sense_counts() -> dict[str, Counter]:
    """How often each sense of each word was met in WordNet's tagged text, plus a little for being listed early."""
    counts: dict[str, Counter] = defaultdict(Counter)
    for key, offset, rank, count in map(str.split, _lines("index.sense")):
        word, _, kind = key.partition("%")
        counts[word][PARTS[kind[0]], offset] = int(count) + 1 / int(rank)
    return dict(counts)


def base_forms(word: str, counts: dict[str, Counter]) -> list[str]:
    """All that WordNet's rules allow, the commonest first, less any that is far rarer: "pass" is no form of "pas"."""
    uses: Counter[str] = Counter()
    for part in "nvar":
        for base in wordnet()._morphy(word, part):
            if len(base) > 1 or base == word:
                uses[base] += sum(count for (its_part, _), count in counts[base].items() if its_part == part)
    most = max(uses.values(), default=0)
    return [base for base, count in uses.most_common() if count == most or (base == word or count > most / 5)]


def dictionary_arrays(words_by_frequency: list[str]) -> dict[str, np.ndarray]:
    """What `Dictionary` reads, for the commonest words and for phrases of them, such as "give up"."""
    counts = sense_counts()
    listed = [word for line in thesaurus() for group in line.groups for word in group]
    words = [word for word in words_by_frequency[:COMMON_WORDS] if word.isalpha()]
    words += [word + ending for word in listed for ending in ("", "s", "d", "ed", "ing") if word.isalpha()]
    forms = {word: bases for word in words if (bases := base_forms(word, counts))}
    everyday = set(words_by_frequency[:WORDS_IN_PHRASES])
    phrases = [word for word in counts if "_" in word and everyday.issuperset(word.split("_"))]
    headwords = sorted({*(base for bases in forms.values() for base in bases), *phrases, *listed})
    rows = {word: row for row, word in enumerate(headwords)}

    base_rows = {word: rows[forms[word][0]] for word in words[FUNCTION_WORDS:] if word in forms}
    tables = _wordnet_tables(rows, counts, base_rows) | _thesaurus_tables(rows) | {"fields": _fields(rows, counts)}
    arrays = {
        "headwords": packed(headwords),
        "forms": packed(sorted(" ".join([word, *bases]) for word, bases in forms.items() if bases != [word])),
    }
    for name, table in tables.items():
        arrays[f"{name} shape"] = np.array(table.shape)
        arrays[f"{name} lengths"] = np.diff(table.indptr).astype(np.uint16)
        arrays[f"{name} columns"] = table.indices.astype(np.min_scalar_type(table.shape[1]))
        arrays[f"{name} weights"] = np.round(table.data * 255).astype(np.uint8)
    return arrays


def _table(links: Links, height: int, width: int) -> sparse.csr_array:
    return sparse.coo_array((list(links.values()), tuple(zip(*links, strict=True))), (height, width)).tocsr()


def _wordnet_tables(
    rows: dict[str, int], counts: dict[str, Counter], base_rows: dict[str, int]
) -> dict[str, sparse.csr_array]:
    synsets = _synsets()
    numbers: dict[tuple[str, str], int] = {}
    links: dict[str, Links] = defaultdict(dict)
    for word, row in rows.items():
        senses = counts.get(word, Counter())
        for sense, count in senses.items():
            share = count / senses.total()
            if share < LEAST_SHARE:
                continue
            number = numbers.setdefault(sense, len(numbers))
            links["senses"][row, number] = share**0.5
            if share > LEAST_SHARE_TO_DEFINE:
                for other in re.findall("[a-z]+", synsets[sense].definition)[:12]:
                    if other in base_rows:
                        links["defined"][row, base_rows[other]] = 1
            for symbol, offset, part, ends in synsets[sense].pointers:
                target = part.replace("s", "a"), offset
                if symbol in POINTERS:
                    other = numbers.setdefault(target, len(numbers))
                    links[POINTERS[symbol]][number, other] = 1
                elif symbol in DERIVATIONS and synsets[sense].words[int(ends[:2], 16) - 1] == word:
                    if (other := rows.get(synsets[target].words[int(ends[2:], 16) - 1])) is not None:
                        links["derived"][row, other] = links["derived"][other, row] = 1
    tables = {name: _table(links[name], len(rows), len(rows)) for name in ("derived", "defined")}
    tables |= {name: _table(links[name], len(numbers), len(numbers)) for name in ("broader", "similar", "opposed")}
    return tables | {"senses": _table(links["senses"], len(rows), len(numbers))}


def _fields(rows: dict[str, int], counts: dict[str, Counter]) -> sparse.csr_array:
    """The share of each word's uses that fall in each of WordNet's fields of nouns, such as animals or foods."""
    links: Links = defaultdict(float)
    for key, offset, _, _ in map(str.split, _lines("index.sense")):
        word, _, kind = key.partition("%")
        if word in rows and kind.startswith("1"):
            links[rows[word], int(kind[2:4])] += counts[word]["n", offset] / counts[word].total()
    return _table(links, len(rows), max(field for _, field in links) + 1)


def _thesaurus_tables(rows: dict[str, int]) -> dict[str, sparse.csr_array]:
    links: dict[str, Links] = defaultdict(dict)
    count = 0
    for line in thesaurus():
        for number, group in enumerate(line.groups, count):
            links["groups"].update({(rows[word], number): 1 for word in group})
        for pair in permutations(range(count, count + len(line.groups)), 2):
            links["opposed groups" if line.are_opposites else "rival groups"][pair] = 1
        count += len(line.groups)
    tables = {name: _table(links[name], count, count) for name in ("opposed groups", "rival groups")}
    return tables | {"groups": _table(links["groups"], len(rows), count)}
