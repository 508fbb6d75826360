"""Mend running text: lines that a page's edge broke, words that it broke with a hyphen, markup and ligatures."""

import functools
import html
import json
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice, pairwise

from ..machine.paths import SHIPPED
from .notes import Notes

PRINTED_LIST = re.compile(r"""\s*\[[\s\[]*['"].*['"][\s\]]*\]\s*""")  # of tokens, as pandas writes a column of them

_BLOCK = 400  # lines that are judged together
_WIDTHS = range(40, 133)  # of a page, in characters
_NARROWEST_COLUMN = 25
_RUN = 4  # full lines in a row that show a paragraph to be wrapped

_INLINE = "a|b|i|u|em|strong|span|font|sub|sup|small|big|code|nowiki"
_BREAKING = "p|br|hr|div|img|[uod]l|li|d[td]|table|tbody|t[rdh]|h[1-6]|pre|blockquote|center|ref|poem|onlyinclude"
# Only known names, so that <unk> and "x<y and y>z" stay text.
_TAG = re.compile(rf"(?i)</?(?:({_INLINE})|{_BREAKING})(?:\s+[\w:-]+\s*=[^<>]{{0,2000}})?\s*/?>")
_ENTITY = re.compile(r"&(?:amp;)?(#?\w{2,8};)")
_LIGATURE = re.compile("[ﬀ-ﬆſ]")
_WIKI_HEADING = re.compile(r"\ufeff?={2,6}( +\S|\w).{0,300}\s*")
_BOOK_START = re.compile(r"(?i)\s*\*{3} ?START OF (THE|THIS) PROJECT GUTENBERG|\*END\*.{0,9}SMALL PRINT")
_BOOK_END = re.compile(r"(?i)\s*(\*{3} ?)?END OF (THE |THIS )?PROJECT GUTENBERG")
_END_INSIDE = re.compile(r"\w[.!?]\W{0,2} \W?(\w)")
_UP_TO_LAST_SENTENCE_END = re.compile(r"(?s).*[^\W\d_]{4}[.!?] (?=[^\W\d_])")
_BROKEN_WORD = re.compile(r"(?<![^\W\d_])([^\W\d_]+)([-‐¬\xad])$")
_LAST_HYPHEN = re.compile(r"\w[-‐¬\xad]")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")

_JOINED = "Joined lines that were wrapped at a fixed width ({count}). tidy=False keeps them apart."
_MENDED = "Mended words that a hyphen broke at a line's end ({count}), such as {examples}. tidy=False leaves them."


def tidied(lines: Iterable[str], notes: Notes) -> Iterator[str]:
    """All that is mended in running text, whether it is a file or a cell."""
    lines = unwrapped(_without_wiki_headings(without_gutenberg_licence(lines, notes), notes), notes)
    return (without_ligatures(line, notes) for line in without_tags(lines, notes))


def tidied_text(text: str, notes: Notes) -> str:
    """As `tidied`, for a string. One that needs nothing comes back as it is."""
    lines = text.splitlines(keepends=True)
    if len(lines) == 1 and text.isascii() and not re.search("[&<=]", text):  # most are, and this is much quicker
        return text
    result = "".join(tidied(lines, notes))
    return result if text.endswith("\n") or result == text else result.removesuffix("\n")


def without_markup(text: str) -> str:
    """Without common HTML tags, and with entities such as &amp; spelled out."""
    if "&" in text:
        text = _ENTITY.sub(lambda found: html.unescape(f"&{found[1]}"), text)
    return _TAG.sub(lambda found: "" if found[1] else " ", text) if "<" in text else text


def without_tags(lines: Iterable[str], notes: Notes) -> Iterator[str]:
    for line in lines:
        plain = without_markup(line)
        if plain != line and not PRINTED_LIST.fullmatch(line):
            notes.add("Removed HTML tags or entities from some lines ({count}). tidy=False keeps them.")
            line = plain
        yield line


def without_ligatures(line: str, notes: Notes) -> str:
    if line.isascii():
        return line
    line, count = _LIGATURE.subn(lambda found: unicodedata.normalize("NFKC", found[0]), line)
    notes.add("Spelled out ligatures and long s's, such as ﬁ and ſ ({count}). tidy=False keeps them.", count)
    return line


