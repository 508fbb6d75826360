"""The one way to run a sentence transformer, for `load_encoder`, `distil` and the detectors."""

import functools
import os
import shutil
from pathlib import Path

import numpy as np

from ..machine import cache
from ..machine.errors import warn
from ..machine.progress import progress
from .encoder_base import SentenceEncoder, replacing
from .hub import open_repository
from .model_files import ORIGIN, ModelFiles, digests, model_files
from .runtimes import Advance, OnnxRuntime, TorchRuntime

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


class Transformer(SentenceEncoder):
    """A pretrained sentence transformer. Its rows are those that sentence-transformers gives.

    `name` is a model on Hugging Face, which is downloaded once, or a folder. A BERT, and any model with an ONNX
    file, runs on ONNX Runtime; any other needs `pip install sentence-transformers`. Tokens are pooled as the model's
    settings say, and by their mean if it has none.

        Transformer("sentence-transformers/all-MiniLM-L6-v2").similarity(["A dog barks."], ["A puppy yelps."])
    """

    def __init__(self, name: str | os.PathLike[str] = MINILM) -> None:
        self.name = name
        files = self._files()  # so that a wrong name is refused now
        if files.is_onnx:
            _runtime(files, False)

    @property
    def language(self) -> str | None:
        """The code "en" for a model that is known to be English only."""
        return self._files().settings.language

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Copy the model's files to `folder`, from which `load_encoder` reads it with no network.

        encoder.save("my-transformer")
        """
        files, folder = self._files(), Path(folder).expanduser().resolve()
        saved = cache.read_json(folder / ORIGIN).get("files", []) if (folder / ORIGIN).is_file() else []
        with replacing(folder, {ORIGIN, *saved}) as new:
            for name, path in files.paths:
                (new / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, new / name)
            cache.write_json(new / ORIGIN, {"format": 1, **self._origin(), "files": list(digests(files))})

    def _files(self) -> ModelFiles:
        return model_files(open_repository(self.name))

    def _encode(self, texts: list[str]) -> np.ndarray:
        with progress("Running the transformer", total=len(set(texts))) as bar:
            return self._run(texts, bar.update)

    def _run(self, texts: list[str], advance: Advance, roughly: bool = False) -> np.ndarray:
        """Each text once, for in eight bits a row depends a little on the others of its batch.

        `roughly` allows eight bits even where the model has no such file: twice as quick, at a cosine of .99.
        """
        files = self._files()
        eight_bits = roughly and not (files.is_onnx or files.needs_torch)
        row_of: dict[str, int] = {}
        rows = [row_of.setdefault(text, len(row_of)) for text in texts]
        return _runtime(files, eight_bits).encode(list(row_of), advance)[rows]

    def _fingerprint(self) -> str:
        return cache.key("transformer", digests(self._files()))

    def _origin(self) -> dict[str, str | None]:
        """Which weights are run: their repository or folder, its revision, their file and its SHA-256."""
        files = self._files()
        origin = {"source": files.source, "revision": files.revision}
        origin |= {"file": files.network, "sha256": digests(files)[files.network]}
        saved = cache.read_json(files.path(ORIGIN)) if ORIGIN in dict(files.paths) else {}
        if saved.get("sha256") == origin["sha256"]:
            return {fact: saved.get(fact) for fact in origin}
        return origin


@functools.lru_cache(maxsize=2)
def _runtime(files: ModelFiles, eight_bits: bool) -> OnnxRuntime | TorchRuntime:
    """Kept outside the encoder, so that its clones share one and it can be pickled."""
    if names := files.settings.unused_prompts:
        warn(
            f"The transformer {files.source} has prompts ({', '.join(names)}) but names none as its default, so none is"
            " used: write the one that you want before each text."
        )
    return TorchRuntime(files) if files.needs_torch else OnnxRuntime(files, eight_bits)
