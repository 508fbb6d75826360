"""The sentences from which the built-in encoder learns, with every benchmark's own left out.

A source is used only if its stated terms allow commercial use. data/encoder/NOTICE.md gives each one's.
"""

import json
import random
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from pathlib import Path

import pandas as pd
import pooch
import smart_open

import w2s_helpers as w2s
from w2s_helpers.composition.encoder import tokens_of
from w2s_helpers.evaluation.catalogue import CATALOGUE
from w2s_helpers.machine.downloads import fetch, nltk_corpus, wordnet
from w2s_helpers.machine.paths import OWN_DATA

LENGTHS = range(2, 23)  # tokens; short sentences tell most about each word for the teachers' time
USABLE_STS = "images", "headlines"  # the rest of STS train is under Microsoft's terms, or under none that are stated
_BETWEEN_SENTENCES = re.compile(r"(?<=[a-z]{2}[.!?])[\"']? +[\"']?(?=[A-Z])|\n")
_AUXILIARY = re.compile(r"\b(is|are|was|were|can|will|could|would|should|did|does|do|must)\b(?! not|n't|'t)")
_ADJECTIVE = re.compile(r"\b(?:is|are|was|were|am) ([a-z]+)\b(?! [a-z]+(?<! and))")
_FRAMES = ["{}", "it is {}", "I am {}", "they were {}", "The {noun} is {}.", "The {noun} was {}.", "My {noun} is {}"]
_SCENE = re.compile(r"(?i)((?:an?|the|two|three|some) (?:[a-z]+ ){0,2}?([a-z]+)) (?:is |are )?([a-z]{3,}ing)\b(.*)")
_ACTION = re.compile(
    r"\b[a-z]{3,}(?<!th)(?<!dur)ing (?:(?:up|in|on|with|into) )?(?:an?|the|some|his|her) [a-z]+(?=\.|$)"
)


def settings(name: str) -> dict:
    return tomllib.loads((Path(__file__).with_name("encoder_data") / f"{name}.toml").read_text(encoding="utf-8"))


def gist(text: str) -> str:
    """Two texts are the same sentence if they agree in this. Tests of words in context mark theirs with <b>."""
    return re.sub(r"[\W_]+", "", "".join(tokens_of(re.sub("</?b>", "", text.lower()))))


def gists(items: pd.DataFrame | pd.Series) -> set[str]:
    """Of every text in a table, and of each sentence of a longer one."""
    texts = {text for text in items.to_numpy().ravel() if isinstance(text, str) and " " in text}
    ends = r"(?<=[.!?])\s+", r"\s[.!?]\s", _BETWEEN_SENTENCES  # the last two go on past "U.S."
    return set(map(gist, texts | {part for text in texts for end in ends for part in re.split(end, text)}))


def benchmark_sentences() -> set[str]:
    """The gists of all benchmarks' items, documents and training texts. STS train alone may be read."""
    found = set()
    for name in CATALOGUE:
        if name.startswith("sp10k-"):  # pairs of single words, and to load them parses a corpus
            continue
        task = w2s.load_benchmark(name)
        for part in ("items", "documents") if name.startswith("stsb-") else ("items", "documents", "train"):
            if (table := getattr(task, part, None)) is not None:
                found |= gists(table)
    return found


def expanded(pattern: str, lists: Mapping[str, list[str]], chance: random.Random) -> str:
    """With a choice made for each (this|that), and for each <name> from the list of that name."""

    def choice(found: re.Match[str]) -> str:
        return chance.choice(lists[found[1]] if found[1] else found[2].split("|"))

    changes = 1
    while changes:
        pattern, changes = re.subn(r"<(\w+)>|\(([^()]*)\)", choice, pattern)
    return pattern


def downloaded(name: str) -> str:
    path = pooch.retrieve(**settings("downloads")[name], fname=name, path=OWN_DATA / "encoder-texts")
    return Path(path).read_text(encoding="utf-8")


def _sentences(texts: Iterable[str]) -> Iterator[str]:
    for text in texts:
        yield from _BETWEEN_SENTENCES.split(text)


def _joined(tokens: Iterable[str]) -> str:
    return re.sub(r" (?=[.,;:?!)]|'\w|n't)", "", " ".join(tokens))


def _wikipedia(folder: str) -> Iterator[str]:
    """Whole sentences from the start of the folder's first file."""
    with smart_open.open(min(Path(folder).iterdir()), encoding="utf-8") as file:
        return (
            text for text in _sentences(file.readlines(30_000_000)) if re.fullmatch(r"[A-Z][^<>_()]{15,120}\.", text)
        )


def _requests() -> list[str]:
    """CLINC150, without its two domains of banking."""
    domains = json.loads(downloaded("domains.json"))
    left_out = {*domains["banking"], *domains["credit_cards"]}
    splits = json.loads(downloaded("data_full.json")).values()
    return [text for split in splits for text, intent in split if intent not in left_out]


def _sts_train() -> list[str]:
    """Without the scores."""
    rows = [line.split("\t") for line in fetch("stsb/sts-train.csv").read_text(encoding="utf-8").splitlines()]
    return [text for row in rows if row[1] in USABLE_STS for text in row[5:7]]


