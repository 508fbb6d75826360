"""The sentences from which the built-in encoder learns, with every benchmark's own left out."""

import random
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import pandas as pd

import w2s_helpers as w2s
from w2s_helpers.composition.encoder import tokens_of
from w2s_helpers.evaluation.catalogue import CATALOGUE
from w2s_helpers.machine.downloads import fetch, nltk_corpus, nltk_path, wordnet
from w2s_helpers.training.distil import SHORT_LENGTHS, sentences_of

LENGTHS = range(2, 23)  # tokens; short sentences tell most about each word for the teachers' time
_BETWEEN_SENTENCES = re.compile(r"(?<=[a-z]{2}[.!?])[\"']? +[\"']?(?=[A-Z])|\n")
_AUXILIARY = re.compile(r"\b(is|are|was|were|can|will|could|would|should|did|does|do|must)\b(?! not|n't|'t)")
_ADJECTIVE = re.compile(r"\b(?:is|are|was|were|am) ([a-z]+)\b(?! [a-z]+(?<! and))")
_FRAMES = ["{}", "it is {}", "I am {}", "they were {}", "The {noun} is {}.", "The {noun} was {}.", "My {noun} is {}"]


def gist(text: str) -> str:
    """Two texts are the same sentence if they agree in this. Tests of words in context mark theirs with <b>."""
    return re.sub(r"[\W_]+", "", "".join(tokens_of(re.sub("</?b>", "", text.lower()))))


def gists(items: pd.DataFrame) -> set[str]:
    """Of every text in a benchmark's items."""
    return {gist(text) for text in items.to_numpy().ravel() if isinstance(text, str) and " " in text}


def benchmark_sentences() -> set[str]:
    """The gists of all benchmarks, whether for development or for a test."""
    names = [name for name in CATALOGUE if not name.startswith(("wordnet-", "sp10k-"))]  # slow, and have no sentences
    return set().union(*(gists(w2s.load_benchmark(name).items) for name in names))


def _sentences(texts: Iterable[str]) -> Iterator[str]:
    for text in texts:
        yield from _BETWEEN_SENTENCES.split(text)


def _joined(tokens: Iterable[str]) -> str:
    return re.sub(r" (?=[.,;:?!)]|'\w|n't)", "", " ".join(tokens))


def _framenet() -> Iterator[str]:
    for file in sorted(Path(nltk_path("corpora/framenet_v17/lu")).glob("*.xml")):
        for text in re.findall(r"<text>([^<&`]*)</text>", file.read_text(encoding="utf-8")):
            yield _joined(text.split())


def _sources(wikipedia: str) -> dict[str, tuple[Iterable[str], int]]:
    """Each kind of text, and the most to take of it."""
    articles = w2s.load_corpus(wikipedia, 12_000_000)
    senses = list(wordnet().all_synsets())
    novels = nltk_corpus("gutenberg")
    novelists = ("austen", "bryant", "burgess", "carroll", "chesterton", "edgeworth")
    stories = (novels.raw(file).replace("\n", " ") for file in novels.fileids() if file.startswith(novelists))
    talk = re.sub(r"(?m)^[^:\n]{1,30}: ", "", nltk_corpus("webtext").raw())
    tagged = nltk_corpus("masc_tagged").raw().splitlines()
    reviews = (nltk_corpus(name).raw() for name in ("product_reviews_1", "product_reviews_2"))
    return {
        "examples": ((example for sense in senses for example in sense.examples()), 50_000),
        "definitions": ((sense.definition().split(";")[0] for sense in senses), 45_000),
        "wikipedia": ((text for text, _ in sentences_of(articles, SHORT_LENGTHS)), 85_000),
        "framenet": (_framenet(), 35_000),
        "masc": (_sentences(_joined(word.rpartition("_")[0] for word in line.split()) for line in tagged), 16_000),
        "talk": (_sentences([talk]), 24_000),
        "stories": (_sentences(stories), 8_000),
        "news": (_sentences([nltk_corpus("abc").raw(), nltk_corpus("state_union").raw()]), 18_000),
        "questions": ((_joined(question.split()) for _, question in nltk_corpus("qc").tuples()), 6_000),
        "reviews": ((_joined(line.split()) for text in reviews for line in re.findall("##(.*)", text)), 6_000),
    }


def _sts_train() -> list[str]:
    """Without the scores, and without the pairs that come from MSRP, whose terms would bind the weights."""
    rows = [line.split("\t") for line in fetch("stsb/sts-train.csv").read_text(encoding="utf-8").splitlines()]
    return [text for row in rows if row[1] != "MSRpar" for text in row[5:7]]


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
    for text in chance.sample([text for text in texts if _AUXILIARY.search(text)], 8_000):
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


def lessons(wikipedia: str) -> pd.DataFrame:
    """Rows of `source`, the `text` that the student reads, and the one that the teachers read, `taught`."""
    chance = random.Random(0)

    def short(texts: Iterable[str]) -> list[str]:
        distinct = dict.fromkeys(" ".join(text.split()) for text in texts)
        return [text for text in distinct if len(tokens_of(text)) in LENGTHS and re.search("[a-z]{2}", text)]

    rows = []
    for source, (texts, most) in _sources(wikipedia).items():
        found = short(texts)
        rows += [(source, text, text) for text in chance.sample(found, min(most, len(found)))]
    rows += [("negations", *pair) for pair in _negations([text for _, text, _ in rows], chance)]

    held_out = benchmark_sentences()
    sts = [text for text in short(_sts_train()) if gist(text) not in held_out]
    rows += [("sts", text, text) for text in sts + short(_with_other_words(sts, chance, 4))]
    table = pd.DataFrame(rows, columns=["source", "text", "taught"]).drop_duplicates("text")
    is_held_out = table[["text", "taught"]].map(gist).isin(held_out).any(axis=1)
    return table[~is_held_out].reset_index(drop=True)
