"""No test sentence reaches the detector's teacher or its training pairs."""

import importlib

import numpy as np
import pandas as pd
import pytest

import w2s_helpers as w2s
from w2s_helpers.composition.texts import pair_digests
from w2s_helpers.detectors import Paraphrase
from w2s_helpers.machine.paths import PROJECT

WRITTEN_TESTS = "plain-pairs-dev", "plain-pairs-test", "everyday-pairs", "varied-pairs"


@pytest.fixture
def tool(monkeypatch):
    monkeypatch.syspath_prepend(PROJECT / "tools")
    return importlib.import_module


def test_the_teacher_is_asked_both_ways_and_never_about_a_test_sentence(tool, empty_cache):
    teacher = tool("paraphrase_teacher")
    tested = w2s.load_benchmark("plain-pairs-dev").items["second"][0]
    chances = {("a cat", "a puss"): 0.9, ("a puss", "a cat"): 0.8, ("a hound", "a pet"): 0.9, ("a pet", "a hound"): 0}
    chances |= {("a jar", "a pot"): 0.3, ("a pot", "a jar"): 0.9}
    pairs = [*list(chances)[::2], ("Wait here.", tested.upper().rstrip(".")), (tested, "Wait here.")]
    table = teacher.labelled(
        pd.DataFrame(pairs, columns=["first", "second"]),
        teacher.held_out_sentences(["plain-pairs-dev"]),
        ask=lambda batch: [chances[pair] for pair in batch],  # any other pair fails the test
    )
    assert dict(zip(table["first"], table["gold"], strict=True)) == {"a cat": 1, "a hound": 0}


def test_one_test_sentence_keeps_its_whole_written_family_out(tool):
    pairs = tool("paraphrase_pairs")
    first, *others = pairs.written_families(set())
    assert pairs.written_families({pairs.gist(first[-1][-1])}) == others


def test_the_shipped_detector_has_learned_no_test_pair(real_data):
    tests = [w2s.load_benchmark(name).items for name in (*WRITTEN_TESTS, "msrp", "msrp-train", "paws-test")]
    assert not np.isin(pair_digests(pd.concat(tests)), Paraphrase().learned_digests).any()
