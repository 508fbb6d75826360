"""Cut long texts into passages, so that a search can find the one that matters."""

import re
from collections.abc import Iterator

_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{1,2}[。！？]?|\S+")  # Chinese and Japanese have no spaces
_SENTENCE_END = re.compile(r"""[.!?。！？]["'”’)]*$""")


def passages(text: str, most_words: int) -> Iterator[str]:
    """Stretches of the text as it was written. Each ends with a sentence, if one ends in its second half."""
    words = list(_WORD.finditer(text))
    start = 0
    while start < len(words):
        end = min(start + most_words, len(words))
        if end < len(words):
            candidates = range(end, start + most_words // 2, -1)
            end = next((at for at in candidates if _SENTENCE_END.search(words[at - 1][0][-5:])), end)
        yield text[words[start].start() : words[end - 1].end()]
        start = end
