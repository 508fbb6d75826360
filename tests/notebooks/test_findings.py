"""The two appendices that look for findings in a researcher's texts, each on another file than its example."""

import html
import re
from itertools import pairwise

import nbformat
import numpy as np
import pandas as pd
import pytest

import w2s_helpers as w2s
from w2s_helpers.machine.downloads import nltk_corpus
from w2s_helpers.machine.paths import APPENDICES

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
    "about three uses in ten": "0.65 < purities.mean(axis=None) < 0.75",
    "cars, computers": "{'car', 'ibm'} <= set(', '.join(named_clusters(line[line.sense == 'product'], 3)).split(', '))",
    "nearly as far between random": "movement['median']['random'] > 0.8 * movement['median']['earlier and later']",
    "a hyphen cut it out of another word": (
        "(false['beyond'] >= 0.95).tolist() == [True, False, False, False] and 'cooperation' in false['near spoilt'][0]"
        " and (false['uses spoilt'] > 1.3 * false['uses clean']).tolist() == [True, True, True, False]"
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
    table["Filed"] = random.choice(["1987", "1987-04-15", "1987-07-15", "1987-10-15"], len(table))
    table.loc[:1, "Desk"] = "letters"
    table.loc[2, "Filed"] = "unknown"
    is_late = table["Filed"] == "1987-10-15"
    table.loc[is_late, "Story"] = table["Story"].str.replace(r"\b(government|tonnes)\b", "price", regex=True)
    table.to_csv(path := tmp_path_factory.mktemp("news") / "stories.csv", sep=";", index=False)
    return path


def parameters(**values):
    return [part for name, value in values.items() for part in ("-p", name, value)]


def answer_in(out):
    return html.unescape(re.search('class="answer">(.*?)</div>', (out / "report.html").read_text("utf-8"), re.S)[1])


def test_own_text_finds_the_authors_and_speaks_of_every_probe(run_appendix, stories):
    given = parameters(file=stories, column="story", by="Desk", groups="grain,crude", words="30k")
    out = run_appendix("own_text", *given, *parameters(probes="produc*,wheat,zebra", poles="fall,rise,low,high,a,zzz"))
    found = pd.read_csv(out / "tables/contrast.csv", index_col="word")
    assert found["p"].notna().tolist() == [True, False, False] and found["units"].max() == 12
    answer = answer_in(out)
    assert "use 1 of the 3 probes" in answer and "Each reporter counts" in answer
    assert re.search("'wheat': The groups differ in how often", answer) and "'zebra': The texts never use it" in answer
    assert re.search("Too rare for a vector.*'zebra'.*'zzz'", answer)
    assert {"production", "producers"} <= set(pd.read_csv(out / "tables/axis.csv")["word"])

    source = w2s.load_table(stories, "story")
    examples = pd.read_csv(out / "tables/examples.csv")
    grain = source["text"][source["desk"] == "grain"]
    rate = 1e6 * found["uses grain"]["wheat"] / len(" ".join(grain).split())
    assert f"({rate:,.0f} per million words)" in answer
    assert len(examples) == 6 and examples["reporter"].tolist() == source["reporter"][examples["row"]].tolist()
    for sentence, text in zip(examples["sentence"], source["text"][examples["row"]], strict=True):
        assert set(re.findall(r"[a-z]{5,}", sentence)) <= set(re.findall(r"[a-z]{5,}", text))
    assert "oil" in w2s.load_vectors(out / "vectors/adapted.w2s")


def test_own_text_stops_at_once_on_a_wrong_parameter(command, stories, tmp_path, empty_cache):
    result = command("run", "own_text", *parameters(file=stories, column="story", by="desk", groups="x"), cwd=tmp_path)
    assert result.returncode != 0 and "Some have: letters, grain" in result.stderr
    assert not list(empty_cache.glob("vectors/*"))


def test_senses_bears_out_its_lesson_and_finds_the_change_in_a_users_word(command, stories, tmp_path):
    notebook = nbformat.read(APPENDICES / "senses_and_change.ipynb", 4)
    for exercise, cell in pairwise(notebook.cells):
        if "answer" in cell.metadata.get("tags", []):
            solution = re.search(r"```python\n(.*?)```", cell.source, re.DOTALL)[1]
            exercise.source += "\n" + solution + exercise.source.splitlines()[-1]
    for sentence, check in LESSONS.items():
        (place,) = (at for at, cell in enumerate(notebook.cells) if sentence in cell.source)
        notebook.cells.insert(place, nbformat.v4.new_code_cell(f"assert {check}, {sentence!r}"))
    nbformat.write(notebook, tmp_path / "checked.ipynb")
    given = parameters(file=stories, column="story", year="Filed", word="price,prices", periods="1987,1987-04,1987-10")
    result = command("run", "checked.ipynb", "--preset", "demo", *given, "--out", "out", cwd=tmp_path)
    assert result.returncode == 0, result.stderr

    cells = nbformat.read(tmp_path / "out/notebooks/checked.ipynb", 4).cells
    exercises = [cell for cell in cells if "exercise" in cell.metadata.get("tags", [])]
    assert len(exercises) == 3
    for cell in exercises:
        assert re.fullmatch(r"Not tried yet.*\nRight\.\n", "".join(output.get("text", "") for output in cell.outputs))

    found = pd.read_csv(tmp_path / "out/tables/uses.csv")
    assert set(found["period"]) == {"1987-01", "1987-04–1987-07", "1987-10"} and set(found["form"]) == {
        "price",
        "prices",
    }
    answer = answer_in(tmp_path / "out")
    assert "The use of 'price/prices' has changed" in answer and answer.count("For example") == 3
    assert answer.count("per million words") == 3
    assert "first period: 1." in answer and "none both passes" in answer  # the dates were dealt at random
