"""What the built-in encoder and its teachers may read, and the roles that it is taught."""

import random
import re
from collections import defaultdict
from importlib import import_module
from itertools import islice
from pathlib import Path

import pandas as pd
import pytest

import w2s_helpers as w2s
from w2s_helpers.composition.encoder import tokens_of
from w2s_helpers.corpora import pipelines
from w2s_helpers.evaluation.catalogue import CATALOGUE

ORDINARY = ["The kettle in the annexe is not plugged in.", "My neighbour keeps eleven geese."]


@pytest.fixture
def tool(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "tools")
    return import_module


def test_a_tested_sentence_is_known_whatever_its_marks_case_and_punctuation(tool):
    texts = tool("encoder_texts")
    items = pd.DataFrame({"first": ["She <b>drew</b> the curtains ."], "second": ["It rains. <b> Drains </b> fill."]})
    held_out = texts.gists(items.assign(word="draw", gold=1.0))
    for text in ["she drew the curtains", "It rains; drains fill!", "Drains fill."]:
        assert texts.gist(text) in held_out
    assert texts.gist("She drew the blinds.") not in held_out


@pytest.mark.slow
def test_no_sentence_of_any_benchmark_reaches_a_teacher(tool, real_data):
    """Sentences of each are planted among the sources, as a corpus would have them: unmarked, and typed otherwise."""
    texts, planted = tool("encoder_texts"), defaultdict(list)
    for name in (name for name in CATALOGUE if not name.startswith("sp10k-")):
        task = w2s.load_benchmark(name)
        tables = [task.items, *([task.train] if name == "banking77" else [])]
        for column in (table[column] for table in tables for column in table if column != "part"):
            whole = (re.sub("</?b>", "", text) for text in column if isinstance(text, str))
            parts = (part.lower().strip(" .") + "!" for text in whole for part in text.split(" . "))
            planted[name] += islice((part for part in parts if 3 < len(part.split()) < 15), 10)
    expected = {"wic", "scws", "stsb-test", "paws-test", "banking77", "role-swaps", "varied-swaps", "varied-pairs"}
    assert expected <= {name for name, found in planted.items() if found}

    sources = {name: (found, 1000) for name, found in planted.items()} | {"captions": (ORDINARY, 2), "sts": ([], 0)}
    unfiltered, filtered = (texts.lessons(sources, held_out) for held_out in (set(), texts.benchmark_sentences()))
    assert expected <= set(unfiltered["source"])
    assert set(filtered["source"]) == {"captions", "negations"}
    assert set(ORDINARY) <= set(filtered["taught"])


def test_a_lesson_that_is_made_is_left_out_if_it_happens_to_be_tested(tool):
    texts = tool("encoder_texts")
    sources = {"captions": (["The goose was in the yard."], 1), "sts": ([], 0)}
    table = texts.lessons(sources, {texts.gist("The goose wasn't in the yard"), texts.gist("It is bad.")})
    assert "The goose was in the yard." in set(table["text"]) and "it is good" in set(table["taught"])
    assert not {"The goose was not in the yard.", "it is bad"} & {*table["text"], *table["taught"]}


@pytest.mark.parametrize(
    ("text", "role", "first", "second"),
    [
        ("The hare was followed by a fox.", 0, "fox", "hare"),
        ("We walked to the station from the hotel.", 1, "hotel", "station"),
        ("The pupil borrowed a pen from the teacher.", 1, "teacher", "pupil"),
        ("The teacher lent the pupil a pen.", 1, "teacher", "pupil"),
        ("The hill is lower than the tower.", 2, "tower", "hill"),
        ("The guests left because the music stopped.", 3, "music", "guests"),
    ],
)
def test_a_parse_gives_two_things_opposite_roles(tool, text, role, first, second):
    roles, doc = tool("encoder_roles"), pipelines.parser(pipelines.ENGLISH)(text)
    found = {
        token.text: roles.numbers(letters)[role] for token, letters in zip(doc, roles.letters_of(doc), strict=True)
    }
    assert (found[first], found[second]) == (1, -1)


def test_the_patterns_give_the_encoders_tokens_and_every_role(tool):
    roles = tool("encoder_roles")
    tags = "VB", "VBD", "VBG", "VBN", "VBZ"
    names = [f"{kind}_{tag}" for kind in [*roles.VERBS, "acting", "doing"] for tag in tags]
    phrases = {name: ["word"] for name in [*names, "phrase", "noun", "adjective", "greater", "adjunct", "clause"]}
    made = list(islice(roles.from_patterns(phrases, random.Random(0)), 3000))
    assert all(tokens_of(" ".join(tokens).replace(" 's", "'s")) == tokens for tokens, _ in made)
    assert not {token for tokens, _ in made for token in tokens} & set("()[]<>|")
    assert set("".join(letter for _, letters in made for letter in letters).upper()) == set("".join(roles.PAIRS))
