"""Find inputs on this machine, or fetch them once. W2S_OFFLINE=1 forbids fetching."""

import functools
import os
import shutil
import tomllib
import warnings
import zlib
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit
from zipfile import BadZipFile

from filelock import FileLock

from .errors import MissingDataError, choose
from .jobs import progress
from .paths import REGISTRY, data_folders

__all__ = ["fetch", "nltk_corpus", "wordnet"]

# NLTK revises its texts. At this commit they are those of conda-forge's nltk_data, and of the saved notebooks.
_NLTK_PACKAGES = "https://raw.githubusercontent.com/nltk/nltk_data/444941def3726b7d12605b5cfdbf2f906af152a9/packages"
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
    if saved := _saved(name):
        return saved
    path = _download(name, **choose("file", name, registry()))
    for other in registry():
        if other.lower().startswith(name.split("/")[0].lower() + "/licen"):
            with suppress(MissingDataError):
                fetch(other)
    return path


def _saved(name: str) -> Path | None:
    return next(filter(Path.exists, (folder / name for folder in data_folders())), None)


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


def unzip(archive: Path, folder: Path) -> None:
    """Each folder at the archive's top arrives whole or not at all, and one that is there already stays."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder) as draft:
        try:
            shutil.unpack_archive(archive, draft, "zip")
        except (shutil.ReadError, BadZipFile, zlib.error):
            raise MissingDataError(f"{archive} is damaged: fetch it again.") from None
        for part in Path(draft).iterdir():
            if not (folder / part.name).exists():
                part.rename(folder / part.name)


def nltk_folder() -> Path:
    """Where NLTK's own downloader writes, so that every environment and every checkout finds what is there."""
    from nltk.downloader import Downloader

    return Path(Downloader().default_download_dir())


def nltk_path(resource: str) -> Any:
    """The place of an NLTK resource such as "corpora/brown". Its package is fetched into NLTK's folder if need be."""
    import nltk

    kind, package = resource.split("/")[:2]
    for name in (resource, f"{resource}.zip/{package}/"):
        with suppress(LookupError):
            return nltk.data.find(name)
    folder = nltk_folder() / kind
    name = f"nltk/{package}.zip"
    with FileLock(data_folders()[-1] / ".w2s-lock"), ExitStack() as cleanup:  # workers may all ask at once
        if not (folder / package).exists():
            if not (archive := _saved(name)):
                archive = _download(name, f"{_NLTK_PACKAGES}/{kind}/{package}.zip")
                cleanup.callback(archive.unlink)
            unzip(archive, folder)
    return nltk.data.find(resource)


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
