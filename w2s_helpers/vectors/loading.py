"""Load vectors by name or from a file. Other tools' files are read once, and memory-mapped from the cache after."""

import codecs
import functools
import os
import pickle
import re
import shutil
import struct
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import smart_open
from gensim.models.fasttext import load_facebook_vectors
from gensim.models.keyedvectors import CompatVocab
from numpy._core.multiarray import scalar
from numpy._core.numeric import _frombuffer  # type: ignore[attr-defined]
from scipy import sparse

from ..contexts.window import Subword
from ..machine import cache
from ..machine.downloads import fetch, gensim_data, nltk_path
from ..machine.errors import InputError, warn, whole_number
from ..machine.jobs import progress, require_memory
from ..machine.paths import SHIPPED
from ..reading.notes import Notes
from ..reading.opening import Member, Options, members, readable
from . import saving
from .kinds import FastTextVectors, SparseVectors, SubwordVectors, Vectors, as_ours, is_lower_case, keyed
from .lookup import can_spell, derive, subset
from .provenance import BY_BROWN, about, brown_counts, estimated_counts, record
from .unseen_words import LookalikeVectors
from .word2vec_format import Entry, entries, is_number, projector_entries

_FASTTEXT_MAGIC = struct.pack("<i", 793712314)
_PICKLE_MAGIC = re.compile(b"\x80[\x02-\x05]")
_SAMPLE = "googlenews-sample"

NAMED: dict[str, Callable[[], Path]] = {
    **{name: functools.partial(SHIPPED.joinpath, f"{name}.w2s") for name in ("wiki", "wiki-bow5", "wiki-deps")},
    _SAMPLE: lambda: Path(nltk_path("models/word2vec_sample/pruned.word2vec.txt")),
    "googlenews": lambda: gensim_data("word2vec-google-news-300"),
    "glove": lambda: gensim_data("glove-wiki-gigaword-300"),
    "levy-bow2": lambda: fetch("vectors/bow2.words.bz2"),
    "levy-bow5": lambda: fetch("vectors/bow5.words.bz2"),
    "levy-deps": lambda: fetch("vectors/deps.words.bz2"),
    "fasttext-wiki-news": lambda: fetch("vectors/wiki-news-300d-1M.vec.zip"),
}


def load_vectors(source: str | os.PathLike[str], limit: int | None = None, *, encoding: str = "utf-8") -> Vectors:
    """Word vectors, as gensim's KeyedVectors.

    Args:
        source: A name such as "wiki", or a file of ours, word2vec's, GloVe's, fastText's, gensim's or R's.
        limit: Keep only so many words, from the top of the file.
        encoding: Of the file.
    """
    limit = None if limit is None else whole_number("limit", limit)
    options = Options(encoding)
    path = find_vectors(source)
    name = str(source) if source in NAMED else path.name
    if _is_w2s(path):
        vectors = saving.read(path)
    elif any(_PICKLE_MAGIC.match(member.head) for member in members(path, options, Notes())):
        vectors = _unpickled(path)
    else:
        vectors = _cached(path, name, limit, options)
        warn(*vectors.about.pop("notes"))
    if limit and limit < len(vectors):
        vectors = subset(vectors, slice(limit))
    vectors.about = {"corpus": name, "recipe": "off-the-shelf"} | about(vectors)
    return vectors


def find_vectors(source: str | os.PathLike[str]) -> Path:
    """The file of some vectors, which is downloaded if need be."""
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Vectors are loaded by their name or path, not from a {type(source).__name__}.")
    path = NAMED[str(source)]() if source in NAMED else Path(source).expanduser()
    if not path.is_file():
        raise InputError(f"The vectors {str(source)!r} are not a file or one of {', '.join(NAMED)}.")
    return path


def _is_w2s(path: Path) -> bool:
    with suppress(zipfile.BadZipFile, OSError), zipfile.ZipFile(path) as archive:
        if "format.json" in archive.namelist():
            return True
    return path.suffix.lower() == ".w2s"


def _cached(path: Path, name: str, limit: int | None, options: Options) -> Vectors:
    labels = saving.projector_words(path)
    inputs = cache.Inputs([path, labels] if labels else [path])

    def build(folder: Path) -> None:
        vectors = _read(path, labels, options, limit)
        inputs.require_unchanged()
        if name == _SAMPLE:  # NLTK kept the words of Brown, in no order
            vectors.expandos["count"] = counts = brown_counts(vectors.index_to_key)
            vectors = subset(vectors, np.argsort(-counts, kind="stable"))
            record(vectors, counts=BY_BROWN)
        saving.save(vectors, folder)

    key = cache.key("vector file", inputs.digests, limit, options.encoding, name == _SAMPLE)
    return saving.load(cache.entry("vectors", key, f"{name}, from a file", build))


def _read(path: Path, labels: Path | None, options: Options, limit: int | None) -> Vectors:
    notes = Notes()
    vectors = None
    for member in members(path, options, notes):
        if vectors is not None:
            raise InputError(f"{path} holds several files: unpack it and name one.")
        if member.head.startswith(_FASTTEXT_MAGIC):
            vectors = _fasttext(member, limit)
        elif labels:
            words = "".join(line for file in members(labels, options, notes) for line in file.lines())
            rows = list(projector_entries(member, words.rstrip("\n").split("\n"), notes))
            vectors = _gathered(rows[:limit], member, path, notes)
        else:
            vectors = _gathered(entries(member, limit, notes), member, path, notes)
    if not vectors:
        raise InputError(" ".join([f"{path} holds no vectors.", *notes]))
    first = vectors.index_to_key[:100]
    if all(map(is_number, first)) and not all(map(str.isdigit, first)):
        raise InputError(f"{path} has numbers but no words: list those in {path.stem}.metadata.tsv beside a .tsv file.")
    vectors.about["notes"] = list(notes)
    return vectors


