"""Load the texts that a user names: as a corpus, or with their columns as a table."""

import ast
import functools
import math
import os
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pandas as pd

from ..machine import cache
from ..machine.errors import InputError, brief, warn
from ..machine.jobs import progress, room
from ..reading.notes import Notes
from ..reading.opening import Options, files_under, readable, uncompressed
from ..reading.prose import PRINTED_LIST, tidied_text, without_markup
from ..reading.texts import Record, Text, Tree, texts_by_file, with_columns
from .builtin import NAMED, NAMED_TABLES
from .corpus import Corpus, build, sample_size_and_seed
from .parsing import parse_of, parse_sentences, parse_shards
from .phrases import listed_phrases, with_phrases
from .pipelines import ENGLISH
from .sampling import PART_BYTES, POOL_BYTES, Draw
from .shard import SHARD_CHARACTERS, Part, Passage, Sentence, Source, for_key
from .tokens import likely_spaces

CorpusLike = Corpus | str | os.PathLike[str] | Iterable[str] | Iterable[Sequence[str]]

_FEW_TOKENS = 1000
_LONG_WORD = 8  # characters, with its space
_COPIES = 5  # how many times the size of its cells it takes to make a table
# No leading zero or plus sign, as postcodes and telephone numbers have, and too few digits to be an identifier.
_QUANTITY = re.compile(r"-?((0|[1-9]\d{0,14})(\.\d+)?|\.\d+)([eE][-+]\d+)?")


def load_corpus(
    source: CorpusLike,
    words: int | None = None,
    *,
    seed: int = 0,
    encoding: str | None = None,
    column: str | int | None = None,
    pipeline: str | None = None,
    phrases: bool | Iterable[str] = False,
    format: str | None = None,
    header: int | None = None,
    sheet: str | int | None = None,
    tidy: bool = True,
) -> Corpus:
    """Tokenise some text, once. A warning counts whatever was left out or mended.

    Args:
        source: a name such as "brown", a file, a folder, a zip or a tar, or a list of strings or of token lists.
        words: take a sample of about so many words. It contains every smaller sample.
        seed: chooses the sample.
        encoding: of the files, if not UTF-8.
        column: the heading of the texts in a table, by default "text".
        pipeline: the spaCy pipeline, such as "de_core_news_sm" or "blank:tr". By default, English.
        phrases: those to make single words of, such as national_security, or True for the frequent ones.
        format: such as "text", "csv" or "html", if a file's name misleads.
        header: the number of a table's header row, from 1. With False there is none, and `column` is a number.
        sheet: the name or number of one sheet. By default, all that have the column are read.
        tidy: False keeps wrapped lines, ligatures, markup, repeated captions and the like as they are written.
    """
    options = Options(encoding, column, format, header, sheet, tidy)
    sample = None if words is None else sample_size_and_seed(words, seed)
    phrases = listed_phrases(phrases)
    corpus = source if isinstance(source, Corpus) else _enough_for(sample, source, options, pipeline or ENGLISH)
    if corpus is source and pipeline not in (None, corpus.pipeline):
        raise InputError(f"{corpus} was split by {corpus.pipeline}: for the pipeline {pipeline}, load its text again.")
    if sample:
        corpus = corpus.sample(*sample)
    return corpus if phrases is False else with_phrases(corpus, phrases)


def _enough_for(sample: tuple[int, int] | None, given: Any, options: Options, pipeline: str) -> Corpus:
    """The whole corpus, or if the sample is a small share of some files, only the shards that it may take."""
    source = _source(given, options)
    words, seed = sample or (0, 0)
    characters = words * _LONG_WORD
    while 0 < characters < min(sum(part.size for part in source.parts), room() / _COPIES):
        draw = Draw(math.ceil(characters / SHARD_CHARACTERS) + 1, seed)
        corpus = build(source, pipeline, quietly=True, draw=draw)
        if corpus.words > words:
            return build(source, pipeline, draw=draw)
        source = _source(given, options)  # its notes would count everything twice
        characters *= 3
    return build(source, pipeline)


def require_corpus(source: str | os.PathLike[str], names: Collection = NAMED) -> None:
    """Refuse what is neither one of `names` nor a path that exists."""
    exists = str(source) and os.path.exists(Path(source).expanduser())  # noqa: PTH110 (pathlib raises on a long name)
    if source not in names and not exists:
        raise InputError(f"{str(source)[:200]!r} is not a file, a folder or one of {', '.join(names)}.")


