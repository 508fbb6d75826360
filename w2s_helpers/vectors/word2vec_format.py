"""Read the word2vec family of files: text with or without a header (GloVe, fastText's .vec), binary, and R's tables.

gensim's reader fills a short row by repeating it, and invents counts. This one stops, and says where.
"""

import re
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from ..machine.errors import InputError
from ..machine.jobs import require_memory
from ..reading.delimited import Row, delimited_rows, filled_width
from ..reading.notes import Notes, OddRows
from ..reading.opening import Member, readable
from ..reading.rows import find_header

Entry = tuple[str, np.ndarray]

MOST_WORDS = 50_000_000
MOST_DIMENSIONS = 100_000
_LONGEST_WORD = 4000  # bytes
_HEADER = re.compile(r"(\d+)[ \t]+(\d+)[ \t]*[\r\n]")
# How R, pandas and spreadsheets begin: with a quoted word, with headings, or with commas between the numbers.
_TABLE = re.compile(
    r"""\s*"[^"\n]*"[ \t,;]
    | \s*\S*[ \t]*(V1[ \t]+V2 | X1[ \t]+X2 | 0[ \t]1[ \t]2([ \t]3\b|\s+\S+[ \t]-?\d*\.\d))
    | [^ \t\n]*([,;][^ \t\n,;]+){2}""",
    re.VERBOSE,
)


def is_table(member: Member) -> bool:
    """Whether the file was written as a table, with quotes, headings or commas."""
    return member.suffix == ".csv" or _TABLE.match(member.beginning) is not None


