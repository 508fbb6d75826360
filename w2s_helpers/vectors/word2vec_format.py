"""Read the word2vec family of files: text with or without a header (GloVe, fastText's .vec), binary, and R's tables.

gensim's reader fills a short row by repeating it, and invents counts. This one stops, and says where.
"""

import re
from collections.abc import Iterator
from itertools import chain, count, islice
from statistics import mode

import numpy as np

from ..machine.errors import InputError
from ..machine.jobs import require_memory
from ..reading.notes import Notes, parse_rows
from ..reading.opening import Member, readable
from ..reading.tables import ROWS_TO_JUDGE, delimited_rows, find_header

Entry = tuple[str, np.ndarray]
Line = tuple[int, list]  # its number, and its cells: the parts of a word, and then numbers

MOST_WORDS = 50_000_000
MOST_DIMENSIONS = 100_000
_LONGEST_WORD = 4000  # bytes
_AS_PYTHON = str.maketrans(",−", ".-")
# How R, pandas and spreadsheets begin: with a quoted word, with headings, or with commas between the numbers.
_TABLE = r"""(?x) "[^"\n]*"[ \t,;]
    | \S*[ \t]*(V1[ \t]+V2 | X1[ \t]+X2 | 0[ \t]1[ \t]2([ \t]3\b|\s+\S+[ \t]-?\d*\.\d))
    | [^ \t\n]*([,;][^ \t\n,;]+){2}"""


def entries(member: Member, limit: int | None, notes: Notes) -> Iterator[Entry]:
    """The first `limit` words with their vectors. A word that cannot be read comes as ""."""
    if member.suffix == ".bin" and b"\0" in member.head[:4]:
        raise InputError(f"{member.name} is neither word2vec's format nor that of fastText since 2017.")
    header = re.match(r"(\d+)[ \t]+(\d+)[ \t]*[\r\n]", member.beginning)
    if not header:
        is_table = member.suffix == ".csv" or re.match(_TABLE, member.beginning)
        lines = _table(member, notes) if is_table else _text(member)
        top = list(islice(lines, ROWS_TO_JUDGE))
        size = mode([_size_of(cells) for _, cells in top] or [1])
        if size < 1:
            raise InputError(f"{member.name}, line {top[0][0]}: expected a word and numbers with decimal points.")
        return _entries(islice(chain(top, lines), limit), size, member, notes)
    words, size = map(int, header.groups())
    if words > MOST_WORDS or not 1 <= size <= MOST_DIMENSIONS:
        limits = f"the limits are {MOST_WORDS:,} and {MOST_DIMENSIONS:,}"
        raise InputError(f"{member.name} claims {words:,} words of {size:,} dimensions, and {limits}.")
    require_memory(min(words, limit or words) * size, member.name, "load fewer words with limit")
    # Text has no control characters, and a few raw floats nearly always do.
    raw = r"[\x00-\x08\x0e-\x1f\ufffd]" if member.suffix == ".bin" else r"[\x00-\x08\x0e-\x1f]"
    is_binary = re.search(raw, member.head.decode(member.encoding, "replace")[:-1])
    lines = _binary(member, size) if is_binary else islice(_text(member, size), 1, None)
    return _entries(islice(_counted(lines, words, member.name), limit), size, member, notes)


def projector_entries(member: Member, labels: list[str], notes: Notes) -> Iterator[Entry]:
    """TensorBoard's projector keeps the words in a second file, which has a header only if it has several columns."""
    words = [label.split("\t")[0] for label in labels["\t" in labels[0] :]]
    lines = list(_text(member))
    if len(lines) != len(words):
        raise InputError(f"{member.name} has {len(lines):,} vectors, but its metadata has {len(words):,} words.")
    labelled = ((number, [word, *cells]) for word, (number, cells) in zip(words, lines, strict=True))
    return _entries(labelled, len(lines[0][1]), member, notes)


def is_number(text: str) -> bool:
    """As Python reads one, so with a decimal point."""
    try:
        float(text)
    except ValueError:
        return False
    return True


