"""A model's files, in a folder or on Hugging Face. A failure to fetch one is never taken for its absence."""

import functools
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from ..machine.downloads import is_offline
from ..machine.errors import InputError, MissingDataError

AUTHORS = "sentence-transformers"  # whose model a name with no owner means
_SECONDS_TO_ANSWER = 10


class NoSuchModelError(MissingDataError):
    """The hub does not know the name or, where it cannot be asked, this machine has no copy."""


@dataclass(frozen=True)
class Repository:
    name: str
    files: frozenset[str]
    revision: str | None = None  # the commit, for a model of the hub
    folder: Path | None = None  # None if files may still have to be downloaded

    def fetch(self, file: str) -> Path:
        """The file's place on this machine, once it is there."""
        if self.folder:
            return self.folder / file
        import huggingface_hub as hub

        stored = hub.try_to_load_from_cache(self.name, file, revision=self.revision)
        if isinstance(stored, str):
            return Path(stored)
        with _explained(self.name, file):
            # This fails at once and with the cause, where the download would try again for half a minute.
            hub.get_hf_file_metadata(hub.hf_hub_url(self.name, file), timeout=_SECONDS_TO_ANSWER)
            return Path(hub.hf_hub_download(self.name, file))


def is_installed(package: str) -> bool:
    """Without importing it, which may take seconds."""
    return sys.modules[package] is not None if package in sys.modules else find_spec(package) is not None


def open_repository(name: str | os.PathLike[str]) -> Repository:
    """A folder of that name if there is one, and otherwise the hub's model."""
    if not isinstance(name, str | os.PathLike) or not str(name).strip():
        raise InputError(f"A transformer is given by its name on Hugging Face or by its folder, not by {name!r}.")
    folder = Path(name).expanduser()
    if folder.is_dir():
        return _in_folder(folder.resolve().name, folder.resolve())
    if folder.is_file():
        raise InputError(f"{name} is a file: give the transformer's whole folder, which also has its tokeniser.")
    if not isinstance(name, str) or folder.is_absolute() or name.startswith(".") or len(folder.parts) > 2:
        raise InputError(f"The transformer's folder {name} does not exist.")
    if "/" in name:
        return on_hub(name)
    try:
        return on_hub(f"{AUTHORS}/{name}")
    except NoSuchModelError:
        return on_hub(name)  # the hub's oldest models have no owner


def on_hub(name: str) -> Repository:
    """The hub's model of exactly that name or, offline, what has been downloaded of it."""
    if not is_installed("huggingface_hub"):
        raise MissingDataError(f"{name} is no folder, and to fetch it needs `pip install huggingface-hub`.")
    from huggingface_hub import constants

    if is_offline() or constants.HF_HUB_OFFLINE:
        if stored := _stored_copy(name):
            return stored
        raise NoSuchModelError(
            f"The transformer {name} cannot be had: it is no folder, it has not been downloaded, and this run is"
            " offline. Load it once when online, or give the folder that its `save` wrote."
        )
    return _listing(name)


@functools.cache
def _listing(name: str) -> Repository:
    """The hub is asked once in a process. If it does not answer, an earlier download serves."""
    import huggingface_hub as hub

    try:
        with _explained(name):
            found = hub.HfApi().model_info(name, timeout=_SECONDS_TO_ANSWER)
    except MissingDataError:
        if stored := _stored_copy(name):
            return stored
        raise
    return Repository(name, frozenset(file.rfilename for file in found.siblings or []), found.sha)


def _stored_copy(name: str) -> Repository | None:
    from huggingface_hub import constants

    store = Path(constants.HF_HUB_CACHE, "--".join(["models", *name.split("/")]))
    if not (store / "refs/main").is_file():
        return None
    revision = (store / "refs/main").read_text(encoding="utf-8").strip()
    return _in_folder(name, store / "snapshots" / revision, revision)


def _in_folder(name: str, folder: Path, revision: str | None = None) -> Repository:
    paths = [*folder.glob("*"), *folder.glob("*/*")]
    files = frozenset(path.relative_to(folder).as_posix() for path in paths if path.is_file())
    return Repository(name, files, revision, folder)


@contextmanager
def _explained(name: str, file: str | None = None) -> Iterator[None]:
    """Give the cause of a failure to fetch a file or, if none is named, the list of them."""
    from huggingface_hub.errors import GatedRepoError, HFValidationError

    start = f"The transformer {name} cannot be had:"
    try:
        yield
    except GatedRepoError:
        raise MissingDataError(
            f"{start} it is gated. Accept its terms on its page at Hugging Face, then run `hf auth login`."
        ) from None
    except HFValidationError:
        raise NoSuchModelError(f"{start} it is no folder, and no model can have such a name.") from None
    except Exception as error:  # the hub's client has used several libraries for HTTP, each with errors of its own
        cause = error.__cause__ or error
        response = getattr(error, "response", getattr(cause, "response", None))
        status = getattr(response, "status_code", None)
        if status in (401, 403, 404) and not file:
            raise NoSuchModelError(
                f"{start} it is no folder, and Hugging Face has no such model for you ({status}). Check the name or,"
                " for a private model, run `hf auth login`."
            ) from None
        if status == 429:
            why = "Hugging Face has had too many requests (429)"
        elif status:
            why = f"Hugging Face answered {status}"
        elif isinstance(error, OSError) and error.errno and not isinstance(error, ConnectionError):
            why = f"it could not be stored ({error.strerror})"
        else:
            why = f"the connection to Hugging Face failed ({type(cause).__name__})"
        raise MissingDataError(
            f"{start} in fetching {file or 'its list of files'}, {why}. Try again later, or give a folder."
        ) from None
