import pandas as pd
import pytest


@pytest.mark.slow
def test_a_rotation_translates_and_a_missing_teacher_is_left_out(run_solved):
    bodies = [
        "table *= 0; near[:] = 0; return table",
        "return table.mean()",
        "return table.hubs",
        "return table.to_numpy() - np.sort(table, axis=0)[-10:].mean(axis=0) / 2",
        "table -= np.sort(table, axis=0)[-10:].mean(axis=0) / 2; return table",
    ]
    tries = [("def without_hubs", f"def without_hubs(table): {body}") for body in bodies]
    out, told = run_solved("other_languages", "-p", "small_words", "1M", "-p", "teacher", "nobody/nothing", tries=tries)
    expected = ["Not yet. It translates", "Not yet. It should return a table", "Not yet. Your line", "Right.", "Right."]
    assert all(map(str.startswith, told, expected)) and len(told) == len(expected), told
    right = pd.read_csv(out / "tables/word_translation.csv", index_col=0)["share right"]
    assert right["rotation"] > max(0.05, right["rotation to Wikipedia's vectors"]) and "teacher" not in right
