"""CoNLL-U: sentences that bring their own tokens, lemmas and parse."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from ..machine.errors import InputError
from .notes import Notes, OddRows

_LONGEST_SENTENCE = 10_000
_NO_NODE = re.compile(r"#|\d+[-.]\d+\t")  # a comment; "3-4", which spans two words; "5.1", an ellipsis


class Tree(NamedTuple):
    """A sentence. The last three are empty if it has no parse."""

    forms: Sequence[str]
    lemmas: Sequence[str]  # "_" where there is none
    heads: Sequence[int] = ()  # counted from 0; the root is its own head
    labels: Sequence[str] = ()
    tags: Sequence[str] = ()


def trees(lines: Iterable[str], name: str, notes: Notes) -> Iterator[Tree]:
    """The sentences of a file, which blank lines part."""
    odd = OddRows(name)
    numbered = ((number, line) for number, line in enumerate(lines, 1) if not _NO_NODE.match(line))
    for is_blank, block in groupby(numbered, key=lambda row: not row[1].strip()):
        if is_blank:
            continue
        rows = [(number, line.rstrip("\n").split("\t")) for number, line in islice(block, _LONGEST_SENTENCE + 1)]
        if len(rows) > _LONGEST_SENTENCE:
            raise InputError(f"{name}, line {rows[0][0]}: a sentence of over {_LONGEST_SENTENCE:,} words.")
        with odd:
            yield _tree(rows, name)
    odd.report(notes)


def _tree(rows: list[tuple[int, list[str]]], name: str) -> Tree:
    for place, (number, cells) in enumerate(rows, 1):
        if len(cells) < 8 or cells[0] != str(place):
            raise InputError(f"{name}, line {number}: expected word {place} of a sentence, in 10 tab-separated fields.")
    _, forms, lemmas, universal, specific, _, heads, labels = zip(*(cells[:8] for _, cells in rows), strict=True)
    if set(heads) == {"_"}:
        return Tree(forms, lemmas)
    for (number, _), head in zip(rows, heads, strict=True):
        if not head.isdecimal() or int(head) > len(rows):
            raise InputError(f"{name}, line {number}: the head {head!r} is not a word of this sentence.")
    positions = [int(head) - 1 if int(head) else place for place, head in enumerate(heads)]
    return Tree(forms, lemmas, positions, labels, specific if set(universal) == {"_"} else universal)
