"""Find inputs on this machine, or fetch them once. W2S_OFFLINE=1 forbids fetching."""

import functools
import os
import re
import time
import tomllib
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from filelock import FileLock

from .errors import InputError, MissingDataError
from .paths import REGISTRY, cache_folders, data_folders
from .progress import progress

_SECONDS_TO_CONNECT = 3
_SECONDS_TO_ANSWER = 30
_PAUSES, _LONGEST_PAUSE = (0.5, 1, 2, 4, None), 60  # seconds after each failed try; None after the last
_unreachable: set[str] = set()  # hosts, so that being offline costs one wait and not one per file


@functools.cache
def registry() -> dict[str, dict[str, str]]:
    """The `url` and, where known, the `sha256` of each file, by its path under the data folder."""
    return tomllib.loads(REGISTRY.read_text(encoding="utf-8"))


def is_offline() -> bool:
    """Whether W2S_OFFLINE forbids downloads."""
    return os.environ.get("W2S_OFFLINE", "") not in ("", "0")


def fetch(name: str) -> Path:
    """A file of the registry, downloaded with its licence if no data folder has it."""
    for folder in data_folders():
        if (folder / name).exists():
            return folder / name

    target = _download(name)
    for terms in registry():
        if terms != name and re.fullmatch(rf"{re.escape(name.split('/')[0])}/licen[cs]e[^/]*", terms, re.IGNORECASE):
            with suppress(MissingDataError):
                fetch(terms)
    return target


def _download(name: str) -> Path:
    import pooch
    import requests
    import urllib3

    url = registry()[name]["url"]
    checksum = registry()[name].get("sha256")
    host = urlsplit(url).netloc
    target = data_folders()[-1] / name
    advice = f"save {url} as {name} in the folder that W2S_DATA names"
    offline = MissingDataError(f"{name} is not here and there is no network: {advice}.")
    if is_offline() or host in _unreachable:
        raise offline
    part = target.with_name(f".{target.name}.part")

    def in_turns(url: str, whole: str, _: object) -> None:
        for pause in _PAUSES:
            try:
                _continue(url, part)
                part.replace(whole)  # pooch's own file could be read by its owner alone
                return
            except requests.RequestException as error:
                status = getattr(error.response, "status_code", None)
                cause = getattr(error.args[0] if error.args else None, "reason", None)
                if pause == _PAUSES[0] and isinstance(
                    cause, urllib3.exceptions.ConnectTimeoutError | urllib3.exceptions.ProxyError
                ):
                    _unreachable.add(host)
                    raise offline from None
                if pause is None or (status and status < 500 and status not in (408, 416, 429)):
                    why = f"the server answered {status}" if status else "it stalled or broke off"
                    raise MissingDataError(
                        f"The download of {name} failed, as {why}: try again later, or {advice}."
                    ) from None
                asked = error.response.headers.get("Retry-After", "") if error.response is not None else ""
                time.sleep(min(int(asked), _LONGEST_PAUSE) if asked.isdigit() else pause)

    pooch.get_logger().setLevel("ERROR")
    cache_folders()[-1].mkdir(parents=True, exist_ok=True)
    with FileLock(cache_folders()[-1] / "downloads.lock"):  # two runs would append to one part
        try:
            pooch.retrieve(url, checksum, target.name, target.parent, downloader=in_turns)
        except InputError:
            raise
        except ValueError:
            raise MissingDataError(f"The download of {name} has the wrong checksum: {advice}.") from None
    return target


def _continue(url: str, part: Path) -> None:
    """Fetch what `part` still lacks. It outlives a failure, so a later run goes on from there."""
    import requests

    have = part.stat().st_size if part.exists() else 0
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    with requests.get(url, headers=headers, stream=True, timeout=(_SECONDS_TO_CONNECT, _SECONDS_TO_ANSWER)) as answer:
        if answer.status_code == 416:  # the part is no beginning of this file
            part.unlink(missing_ok=True)
        answer.raise_for_status()
        size = int(answer.headers.get("Content-Length", 0)) or None
        with (
            part.open("ab" if answer.status_code == 206 else "wb") as file,
            progress(f"Downloading {part.stem[1:]}", total=size) as bar,
        ):
            for chunk in answer.iter_content(1 << 13):
                bar.update(file.write(chunk))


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
    """NLTK's reader for one of its corpora, which must be at hand."""
    import nltk.corpus

    nltk_path(f"corpora/{name}")
    return getattr(nltk.corpus, name)


@functools.cache
def wordnet() -> Any:
    """NLTK's reader, without the seconds that it spends on linking English to other languages."""
    from nltk.corpus.reader import WordNetCorpusReader

    class EnglishOnly(WordNetCorpusReader):
        def map_wn(self, *_: Any) -> None:
            return None

    with warnings.catch_warnings(action="ignore"):  # that there are no other languages
        return EnglishOnly(nltk_path("corpora/wordnet"), None)
