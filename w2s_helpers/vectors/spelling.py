"""Find the known words that an unseen one may be a misspelling of, or be made of.

A word has some hundreds of candidates, and a large text has thousands of such words, so this is compiled. A word is an
array of code points, and the vocabulary is a table of their 64-bit hashes, so no candidate is ever made a string.
"""

from collections.abc import Sequence

import numpy as np

from ..machine.jobs import compiled

MOST_READINGS = 3
_EASY = 30.0  # how much likelier a swap or a doubled letter is than a wrong letter
_WRONG_VOWEL, _MISSING_LETTER = 10.0, 3.0  # likewise
_COMPOUND = 1.0
_AFFIX_LETTER = 0.15  # for each letter after a known word, and twice over for one before it
_VOWELS = tuple(map(ord, "aeiouy"))
_SHORTEST_PART = 4
_MOST_AFFIX = 5  # letters to either side of a known word, in one such as "unhobbitlike"
_BASE = np.uint64(0x9E3779B97F4A7C15)
_SIEVE_BITS = 1 << 22
_NONE = 0  # in place of a letter

# A place, how many letters are taken out there, two letters that are put in, and how easily the typo is made.
Edit = tuple[int, int, int, int, float]
Table = tuple[np.ndarray, np.ndarray]  # see `hash_table`


