"""Build the study's text, wikipedia-100m, in the data folder. If it is there already, nothing is downloaded.

It joins three public extractions of English Wikipedia (CC BY-SA, by Wikipedia's contributors), each at a pinned commit.
"""

import hashlib
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from w2s_helpers.machine.downloads import is_offline
from w2s_helpers.machine.paths import data_folders

NAME = "wikipedia-100m"
# Extractions of 2018, 2015 and 2014. The first two begin with the same articles.
SOURCES = [
    ("https://github.com/JohanMadsen/02807_Project", "acb54d6bfce26289b151b0b1a91ed74acbaf6774", "Data/Dataset1"),
    ("https://github.com/jason-feng/wikiVisual", "1c0fac92f29f17c1603bfffbe864e0dfdff66897", "text"),
    ("https://github.com/ZhouYii/PatchedDistro", "961716d8a5a0df1a6373a4d61e360a0b5d1b85cd", "data"),
]
WORDS, FILES, SHORTEST = 100_000_000, 10, 50
SHA256 = "bf2e80a7c9c7ed48deb541ecd8527fb0d75dcb1c8a7e70e218227f87b258d811"  # of the files, one after another

_ARTICLE = re.compile(r'<doc id="(\d+)" url="[^"]*" title="([^\n]*)">\n(?:.*\n)*?</doc>\n')
_MARKUP = 5  # of the pieces between an article's spaces, those that its tags take up


class Article(NamedTuple):
    id: int
    title: str
    words: int
    text: bytes


def extraction(url: str, commit: str, folder: str) -> Iterator[Article]:
    """git fetches only this folder of this commit, and checks every file against the commit's hash."""
    print(f"Fetching {folder} of {url}", file=sys.stderr)
    with tempfile.TemporaryDirectory() as checkout:
        for command in (
            ["init", "--quiet"],
            ["remote", "add", "origin", url],
            ["sparse-checkout", "set", "--no-cone", f"/{folder}/"],
            ["fetch", "--quiet", "--depth=1", "--filter=blob:none", "origin", commit],
            ["-c", "core.autocrlf=false", "checkout", "--quiet", commit],
        ):
            if subprocess.run(["git", "-C", checkout, *command], check=False).returncode:
                sys.exit(f"git could not fetch {url}: try again when it can be reached.")
        for file in sorted(Path(checkout, folder).glob("*/wiki_*")):
            for found in _ARTICLE.finditer(file.read_bytes().decode()):
                yield Article(int(found[1]), found[2], len(found[0].split()) - _MARKUP, found[0].encode())


def chosen(first: Iterable[Article], second: Iterable[Article], third: Iterable[Article]) -> list[Article]:
    """All of the first, what follows it in the second, and the longest of the third until there are enough words."""
    first = list(first)
    last_id = max(article.id for article in first)
    later = (article for article in second if article.id > last_id)
    articles = []
    titles = set()
    total = 0
    for article in chain(first, later, sorted(third, key=lambda article: -article.words)):
        if total < WORDS and article.words >= SHORTEST and article.title not in titles:
            articles.append(article)
            total += article.words
        titles.add(article.title)
    random.Random(0).shuffle(articles)
    return articles


def write(articles: list[Article], folder: Path) -> None:
    """In files of equal length. The folder appears whole or not at all."""
    files: list[list[bytes]] = [[] for _ in range(FILES)]
    digest = hashlib.sha256()
    total, before = sum(article.words for article in articles), 0
    for article in articles:
        files[before * FILES // total].append(article.text)
        digest.update(article.text)
        before += article.words
    if digest.hexdigest() != SHA256:
        sys.exit(f"The sources gave {len(articles):,} articles that are not the study's text, so nothing was written.")
    draft = folder.with_suffix(".partial")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    for number, texts in enumerate(files):
        (draft / f"wiki_{number:02}").write_bytes(b"".join(texts))
    draft.rename(folder)
    print(f"Wrote {total:,} words in {len(articles):,} articles to {folder}")


def main() -> None:
    if any((folder / NAME).is_dir() for folder in data_folders()):
        return
    if is_offline():
        sys.exit(f"{NAME} is not here, and W2S_OFFLINE forbids fetching it.")
    write(chosen(*(extraction(*source) for source in SOURCES)), data_folders()[-1] / NAME)


if __name__ == "__main__":
    main()
