import numpy as np
import openpyxl
import pytest

import w2s_helpers as w2s

EXPECTED = [["null", "NA", 10.0], ["=cmd", "café", 7.5], ["cat", "None", 0.25], ["yes", "no", 2.0]]
BODY = "null,NA,10\n=cmd,café,7.5\ncat,None,0.25\nyes,no,2\n"


def load(folder, content, name="own.csv", **options):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return w2s.load_benchmark(folder / name, **options)


FORMS = {
    "no header": BODY,
    "header": "word1,word2,score\n" + BODY,
    "capitals and spaces": "Word 1, Word 2, Human (mean)\n" + BODY.replace(",", ", "),
    "unknown headings": "Wort,Partner,Urteil\n" + BODY,
    "title and empty rows": "My ratings, 2024\n\n,,\nWORD1,WORD2,SCORE\n" + BODY.replace("\n", "\n\n,,\n"),
    "padded title": "My ratings,,\n" + BODY,
    "excel in europe": ("sep=;\nword1;word2;score\n" + BODY.replace(",", ";").replace(".", ","))
    .replace("\n", "\r\n")
    .encode("utf-8-sig"),
    "quoted decimal commas": BODY.replace("7.5", '"7,5"').replace("0.25", '"0,25"'),
    "tabs and a comment": "# made by hand\n" + BODY.replace(",", "\t"),
    "spaces": BODY.replace(",", "  "),
    "empty columns": "".join(f",{line},,\n" for line in BODY.splitlines()),
    "row numbers": "".join(f"{n},{line}\n" for n, line in enumerate(BODY.splitlines())),
    "other order and notes": "score,notes,word1,word2\n" + "".join(f"{c},,{a},{b}\n" for a, b, c in EXPECTED),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_result(tmp_path, form):
    task = load(tmp_path, FORMS[form])
    assert (task.items.to_numpy().tolist(), task.level) == (EXPECTED, "word")


def test_xlsx(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Ratings"], [], [None, "Word1", "Word2", "Score"], *([None, *row] for row in EXPECTED)]:
        book.active.append(row)
    book.active["B5"].data_type = "s"
    book.create_sheet("Notes").append(["Nothing here"])
    book.save(tmp_path / "own.xlsx")
    assert w2s.load_benchmark(tmp_path / "own.xlsx").items.to_numpy().tolist() == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (BODY + "a,b,high\n", "row 5: 'high' is not a number"),
        (BODY + "a,b,\n", "row 5: a cell is empty"),
        ("a1,b1,\n" + BODY, "row 1: a cell is empty"),
        ("a1,b1,n/a\n" + BODY, "row 1: 'n/a' is not a number"),
        (BODY + "a,b,7,5\n", "row 5: 4 cells"),
        ("word1,word2,score\n" + BODY + "a,b,7,5\n", "row 6: 4 cells"),
        ("x,y,7,5\nz,w,3,25\nq,r,9,1\n", "decimal comma"),
        (BODY + 'a,b,"1,234"\n', "row 5: the comma in '1,234'"),
        (BODY + "a,b,yes\n", "row 5: 'yes' is a label"),
        (BODY.encode("cp1252"), "parameter encoding"),
        ("word1,word2,score\n", "no rows"),
        ("", "no rows"),
    ],
    ids=range(12),
)
def test_what_is_unclear_names_its_row(tmp_path, content, message):
    with pytest.raises(w2s.InputError, match=message):
        load(tmp_path, content)


def test_columns_settle_an_ambiguous_table(tmp_path):
    content = "x,y,Ann,Bob\na,b,1,5\nc,d,4,6\ne,f,2,7\n"
    with pytest.raises(w2s.InputError, match="give columns"):
        load(tmp_path, content)
    assert load(tmp_path, content, columns=[1, "Y", "bob"]).items["gold"].tolist() == [5, 6, 7]


def test_labelled_sentences_with_bare_quotes(tmp_path):
    rows = [
        ('"Stop, he said, now', "He said, stop, now", "Yes"),
        ("It is, well, odd", 'It is 5"', "no"),
        ("A b", "C d", "TRUE"),
    ]
    task = load(tmp_path, "".join("\t".join(row) + "\n" for row in rows))
    assert task.items.to_numpy().tolist() == [[a, b, gold] for (a, b, _), gold in zip(rows, [1, 0, 1], strict=True)]
    assert w2s.evaluate(w2s.detectors.WordOverlap(), task)["metric"].tolist() == ["accuracy", "f1", "auc"]


@pytest.mark.parametrize("top", ["", "A,B,C,D\n", "word1,word2,word3,target\n", ": family\n"])
def test_analogies(tmp_path, vectors_of, top):
    vectors = vectors_of(
        man=[1, 0, 0], woman=[0, 1, 0], king=[1, 0, 1], queen=[0, 1, 1], boy=[1, 0, 0.2], cement=[0, -1, 0]
    )
    task = load(tmp_path, top + "man,woman,king,queen\nman,woman,boy,cement\n")
    assert w2s.evaluate(vectors, task).iloc[0][["score", "total"]].tolist() == [0.5, 2]


@pytest.mark.parametrize(
    ("pair", "level"),
    [("猫,图书馆", "word"), ("猫在睡觉。,狗在跑。", "sentence"), ("一个男人正在弹吉他,一个女人正在切洋葱", "sentence")],
)
def test_chinese_sentences_are_not_taken_for_words(tmp_path, pair, level):
    content = "".join(f"{pair},{rating}\n" for rating in (2, 3, 4))
    assert load(tmp_path, content).level == level
    assert load(tmp_path, content, level="phrase").level == "phrase"


def test_the_header_and_the_sheet_can_be_named(tmp_path):
    assert len(load(tmp_path, "x,y,1\n" + BODY, header=1, columns=np.arange(1, 4)).items) == 4
    assert len(load(tmp_path, "first,second,3\n" + BODY, header=False).items) == 5
    book = openpyxl.Workbook()
    book.active.append(["cat", "dog", 3])
    book.create_sheet("Second").append(["owl", "wren", 5])
    book.save(tmp_path / "own.xlsx")
    with pytest.raises(w2s.InputError, match="Sheet, Second: choose one with sheet"):
        w2s.load_benchmark(tmp_path / "own.xlsx")
    assert w2s.load_benchmark(tmp_path / "own.xlsx", sheet="Second").items["gold"].tolist() == [5]


def test_a_stray_cell_in_a_sheet_costs_no_row(tmp_path):
    book = openpyxl.Workbook()
    for row in [["x", "y", 1.5], ["z", "w", 2]] * 3:
        book.active.append(row)
    book.active["XFD3"] = "oops"
    book.save(tmp_path / "own.xlsx")
    assert w2s.load_benchmark(tmp_path / "own.xlsx").items["gold"].tolist() == [1.5, 2] * 3


@pytest.mark.parametrize("header", ["", ",x,y,,mean,spread\n"])
def test_columns_have_the_numbers_that_they_have_in_the_file(tmp_path, header):
    content = header + ",a,b,,7,0.5\n,c,d,,2,0.25\n"
    assert load(tmp_path, content, columns=[2, 3, 5]).items["gold"].tolist() == [7, 2]


@pytest.mark.parametrize(
    "content", ["Trial 2\n\n;Query;;Doc ID;Grade\n;owls;;a;1,5\n", "owls,,a,1.5\n", "owls 0 a 1.5\n"]
)
def test_judgments_are_found_as_other_tables_are(tmp_path, content):
    task = load(tmp_path, content, documents={"a": "Owls hunt", "b": "Wrens sing"})
    assert task.items.to_numpy().tolist() == [["owls", "a", 1.5]]
