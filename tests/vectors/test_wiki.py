"""What a reader sees first of `wiki`."""

from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import w2s_helpers as w2s
from w2s_helpers.vectors.lookup import unit


def questions():
    lines = Path(__file__).with_name("analogies.txt").read_text().splitlines()[1:]
    rows = [
        (kind, *first.split(), *second.split())
        for kind, pairs in (line.split(": ") for line in lines)
        for first, second in permutations(pairs.split(", "), 2)
    ]
    return pd.DataFrame(rows, columns=["kind", "a", "b", "c", "d"])


def is_right(vectors, asked):
    rows = unit(vectors.vectors)
    a, b, c, d = (asked[name].map(vectors.key_to_index).to_numpy() for name in "abcd")
    cosines = (rows[b] - rows[a] + rows[c]) @ rows.T
    for given in (a, b, c):
        cosines[np.arange(len(asked)), given] = -np.inf
    return cosines.argmax(axis=1) == d


@pytest.mark.slow
def test_it_answers_more_everyday_analogies_than_a_plain_window(wiki):
    plain = w2s.load_vectors("wiki-bow5")
    asked = questions()
    asked = asked[asked[list("abcd")].isin(plain.index_to_key).all(axis=1)].groupby("kind").sample(150, random_state=0)
    assert is_right(wiki, asked).mean() > is_right(plain, asked).mean() + 0.03


def test_a_common_words_nearest_is_seldom_a_hundred_times_rarer(wiki):
    rows, counts, common = unit(wiki.vectors), wiki.expandos["count"], np.arange(0, 3000, 6)
    cosines = rows[common] @ rows.T
    cosines[np.arange(len(common)), common] = -1
    assert np.mean(100 * counts[cosines.argmax(axis=1)] < counts[common]) <= 0.03


@pytest.mark.parametrize(
    ("word", "true_form", "false_form"),
    [("doctor", "doctors", "doctored"), ("room", "rooms", "roomed"), ("bank", "banks", "banked")],
)
def test_a_form_is_near_its_lemma_only_if_it_is_used_like_it(wiki, word, true_form, false_form):
    assert wiki.similarity(word, true_form) > wiki.similarity(word, false_form) + 0.15
