"""A user's file or folder as the source of a corpus."""

from collections.abc import Iterator
from pathlib import Path

from .. import cache
from ..errors import warn
from ..progress import progress
from ..reading.folders import files_under
from ..reading.notes import Notes
from ..reading.opening import members, readable
from ..reading.options import Options
from ..reading.texts import texts_in
from ..reading.treebanks import Tree
from .passages import passages_of_line, passages_of_text
from .source import Passage, Sentence, Source

_REVISION = 2  # of the readers: raise it when one of them reads some file differently


def from_path(path: Path, options: Options | None = None) -> Source:
    """The files are only read if the cache does not know their contents."""
    options = options or Options()
    left_out = Notes()
    files = files_under(path, left_out, options.tidy)
    warn(*left_out)
    with readable(path):
        inputs = cache.Inputs(files)
    notes = Notes()

    def read() -> Iterator[Passage]:
        yield from _read(files, options, notes)
        inputs.require_unchanged()

    # Names count as well as contents, because they choose the reader.
    contents = [(file.name, digest) for file, digest in zip(files, inputs.digests, strict=True)]
    parts: list[object] = ["files", contents, options.encoding, None if options.column is None else str(options.column)]
    if options != Options(options.encoding, options.column):
        parts.append([options.format, str(options.header), str(options.sheet), bool(options.tidy)])
    return Source(path.resolve().name, cache.digest(*parts), read, _REVISION, notes)


def _read(files: list[Path], options: Options, notes: Notes) -> Iterator[Passage]:
    with progress("Reading", total=sum(file.stat().st_size for file in files)) as bar:
        for file in files:
            before = bar.n
            for member in members(file, options, notes):
                for number, text in enumerate(texts_in(member, options, notes)):
                    if number % 100 == 0:
                        bar.update(max(0, before + member.position() - bar.n))
                    if isinstance(text, str):
                        yield from passages_of_line(text)
                    elif isinstance(text, Tree):
                        yield Sentence(text.forms, text.heads, text.labels, text.tags, lemmas=text.lemmas)
                    else:
                        yield from passages_of_text(text[options.heading], member.name)
