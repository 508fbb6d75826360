"""Write vectors for other tools.

Vectors whole, in one file: a zip of the files of a cache entry, which ends in .w2s and holds no pickle.

Vectors as a folder: arrays as npy, which can be memory-mapped, and names as JSON.
"""

import json
import os
import re
import shutil
import tempfile
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import smart_open
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors
from scipy import sparse

from ..contexts.window import Subword
from ..machine.cache import write_json
from ..machine.errors import InputError, choose, warn
from ..machine.jobs import require_memory
from ..reading.opening import uncompressed
from .frequency import counts_and_source, word_counts
from .kinds import SparseVectors, SubwordVectors, keyed, with_buckets
from .lookup import can_spell, derive, row_products
from .provenance import about
from .unseen_words import LookalikeVectors


def save(vectors: KeyedVectors, folder: Path, step: float | None = None) -> None:
    """With a `step`, each number is rounded to a multiple of that share of its row's root mean square."""
    counts, source = counts_and_source(vectors)
    facts = about(vectors) | {"counts": source}
    if isinstance(vectors, LookalikeVectors):
        facts["lookalikes"] = True
    write_json(folder / "words.json", vectors.index_to_key)
    write_json(folder / "about.json", facts)
    np.save(folder / "counts.npy", counts)
    if isinstance(vectors, SparseVectors):
        sparse.save_npz(folder / "vectors.npz", vectors.vectors, compressed=False)
        write_json(folder / "contexts.json", vectors.contexts)
        return
    if step:
        mean_squares = row_products(vectors.vectors, vectors.vectors) / vectors.vector_size
        scales = (step * np.sqrt(mean_squares)).astype(np.float32)
        multiples = np.round(vectors.vectors / scales.clip(1e-30)[:, None])
        np.save(folder / "scales.npy", scales)
        np.save(folder / "vectors.npy", multiples.clip(-127, 127).astype(np.int8))
    else:
        np.save(folder / "vectors.npy", vectors.vectors)
    if isinstance(vectors, FastTextKeyedVectors):
        np.save(folder / "buckets.npy", vectors.vectors_ngrams)
        write_json(folder / "buckets.json", {"min_n": vectors.min_n, "max_n": vectors.max_n})
    if isinstance(vectors, SubwordVectors):
        np.save(folder / "ngrams.npy", vectors.ngram_vectors)
        write_json(folder / "ngrams.json", {"context": vars(vectors.context), "ngrams": vectors.ngrams})


def load(folder: Path | zipfile.Path) -> KeyedVectors:
    """The vectors that `save` wrote. Names and rows that do not match in number are a ValueError."""

    def names(name: str) -> Any:
        return json.loads((folder / name).read_bytes())

    def array(name: str) -> np.ndarray:
        if isinstance(folder, Path):
            return np.load(folder / name, mmap_mode="c")  # a user's changes stay in their process
        with (folder / name).open("rb") as file:
            return np.lib.format.read_array(file)

    words = names("words.json")
    counts = np.array(array("counts.npy"))
    facts = dict(names("about.json"))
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
        kind = LookalikeVectors if facts.pop("lookalikes", False) else KeyedVectors
        vectors = keyed(words, array("vectors.npy"), counts, kind)
    _require_one_each(words, "words", vectors.vectors.shape[0], "vectors")
    _require_one_each(words, "words", len(counts), "counts")
    if (folder / "scales.npy").exists():
        vectors.vectors *= array("scales.npy")[:, None]
    if (folder / "buckets.json").exists():
        vectors = with_buckets(vectors, array("buckets.npy"), **names("buckets.json"))
    vectors.about = facts
    return vectors


def _require_one_each(names: list[str], kind: str, number: int, of_what: str) -> None:
    """With one name edited out, each later one would get its neighbour's row."""
    if len(names) != number:
        raise ValueError(f"it has {len(names):,} {kind} and {number:,} {of_what}")


FORMAT = 1


