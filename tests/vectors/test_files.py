import gzip
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import spacy
from gensim.models import FastText, KeyedVectors
from gensim.models.fasttext import load_facebook_vectors, save_facebook_model
from gensim.test.utils import datapath

import w2s_helpers as w2s
from w2s_helpers.vectors.frequency import word_counts

ROWS = "cat 1 2.5 -3\ncafé 0.5 0 1e-2\n"
BINARY = b"2 3\ncat " + np.float32([1, 2.5, -3]).tobytes() + "\ncafé ".encode() + np.float32([0.5, 0, 0.01]).tobytes()


def load(folder, content, name="vectors.txt", **options):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return w2s.load_vectors(folder / name, **options)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.vec", "2 3\n" + ROWS.replace("\n", " \n")),
        ("glove.txt", ROWS),
        ("windows.txt", ("2 3\n" + ROWS + "\n").replace("\n", "\r\n").encode("utf-8-sig")),
        ("old-mac.txt", ("2 3\n" + ROWS).replace("\n", "\r")),
        ("tabs.tsv", ROWS.replace(" ", "\t")),
        ("text.bin", "2 3\n" + ROWS),
        ("a.txt.gz", gzip.compress(ROWS.encode())),
        ("a.bin", BINARY),
        ("binary.gz", gzip.compress(BINARY + b"\n")),
    ],
    ids=lambda value: value if isinstance(value, str) and " " not in value and "\t" not in value else "",
)
def test_every_form_gives_the_same_vectors(tmp_path, name, content):
    vectors = load(tmp_path, content, name)
    assert vectors.index_to_key == ["cat", "café"]
    np.testing.assert_allclose(vectors.vectors, [[1, 2.5, -3], [0.5, 0, 0.01]])
    assert load(tmp_path, content, name, limit=1).index_to_key == ["cat"]
    assert isinstance(vectors.vectors.base, np.memmap)


def test_a_zip_of_one_file(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.vec.zip", "w") as archive:
        archive.writestr("a.vec", ROWS)
    assert len(w2s.load_vectors(tmp_path / "a.vec.zip")) == 2


def test_keys_may_hold_spaces_or_be_numbers(tmp_path):
    assert load(tmp_path, "1990 1 2\n. . . 0.3 0.4\na\u00a0b 1 1\nnan 1 1").index_to_key == [
        "1990",
        ". . .",
        "a\u00a0b",
        "nan",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("2 3\ncat 5\ndog 1 2 3", "line 2: expected a word and 3 numbers"),
        ("cat 1 2\ndog 1 2 3", "line 2: expected a word and 2 numbers"),
        ("cat 1 2\ndog 1 x", "line 2"),
        ("cat 1,5 2,5", "line 1.*decimal points"),
        ("cat 1 nan", "line 1.*NaN"),
        ("3 3\n" + ROWS, "has 2 words, but its header says 3"),
        ("999999999999 300\n", "the limits are"),
        ("40000000 90000\n", "would need about"),
        (BINARY[:-2], "cut short at word 2"),
        ("", "holds no vectors"),
        (b"\x80\x04pickle", "is a pickle"),
    ],
    ids=range(11),
)
def test_bad_files_are_named(tmp_path, content, message):
    with pytest.raises(w2s.InputError, match=message):
        load(tmp_path, content)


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


def test_gensims_own_files_are_called_pickles(tmp_path):
    original = KeyedVectors(2)
    original.add_vectors(["a", "b"], [[1, 2], [3, 4]])
    original.save(str(tmp_path / "a.kv"))
    with pytest.warns(UserWarning, match="pickle"):
        assert w2s.load_vectors(tmp_path / "a.kv", limit=1).vectors.tolist() == [[1, 2]]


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


TABLES = {
    "write.table": '"V1" "V2" "V3"\n"cat" 1 2.5 -3\n"café" 0.5 0 1e-2\n',
    "no column names": '"cat" 1 2.5 -3\n"café" 0.5 0 1e-2\n',
    "no quotes": "V1 V2 V3\n" + ROWS,
    "write.csv": '"","V1","V2","V3"\n"cat",1,2.5,-3\n"café",0.5,0,1e-2\n',
    "write.csv2": '"";"V1";"V2";"V3"\n"cat";1;2,5;-3\n"café";0,5;0;1e-2\n',
    "row numbers": '"","word","X1","X2","X3"\n"1","cat",1,2.5,-3\n"2","café",0.5,0,1e-2\n',
    "pandas": ",0,1,2\n" + ROWS.replace(" ", ","),
    "pandas with tabs": "word\t0\t1\t2\n" + ROWS.replace(" ", "\t").replace("\t1\t", "\t1.0\t"),
    "commas": ROWS.replace(" ", ","),
}


@pytest.mark.parametrize("form", TABLES)
@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_tables_from_r_and_pandas(tmp_path, form, name):
    vectors = load(tmp_path, TABLES[form], name)
    assert vectors.index_to_key == ["cat", "café"]
    np.testing.assert_allclose(vectors.vectors, [[1, 2.5, -3], [0.5, 0, 0.01]])


def test_gloves_quotes_and_commas_are_words(tmp_path):
    assert load(tmp_path, ', 1 2\n" 3 4\n"so" 5 6\n1,000,000 7 8').index_to_key == [",", '"', '"so"', "1,000,000"]


@pytest.mark.parametrize("numbers", [np.float32([1, 2]).tobytes(), b"1 2"], ids=["binary", "text"])
def test_a_word_that_word2vec_cut_inside_a_letter_is_left_out(tmp_path, numbers):
    words = [b"cat", "größ".encode()[:-1], b"dog"]
    with pytest.warns(UserWarning, match=r"middle of a letter.*\(1\)"):
        vectors = load(tmp_path, b"3 2\n" + b"".join(word + b" " + numbers + b"\n" for word in words))
    assert vectors.index_to_key == ["cat", "dog"]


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
