"""Running text as people keep it: with markup left in, with a printer's ligatures, or cut into subtitles."""

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby

from .notes import Notes
from .opening import Member
from .options import Options
from .wrapping import cut_point, paragraphs, unwrapped

LONGEST_LINE = 100_000  # characters; a longer one comes in pieces
PRINTED_LIST = re.compile(r"""\s*\[[\s\[]*['"].*['"][\s\]]*\]\s*""")  # of tokens, as pandas writes a column of them

_MARKUP_LINE = re.compile(r"[\s\ufeff]*(<doc [^\n]*>|</doc>|ENDOFARTICLE\.)\s*")  # WikiExtractor's and Wikicorpus's
_INLINE = "a|b|i|u|em|strong|span|font|sub|sup|small|big|code|nowiki"
_BREAKING = "p|br|hr|div|img|[uod]l|li|d[td]|table|tbody|t[rdh]|h[1-6]|pre|blockquote|center|ref|poem|onlyinclude"
# Only known names, so that <unk> and "x<y and y>z" stay text.
_TAG = re.compile(rf"</?(?:({_INLINE})|{_BREAKING})(?:\s+[\w:-]+\s*=[^<>]{{0,2000}})?\s*/?>", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:amp;)?(#?\w{2,8};)")
_WIKI_HEADING = re.compile(r"\ufeff?={2,6}( +\S|\w).{0,300}\s*")
_LIGATURE = re.compile("[ﬀ-ﬆſ]")
_CUE_TIMES = re.compile(r"([\d:]*\d\d:\d\d[.,]\d{3}) *--> *(\d[\d:]*(?:[.,]\d+)?)")
_CUE_TAG = re.compile(r"<[^<>]{0,100}>|\{\\[^{}]{0,100}\}")


def without_markup(text: str) -> str:
    """Without common HTML tags, and with entities such as &amp; spelled out."""
    if "&" in text:
        text = _ENTITY.sub(lambda found: html.unescape(f"&{found[1]}"), text)
    return _TAG.sub(lambda found: "" if found[1] else " ", text) if "<" in text else text


def tidied(lines: Iterable[str], notes: Notes) -> Iterator[str]:
    """All that is mended in running text, whether it is a file or a cell."""
    lines = without_tags(unwrapped(_without_headings(lines, notes), notes), notes)
    return (without_ligatures(line, notes) for line in lines)


def tidied_text(text: str, notes: Notes) -> str:
    """As `tidied`, for a string. One that needs nothing comes back as it is."""
    lines = text.splitlines(keepends=True)
    if len(lines) == 1 and text.isascii() and not re.search("[&<=]", text):  # most are, and this is much quicker
        return text
    result = "".join(tidied(lines, notes))
    return result if text.endswith("\n") or result == text else result.removesuffix("\n")


def _without_headings(lines: Iterable[str], notes: Notes) -> Iterator[str]:
    for line in lines:
        if "==" in line[:3] and _WIKI_HEADING.fullmatch(line):
            notes.add("Left out wiki headings ({count}), such as {examples}. tidy=False keeps them.", 1, line.strip())
            line = "\n"
        yield line


def without_tags(lines: Iterable[str], notes: Notes) -> Iterator[str]:
    """As `without_markup`, and counted. Tokens that are spelled out as a list stay as they are."""
    for line in lines:
        plain = without_markup(line)
        if plain != line and not PRINTED_LIST.fullmatch(line):
            notes.add("Removed HTML tags or entities from some lines ({count}). tidy=False keeps them.")
            line = plain
        yield line


def without_ligatures(line: str, notes: Notes) -> str:
    """With a printer's ﬁ and ſ as fi and s."""
    if line.isascii():
        return line
    line, count = _LIGATURE.subn(lambda found: unicodedata.normalize("NFKC", found[0]), line)
    notes.add("Spelled out ligatures and long s's, such as ﬁ and ſ ({count}). tidy=False keeps them.", count)
    return line


def _lines(member: Member) -> Iterator[str]:
    """A very long line comes in pieces that end between sentences, so that it is never held whole."""
    rest = ""
    for number, piece in enumerate(member.pieces(LONGEST_LINE)):
        line = rest + piece
        end = len(line) if line.endswith("\n") or len(piece) < LONGEST_LINE else cut_point(line)
        if not _MARKUP_LINE.fullmatch(line):
            yield line[:end] if number else line[:end].removeprefix("\ufeff")
        rest = line[end:]
    if rest:
        yield rest


def plain(member: Member, options: Options, notes: Notes) -> Iterator[str]:
    """Plain text."""
    return tidied(_lines(member), notes) if options.tidy else _lines(member)


def wikiextractor(member: Member, options: Options, notes: Notes) -> Iterator[str]:
    """Wikipedia was neither printed nor scanned, so only stray HTML needs mending."""
    return without_tags(_lines(member), notes) if options.tidy else _lines(member)


def wikitext(member: Member, options: Options, notes: Notes) -> Iterator[str]:
    """WikiText-2 and WikiText-103, with their escapes undone."""
    for line in _lines(member):
        line = re.sub(r" @([-,.])@ ", r"\1", line)
        yield without_markup(re.sub(r"(?<=n) (?='t\b)|<unk>", "", line, flags=re.IGNORECASE))


def subtitles(member: Member, options: Options, notes: Notes) -> Iterator[str]:
    """SubRip or WebVTT. A sentence may run over several cues."""
    cues = _cues(_lines(member))
    spoken = _without_repeats(cues, notes) if options.tidy else (line for _, _, lines in cues for line in lines)
    return map(without_markup, paragraphs(spoken))


def _cues(lines: Iterator[str]) -> Iterator[tuple[float, float, list[str]]]:
    """When each starts and ends, and what is said: the lines from its times to the next blank one."""
    times = None
    for is_times, group in groupby(lines, key=lambda line: bool(_CUE_TIMES.search(line))):
        first, *others = group
        if is_times:
            times = _CUE_TIMES.search(others[-1] if others else first)
        elif times:
            said = []
            for line in others if first == " \n" else [first, *others]:  # YouTube leaves the upper line open
                if not line.strip():
                    break
                said.append(_CUE_TAG.sub("", line))
            yield _seconds(times[1]), _seconds(times[2]), [line for line in said if line.strip()]


def _seconds(time: str) -> float:
    parts = reversed(time.replace(",", ".").split(":"))
    return sum(float(part or 0) * 60**place for place, part in enumerate(parts))


def _without_repeats(cues: Iterator[tuple[float, float, list[str]]], notes: Notes) -> Iterator[str]:
    """Rolling captions show a line again above the next one, and for an instant between the two."""
    shown: list[str] = []
    shown_until = -1.0
    is_rolling = False
    for start, end, lines in cues:
        said = [line.strip() for line in lines]
        sizes = range(min(len(said), len(shown), 4), 0, -1)
        again = next((size for size in sizes if said[:size] == shown[-size:]), 0)
        if again and start <= shown_until and (again < len(said) or end - start < 0.1):
            is_rolling = True
        if not is_rolling:
            again = 0
        notes.add("Left out lines that rolling captions repeat ({count}). tidy=False keeps them.", again)
        yield from lines[again:]
        shown = said
        shown_until = end
