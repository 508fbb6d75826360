import csv
import gzip
import random

import pytest

import w2s_helpers as w2s
from w2s_helpers.machine.errors import InputWarning

ROWS = [["fox", "wolf", 7.5], ["fox", "fork", 0.5], ["sea", "lake", 6.25], ["sea", "pen", 1.0]]


def load(folder, lines, name="own.txt", **options):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text("".join("\t".join(map(str, line)) + "\n" for line in lines), "utf-8")
    return w2s.load_benchmark(folder / name, **options)


def items(task):
    return task.items.to_numpy().tolist()


@pytest.mark.parametrize("seed", range(12))
def test_any_table_that_csv_writes_is_read_back(tmp_path, seed):
    chance = random.Random(seed)
    bits = ["# of", "null", 'a "b"', "c, d", "e; f", "größer", "=g", "'h"]
    rows = [[*(" ".join(chance.choices(bits, k=2)) for _ in "ab"), chance.randrange(999) / 100] for _ in range(9)]
    with (tmp_path / "a.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=",;\t"[seed % 3]).writerows([["word1", "word2", "score"]] * (seed % 2) + rows)
    assert items(w2s.load_benchmark(tmp_path / "a.csv")) == rows


def test_a_mean_before_numbered_raters(tmp_path):
    for header in (["Word 1", "Word 2", "Human (mean)"], ["Links", "Rechts", "Mittel"]):
        lines = [[*header, 1, 2, 3], *([*row, 4, 5, 6] for row in ROWS)]
        assert items(load(tmp_path, lines, columns=[1, 2, 3])) == ROWS
    assert items(load(tmp_path, [["Word 1", "Word 2", "Human (mean)", 1, 2, 3], *lines[1:]])) == ROWS


def test_ragged_rows_point_to_columns_which_then_work(tmp_path):
    lines = [[*row, *[5] * extra] for row, extra in zip(ROWS, [1, 4, 3, 3], strict=True)]
    with pytest.raises(w2s.InputError, match="columns"):
        load(tmp_path, lines)
    assert items(load(tmp_path, lines, columns=[1, 2, 3])) == ROWS
    run = w2s.start("x", {"benchmarks": str(tmp_path / "own.txt"), "columns": "1,2,3"})
    assert items(*run.own_benchmarks("word")) == ROWS


def test_two_bare_quotes_do_not_swallow_a_tab(tmp_path):
    rows = [['"Go, she said.', 'She said: go."', 1.0], ["It rains.", "It snows.", 0.0], ["We won.", "We lost.", 0.0]]
    assert items(load(tmp_path, rows)) == rows


def test_one_odd_row_is_left_out(tmp_path):
    with pytest.warns(InputWarning, match="Left out 1 of the 21 rows of own.txt: row 5: 'high'"):
        assert items(load(tmp_path, [*ROWS, ["a", "b", "high"], *ROWS * 4])) == ROWS * 5


@pytest.mark.parametrize(
    ("text", "level"),
    [("fox", "word"), ("red fox", "phrase"), ("Foxes run.", "sentence"), ("the red fox ran off", "sentence")],
)
def test_the_level_follows_the_texts(tmp_path, text, level):
    assert load(tmp_path, [[text, text, rating] for rating in (2, 3, 4)]).level == level


def test_files_that_are_called_alike_get_two_names(tmp_path, google):
    for folder, rows in (("old", ROWS), ("new", ROWS[1:])):
        load(tmp_path, rows, f"{folder}/own.txt")
    scores = w2s.compare({"m": google}, [tmp_path / "old/own.txt", tmp_path / "new/own.txt"])
    assert list(w2s.tables.wide(scores)) == ["old/own.txt", "new/own.txt"]


def test_a_comma_in_a_files_name_parts_no_list(tmp_path):
    load(tmp_path, ROWS, "a, b.txt")
    assert w2s.start("x", {"benchmarks": str(tmp_path / "a, b.txt")}).benchmarks == [str(tmp_path / "a, b.txt")]


def test_a_small_file_of_endless_cells_is_refused(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress((b"," * 100_000 + b"\n") * 200))
    with pytest.raises(w2s.InputError, match="too large"):
        w2s.load_benchmark(tmp_path / "a.csv.gz")


def test_no_development_pair_is_in_a_test_set(real_data):
    def pairs(name):
        return set(map(frozenset, w2s.load_benchmark(name).items[["first", "second"]].to_numpy()))

    tested = set().union(
        *map(pairs, ["simlex999", "wordsim353", "men-test", "simverb-test", "msrp", "stsb-test", "paws-test"])
    )
    for name in ("men-dev", "simverb-dev", "stsb-dev", "msrp-train", "paws-dev"):
        assert not pairs(name) & tested


def test_no_bag_of_words_can_pass_the_varied_swaps():
    swaps = w2s.load_benchmark("varied-swaps")
    assert swaps.items.groupby("question")["gold"].agg(list).tolist() == [[1, 0]] * 300
    assert w2s.evaluate(w2s.detectors.WordOverlap(), swaps)["score"].item() < 0.05
    assert w2s.load_benchmark("varied-pairs").items["gold"].value_counts().tolist() == [100, 100]
