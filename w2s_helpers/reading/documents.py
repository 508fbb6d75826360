"""The prose of Word, PDF, HTML and XML files, a line for each paragraph."""

import codecs
import io
import logging
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from html.entities import html5
from typing import Any

from lxml import etree

from ..machine.errors import InputError
from .notes import Notes
from .opening import Member, Options, UnreadableError, readable
from .prose import ends_sentence, unwrapped, unwrapped_print, without_gutenberg_licence, without_ligatures

MOST_MARKUP = 100_000_000  # bytes of one document, unpacked and without its pictures

_BREAK = "\u2029"  # marks where a paragraph ends, since line ends in markup are only spaces
_WORD_UNSEEN = "{*}del", "{*}moveFrom", "{*}Fallback", "{*}oMath", "{*}rt"  # a fallback repeats a text box
_WORD_MARKS = {"tab": " ", "ptab": " ", "br": _BREAK, "cr": _BREAK, "noBreakHyphen": "-"}
_HTML_BLOCKS = """address, article, aside, blockquote, br, button, caption, center, dd, details, dialog, div, dl, dt,
    fieldset, figcaption, figure, footer, form, h1, h2, h3, h4, h5, h6, header, hgroup, hr, legend, li, main, menu, nav,
    ol, option, p, pre, section, summary, table, td, textarea, th, ul"""
_HTML_UNSEEN = """head, title, script, style, noscript, noembed, template, iframe, svg, rt, rp, datalist,
    [hidden]:not([hidden=until-found]), [style*="display:none"], [style*="display: none"]"""
_XHTML_EMPTY = re.compile(r"<(script|style|title|textarea|iframe)\b[^<>]*/>")  # in HTML it would swallow the page
_CHARSET = re.compile(r"""(?i)<(?:meta[^<>]+charset|\?xml[^<>]+encoding)\s*=\s*["']?([\w-]+)""")
_TEI_BLOCKS = "ab byline cell closer dateline div head item lg note opener p salute signed sp speaker stage trailer u"
# What an editor adds, and the readings that they decided against.
_TEI_APPARATUS = "//note | //fw | //del | //rdg | //figDesc | //desc | //choice/sic | //choice/abbr | //choice/orig"
_UNDECODED = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffd]")
_REDIRECT = re.compile(r"(?i)\s*#(redirect|\w+\s*:?\s*\[\[)")  # each language has its own word
_PICTURE = r"(?i)\[\[(?!file:|image:)\w+:([^\[\]|]+\.(?:jpe?g|png|svg|gif|tiff?)\s*)"
_LINE_OF_LABELS = r"(?im)^(\[\[(?!file:|image:)\w+:[^\s\[\]][^\[\]]*\]\] *)+$"


def word(member: Member, options: Options, notes: Notes) -> Iterator[str]:
    """With tables and footnotes, and with tracked changes accepted. Comments, headers and hidden text are no prose."""
    with member.whole("a Word file without a password", MOST_MARKUP) as data:
        archive = zipfile.ZipFile(io.BytesIO(data))
        parts = [name for name in archive.namelist() if re.fullmatch(r"word/(document\d*|(foot|end)notes)\.xml", name)]
        text = "".join(piece for part in sorted(parts) for piece in _word_pieces(etree.fromstring(archive.read(part))))
    return _paragraphs(member, text, options, notes)


def _word_pieces(root: Any) -> Iterator[str]:
    # A paragraph whose own mark was deleted runs on into the next.
    run_on = {mark.getparent().getparent().getparent() for mark in root.iterfind(".//{*}pPr/{*}rPr/{*}del")}
    etree.strip_elements(root, *_WORD_UNSEEN)
    for hidden in root.findall(".//{*}r/{*}rPr/{*}vanish"):
        if not {"0", "false", "off"} & set(hidden.values()):
            hidden.getparent().getparent().clear()
    for box in root.findall(".//{*}txbxContent"):  # it is anchored in the middle of some other sentence
        next(box.iterancestors("{*}p")).addnext(box)
    for paragraph in root.iter("{*}p"):
        for element in paragraph.iterfind(".//{*}r/*"):
            tag = etree.QName(element).localname
            is_page_break = tag == "br" and {"page", "column"} & set(element.values())
            yield (element.text or "") if tag == "t" else " " if is_page_break else _WORD_MARKS.get(tag, "")
        yield "" if paragraph in run_on else _BREAK


