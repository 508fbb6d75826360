"""Corpora whose words are aligned with their translations."""

import os
import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from ..machine import cache
from ..machine.errors import InputError
from ..machine.jobs import progress
from ..reading.notes import Notes
from ..reading.opening import Options, members
from .corpus import Corpus, build
from .pipelines import ENGLISH
from .shard import Sentence, Source
from .tokens import tokens_of

File = str | os.PathLike[str]
Aligned = list[tuple[int, int]]

MOST_WORD_PAIRS_TO_ALIGN = 100_000_000  # NLTK's aligner is plain Python


def load_parallel(
    text: File,
    translation: File,
    alignments: File | None = None,
    *,
    language: str = "xx",
    encoding: str = "utf-8",
    pipeline: str = ENGLISH,
) -> Corpus:
    """A corpus whose words know their translations, for `Translation()` contexts.

    Args:
        text: a file with one sentence on each line.
        translation: a file with those sentences' translations.
        alignments: a file with a line of Pharaoh links, such as `0-0 1-2`, for each sentence, counted over words
            between spaces. Without it, both sides are tokenised and NLTK's IBM Model 1 aligns them.
        language: the code of the translation's language, which marks its words.
        encoding: of the files.
        pipeline: the spaCy pipeline for the text's language.
    """
    files = [Path(file).expanduser() for file in (text, translation, alignments) if file]
    for file in files:
        if not file.is_file():
            raise InputError(f"The file {file} does not exist.")
    inputs = cache.Inputs(files)

    def read() -> Iterator[Sentence]:
        rows = _side_by_side(files, encoding)
        aligned = _given(rows, files[2]) if alignments else _by_ibm_model(rows, pipeline)
        for words, foreign, links in aligned:
            yield Sentence(words, translations=[(at, language, foreign[to]) for at, to in links])
        inputs.require_unchanged()

    fingerprint = cache.key("parallel", inputs.digests, language, encoding)
    return build(Source(files[0].name, fingerprint, read), pipeline)


def _lines(file: Path, encoding: str) -> Iterator[str]:
    for member in members(file, Options(encoding), Notes()):
        yield from member.lines()


def _side_by_side(files: list[Path], encoding: str) -> Iterator[list[str]]:
    for number, lines in enumerate(zip_longest(*(_lines(file, encoding) for file in files)), 1):
        if None in lines and any(line and line.strip() for line in lines):
            raise InputError(f"{files[lines.index(None)]} has no line {number}: parallel files need equally many.")
        yield [line or "" for line in lines]


def _given(rows: Iterator[list[str]], file: Path) -> Iterator[tuple[list[str], list[str], Aligned]]:
    for number, row in enumerate(rows, 1):
        words, foreign, links = (line.split() for line in row)
        aligned = []
        for link in links:
            match = re.fullmatch(r"(\d{1,9})[-?p](\d{1,9})", link)
            if not match or int(match[1]) >= len(words) or int(match[2]) >= len(foreign):
                raise InputError(
                    f"{file}, line {number}: {link!r} is not a link from one of {len(words)} words to one of"
                    f" {len(foreign)}, counted from 0."
                )
            aligned.append((int(match[1]), int(match[2])))
        yield words, foreign, aligned


def _by_ibm_model(rows: Iterator[list[str]], pipeline: str) -> Iterator[tuple[list[str], list[str], Aligned]]:
    from nltk.translate import AlignedSent, IBMModel1

    sentences = []
    work = 0
    for row in rows:
        words, foreign = (list(tokens_of(line, pipeline)) for line in row)
        sentences.append((words, foreign))
        work += len(words) * len(foreign)
        if work > MOST_WORD_PAIRS_TO_ALIGN:
            raise InputError("This is too much text for NLTK to align: run fast_align or eflomal and give alignments.")
    bitext = [AlignedSent(*([word.lower() for word in side] for side in pair)) for pair in sentences]
    usable = [pair for pair in bitext if pair.words and pair.mots]
    if not usable:
        raise InputError("The parallel files hold no pair of sentences.")
    model = IBMModel1(usable, 0)
    for _ in progress("Aligning words", range(5)):
        model.train(usable)
    model.align_all(usable)
    for (words, foreign), pair in zip(sentences, bitext, strict=True):
        yield words, foreign, sorted((at, to) for at, to in pair.alignment if to is not None)
