"""Write vectors: in other tools' formats, or whole in our own, which holds no pickle.

Our own is a folder of npy and JSON files, which the cache memory-maps. A .w2s file is the zip of such a folder.
"""

import glob
import json
import os
import re
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import smart_open
from filelock import FileLock
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors
from scipy import sparse

from ..contexts.window import Subword
from ..machine.cache import file_digest, key, write_json
from ..machine.errors import InputError, choose, warn
from ..machine.jobs import require_memory
from ..reading.opening import uncompressed
from .kinds import FastTextVectors, SparseVectors, SubwordVectors, Vectors, keyed
from .lookup import can_spell, row_products
from .provenance import about, counts_and_source, word_counts
from .unseen_words import LookalikeVectors

FORMAT = 1  # of a .w2s file
_FORMATS = {"w2s": ".w2s", "binary": ".bin", "projector": ".tsv", "text": ".txt"}


def save_vectors(vectors: KeyedVectors, path: str | os.PathLike[str], format: str | None = None) -> None:
    """Write vectors to a file that `load_vectors` reads back.

    Args:
        path: Its ending chooses the format, and a further .gz, .bz2 or .xz compresses.
        format: Overrides the ending. "w2s" (.w2s) is our own, which alone keeps counts, subwords and `about`.
            "binary" (.bin) is word2vec's. "projector" (.tsv) is TensorBoard's, with the words in a second file that
            ends in .metadata.tsv. "text" (any other ending) is word2vec's too, which `spacy init vectors` takes.
    """
    if not isinstance(vectors, KeyedVectors):
        raise InputError(f"save_vectors takes word vectors and then a path, not a {type(vectors).__name__}.")
    path = Path(path).expanduser()
    if path.is_dir():
        raise InputError(f"{path} is a folder: give the name of a file.")
    suffix = choose("format", format, _FORMATS) if format else uncompressed(path).suffix.lower()
    if suffix != ".w2s":
        vectors = _plain(vectors, path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as folder:  # a failure leaves an older file whole
        draft = Path(folder, path.name)
        if suffix == ".tsv":
            _write_projector(vectors, draft, path)
            return
        if suffix == ".w2s":
            write(vectors, draft)
        else:
            vectors.save_word2vec_format(str(draft), binary=suffix == ".bin")
        draft.replace(path)


def _plain(vectors: KeyedVectors, path: Path) -> Vectors:
    """As other tools' formats can hold them."""
    if path.suffix.lower() in (".zip", ".tar", ".tgz"):
        raise InputError(f"Vectors are not written as {path.suffix}: to compress them, end the name in .gz.")
    if sparse.issparse(vectors.vectors):
        raise InputError("Sparse counts are too wide to write out: train with a reduction or with max_contexts.")
    if can_spell(vectors):
        warn(f"{path.name} cannot hold n-grams, so unseen words will have no vectors: save a .w2s file for that.")
    words = [re.sub(r"[ \t\r\n]", "_", str(word)) for word in vectors.index_to_key]  # they end a word at a space
    if len(set(words)) < len(words):
        raise InputError("Two words differ only by a space and an underscore, and a file cannot tell them apart.")
    if words != list(map(str, vectors.index_to_key)):
        warn("Spaces inside words were written as underscores.")
    return keyed(words, vectors.vectors, word_counts(vectors))


def _write_projector(vectors: KeyedVectors, draft: Path, path: Path) -> None:
    """Two files cannot be replaced at once. So while the numbers change, the old words and the new wait out of sight.

    After a kill, no tool can pair words with the wrong numbers, and `projector_words` finds the right ones.
    """
    with smart_open.open(draft, "wb") as file:
        np.savetxt(file, vectors.vectors, fmt="%.9g", delimiter="\t")
    new_words, words = (each.with_suffix(".metadata.tsv") for each in (draft, path))
    # With a single column, the projector wants no header.
    new_words.write_text("".join(f"{word}\n" for word in vectors.index_to_key), "utf-8")
    with FileLock(Path(tempfile.gettempdir(), f"w2s-{key(str(path.resolve()))}.lock")):
        if path.exists() and words.exists():
            words.replace(_waiting_words(path, path))
        waiting = new_words.replace(_waiting_words(path, draft))
        draft.replace(path)
        waiting.replace(words)
        for old in path.parent.glob(f".{glob.escape(path.name)}-*.words"):
            old.unlink()


def _waiting_words(path: Path, numbers: Path) -> Path:
    return path.with_name(f".{path.name}-{file_digest(numbers)[:16]}.words")


def projector_words(path: Path) -> Path | None:
    """The file of words that goes with a .tsv file of numbers, if there is one."""
    if uncompressed(path).suffix.lower() != ".tsv":
        return None
    own, unpacked = (Path(each).with_suffix(".metadata.tsv") for each in (path, uncompressed(path)))
    return own if own.is_file() else next(filter(Path.is_file, [_waiting_words(path, path), unpacked]), None)


def write(vectors: KeyedVectors, path: Path, step: float | None = None) -> None:
    """A .w2s file. With a `step`, numbers are rounded as `save` says, and the zip leaves a few bits of each."""
    with tempfile.TemporaryDirectory(dir=path.parent) as name, zipfile.ZipFile(path, "w") as archive:
        save(vectors, folder := Path(name), step)
        write_json(folder / "format.json", {"w2s vectors": FORMAT})
        for file in sorted(folder.iterdir()):
            entry = zipfile.ZipInfo(file.name)  # with no date, so that the same vectors give the same bytes
            entry.compress_type = zipfile.ZIP_DEFLATED if step or file.suffix == ".json" else zipfile.ZIP_STORED
            with archive.open(entry, "w", force_zip64=True) as target, file.open("rb") as source:
                shutil.copyfileobj(source, target)


def read(path: Path) -> Vectors:
    """The vectors in a .w2s file, unless it is damaged or from a newer release."""
    try:
        with zipfile.ZipFile(path) as archive:
            require_memory(sum(entry.file_size for entry in archive.infolist()) / 2, path.name, "use a larger machine")
            if (version := json.loads(archive.read("format.json"))["w2s vectors"]) > FORMAT:
                raise InputError(f"{path} has format {version}, so it was written by a newer release of the workbook.")
            return load(zipfile.Path(archive))
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, KeyError, TypeError, ValueError, EOFError, FileNotFoundError) as error:
        raise InputError(f"{path} is not a whole .w2s file: {error}.") from None


