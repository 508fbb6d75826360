"""Vectors for unseen words, borrowed from the known words that they look like. No table of n-grams is stored."""

import functools
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from os.path import commonprefix

import numpy as np

from .kinds import SpellingVectors

_SHORTEST, _LONGEST, _SHORTEST_PART = 3, 40, 4
_LIKELY = 30  # how much likelier a swap, a doubled letter or a wrong vowel is than another slip
_MOST_REMEMBERED = 50_000
_VOWELS = set("aeiouy")
_MOST_AFFIX = 5  # letters to either side of a known word, in one such as "unhobbitlike"


def _shared(word: str, in_order: list[str]) -> int:
    """The most letters that it has in common with the beginning of any of them."""
    at = bisect(in_order, word)
    return max(len(commonprefix([word, other])) for other in in_order[max(at - 1, 0) : at + 1])


class LookalikeVectors(SpellingVectors):
    """An unseen word is read as a known one in another case, a misspelling, a compound or a derivation."""

    def spell(self, word: str) -> np.ndarray | None:
        if (found := self._guesses.get(word)) is None:
            found = self.lookalikes(word)
            if len(self._guesses) < _MOST_REMEMBERED:
                self._guesses[word] = found
        return np.average(self[list(found)], axis=0, weights=list(found.values())).astype(np.float32) if found else None

    def lookalikes(self, word: str) -> dict[str, float]:
        """The known words that stand in for it, with their weights."""
        word = word.lower()
        if word in self:
            return {word: 1}
        if len(parts := word.replace("_", " ").replace("-", " ").split()) > 1:
            return dict.fromkeys(filter(self.__contains__, parts), 1)
        if not word.isalpha() or not _SHORTEST <= len(word) <= _LONGEST:
            return {}
        return (
            self._corrected(self._slips(word, self._places(word))) or self._parts(word) or self._twice_corrected(word)
        )

    def _count(self, word: str) -> float:
        return float(self.get_vecattr(word, "count"))

    def _corrected(self, slips: Iterator[tuple[str, float]]) -> dict[str, float]:
        known = self.key_to_index
        odds = Counter({other: likelihood * self._count(other) for other, likelihood in slips if other in known})
        return {other: weight**2 for other, weight in odds.most_common(3)}

    @functools.cached_property
    def _guesses(self) -> dict[str, dict[str, float]]:
        return {}

    @functools.cached_property
    def _letters(self) -> list[str]:
        letters = Counter("".join(self.index_to_key[:5000]).lower())
        return [letter for letter, _ in letters.most_common(40) if letter.isalpha()]

    @functools.cached_property
    def _sorted(self) -> tuple[list[str], list[str]]:
        return sorted(self.index_to_key), sorted(word[::-1] for word in self.index_to_key)

    def _places(self, word: str) -> range:
        """Where a slip can be: what comes before it begins a known word, and what comes after it ends one."""
        forwards, backwards = self._sorted
        return range(max(0, len(word) - _shared(word[::-1], backwards) - 2), _shared(word, forwards) + 1)

    def _slips(self, word: str, places: range, likely_only: bool = False) -> Iterator[tuple[str, float]]:
        """Words that one slip could have turned into this one, likelier ones last. A short word may be any of many."""
        for at in filter(None, places) if len(word) > 4 and not likely_only else ():
            left, rest = word[:at], word[at + 1 :]
            yield left + rest, 1
            for letter in self._letters:
                yield left + letter + word[at:], 3
                yield left + letter + rest, 1
        for at in places[: len(word) - places.start]:
            left, letter, rest = word[:at], word[at], word[at + 1 :]
            yield left + rest[:1] + letter + rest[1:], _LIKELY
            yield left + letter + letter + rest, _LIKELY
            if rest[:1] == letter:
                yield left + rest, _LIKELY
            if letter in _VOWELS and at and len(word) > 4:
                yield from ((left + vowel + rest, _LIKELY / 3) for vowel in sorted(_VOWELS))

    def _twice_corrected(self, word: str) -> dict[str, float]:
        once = dict(self._slips(word, range(self._places(word).stop), True)) if 6 < len(word) < 16 else {}
        return self._corrected(slip for other in once for slip in self._slips(other, self._places(other), True))

    def _parts(self, word: str) -> dict[str, float]:
        """Two known words that make it up, or else one that makes up most of it."""
        spans = [(start, end) for start in range(_MOST_AFFIX) for end in range(len(word) - _MOST_AFFIX, len(word) + 1)]
        cuts = range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1)
        readings = [(word[:at], word[at:]) for at in cuts] + [
            (word[start:end],) for start, end in spans if end - start >= max(_SHORTEST_PART, len(word) / 2)
        ]
        known = [parts for parts in readings if all(part in self for part in parts)]

        def merit(parts: tuple[str, ...]) -> float:
            return sum(map(len, parts)) - 3 * len(parts) + 0.5 * min(np.log(self._count(part)) for part in parts)

        return {part: len(part) for part in max(known, key=merit, default=())}