def entries(member: Member, limit: int | None, notes: Notes) -> Iterator[Entry]:
    """The first `limit` words with their vectors. A word that cannot be read comes as ""."""
    name = member.name
    if member.suffix == ".bin" and b"\0" in member.head[:4]:
        raise InputError(f"{name} is neither word2vec's format nor that of fastText since 2017.")
    if member.head[:2] in (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"):
        raise InputError(f"{name} is a pickle, which can run code: if you trust it, rename it to end in .kv.")
    odd = OddRows(name)
    count = None
    if header := _HEADER.match(member.beginning):
        count, size = map(int, header.groups())
        if count > MOST_WORDS or not 1 <= size <= MOST_DIMENSIONS:
            raise InputError(
                f"{name} claims {count:,} words of {size:,} dimensions, and the limits are {MOST_WORDS:,} and"
                f" {MOST_DIMENSIONS:,}."
            )
        require_memory(min(count, limit or count) * size, name, "load fewer words with limit")
        rows = _binary(member, size, odd, notes) if _is_binary(member) else _text(member, size, odd, notes)
    else:
        rows = _table(member, odd, notes) if is_table(member) else _text(member, None, odd, notes)
    seen = 0
    for row in islice(rows, limit):
        seen += 1
        yield row
    odd.report(notes)  # a bad row explains more than a wrong total does
    if count is not None and seen != limit and seen + odd.count != count:
        raise InputError(f"{name} has {seen + odd.count:,} words, but its header says {count:,}.")


def _is_binary(member: Member) -> bool:
    """Text has no control characters, and a few raw floats nearly always do."""
    first_rows = member.head.decode(member.encoding, "replace")[:-1]
    return bool(re.search(r"[\x00-\x08\x0e-\x1f]", first_rows)) or (member.suffix == ".bin" and "\ufffd" in first_rows)


def _binary(member: Member, size: int, odd: OddRows, notes: Notes) -> Iterator[Entry]:
    with readable(member.name):
        member.stream.readline()
        number = 0
        while True:
            number += 1
            word = b""
            while len(word) < _LONGEST_WORD and (byte := member.stream.read(1)) not in (b" ", b""):
                word += byte
            data = member.stream.read(4 * size)
            if not word.strip() and not data:
                return
            if len(word) == _LONGEST_WORD or len(data) < 4 * size:
                raise InputError(f"{member.name} is damaged or cut short at word {number:,}.")
            with odd:
                where = f"{member.name}, word {number:,}"
                text = _decoded(word.lstrip(b"\n"), member.encoding, where, notes)
                yield _finite(text, np.frombuffer(data, "<f4"), where)


def _decoded(word: bytes, encoding: str, where: str, notes: Notes) -> str:
    """word2vec cuts long words, even in the middle of a letter."""
    try:
        return word.decode(encoding)
    except UnicodeDecodeError as error:
        if error.reason != "unexpected end of data":
            raise InputError(f"{where}: it is not {encoding} text, so set the parameter encoding.") from None
    sentence = (
        "Left out words that are cut in the middle of a letter, or are in another encoding ({count}): {examples}."
    )
    notes.add(sentence, example=word.decode(encoding, "replace"))
    return ""


def _finite(word: str, vector: np.ndarray, where: str) -> Entry:
    if not np.isfinite(vector).all():
        raise InputError(f"{where}: the vector of {word!r} holds NaN or infinity.")
    return word, vector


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


def _text(member: Member, size: int | None, odd: OddRows, notes: Notes) -> Iterator[Entry]:
    has_header = size is not None
    for number, line in enumerate(member.lines(errors="surrogateescape"), 1):
        # Not `split()`: a word may hold a no-break space.
        cells = [*filter(None, line.rstrip("\n").replace("\t", " ").split(" "))]
        where = f"{member.name}, line {number}"
        if not cells:
            continue
        if has_header:
            has_header = False
            continue
        size = size or _size_of(cells)
        if not size:
            raise InputError(f"{where}: expected a word and then numbers with decimal points, separated by spaces.")
        if line[0] in " \t" and len(cells) == size:  # some trainers count white space as a word
            cells.insert(0, "")
        with odd:
            word, vector = _entry(cells, size, where)
            yield _decoded(word.encode(member.encoding, "surrogateescape"), member.encoding, where, notes), vector


def _entry(cells: list[str], size: int, where: str) -> Entry:
    word = cells[:-size]  # it may have spaces in it, as ". . ." does in GloVe
    if not word or (len(word) > 1 and is_number(word[-1])):
        raise InputError(f"{where}: expected a word and {size} numbers, but found {len(cells) - 1}.")
    try:
        vector = np.array(cells[-size:], np.float32)
    except ValueError as error:
        raise InputError(f"{where}: expected a word and {size} numbers, but {error}.") from None
    return _finite(" ".join(word), vector, where)


def _table(member: Member, odd: OddRows, notes: Notes) -> Iterator[Entry]:
    """A word and its numbers on each row, perhaps after the row's own number."""
    rows = (Row(number, cells[: filled_width(cells)]) for number, cells in delimited_rows(member.lines(), 2, None))
    top = list(islice(rows, 100))
    if not top:
        return
    last = [cell.replace(",", ".") for cell in top[-1].cells]
    size = _size_of(last)
    if not size or len(last) > size + 2:
        raise InputError(f"{member.name}, line {top[-1].number}: expected a word and then numbers.")

    def is_header(row: Row) -> bool:
        tail = row.cells[-size:]
        counts_columns = tail in ([str(start + place) for place in range(size)] for start in (0, 1))
        is_named = not any(is_number(cell.replace(",", ".")) for cell in tail)
        return len(tail) == size and (is_named or (counts_columns and "." in "".join(last[-size:])))

    _, body = find_header(member.name, top, is_header, lambda row: len(row.cells) == len(last), None, notes)
    for number, cells in chain(body, rows):
        with odd:
            where = f"{member.name}, line {number}"
            if len(cells) != len(last):
                raise InputError(f"{where}: {len(cells)} cells where others have {len(last)}.")
            yield _entry([cells[-size - 1], *(cell.replace(",", ".") for cell in cells[-size:])], size, where)


def projector_entries(member: Member, labels: list[str], notes: Notes) -> Iterator[Entry]:
    """TensorBoard's projector keeps the words in a second file, which has a header only if it has several columns."""
    if labels and "\t" in labels[0]:
        labels = labels[1:]
    rows = [line for line in member.lines() if line.strip()]
    if len(rows) != len(labels):
        raise InputError(f"{member.name} has {len(rows):,} vectors, but its metadata has {len(labels):,} words.")
    odd = OddRows(member.name)
    for number, (label, line) in enumerate(zip(labels, rows, strict=True), 1):
        with odd:
            yield _entry([label.split("\t")[0], *line.split()], len(rows[0].split()), f"{member.name}, line {number}")
    odd.report(notes)