def save(vectors: KeyedVectors, folder: Path, step: float | None = None) -> None:
    """With a `step`, each number is rounded to a multiple of that share of its row's root mean square."""
    counts, source = counts_and_source(vectors)
    facts = about(vectors) | {"counts": source}
    if isinstance(vectors, LookalikeVectors):
        facts["lookalikes"] = True
    write_json(folder / "words.json", vectors.index_to_key)
    write_json(folder / "about.json", facts)
    np.save(folder / "counts.npy", counts)
    matrix = vectors.vectors
    if isinstance(vectors, SparseVectors):
        sparse.save_npz(folder / "vectors.npz", matrix, compressed=False)
        write_json(folder / "contexts.json", vectors.contexts)
        return
    if step:
        scales = (step * np.sqrt(row_products(matrix, matrix) / vectors.vector_size)).astype(np.float32)
        matrix = np.round(matrix / scales.clip(1e-30)[:, None]).clip(-127, 127).astype(np.int8)
        np.save(folder / "scales.npy", scales)
    np.save(folder / "vectors.npy", matrix)
    if isinstance(vectors, FastTextKeyedVectors):
        np.save(folder / "buckets.npy", vectors.vectors_ngrams)
        write_json(folder / "buckets.json", {"min_n": vectors.min_n, "max_n": vectors.max_n})
    if isinstance(vectors, SubwordVectors):
        np.save(folder / "ngrams.npy", vectors.ngram_vectors)
        write_json(folder / "ngrams.json", {"context": vars(vectors.context), "ngrams": vectors.ngrams})


def load(folder: Path | zipfile.Path) -> Vectors:
    """The vectors that `save` wrote. Names and rows that do not match in number are a ValueError."""

    def names(name: str) -> Any:
        return json.loads((folder / name).read_bytes())

    def array(name: str) -> np.ndarray:
        if isinstance(folder, Path):
            return np.load(folder / name, mmap_mode="c")  # a user's changes stay in their process
        with (folder / name).open("rb") as file:
            return np.lib.format.read_array(file)

    words, counts, facts = names("words.json"), np.array(array("counts.npy")), dict(names("about.json"))
    if (folder / "vectors.npz").exists():
        with (folder / "vectors.npz").open("rb") as file:
            vectors = keyed(words, sparse.load_npz(file), counts, SparseVectors)
        vectors.contexts = names("contexts.json")
        _require_one_each(vectors.contexts, "contexts", vectors.vector_size, "columns")
    elif (folder / "ngrams.json").exists():
        vectors = keyed(words, array("vectors.npy"), counts, SubwordVectors)
        stored = names("ngrams.json")
        vectors.set_ngrams(Subword(**stored["context"]), stored["ngrams"], array("ngrams.npy"))
        _require_one_each(vectors.ngrams, "n-grams", len(vectors.ngram_vectors), "vectors for them")
    else:
        kind = LookalikeVectors if facts.pop("lookalikes", False) else Vectors
        vectors = keyed(words, array("vectors.npy"), counts, kind)
    _require_one_each(words, "words", vectors.vectors.shape[0], "vectors")
    _require_one_each(words, "words", len(counts), "counts")
    if (folder / "scales.npy").exists():
        vectors.vectors *= array("scales.npy")[:, None]
    if (folder / "buckets.json").exists():
        table, buckets = vectors, array("buckets.npy")
        vectors = FastTextVectors(table.vector_size, bucket=len(buckets), **names("buckets.json"))
        vectors.__dict__.update(vars(table), vectors_ngrams=buckets)
    vectors.about = facts
    return vectors


def _require_one_each(names: list[str], kind: str, number: int, of_what: str) -> None:
    """With one name edited out, each later one would get its neighbour's row."""
    if len(names) != number:
        raise ValueError(f"it has {len(names):,} {kind} and {number:,} {of_what}")
