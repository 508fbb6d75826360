import nbformat
import pandas as pd
import pytest


@pytest.mark.slow
def test_the_lecture_runs_by_itself_and_its_gradients_are_right(run_solved):
    with_itself = ("def cbow_input", "def cbow_input(rows, at): return rows[max(at - 2, 0) : at + 3].mean(axis=0)")
    small = "-p", "words", "60000", "-p", "dimensions", "8,16", "-p", "epochs", "2"
    out, (told,) = run_solved("lecture", *small, tries=[with_itself])
    assert "the mean of rows [1, 2, 4, 5]" in told

    cells = {cell.id: cell for cell in nbformat.read(out / "notebooks/lecture.ipynb", 4).cells}
    assert cells["networks-check-code"].outputs[0].data["text/plain"].count("foretold: 1.00") == 2

    scores = pd.read_csv(out / "scores.csv")
    assert {"Bengio", "Collobert", "GloVe", "CBOW"} <= set(scores["model"])
    assert {"spearman", "accuracy", "purity"} <= set(scores["metric"])
    reviews = scores[scores["benchmark"] == "sentence-polarity"].set_index("model")["score"]
    assert reviews["random, fine-tuned"] > reviews["random, frozen"] + 0.03 > reviews["always positive"]

    contest = pd.read_csv(out / "tables/contest.csv", index_col="benchmark")
    assert {"simlex999", "wordnet-synonyms", "wordnet-categories", "google-analogies"} <= set(contest.index)
    assert {"dimensions", "map_tsne", "two_word_compositions"} <= {file.stem for file in out.glob("figures/*.png")}
