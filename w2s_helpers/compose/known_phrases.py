"""Find in a text the phrases, such as hot_dog, that were single words in the corpus of some vectors."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from gensim.models import KeyedVectors

from ..corpora.tokens import is_word
from ..vectors.provenance import phrases_among, provenance
from ..vectors.remembered import per_vocabulary


class Phrases(NamedTuple):
    whole: frozenset[str]
    firsts: frozenset[str]  # the words that begin one, in lower case
    seconds: frozenset[str]  # and those that come next
    longest: int  # in words

    def found_in(self, types: list[str], ids: np.ndarray, breaks: np.ndarray) -> Iterator[tuple[int, int, str]]:
        """The start, end and spelling of each phrase among the words `ids`. None runs across a rise in `breaks`.

        As in a corpus, the longest phrase at the earliest place wins.
        """
        lowered = [word.lower() for word in types]
        may_begin = np.array([word in self.firsts for word in lowered], bool)[ids]
        may_follow = np.array([word in self.seconds for word in lowered], bool)[ids]
        free_from = 0
        for start in np.flatnonzero(may_begin[:-1] & may_follow[1:]).tolist():
            if start < free_from:
                continue
            for end in range(min(start + self.longest, len(ids)), start + 1, -1):
                joined = "_".join(types[word] for word in ids[start:end].tolist())
                if breaks[end - 1] == breaks[start] and (joined in self.whole or joined.lower() in self.whole):
                    yield start, end, joined
                    free_from = end
                    break


@per_vocabulary
def phrases_of(vectors: KeyedVectors) -> Phrases | None:
    """Those that their training recorded, or else the words of their vocabulary that have underscores."""
    whole = provenance(vectors).phrases or phrases_among(vectors.index_to_key)
    firsts, seconds, longest = set(), set(), 0
    for phrase in whole:
        words = phrase.lower().split("_")
        if len(words) > 1 and all(map(is_word, words)):
            firsts.add(words[0])
            seconds.add(words[1])
            longest = max(longest, len(words))
    return Phrases(frozenset(whole), frozenset(firsts), frozenset(seconds), longest) if longest else None
