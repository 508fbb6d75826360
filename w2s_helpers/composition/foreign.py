"""Notice texts in another language than the one that a model knows. Such texts get vectors, and those are noise."""

import functools
import importlib.util
import re
import runpy
from collections import Counter
from collections.abc import Sequence, Set
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors

from ..machine.errors import warn
from ..vectors.frequency import word_counts
from ..vectors.kinds import per_vocabulary

_COMMON_WORDS = 3000
_FEWEST_COMMON_WORDS = 500  # a smaller vocabulary is a toy, and lacks most of its own language too
_TEXTS_TO_READ = 200
_CHARACTERS_TO_READ = 500  # of each text
# Prose has about three quarters of its words among the common ones of its own language.
_FAMILIAR_SHARE = 0.5
_STOP_WORD_SHARE = 0.15
_FEWEST_STOP_WORDS = 2  # different ones, since a name may be one by chance
# For a language that has no list of stop words: so much prose, with so few familiar words.
_MANY_WORDS = 100
_WORDS_IN_PROSE = 6
_LEAST_FAMILIAR_SHARE = 0.25
# Not `\w`, which would cut Hindi at every vowel sign.
_WORD = re.compile(r"[^\W\d_][^\s!-@\[-`{-¿\u0964\u2000-\u206f\u3000-\u303f\uff01-\uff20]*")


@per_vocabulary
def common_words(vectors: KeyedVectors) -> frozenset[str]:
    """Their commonest words, in lower case. Vectors that do not know which those are give all of theirs."""
    if len(vectors) < _FEWEST_COMMON_WORDS:
        return frozenset()
    counts = word_counts(vectors)
    least = np.sort(counts)[-_COMMON_WORDS:].min()
    return frozenset(str(vectors.index_to_key[row]).lower() for row in np.flatnonzero(counts >= least))


def _sample(texts: Sequence[str | Sequence[str]]) -> list[str]:
    """The beginnings of a few texts from all over the list. Lists of words are joined."""
    chosen = texts[:: len(texts) // _TEXTS_TO_READ + 1]
    return [(text if isinstance(text, str) else " ".join(map(str, text)))[:_CHARACTERS_TO_READ] for text in chosen]


def warn_if_foreign(texts: Sequence[str | Sequence[str]], common: Set[str], reader: str, language: str = "en") -> bool:
    """Warn if a sample of the `texts` is not in the language whose `common` words are given, and say whether it did.

    `reader` names the model in the message. `language` is the code of the language that it is meant for.
    """
    signs = foreign_words(texts, common, language)
    if signs:
        warn(
            f"Texts with words such as {', '.join(map(repr, signs))} seem to be in another language than that of"
            f" {reader}, so the results mean little: use vectors or an encoder for their language."
        )
    return bool(signs)


def foreign_words(texts: Sequence[str | Sequence[str]], common: Set[str], language: str = "en") -> list[str]:
    """A few words that show the texts to be in another language, or none.

    Unfamiliar words alone prove little, for they may be names or jargon. They must also be in another script, or
    include the little words of another language, or make up nearly all of a good deal of prose.
    """
    if not common:
        return []
    sample = _sample(texts)
    words = _WORD.findall(" ".join(sample).lower())
    unfamiliar = Counter(word for word in words if word not in common)

    alphabet = set("".join(common))
    in_other_script = Counter({word: count for word, count in unfamiliar.items() if alphabet.isdisjoint(word)})
    if len("".join(in_other_script.elements())) > len("".join(words)) / 2:
        return _commonest(in_other_script)

    familiar_share = 1 - unfamiliar.total() / max(len(words), 1)
    if familiar_share >= _FAMILIAR_SHARE:
        return []
    little_words = _foreign_stop_words(unfamiliar, language)
    if len(little_words) >= _FEWEST_STOP_WORDS and little_words.total() >= _STOP_WORD_SHARE * len(words):
        return _commonest(little_words)

    is_prose = len(words) >= max(_MANY_WORDS, _WORDS_IN_PROSE * len(sample))
    is_spaced = sum(map(str.isascii, words)) > len(words) / 2  # in Chinese, each of our "words" is a clause
    is_varied = len(unfamiliar) >= _MANY_WORDS / 2  # and not one odd sentence many times
    if is_prose and is_spaced and is_varied and familiar_share < _LEAST_FAMILIAR_SHARE:
        return _commonest(unfamiliar)
    return []


def _commonest(words: Counter[str]) -> list[str]:
    return [word[:20] for word, _ in words.most_common(3)]


def _foreign_stop_words(words: Counter[str], language: str) -> Counter[str]:
    """Those of the `words` that are stop words in the one other language that explains most of them."""
    candidates = {word for word in words if len(word) > 1 or not word.isascii()}  # some lists hold the alphabet
    candidates -= stop_words().get(language, frozenset())
    found = [Counter({word: words[word] for word in sorted(candidates & each)}) for each in stop_words().values()]
    return max(found, key=Counter.total)


@functools.cache
def stop_words() -> dict[str, frozenset[str]]:
    """spaCy's lists, by language. Importing its seventy languages would take seconds, so only the lists are run."""
    spacy = importlib.util.find_spec("spacy")
    assert spacy and spacy.origin
    files = sorted(Path(spacy.origin).parent.glob("lang/*/stop_words.py"))
    return {file.parent.name: frozenset(runpy.run_path(str(file))["STOP_WORDS"]) for file in files}