def code_points(words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Word `i` is `letters[bounds[i] : bounds[i + 1]]`."""
    letters = np.frombuffer("".join(words).encode("utf-32-le", "surrogatepass"), "<u4").astype(np.int64)
    letters[letters == _NONE] = ord("\ufffd")
    return letters, np.cumsum([0, *map(len, words)], dtype=np.int64)


@compiled
def hash_table(letters: np.ndarray, bounds: np.ndarray) -> Table:
    """Slots of (hash, row + 1), and a sieve with a bit set for each hash.

    Nearly every candidate is no word. The sieve tells that soonest, since it fits in the processor's cache.
    """
    size = 8
    while size < 3 * len(bounds):
        size *= 2
    slots = np.zeros((size, 2), np.uint64)
    sieve = np.zeros(_SIEVE_BITS // 8, np.uint8)
    for row in range(len(bounds) - 1):
        code = _hash(letters, bounds[row], bounds[row + 1])
        slot = _first_slot(code, size)
        while slots[slot, 1] != 0:
            slot = (slot + 1) % size
        slots[slot, 0] = code
        slots[slot, 1] = row + 1
        bit = _first_slot(code, _SIEVE_BITS)
        sieve[bit >> 3] |= 1 << (bit & 7)
    return slots, sieve


@compiled
def readings(
    letters: np.ndarray, bounds: np.ndarray, table: Table, alphabet: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """For each word: the rows of its stand-ins (or -1), their weights, its odds, and whether it is a misspelling.

    The odds are the count of the best stand-in, times how easily that would have turned into the word.
    One typo is tried first, then known parts, and then two easy typos.
    """
    words = len(bounds) - 1
    rows = np.full((words, MOST_READINGS), -1)
    weights = np.zeros((words, MOST_READINGS))
    best_odds = np.zeros(words)
    is_misspelt = np.zeros(words, np.bool_)
    for number in range(words):
        word = letters[bounds[number] : bounds[number + 1]]
        odds = np.zeros(MOST_READINGS)
        _correct(word, _easy_edits(word), table, counts, rows[number], odds)
        if len(word) > 4:  # a shorter one is that near to too many others
            _correct(word, _other_edits(word, alphabet), table, counts, rows[number], odds)
        if rows[number, 0] < 0:
            best_odds[number] = _find_parts(word, table, counts, rows[number], weights[number])
        if rows[number, 0] < 0 and 6 < len(word) < 16:
            for at, taken_out, first, second, _ in _easy_edits(word):
                put_in = np.array([first, second])
                edited = np.concatenate((word[:at], put_in[put_in != _NONE], word[at + taken_out :]))
                _correct(edited, _easy_edits(edited), table, counts, rows[number], odds)
        if odds[0] > 0:
            for place in range(MOST_READINGS):
                weights[number, place] = odds[place] ** 2  # squared, so that a clear winner takes nearly all
            best_odds[number] = odds[0]
            is_misspelt[number] = True
    return rows, weights, best_odds, is_misspelt


@compiled
def _easy_edits(word: np.ndarray) -> list[Edit]:
    """Edits that undo a swap, a letter that is single or double by mistake, or a wrong vowel."""
    edits = []
    for at, letter in enumerate(word):
        edits.append((at, 0, letter, _NONE, _EASY))
        if at + 1 < len(word):
            edits.append((at, 2, word[at + 1], letter, _EASY))
            if word[at + 1] == letter:
                edits.append((at, 1, _NONE, _NONE, _EASY))
        if at > 0 and len(word) > 4 and letter in _VOWELS:
            for vowel in _VOWELS:
                if vowel != letter:
                    edits.append((at, 1, vowel, _NONE, _WRONG_VOWEL))
    return edits


@compiled
def _other_edits(word: np.ndarray, alphabet: np.ndarray) -> list[Edit]:
    """Edits that undo any letter too many, too few or wrong, after the first."""
    edits = [(len(word), 0, letter, _NONE, 1.0) for letter in alphabet]
    for at in range(1, len(word)):
        edits.append((at, 1, _NONE, _NONE, 1.0))
        for letter in alphabet:
            edits.append((at, 0, letter, _NONE, _MISSING_LETTER))
            edits.append((at, 1, letter, _NONE, 1.0))
    return edits


@compiled
def _correct(
    word: np.ndarray, edits: list[Edit], table: Table, counts: np.ndarray, rows: np.ndarray, odds: np.ndarray
) -> None:
    """Offer each edit that makes a known word to `rows` and `odds`, which keep the likeliest."""
    before, after, scales = _partial_hashes(word)
    sieve = table[1]
    for at, taken_out, first, second, ease in edits:
        code = _with_letter(_with_letter(before[at], first), second) * scales[at + taken_out] + after[at + taken_out]
        bit = _first_slot(code, _SIEVE_BITS)
        if sieve[bit >> 3] >> (bit & 7) & 1:
            row = _row(table, code)
            if row >= 0:
                _keep_if_likely(row, ease * counts[row], rows, odds)


@compiled
def _keep_if_likely(row: int, its_odds: float, rows: np.ndarray, odds: np.ndarray) -> None:
    """`rows` are distinct, and in the order of their `odds`."""
    place = len(rows) - 1
    for other in range(len(rows)):
        if rows[other] == row:
            place = other
    if its_odds > odds[place]:
        while place > 0 and odds[place - 1] < its_odds:
            rows[place] = rows[place - 1]
            odds[place] = odds[place - 1]
            place -= 1
        rows[place] = row
        odds[place] = its_odds


@compiled
def _find_parts(word: np.ndarray, table: Table, counts: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> float:
    """Two known words that make it up, or one that makes up most of it, and their odds. Long and common parts win."""
    size = len(word)
    best = -1e9
    odds = 0.0
    for at in range(_SHORTEST_PART, size - _SHORTEST_PART + 1):
        left = _row(table, _hash(word, 0, at))
        right = _row(table, _hash(word, at, size))
        if left >= 0 and right >= 0:
            merit = size - 6 + 0.5 * np.log(max(1, min(counts[left], counts[right])))
            if merit > best:
                best = merit
                rows[0], weights[0] = left, at
                rows[1], weights[1] = right, size - at
                odds = _COMPOUND * min(counts[left], counts[right])
    for start in range(_MOST_AFFIX):
        for end in range(size - _MOST_AFFIX, size + 1):
            if end - start >= max(_SHORTEST_PART, size / 2):
                row = _row(table, _hash(word, start, end))
                merit = end - start - 3 + 0.5 * np.log(max(1, counts[row]))
                if row >= 0 and merit > best:
                    best = merit
                    rows[0], weights[0] = row, end - start
                    rows[1], weights[1] = -1, 0
                    odds = counts[row] * _AFFIX_LETTER ** (2 * start + size - end)
    return odds


@compiled
def _with_letter(code: np.uint64, letter: int) -> np.uint64:
    """A hash reads a word as a number in a large base, so two hashes can be joined without reading either again."""
    return code if letter == _NONE else (code + np.uint64(letter)) * _BASE


@compiled
def _hash(letters: np.ndarray, start: int, end: int) -> np.uint64:
    code = np.uint64(0)
    for at in range(start, end):
        code = _with_letter(code, letters[at])
    return code


@compiled
def _partial_hashes(word: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each place: the hashes of what is before it and after it. The whole has `before * scale + after`."""
    size = len(word)
    before = np.zeros(size + 1, np.uint64)
    after = np.zeros(size + 1, np.uint64)
    scales = np.ones(size + 1, np.uint64)
    for at in range(size):
        before[at + 1] = _with_letter(before[at], word[at])
    for at in range(size - 1, -1, -1):
        scales[at] = scales[at + 1] * _BASE
        after[at] = after[at + 1] + np.uint64(word[at]) * scales[at]
    return before, after, scales


@compiled
def _first_slot(code: np.uint64, slots: int) -> int:
    """Where a hash belongs. If that slot is taken, it is in the next free one. High bits are the well-mixed ones."""
    return int(np.int64(code >> np.uint64(36))) & (slots - 1)


@compiled
def _row(table: Table, code: np.uint64) -> int:
    slots = table[0]
    slot = _first_slot(code, len(slots))
    while slots[slot, 1] != 0 and slots[slot, 0] != code:
        slot = (slot + 1) % len(slots)
    return int(np.int64(slots[slot, 1])) - 1
