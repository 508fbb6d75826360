import gzip
import zipfile

import numpy as np
import pytest

import w2s_helpers as w2s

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
    ],
    ids=range(10),
)
def test_bad_files_are_named(tmp_path, content, message):
    with pytest.raises(w2s.InputError, match=message):
        load(tmp_path, content)


TABLES = {
    "write.table": '"V1" "V2" "V3"\n"cat" 1 2.5 -3\n"café" 0.5 0 1e-2\n',
    "no column names": '"cat" 1 2.5 -3\n"café" 0.5 0 1e-2\n',
    "no quotes": "V1 V2 V3\n" + ROWS,
    "write.csv": '"","V1","V2","V3"\n"cat",1,2.5,-3\n"café",0.5,0,1e-2\n',
    "write.csv2": '"";"V1";"V2";"V3"\n"cat";1;2,5;-3\n"café";0,5;0;1e-2\n',
    "row numbers": '"","word","X1","X2","X3"\n"1","cat",1,2.5,-3\n"2","café",0.5,0,1e-2\n',
    "pandas": ",0,1,2\n" + ROWS.replace(" ", ","),
    "pandas with tabs": "word\t0\t1\t2\n" + ROWS.replace(" ", "\t").replace("\t1\t", "\t1.0\t"),
    "a typographer's minus": ROWS.replace(" ", ";").replace(";-", ";−"),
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
