"""Texts with columns come back cell for cell, however they were saved."""

import datetime
import gzip
import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import w2s_helpers as w2s
from w2s_helpers.corpora import load
from w2s_helpers.reading import opening, tables

POSTS = pd.DataFrame({"who": ["ann", "bo"], "body": ["Owls hunt, mostly at night", "Wrens sing"]})
SAID = ["Owls hunt mostly at night", "Wrens sing"]
FORMS = {
    "posts": POSTS.to_json(orient="records", lines=True),
    "array.json": POSTS.to_json(orient="records"),
    "indented.txt": POSTS.to_json(orient="records", indent=2),
    "lines.json": POSTS.to_json(orient="records", lines=True),
    "pandas.json": POSTS.to_json(),
    "lists.json": json.dumps(POSTS.to_dict("list")),
    "wrapped.json": json.dumps({"channel": "birds", "messages": POSTS.to_dict("records")}, indent=1),
    "strings.json": json.dumps(POSTS["body"].tolist()),
    "tabs.txt": POSTS.to_csv(sep="\t", index=False),
    "commas.dat": POSTS.to_csv(),
    "excel.csv": "\ufeffsep=;\r\n" + POSTS.to_csv(sep=";", index=False, lineterminator="\r\n"),
    "tabs.txt.gz": gzip.compress(POSTS.to_csv(sep="\t").encode()),
}


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_texts_and_no_warning(saved, read, name):
    assert read(saved(name, FORMS[name]), column="Body") == (SAID, "")


def test_excels_unicode_text(saved, read):
    path = saved("a.txt", POSTS.rename(columns={"body": "Text"}).to_csv(sep="\t").encode("utf-16"))
    assert read(path, encoding="utf-16", column="text") == read(path, encoding="utf-16", format="csv") == (SAID, "")


def test_prose_that_mentions_text_is_no_table_and_unnamed_columns_are_reported(saved, read):
    assert read(saved("a.txt", "Sound, text, and image\nare media\n")) == (["Sound text and image", "are media"], "")
    path = saved("b.txt", FORMS["tabs.txt"])
    assert "format='csv'" in read(path)[1]
    assert read(path, format="text")[1] == ""
    with pytest.raises(w2s.InputError, match=r"\['who', 'body'\]"):
        w2s.load_corpus(path, column="message")


def test_identifiers_stay_as_written_and_quantities_are_numbers(saved):
    written = {
        "id": ["9007199254740993123", "9007199254740993124"],
        "parent": ["9007199254740993123", ""],
        "zip": ["01067", "80331"],
        "phone": ["+4930123", "+4940123"],
        "section": ["2.1", "2.10"],
        "code": ["12E3", "7E1"],
        "text": ["007", "1.50"],
    }
    quantities = {"year": ["1999", ""], "price": ["2.50", "-0.30000000000000004"]}
    table = w2s.load_table(saved("a.csv", pd.DataFrame(written | quantities).to_csv(index=False)))
    assert table[list(written)].fillna("").to_dict("list") == written
    assert table["year"].tolist() == [1999, pd.NA]
    assert table["price"].tolist() == [2.5, -0.30000000000000004]
    lines = '{"id": 9007199254740993123, "text": "a"}\n{"id": null, "text": "b"}'
    assert w2s.load_table(saved("a.jsonl", lines))["id"][0] == 9007199254740993123


def test_no_column_is_lost(saved):
    path = saved("a.csv", ",Score,text,score,TEXT,\nx,1,one,2,two,\n")
    with pytest.warns(UserWarning, match="Two columns are headed 'text'"):
        table = w2s.load_table(path)
    assert table.to_dict("records") == [{"column 1": "x", "score": 1, "text": "one", "score (2)": 2, "text (2)": "two"}]
    assert list(w2s.load_corpus(path, column="text (2)").sentences()) == [["two"]]


@pytest.mark.parametrize("packed", [False, True])
def test_every_folder_of_a_path_is_a_column(saved, tmp_path, packed):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name in ("green/2001/01.txt", "red/2001/01.txt"):
            archive.write(saved(f"all/{name}", "A speech\n"), name)
    table = w2s.load_table(tmp_path / ("all.zip" if packed else "all"))
    assert table[["file", "folder", "folder 1"]].to_numpy().tolist() == [["01", 2001, "green"], ["01", 2001, "red"]]