def _gathered(rows: Iterable[Entry], member: Member, path: Path, notes: Notes) -> Vectors:
    words: dict[str, None] = {}
    numbers = bytearray()
    with progress("Reading vectors", total=path.stat().st_size) as bar:
        for word, vector in rows:
            if word in words:
                notes.add("Kept the first vector of words that the file has more than once: {examples}.", example=word)
            elif word:
                words[word] = None
                numbers += vector.tobytes()
                if len(words) % 4096 == 0:
                    bar.update(max(0, member.position() - bar.n))
                    require_memory(len(numbers) / 4, member.name, "load fewer words with limit")
    vectors = keyed(list(words), np.frombuffer(numbers, "<f4").reshape(len(words), -1 if words else 1), None)
    vectors.expandos["count"], vectors.about["counts"] = estimated_counts(vectors)
    return vectors


def _fasttext(member: Member, limit: int | None) -> Vectors:
    size, *_, buckets, _, longest_ngram = struct.unpack_from("<11i", member.head.ljust(52), offset=8)
    require_memory(2 * size * buckets * (longest_ngram > 0), member.name, "use its .vec file")
    with tempfile.TemporaryDirectory() as folder:  # gensim reads only from a path
        with readable(member.name), Path(folder, "model.bin").open("wb") as copy:
            shutil.copyfileobj(member.stream, copy)
        try:
            vectors = load_facebook_vectors(copy.name, member.encoding)
        except (AssertionError, ValueError, NotImplementedError, struct.error) as error:
            raise InputError(f"{member.name} is not a whole, unsupervised fastText model: {error}.") from None
    return subset(_from_gensim(vectors), slice(limit))


def _from_gensim(theirs: Any) -> Vectors:
    """With their counts, or estimated ones. A fastText model without n-grams cannot spell, so it becomes plain."""
    vectors = as_ours(theirs)
    lacks_ngrams = isinstance(vectors, FastTextVectors) and not (can_spell(vectors) and vectors.max_n)
    return derive(vectors, vectors.vectors, kind=Vectors if lacks_ngrams else None, lowercase=is_lower_case(vectors))


class _Inert:
    """Stands for a part of a pickle that vectors do not need, such as a trainer or its random numbers."""

    def __init__(self, *_: Any) -> None:
        pass

    def __setstate__(self, state: Any) -> None:
        self.state = state


# All that a pickle may name, by package and name, since the modules between have moved from release to release.
_KINDS = Vectors, SparseVectors, SubwordVectors, LookalikeVectors, FastTextVectors
_ALLOWED: dict[str, Any] = {
    **{f"w2s_helpers.{kind.__name__}": kind for kind in (*_KINDS, Subword)},
    **{f"gensim.{prefix}KeyedVectors": Vectors for prefix in ("", "Word2Vec", "Doc2Vec", "Euclidean")},
    "gensim.FastTextKeyedVectors": FastTextVectors,
    "gensim.Vocab": CompatVocab,
    "numpy._reconstruct": lambda *_: np.empty(0),  # an array is then given its contents
    "numpy._frombuffer": _frombuffer,
    "numpy.scalar": scalar,
    "numpy.dtype": np.dtype,
    "scipy.csr_array": sparse.csr_array,
    "scipy.csr_matrix": sparse.csr_matrix,
    "collections.defaultdict": defaultdict,
    "_codecs.encode": codecs.encode,  # with the next, how an old pickle holds bytes
    "__builtin__.bytes": lambda: b"",
}
# What may be named, but is never made. NumPy's classes of arrays could open files or memory.
_UNNEEDED = re.compile(
    r"""gensim[.\w]*\.((Word2Vec|FastText|Doc2Vec)(Vocab|Trainables)? | Doctag | call_on_class_only)
    | numpy\.(ndarray | memmap | random\..*)
    | (builtins | __builtin__)\.(hash | int | long | set | frozenset)""",
    re.VERBOSE,
)


class _Unpickler(pickle.Unpickler):
    """A pickle can call whatever it names. This one imports nothing, and gives it only what `_ALLOWED` holds."""

    def find_class(self, module: str, name: str) -> Any:
        if _UNNEEDED.fullmatch(f"{module}.{name}"):
            return _Inert
        if found := _ALLOWED.get(f"{module.partition('.')[0]}.{name}"):
            return found
        raise pickle.UnpicklingError(
            f"it names {module}.{name}, which vectors do not need and which could run code. If you trust the file, load"
            " it with gensim and save its vectors with w2s.save_vectors"
        )


def _unpickled(path: Path) -> Vectors:
    """Not cached: gensim keeps large arrays in files beside this one, and they are memory-mapped as they are."""
    is_packed = path.suffix in (".gz", ".bz2")

    def array_file(*parts: str) -> str:
        """gensim would unpickle some of these files itself, so each must be NumPy's own."""
        file = Path(".".join([*parts, "npz" if is_packed else "npy"]))
        with file.open("rb") as stream:
            if not stream.read(6).startswith((b"\x93NUMPY", b"PK")):
                raise ValueError(f"{file.name} is not an array")
        return str(file)

    try:
        with smart_open.open(path, "rb") as file:
            found, stem = _Unpickler(file, encoding="latin1").load(), str(path)
        if isinstance(found, _Inert):  # a whole model
            found, stem = found.state["wv"], f"{path}.wv"
        if not isinstance(found, Vectors):
            raise TypeError(f"it holds a {type(found).__name__}")
        found._load_specials(stem, None if is_packed else "c", is_packed, array_file)
        return _from_gensim(found)
    except Exception as error:  # unpickling can raise anything
        raise InputError(f"{path} is a pickle, but not of whole gensim vectors: {error}.") from error
