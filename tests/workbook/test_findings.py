"""The two appendices that look for findings in a researcher's texts, on their examples and on other files."""

import re
from itertools import pairwise

import nbformat
import numpy as np
import pandas as pd
import pytest

import w2s_helpers as w2s
from w2s_helpers.machine.downloads import nltk_corpus
from w2s_helpers.machine.paths import APPENDICES
from w2s_helpers.workbook.solutions import EXERCISES

pytestmark = pytest.mark.slow

# What the prose of senses_and_change says, and the check that runs just before it.
LESSONS = {
    "may be beside a river": "not {'river', 'shore', 'riverbank'} & set(w2s.neighbours(wiki, 'bank', 8)['neighbour'])",
    "Each use is nearest to another of its own sense": (
        "np.allclose(by_hand, np.stack(w2s.uses(toy, 'bank')['vector']), atol=1e-4)"
        " and ((by_hand @ by_hand.T - np.eye(6)).argmax(axis=1) // 3).tolist() == [0, 0, 0, 1, 1, 1]"
    ),
    "Each cluster is mostly one sense": (
        "pd.crosstab(clusters(line, 3), line['sense'], normalize='index').max().min() > 0.5"
    ),
    "about three uses in ten": "0.65 < purities.mean() < 0.75",
    "cars, computers": "{'car', 'ibm'} <= set(', '.join(named_clusters(line[line.sense == 'product'], 3)).split(', '))",
    "rests on four uses": "sizes['uses'].iloc[0] == 4 and 0.5 > shares.iloc[3, 0] > 2 * shares.iloc[1:3, 0].max()",
    "nearly as far between random": "distances['random'].median() > 0.8 * distances['earlier and later'].median()",
    "becomes a kind of school": (
        "{'charter', 'relief'} <= set(changed.index[:10]) and 'schools' in changed['near later']['charter']"
    ),
    "passes both of our tests": (
        "false.query('q < 0.05 and beyond >= 0.95').index.tolist() == ['operation']"
        " and {'already', 'never'} <= set(false['near spoilt']['bad'].split(', '))"
    ),
}


@pytest.fixture(scope="module")
def stories(tmp_path_factory):
    """Farm and oil news, where six reporters each keep to one desk."""
    reuters = nltk_corpus("reuters")
    rows = [(desk, reuters.raw(file)) for desk in ("grain", "crude") for file in reuters.fileids(desk)[:240]]
    table = pd.DataFrame(rows, columns=["Desk", "Story"])
    random = np.random.default_rng(0)
    table["Reporter"] = table["Desk"] + random.integers(6, size=len(table)).astype(str)
    table["Filed"] = random.choice(["1987-01-15", "1987-04-15", "1987-07-15"], len(table))
    table.loc[:1, "Desk"] = "letters"
    table.to_csv(path := tmp_path_factory.mktemp("news") / "stories.csv", sep=";", index=False)
    return path


def parameters(**values):
    return [part for name, value in values.items() for part in ("-p", name, value)]


def test_own_text_on_another_file(run_appendix, stories):
    given = parameters(file=stories, column="story", by="Desk", author="Reporter", probes="price*,output,zebra")
    out = run_appendix("own_text", *given, *parameters(words="30k", poles="fall,rise,low,high"))
    found = pd.read_csv(out / "tables/contrast.csv", index_col="word")
    assert found["p"].notna().tolist() == [True, True, False] and found["documents"].max() == 12
    assert found.loc["price*", "q"] < 0.05 and "letters" in found.loc["price*", "note"]
    assert (out / "tables/contrast_by_reporter.csv").exists() and (out / "figures/axis.png").exists()

    source = w2s.load_table(stories, "story")
    examples = pd.read_csv(out / "tables/examples.csv")
    assert len(examples) == 12 and examples["reporter"].tolist() == source["reporter"][examples["row"]].tolist()
    for sentence, text in zip(examples["sentence"], source["text"][examples["row"]], strict=True):
        assert set(re.findall(r"[a-z]{5,}", sentence)) <= set(re.findall(r"[a-z]{5,}", text))
    assert "We could test 2 of the 3 probes" in (out / "report.html").read_text("utf-8")
    assert "oil" in w2s.load_vectors(out / "vectors/adapted.w2s")


@pytest.mark.parametrize(
    ("wrong", "message"),
    [({"author": "Writer"}, "the columns are: desk"), ({"poles": "a,b,c"}, "no partner"), ({"groups": "x"}, "grain")],
)
def test_own_text_stops_at_once_on_a_wrong_parameter(command, stories, tmp_path, empty_cache, wrong, message):
    result = command("run", "own_text", *parameters(file=stories, column="story", by="desk", **wrong), cwd=tmp_path)
    assert result.returncode != 0 and message in result.stderr
    assert not list(empty_cache.glob("vectors/*"))


def test_senses_on_another_file_with_dates(run_appendix, stories):
    given = parameters(file=stories, column="story", year="Filed", word="price,prices")
    out = run_appendix("senses_and_change", *given)
    found = pd.read_csv(out / "tables/uses.csv")
    assert sorted(set(found["period"])) == [1987, 1987.25, 1987.5] and set(found["form"]) == {"price", "prices"}
    changes = pd.read_csv(out / "tables/changes.csv")
    assert len(changes) > 200 and (changes["q"] < 0.05).sum() <= 1  # the dates were dealt at random


def test_senses_says_what_its_outputs_show_and_its_answers_pass(command, tmp_path):
    notebook = nbformat.read(APPENDICES / "senses_and_change.ipynb", 4)
    for question, cell in pairwise(notebook.cells):
        if "exercise" in cell.metadata.get("tags", []):
            assert EXERCISES[re.search(r'check\(\w+, "(.+)"\)', cell.source)[1]].hint in question.source
        if "answer" in cell.metadata.get("tags", []):
            solution = re.search(r"```python\n(.*?)```", cell.source, re.DOTALL)[1]
            question.source += "\n" + solution + question.source.splitlines()[-1]
    for sentence, check in LESSONS.items():
        (place,) = (at for at, cell in enumerate(notebook.cells) if sentence in cell.source)
        notebook.cells.insert(place, nbformat.v4.new_code_cell(f"assert {check}, {sentence!r}"))
    nbformat.write(notebook, tmp_path / "checked.ipynb")
    result = command("run", "checked.ipynb", "--out", "out", cwd=tmp_path)
    assert result.returncode == 0, result.stderr

    cells = nbformat.read(tmp_path / "out/notebooks/checked.ipynb", 4).cells
    exercises = [cell for cell in cells if "exercise" in cell.metadata.get("tags", [])]
    assert len(exercises) == 3
    for cell in exercises:
        said = "".join(output.get("text", "") for output in cell.outputs)
        assert re.fullmatch(r"Not tried yet.*\n(Right\.|.* Right: yours is ahead.*)\n", said)
