"""The appendix as a tool: one run on a new file, against the folder of an earlier run, and into that folder."""

import datetime
import random

import nbformat
import openpyxl
import pandas as pd
import pytest

import w2s_helpers as w2s

pytestmark = pytest.mark.slow

THINGS = {
    "food": "soup bread salad cheese pasta steak cake pizza rice sandwich omelette curry".split(),
    "travel": "train flight bus ferry taxi tram airport ticket luggage railway plane journey".split(),
    "health": "doctor nurse hospital fever cough medicine surgery clinic dentist headache vaccine injury".split(),
}
FRAME = "A question about the {}, the {} and the {}"  # only one, or the wording would be a second way to cluster
# Each is near the one before it, but the last is not near the first.
CHAIN = [
    "Visitors may park behind the old school on Sundays if they show a permit at the gate.",
    "Visitors may park behind the old school on Mondays if they show a permit at the gate.",
    "Visitors may park behind the old church on Mondays if they show a permit at the gate.",
]
FORMULA = '=1+1, "late" & <3 helicopter HX4410'


def test_new_texts_are_searched_labelled_and_checked_against_earlier_ones(run_appendix, tmp_path):
    chance = random.Random(0)
    kinds = list(THINGS) * 30
    texts = [FRAME.format(*chance.sample(THINGS[kind], 3)) for kind in kinds]
    encoder = w2s.load_encoder()
    step, next_step, whole_way = encoder.similarity([*CHAIN[:2], CHAIN[0]], [*CHAIN[1:], CHAIN[2]])
    threshold = (min(step, next_step) + whole_way) / 2
    assert whole_way < threshold

    labels = [kind.upper() if row % 4 == 0 else kind for row, kind in enumerate(kinds[:60])]
    labels[1] = "health"  # a slip in the file
    old = pd.DataFrame({"file": "may.csv", "row": range(61), "label": [*labels, None], "text": [*texts[:60], CHAIN[0]]})
    assert old["text"].is_unique
    w2s.Index(encoder, old["text"]).save(tmp_path / "out/index")
    old.to_json(tmp_path / "out/index/rows.json", orient="records")

    messages = [None, *texts[60:], texts[5].upper() + "!", *CHAIN[1:], FORMULA]
    cells = [[f"{row:03}", text, 0.123456789012, datetime.datetime(2024, 6, 1)] for row, text in enumerate(messages)]
    book = openpyxl.Workbook()
    for row in [["Id", "Message", "Sum", "Sent"], *cells]:
        book.active.append(row)
    book.active.cell(len(cells) + 1, 2).data_type = "s"
    book.save(tmp_path / "june.xlsx")

    given = {"file": tmp_path / "june.xlsx", "column": "message", "by": "kind", "earlier": tmp_path / "out"}
    given |= {"search_for": "hx4410, zeppelin", "clusters": 4, "threshold": threshold}
    out = run_appendix("sentences_at_work", *(part for pair in given.items() for part in ("-p", *pair)))

    sheet = openpyxl.load_workbook(out / "tables/rows.xlsx", data_only=True).active
    assert [list(row[:4]) for row in sheet.values] == [["Id", "Message", "Sum", "Sent"], *cells]
    found = pd.read_excel(out / "tables/rows.xlsx")
    questions = found[1:31].assign(truth=kinds[60:])
    assert (questions["predicted"] == questions["truth"]).mean() > 0.9
    for name, members in questions.groupby("cluster_name"):
        kind = members["truth"].mode()[0]
        assert (members["truth"] == kind).mean() > 0.8 and set(name.split(", ")) & set(THINGS[kind])
    assert found["advice"][31:].tolist() == ["drop", "read", "keep", "keep"]
    assert found["like_row"][31:33].tolist() == ["5 of may.csv", "60 of may.csv"]
    assert found["differences"][32] == "[sundays] → [mondays]"

    hits = pd.read_csv(out / "tables/hits.csv", dtype=str)
    assert hits["query"].nunique() == 1 and hits["row"][0] == "34"
    mistakes = pd.read_csv(out / "tables/mistakes.csv").set_index("row")
    assert mistakes.loc["1 of may.csv", ["label", "predicted"]].tolist() == ["health", "travel"]

    index = w2s.load_index(out / "index")
    rows = pd.read_json(out / "index/rows.json")
    assert len(rows) == 61 + 34 and rows.columns.tolist() == old.columns.tolist()
    assert index.texts.to_dict() == rows["text"][index.texts.index].to_dict() and index.texts.iloc[-1] == FORMULA

    cells = nbformat.read(out / "notebooks/sentences_at_work.ipynb", 4).cells
    page = "".join(each.get("data", {}).get("text/html", "") for cell in cells for each in cell.get("outputs", []))
    assert 'title="=1+1, &quot;late&quot; &amp; &lt;3' in page and "& <3" not in page
    answer = (out / "report.html").read_text("utf-8")
    assert "No text has “zeppelin”, so" in answer and "of the 95 texts, old and new" in answer
    assert (out / "figures/map.png").exists()


def test_a_misspelt_column_is_refused(command, tmp_path):
    (tmp_path / "notes.csv").write_text("text,topic\nIt rains.,weather\n")
    result = command(
        "run", "sentences_at_work", "-p", "file", tmp_path / "notes.csv", "-p", "by", "topci", "--out", tmp_path / "out"
    )
    assert result.returncode != 0 and "by is 'topci', but the file's columns are text, topic" in result.stderr
