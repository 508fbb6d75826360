"""Read the texts of files in any format. Corpora and tables of texts both come through here."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby, islice, pairwise, takewhile
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from ..machine.errors import InputError, brief
from . import documents, prose, tables
from .notes import Notes, parse_rows
from .opening import Member, Options, UnreadableError, members
from .tables import Row

LONGEST_LINE = 100_000  # characters; a longer one comes in pieces
LONGEST_TREE = 10_000  # words

_MARKUP_LINE = re.compile(r"[\s\ufeff]*(<doc [^\n]*>|</doc>|ENDOFARTICLE\.)\s*")  # WikiExtractor's and Wikicorpus's
_CUE_TIMES = re.compile(r"(?m)^.{0,20}\d:\d+(?:[.,]\d+)? *--> *\d+:.*\n?(?: \n)?")  # YouTube leaves a line open
# Only known ones, so that "x < 3 and y > 4" stays: a style, a voice, a time, and a position in braces.
_CUE_TAG = re.compile(
    r"</?(?: ?[biucs] ?|ruby|rt|[biuc]\.[\w.-]+|(?:v|lang)\b[^<>]{0,100}|\d+:[\d:.]+)>|\{\\[^{}]{0,100}\}"
)
_SURVEY_HEADING = re.compile(r"""\{["']ImportId["']:.*|Open-Ended Response""")  # Qualtrics' and SurveyMonkey's


class Record(NamedTuple):
    """A row of a table of texts. The keys of both are distinct, and in lower case."""

    cells: dict[str, Any]
    headings: dict[str, str]  # as they are written


class Tree(NamedTuple):
    """A treebank's sentence. The last three are empty if it has no parse."""

    forms: Sequence[str]
    lemmas: Sequence[str]  # "_" where there is none
    heads: Sequence[int] = ()  # counted from 0; the root is its own head
    labels: Sequence[str] = ()
    tags: Sequence[str] = ()


Text = str | Record | Tree  # a string is a line with its end, and no sentence runs from one into the next


def texts_by_file(source: Path, file: Path, options: Options, notes: Notes) -> Iterator[tuple[Member, Iterator[Text]]]:
    """The texts of `file`, which is the user's `source` or lies in it, or those of each file in that archive."""
    for member in members(file, options, notes):
        try:
            yield member, _READERS[options.format or _format(member, options, notes)](member, options, notes)
        except UnreadableError as error:
            if member.name == str(source):
                raise
            notes.add("Left out files that give no text ({count}): {examples}", example=str(error))


def _format(member: Member, options: Options, notes: Notes) -> str:
    """Plain text stays plain text, unless the user names a column or a header in it."""
    format = member.format()
    if format != "text":
        return format
    if member.signature == "wikiextractor":  # that is plain text too
        return member.signature
    lines = member.beginning.casefold().splitlines()[: tables.ROWS_ABOVE_HEADER]
    cells = [re.split(f'[{tables.SEPARATORS}"]', line) for line in lines]
    tabs = {line.strip().count("\t") for line in lines[:-1] if line.strip()}  # the last may be cut short
    has_tabs = len(tabs) == 1 and tabs != {0}
    if options.header is not None:
        return "csv"
    if options.column and (has_tabs or options.heading in map(str.strip, chain(*cells))):
        return member.signature or "csv"
    other = member.signature or ("csv" if has_tabs or (cells and options.heading in cells[0]) else "")
    sentence = f"Read {{examples}} as plain text, though it begins as {other} does: give format={other!r} or 'text'."
    notes.add(sentence, bool(other), member.path.name)
    return "text"


def _lines(member: Member) -> Iterator[str]:
    """A very long line comes in pieces that end between sentences, so that it is never held whole."""
    rest = ""
    for number, piece in enumerate(member.pieces(LONGEST_LINE)):
        line = rest + piece
        end = len(line) if line.endswith("\n") or len(piece) < LONGEST_LINE else prose.cut_point(line)
        if not _MARKUP_LINE.fullmatch(line):
            yield line[:end] if number else line[:end].removeprefix("\ufeff")
        rest = line[end:]
    if rest:
        yield rest


def _plain(member: Member, options: Options, notes: Notes) -> Iterator[str]:
    return prose.tidied(_lines(member), notes) if options.tidy else _lines(member)


def _wikiextractor(member: Member, options: Options, notes: Notes) -> Iterator[str]:
    """Wikipedia was neither printed nor scanned, so only stray HTML needs mending."""
    return prose.without_tags(_lines(member), notes) if options.tidy else _lines(member)


def _wikitext(member: Member, options: Options, notes: Notes) -> Iterator[str]:
    """WikiText-2 and WikiText-103, with their escapes undone."""
    for line in _lines(member):
        yield prose.without_markup(re.sub(r"(?i)(?<=n) (?='t\b)|<unk>", "", re.sub(r" @([-,.])@ ", r"\1", line)))


def _subtitles(member: Member, options: Options, notes: Notes) -> Iterator[str]:
    """SubRip or WebVTT. A sentence may run over several cues."""
    cues = []
    for below_times in _CUE_TIMES.split(member.text())[1:]:
        lines = (_CUE_TAG.sub("", line).strip() for line in takewhile(str.strip, below_times.split("\n")))
        cues.append(list(filter(None, lines)))
    # Rolling captions show a line again above the next one, all the time.
    new = [cue[_overlap(before, cue) :] for before, cue in pairwise([[], *cues])]
    rolled = sum(0 < len(rest) < len(cue) for rest, cue in zip(new, cues, strict=True))
    if options.tidy and rolled > max(1, len(cues) / 5):
        repeats = sum(map(len, cues)) - sum(map(len, new))
        notes.add("Left out lines that rolling captions repeat ({count}). tidy=False keeps them.", repeats)
        cues = new
    return map(prose.without_markup, prose.paragraphs(chain(*cues)))


def _overlap(before: list[str], cue: list[str]) -> int:
    return next((size for size in (4, 3, 2, 1) if before[-size:] == cue[:size] and size <= len(cue)), 0)


def _conllu(member: Member, options: Options, notes: Notes) -> Iterator[Tree]:
    def sentences() -> Iterator[tuple[int, str]]:
        for is_blank, block in groupby(enumerate(member.lines(), 1), key=lambda line: not line[1].strip()):
            numbers, lines = zip(*islice(block, LONGEST_TREE + 1), strict=True)
            if len(lines) > LONGEST_TREE and not is_blank:
                raise InputError(f"{member.name}, line {numbers[0]}: a sentence of over {LONGEST_TREE:,} words.")
            if not is_blank and (words := "".join(line for line in lines if not line.startswith("#"))):
                yield numbers[0], words

    return parse_rows(sentences(), lambda sentence: _tree(sentence[1]), member.name, notes)


def _tree(sentence: str) -> Tree:
    import conllu

    try:
        tokens = conllu.parse_token_and_metadata(sentence, ["id", "form", "lemma", "upos", "tag", "_", "head", "label"])
    except conllu.exceptions.ParseException as error:
        raise InputError(error) from None
    words = [token.values() for token in tokens if isinstance(token["id"], int)]  # not 3-4, a span, or 5.1, an ellipsis
    if {len(word) for word in words} != {8}:
        raise InputError("expected words, each in 10 tab-separated fields.")
    numbers, forms, lemmas, universal, specific, _, heads, labels = zip(*words, strict=True)
    if numbers != tuple(range(1, len(words) + 1)):
        raise InputError("the words of a sentence are not numbered from 1.")
    if set(heads) == {None}:
        return Tree(forms, lemmas)
    if wrong := set(heads) - {0, *numbers}:
        raise InputError(f"the head '{wrong.pop()}' is not a word of this sentence.")
    positions = [head - 1 if head else place for place, head in enumerate(heads)]
    return Tree(forms, lemmas, positions, labels, specific if set(universal) == {"_"} else universal)


def _keys(headings: Iterable[object]) -> list[str]:
    """In lower case. A second "score" is "score (2)", and a column without a heading is "column 3"."""
    seen: Counter[str] = Counter()
    keys = []
    for number, heading in enumerate(headings, 1):
        key = str(heading).strip().casefold() or f"column {number}"
        seen[key] += 1
        keys.append(key if seen[key] == 1 else f"{key} ({seen[key]})")
    return keys


def with_columns(record: Record, more: dict[str, str]) -> Record:
    """A column that the record has already keeps its key."""
    added = {f"{key} (2)" if key in record.cells else key: cell for key, cell in more.items()}
    return Record(added | record.cells, record.headings)


def _record(cells: dict[str, Any], headings: dict[str, str], options: Options, notes: Notes) -> Record:
    if options.tidy and not options.raw and isinstance(cells[options.heading], str):
        cells[options.heading] = prose.tidied_text(cells[options.heading], notes)
    return Record(cells, headings)


def _csv(member: Member, options: Options, notes: Notes) -> Iterator[Record]:
    rows = tables.delimited_rows(member.lines(), heading=options.heading)
    return _records(member.name, rows, options, notes, is_delimited=True)


def _excel(member: Member, options: Options, notes: Notes) -> Iterator[Record]:
    """From every sheet that has the column of texts."""
    found = {}
    errors = []
    for title, rows in tables.sheets(member, options.sheet, notes).items():
        try:
            found[title] = _records(f"{member.name} ({title})", iter(rows), options, notes, is_delimited=False)
        except InputError as error:
            errors.append(error)
            notes.add("Left out sheets without the column of texts ({count}): {examples}.", example=title)
    if errors and not found:
        raise errors[0]
    if len(found) == 1:
        return found.popitem()[1]
    notes.add(
        "Read {count} sheets as one table: {examples}. The argument sheet picks one.", len(found), ", ".join(found)
    )
    return (with_columns(record, {"sheet": title}) for title, records in found.items() for record in records)


def _records(name: str, rows: Iterator[Row], options: Options, notes: Notes, is_delimited: bool) -> Iterator[Record]:
    top = list(islice(rows, tables.ROWS_TO_JUDGE + (options.header or 0)))
    if not top:
        return iter(())
    header, body = tables.find_header(name, top, lambda cells: options.heading in _keys(cells), options.header, notes)
    written = header.written
    if options.header is False:
        written = list(range(1, max(len(row.written) for row in top) + 1))
    keys = _keys(written)
    if options.heading not in keys:
        raise InputError(
            f"{name} has no column {options.heading!r}: set the parameter column to one of"
            f" {str(header.cells or body[0].cells)[:300]}. If that row is no header, give the number of the"
            " one that is as header, or header=False and a number as column."
        )
    sentence = f"Two columns are headed {options.heading!r} in {{examples}}, and the first was taken for the texts."
    notes.add(sentence, f"{options.heading} (2)" in keys, PurePath(name).name)
    column = keys.index(options.heading)
    used = {column} | {place for row in [header, *body] for place, cell in enumerate(row.cells) if cell}
    headings = {key: str(written[place]) for place, key in enumerate(keys) if place in used}
    last_heading = max((row.number for row in body[:2] if _is_survey_heading(row, header)), default=0)

    def data() -> Iterator[Row]:
        for row in chain(body, rows):
            if options.tidy and (row.number <= last_heading or (len(keys) > 1 and row.cells == header.cells)):
                sentence = "Left out further rows of headings ({count}) in {examples}. tidy=False keeps them."
                notes.add(sentence, example=PurePath(name).name)
            else:
                yield row

    def record(row: Row) -> Record:
        cells = row.written if options.raw else row.cells
        if is_delimited and len(keys) == 1:
            cells = [" ".join(cells)]
        elif is_delimited and (len(row.written) <= column or len(row.cells) > len(keys)):
            raise InputError(f"{len(row.written)} cells under a header of {len(keys)}.")
        # Only the filled ones, since a stray cell can make a sheet 16,384 columns wide.
        filled = {
            keys[at] if at < len(keys) else f"column {at + 1}": cell for at, cell in enumerate(cells) if cell != ""
        }
        return _record(dict.fromkeys(headings, "") | filled, headings, options, notes)

    return parse_rows(data(), record, name, notes)


def _is_survey_heading(row: Row, header: Row) -> bool:
    """Survey tools put the questions and their codes below the header, and "Start Date" below "StartDate"."""
    for cell, above in zip(row.cells, header.cells, strict=False):
        is_respelled = " " in cell and cell.replace(" ", "").lower() == above.replace(" ", "").lower()
        if is_respelled or _SURVEY_HEADING.fullmatch(cell):
            return True
    return False


def _json(member: Member, options: Options, notes: Notes) -> Iterator[Record]:
    """One value, or JSON Lines, in which the first line is a whole object."""

    def record(fields: Any) -> Record:
        if not isinstance(fields, dict):
            raise InputError("not a JSON object.")
        cells = dict(zip(_keys(fields), fields.values(), strict=True))
        if options.heading not in cells:
            raise InputError(f"no {options.heading!r} among {str(list(cells))[:300]}: set the parameter column.")
        text = cells[options.heading]
        is_tokens = isinstance(text, list) and all(isinstance(token, str) for token in text)
        if not (is_tokens or isinstance(text, str) or text is None or text != text):  # Python writes NaN for None
            raise InputError(f"{brief(text)} is neither text nor a list of words.")
        return _record(cells, dict(zip(cells, fields, strict=True)), options, notes)

    def items(text: str) -> list[Any]:
        try:
            return _items(json.loads(text), options.heading)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{member.path.name} is not JSON: {error}.") from None

    if re.match(r"\[|.*[\[{,:] *\r?\n", member.beginning):
        numbered = enumerate(items(member.text()), 1)
        return parse_rows(numbered, lambda item: record(item[1]), member.name, notes, "item")
    lines = ((number, line) for number, line in enumerate(member.lines(), 1) if line.strip())
    by_line = parse_rows(lines, lambda line: list(map(record, items(line[1]))), member.name, notes)
    return chain.from_iterable(by_line)


def _items(value: Any, heading: str) -> list[Any]:
    """The records in a JSON value: a list of them, one by itself, the one list inside it, or rows of its columns."""
    if isinstance(value, list):
        return [item if isinstance(item, dict) else {heading: item} for item in value]
    if not isinstance(value, dict):
        return [value]
    texts = next((field for key, field in value.items() if key.casefold() == heading), ...)
    if isinstance(texts, dict) and all(isinstance(field, dict) for field in value.values()):  # as pandas writes it
        return [{key: field.get(row) for key, field in value.items()} for row in texts]
    if isinstance(texts, list) and 2 * sum(" " in str(text) for text in texts) > len(texts):  # those are no tokens
        columns = {key: field for key, field in value.items() if isinstance(field, list) and len(field) == len(texts)}
        return [value | dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    lists = [field for field in value.values() if isinstance(field, list) and field and isinstance(field[0], dict)]
    return lists[0] if texts is ... and len(lists) == 1 else [value]


_READERS: dict[str, Callable[[Member, Options, Notes], Iterator[Text]]] = {
    "text": _plain,
    "csv": _csv,
    "excel": _excel,
    "json": _json,
    "jsonl": _json,
    "word": documents.word,
    "pdf": documents.pdf,
    "html": documents.html,
    "tei": documents.tei,
    "subtitles": _subtitles,
    "conllu": _conllu,
    "wikitext": _wikitext,
    "wikiextractor": _wikiextractor,
    "bnc": documents.bnc,
    "mediawiki": documents.mediawiki,
}
