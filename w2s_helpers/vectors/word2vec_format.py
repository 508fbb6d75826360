"""Read the word2vec family of files: text with or without a header (GloVe, fastText's .vec), and binary.

gensim's reader fills a short row by repeating it, and invents counts. This one stops, and says where.
"""

import io
import re
from collections.abc import Iterator

import numpy as np

from ..corpora.members import Member, as_text
from ..corpora.rows import OddRows, bounded_lines
from ..errors import InputError
from ..memory import require_memory

Entry = tuple[str, np.ndarray]

MOST_WORDS, MOST_DIMENSIONS = 50_000_000, 100_000
_LONGEST_WORD = 4000  # bytes
_HEADER = re.compile(r"[\s\ufeff]*(\d+)[ \t]+(\d+)[ \t]*[\r\n]")


def entries(member: Member, encoding: str, limit: int | None, odd: OddRows) -> Iterator[Entry]:
    name, head = member.name, member.head()
    if member.suffix == ".bin" and b"\0" in head[:4]:
        raise InputError(f"{name} is neither word2vec's format nor that of fastText since 2017.")
    if head[:2] in (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"):
        raise InputError(f"{name} is a pickle, which can run code: if you trust it, rename it to end in .kv.")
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
    rows = (
        _binary(member.stream, name, size, encoding, odd) if size and is_binary else _text(member, size, encoding, odd)
    )
    seen = 0
    for seen, row in enumerate(rows, 1):
        yield row
        if seen == limit:
            return
    odd.notes()  # a bad row explains more than a wrong total does
    if count is not None and seen + odd.count != count:
        raise InputError(f"{name} has {seen + odd.count:,} words, but its header says {count:,}.")


def _binary(stream: io.BufferedReader, name: str, size: int, encoding: str, odd: OddRows) -> Iterator[Entry]:
    stream.readline()
    number = 0
    while True:
        word, number = b"", number + 1
        while len(word) < _LONGEST_WORD and (byte := stream.read(1)) not in (b" ", b""):
            word += byte
        data = stream.read(4 * size)
        if not word.strip() and not data:
            return
        if len(word) == _LONGEST_WORD or len(data) < 4 * size:
            raise InputError(f"{name} is damaged or cut short at word {number:,}.")
        with odd:
            where = f"{name}, word {number:,}"
            try:
                yield _finite(word.lstrip(b"\n").decode(encoding), np.frombuffer(data, "<f4"), where)
            except UnicodeError:  # word2vec cuts long words, even in the middle of a letter
                raise InputError(f"{where}: it is not {encoding} text, so set the parameter encoding.") from None


def _finite(word: str, vector: np.ndarray, where: str) -> Entry:
    if not np.isfinite(vector).all():
        raise InputError(f"{where}: the vector of {word!r} holds NaN or infinity.")
    return word, vector


def is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def _text(member: Member, size: int | None, encoding: str, odd: OddRows) -> Iterator[Entry]:
    has_header = size is not None
    for number, line in enumerate(bounded_lines(as_text(member.stream, encoding), member.name), 1):
        # Not `split()`: a word may hold a no-break space.
        cells = [*filter(None, line.rstrip("\n").replace("\t", " ").split(" "))]
        where = f"{member.name}, line {number}"
        if not cells:
            continue
        if has_header:
            has_header = False
            continue
        if size is None:
            size = next((place for place, cell in enumerate(cells[:0:-1]) if not is_number(cell)), len(cells) - 1)
        if not size:
            raise InputError(f"{where}: expected a word and then numbers with decimal points, separated by spaces.")
        with odd:
            yield _entry([""] * (line[0] in " \t" and len(cells) == size) + cells, size, where)


def _entry(cells: list[str], size: int, where: str) -> Entry:
    word = cells[:-size]  # it may have spaces in it, as ". . ." does in GloVe
    if not word or (len(word) > 1 and is_number(word[-1])):
        raise InputError(f"{where}: expected a word and {size} numbers, but found {len(cells) - 1}.")
    try:
        vector = np.array(cells[-size:], np.float32)
    except ValueError as error:
        raise InputError(f"{where}: expected a word and {size} numbers, but {error}.") from None
    return _finite(" ".join(word), vector, where)


def projector_entries(member: Member, labels: list[str], encoding: str, odd: OddRows) -> Iterator[Entry]:
    """TensorBoard's projector keeps the words in a second file, which has a header only if it has several columns."""
    words = [line.split("\t")[0] for line in labels[bool(labels and "\t" in labels[0]) :]]
    rows = [line for line in bounded_lines(as_text(member.stream, encoding), member.name) if line.strip()]
    if len(rows) != len(words):
        raise InputError(f"{member.name} has {len(rows):,} vectors, but its metadata has {len(words):,} words.")
    for number, (word, line) in enumerate(zip(words, rows, strict=True), 1):
        with odd:
            yield _entry([word, *line.split()], len(rows[0].split()), f"{member.name}, line {number}")
