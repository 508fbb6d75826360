"""One door to every ready-made sentence encoder."""

import os
from pathlib import Path

from ..errors import InputError
from ..user_code import brief
from . import weights
from .base import SentenceEncoder
from .built_in import BuiltInEncoder
from .transformer import Transformer


def load_encoder(source: str | os.PathLike[str] | None = None) -> SentenceEncoder:
    """A scikit-learn transformer of texts, with `similarity` and `save`. It goes wherever a `Composer` goes.

    Without a `source`, it is the English encoder that comes with the workbook, which needs no download and sees
    word order. A `source` is a sentence transformer's name on Hugging Face or its folder, or what `save` wrote.

        encoder = w2s.load_encoder()
        encoder.transform(["A dog barks.", "It rains."])
        encoder.similarity(["The dog chased the cat."], ["The cat was chased by the dog."])
    """
    if source is None:
        return BuiltInEncoder()
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"load_encoder takes a model's name or a folder, not {brief(source)}: for vectors, see Composer."
        )
    folder = Path(source).expanduser()
    if os.path.isfile(folder / "composer.json"):  # noqa: PTH113 (pathlib raises on a long name)
        raise InputError(f"{source} holds a Composer: open it with load_composer.")
    if any(os.path.isfile(folder / name) for name in (weights.ABOUT, *weights.PARTS)):  # noqa: PTH113
        return BuiltInEncoder(folder.resolve())
    return Transformer(source)
