import pandas as pd
import pytest


@pytest.mark.slow
def test_each_step_is_scored_under_its_name(run_appendix):
    out = run_appendix("extending", "-p", "small_words", "200k")
    scores = pd.read_csv(out / "scores.csv")
    assert {"beside", "hellinger", "letters"} <= set(scores["model"]) and "strongest" in set(scores["composition"])
    steps = pd.read_csv(out / "tables/own_steps.csv")
    assert ((steps["mean_low"] <= steps["mean"]) & (steps["mean"] <= steps["mean_high"])).tolist() == [True] * 3
