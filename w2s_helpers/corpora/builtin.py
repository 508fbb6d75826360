"""The corpora that have names: those that come with NLTK, and three that are downloaded."""

import re
from collections.abc import Callable, Iterator

from ..machine import cache
from ..machine.downloads import fetch, gensim_data, nltk_corpus
from ..machine.progress import progress
from .files import from_path
from .parallel_text import comtrans
from .shard import Passage, Source

# Verse, plays and the King James Bible are left out: their English is not the benchmarks'.
_NOVELISTS = ("austen", "bryant", "burgess", "carroll", "chesterton", "edgeworth", "melville")
_BROWN_SPACING = [(r"`` ", '"'), (r" ''", '"'), (r" (?=[.,;:?!)])", ""), (r"\( ", "("), (r"([;?!])\1", r"\1")]


def _brown() -> Iterator[Passage]:
    brown = nltk_corpus("brown")
    for file in progress("Reading Brown", brown.fileids()):
        for tagged in filter(None, map(str.split, brown.raw(file).splitlines())):
            # Brown's tokens are not spaCy's ("don't" is one), so we restore the text and split it anew.
            text = " ".join(token.rsplit("/", 1)[0] for token in tagged)
            for pattern, replacement in _BROWN_SPACING:
                text = re.sub(pattern, replacement, text)
            yield text


def brown_tagged() -> Iterator[tuple[str, str]]:
    """Brown's own tokens and tags, much sooner than NLTK's reader gives them."""
    return (token.rpartition("/")[::2] for token in nltk_corpus("brown").raw().split())


def _prose() -> Iterator[Passage]:
    yield from _brown()
    paragraph_breaks = {
        "abc": r"\n",
        "state_union": r"\n",
        "inaugural": r"\n",
        "gutenberg": r"\n\s*\n",
    }
    for name, paragraph_break in paragraph_breaks.items():
        corpus = nltk_corpus(name)
        files = [file for file in corpus.fileids() if name != "gutenberg" or file.startswith(_NOVELISTS)]
        for file in progress(f"Reading {name}", files):
            yield from re.split(paragraph_break, corpus.raw(file).replace("_", ""))


def _named(name: str, read: Callable[[], Iterator[Passage]], by_genre: bool = False) -> Callable[[], Source]:
    return lambda: Source(name, cache.digest("nltk", name), read, by_genre=by_genre)


NAMED: dict[str, Callable[[], Source]] = {
    "brown": _named("brown", _brown),
    "nltk-prose": _named("nltk-prose", _prose, by_genre=True),
    "comtrans": _named("comtrans", comtrans),
    "wikicorpus": lambda: from_path(fetch("wikicorpus/raw.en.tgz"))._replace(name="wikicorpus"),
    "wikitext-103": lambda: from_path(fetch("wikitext/wikitext-103-raw-v1.zip"))._replace(name="wikitext-103"),
    "text8": lambda: from_path(gensim_data("text8"))._replace(name="text8"),
}
