"""The corpora and the tables of texts that have names: those that come with NLTK, and four that are downloaded."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd

from ..machine import cache
from ..machine.downloads import fetch, gensim_data, nltk_corpus
from ..machine.errors import MissingDataError
from ..machine.jobs import progress
from ..machine.paths import data_folders
from ..reading.prose import without_markup
from .shard import Passage, Sentence, Source

# Verse, plays and the King James Bible are left out: their English is not the benchmarks'.
_NOVELISTS = ("austen", "bryant", "burgess", "carroll", "chesterton", "edgeworth", "melville")
_BROWN_SPACING = [(r"`` ", '"'), (r" ''", '"'), (r" (?=[.,;:?!)])", ""), (r"\( ", "("), (r"([;?!])\1", r"\1")]
# Presidents since 1945, by the names in NLTK's files.
_DEMOCRATS = {"Truman", "Kennedy", "Johnson", "Carter", "Clinton", "Obama", "Biden"}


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


def _comtrans() -> Iterator[Sentence]:
    """Each English sentence once, with its French and its German translation where it has them."""
    corpus = nltk_corpus("comtrans")
    english = dict[tuple[str, int], list[tuple[int, str, str]]]()
    for file, language, side in (("alignment-en-fr.txt", "fr", 1), ("alignment-de-en.txt", "de", -1)):
        lines = corpus.raw(file).split("\n")
        repeats = dict[str, int]()
        for *texts, links in zip(lines[::3], lines[1::3], lines[2::3], strict=False):
            own, foreign = texts[::side]
            words = own.split()
            other = foreign.split()
            repeats[own] = repeats.get(own, 0) + 1
            pairs = (tuple(map(int, link.split("-")))[::side] for link in links.split())
            english.setdefault((own, repeats[own]), []).extend(
                (at, language, other[to]) for at, to in pairs if at < len(words) and to < len(other)
            )
    return (Sentence(text.split(), translations=links) for (text, _), links in english.items() if text.split())


def _speeches() -> pd.DataFrame:
    rows = []
    for kind, name in (("State of the Union", "state_union"), ("inaugural", "inaugural")):
        corpus = nltk_corpus(name)
        for file in corpus.fileids():
            year, president = re.split(r"[-.]", file)[:2]
            if int(year) >= 1945 and president != "Roosevelt":
                president = "GWBush" if president == "Bush" and int(year) > 2000 else president
                party = "Democratic" if president in _DEMOCRATS else "Republican"
                text = re.sub(r"[(\[](applause|laughter)\.?[)\]]", "", corpus.raw(file), flags=re.IGNORECASE)
                rows.append((int(year), president, party, kind, text))
    return pd.DataFrame(sorted(rows), columns=["year", "president", "party", "kind", "text"])


def _headlines() -> pd.DataFrame:
    corpus = nltk_corpus("reuters")
    rows = []
    for file in corpus.fileids():
        headline, _, body = without_markup(corpus.raw(file)).partition("\n")
        if len(topics := corpus.categories(file)) == 1 and headline.isupper() and len(body.split()) >= 30:
            rows.append((headline.strip(), " ".join(body.split()), topics[0]))
    return pd.DataFrame(rows, columns=["text", "article", "topic"]).drop_duplicates("text", ignore_index=True)


def _study_text() -> Path:
    for folder in data_folders():
        if (folder / "wikipedia-100m").is_dir():
            return folder / "wikipedia-100m"
    raise MissingDataError("wikipedia-100m is not here: run `make corpus` in the workbook's repository.")


NAMED: dict[str, Callable[[], Source | Path]] = {
    "brown": lambda: Source("brown", cache.key("nltk", "brown"), _brown),
    "nltk-prose": lambda: Source("nltk-prose", cache.key("nltk", "nltk-prose"), _prose, by_genre=True),
    "comtrans": lambda: Source("comtrans", cache.key("nltk", "comtrans"), _comtrans),
    "wikipedia-100m": _study_text,
    "wikicorpus": lambda: fetch("wikicorpus/raw.en.tgz"),
    "wikitext-103": lambda: fetch("wikitext/wikitext-103-raw-v1.zip"),
    "text8": lambda: gensim_data("text8"),
}
NAMED_TABLES = {"speeches": _speeches, "headlines": _headlines}