def _source(source: Any, options: Options) -> Source:
    if isinstance(source, pd.DataFrame | Mapping | bytes) or not isinstance(source, Iterable | os.PathLike):
        raise InputError(f"A corpus cannot be made from a {type(source).__name__}: give a path, or a column of texts.")
    if not isinstance(source, str | os.PathLike):
        return _from_memory(source, options.tidy)
    require_corpus(source)
    if source not in NAMED:
        return _from_path(Path(source).expanduser(), options)
    named = NAMED[str(source)]()
    return named if isinstance(named, Source) else _from_path(named, Options())._replace(name=str(source))


def _from_memory(texts: Iterable[Any], tidy: bool) -> Source:
    notes = Notes()
    passages: list[Passage] = []
    for number, text in enumerate(texts, 1):
        passages += _passages(tidied_text(text, notes) if tidy and isinstance(text, str) else text, f"Text {number}")
    warn(*notes)
    return Source("texts", cache.key("texts", for_key(passages)), lambda: passages)


def _from_path(path: Path, options: Options) -> Source:
    """The files are read only if the cache does not know their contents."""
    left_out = Notes()
    files = files_under(path, left_out, options.tidy)
    warn(*left_out)
    with readable(path):
        inputs = cache.Inputs(files)
    notes = Notes()

    def read(some: list[Path] = files) -> Iterator[Passage]:
        found = False
        for _, text in _texts(path, some, options, notes):
            if isinstance(text, Tree):
                passages: list[Passage] = [Sentence(text.forms, text.heads, text.labels, text.tags, lemmas=text.lemmas)]
            elif isinstance(text, Record):
                passages = _passages(text.cells[options.heading], path)
            else:
                passages = _line_passages(text)
            found = found or any(passages)
            yield from passages
        if not found and some == files:
            raise InputError(" ".join([f"{path} holds no words.", *notes]))
        inputs.require_unchanged()

    # Names count as well as contents, because they choose the reader.
    fingerprint = cache.key("files", [file.name for file in files], inputs.digests, repr(options))
    parts = [Part(size, functools.partial(read, some)) for size, some in _in_parts(files)]
    if len(parts) > 1:
        fingerprint = cache.key(fingerprint, len(parts))
    return Source(path.resolve().name, fingerprint, read, notes=notes, parts=parts)


def _in_parts(files: list[Path]) -> Iterator[tuple[int, list[Path]]]:
    """Files in a row, with their bytes. A folder that is quickly read stays in one piece."""
    sizes = [file.stat().st_size for file in files]
    least = PART_BYTES if sum(sizes) > POOL_BYTES else math.inf
    start = filled = 0
    for end, size in enumerate(sizes, 1):
        if (filled := filled + size) >= least and end < len(files):
            yield filled, files[start:end]
            start, filled = end, 0
    yield filled, files[start:]


def _texts(path: Path, files: list[Path], options: Options, notes: Notes) -> Iterator[tuple[str, Text]]:
    """Each with the name of its file. An empty file gives one empty line."""
    with progress("Reading", total=sum(file.stat().st_size for file in files)) as bar:
        for file in files:
            before = bar.n
            for member, texts in texts_by_file(path, file, options, notes):
                yield member.name, next(texts, "")
                for number, text in enumerate(texts):
                    if number % 100 == 0:
                        bar.update(max(0, before + member.position() - bar.n))
                    yield member.name, text


def _passages(text: Any, where: object) -> list[Passage]:
    """Of a string, a list of tokens, or a missing value."""
    if isinstance(text, str):
        return [passage for line in text.splitlines() for passage in _line_passages(line)]
    if pd.api.types.is_scalar(text) and pd.isna(text):
        return []
    tokens: list = list(text) if pd.api.types.is_list_like(text) and not isinstance(text, dict) else [None]
    if not all(isinstance(token, str) for token in tokens):
        raise InputError(f"{where}: {brief(text)} is neither text nor a list of words.")
    return [Sentence(tokens)]


def _line_passages(line: str) -> list[Passage]:
    """A line of text, or the lists of tokens that it spells out, as pandas writes a column of them."""
    if not PRINTED_LIST.fullmatch(line):
        return [line] if line else []
    # NumPy prints no commas, and Python would then join the words into one.
    spelled = line if re.search(r"""['"],""", line) else re.sub(r"""(['"]) (?=['"])""", r"\1,", line)
    with suppress(ValueError, SyntaxError, LookupError, TypeError, RecursionError, MemoryError):
        found = ast.literal_eval(spelled.strip())
        lists = found if isinstance(found[0], list) else [found]
        if all(isinstance(tokens, list) and all(isinstance(token, str) for token in tokens) for tokens in lists):
            return [Sentence(tokens) for tokens in lists]
    return [without_markup(line)]