@pytest.mark.parametrize("rows", ["ann,text,Hi there you\nbo,photo,A view\n", "1,image,A view\n2,Text,Hi\n3,text,So\n"])
@pytest.mark.parametrize("loader", [w2s.load_table, w2s.load_corpus])
def test_a_cell_that_says_text_is_no_header(saved, rows, loader):
    with pytest.raises(w2s.InputError, match=r"no column 'text'.*\['from', 'kind', 'message'\]"):
        loader(saved("a.csv", "from,kind,message\n" + rows))


def test_the_type_of_a_message_is_no_header_of_two_columns(saved):
    with pytest.raises(w2s.InputError, match="no column 'text'"):
        w2s.load_table(saved("a.csv", "kind,message\ntext,Hi\nphoto,A view\ntext,Bye\n"))


def test_a_title_is_counted_and_header_overrides(saved, read):
    path = saved("a.csv", "Birds, 2020\n\nExported,today\n" + POSTS.to_csv(index=False))
    sentences, notes = read(path, column="body")
    assert sentences == SAID and "rows above the table (2)" in notes
    assert read(path, column="body", header=np.int64(4)) == (SAID, "")
    assert read(saved("b.csv", POSTS.to_csv(header=False)), column=3, header=False) == (SAID, "")
    with pytest.raises(w2s.InputError, match="counted from 1"):
        w2s.load_table(path, header=0)


@pytest.mark.parametrize(
    "headings",
    [
        [["Id", "Q7"], ["Who", "Which birds?"], ['{"ImportId":"_recordId"}', '{"ImportId":"QID7_TEXT"}']],
        [["Id", "Q7"], ["Id", "Which birds?"], ["{'ImportId': 'responseId'}", "{'ImportId': 'QID7-TEXT'}"]],
        [["EndDate", "Q7"], ["End Date", "Which birds?"]],
        [["Respondent", "Q7"], ["", "Open-Ended Response"]],
        [["Id", "Q7"], ["Id", "Q7"]],
    ],
)
def test_a_surveys_further_headings_are_no_answers(saved, read, tmp_path, headings):
    rows = headings + POSTS.to_numpy().tolist()
    as_csv = saved("a.csv", pd.DataFrame(rows).to_csv(index=False, header=False))
    for path in (as_csv, workbook(tmp_path / "a.xlsx", Survey=rows)):
        sentences, notes = read(path, column="Q7")
        assert sentences == SAID and f"rows of headings ({len(headings) - 1})" in notes
        assert len(w2s.load_table(path, "Q7", tidy=False)) == len(rows) - 1


def test_every_sheet_with_texts_is_read_unless_one_is_named(read, tmp_path):
    path = workbook(
        tmp_path / "a.xlsx", Key=[["1 is yes"]], May=[["text"], ["Owls"]], June=[["n", "Text"], [1, "Wrens"]]
    )
    sentences, notes = read(path)
    assert sentences == ["Owls", "Wrens"] and "2 sheets as one table: May, June" in notes and "Key" in notes
    assert w2s.load_table(path)["sheet"].tolist() == ["May", "June"]
    assert read(path, sheet="june") == read(path, sheet=4) == (["Wrens"], "")
    with pytest.raises(w2s.InputError, match="Unknown sheet"):
        w2s.load_table(path, sheet="April")


def test_excels_cells_come_back_as_they_are_shown(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["day", "zip", "text", "remark"])
    book.active.append([datetime.date(2020, 5, 1), 1067, "cold_x000D_\nwet"])
    book.active["B2"].number_format = "00000"
    book.save(tmp_path / "a.xlsx")
    assert w2s.load_table(tmp_path / "a.xlsx").iloc[0].tolist()[:3] == ["2020-05-01", "01067", "cold\nwet"]


def test_what_is_too_large_unpacked_is_refused(saved, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "MOST_WORKBOOK_CELLS", 5)
    with pytest.raises(w2s.InputError, match="too large"):
        w2s.load_table(workbook(tmp_path / "a.xlsx", Wide=[["text", 1, 2], ["a", 3, 4]]))
    monkeypatch.setattr(opening, "MOST_BYTES", 10_000)
    with pytest.raises(w2s.InputError, match="too large"):
        w2s.load_table(saved("a.json.gz", gzip.compress(json.dumps(["a b"] * 5000).encode())))


