"""Load other people's vectors. A file is read once, and memory-mapped from the cache after that."""

import functools
import os
import pickle
import shutil
import struct
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors, load_facebook_vectors
from gensim.utils import SaveLoad

from ..machine import cache
from ..machine.downloads import fetch, gensim_data, nltk_path
from ..machine.errors import InputError, warn, whole_number
from ..machine.jobs import require_memory
from ..machine.paths import SHIPPED
from ..machine.progress import progress
from ..reading.notes import Notes
from ..reading.opening import Member, members, readable, uncompressed
from ..reading.options import Options
from . import saving as archive
from . import saving as store
from .frequency import BY_BROWN, BY_ORDER, brown_counts, estimated_counts, zipf_counts
from .kinds import keyed
from .lookup import derive, subset
from .provenance import about, provenance, record
from .word2vec_format import Entry, entries, is_number, is_table, projector_entries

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
    """The file of some vectors, which is downloaded if need be."""
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Vectors are loaded by their name or path, not from a {type(source).__name__}.")
    path = NAMED[str(source)]() if source in NAMED else Path(source).expanduser()
    if not path.is_file():
        raise InputError(f"The vectors {str(source)!r} are not a file or one of {', '.join(NAMED)}.")
    return path


def load_vectors(source: str | os.PathLike[str], limit: int | None = None, *, encoding: str = "utf-8") -> KeyedVectors:
    """Word vectors, as gensim's KeyedVectors.

    Args:
        source: a name such as "wiki", or a file of ours, word2vec's, GloVe's, fastText's, gensim's or R's.
        limit: keep only so many words, from the top of the file.
        encoding: of the file.

    >>> len(load_vectors("wiki", limit=1000))
    1000
    """
    limit = None if limit is None else whole_number("limit", limit)
    options = Options(encoding)
    path = find_vectors(source)
    name = str(source) if source in NAMED else path.name
    if archive.is_archive(path):  # it says itself where it came from
        vectors = archive.read(path)
        record(vectors, corpus=about(vectors).get("corpus", name), recipe=about(vectors).get("recipe", "off-the-shelf"))
        return subset(vectors, slice(limit)) if limit else vectors
    vectors = _unpickled(path, limit) if _is_named_pickle(path, options) else _cached(path, name, limit, options)
    if repeated := vectors.about.get("repeated"):
        warn(f"{name} has these words more than once, and the first was kept: {repeated}")
    warn(*vectors.about.get("notes", ()))
    if provenance(vectors).counts == BY_ORDER:
        vectors.expandos["count"], how = estimated_counts(vectors)
        record(vectors, counts=how)
    record(vectors, corpus=name, recipe="off-the-shelf")
    return vectors


def _is_named_pickle(path: Path, options: Options) -> bool:
    """Only a name that says so lets a pickle run. A file of text may have such a name too."""
    if uncompressed(path).suffix.lower() not in _PICKLES:
        return False
    return any(member.head.startswith(pickle.PROTO) for member in members(path, options, Notes()))


def _cached(path: Path, name: str, limit: int | None, options: Options) -> KeyedVectors:
    labels = _projector_labels(path)
    inputs = cache.Inputs([path, *labels])

    def build(folder: Path) -> None:
        read = _read(path, labels, options, limit)
        inputs.require_unchanged()
        store.save(_by_browns_counts(read) if name == _SAMPLE else read, folder)

    revision = max((_revision(member) for member in members(path, options, Notes())), default=0)
    key = cache.key("file", *inputs.digests, limit, options.encoding, name == _SAMPLE, revision=revision)
    vectors = store.load(cache.entry("vectors", key, f"{name}, from a file", build))
    first = vectors.index_to_key[:100]
    if all(map(is_number, first)) and not all(map(str.isdigit, first)):
        raise InputError(f"{path} has numbers but no words: list those in {path.stem}.metadata.tsv beside a .tsv file.")
    return vectors


def _revision(member: Member) -> int:
    """Of the reader that this file gets. Files of word2vec's own formats keep their keys."""
    is_fasttext_without_ngrams = member.head.startswith(_FASTTEXT_MAGIC) and not _fasttext_sizes(member)[1]
    return int(is_table(member) or is_fasttext_without_ngrams)


