"""Corpora that come as XML and are too large to hold: the BNC, and Wikipedia's dumps."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import ParseError

from lxml import etree

from ..machine.errors import InputError
from .notes import Notes
from .opening import Member, readable
from .options import Options

_REDIRECT = re.compile(r"\s*#(redirect|\w+\s*:?\s*\[\[)", re.IGNORECASE)  # each language has its own word
_PICTURE = r"(?i)\[\[(?!file:|image:)\w+:([^\[\]|]+\.(?:jpe?g|png|svg|gif|tiff?)\s*)"
_UNCAPTIONED = re.compile(_PICTURE + r"(\|\w+)*\]\]")
_LINE_OF_LABELS = re.compile(r"^(\[\[(?!file:|image:)\w+:[^\s\[\]][^\[\]]*\]\] *)+$", re.IGNORECASE | re.MULTILINE)


def bnc(member: Member, options: Options, notes: Notes) -> Iterator[str]:
    """A line for each sentence."""
    try:
        with readable(member.name):
            for _, sentence in etree.iterparse(member.stream, tag="s", resolve_entities=False):
                yield "".join(token.text or "" for token in sentence.iter("w", "c")) + "\n"
                sentence.clear()
    except etree.XMLSyntaxError as error:
        raise InputError(f"{member.name} is not well-formed XML: {error.msg}.") from None


def mediawiki(member: Member, options: Options, notes: Notes) -> Iterator[str]:
    """The articles, without redirects, categories and markup."""
    from gensim.corpora.wikicorpus import extract_pages, filter_wiki

    # gensim knows categories and pictures by their English names.
    named = re.search(r'<namespace key="14"[^>]*>([^<]+)', member.beginning)
    category = re.compile(rf"\[\[{re.escape(named[1]) if named else 'Category'}:", re.IGNORECASE)
    with readable(member.name):
        try:
            for _, markup, _ in extract_pages(member.stream, filter_namespaces=("0",)):
                if markup and not _REDIRECT.match(markup):
                    markup = re.sub(_PICTURE, r"[[File:\1", _UNCAPTIONED.sub("", markup))
                    markup = _LINE_OF_LABELS.sub("", category.sub("[[Category:", markup))
                    yield from (line + "\n" for line in re.sub(r"'{2,}|={2,}", "", filter_wiki(markup)).splitlines())
        except (ParseError, ValueError) as error:
            raise InputError(f"{member.name} is not a whole MediaWiki dump: {error}.") from None
