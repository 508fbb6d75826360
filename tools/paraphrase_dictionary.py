"""The paraphrase detector's dictionary: base forms, and the synonyms, opposites and rivals of each word.

It comes from WordNet and from the model-written lists in paraphrase_data. No word vectors go into it.
"""

import re
from collections import Counter, defaultdict
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse
from spacy.lang.en import STOP_WORDS

from w2s_helpers.composition.texts import packed
from w2s_helpers.detectors.spelling import LISTS, WORDS
from w2s_helpers.machine.downloads import wordnet
from w2s_helpers.training.retrofit import _lines, _synsets
from w2s_helpers.vectors.lookup import rarity

DATA = Path(__file__).parent / "paraphrase_data"
COMMON_WORDS = 40_000
WEIGHED_WORDS = 10_000  # the others have the full weight of a rare word
WORDS_IN_PHRASES = 5000
FUNCTION_WORDS = 100  # the commonest words say nothing in a definition
LEAST_SHARE = 0.03  # of a word's uses, for a sense to be kept
LEAST_SHARE_TO_DEFINE = 0.15
MOST_SIBLINGS = 40  # under a heading such as "person", words have too little in common to be rivals
LEAST_STRENGTH = 0.3  # of a link that is kept
PARTS = dict(zip("12345", "nvara", strict=True))  # by the digit in a sense key
POINTERS = {"@": "broader", "@i": "broader", "&": "similar", "^": "similar", "$": "similar", "!": "opposed"}
DERIVATIONS = ("+", "\\", "<")
OTHER_LITTLE_WORDS = "of that this these those it its than such any would if whether"


class ThesaurusLine(NamedTuple):
    groups: list[list[str]]
    are_opposites: bool


def data_lines(name):
    return [line for line in (DATA / name).read_text(encoding="utf-8").splitlines() if not line.startswith("#")]


def thesaurus(name="words.txt"):
    """A line of opposites for each " <> ", and one of rivals for each line that has a " | " or a single group."""
    found = []
    for line in data_lines(name):
        entries = [[group.split() for group in entry.split(" <> ")] for entry in line.split(" | ")]
        found += [ThesaurusLine(groups, True) for groups in entries if len(groups) > 1]
        if len(entries) > 1 or len(entries[0]) == 1:
            found.append(ThesaurusLine([group for groups in entries for group in groups], False))
    return found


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


def dictionary_arrays(wiki):
    """What `Dictionary` reads, for the commonest words of `wiki` and for phrases of them, such as "give up"."""
    counts = sense_counts()
    little_lines = thesaurus("little_words.txt")
    lines = thesaurus() + little_lines
    listed = [word for line in lines for group in line.groups for word in group]
    little = {word for line in little_lines for group in line.groups for word in group if "_" not in word}
    little |= {*OTHER_LITTLE_WORDS.split(), *LISTS["idle"], *LISTS["negations"]}

    words = [word for word in wiki.index_to_key[:COMMON_WORDS] if word.isalpha()]
    words += [word + ending for word in listed for ending in ("", "s", "d", "ed", "ing") if word.isalpha()]
    forms = {word: bases for word in words if word not in little and (bases := base_forms(word, counts))}
    forms |= {word: [figure, word] for word, figure in WORDS["figures"].items()}
    everyday = set(wiki.index_to_key[:WORDS_IN_PHRASES])
    phrases = [word for word in counts if "_" in word and everyday.issuperset(word.split("_"))]
    headwords = sorted({*(base for bases in forms.values() for base in bases), *phrases, *listed})
    rows = {word: row for row, word in enumerate(headwords)}

    base_rows = {word: rows[forms[word][0]] for word in words[FUNCTION_WORDS:] if word in forms}
    content = {word: row for word, row in rows.items() if word not in little}  # to WordNet, "in" is an inch
    tables = _relations(_wordnet_links(content, len(rows), counts, base_rows), _listed_links(lines, rows))
    links = sum(tables).tocsr().sorted_indices()
    strengths = np.column_stack([table[links.nonzero()] for table in tables])
    common = wiki.index_to_key[:WEIGHED_WORDS]
    return {
        "common words": packed(common),
        "rarities": rarity(wiki, common).astype(np.float16),
        "little words": packed(sorted(little)),
        "ordinary words": packed(sorted((_ordinary(forms, counts) | little | STOP_WORDS | {"a.m.", "p.m."}) - {"i"})),
        "headwords": packed(headwords),
        "forms": packed(sorted(" ".join([word, *bases]) for word, bases in forms.items() if bases != [word])),
        "link counts": np.diff(links.indptr).astype(np.uint16),
        "linked": links.indices.astype(np.min_scalar_type(len(rows))),
        "strengths": (np.round(strengths * 15) * 17).astype(np.uint8),  # in 16 steps, which compress well
    }