def test_a_table_that_the_memory_cannot_hold_is_refused(saved, monkeypatch):
    monkeypatch.setattr(load, "room", lambda: 100_000)
    assert len(w2s.load_table(saved("few.csv.gz", gzip.compress(b"text\n" + b"a b\n" * 50)))) == 50
    with pytest.raises(w2s.InputError, match="too large to hold"):
        w2s.load_table(saved("many.csv.gz", gzip.compress(b"text\n" + b"a b\n" * 5000)))


def test_an_array_in_a_file_named_jsonl(saved, read):
    assert read(saved("a.jsonl", '[\n{"text": "One."},\n{"text": "Two."}\n]')) == (["One", "Two"], "")


def test_half_an_emoji_and_nan_in_json(saved):
    path = saved("a.jsonl", '{"text": "Fine \\ud83d", "by": "\\ud83dx"}\n{"text": NaN, "by": "y"}')
    with pytest.warns(UserWarning, match=r"halves of emoji \(2\)"):
        assert w2s.load_table(path).fillna("-").to_numpy().tolist() == [["Fine ", "x"], ["-", "y"]]


@pytest.mark.parametrize("lines", [["Plans for the page", "menu|text|map", "a|b|c"], ["name,text", "Ann,Hi"]])
def test_a_txt_file_is_no_table(saved, lines):
    assert w2s.load_table(saved("a.txt", "\n".join(lines)))["text"].tolist() == lines


def test_a_table_without_a_header_names_the_argument(saved):
    with pytest.raises(w2s.InputError, match="header=False"):
        w2s.load_table(saved("a.tsv", "1\tOwls hunt\n2\tWrens sing\n"))


@pytest.mark.parametrize("stray", ["XFD1", "XFD7"])
def test_a_stray_cell_far_out_makes_no_sheet_too_large(tmp_path, stray):
    book = openpyxl.Workbook()
    for row in [["text"], *[["Owls"]] * 1500]:
        book.active.append(row)
    book.active[stray] = "x"
    book.save(tmp_path / "a.xlsx")
    table = w2s.load_table(tmp_path / "a.xlsx")
    assert table["text"].dropna().tolist() == ["Owls"] * 1500 and table.shape[1] == 2


@pytest.mark.parametrize("other", [[], [["Wrens"]]])
def test_a_formula_that_was_never_calculated_is_named(tmp_path, other):
    path = workbook(tmp_path / "a.xlsx", May=[["text"], ['=UPPER("owls")'], *other])
    for loader in (w2s.load_table, w2s.load_corpus):
        with (pytest.warns if other else pytest.raises)((UserWarning, w2s.InputError)[not other], match="value.*A2"):
            loader(path)


def test_an_open_document_spreadsheet(tmp_path, read):
    def cell(value):
        if isinstance(value, int):
            return f'<table:table-cell office:value-type="float" office:value="{value}"/>'
        return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'

    rows = [["Birds"], ["year", "text"], [1999, "Owls hunt"]]
    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<document><table:table table:name="May">{body}</table:table></document>')
    assert read(tmp_path / "a.ods")[0] == ["Owls hunt"]
    assert w2s.load_table(tmp_path / "a.ods", header=2).to_numpy().tolist() == [[1999, "Owls hunt"]]


def test_raw_gives_the_same_rows_as_the_file_has_them(saved, tmp_path):
    rows = [["", "Price ", "Text", "text"], ["0", "2.50", " <b>Owls</b>\nhunt ", "NA"], ["1", "007", "", "=x"]]
    path = saved("a.csv", "Birds\n\n" + pd.DataFrame(rows).to_csv(index=False, header=False) + ",,,\n")
    table = w2s.load_table(path, raw=True)
    assert [list(table), *table.to_numpy().tolist()] == rows
    assert table.index.equals(w2s.load_table(path).index)
    typed = [datetime.datetime(2020, 5, 1), 0, 2.5, "007"]
    path = workbook(tmp_path / "a.xlsx", May=[["Day", "N", "Price", "Text"], typed])
    assert w2s.load_table(path, raw=True).iloc[0].tolist() == typed
