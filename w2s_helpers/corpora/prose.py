"""Running text as people keep it: with markup left in, wrapped at a fixed width, or cut into subtitles."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice, pairwise
from typing import TextIO

from .tokens import LONGEST_PASSAGE, cut_point

CUE_TIMES = re.compile(r"\d\d:\d\d[.,]\d{3} *--> *\d")

_MARKUP_LINE = re.compile(r"[\s\ufeff]*(<doc [^\n]*>|</doc>|ENDOFARTICLE\.)\s*")  # WikiExtractor's and Wikicorpus's
_INLINE = "a|b|i|u|em|strong|span|font|sub|sup|small|big|code|nowiki"
_BREAKING = "p|br|hr|div|img|[uod]l|li|d[td]|table|tbody|t[rdh]|h[1-6]|pre|blockquote|center|ref|poem|onlyinclude"
# Only known names, so that <unk> and "x<y and y>z" stay text.
_TAG = re.compile(rf"</?(?:({_INLINE})|{_BREAKING})(?:\s+[\w:-]+\s*=[^<>]{{0,2000}})?\s*/?>", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:amp;)?(#?\w{2,8};)")
_LINES_TO_JUDGE, _WRAP_WIDTHS = 400, range(40, 133)


def without_markup(text: str) -> str:
    if "&" in text:
        text = _ENTITY.sub(lambda found: html.unescape(f"&{found[1]}"), text)
    return _TAG.sub(lambda found: "" if found[1] else " ", text) if "<" in text else text


def lines_of(text: TextIO) -> Iterator[str]:
    """A very long line comes in pieces, so that it is never held whole."""
    rest = ""
    while chunk := text.readline(LONGEST_PASSAGE):
        if "\0" in chunk:  # UTF-16 without a byte order mark is also valid UTF-8
            raise UnicodeError
        line = rest + chunk
        end = len(line) if line.endswith("\n") or len(chunk) < LONGEST_PASSAGE else cut_point(line)
        if not _MARKUP_LINE.fullmatch(line):
            yield line[:end]
        rest = line[end:]
    yield rest


def plain(text: TextIO, notes: list[str]) -> Iterator[str]:
    lines = lines_of(text)
    top = list(islice(lines, _LINES_TO_JUDGE))
    if not _is_wrapped([line.strip() for line in top]):
        return chain(top, lines)
    notes.append(
        "Lines wrapped at a fixed width were joined into paragraphs. To keep lines apart, give them as a list."
    )
    return _paragraphs(chain(top, lines))


def _is_wrapped(lines: list[str]) -> bool:
    """Most lines stop where the next word would not have fitted, and sentences end inside them instead."""
    breaks = [(line, following.split()[0]) for line, following in pairwise(lines) if line and following]
    if (
        len(breaks) < 2
        or (width := sorted(len(line) for line, _ in breaks)[len(breaks) * 19 // 20]) not in _WRAP_WIDTHS
    ):
        return False
    full = [line for line, word in breaks if 0.9 * width <= len(line) + 1 + len(word)]
    at_ends = sum(bool(re.search(r"[.!?]\W{0,2}$", line)) for line in full)
    inside = sum(bool(re.search(r"\w[.!?]\W{0,2} \W?\w", line)) for line, _ in breaks)
    return len(full) > 0.6 * len(breaks) and at_ends < 0.4 * len(full) and inside > 0.05 * len(full)


def _paragraphs(lines: Iterable[str]) -> Iterator[str]:
    for _, block in groupby(lines, key=lambda line: not line.strip()):
        rest = ""
        while some := list(islice(block, _LINES_TO_JUDGE)):
            text = " ".join([rest, *some])
            end = cut_point(text) if len(some) == _LINES_TO_JUDGE else len(text)
            yield text[:end]
            rest = text[end:]
        yield rest


def subtitles(text: TextIO) -> Iterator[str]:
    """SubRip or WebVTT. Only what follows a cue's times is speech, and a sentence may run over several cues."""

    def spoken() -> Iterator[str]:
        in_cue = False
        for line in lines_of(text):
            if in_cue and not CUE_TIMES.search(line):
                yield re.sub(r"<[^<>]{0,100}>|\{\\[^{}]{0,100}\}", "", line)
            in_cue = bool(CUE_TIMES.search(line) or (in_cue and line.strip()))

    return _paragraphs(filter(str.strip, spoken()))


def wikitext(text: TextIO) -> Iterator[str]:
    for line in lines_of(text):
        yield re.sub(r"(?<=n) (?='t\b)|<unk>", "", re.sub(r" @([-,.])@ ", r"\1", line), flags=re.IGNORECASE)