def _without_wiki_headings(lines: Iterable[str], notes: Notes) -> Iterator[str]:
    for line in lines:
        if "==" in line[:3] and _WIKI_HEADING.fullmatch(line):
            notes.add("Left out wiki headings ({count}), such as {examples}. tidy=False keeps them.", 1, line.strip())
            line = "\n"
        yield line


def without_gutenberg_licence(lines: Iterable[str], notes: Notes) -> Iterator[str]:
    """Of Project Gutenberg's books, only what stands between the lines that mark their start and their end."""
    lines = iter(lines)
    top = list(islice(lines, _BLOCK))
    if not any(map(_BOOK_START.match, top)):
        yield from chain(top, lines)
        return
    is_inside = False
    for before, line in pairwise(chain([""], top, lines)):
        is_inside = is_inside and not _BOOK_END.match(line)
        # A long title takes the mark onto a second line.
        is_start = bool(_BOOK_START.match(line) or (line.rstrip().endswith("***") and _BOOK_START.match(before)))
        if is_inside and not is_start:
            yield line
        else:
            notes.add("Left out Project Gutenberg's header and licence ({count} lines). tidy=False keeps them.")
            is_inside = is_start


def cut_point(text: str) -> int:
    """Where to end a piece of over-long text: after a sentence if there is one, or else after a word."""
    sentence = _UP_TO_LAST_SENTENCE_END.match(text)
    return sentence.end() if sentence else text.rfind(" ") + 1 or len(text)


def ends_sentence(line: str) -> bool:
    return re.search(r"[.!?]\W{0,2}$", line.rstrip()[-3:]) is not None


def unwrapped(lines: Iterable[str], notes: Notes) -> Iterator[str]:
    """If a text begins wrapped, all its paragraphs are joined. Otherwise only those that clearly are wrapped."""
    blocks = _blocks(iter(lines))
    top = next(blocks, [])
    blocks = chain([top], blocks)
    if _is_wrapped([line.strip() for line in top[:_BLOCK]]):
        return paragraphs(line for block in blocks for line in _with_whole_words(block, notes))
    return (line for block in blocks for line in _with_whole_sentences(block, _wrapped_width(block), notes))


