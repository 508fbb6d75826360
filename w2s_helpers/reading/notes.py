"""Count what was left out or changed, to tell the user once."""

from collections import Counter
from collections.abc import Iterator
from pathlib import PurePath

from ..machine.errors import InputError

_MOST_EXAMPLES = 3


class Notes:
    """Sentences such as "Left out {count} of {examples}", added up over all the files of one call."""

    def __init__(self) -> None:
        self._counts = Counter[str]()
        self._examples: dict[str, list[str]] = {}

    def add(self, sentence: str, count: int = 1, example: str = "") -> None:
        """Nothing is noted for a count of 0."""
        if not count:
            return
        self._counts[sentence] += count
        examples = self._examples.setdefault(sentence, [])
        if example not in examples and len(examples) <= _MOST_EXAMPLES:
            examples.append(example)

    def __iter__(self) -> Iterator[str]:
        for sentence, count in self._counts.items():
            examples = self._examples[sentence]
            if len(examples) > _MOST_EXAMPLES:
                examples = [*examples[:_MOST_EXAMPLES], "and others"]
            yield sentence.replace("{count}", f"{count:,}").replace("{examples}", ", ".join(examples))


class OddRows:
    """Leaves out the few rows of a file that cannot be read. Many of them mean that the file is misunderstood.

    Each row is read inside `with odd:`, and raises an InputError if it is odd.
    """

    _MOST_SHARE = 0.1
    _PATIENCE = 1000  # odd rows, after which the rest of the file is not waited for

    def __init__(self, name: object) -> None:
        self.count = 0
        self._name = PurePath(str(name)).name
        self._rows = 0
        self._first: list[InputError] = []

    def __enter__(self) -> None:
        self._rows += 1

    def __exit__(self, kind: object, error: BaseException | None, _: object) -> bool:
        if not isinstance(error, InputError):
            return False
        self.count += 1
        self._first = [*self._first, error][:_MOST_EXAMPLES]
        if self.count > self._PATIENCE:
            self._require_few()
        return True

    def _require_few(self) -> None:
        if self.count > self._MOST_SHARE * self._rows:
            raise self._first[0]

    def report(self, notes: Notes) -> None:
        """To be called after the last row."""
        self._require_few()
        reasons = " ".join(str(error).rpartition(self._name + ", ")[2] for error in self._first)
        notes.add(f"Left out {{count}} of the {self._rows:,} rows of {self._name}: {{examples}}", self.count, reasons)