def _ordinary(forms, counts):
    """The words that are written without a capital: all but those that mostly name someone or something."""
    names = defaultdict(set)
    for offset, _, _, count, *rest in map(str.split, _lines("data.noun")):
        for word in rest[: 2 * int(count, 16) : 2]:
            if word.istitle():
                names[word.lower()].add(("n", offset))

    def is_name(word):
        others = [count for sense, count in counts[word].items() if sense not in names[word]]
        return bool(names[word]) and max(others, default=0) <= 1 and len(others) < 4

    return {word for word, bases in forms.items() if bases[0] not in counts or not is_name(bases[0])}


def _table(links, height, width):
    return sparse.coo_array((list(links.values()), tuple(zip(*links, strict=True))), (height, width), float).tocsr()


def _strongest(*tables):
    """Cell by cell, in either direction, at most 1, and without the weak links."""
    found = tables[0]
    for table in tables:
        found = found.maximum(table).maximum(table.T)
    return sparse.csr_array(found.multiply(found >= LEAST_STRENGTH).minimum(1))


def _unless(table, other):
    return table - table.multiply(other)


def _relations(links, listed):
    """Synonyms, opposites and rivals. A relation between rare senses is a weak one, and the thesaurus overrules."""
    senses, derived = links["senses"], links["derived"]
    broader, similar = senses @ links["broader"], senses @ links["similar"]
    itself = sparse.eye_array(senses.shape[0], format="csr")
    shared = _strongest((senses @ senses.T).sqrt(), 0.8 * (similar @ senses.T).sqrt(), 0.95 * listed["synonyms"])
    akin = itself + 0.8 * derived
    looser = 0.5 * (broader @ senses.T).sqrt(), 0.4 * links["defined"], 0.4 * (similar @ similar.T).sqrt()
    synonyms = _strongest(shared, 0.8 * derived, 0.7 * _strongest(akin @ shared), *looser)

    near = senses + 0.6 * similar
    opposed = _strongest((near @ links["opposed"] @ near.T).sqrt(), listed["opposites"], 0.8 * links["undone"])
    wider = _strongest(derived, shared.multiply(shared > 0.85)) @ opposed.multiply(opposed > 0.5)
    opposites = _strongest(opposed, 0.4 * _unless(_strongest(wider), synonyms > 0.5))
    opposites = _strongest(_unless(opposites, listed["synonyms"].maximum(itself)))

    is_small = (links["broader"].sum(axis=0) <= MOST_SIBLINGS) * 1.0
    siblings = _unless(_strongest(0.7 * broader.multiply(is_small) @ broader.T), shared > 0)
    rivals = _strongest(_unless(siblings.maximum(listed["rivals"]), listed["synonyms"].maximum(itself)))
    contrary = _unless(listed["rivals"].maximum(listed["opposites"]), listed["synonyms"])
    return _strongest(_unless(synonyms, contrary), itself), opposites, rivals


def _wordnet_links(rows, size, counts, base_rows):
    """Tables from words to their senses, between senses, and between words."""
    synsets = _synsets()
    numbers = {}
    links = defaultdict(dict)
    for word, row in rows.items():
        if (undone := re.fullmatch(r"(?:un|dis|non|mis)(.{4,})", word)) and undone[1] in rows:
            links["undone"][row, rows[undone[1]]] = 1
        senses = counts.get(word, Counter())
        for sense, count in senses.items():
            share = count / senses.total()
            if share < LEAST_SHARE:
                continue
            number = numbers.setdefault(sense, len(numbers))
            links["senses"][row, number] = share**0.5
            if share > LEAST_SHARE_TO_DEFINE:
                for other in re.findall("[a-z]+", synsets[sense].definition)[:8]:
                    if other in base_rows:
                        links["defined"][row, base_rows[other]] = 1
            for symbol, offset, part, ends in synsets[sense].pointers:
                target = part.replace("s", "a"), offset
                if symbol in POINTERS:
                    links[POINTERS[symbol]][number, numbers.setdefault(target, len(numbers))] = 1
                elif symbol in DERIVATIONS and synsets[sense].words[int(ends[:2], 16) - 1] == word:
                    other = rows.get(synsets[target].words[int(ends[2:], 16) - 1])
                    if other is not None:
                        links["derived"][row, other] = links["derived"][other, row] = 1
    tables = {name: _table(links[name], size, size) for name in ("derived", "defined", "undone")}
    tables |= {name: _table(links[name], len(numbers), len(numbers)) for name in ("broader", "similar", "opposed")}
    return tables | {"senses": _table(links["senses"], size, len(numbers))}


def _listed_links(lines, rows):
    links = defaultdict(dict)
    for line in lines:
        for one, other in product(line.groups, repeat=2):
            name = "synonyms" if one is other else "opposites" if line.are_opposites else "rivals"
            links[name] |= {(rows[first], rows[second]): 1 for first, second in product(one, other)}
    return {name: _table(found, len(rows), len(rows)) for name, found in links.items()}
