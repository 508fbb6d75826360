"""Turn passages into sentences of tokens. Corpora and benchmarks share these rules, so their words match."""

import functools
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence

from ..reading.wrapping import cut_point
from . import pipelines

LONGEST_SENTENCE = 1000  # tokens; text without full stops is cut here
LONGEST_PASSAGE = 100_000  # characters given to spaCy at once
LONGEST_TOKEN = 1000  # characters; spaCy's time grows with the square of a run without spaces

_PLAIN = {"‘": "'", "’": "'", "“": '"', "”": '"', "\0": " "}
# Those, and what is dropped: invisible marks, and the half of an emoji that ends a truncated post.
_RETYPED = re.compile("[‘’“”\0\ufeff\u200b\xad\ud800-\udfff]")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_LONG_RUN = re.compile(rf"(?<!\S)\S{{{LONGEST_TOKEN + 1},}}")
_UNSPACED_ENDS = "。！？"
_PART_OF_A_RUN = re.compile(rf".{{1,{LONGEST_TOKEN - 1}}}[{_UNSPACED_ENDS}]|.{{1,{LONGEST_TOKEN}}}")


def normalise(text: str) -> str:
    """One spelling for what only differs in how it was typed: quotes, accents and white space."""
    return " ".join((text if text.isascii() and "\0" not in text else _plain(text)).split())


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", _RETYPED.sub(lambda found: _PLAIN.get(found[0], ""), text))


def lower_turkic(word: str) -> str:
    """Turkish and Azeri have an I with a dot and one without, in both cases."""
    return word.replace("İ", "i").replace("I", "ı").lower()


def lower_for(pipeline: str) -> Callable[[str], str]:
    return lower_turkic if pipelines.language(pipeline) in ("tr", "az") else str.lower


def is_word(token: str) -> bool:
    """Punctuation stays in a corpus for the parser, but is neither counted nor given a vector."""
    return token.isalnum() or _LETTER_OR_DIGIT.search(token) is not None


def is_lettered(token: str) -> bool:
    """As `isalpha`, which is false for most words of Hindi or Thai, whose vowels are marks."""
    return token.isalpha() or (is_word(token) and all(unicodedata.category(each)[0] in "LM" for each in token))


def likely_spaces(tokens: Sequence[str]) -> list[bool]:
    """For tokens that came without their text: whether a space followed each."""
    return [is_word(following) for following in tokens[1:]] + [False]


def pieces(text: str) -> Iterator[str]:
    """Normalised text in lengths that spaCy handles quickly."""
    text = normalise(text)
    start = 0
    while start < len(text):
        piece = text[start : start + LONGEST_PASSAGE]
        if start + len(piece) < len(text):
            piece = piece[: cut_point(piece)]
        start += len(piece)
        half = LONGEST_TOKEN // 2  # a long run covers one of these stretches, which are far quicker to look at
        if any(" " not in piece[at : at + half] for at in range(0, len(piece) - half, half)):
            piece = _LONG_RUN.sub(_broken_up, piece)
        yield piece.strip()


def _broken_up(run: re.Match[str]) -> str:
    return " ".join(_PART_OF_A_RUN.findall(run[0]))


def has_long_unspaced_sentences(text: str) -> bool:
    """Whether `pieces` would break a long run of Chinese or Japanese between its sentences."""
    return len(text) > LONGEST_TOKEN and any(re.search(f"[{_UNSPACED_ENDS}]", run) for run in _LONG_RUN.findall(text))


@functools.lru_cache(maxsize=100_000)  # a benchmark's sentences are asked for once per model
def tokens_of(text: str, pipeline: str) -> tuple[str, ...]:
    """The tokens of a short text, as a corpus would hold them."""
    return tuple(token.text for piece in pieces(text) for token in pipelines.tokenizer(pipeline).tokenizer(piece))
