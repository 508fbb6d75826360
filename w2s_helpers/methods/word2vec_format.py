"""Read the word2vec family of files: text with or without a header (GloVe, fastText's .vec), and binary.

gensim's reader fills a short row by repeating it, and invents counts. This one stops, and says where.
"""

import io
import re
from collections.abc import Iterator
from itertools import chain

import numpy as np

from ..corpora.members import Member, as_text
from ..corpora.rows import bounded_lines
from ..errors import InputError
from .settings import require_memory

Entry = tuple[str, np.ndarray]

MOST_WORDS, MOST_DIMENSIONS = 50_000_000, 100_000
_LONGEST_WORD = 4000  # bytes
_HEADER = re.compile(r"[\s\ufeff]*(\d+)[ \t]+(\d+)[ \t]*[\r\n]")


def entries(member: Member, encoding: str, limit: int | None) -> Iterator[Entry]:
    name, head = member.name, member.head()
    header = _HEADER.match(head.decode(encoding, "ignore"))
    count, size = (int(header[1]), int(header[2])) if header else (None, None)
    if count is not None and size is not None:
        if count > MOST_WORDS or not 1 <= size <= MOST_DIMENSIONS:
            raise InputError(
                f"{name} claims {count:,} words of {size:,} dimensions, and the limits are {MOST_WORDS:,} and"
                f" {MOST_DIMENSIONS:,}."
            )
        require_memory(min(count, limit or count) * size, name, "load fewer words with limit")
    # Text has no control characters, and a few raw floats nearly always do.
    first_rows = head.decode(encoding, "replace")[:-1]
    is_binary = re.search(r"[\x00-\x08\x0e-\x1f]", first_rows) or (member.suffix == ".bin" and "\ufffd" in first_rows)
    rows = _binary(member.stream, name, size, encoding) if size and is_binary else _text(member, size, encoding)
    seen = 0
    for seen, row in enumerate(rows, 1):
        yield row
        if seen == limit:
            return
    if count is not None and seen != count:
        raise InputError(f"{name} has {seen:,} words, but its header says {count:,}.")


def _binary(stream: io.BufferedReader, name: str, size: int, encoding: str) -> Iterator[Entry]:
    stream.readline()
    number = 0
    while True:
        word, number = b"", number + 1
        while len(word) < _LONGEST_WORD and (byte := stream.read(1)) not in (b" ", b""):
            word += byte
        data = stream.read(4 * size)
        if not word.strip() and not data:
            return
        if len(word) == _LONGEST_WORD or len(data) < 4 * size or not np.isfinite(np.frombuffer(data, "<f4")).all():
            raise InputError(f"{name} is damaged or cut short at word {number:,}.")
        yield word.lstrip(b"\n").decode(encoding), np.frombuffer(data, "<f4")


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def _text(member: Member, size: int | None, encoding: str) -> Iterator[Entry]:
    lines = enumerate(bounded_lines(as_text(member.stream, encoding), member.name), 1)
    # Not `split()`: a word may hold a no-break space.
    rows = ((number, [*filter(None, line.rstrip("\n").replace("\t", " ").split(" "))]) for number, line in lines)
    rows = (row for row in rows if row[1])
    first = next(rows, None)
    if size is None and first:
        size = next((place for place, cell in enumerate(first[1][:0:-1]) if not _is_number(cell)), len(first[1]) - 1)
        rows = (row for row in chain([first], rows))
    for number, cells in rows:
        where = f"{member.name}, line {number}"
        if not size:
            raise InputError(f"{where}: expected a word and then numbers with decimal points, separated by spaces.")
        word = cells[:-size]  # it may have spaces in it, as ". . ." does in GloVe
        if not word or (len(word) > 1 and _is_number(word[-1])):
            raise InputError(f"{where}: expected a word and {size} numbers, but found {len(cells) - 1}.")
        try:
            vector = np.array(cells[-size:], np.float32)
        except ValueError as error:
            raise InputError(f"{where}: expected a word and {size} numbers, but {error}.") from None
        if not np.isfinite(vector).all():
            raise InputError(f"{where}: the vector of {' '.join(word)!r} holds NaN or infinity.")
        yield " ".join(word), vector
