"""A run's checked parameters, and which of them its notebook has used."""

import functools
import os
from pathlib import Path
from typing import Any

from ..corpora.corpus import Corpus
from ..corpora.load import load_corpus
from ..training.recipes import suitable_recipe
from .inputs import reading_options
from .parameters import Parameters, is_unset, resolve

_UNRECORDED = ("out", "scheduler")
_CLASSROOM_TUNED_FROM = 1_500_000  # words; the chapters' prose describes the short training of "tuned"


class Choices:
    """`choices["seed"]` is a value, and enters it in `used`, which goes into the run's record."""

    def __init__(self, given: dict[str, Any], fields: type[Parameters] = Parameters) -> None:
        self.given = given
        self.fields = fields
        self.parameters = resolve(given, fields)
        self.used: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        value = getattr(self.parameters, name)
        if name == "recipe" and not value:
            value = self._suitable_recipe()
        if name not in _UNRECORDED:
            self.used[name] = _without_folders(name, value)
        return value

    def use(self, *names: str) -> dict[str, Any]:
        """The values of several parameters, by name."""
        return {name: self[name] for name in names}

    def is_given(self, name: str) -> bool:
        """Whether the user set it, as against the preset."""
        return not is_unset(self.given.get(name))

    @functools.cached_property
    def corpus(self) -> Corpus:
        """All the text that the parameters ask for."""
        return load_corpus(self.parameters.corpus, self.parameters.words, **reading_options(self.parameters))

    def _suitable_recipe(self) -> str:
        """One for all the samples of the corpus, so that they differ in size alone."""
        is_classroom_text = self.parameters.preset == "classroom" and self.parameters.corpus == Parameters().corpus
        if is_classroom_text and self.corpus.words > _CLASSROOM_TUNED_FROM:
            return "tuned"
        return suitable_recipe("skipgram", self.corpus.words, adapts=False)


def _without_folders(name: str, value: Any) -> Any:
    """Files by name alone, so that a published record holds no one's folders."""
    if isinstance(value, list):
        return [_without_folders(name, item) for item in value]
    if not isinstance(value, str | Path):
        return value
    names_a_file = name in ("corpus", "file", "teacher", "vectors", "benchmarks", "parallel_files")
    path = os.path.expanduser(value)  # noqa: PTH111 (pathlib raises for a text that is too long to be a path)
    if (names_a_file or Path(path).is_absolute()) and os.path.exists(path):  # noqa: PTH110
        return Path(path).resolve().name
    return str(value)
