"""Write vectors for other tools."""

import os
import re
import tempfile
from pathlib import Path

import numpy as np
import smart_open
from gensim.models import KeyedVectors
from scipy import sparse

from ..errors import InputError, choose, warn
from ..reading.opening import uncompressed
from . import archive
from .deriving import derive
from .frequency import word_counts
from .lookup import can_spell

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
    write = choose("format", format, {"text": _text, "binary": _binary, "projector": _projector, "w2s": archive.write})
    if format != "w2s" and path.suffix.lower() in (".zip", ".tar", ".tgz"):
        raise InputError(f"Vectors are not written as {path.suffix}: to compress them, end the name in .gz.")
    if format != "w2s":
        vectors = _plain(vectors, path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:  # so that a failure leaves an older file whole
        write(vectors, Path(folder, path.name))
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
