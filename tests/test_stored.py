"""What earlier releases stored must open whole. A new format adds to tests/stored, and changes nothing there."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd

import w2s_helpers as w2s
from w2s_helpers import cache
from w2s_helpers.workbook import outputs

STORED = Path(__file__).with_name("stored")
TEXTS = ["The dog chased the cat.", "The cat chased the dog."]
SETTINGS = {"recipe": "thesis", "min_count": 1, "sample": 0, "vector_size": 2, "workers": 1}


def test_a_version_1_cache_opens_without_computing_anything(empty_cache, monkeypatch):
    shutil.copytree(STORED / "cache-v1", empty_cache)
    monkeypatch.setattr(cache, "FileLock", None)  # building an entry would need it
    corpus = w2s.load_corpus(TEXTS)
    assert [" ".join(words) + "." for words in corpus.sentences()] == TEXTS
    assert ["chased", "cat/dobj"] in w2s.pairs(corpus, w2s.Dependency()).to_numpy().tolist()
    assert ["chased", "dog/A0"] in w2s.pairs(corpus, w2s.Roles()).to_numpy().tolist()

    counts = w2s.train(corpus, w2s.Window(1), "count", weighting="raw", reduction=None, **SETTINGS)
    assert counts["chased"][counts.contexts.index("the")] == 2
    subwords = w2s.train(corpus, w2s.Subword(1, 3, 3), **SETTINGS)
    np.testing.assert_array_equal(subwords["do"], subwords.ngram_vectors[subwords.ngrams.index("<do")])
    assert subwords.get_vecattr("dog", "count") == 2


def test_a_version_1_run_opens():
    expected = pd.read_csv(STORED / "run-v1" / "scores.csv")
    np.testing.assert_allclose(outputs.scores(STORED / "run-v1")["score"], expected["score"], atol=1e-4)
