"""Load other people's vectors. A file is read once, and memory-mapped from the cache after that."""

import os
import shutil
import struct
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors
from gensim.utils import SaveLoad

from .. import cache
from ..corpora.builtin import brown_tagged
from ..corpora.members import Member, members, reading
from ..downloads import fetch, gensim_data, nltk_path
from ..errors import InputError
from ..progress import progress
from . import store
from .settings import require_memory
from .vectors import keyed, with_buckets, word_counts, zipf_counts
from .word2vec_format import entries

_FASTTEXT_MAGIC = struct.pack("<i", 793712314)
_PICKLES = {".kv", ".model", ".wordvectors", ".gensim", ".pkl", ".pickle"}
_SAMPLE = "googlenews-sample"
_ESTIMATED = "estimated from word order by Zipf's law"

NAMED: dict[str, Callable[[], Path]] = {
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
    if _PICKLES.intersection(suffix.lower() for suffix in path.suffixes[-1 - (path.suffix in (".gz", ".bz2")) :]):
        vectors = _unpickled(path, limit)
    else:
        key = cache.digest("file", cache.file_digest(path), limit, encoding, name == _SAMPLE)

        def build(folder: Path) -> None:
            read = _read(path, encoding, limit)
            store.save(_with_browns_counts(read) if name == _SAMPLE else read, folder)

        vectors = store.load(cache.entry("vectors", key, f"{name}, from a file", build))
    if repeated := vectors.about.get("repeated"):
        warnings.warn(f"{name} has these words more than once, and the first was kept: {repeated}", stacklevel=2)
    vectors.about |= {"corpus": name, "recipe": "off-the-shelf"}
    return vectors


def _read(path: Path, encoding: str, limit: int | None) -> KeyedVectors:
    found: list[KeyedVectors] = []
    with (
        reading(path, encoding),
        path.open("rb") as raw,
        progress("Reading vectors", total=path.stat().st_size) as bar,
    ):
        for member in members(str(path), raw):
            if found:
                raise InputError(f"{path} holds several files: unpack it and name one.")
            found.append(_from_member(member, encoding, limit, lambda: bar.update(max(0, raw.tell() - bar.n))))
    if not found or not len(found[0]):
        raise InputError(f"{path} holds no vectors.")
    return found[0]


def _from_member(member: Member, encoding: str, limit: int | None, advance: Callable[[], object]) -> KeyedVectors:
    if member.head().startswith(_FASTTEXT_MAGIC):
        return _fasttext(member, encoding, limit)
    if member.suffix == ".bin" and b"\0" in member.head()[:4]:
        raise InputError(f"{member.name} is neither word2vec's format nor that of fastText since 2017.")
    if member.head()[:2] in (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"):
        raise InputError(f"{member.name} is a pickle, which can run code: if you trust it, rename it to end in .kv.")
    words: dict[str, None] = {}
    numbers, repeated = bytearray(), []
    for word, vector in entries(member, encoding, limit):
        if word in words:
            repeated.append(word)
            continue
        words[word] = None
        numbers += vector.tobytes()
        if len(words) % 4096 == 0:
            advance()
            require_memory(len(numbers) / 4, member.name, "load fewer words with limit")
    matrix = np.frombuffer(numbers, "<f4").reshape(len(words), -1 if words else 1)
    vectors = keyed(list(words), matrix, zipf_counts(len(words)))
    vectors.about |= {"counts": _ESTIMATED, "repeated": repeated[:10]}
    return vectors


def _fasttext(member: Member, encoding: str, limit: int | None) -> KeyedVectors:
    size, *_, buckets = struct.unpack_from("<9i", member.head().ljust(44), offset=8)
    require_memory(2 * size * buckets, member.name, "use its .vec file")
    with tempfile.TemporaryDirectory() as folder:  # gensim reads only from a path
        with Path(folder, "model.bin").open("wb") as copy:
            shutil.copyfileobj(member.stream, copy)
        try:
            return _first(load_facebook_vectors(copy.name, encoding), limit)
        except (AssertionError, ValueError, NotImplementedError, struct.error) as error:
            raise InputError(f"{member.name} is not a whole, unsupervised fastText model: {error}.") from None


def _unpickled(path: Path, limit: int | None) -> KeyedVectors:
    """Not cached: gensim keeps large arrays in files beside this one, and maps them itself."""
    warnings.warn(f"{path.name} is a pickle, which can run code: load only files that you trust.", stacklevel=3)
    try:
        model = SaveLoad.load(str(path), mmap=None if path.suffix in (".gz", ".bz2") else "c")
        return _first(getattr(model, "wv", model), limit)
    except Exception as error:  # unpickling can raise anything
        raise InputError(f"{path} is not a whole gensim model: {error}.") from error


def _first(loaded: KeyedVectors, limit: int | None) -> KeyedVectors:
    counts = word_counts(loaded)
    vectors = keyed(loaded.index_to_key[:limit], loaded.vectors[:limit], counts[:limit])
    if getattr(loaded, "bucket", 0):
        vectors = with_buckets(vectors, loaded.vectors_ngrams, loaded.min_n, loaded.max_n)
    if counts is not loaded.expandos.get("count"):
        vectors.about["counts"] = _ESTIMATED
    return vectors


def _with_browns_counts(vectors: KeyedVectors) -> KeyedVectors:
    """NLTK kept the words of Brown, in no order, so their places in the file say nothing of their frequency."""
    brown = Counter(word for word, _ in brown_tagged())
    counts = np.array([max(1, brown[word]) for word in vectors.index_to_key])
    order = np.argsort(-counts, kind="stable")
    result = keyed([vectors.index_to_key[row] for row in order], vectors.vectors[order], counts[order])
    result.about["counts"] = "from the Brown corpus"
    return result
