"""How the built-in encoder splits text. It needs no spaCy, and its weights were learned on just these tokens."""

import re
from collections.abc import Iterator

from ..corpora.tokens import pieces

UNKNOWN, NUMBER = "<unknown>", "<number>"  # the rows that stand in for tokens that have none
LONGEST_PASSAGE = 64  # tokens that the network reads together
_SENTENCE_ENDS = {".", "!", "?"}

_NEGATED = "do|does|did|is|are|was|were|ca|wo|could|would|should|has|have|had|ai|need|must"
_NEGATION = re.compile(rf"\b({_NEGATED})n'?t\b|\b(can)not\b", re.IGNORECASE)
_IN_FULL = {"ca": "can", "wo": "will", "ai": "is"}
_TOKEN = re.compile(r"\d+(?:[.,:]\d+)+|[^\W_]+|(?<=\w)'(?:s|re|ve|ll|d|m)\b|[^\s_]")


def tokens_of(text: str) -> list[str]:
    """Words, numbers and single signs. "Can't", "cant" and "cannot" are all "can not"."""
    return _TOKEN.findall(_NEGATION.sub(_spelled_out, text))


def _spelled_out(negation: re.Match[str]) -> str:
    verb = negation[1] or negation[2]
    return f"{_IN_FULL.get(verb.lower(), verb)} not"


def passages(text: str) -> Iterator[list[str]]:
    """A text's tokens in lower case, in runs that end with a sentence where they can."""
    for piece in pieces(text):
        tokens = tokens_of(piece.lower())
        start = 0
        while len(tokens) - start > LONGEST_PASSAGE:
            limit = start + LONGEST_PASSAGE
            end = next((at for at in range(limit, start, -1) if tokens[at - 1] in _SENTENCE_ENDS), limit)
            yield tokens[start:end]
            start = end
        if start < len(tokens):
            yield tokens[start:]
