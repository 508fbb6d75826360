"""The appendix as a tool, on files other than its example."""

import random

import pandas as pd
import pytest

import w2s_helpers as w2s

pytestmark = pytest.mark.slow

THINGS = {
    "food": "soup bread salad cheese pasta steak cake pizza rice sandwich omelette curry".split(),
    "travel": "train flight bus ferry taxi tram airport ticket luggage railway plane journey".split(),
    "health": "doctor nurse hospital fever cough medicine surgery clinic dentist headache vaccine injury".split(),
}
FRAME = "I have a question about the {} and the {}"  # only one, or the wording would be a second way to cluster
NEAR_PAIRS = [
    (
        "The museum opens at nine on weekdays, and entry is free.",
        "the museum opens at nine on weekdays and entry is free!",
    ),
    (
        "Add 2 litres of oil to the tank before you start the engine.",
        "Add 20 litres of oil to the tank before you start the engine.",
    ),
    (
        "Visitors are allowed to park behind the school on Sundays.",
        "Visitors are not allowed to park behind the school on Sundays.",
    ),
    (
        "Reject the batch if the measured depth is < 4 mm at any point.",
        "Reject the batch if the measured depth is > 4 mm at any point.",
    ),
    ("Send the parcel from Oslo to Lima.", "Send the parcel from Lima to Oslo."),
]


def saved(out, name):
    return pd.read_csv(out / f"tables/{name}.csv")


def test_every_row_of_a_half_labelled_file_is_searched_labelled_and_clustered(run_appendix, tmp_path):
    chance = random.Random(0)
    kinds = list(THINGS) * 30
    texts = [FRAME.format(*chance.sample(THINGS[kind], 2)) for kind in kinds]
    texts[41] = "@desk The helicopter and the bicycle were delayed"
    labels = [kind if row % 2 == 0 else None for row, kind in enumerate(kinds)]
    labels[0] = "health"  # a slip in the file
    rows = pd.DataFrame({"Id": range(91), "Message": [None, *texts], "Kind": ["food", *labels]})
    rows.to_excel(tmp_path / "inbox.xlsx", index=False)
    file = ["-p", "file", tmp_path / "inbox.xlsx", "-p", "column", "message", "-p", "by", "Kind"]
    out = run_appendix("sentences_at_work", *file, "-p", "search_for", "a late helicopter", "-p", "clusters", 3)

    assert saved(out, "hits").loc[0, ["row", "text"]].tolist() == [42, f"'{texts[41]}"]
    assert saved(out, "mistakes").set_index("row").loc[1, ["label", "predicted"]].tolist() == ["health", "food"]
    found = saved(out, "rows").assign(truth=[None, *kinds])
    assert found["id"].tolist() == list(range(91))
    unlabelled = found[found["kind"].isna()]
    assert len(unlabelled) == 45 and (unlabelled["predicted"] == unlabelled["truth"]).mean() > 0.9
    for name, members in found.groupby("cluster_name"):
        kind = members["truth"].mode()[0]
        assert (members["truth"] == kind).mean() > 0.8 and set(name.split(", ")) & set(THINGS[kind])
    pair = texts[:1], texts[1:2]
    assert w2s.load_encoder(out / "encoder").similarity(*pair) == w2s.load_encoder().similarity(*pair)


def test_only_a_repeat_is_dropped_and_other_near_texts_show_their_differences(run_appendix, tmp_path):
    lines = [text for pair in NEAR_PAIRS for text in pair] + ["Snow fell on the hills overnight."]
    (tmp_path / "notices.txt").write_text("\n".join(lines))
    out = run_appendix("sentences_at_work", "-p", "file", tmp_path / "notices.txt", "-p", "by", "None")
    found = saved(out, "rows")
    assert found["advice"].tolist() == ["keep", "drop", *["keep", "read"] * 4, "keep"]
    assert found["like_row"].dropna().tolist() == [0, 2, 4, 6, 8]
    assert found["differences"].dropna().tolist() == [
        "[2] → [20]",
        "[] → [not]",
        "[<] → [>]",
        "[oslo to lima] → [lima to oslo]",
    ]
    assert saved(out, "duplicates").groupby("group").size().to_dict() == dict.fromkeys([0, 2, 4, 6, 8], 2)
    toy = saved(out, "verdicts")  # as the prose reads it
    assert toy["cosine"][:4].min() > 0.7 and (toy["paraphrase"] > 0.5).tolist() == [True, False, False, False, False]


def test_a_misspelt_column_is_refused(command, tmp_path):
    result = command("run", "sentences_at_work", "-p", "by", "topci", "--out", tmp_path / "out")
    assert result.returncode != 0 and "by is 'topci', but the file's columns are text, article, topic" in result.stderr