def _size_of(cells: list[str]) -> int:
    """How many numbers a row ends in. Its first cell is a word, even if that is "1990"."""
    return next((place for place, cell in enumerate(cells[:0:-1]) if not is_number(cell)), len(cells) - 1)


def _entries(lines: Iterator[Line], size: int, member: Member, notes: Notes) -> Iterator[Entry]:
    def entry(line: Line) -> Entry:
        cells = line[1]
        is_binary = isinstance(cells[-1], np.ndarray)
        parts = cells[:1] if is_binary else cells[:-size]  # a word may have spaces in it, as ". . ." does in GloVe
        if not parts or (len(parts) > 1 and is_number(parts[-1])):
            raise InputError(f"expected a word and {size} numbers, but found {len(cells) - 1}.")
        vector = cells[-1] if is_binary else np.array(cells[-size:], np.float32)
        if not np.isfinite(vector).all():
            raise InputError(f"the vector of {parts[0]!r} holds NaN or infinity.")
        word = " ".join(parts).encode(member.encoding, "surrogateescape")
        try:
            return word.decode(member.encoding), vector
        except UnicodeDecodeError as error:
            if error.reason != "unexpected end of data":  # word2vec cuts long words, even inside a letter
                raise InputError(f"it is not {member.encoding} text, so set the parameter encoding.") from None
        sentence = (
            "Left out words that are cut in the middle of a letter, or are in another encoding ({count}): {examples}."
        )
        notes.add(sentence, example=word.decode(member.encoding, "replace"))
        return "", vector

    return parse_rows(lines, entry, member.name, notes)


def _counted(lines: Iterator[Line], words: int, name: str) -> Iterator[Line]:
    seen = 0
    for line in lines:
        seen += 1
        yield line
    if seen != words:
        raise InputError(f"{name} has {seen:,} words, but its header says {words:,}.")


def _text(member: Member, size: int | None = None) -> Iterator[Line]:
    for number, line in enumerate(member.lines(errors="surrogateescape"), 1):
        # Not `split()`: a word may hold a no-break space.
        if cells := list(filter(None, line.rstrip("\n").replace("\t", " ").split(" "))):
            is_white_space = line[0] in " \t" and len(cells) == size  # some trainers count it as a word
            yield number, ["", *cells] if is_white_space else cells


def _binary(member: Member, size: int) -> Iterator[Line]:
    with readable(member.name):
        member.stream.readline()
        for number in count(1):
            word = b""
            while len(word) < _LONGEST_WORD and (byte := member.stream.read(1)) not in (b" ", b""):
                word += byte
            data = member.stream.read(4 * size)
            if not word.strip() and not data:
                return
            if len(word) == _LONGEST_WORD or len(data) < 4 * size:
                raise InputError(f"{member.name} is damaged or cut short at word {number:,}.")
            yield (
                number + 1,
                [word.lstrip(b"\n").decode(member.encoding, "surrogateescape"), np.frombuffer(data, "<f4")],
            )


def _table(member: Member, notes: Notes) -> Iterator[Line]:
    """A word and its numbers on each row, perhaps after the row's own number."""
    rows = delimited_rows(member.lines())
    top = list(islice(rows, ROWS_TO_JUDGE))
    last = [cell.translate(_AS_PYTHON) for cell in top[-1].cells] if top else []
    size = _size_of(last)
    numbered = [[str(start + place) for place in range(size)] for start in (0, 1) if "." in "".join(last[1:])]

    def is_header(cells: list[str]) -> bool:
        tail = cells[-size:]
        is_named = len(tail) == size and not any(is_number(cell.translate(_AS_PYTHON)) for cell in tail)
        return is_named or tail in numbered

    word = len(last) - size - 1
    for number, cells, _ in chain(find_header(member.name, top, is_header, None, notes, len(last))[1], rows):
        yield number, [*cells[word : word + 1], *(cell.translate(_AS_PYTHON) for cell in cells[word + 1 :])]
