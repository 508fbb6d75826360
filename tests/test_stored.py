"""What earlier releases stored must open whole. A new format adds to tests/stored, and changes nothing there."""

import shutil
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import w2s_helpers as w2s
from w2s_helpers.machine import cache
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


@pytest.mark.slow
@pytest.mark.parametrize("released", [True, False])
def test_any_damaged_file_of_an_entry_is_made_again(empty_cache, released):
    def answers():
        corpus = w2s.load_corpus(TEXTS)
        return list(corpus.sentences()), w2s.train(corpus, w2s.Subword(1, 3, 3), **SETTINGS)["do"].shape

    if released:
        shutil.copytree(STORED / "cache-v1", empty_cache)
    expected, whole = answers(), shutil.copytree(empty_cache, empty_cache.with_name("whole"))
    files = [file.relative_to(whole) for kind in ("corpora", "vectors") for file in whole.glob(f"{kind}/*/*")]
    for file, cut in product(files, [True, False]):
        shutil.rmtree(empty_cache)
        damaged = shutil.copytree(whole, empty_cache) / file
        damaged.write_bytes(damaged.read_bytes()[:-1]) if cut else damaged.unlink()
        assert not cache.find(file.parts[0], file.parts[1][3:]), file
        assert answers() == expected


def test_clearing_the_cache_under_a_corpus_gives_a_message(empty_cache):
    corpus = w2s.load_corpus(TEXTS)
    cache.clear()
    with pytest.raises(w2s.InputError, match="load the corpus again"):
        list(corpus.sentences())


def test_a_version_1_composer_and_its_vectors_open():
    composer = w2s.load_composer(STORED / "composer-v1")
    expected = np.loadtxt(STORED / "composer-v1.txt")
    np.testing.assert_allclose(composer.transform(["the dog", "dogs chased"]), expected, atol=1e-6)


def test_a_version_2_run_opens():
    assert outputs.scores(STORED / "run-v2")["track"].tolist() == ["with a dictionary"]
