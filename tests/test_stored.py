"""What earlier releases stored opens whole. A new format adds to tests/stored, and changes nothing there.

Each folder release-N was written by that release, and its expected.json holds what each file gave then.
"""

import json
import shutil
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import w2s_helpers as w2s
from w2s_helpers.machine import cache
from w2s_helpers.workbook import outputs, report

STORED = Path(__file__).with_name("stored")
TEXTS = ["The dog chased the cat.", "The cat chased the dog."]
SETTINGS = {"recipe": "thesis", "min_count": 1, "sample": 0, "vector_size": 2, "workers": 1}
each_release = pytest.mark.parametrize("release", sorted(STORED.glob("release-*")), ids=lambda path: path.name)


def each_file(*patterns):
    files = [file for pattern in patterns for file in sorted(STORED.glob(f"release-*/{pattern}"))]
    return pytest.mark.parametrize("file", files, ids=lambda path: f"{path.parent.name}/{path.name}")


def expected_of(release):
    return json.loads((release / "expected.json").read_text())


def test_a_version_1_cache_gives_the_right_answers(empty_cache):
    shutil.copytree(STORED / "cache-v1", empty_cache)
    corpus = w2s.load_corpus(TEXTS)
    assert [" ".join(words) + "." for words in corpus.sentences()] == TEXTS
    assert ["chased", "cat/dobj"] in w2s.pairs(corpus, w2s.Dependency()).to_numpy().tolist()
    assert ["chased", "dog/A0"] in w2s.pairs(corpus, w2s.Roles()).to_numpy().tolist()

    counts = w2s.train(corpus, w2s.Window(1), "count", weighting="raw", reduction=None, **SETTINGS)
    assert counts["chased"][counts.contexts.index("the")] == 2
    subwords = w2s.train(corpus, w2s.Subword(1, 3, 3), **SETTINGS)
    np.testing.assert_array_equal(subwords["do"], subwords.ngram_vectors[subwords.ngrams.index("<do")])
    assert subwords.get_vecattr("dog", "count") == 2


@pytest.mark.slow
def test_any_damaged_file_of_an_entry_is_made_again(empty_cache):
    def answers():
        corpus = w2s.load_corpus(TEXTS)
        return list(corpus.sentences()), w2s.train(corpus, w2s.Subword(1, 3, 3), **SETTINGS)["do"].shape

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


@each_file("*.kv", "*.w2s", "plain.txt", "plain.bin")
def test_saved_vectors_open_whole(file):
    vectors = w2s.load_vectors(file)
    expected = expected_of(file.parent)[file.stem]
    np.testing.assert_allclose([vectors[word] for word in expected], list(expected.values()), atol=1e-6)
    assert len(w2s.neighbours(vectors, ["dog"], 2)) == 2
    assert w2s.Composer(vectors).similarity(["the dog"], ["dog the"]) == pytest.approx([1])
    if file.suffix in (".kv", ".w2s"):
        assert vectors.get_vecattr("dog", "count") == 3 and vectors.about["recipe"] == "thesis"


def test_a_version_1_composer_and_its_vectors_open():
    composer = w2s.load_composer(STORED / "composer-v1")
    expected = np.loadtxt(STORED / "composer-v1.txt")
    np.testing.assert_allclose(composer.transform(["the dog", "dogs chased"]), expected, atol=1e-6)


@each_file("hybrid")
def test_a_saved_hybrid_gives_the_similarities_that_it_gave(file):
    expected = expected_of(file.parent)
    found = w2s.load_composer(file).similarity(expected["first"], expected["second"])
    np.testing.assert_allclose(found, expected["hybrid"], atol=1e-4)


def test_a_version_1_run_opens():
    expected = pd.read_csv(STORED / "run-v1" / "scores.csv")
    np.testing.assert_allclose(outputs.scores(STORED / "run-v1")["score"], expected["score"], atol=1e-4)


def test_a_version_2_run_opens():
    assert outputs.scores(STORED / "run-v2")["track"].tolist() == ["with a dictionary"]


@each_release
def test_a_run_opens_and_gets_a_report(release, tmp_path):
    out = shutil.copytree(release / "run", tmp_path / "run")
    np.testing.assert_allclose(outputs.scores(out)["score"], expected_of(release)["scores"], atol=1e-6)
    report.write_run_report(out, "A title")
    page = (out / "report.html").read_text("utf-8")
    assert "A stored answer." in page and "A stored table." in page
    assert set(pd.read_csv(release / "run/scores.csv")) <= set(pd.read_csv(out / "scores.csv"))


@each_release
def test_the_columns_of_tables_and_the_facts_of_vectors_keep_their_names(release):
    expected = expected_of(release)
    vectors = w2s.train(expected["texts"], w2s.Window(2), **expected["settings"])
    tables = {
        "compare": w2s.compare({"m": vectors}, "wordsim353"),
        "evaluate": w2s.evaluate(vectors, "wordsim353"),
        "neighbours": w2s.neighbours({"m": vectors}, ["dog"]),
        "pairs": w2s.pairs(expected["texts"], w2s.Window(1)),
    }
    for name, table in tables.items():
        assert set(expected["columns"][name]) <= set(table), name
    assert set(expected["about"]) <= set(vectors.about)
