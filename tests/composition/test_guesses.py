"""Unseen words, inside a sentence."""

import pickle
import random
import string

import numpy as np
import pytest

import w2s_helpers as w2s
from w2s_helpers.vectors.kinds import keyed
from w2s_helpers.vectors.unseen_words import LookalikeVectors

COUNTS = {
    "the": 60_000_000,
    "believe": 200_000,
    "garden": 90_000,
    "house": 400_000,
    "boat": 80_000,
    "committee": 100_000,
    "oman": 900,
    "malik": 40,
    "19": 90_000,
    "filler": 940_000_000,
}


@pytest.fixture
def small():
    rows = np.random.default_rng(0).standard_normal((len(COUNTS), 200))
    return keyed(list(COUNTS), rows, np.array(list(COUNTS.values())), LookalikeVectors)


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("beleive", ["believe"]),
        ("gardden", ["garden"]),
        ("gardn", ["garden"]),
        ("comitee", ["committee"]),
        ("houseboat", ["house", "boat"]),
        ("ungardenlike", ["garden"]),
        ("house-of-boat", ["house", "boat"]),
        ("HOUSE", ["house"]),
        ("bot", []),  # too short for a missing letter to be believed
        ("zzzzzz", []),
        ("", []),
        ("ho\ud83duse", []),
    ],
)
def test_what_a_word_is_read_as(small, word, expected):
    assert list(small.lookalikes(word)) == expected


def test_every_word_that_is_one_slip_from_a_known_one_finds_it():
    chance = random.Random(0)
    words = ["".join(chance.choices(string.ascii_lowercase + "äß", k=chance.randint(7, 14))) for _ in range(3000)]
    vectors = keyed(words, np.ones((3000, 2)), np.full(3000, 10), LookalikeVectors)
    typed = []
    for word in words:
        at = chance.randrange(1, len(word) - 1)
        left, right = word[:at], word[at + 1 :]
        swapped = left + right[0] + word[at] + right[1:]
        typed.append(chance.choice([left + right, left + "q" + right, left + "q" + word[at:], swapped]))
    found = vectors.stand_ins(typed)
    assert found.rows[found.bounds[:-1]].tolist() == list(range(3000))


def test_words_that_are_added_later_stand_in_too(small):
    assert not small.lookalikes("meadwo")
    small.add_vectors(["meadow"], np.ones((1, 200)))
    small.set_vecattr("meadow", "count", 50)
    assert list(small.lookalikes("meadwo")) == ["meadow"]


@pytest.mark.parametrize("method", ["mean", "product", "concat", "sif", "whitened", lambda rows: rows.sum(axis=0)])
def test_a_guess_never_makes_two_words_identical(small, method):
    composer = w2s.Composer(small, method).fit(["house"])
    doubtful = composer.similarity(["xoman", "Malick", "virus-19", "xoman"], ["Oman", "Malik", "19", "yoman"])
    assert (doubtful < 0.7).all()
    assert 0.85 < composer.similarity(["beleive"], ["believe"])[0] < 0.99
    assert composer.similarity(["xoman"], ["xoman"])[0] == 1


def test_a_misspelling_weighs_as_the_word_that_was_meant(small):
    meant, typed, compound = np.linalg.norm(
        w2s.Composer(small, "sif").fit([]).transform(["the", "hte", "houseboat"]), axis=1
    )
    assert typed == pytest.approx(meant, rel=1e-3)
    assert compound > 20 * typed


def test_unknown_numbers_keep_texts_apart_but_are_no_text_by_themselves(small):
    same, other, alone = w2s.Composer(small).similarity(
        ["house 70113", "house 70113", "70113"], ["house 70113", "house 70114", "70113"]
    )
    assert same == 1 and other < 0.7 and np.isnan(alone)


def test_a_guess_does_not_depend_on_the_other_texts(small):
    composer = w2s.Composer(small, "sum")
    together = composer.transform(["gardn 555", "the beleive xoman", "zzz"])
    np.testing.assert_allclose(together[1], composer.transform(["the beleive xoman"])[0], atol=1e-6)


def test_guesses_show_and_can_be_turned_off(small, tmp_path):
    assert w2s.Composer(small).coverage(["the gardn zzz houseboat"])["guessed"].tolist() == [
        "gardn as garden; houseboat as house, boat"
    ]
    strict = w2s.Composer(small, "sum", guess=False)
    strict.save(tmp_path)
    for composer in (strict, w2s.load_composer(tmp_path), pickle.loads(pickle.dumps(strict))):
        np.testing.assert_array_equal(composer.transform(["house gardn 555"])[0], small["house"])


def test_the_built_in_vectors_tell_a_slip_from_a_new_word(wiki):
    new, slip = w2s.Composer(wiki).similarity(["covid", "recieve"], ["Ovid", "receive"])
    assert new < 0.7 and slip > 0.9