def sources(wikipedia: str) -> dict[str, tuple[Iterable[str], int]]:
    """Each kind of text, and the most to take of it."""
    senses = list(wordnet().all_synsets())
    tagged = nltk_corpus("masc_tagged").raw().splitlines()
    reviews = (nltk_corpus(name).raw() for name in ("product_reviews_1", "product_reviews_2"))
    patterns, chance = settings("requests"), random.Random(0)
    return {
        "examples": ((example for sense in senses for example in sense.examples()), 45_000),
        "definitions": ((sense.definition().split(";")[0] for sense in senses), 28_000),
        "wikipedia": (_wikipedia(wikipedia), 48_000),
        "masc": (_sentences(_joined(word.rpartition("_")[0] for word in line.split()) for line in tagged), 16_000),
        "common voice": (downloaded("sentence-collector.txt").splitlines(), 16_000),
        "tatoeba": ((line.split("\t")[0] for line in downloaded("cmn.txt").splitlines()), 24_000),
        "captions": (
            map(_joined, map(str.split, (downloaded("image_coco.txt") + downloaded("test_coco.txt")).splitlines())),
            12_000,
        ),
        "speeches": (_sentences([nltk_corpus("state_union").raw()]), 4_000),
        "reviews": ((_joined(line.split()) for text in reviews for line in re.findall("##(.*)", text)), 6_000),
        "requests": (_requests(), 20_000),
        "messages": ((expanded("<message>", patterns, chance) for _ in range(30_000)), 20_000),
        "sts": (_sts_train(), 6_000),
    }


def _with_other_words(texts: list[str], chance: random.Random, times: int) -> Iterator[str]:
    """Each text with one of its words replaced by a word that follows the same word in another text."""
    split = [text.split() for text in texts]
    followers: dict[str, list[str]] = {}
    for words in split:
        for before, word in pairwise(words):
            followers.setdefault(before.lower(), []).append(word)
    for words in split * times:
        for at in chance.sample(range(1, len(words)), min(2, len(words) - 1)):
            words = [*words[:at], chance.choice(followers.get(words[at - 1].lower(), words)), *words[at + 1 :]]
        yield " ".join(words)


def _scenes(captions: list[str], texts: list[str], chance: random.Random) -> Iterator[str]:
    """Such as "A woman is folding a shirt": a caption's subject, and what is done there or in another text."""
    scenes = [found for text in captions if (found := _SCENE.match(text))]
    actions = sorted({action for text in texts for action in _ACTION.findall(text)})
    verbs = sorted({action.split()[0] for action in actions})
    for found in scenes * 3:
        subject, noun, verb, rest = found.groups()
        start = re.match(r"(?: [a-z]+)?? (?:an?|the|some|his|her) [a-z]+(?= (?:in|on|at|with|near|and)\b|\.|$)|", rest)
        other = chance.choice(actions)
        done = chance.choice([verb + start[0], other, other, f"{verb} {other.split(' ', 1)[1]}", chance.choice(verbs)])
        is_plural = noun.endswith(("s", "people", "children")) or noun in ("men", "women")
        yield f"{subject.capitalize()} {'are' if is_plural else 'is'} {done}."


def _opposites() -> dict[str, str]:
    """Adjectives in everyday use, each with the antonym of its commonest sense that has one."""
    opposites = {}
    for word in sorted(wordnet().all_lemma_names("a")):
        senses = [entry for entry in wordnet().lemmas(word, "a") if entry.count() > 1 and entry.antonyms()]
        if senses and word.isalpha():
            opposites[word] = max(senses, key=lambda entry: entry.count()).antonyms()[0].name().replace("_", " ")
    return opposites


def _negations(texts: list[str], chance: random.Random) -> Iterator[tuple[str, str]]:
    """Text seldom says "not". For "not good" the teachers are shown "bad", since they hardly see the "not"."""
    negatable = [text for text in texts if _AUXILIARY.search(text)]
    for text in chance.sample(negatable, min(6_000, len(negatable))):
        negated = _AUXILIARY.sub(r"\1 not", text, count=1)
        yield negated, negated
    opposites = _opposites()
    nouns = sorted({noun for text in texts for noun in re.findall(r"\b[Tt]he ([a-z]+) (?:is|was) ", text)})
    frames = [
        (frame.replace("{noun}", chance.choice(nouns)), word) for word in opposites for frame in _FRAMES + _FRAMES[4:]
    ]
    for text in texts:
        if (found := _ADJECTIVE.search(text)) and found[1] in opposites and "{" not in text and "}" not in text:
            frames.append((text[: found.start(1)] + "{}" + text[found.end(1) :], found[1]))
    for frame, word in frames:
        degree = chance.choice(["", "", "", "", "very ", "at all ", "so ", "really "])
        yield frame.format(f"not {degree}{word}"), frame.format(opposites[word])
        if chance.random() < 0.5:
            yield frame.format(word), frame.format(word)


def lessons(sources: Mapping[str, tuple[Iterable[str], int]], held_out: set[str]) -> pd.DataFrame:
    """Rows of `source`, the `text` that the student reads, and the one that the teachers read, `taught`."""

    def drawn(source: str, texts: Iterable[str], most: int) -> list[str]:
        distinct = dict.fromkeys(" ".join(text.split()) for text in texts)
        short = [text for text in distinct if len(tokens_of(text)) in LENGTHS and re.search("[a-z]{2}", text)]
        random.Random(source).shuffle(short)
        return [text for text in short[:most] if gist(text) not in held_out]  # before any variant is made of it

    found = {source: drawn(source, *given) for source, given in sources.items()}
    real = [text for texts in found.values() for text in texts]
    found["scenes"] = drawn("scenes", _scenes(found["captions"] + found["sts"], real, random.Random(1)), 12_000)
    found["variants"] = drawn("variants", _with_other_words(found["sts"], random.Random(2), 3), 12_000)
    rows = [(source, text, text) for source, texts in found.items() for text in texts]
    rows += [("negations", *pair) for pair in _negations(real, random.Random(3))]
    table = pd.DataFrame(rows, columns=["source", "text", "taught"]).drop_duplicates("text")
    return table[~table[["text", "taught"]].map(gist).isin(held_out).any(axis=1)].reset_index(drop=True)
