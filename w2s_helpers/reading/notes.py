"""Count what was left out or changed, to tell the user once."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePath
from typing import Any, TypeVar

from ..machine.errors import InputError

T = TypeVar("T")

_MOST_EXAMPLES = 3
_MOST_ODD_SHARE = 0.1
_PATIENCE = 1000  # odd rows, after which the rest of a file is not waited for


class Notes:
    """Sentences such as "Left out {count} of {examples}", added up over all the files of one call."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._examples: defaultdict[str, list[str]] = defaultdict(list)

    def add(self, sentence: str, count: int = 1, example: str = "") -> None:
        if count:
            self._counts[sentence] += count
            examples = self._examples[sentence]
            if example not in examples and len(examples) <= _MOST_EXAMPLES:
                examples.append(example if len(examples) < _MOST_EXAMPLES else "and others")

    def __iter__(self) -> Iterator[str]:
        for sentence, count in self._counts.items():
            yield sentence.replace("{count}", f"{count:,}").replace("{examples}", ", ".join(self._examples[sentence]))


def parse_rows(
    rows: Iterable[tuple], parse: Callable[[Any], T], name: str, notes: Notes, unit: str = "line"
) -> Iterator[T]:
    """Each row begins with its number. The few on which `parse` raises a ValueError are left out.

    Many such rows mean that the file is misunderstood, and it is refused.
    """
    odd: list[str] = []
    total = 0
    for total, row in enumerate(rows, 1):
        try:
            yield parse(row)
        except ValueError as error:
            odd.append(f"{unit} {row[0]}: {error}")
            if len(odd) > max(_PATIENCE, _MOST_ODD_SHARE * total):
                break
    if len(odd) > _MOST_ODD_SHARE * total:
        raise InputError(f"{name}, {odd[0]}")
    sentence = f"Left out {{count}} of the {total:,} rows of {PurePath(name).name}: {{examples}}"
    notes.add(sentence, len(odd), " ".join(odd[:_MOST_EXAMPLES]))
