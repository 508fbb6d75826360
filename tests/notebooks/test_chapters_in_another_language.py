"""The chapters on Finnish, which has no parser, lemmas or benchmarks here: they run to the end on what there is."""

import json

import pandas as pd
import pytest

import w2s_helpers as w2s
from w2s_helpers.machine.downloads import nltk_path


@pytest.mark.slow
def test_every_chapter_answers_and_scores_nothing_english(tmp_path, command):
    with nltk_path("corpora/europarl_raw").join("finnish/ep-00-01-18.fi").open("utf-8") as file:
        lines = [line for line in file.read().splitlines() if line]
    (tmp_path / "fi.txt").write_text("\n".join(lines), "utf-8")
    common = w2s.load_corpus(lines, pipeline="blank:fi").counts().index[:60]
    words = pd.DataFrame({"word1": common[::2], "word2": common[1::2], "score": range(30)})
    words.to_csv(tmp_path / "words.csv", index=False)
    texts = pd.DataFrame({"sentence1": lines[:30], "sentence2": lines[30:60], "score": range(30)})
    texts.to_csv(tmp_path / "texts.csv", index=False)
    given = {"corpus": "fi.txt", "pipeline": "blank:fi", "windows": 2, "benchmarks": "[words.csv, texts.csv]"}
    options = [part for name, value in (given | {"reductions": "svd,nmf"}).items() for part in ("-p", name, value)]
    result = command("run", "--preset", "demo", *options, cwd=tmp_path)
    assert result.returncode == 0, result.stderr

    out = tmp_path / "runs/demo"
    assert (out / "report.html").read_text("utf-8").count('class="answer"') == 7
    scores = pd.read_csv(out / "scores.csv")
    assert set(scores["benchmark"]) == {"words", "texts"}
    assert {"BOW2", "FastText5"} <= set(scores["model"])
    assert not {"lemmas", "DEPS", "wiki", "encoder", "Paraphrase"} & set(scores["model"])
    assert "DEPS" not in pd.read_csv(out / "tables/table_5_1_neighbours.csv")
    answer = json.loads((out / "records/02_counting.json").read_text("utf-8"))["answer"][0]
    assert "PPMI-SVD's vectors" in answer and "NMF" not in answer
