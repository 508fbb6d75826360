"""What a user can say about their files, so that nothing has to be guessed."""

import codecs
from dataclasses import dataclass
from numbers import Integral

from ..machine.errors import InputError


@dataclass(frozen=True)
class Options:
    """The arguments that the loaders share. `load_corpus` describes them."""

    encoding: str | None = None
    column: str | int | None = None
    format: str | None = None
    header: int | None = None  # False if there is none
    sheet: str | int | None = None
    tidy: bool = True

    def __post_init__(self) -> None:
        try:
            codecs.lookup(self.encoding or "utf-8")
        except (LookupError, TypeError):
            raise InputError(f"Unknown encoding {self.encoding!r}: try utf-8, cp1252 or utf-16.") from None
        is_a_row = isinstance(self.header, Integral) and self.header >= 1
        if not (is_a_row or self.header is None or self.header is False):
            raise InputError(f"header is a row's number, counted from 1, or False for none, not {self.header!r}.")

    @property
    def heading(self) -> str:
        """The heading of the column of texts, in lower case."""
        return str(self.column or "text").strip().casefold()