def _projector_labels(path: Path) -> list[Path]:
    """The file of words that lies beside a .tsv file of numbers, if one does."""
    if uncompressed(path).suffix.lower() != ".tsv":
        return []
    beside = [Path(each).with_suffix(".metadata.tsv") for each in (path, uncompressed(path))]
    return [file for file in beside if file.is_file()][:1]


def _read(path: Path, labels: list[Path], options: Options, limit: int | None) -> KeyedVectors:
    notes = Notes()
    words = "".join(line for file in labels for member in members(file, options, notes) for line in member.lines())
    vectors = None
    for member in members(path, options, notes):
        if vectors is not None:
            raise InputError(f"{path} holds several files: unpack it and name one.")
        if member.head.startswith(_FASTTEXT_MAGIC):
            vectors = _fasttext(member, limit)
        elif labels:
            rows = list(projector_entries(member, words.rstrip("\n").split("\n"), notes))
            vectors = _gathered(rows[:limit], member, path)
        else:
            vectors = _gathered(entries(member, limit, notes), member, path)
    if vectors is None or not len(vectors):
        raise InputError(" ".join([f"{path} holds no vectors.", *notes]))
    vectors.about["notes"] = list(notes)
    return vectors


def _gathered(rows: Iterable[Entry], member: Member, path: Path) -> KeyedVectors:
    words: dict[str, None] = {}
    numbers = bytearray()
    repeated = []
    with progress("Reading vectors", total=path.stat().st_size) as bar:
        for word, vector in rows:
            if word in words:
                repeated.append(word)
            elif word:
                words[word] = None
                numbers += vector.tobytes()
                if len(words) % 4096 == 0:
                    bar.update(max(0, member.position() - bar.n))
                    require_memory(len(numbers) / 4, member.name, "load fewer words with limit")
    matrix = np.frombuffer(numbers, "<f4").reshape(len(words), -1 if words else 1)
    vectors = keyed(list(words), matrix, zipf_counts(len(words)))
    record(vectors, counts=BY_ORDER)
    vectors.about["repeated"] = repeated[:10]
    return vectors


def _fasttext_sizes(member: Member) -> tuple[int, int]:
    """The dimensions, and the rows for n-grams, of which a model trained with -maxn 0 uses none."""
    size, *_, buckets, _, longest_ngram = struct.unpack_from("<11i", member.head.ljust(52), offset=8)
    return size, buckets if longest_ngram else 0


def _fasttext(member: Member, limit: int | None) -> KeyedVectors:
    size, buckets = _fasttext_sizes(member)
    require_memory(2 * size * buckets, member.name, "use its .vec file")
    with tempfile.TemporaryDirectory() as folder:  # gensim reads only from a path
        with readable(member.name), Path(folder, "model.bin").open("wb") as copy:
            shutil.copyfileobj(member.stream, copy)
        try:
            vectors = load_facebook_vectors(copy.name, member.encoding)
        except (AssertionError, ValueError, NotImplementedError, struct.error) as error:
            raise InputError(f"{member.name} is not a whole, unsupervised fastText model: {error}.") from None
    return _first_words(vectors, limit)


def _first_words(vectors: KeyedVectors, limit: int | None) -> KeyedVectors:
    """A fastText model without n-grams cannot spell, so it becomes plain vectors."""
    if isinstance(vectors, FastTextKeyedVectors) and not (vectors.bucket and vectors.max_n):
        vectors = derive(vectors, vectors.vectors, kind=KeyedVectors)
    return subset(vectors, slice(limit))


def _unpickled(path: Path, limit: int | None) -> KeyedVectors:
    """Not cached: gensim keeps large arrays in files beside this one, and maps them itself."""
    warn(f"{path.name} is a pickle, which can run code: load only files that you trust.")
    try:
        model = SaveLoad.load(str(path), mmap="c" if uncompressed(path) == path else None)
        return _first_words(getattr(model, "wv", model), limit)
    except Exception as error:  # unpickling can raise anything
        raise InputError(f"{path} is not a whole gensim model: {error}.") from error


def _by_browns_counts(vectors: KeyedVectors) -> KeyedVectors:
    """NLTK kept the words of Brown, in no order."""
    counted = derive(vectors, vectors.vectors, counts=brown_counts(vectors.index_to_key), kind=KeyedVectors)
    record(counted, counts=BY_BROWN)
    return subset(counted, np.argsort(-counted.expandos["count"], kind="stable"))
