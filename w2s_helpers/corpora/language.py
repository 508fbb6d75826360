"""Which texts are in another language than a model's. Such texts get parses and vectors, and those are noise."""

import functools
import importlib.util
import re
import runpy
import unicodedata
from collections import Counter
from collections.abc import Sequence, Set
from pathlib import Path

from ..machine.downloads import nltk_corpus
from ..machine.errors import brief, warn

Text = str | Sequence[str]

_CHARACTERS_TO_READ = 300  # of each text
_LONGEST_PARTICLE = 3  # letters; names hold stop words too, as in "van der Rohe"
_WORDS_IN_PROSE = 12
# Letters between spaces or punctuation, and so no part of a code or an address. `\w` would cut Hindi at its vowels.
_WORD = re.compile(r"""(?<![^\s"(¿¡«„“])[^\W\d_][^\s!-&(-@\[-`{-¿“”…]*+(?![\d_@/]|[.:]\S)""")


def warn_if_foreign(texts: Sequence[Text], reader: str, language: str = "en", common: Set[str] = frozenset()) -> bool:
    """Count the `foreign_rows` in a warning, and say whether there were any. `reader` names the model."""
    rows = foreign_rows(texts, language, common)
    if rows:
        warn(
            f"{len(rows):,} of {len(texts):,} texts, such as {brief(_beginning(texts[rows[0]]))}, seem to be in another"
            f" language than that of {reader}, so their results mean little: use a model for their language."
        )
    return bool(rows)


def foreign_rows(texts: Sequence[Text], language: str = "en", common: Set[str] = frozenset()) -> list[int]:
    """The positions of the texts that are not in a language, given as a code. A text too short to tell passes.

    `common` are the commonest words of the model, in lower case. They count as words of the language.
    """
    familiar, scripts = _known(language, frozenset(common))
    if not familiar:
        return []
    rows = []
    for row, text in enumerate(map(_beginning, texts)):
        runs = text.lower().split()
        if sum(map(familiar.__contains__, runs)) > 2 + len(runs) / 5:  # most texts need no closer look
            continue
        if _in_other_script(text, scripts) or _in_other_words(text, familiar, language):
            rows.append(row)
    if rows and language == "en" and not common:  # headlines have few stop words, and are English all the same
        return [rows[at] for at in foreign_rows([texts[row] for row in rows], language, _common_english())]
    return rows


def _beginning(text: Text) -> str:
    return (text if isinstance(text, str) else " ".join(map(str, text)))[:_CHARACTERS_TO_READ]


@functools.lru_cache(maxsize=8)
def _known(language: str, common: frozenset[str]) -> tuple[frozenset[str], set[str]]:
    """The words and the scripts of a language. Names and codes are in Latin letters everywhere."""
    own = stop_words(language)
    if len(own & common) > len(own) / 2:  # the model is of this language, so its "el" and "de" come from names
        common = frozenset(word for word in common if len(word) > 2)
    familiar = own | common
    return familiar, {"LATIN", *(_script(word[0]) for word in familiar if len(word) > 1)}


def _script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]


def _in_other_script(text: str, scripts: set[str]) -> bool:
    letters = [] if text.isascii() else list(filter(str.isalpha, text))
    return sum(_script(letter) not in scripts for letter in letters) > max(len(letters) / 2, 3)


def _in_other_words(text: str, familiar: frozenset[str], language: str) -> bool:
    """Unfamiliar words alone prove little, for they may be jargon. Another language's stop words prove more."""
    written = _WORD.findall(text.lower() if text.isupper() else text)
    if not any(word.islower() and len(word) > _LONGEST_PARTICLE and word not in familiar for word in written):
        return False
    words = [written[0].lower(), *filter(str.islower, written[1:])]  # without the names
    ours = [word for word in words if word in familiar]
    if len(ours) > len(words) / 2:
        return False
    if language == "en" and len(set(words)) >= _WORDS_IN_PROSE:  # many languages have no list of stop words
        longer = [word for word in ours if len(word) > 2]  # a very short word is often familiar by chance
        if len(ours) < len(words) / 3 and len(longer) < len(words) / 10:
            return True
    likeliest = max(_all_stop_words(), key=lambda listed: len(listed.intersection(words)))
    theirs = [word for word in words if word in likeliest]
    signs = {word for word in theirs if len(word) > 1} - stop_words(language)
    if signs and language == "en":  # which has no accents but in names
        signs |= {word for word in written if word.islower() and not word.replace("’", "").isascii()} - familiar
    fewest = 3 if text.isupper() else 2  # in capitals, names cannot be told from words
    return len(signs) >= fewest and not signs <= familiar and max(len(theirs), len(signs)) > len(ours)


@functools.cache
def stop_words(language: str) -> frozenset[str]:
    """spaCy's list, if it has one. Importing spaCy and its languages would take seconds, so only the list is run."""
    file = _stop_word_files().get(language)
    return frozenset(runpy.run_path(str(file))["STOP_WORDS"] if file else ())


@functools.cache
def _all_stop_words() -> list[frozenset[str]]:
    return list(map(stop_words, _stop_word_files()))


@functools.cache
def _stop_word_files() -> dict[str, Path]:
    spacy = importlib.util.find_spec("spacy")
    assert spacy and spacy.origin
    return {file.parent.name: file for file in sorted(Path(spacy.origin).parent.glob("lang/*/stop_words.py"))}


@functools.cache
def _common_english() -> frozenset[str]:
    counts = Counter(token.rpartition("/")[0] for token in nltk_corpus("brown").raw().lower().split())
    return frozenset(word for word, count in counts.items() if count >= 10)
