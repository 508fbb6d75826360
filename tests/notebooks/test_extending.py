import pandas as pd
import pytest


@pytest.mark.slow
def test_each_step_is_scored_under_its_name(run_solved):
    unchanged = ("def mended", "def mended(counts): return hellinger(counts)")
    out, told = run_solved("extending", "-p", "words", "1M", "-p", "small_words", "1M", tries=[unchanged])
    assert told == ["Not yet. A gap of +0.000 is no clear lead."]
    scores = pd.read_csv(out / "scores.csv")
    assert {"beside", "hellinger", "letters"} <= set(scores["model"]) and "strongest" in set(scores["composition"])
    steps = pd.read_csv(out / "tables/own_steps.csv")
    assert ((steps["mean_low"] <= steps["mean"]) & (steps["mean"] <= steps["mean_high"])).tolist() == [True] * 3
