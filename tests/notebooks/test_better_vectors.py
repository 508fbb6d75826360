import pandas as pd
import pytest


@pytest.mark.slow
def test_the_tracks_run_and_a_missing_teacher_is_left_out(run_appendix):
    out = run_appendix("better_vectors", "-p", "words", "30k", "-p", "teacher", "nobody/nothing")
    simlex = pd.read_csv(out / "scores.csv").query("benchmark == 'simlex999'").set_index("model")
    assert simlex.loc[["wiki-bow5", "wiki", "WordNet, pairs withheld", "WordNet"], "score"].is_monotonic_increasing
    assert set(simlex["track"]) == {"text alone", "with a dictionary"}
    assert "the teacher" in (out / "report.html").read_text("utf-8")
