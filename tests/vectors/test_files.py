import os
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
import spacy
from gensim.models import FastText, KeyedVectors
from gensim.models.fasttext import load_facebook_vectors, save_facebook_model
from gensim.test.utils import datapath

import w2s_helpers as w2s
from w2s_helpers.vectors.provenance import word_counts


def load(folder, content, name="vectors.txt", **options):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return w2s.load_vectors(folder / name, **options)


def test_a_repeated_word_keeps_the_first_and_warns_every_time(tmp_path):
    for _ in range(2):
        with pytest.warns(UserWarning, match="more than once.*cat"):
            assert load(tmp_path, "2 1\ncat 1\ncat 2")["cat"] == [1]


def test_missing_counts_are_estimated_and_labelled(tmp_path):
    vectors = load(tmp_path, "a 1\nb 1\nc 1\nd 1")
    assert "Zipf" in vectors.about["counts"]
    by_gensim = KeyedVectors.load_word2vec_format(tmp_path / "vectors.txt", no_header=True)
    for counts in (word_counts(vectors), word_counts(by_gensim)):
        assert counts[0] / counts == pytest.approx([1, 2, 3, 4])


def test_the_googlenews_sample_has_real_counts(google):
    assert google.index_to_key[0] == "the"
    assert google.most_similar(["king", "woman"], ["man"])[0][0] == "queen"


def test_fasttext_keeps_its_subwords():
    ours, gensims = (
        w2s.load_vectors(datapath("lee_fasttext_new.bin")),
        load_facebook_vectors(datapath("lee_fasttext_new.bin")),
    )
    for word in ("the", "unseenword"):
        np.testing.assert_allclose(ours[word], gensims[word], rtol=1e-6)


@pytest.fixture
def some(vectors_of):
    return vectors_of(**dict(zip(["the", "café", "=x"], np.random.default_rng(0).normal(size=(3, 4)), strict=True)))


@pytest.mark.parametrize("name", ["a.txt", "a.bin", "a.bin.gz"])
def test_gensim_reads_our_files_back_equal(tmp_path, some, name):
    w2s.save_vectors(some, tmp_path / name)
    for back in (
        KeyedVectors.load_word2vec_format(tmp_path / name, binary=".bin" in name),
        w2s.load_vectors(tmp_path / name),
    ):
        assert back.index_to_key == some.index_to_key
        np.testing.assert_array_equal(back.vectors, some.vectors)


@pytest.mark.slow
def test_spacy_accepts_our_text(tmp_path, some):
    w2s.save_vectors(some, tmp_path / "a.txt")
    subprocess.run([sys.executable, "-m", "spacy", "init", "vectors", "en", "a.txt", "model"], cwd=tmp_path, check=True)
    np.testing.assert_array_equal(spacy.load(tmp_path / "model").vocab["café"].vector, some["café"])


def test_the_projector_gets_two_files(tmp_path, some):
    w2s.save_vectors(some, tmp_path / "a.tsv")
    np.testing.assert_array_equal(np.loadtxt(tmp_path / "a.tsv", np.float32, delimiter="\t"), some.vectors)
    assert (tmp_path / "a.metadata.tsv").read_text("utf-8").split() == some.index_to_key


@pytest.mark.parametrize("name", "a.tsv a.tsv.gz a.TSV.GZ a.tsv.xz a.txt.bz2 a.bin.xz a.w2s.gz a.csv a.kv a".split())
def test_whatever_is_saved_loads_again(tmp_path, some, name):
    w2s.save_vectors(some, tmp_path / name)
    back = w2s.load_vectors(tmp_path / name, np.int64(2))
    assert back.index_to_key == some.index_to_key[:2]
    np.testing.assert_array_equal(back.vectors, some.vectors[:2])


def test_fasttext_without_ngrams_gives_plain_vectors(tmp_path):
    model = FastText([["a", "b"]] * 5, vector_size=4, min_count=1, max_n=0, bucket=0, workers=1)
    save_facebook_model(model, str(tmp_path / "a.bin"))
    vectors = w2s.load_vectors(tmp_path / "a.bin")
    np.testing.assert_array_equal(vectors["a"], model.wv["a"])
    assert not w2s.Composer(vectors, "mean").transform(["unseen"]).any()


@pytest.mark.parametrize("name", ["a.tsv", "a.tsv.gz"])
@pytest.mark.parametrize("renames", range(4))
def test_a_kill_between_the_two_files_of_a_tsv_leaves_one_whole_model(tmp_path, monkeypatch, vectors_of, name, renames):
    old, new = vectors_of(a=[1, 2], b=[3, 4]), vectors_of(c=[5, 6], d=[7, 8])
    w2s.save_vectors(old, tmp_path / name)
    for _ in range(2):  # the second time, over what the first left
        with monkeypatch.context() as patch, suppress(SystemExit):
            allowed = [os.replace] * renames
            patch.setattr(os, "replace", lambda *paths, left=allowed: left.pop()(*paths) if left else sys.exit())
            w2s.save_vectors(new, tmp_path / name)
        found = w2s.load_vectors(tmp_path / name)
        whole = {word: found[word].tolist() for word in found.index_to_key}
        assert whole in ({"a": [1, 2], "b": [3, 4]}, {"c": [5, 6], "d": [7, 8]})
        assert renames > 1 or "a" in whole
        assert all(file.read_text().split() == list(whole) for file in tmp_path.glob("*.metadata.tsv"))
    w2s.save_vectors(new, tmp_path / name)
    assert len(list(tmp_path.iterdir())) == 2
