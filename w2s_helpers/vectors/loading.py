"""Load other people's vectors. A file is read once, and memory-mapped from the cache after that."""

import functools
import os
import shutil
import struct
import tempfile
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors
from gensim.utils import SaveLoad

from .. import cache
from ..corpora.members import Member, members, reading
from ..corpora.rows import OddRows
from ..downloads import fetch, gensim_data, nltk_path
from ..errors import InputError, warn
from ..memory import require_memory
from ..paths import SHIPPED
from ..progress import progress
from . import archive, store
from .frequency import BY_BROWN, BY_ORDER, brown_counts, estimated_counts, zipf_counts
from .kinds import keyed
from .lookup import subset
from .word2vec_format import Entry, entries, is_number, projector_entries

_FASTTEXT_MAGIC = struct.pack("<i", 793712314)
_PICKLES = {".kv", ".model", ".wordvectors", ".gensim", ".pkl", ".pickle"}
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


def find_vectors(source: str | os.PathLike[str]) -> Path:
    path = NAMED[str(source)]() if source in NAMED else Path(source).expanduser()
    if not path.is_file():
        raise InputError(f"The vectors {str(source)!r} are not a file or one of {', '.join(NAMED)}.")
    return path


def load_vectors(source: str | os.PathLike[str], limit: int | None = None, *, encoding: str = "utf-8") -> KeyedVectors:
    """Vectors by name, or from a word2vec, GloVe, fastText or gensim file. `limit` keeps the first words only."""
    if limit is not None and limit < 1:
        raise InputError(f"limit is a number of words, at least 1, not {limit}.")
    path = find_vectors(source)
    name = str(source) if source in NAMED else path.name
    if archive.is_archive(path):  # it says itself where it came from
        vectors = archive.read(path)
        vectors.about = {"corpus": name, "recipe": "off-the-shelf"} | vectors.about
        return subset(vectors, slice(limit)) if limit else vectors
    if _PICKLES.intersection(suffix.lower() for suffix in path.suffixes[-1 - (path.suffix in (".gz", ".bz2")) :]):
        vectors = _unpickled(path, limit)
    else:
        vectors = _cached(path, name, limit, encoding)
    if repeated := vectors.about.get("repeated"):
        warn(f"{name} has these words more than once, and the first was kept: {repeated}")
    warn(*vectors.about.get("notes", ()))
    if vectors.about["counts"] == BY_ORDER:
        vectors.expandos["count"], vectors.about["counts"] = estimated_counts(vectors)
    vectors.about |= {"corpus": name, "recipe": "off-the-shelf"}
    return vectors


def _cached(path: Path, name: str, limit: int | None, encoding: str) -> KeyedVectors:
    labels = [file for file in [path.with_suffix(".metadata.tsv")] if path.suffix.lower() == ".tsv" and file.is_file()]
    inputs = cache.Inputs([path, *labels])

    def build(folder: Path) -> None:
        read = _read(path, labels, encoding, limit)
        inputs.require_unchanged()
        store.save(_by_browns_counts(read) if name == _SAMPLE else read, folder)

    key = cache.digest("file", *inputs.digests, limit, encoding, name == _SAMPLE)
    vectors = store.load(cache.entry("vectors", key, f"{name}, from a file", build))
    first = vectors.index_to_key[:100]
    if all(map(is_number, first)) and not all(map(str.isdigit, first)):
        raise InputError(f"{path} has numbers but no words: list those in {path.stem}.metadata.tsv beside a .tsv file.")
    return vectors


def _read(path: Path, labels: list[Path], encoding: str, limit: int | None) -> KeyedVectors:
    found: list[KeyedVectors] = []
    with (
        reading(path, encoding),
        path.open("rb") as raw,
        progress("Reading vectors", total=path.stat().st_size) as bar,
    ):
        for member in members(str(path), raw):
            if found:
                raise InputError(f"{path} holds several files: unpack it and name one.")
            if member.head().startswith(_FASTTEXT_MAGIC):
                found.append(_fasttext(member, encoding, limit))
                continue
            odd = OddRows(member.name)
            if labels:
                words = labels[0].read_text(encoding).removeprefix("\ufeff").rstrip("\n").split("\n")
                rows: Iterable[Entry] = islice(projector_entries(member, words, encoding, odd), limit)
            else:
                rows = entries(member, encoding, limit, odd)
            found.append(_gathered(rows, member.name, lambda: bar.update(max(0, raw.tell() - bar.n))))
            found[0].about["notes"] = odd.notes()
    if not found or not len(found[0]):
        raise InputError(f"{path} holds no vectors.")
    return found[0]


def _gathered(rows: Iterable[Entry], name: str, advance: Callable[[], object]) -> KeyedVectors:
    words: dict[str, None] = {}
    numbers, repeated = bytearray(), []
    for word, vector in rows:
        if word in words:
            repeated.append(word)
        elif word:  # some trainers count white space as a word
            words[word] = None
            numbers += vector.tobytes()
            if len(words) % 4096 == 0:
                advance()
                require_memory(len(numbers) / 4, name, "load fewer words with limit")
    matrix = np.frombuffer(numbers, "<f4").reshape(len(words), -1 if words else 1)
    vectors = keyed(list(words), matrix, zipf_counts(len(words)))
    vectors.about |= {"counts": BY_ORDER, "repeated": repeated[:10]}
    return vectors


def _fasttext(member: Member, encoding: str, limit: int | None) -> KeyedVectors:
    size, *_, buckets = struct.unpack_from("<9i", member.head().ljust(44), offset=8)
    require_memory(2 * size * buckets, member.name, "use its .vec file")
    with tempfile.TemporaryDirectory() as folder:  # gensim reads only from a path
        with Path(folder, "model.bin").open("wb") as copy:
            shutil.copyfileobj(member.stream, copy)
        try:
            return subset(load_facebook_vectors(copy.name, encoding), slice(limit))
        except (AssertionError, ValueError, NotImplementedError, struct.error) as error:
            raise InputError(f"{member.name} is not a whole, unsupervised fastText model: {error}.") from None


def _unpickled(path: Path, limit: int | None) -> KeyedVectors:
    """Not cached: gensim keeps large arrays in files beside this one, and maps them itself."""
    warn(f"{path.name} is a pickle, which can run code: load only files that you trust.")
    try:
        model = SaveLoad.load(str(path), mmap=None if path.suffix in (".gz", ".bz2") else "c")
        return subset(getattr(model, "wv", model), slice(limit))
    except Exception as error:  # unpickling can raise anything
        raise InputError(f"{path} is not a whole gensim model: {error}.") from error


def _by_browns_counts(vectors: KeyedVectors) -> KeyedVectors:
    """NLTK kept the words of Brown, in no order."""
    vectors.expandos["count"], vectors.about = brown_counts(vectors.index_to_key), {"counts": BY_BROWN}
    return subset(vectors, np.argsort(-vectors.expandos["count"], kind="stable"))
