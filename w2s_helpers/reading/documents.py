"""The prose of Word, PDF, HTML and TEI files, a line for each paragraph."""

import io
import logging
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath
from typing import Any

import lxml.html
from lxml import etree

from ..machine.errors import InputError
from .notes import Notes
from .opening import Member, readable
from .options import Options
from .prose import without_ligatures
from .wrapping import ends_sentence, unwrapped, unwrapped_page

MOST_MARKUP = 100_000_000  # bytes of one document, unpacked and without its pictures

_BREAK = "\u2029"  # marks where a paragraph ends, since line ends in markup are only spaces
_HTML_BLOCKS = """address article aside blockquote br caption dd div dt figcaption footer h1 h2 h3 h4 h5 h6 header hr li
    main nav option p pre section td th""".split()
_HTML_CODE = "//head | //script | //style | //noscript | //template | //svg | //rt"
_TEI_BLOCKS = (
    "ab byline cell closer dateline div head item lg note opener p salute signed sp speaker stage trailer u".split()
)
_TEI_WORDS_APART = "l lb pb cb s w".split()
# What an editor adds, and the readings that they decided against.
_TEI_APPARATUS = "//note | //fw | //del | //rdg | //figDesc | //desc | //choice/sic | //choice/abbr | //choice/orig"
_UNDECODED = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffd]")


@contextmanager
def _whole(member: Member, kind: str) -> Iterator[None]:
    """A library can raise anything on a damaged file."""
    try:
        with readable(member.name, member.encoding):
            yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{member.name} cannot be read as {kind}: {error}.") from None


def word(member: Member, options: Options, notes: Notes) -> Iterator[str]:
    """With tables and footnotes, and with tracked changes accepted. Comments and page headers are no prose."""
    import mammoth

    data = io.BytesIO(member.whole(MOST_MARKUP))
    with _whole(member, "a Word file"):
        page = mammoth.convert_to_html(data, convert_image=lambda _: [], include_embedded_style_map=False).value
    root = lxml.html.document_fromstring(f"<body>{page}</body>", lxml.html.HTMLParser(huge_tree=True))
    _drop(root.xpath("//a[starts-with(@href, '#footnote-') or starts-with(@href, '#endnote-')]"))
    return _prose(member, root, _HTML_BLOCKS, options, notes)


def html(member: Member, options: Options, notes: Notes) -> Iterator[str]:
    """What a browser shows, without the menus and the footer."""
    data = member.whole()
    member.require_size(len(data), MOST_MARKUP)
    with _whole(member, "HTML"):
        if options.encoding or b"charset" not in member.head.lower():  # otherwise the page says it itself
            parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
            data = data.decode(member.encoding).removeprefix("\ufeff").encode()
        else:
            parser = lxml.html.HTMLParser(huge_tree=True)
        root = lxml.html.document_fromstring(data, parser)
    _drop(root.xpath(_HTML_CODE))
    if options.tidy:
        dropped = _drop(root.xpath("//nav | //footer"))
        notes.add("Left out web pages' menus and footers ({count}). tidy=False keeps them.", dropped)
    for preformatted in root.xpath("//pre[text()]"):
        preformatted.text = (preformatted.text or "").replace("\n", _BREAK)
    return _prose(member, root, _HTML_BLOCKS, options, notes)


def tei(member: Member, options: Options, notes: Notes) -> Iterator[str]:
    """The text, without its header."""
    data = member.whole()
    member.require_size(len(data), MOST_MARKUP)
    with _whole(member, "TEI"):
        root = etree.fromstring(data, etree.XMLParser(resolve_entities="internal", encoding=options.encoding))
    for element in root.iter(etree.Element):
        element.tag = etree.QName(element).localname
    _drop(root.xpath("//teiHeader | //facsimile | //standOff"))
    if options.tidy:
        dropped = _drop(root.xpath(_TEI_APPARATUS))
        notes.add("Left out editors' notes and rejected readings ({count}). tidy=False keeps them.", dropped)
    for element in root.iter(*_TEI_WORDS_APART):
        element.tail = ("\xad" if element.get("break") == "no" else " ") + (element.tail or "")
    return _prose(member, root, _TEI_BLOCKS, options, notes)


def _drop(elements: list[Any]) -> int:
    """Empty each element, but keep the text that follows it."""
    for element in elements:
        element.clear(keep_tail=True)
    return len(elements)


def _prose(member: Member, root: Any, blocks: list[str], options: Options, notes: Notes) -> Iterator[str]:
    for element in root.iter(*blocks):
        if element.tag != "note" or element.text or len(element):  # a dropped note leaves its sentence whole
            element.text = _BREAK + (element.text or "")
            element.tail = _BREAK + (element.tail or "")
    text = etree.tostring(root, method="text", encoding=str)
    text = re.sub(r"-?\xad ?", "", re.sub(r"[^\S\u2029]+", " ", text).replace(" \xad", "\xad"))  # inside a word
    lines = [line.strip() + "\n" for line in text.split(_BREAK) if line.strip()]
    if not lines:
        raise InputError(f"{member.name} holds no text. If it is a scan, run OCR on it first.")
    return (without_ligatures(line, notes) for line in unwrapped(lines, notes)) if options.tidy else iter(lines)


def pdf(member: Member, options: Options, notes: Notes) -> Iterator[str]:
    """The text layer, without running heads and page numbers."""
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.ERROR)  # it reports each flaw that it gets past
    name = PurePath(member.name).name
    with _whole(member, "a PDF without a password"):
        document = pypdf.PdfReader(io.BytesIO(member.whole()))
        size = 0
        for page in document.pages:
            size += len(contents.get_data()) if (contents := page.get_contents()) is not None else 0
            member.require_size(size, MOST_MARKUP)
        texts = [page.extract_text() for page in document.pages]
    if not any(re.search(r"[^\W\d_]", text) for text in texts):
        raise InputError(f"{member.name} holds no text. If it is a scan, run OCR on it first.")
    notes.add("Found no text on some pages ({count}) of {examples}.", sum(not text.strip() for text in texts), name)
    lost = sum(len(_UNDECODED.findall(text)) for text in texts)
    notes.add("The fonts of {examples} do not say what some letters are ({count}), so words lack them.", lost, name)

    texts = [_UNDECODED.sub("", text) for text in texts if text.strip()]
    pages = [[line + "\n" for line in text.split("\n") if line.strip()] for text in texts]
    if not options.tidy:
        return (line for page in pages for line in page)
    lines = [without_ligatures(line, notes) for line in _without_running_heads(pages, notes)]
    return iter(unwrapped_page(lines, notes))


def _without_running_heads(pages: list[list[str]], notes: Notes) -> Iterator[str]:
    """They stand at the top or the foot of several pages, and differ only in their numbers."""

    def pattern(line: str) -> str:
        return re.sub(r"[\d\s]+", "", line)

    at_edges = Counter(shape for page in pages for shape in {pattern(line) for line in page[:2] + page[-2:]})
    for page in pages:
        for place, line in enumerate(page):
            is_at_edge = len(page) > 1 and (place < 2 or place >= len(page) - 2)
            recurs = at_edges[pattern(line)] >= min(3, max(len(pages), 2)) and not ends_sentence(line)
            if is_at_edge and (recurs or not pattern(line)):
                notes.add("Left out running heads and page numbers ({count}). tidy=False keeps them.")
            else:
                yield line
