"""What WordNet says of two words, and benchmarks built from it with a fixed seed.

The benchmarks use only words that are common in Brown, so that a small corpus covers most of their items.
"""

import functools
import random
from collections import Counter
from typing import Any

import pandas as pd

from ..corpora.builtin import brown_tagged
from ..machine.downloads import nltk_corpus, wordnet

RELATIONS = ["inflection", "synonym", "antonym", "hypernym", "meronym", "co-hyponym"]
_CATEGORIES = "animal body food person time feeling location substance plant possession".split()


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


@functools.cache
def _common_words() -> dict[str, Any]:
    """Words that Brown has ten times or more, each with its first sense in its usual part of speech."""
    tagged, stop = Counter(brown_tagged()), set(nltk_corpus("stopwords").words("english"))
    parts, senses = {"nn": "n", "vb": "v", "jj": "a"}, {}
    for (word, tag), count in tagged.most_common():
        usable = count >= 10 and tag in parts and word.isalpha() and word.islower() and len(word) > 2
        if usable and word not in stop and word not in senses and (entries := wordnet().lemmas(word, parts[tag])):
            senses[word] = entries[0].synset()
    return dict(sorted(senses.items()))


def _part(sense: Any) -> str:
    return {"n": "nouns", "v": "verbs"}.get(sense.pos(), "adjectives")


def _related_pairs(wanted: str) -> list[tuple[str, str, str]]:
    """(word, relative, part of speech), where the relation holds of the word's first sense."""
    common, pairs = _common_words(), set()
    for word, sense in common.items():
        relatives = {
            "synonym": sense.lemmas(),
            "antonym": [opposite for entry in sense.lemmas() if entry.name() == word for opposite in entry.antonyms()],
            "co-hyponym": [
                entry
                for parent in (sense.hypernyms() if wanted == "co-hyponym" else ())
                for sibling in parent.hyponyms()
                for entry in sibling.lemmas()
                if entry.name() in common and common[entry.name()] == sibling
            ],
        }[wanted]
        for other in (entry.name() for entry in relatives):
            if other in common and _part(common[other]) == _part(sense) and relation(word, other) == wanted:
                pairs.add((min(word, other), max(word, other), _part(sense)))
    return sorted(pairs)


def _questions(stems: list[tuple[str, str, str]], options: int) -> pd.DataFrame:
    """The wrong options are other questions' answers, so frequency gives nothing away."""
    chance, rows = random.Random(0), []
    answers = {part: sorted({answer for _, answer, its in stems if its == part}) for _, _, part in stems}
    for question, (stem, answer, part) in enumerate(stems):
        others = chance.sample(answers[part], min(len(answers[part]), 10 * options))
        words = [stem.replace(" ", "_"), *stem.split(), answer]
        wrong = (other for other in others if not any(relation(word, other) for word in words))
        rows.append((question, stem, answer, 1.0, part))
        rows += [(question, stem, next(wrong), 0.0, part) for _ in range(options - 1)]
    return pd.DataFrame(rows, columns=["question", "first", "second", "gold", "part"])


def synonym_questions() -> pd.DataFrame:
    """Pick a word's synonym out of four, in the style of the TOEFL test."""
    pairs = _related_pairs("synonym")
    return _questions(sorted(random.Random(0).sample(pairs, min(1000, len(pairs)))), options=4)


def phrase_questions() -> pd.DataFrame:
    """Pick a two-word term's one-word synonym out of four, after Turney (2012). It is neither of the two words."""
    common, stems = _common_words(), dict[str, str]()
    for word in common:
        for sense in wordnet().synsets(word, "n") if _part(common[word]) == "nouns" else ():
            for parts in (name.split("_") for name in sense.lemma_names() if word in sense.lemma_names()):
                if len(parts) == 2 and all(part in common and part[:4] != word[:4] for part in parts):
                    stems.setdefault(" ".join(parts), word)
    return _questions([(stem, word, "nouns") for stem, word in sorted(stems.items())], options=4).drop(columns="part")


def synonyms_against(other: str) -> pd.DataFrame:
    """Synonyms (1) and pairs in another relation (0), equally many within each part of speech."""
    chance, rows = random.Random(0), []
    groups = _related_pairs("synonym"), _related_pairs(other)
    for part in ("adjectives", "nouns", "verbs"):
        yes, no = ([pair for pair in group if pair[2] == part] for group in groups)
        size = min(len(yes), len(no))
        rows += [
            (a, b, gold, part) for gold, pairs in ((1.0, yes), (0.0, no)) for a, b, _ in chance.sample(pairs, size)
        ]
    return pd.DataFrame(rows, columns=["first", "second", "gold", "part"])


def category_members() -> pd.DataFrame:
    """Twenty nouns from each of ten of WordNet's broad classes, by their first sense."""
    chance, rows = random.Random(0), []
    for category in _CATEGORIES:
        members = [word for word, sense in _common_words().items() if sense.lexname() == f"noun.{category}"]
        rows += [(category, word) for word in sorted(chance.sample(members, min(20, len(members))))]
    return pd.DataFrame(rows, columns=["category", "word"])


TABLES = {
    "wordnet-synonyms": synonym_questions,
    "wordnet-phrases": phrase_questions,
    "wordnet-antonyms": functools.partial(synonyms_against, "antonym"),
    "wordnet-cohyponyms": functools.partial(synonyms_against, "co-hyponym"),
    "wordnet-categories": category_members,
}
