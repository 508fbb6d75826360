import pandas as pd
import pytest


@pytest.mark.slow
def test_a_rotation_translates_and_a_missing_teacher_is_left_out(run_appendix):
    out = run_appendix("other_languages", "-p", "small_words", "1M", "-p", "teacher", "nobody/nothing")
    right = pd.read_csv(out / "tables/word_translation.csv", index_col=0)["share right"]
    assert right["rotation"] > max(0.05, right["rotation to Wikipedia's vectors"]) and "teacher" not in right