def parse_texts(texts: Sequence[Sequence[str]], pipeline: str = ENGLISH) -> Iterator[Sentence]:
    """Parse lists of tokens, keeping every token in its place. Many go through the cache, on all cores."""
    if sum(map(len, texts)) < _FEW_TOKENS:
        yield from parse_sentences(((list(text), likely_spaces(text)) for text in texts if len(text)), pipeline)
        return
    parse_shards(shards := build(_from_memory(texts, tidy=False), pipeline, quietly=True).shards)
    for shard in shards:
        parse = parse_of(shard)
        tokens = shard.types()[shard.tokens()].tolist()
        labels, tags = np.array(parse.names, object)[[parse.labels, parse.tags]].tolist()
        for start, end in pairwise(shard.bounds().tolist()):
            yield Sentence(
                tokens[start:end],
                (parse.heads[start:end] - start).tolist(),
                labels[start:end],
                tags[start:end],
            )


def load_table(
    source: str | os.PathLike[str],
    column: str | int | None = None,
    *,
    encoding: str | None = None,
    format: str | None = None,
    header: int | None = None,
    sheet: str | int | None = None,
    tidy: bool = True,
    raw: bool = False,
) -> pd.DataFrame:
    """Texts with their columns. The texts come out as `text`, and other headings in lower case.

    `source` is "speeches", "headlines", or a path, which is read as by `load_corpus`. A table gives a row for each of
    its own. A folder gives one for each document, with its `file` and `folder`, and a document one for each paragraph.
    With `raw`, the same rows have the file's own headings, and cells as the file has them.
    """
    options = Options(encoding, column, format, header, sheet, tidy, raw)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"A table of texts is a file or a folder, not a {type(source).__name__}.")
    require_corpus(source, NAMED_TABLES)
    if source in NAMED_TABLES:
        return NAMED_TABLES[str(source)]()
    notes = Notes()
    records = list(_records(Path(source).expanduser(), options, notes))
    if not records:
        raise InputError(" ".join([f"{source} holds no texts.", *notes]))
    for record in records:
        for key, cell in record.cells.items():
            if (
                isinstance(cell, str) and not cell.isascii()
            ):  # half an emoji ends a cut post, and pandas cannot store it
                record.cells[key], count = re.subn("[\ud800-\udfff]", "", cell)
                notes.add("Left out halves of emoji ({count}), which are no characters.", count)
    warn(*notes)
    table = pd.DataFrame([record.cells for record in records], dtype=object)
    if "folder 2" not in table:  # then `folder` says it all
        table = table.drop(columns="folder 1", errors="ignore")
    if raw:
        headings = {key: heading for record in records for key, heading in record.headings.items()}
        return table.fillna("").rename(columns=headings)
    table = table.mask(table.eq("")).rename(columns={"text": "text (other)"} | {options.heading: "text"})
    for name in table.columns.drop("text"):
        table[name] = _typed(table[name])
    table["text"] = table["text"].map(str, na_action="ignore")
    return table


def _records(path: Path, options: Options, notes: Notes) -> Iterator[Record]:
    by_file: dict[str, list] = {}
    left = room()
    for name, text in _texts(path, files_under(path, notes, options.tidy), options, notes):
        by_file.setdefault(name, []).append(" ".join(text.forms) + "\n" if isinstance(text, Tree) else text)
        left -= _COPIES * sum(map(sys.getsizeof, text.cells.values() if isinstance(text, Record) else [text]))
        if left < 0:
            raise InputError(f"{path} is too large to hold as a table: load_corpus reads any size.")
    for name, texts in by_file.items():
        # For labour/2019/a.txt, `folder` is 2019, `folder 1` is labour and `folder 2` is 2019.
        file = PurePath(name)
        place = {"file": uncompressed(file).stem, "folder": file.parent.name}
        place |= {f"folder {depth}": folder for depth, folder in enumerate(file.relative_to(path).parts[:-1], 1)}
        if isinstance(texts[0], Record):
            is_one_of_several = path.is_dir() or len(by_file) > 1
            yield from (with_columns(record, place) for record in texts) if is_one_of_several else texts
        elif name == str(path):
            yield from (
                Record({options.heading: line.strip()}, {}) for line in "".join(texts).split("\n") if line.strip()
            )
        else:
            yield with_columns(Record({options.heading: "".join(texts)}, {}), place)


def _typed(cells: pd.Series) -> pd.Series:
    """Numbers, if they all are quantities, and if cells that differ (as 1.1 and 1.10 do) remain different."""
    given = cells.dropna()
    if len(given) and all(isinstance(cell, bool) for cell in given):
        return cells.astype("boolean")
    if not all(_QUANTITY.fullmatch(str(cell)) for cell in given):
        return cells
    numbers = cells.map(float, na_action="ignore").astype(float)
    spellings = {str(cell).removesuffix(".0") for cell in given}
    return numbers.convert_dtypes() if numbers.nunique() == len(spellings) else cells