def write(vectors: KeyedVectors, path: Path, step: float | None = None) -> None:
    """With a `step`, numbers are rounded as `store.save` says, and the zip's own coding leaves a few bits of each."""
    with tempfile.TemporaryDirectory(dir=path.parent) as name, zipfile.ZipFile(path, "w") as archive:
        save(vectors, folder := Path(name), step)
        write_json(folder / "format.json", {"w2s vectors": FORMAT})
        for file in sorted(folder.iterdir()):
            entry = zipfile.ZipInfo(file.name)  # with no date, so that the same vectors give the same bytes
            entry.compress_type = zipfile.ZIP_DEFLATED if step or file.suffix == ".json" else zipfile.ZIP_STORED
            with archive.open(entry, "w", force_zip64=True) as target, file.open("rb") as source:
                shutil.copyfileobj(source, target)


def is_archive(path: Path) -> bool:
    """By its name, or else by what it holds."""
    if path.suffix.lower() == ".w2s":
        return True
    if not zipfile.is_zipfile(path):
        return False
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return "format.json" in archive.namelist()
    return False


def read(path: Path) -> KeyedVectors:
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


_BY_SUFFIX = {".w2s": "w2s", ".bin": "binary", ".tsv": "projector"}


def save_vectors(vectors: KeyedVectors, path: str | os.PathLike[str], format: str | None = None) -> None:
    """Write vectors to a file that `load_vectors` reads back.

    Args:
        vectors: any KeyedVectors.
        path: its ending chooses the format, and a further .gz, .bz2 or .xz compresses.
        format: overrides the ending. "w2s" (.w2s) is our own, which alone keeps counts, subwords and `about`.
            "binary" (.bin) is word2vec's. "projector" (.tsv) is TensorBoard's, with the words in a second file that
            ends in .metadata.tsv. "text" (any other ending) is word2vec's too, which `spacy init vectors` takes.

    Example:
        save_vectors(load_vectors("wiki", limit=1000), "common.txt.gz")
    """
    if not isinstance(vectors, KeyedVectors):
        raise InputError(f"save_vectors takes word vectors and then a path, not a {type(vectors).__name__}.")
    path = Path(path).expanduser()
    if path.is_dir():
        raise InputError(f"{path} is a folder: give the name of a file.")
    format = format or _BY_SUFFIX.get(uncompressed(path).suffix.lower(), "text")
    writer = choose("format", format, {"text": _text, "binary": _binary, "projector": _projector, "w2s": write})
    if format != "w2s" and path.suffix.lower() in (".zip", ".tar", ".tgz"):
        raise InputError(f"Vectors are not written as {path.suffix}: to compress them, end the name in .gz.")
    if format != "w2s":
        vectors = _plain(vectors, path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:  # so that a failure leaves an older file whole
        writer(vectors, Path(folder, path.name))
        for written in Path(folder).iterdir():
            written.replace(path.with_name(written.name))


def _plain(vectors: KeyedVectors, path: Path) -> KeyedVectors:
    """As other tools' formats can hold them."""
    if sparse.issparse(vectors.vectors):
        raise InputError("Sparse counts are too wide to write out: train with a reduction or with max_contexts.")
    if can_spell(vectors):
        warn(f"{path.name} cannot hold n-grams, so unseen words will have no vectors: save a .w2s file for that.")
    # They end a word at its first space.
    words = [re.sub(r"[ \t\r\n]", "_", str(word)) for word in vectors.index_to_key]
    if len(set(words)) < len(words):
        raise InputError("Two words differ only by a space and an underscore, and a file cannot tell them apart.")
    if words != list(map(str, vectors.index_to_key)):
        warn("Spaces inside words were written as underscores.")
    return derive(vectors, vectors.vectors, words, word_counts(vectors), kind=KeyedVectors)


def _text(vectors: KeyedVectors, path: Path) -> None:
    vectors.save_word2vec_format(str(path))


def _binary(vectors: KeyedVectors, path: Path) -> None:
    vectors.save_word2vec_format(str(path), binary=True)


def _projector(vectors: KeyedVectors, path: Path) -> None:
    with smart_open.open(path, "wb") as file:
        np.savetxt(file, vectors.vectors, fmt="%.9g", delimiter="\t")
    # With a single column, the projector wants no header.
    path.with_suffix(".metadata.tsv").write_text("".join(f"{word}\n" for word in vectors.index_to_key), "utf-8")
