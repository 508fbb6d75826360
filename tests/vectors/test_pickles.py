"""gensim's files are pickles. Vectors come out of them, and nothing else does."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors, Word2Vec
from gensim.test.utils import datapath

import w2s_helpers as w2s
from w2s_helpers.vectors.lookup import subset

pytestmark = pytest.mark.filterwarnings("error::w2s_helpers.machine.errors.InputWarning")
RELEASED = sorted(Path(__file__).parents[1].glob("stored/release-*/*.kv"))
TEXTS = [["a", "cat", "sat"]] * 5


@pytest.mark.parametrize("file", RELEASED, ids=lambda file: f"{file.parent.name}/{file.name}")
def test_those_of_earlier_releases_open_whole(file):
    vectors = w2s.load_vectors(file)
    expected = json.loads(file.with_name("expected.json").read_text())[file.stem]
    np.testing.assert_allclose([vectors[word] for word in expected], list(expected.values()), atol=1e-6)
    assert (vectors.get_vecattr("dog", "count"), vectors.about["recipe"]) == (3, "thesis")
    assert vectors.most_similar("DOG") == vectors.most_similar("dog")


def test_wiki_opens_under_the_module_that_it_had_and_still_spells(tmp_path, wiki):
    data = pickle.dumps(subset(wiki, slice(3000)), 2)
    assert b"vectors.unseen_words" in data
    (tmp_path / "a.kv").write_bytes(data.replace(b"vectors.unseen_words", b"vectors.lookalikes"))
    np.testing.assert_allclose(w2s.load_vectors(tmp_path / "a.kv")["libary"], wiki["library"], atol=0.05)


@pytest.mark.parametrize("name", ["a.model", "a.model.gz", "any name"])
@pytest.mark.parametrize("sep_limit", [1, 10**6], ids=["with side files", "in one file"])
@pytest.mark.parametrize("trainer", [Word2Vec, lambda *texts, **options: FastText(*texts, bucket=20, **options)])
def test_gensims_own_open(tmp_path, trainer, name, sep_limit):
    model = trainer(TEXTS, vector_size=4, min_count=1, epochs=1, workers=1)
    for saved in (model, model.wv):
        saved.save(str(tmp_path / name), sep_limit=sep_limit)
        vectors = w2s.load_vectors(tmp_path / name)
        words = ["a", "cat", "sat", *["cats"] * isinstance(model, FastText)]
        np.testing.assert_array_equal(vectors[words], model.wv[words])
        assert len(w2s.load_vectors(tmp_path / name, limit=2)) == 2


def test_one_of_gensim_3_opens():
    file = datapath("word2vec_old_sep")
    np.testing.assert_array_equal(w2s.load_vectors(file).vectors, Word2Vec.load(file).wv.vectors)


def test_our_plain_vectors_need_only_gensim_to_open(tmp_path, vectors_of):
    vectors_of(a=[1, 2]).save(str(tmp_path / "a.kv"))
    assert type(KeyedVectors.load(str(tmp_path / "a.kv"))) is KeyedVectors


def test_fasttexts_own_file_can_be_saved_as_a_pickle(tmp_path):
    vectors = w2s.load_vectors(datapath("lee_fasttext_new.bin"), 50)
    vectors.save(str(tmp_path / "a.kv"))
    np.testing.assert_array_equal(w2s.load_vectors(tmp_path / "a.kv")[["the", "zzz"]], vectors[["the", "zzz"]])


class Calls:
    def __init__(self, function, *arguments):
        self.call = function, arguments

    def __reduce__(self):
        return self.call


@pytest.mark.parametrize(
    "call", [(open, "w"), (np.save, 1), (np.memmap, "uint8", "w+", 0, 1)], ids=["open", "save", "memmap"]
)
def test_one_that_names_another_function_is_refused(tmp_path, call):
    (tmp_path / "a.kv").write_bytes(pickle.dumps(Calls(call[0], str(tmp_path / "made.npy"), *call[1:])))
    with pytest.raises(w2s.InputError, match="is a pickle, but not of"):
        w2s.load_vectors(tmp_path / "a.kv")
    assert not (tmp_path / "made.npy").exists()


def test_so_is_a_pickle_in_the_place_of_a_side_file(tmp_path):
    vectors = KeyedVectors(2)
    vars(vectors)["__scipys"] = ["table"]
    (tmp_path / "a.kv").write_bytes(pickle.dumps(vectors))
    (tmp_path / "a.kv.table.npy").write_bytes(pickle.dumps(Calls(open, str(tmp_path / "made"), "w")))
    with pytest.raises(w2s.InputError, match="is not an array"):
        w2s.load_vectors(tmp_path / "a.kv")
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    "data", [pickle.dumps({"cat": [1.0]}), pickle.dumps(KeyedVectors(2))[:-9]], ids=["dict", "cut"]
)
def test_a_pickle_of_something_else_or_half_of_one_is_named(tmp_path, data):
    (tmp_path / "a.kv").write_bytes(data)
    with pytest.raises(w2s.InputError, match="not of whole gensim vectors"):
        w2s.load_vectors(tmp_path / "a.kv")