def unwrapped_print(lines: list[str], notes: Notes) -> Iterator[str]:
    """Print is always wrapped."""
    lengths = sorted(len(line.strip()) for line in lines)
    return iter(_with_whole_sentences(lines, lengths[len(lengths) * 3 // 4] if lines else 0, notes))


def paragraphs(lines: Iterable[str]) -> Iterator[str]:
    """One line for all those between two blank ones. A very long paragraph is cut between sentences."""
    for is_blank, block in groupby(lines, key=lambda line: not line.strip()):
        rest = ""
        while not is_blank and (some := list(islice(block, _BLOCK))):
            text = " ".join([rest, *some])
            end = cut_point(text) if len(some) == _BLOCK else len(text)
            yield " ".join(text[:end].split()) + "\n"
            rest = text[end:]
        if rest:
            yield " ".join(rest.split()) + "\n"


def _blocks(lines: Iterator[str]) -> Iterator[list[str]]:
    """Each goes on to the end of a sentence, if one is near."""
    while block := list(islice(lines, _BLOCK)):
        if block[-1].strip() and not ends_sentence(block[-1]):
            for line in islice(lines, 50):
                block.append(line)
                if not line.strip() or ends_sentence(line):
                    break
        yield block


def _is_full(line: str, following: str, width: int) -> bool:
    """Whether the next word would hardly have fitted."""
    return len(line) + 1 + len(following.split(maxsplit=1)[0]) >= 0.9 * width


def _is_wrapped(lines: list[str]) -> bool:
    """Most lines are full, and sentences end inside them instead of at their ends."""
    breaks = [(line, following) for line, following in pairwise(lines) if line and following]
    if len(breaks) < 2 or (len(breaks) < 10 and not any(following[0].islower() for _, following in breaks)):
        return False
    width = sorted(len(line) for line, _ in breaks)[len(breaks) * 19 // 20]
    if width not in _WIDTHS:
        return False
    full = [line for line, following in breaks if _is_full(line, following, width)]
    at_ends = sum(ends_sentence(line) or line[-1].isdigit() for line in full)  # contents end in page numbers
    inside = sum(bool(_END_INSIDE.search(line) or _BROKEN_WORD.search(line)) for line, _ in breaks)
    return len(full) > 0.6 * len(breaks) and at_ends < 0.4 * len(full) and inside > 0.05 * len(full)


def _wrapped_width(block: list[str]) -> int:
    """The width of the first few full lines that each stop in the middle of a sentence, or 0 if there are none."""
    run: list[tuple[str, str]] = []
    for line, following in pairwise(map(str.strip, block)):
        if not (following[:1].islower() and _NARROWEST_COLUMN <= len(line) <= _WIDTHS[-1]) or ends_sentence(line):
            run = []
            continue
        run = [*run, (line, following)][-_RUN:]
        width = max(len(line) for line, _ in run)
        if len(run) == _RUN and all(_is_full(*pair, width) for pair in run):
            starts = "".join(letter for line, _ in run for letter in _END_INSIDE.findall(line))
            if starts != starts.lower() or any(_BROKEN_WORD.search(line) for line, _ in run):
                return width
    return 0


def _with_whole_words(block: list[str], notes: Notes) -> list[str]:
    breaks = list(pairwise(map(str.strip, block)))
    notes.add(_JOINED, sum(map(all, breaks)))
    joins = [bool(following[:1].isalnum() and _LAST_HYPHEN.match(line[-2:])) for line, following in breaks]
    return _joined(block, joins, notes)


def _with_whole_sentences(block: list[str], width: int, notes: Notes) -> list[str]:
    if not width:
        return block

    def runs_on(line: str, following: str) -> bool:
        if not line or not following or ends_sentence(line):
            return False
        if following[0].islower():
            return len(line) >= 0.5 * width or _BROKEN_WORD.search(line) is not None
        return _is_full(line, following, width) and not line[-1].isdigit()

    joins = [runs_on(line, following) for line, following in pairwise(map(str.strip, block))]
    notes.add(_JOINED, sum(joins))
    return _joined(block, joins, notes)


def _joined(block: list[str], joins: list[bool], notes: Notes) -> list[str]:
    """`joins` says of each line but the last whether the next one continues it."""
    if not any(joins):
        return block
    words = set(_WORD.findall(re.sub(r"\S+[-‐¬\xad]\s*\n\s*\S+", " ", "".join(block).lower())))
    lines = block[:1]
    for line, join in zip(block[1:], joins, strict=True):
        if not join:
            lines.append(line)
            continue
        before = lines[-1].rstrip()
        after = line.lstrip()
        start = _BROKEN_WORD.search(before[-100:])
        end = _WORD.match(after)
        if not (start and end):  # next to a number, as in "COVID-19" or "20-year", a hyphen always belongs
            lines[-1] = before + after if _LAST_HYPHEN.match(before[-2:]) else f"{before} {after}"
        elif start[2] in "-‐" and _is_compound(start[1], end[0], words):
            lines[-1] = before + after
        else:
            lines[-1] = before[:-1] + after
            notes.add(_MENDED, example=start[1] + end[0])
    return lines


def _is_compound(start: str, end: str, words: set[str]) -> bool:
    """Whether the hyphen belongs, as in "well-known".

    The text's other `words` decide. Failing them, the halves of an English compound are words, and their sum is none.
    """
    whole = (start + end).lower()
    if whole in words:
        return False
    if f"{start}-{end}".lower() in words or "-" in end or (end[0].isupper() and not start.isupper()):
        return True
    unseen = {start.lower(), end.lower()} - words
    is_english = len(words & {"the", "of", "and", "that", "with"}) > 1
    return len(start) > 2 and (not unseen or (is_english and unseen <= _english() and whole not in _english()))


@functools.cache
def _english() -> frozenset[str]:
    return frozenset(json.loads(zipfile.Path(SHIPPED / "wiki.w2s", "words.json").read_bytes()))
