"""Find inputs on this machine, or fetch them once. W2S_OFFLINE=1 forbids fetching."""

import functools
import os
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from .errors import MissingDataError
from .paths import REGISTRY, data_folders
from .progress import progress

_SECONDS_TO_CONNECT, _SECONDS_TO_ANSWER = 3, 30
_unreachable: set[str] = set()  # hosts, so that being offline costs one wait and not one per file


@functools.cache
def registry() -> dict[str, dict[str, str]]:
    """The `url` and, where known, the `sha256` of each file, by its path under the data folder."""
    return tomllib.loads(REGISTRY.read_text(encoding="utf-8"))


def is_offline() -> bool:
    return os.environ.get("W2S_OFFLINE", "") not in ("", "0")


def fetch(name: str) -> Path:
    for folder in data_folders():
        if (folder / name).exists():
            return folder / name

    import pooch
    import requests

    url, checksum = registry()[name]["url"], registry()[name].get("sha256")
    host, target = urlsplit(url).netloc, data_folders()[-1] / name
    advice = f"save {url} as {name} in the folder that W2S_DATA names"
    if is_offline() or host in _unreachable:
        raise MissingDataError(f"{name} is not here and there is no network: {advice}.")
    pooch.get_logger().setLevel("ERROR")
    try:
        with progress(f"Downloading {target.name}", total=1) as bar:
            download = pooch.HTTPDownloader(progressbar=bar, timeout=(_SECONDS_TO_CONNECT, _SECONDS_TO_ANSWER))
            pooch.retrieve(url, checksum, target.name, target.parent, downloader=download)
    except (requests.ConnectionError, requests.Timeout):
        _unreachable.add(host)
        raise MissingDataError(f"{name} is not here and there is no network: {advice}.") from None
    except requests.RequestException as error:
        raise MissingDataError(f"The download of {name} failed ({error}): {advice}.") from None
    except ValueError:
        raise MissingDataError(f"The download of {name} has the wrong checksum: {advice}.") from None
    return target


def gensim_data(name: str) -> Path:
    """A file of gensim's downloader, which keeps its own folder and shows its own progress."""
    from gensim import downloader

    stored = Path(downloader.BASE_DIR, name, f"{name}.gz")
    if not stored.exists() and not is_offline():
        with suppress(OSError, ValueError):
            return Path(downloader.load(name, return_path=True))
    if not stored.exists():
        raise MissingDataError(f"{name} is not here: when online, run `python -m gensim.downloader --download {name}`.")
    return stored


def nltk_path(resource: str) -> Any:
    """The place of an NLTK resource such as "corpora/brown", fetched by NLTK's own downloader if need be."""
    import nltk

    def find() -> Any:
        for name in (resource, f"{resource}.zip/{package}/"):
            try:
                return nltk.data.find(name)
            except LookupError:
                continue
        return None

    package = resource.split("/")[1]
    if found := find() or (not is_offline() and nltk.download(package, quiet=True) and find()):
        return found
    raise MissingDataError(f"NLTK's {package} is not installed: run `python -m nltk.downloader {package}`.")


def nltk_corpus(name: str) -> Any:
    import nltk.corpus

    nltk_path(f"corpora/{name}")
    return getattr(nltk.corpus, name)
