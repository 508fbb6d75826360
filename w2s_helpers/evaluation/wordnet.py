"""What WordNet says of two words."""

import functools
from typing import Any

from ..machine.downloads import wordnet

RELATIONS = ["inflection", "synonym", "antonym", "hypernym", "meronym", "co-hyponym"]


def lemma(word: str, part_of_speech: str) -> str:
    # `morphy` answers "saw" for "saw" and "men" for "men". The form with most senses is usually the one meant.
    forms = wordnet()._morphy(word, part_of_speech) or [word]
    return max(forms, key=lambda form: len(wordnet().lemmas(form, part_of_speech)))


@functools.cache
def _relatives(word: str) -> dict[str, set[Any]]:
    senses = set(wordnet().synsets(word))
    forms = {form for part in "nvar" for form in wordnet()._morphy(word.lower(), part)} | {word.lower()}
    parents = {parent for sense in senses for parent in sense.hypernyms() + sense.instance_hypernyms()}
    own = [entry for sense in senses for entry in sense.lemmas() if entry.name().lower() in forms]
    return {
        "forms": forms,
        "senses": senses,
        "opposites": {opposite.name().lower() for entry in own for opposite in entry.antonyms()},
        "parents": parents,
        "parts": {
            part
            for sense in senses
            for part in sense.part_meronyms() + sense.member_meronyms() + sense.substance_meronyms()
        },
    }


def relation(first: str, second: str) -> str | None:
    """The first of RELATIONS that holds between any senses of two words, in either direction."""
    a, b = _relatives(first), _relatives(second)
    holds = {
        "inflection": a["forms"] & b["forms"],
        "synonym": a["senses"] & b["senses"],
        "antonym": a["opposites"] & b["forms"] or b["opposites"] & a["forms"],
        "hypernym": a["parents"] & b["senses"] or b["parents"] & a["senses"],
        "co-hyponym": a["parents"] & b["parents"],
        "meronym": a["parts"] & b["senses"] or b["parts"] & a["senses"],
    }
    return next((name for name in RELATIONS if holds[name]), None)
