"""Find inputs on this machine, or fetch them once. W2S_OFFLINE=1 forbids fetching."""

import functools
import os
import tomllib
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from .errors import MissingDataError, choose
from .jobs import progress
from .paths import REGISTRY, data_folders

__all__ = ["fetch", "nltk_corpus", "wordnet"]

_TIMEOUT = 3, 30  # seconds to connect, and to answer
_unreachable: set[str] = set()  # hosts, so that being offline costs one wait and not one for each file


@functools.cache
def registry() -> dict[str, dict[str, str]]:
    """The `url` and, where known, the `sha256` of each file, by its path under the data folder."""
    return tomllib.loads(REGISTRY.read_text(encoding="utf-8"))


def is_offline() -> bool:
    return os.environ.get("W2S_OFFLINE", "") not in ("", "0")


def fetch(name: str) -> Path:
    """A file of data/registry.toml, by its name there. If no data folder has it, it is downloaded with its licence."""
    for folder in data_folders():
        if (folder / name).exists():
            return folder / name
    path = _download(name, **choose("file", name, registry()))
    for other in registry():
        if other.lower().startswith(name.split("/")[0].lower() + "/licen"):
            with suppress(MissingDataError):
                fetch(other)
    return path


def _download(name: str, url: str, sha256: str | None = None) -> Path:
    import pooch
    import requests

    host = urlsplit(url).netloc
    advice = f"save {url} as {name} in the folder that W2S_DATA names."
    offline = MissingDataError(f"{name} is not here and there is no network: {advice}")
    if is_offline() or host in _unreachable:
        raise offline
    try:  # pooch would go on trying for ten seconds, so first we ask whether there is anything to try for
        answer = requests.head(url, timeout=_TIMEOUT, allow_redirects=True)
    except requests.RequestException:
        _unreachable.add(host)
        raise offline from None

    pooch.get_logger().setLevel("ERROR")
    retries = 0 if answer.status_code == 404 else 4
    files = pooch.create(data_folders()[-1], "", registry={name: sha256}, urls={name: url}, retry_if_failed=retries)
    try:
        with progress(f"Downloading {name}", total=1, delay=0) as bar:
            downloader = pooch.HTTPDownloader(progressbar=bar, chunk_size=1 << 16, timeout=_TIMEOUT)
            path = Path(files.fetch(name, downloader=downloader))
    except requests.RequestException as error:
        why = "it broke off" if error.response is None else f"the server answered {error.response.status_code}"
        raise MissingDataError(f"The download of {name} failed, as {why}: try again later, or {advice}") from None
    except ValueError:
        raise MissingDataError(f"The download of {name} has the wrong checksum: {advice}") from None
    path.chmod(path.parent.stat().st_mode & 0o666)  # pooch lets only the owner read it, and classes share their data
    return path


def gensim_data(name: str) -> Path:
    """A file of gensim's downloader, which keeps its own folder and shows its own progress."""
    from gensim import downloader

    stored = Path(downloader.BASE_DIR, name, f"{name}.gz")
    if stored.exists():
        return stored
    if not is_offline():
        with suppress(OSError, ValueError):
            return Path(downloader.load(name, return_path=True))
    raise MissingDataError(f"{name} is not here: when online, run `python -m gensim.downloader --download {name}`.")


def nltk_path(resource: str) -> Any:
    """The place of an NLTK resource such as "corpora/brown", fetched by NLTK's own downloader if need be."""
    import nltk

    package = resource.split("/")[1]

    def find() -> Any:
        for name in (resource, f"{resource}.zip/{package}/"):
            with suppress(LookupError):
                return nltk.data.find(name)
        return None

    if found := find() or (not is_offline() and nltk.download(package, quiet=True) and find()):
        return found
    raise MissingDataError(f"NLTK's {package} is not installed: run `python -m nltk.downloader {package}`.")


def nltk_corpus(name: str) -> Any:
    """NLTK's reader of one of its corpora, such as "brown", which is downloaded if need be."""
    import nltk.corpus

    nltk_path(f"corpora/{name}")
    return getattr(nltk.corpus, name)


@functools.cache
def wordnet() -> Any:
    """NLTK's reader of WordNet, without the seconds that it spends on linking English to other languages."""
    from nltk.corpus.reader import WordNetCorpusReader

    class EnglishOnly(WordNetCorpusReader):
        def map_wn(self, *_: Any) -> None:
            return None

    with warnings.catch_warnings(action="ignore"):  # that there are no other languages
        return EnglishOnly(nltk_path("corpora/wordnet"), None)
