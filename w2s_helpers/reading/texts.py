"""Read a file of texts in any format. Corpora and tables both come through here."""

from collections.abc import Callable, Iterator
from pathlib import PurePath

from . import documents, dumps, prose
from .formats import format_of, has_columns
from .notes import Notes
from .opening import Member
from .options import Options
from .records import RECORD_READERS, Record
from .treebanks import Tree, trees

# Each gives lines, with their ends. No sentence runs from one line into the next.
PROSE_READERS: dict[str, Callable[[Member, Options, Notes], Iterator[str]]] = {
    "text": prose.plain,
    "subtitles": prose.subtitles,
    "wikiextractor": prose.wikiextractor,
    "wikitext": prose.wikitext,
    "word": documents.word,
    "pdf": documents.pdf,
    "html": documents.html,
    "tei": documents.tei,
    "bnc": dumps.bnc,
    "mediawiki": dumps.mediawiki,
}


def texts_in(member: Member, options: Options, notes: Notes) -> Iterator[str | Record | Tree]:
    """Lines of prose, the records of a table, or the sentences of a treebank."""
    format = format_of(member, options)
    if format == "text" and options.format is None and has_columns(member):
        sentence = "Read whole lines of {examples}, though tabs part them into columns: give column, or format='text'."
        notes.add(sentence, example=PurePath(member.name).name)
    if format == "conllu":
        return trees(member.lines(), member.name, notes)
    if format in PROSE_READERS:
        return PROSE_READERS[format](member, options, notes)
    return _with_tidy_texts(RECORD_READERS[format](member, options, notes), options, notes)


def _with_tidy_texts(records: Iterator[Record], options: Options, notes: Notes) -> Iterator[Record]:
    heading = options.heading
    for record in records:
        if options.tidy and isinstance(record[heading], str):
            record[heading] = prose.tidied_text(record[heading], notes)
        yield record
