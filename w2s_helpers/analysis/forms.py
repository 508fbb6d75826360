"""Tell whether two words are forms of one word, with no sentence to go by and no stored lemmas."""

import functools
import re

from ..corpora import pipelines
from ..downloads import wordnet
from ..errors import MissingDataError

_REGULAR_ENDINGS = [("s", ""), ("es", ""), ("ies", "y"), ("ed", ""), ("ed", "e"), ("ing", ""), ("ing", "e")]
_SHORTEST_STEM = 3


def are_forms(first: str, second: str, pipeline: str) -> bool:
    """Whether they can have the same base form, as mouse and mice or better and best do. Case is ignored."""
    return not _base_forms(first, pipeline).isdisjoint(_base_forms(second, pipeline))


@functools.lru_cache(maxsize=100_000)
def _base_forms(word: str, pipeline: str) -> frozenset[str]:
    """The word itself, and all that it may be an inflection of."""
    word = word.lower()
    bases = _english_bases(word) if pipelines.language(pipeline) == "en" else _lemmas(word, pipeline)
    return frozenset({word, *bases})


def _english_bases(word: str) -> set[str]:
    """By WordNet, which knows the irregular forms. A word that it lacks, such as "selfies", is taken to be regular."""
    word = re.sub("['’]s?$", "", word)
    if bases := {base for part in "nva" for base in wordnet()._morphy(word, part)}:
        return {word, *bases}
    for ending, replacement in _REGULAR_ENDINGS:
        stem = word.removesuffix(ending)
        if stem != word and len(stem) >= _SHORTEST_STEM:
            bases.add(stem + replacement)
            if stem[-1] == stem[-2] and ending in ("ed", "ing"):  # as in "vlogging"
                bases.add(stem[:-1])
    return {word, *bases}


def _lemmas(word: str, pipeline: str) -> set[str]:
    """By spaCy. It also sees the word with a capital, which is how it knows a German noun."""
    nlp = pipelines.annotator(pipeline)
    if not any("lemmatizer" in name for name in nlp.pipe_names):
        raise MissingDataError(
            f"forms=False needs a lemmatiser, and the spaCy pipeline {pipeline!r} of these vectors has none: name one"
            ' that has in vectors.about["pipeline"].'
        )
    return {doc[0].lemma_.lower() for doc in nlp.pipe([word, word.capitalize()]) if len(doc) == 1 and doc[0].lemma_}