def html(member: Member, options: Options, notes: Notes) -> Iterator[str]:
    """What a browser shows, without the menus and the footer."""
    from selectolax.lexbor import LexborHTMLParser

    with member.whole("HTML") as data:
        member.require_size(len(data), MOST_MARKUP)
        markup = data.decode(options.encoding) if options.encoding else _decoded_page(member, data)
        page = LexborHTMLParser(_XHTML_EMPTY.sub("", markup), scripting=True)
        for node in reversed(page.css(f"body :is({_HTML_UNSEEN})")):
            node.decompose()
        for node in reversed(page.css("nav, footer") if options.tidy else []):
            notes.add("Left out web pages' menus and footers ({count}). tidy=False keeps them.")
            node.replace_with(_BREAK)
        for node in page.css(_HTML_BLOCKS):
            node.insert_before(_BREAK)
            node.insert_after(_BREAK)
        for node in reversed(page.css("pre")):
            node.replace_with(node.text().replace("\n", _BREAK))
        text = page.body.text() if page.body else ""
    return _paragraphs(member, text.replace("\ufeff", ""), options, notes)


def _decoded_page(member: Member, data: bytes) -> str:
    """A page that a program saved as UTF-8 often declares what it was before, and other text is hardly ever UTF-8."""
    import webencodings

    if b"\x1b" not in data:  # ISO-2022-JP is ASCII with escapes
        with suppress(UnicodeError):
            return data.decode("utf-8-sig")
    declared = _CHARSET.search(re.sub(r"(?s)<!--.*?-->", "", member.beginning))
    charset = webencodings.lookup(declared[1] if declared else "") or webencodings.UTF8
    if charset.name == "shift_jis":  # browsers take it for Windows' larger set, and the library does not
        charset = webencodings.Encoding("cp932", codecs.lookup("cp932"))
    with readable(member.name, charset.name):
        return webencodings.decode(data, charset, "strict")[0]


def tei(member: Member, options: Options, notes: Notes) -> Iterator[str]:
    """The text, without its header."""

    def by_number(entity: re.Match[bytes]) -> bytes:
        """Names such as &mdash; are declared in a DTD, which seldom comes with the file."""
        return b"".join(b"&#%d;" % ord(letter) for letter in html5.get(entity[1].decode(), "")) or entity[0]

    with member.whole("TEI") as data:
        member.require_size(len(data), MOST_MARKUP)
        parser = etree.XMLParser(resolve_entities="internal", encoding=options.encoding)
        root = etree.fromstring(re.sub(rb"&(\w+;)", by_number, data), parser)
    for element in root.iter(etree.Element):
        element.tag = etree.QName(element).localname
    etree.strip_elements(root, "teiHeader", "facsimile", "standOff", with_tail=False)
    for element in root.xpath(_TEI_APPARATUS) if options.tidy else ():
        notes.add("Left out editors' notes and rejected readings ({count}). tidy=False keeps them.")
        element.clear(keep_tail=True)
        element.tag = "gone"  # so that a note leaves its sentence whole
    for element in root.iter("l", "lb", "pb", "cb", "s", "w"):
        element.tail = ("\xad" if element.get("break") == "no" else " ") + (element.tail or "")
    for element in root.iter(*_TEI_BLOCKS.split()):
        element.text = _BREAK + (element.text or "")
        element.tail = _BREAK + (element.tail or "")
    return _paragraphs(member, etree.tostring(root, method="text", encoding=str), options, notes)


def _paragraphs(member: Member, text: str, options: Options, notes: Notes) -> Iterator[str]:
    text = re.sub(r"-? ?\xad ?", "", re.sub(r"[^\S\u2029]+", " ", text))  # a soft hyphen is inside a word
    lines = [line.strip() + "\n" for line in text.split(_BREAK) if line.strip()]
    if not lines:
        raise _no_text(member)
    if not options.tidy:
        return iter(lines)
    return (without_ligatures(line, notes) for line in unwrapped(without_gutenberg_licence(lines, notes), notes))


def _no_text(member: Member) -> UnreadableError:
    return UnreadableError(f"{member.name} holds no text. If it is a scan, run OCR on it first.")


def pdf(member: Member, options: Options, notes: Notes) -> Iterator[str]:
    """The text layer, without running heads and page numbers."""
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.ERROR)  # it reports each flaw that it gets past
    with member.whole("a PDF without a password") as data:
        document = pypdf.PdfReader(io.BytesIO(data))
        size = 0
        for page in document.pages:
            size += len(contents.get_data()) if (contents := page.get_contents()) is not None else 0
            member.require_size(size, MOST_MARKUP)
        texts = [page.extract_text() for page in document.pages]
    if not re.search(r"[^\W\d_]", "".join(texts)):
        raise _no_text(member)
    name = member.path.name
    notes.add("Found no text on some pages ({count}) of {examples}.", sum(not text.strip() for text in texts), name)
    lost = len(_UNDECODED.findall("".join(texts)))
    notes.add("The fonts of {examples} do not say what some letters are ({count}), so words lack them.", lost, name)

    texts = [_UNDECODED.sub("", text) for text in texts if text.strip()]
    pages = [[line + "\n" for line in text.split("\n") if line.strip()] for text in texts]
    if not options.tidy:
        return (line for page in pages for line in page)
    return unwrapped_print([without_ligatures(line, notes) for line in _without_running_heads(pages, notes)], notes)


def _without_running_heads(pages: list[list[str]], notes: Notes) -> Iterator[str]:
    """They stand at the top or the foot of several pages, and differ only in their numbers."""

    def pattern(line: str) -> str:
        return re.sub(r"[\d\s]+", "", line)

    at_edges = Counter(shape for page in pages for shape in set(map(pattern, page[:2] + page[-2:])))
    for page in pages:
        for place, line in enumerate(page):
            is_at_edge = len(page) > 1 and not 2 <= place < len(page) - 2
            recurs = at_edges[pattern(line)] >= min(3, max(len(pages), 2)) and not ends_sentence(line)
            if is_at_edge and (recurs or not pattern(line)):
                notes.add("Left out running heads and page numbers ({count}). tidy=False keeps them.")
            else:
                yield line


def bnc(member: Member, options: Options, notes: Notes) -> Iterator[str]:
    """A line for each sentence."""
    with readable(member.name):
        for _, sentence in etree.iterparse(member.stream, tag="s", resolve_entities=False):
            yield "".join(token.text or "" for token in sentence.iter("w", "c")) + "\n"
            sentence.clear()


def mediawiki(member: Member, options: Options, notes: Notes) -> Iterator[str]:
    """A dump's articles, without redirects, categories and markup."""
    from gensim.corpora.wikicorpus import extract_pages, filter_wiki

    # gensim knows categories and pictures only by their English names.
    named = re.search(r'<namespace key="14"[^>]*>([^<]+)', member.beginning)
    category = re.compile(rf"(?i)\[\[{re.escape(named[1]) if named else 'Category'}:")
    with readable(member.name):
        try:
            for _, markup, _ in extract_pages(member.stream, filter_namespaces=("0",)):
                if markup and not _REDIRECT.match(markup):
                    markup = re.sub(_PICTURE, r"[[File:\1", re.sub(_PICTURE + r"(\|\w+)*\]\]", "", markup))
                    markup = re.sub(_LINE_OF_LABELS, "", category.sub("[[Category:", markup))
                    yield from (line + "\n" for line in re.sub(r"'{2,}|={2,}", "", filter_wiki(markup)).splitlines())
        except ValueError as error:
            raise InputError(f"{member.name} is not a whole MediaWiki dump: {error}.") from None
