"""Copy a run into figures/, and rewrite the tables of the README and the manual from it.

A run of tools/study.py goes to figures/, and gives the appendix replication its outputs. One of the appendix
better_vectors goes to figures/tracks/. A page asks for a table with the lines `<!-- table: NAME -->` and
`<!-- end -->`. NAME is one of `BUILT`, which are built from the runs' scores and records, or a pattern for CSV files
under figures/.
"""

import json
import re
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

import nbformat
import pandas as pd

from w2s_helpers import tables
from w2s_helpers.workbook import outputs

ROOT = Path(__file__).parents[1]
FIGURES = ROOT / "figures"
PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if b"<!-- table:" in page.read_bytes()]
REPLICATION = ROOT / "notebooks" / "appendices" / "replication.ipynb"
PUBLISHED = "published"  # the tag of the cell that says so, in a notebook whose outputs are the study's

TRACKS = FIGURES / "tracks"
GERMAN, LANGUAGES = FIGURES / "german", FIGURES / "languages"  # made by the tools of those names
WORD_TESTS = ["wordsim353-sim", "wordsim353-rel", "simlex999", "men-test"]
# Each test's heading, and the thesis's best figure from 600 million words.
HEADLINES = {
    "wordsim353-sim": ("WS-Sim", "0.79"),
    "wordsim353-rel": ("WS-Rel", "0.60"),
    "simlex999": ("SimLex", "0.40"),
    "men-test": ("MEN", ""),
    "simverb-test": ("SimVerb", ""),
    "mitchell-lapata-2010": ("M&L", "0.48"),
    "stsb-test": ("STS", ""),
}
SENTENCE_TESTS = {
    "stsb-test": "STS",
    "role-swaps": "role swaps",
    "varied-swaps": "varied swaps",
    "paws-test": "PAWS",
    "banking77": "Banking77",
    "cranfield": "Cranfield",
}
SENTENCE_MODELS = {
    "character tf-idf": "character TF-IDF",
    "bm25": "BM25",
    "wiki": "a sum of `wiki`, whitened",
    "encoder": "`load_encoder()`",
    "transformer": "all-MiniLM-L6-v2",
}


def copy_run(run: Path) -> None:
    records = outputs.records(run)
    is_tracks = [record["chapter"] for record in records] == ["better_vectors"]
    if not (is_tracks or len(records) >= 9) or not all(record["answer"] for record in records):
        sys.exit(f"{run} is not a finished run of the thesis preset, nor of better_vectors.")
    if not is_tracks:
        save_replication(run / "notebooks" / REPLICATION.name)
    target = TRACKS if is_tracks else FIGURES
    for old in set(target.glob("*")) - {TRACKS, GERMAN, LANGUAGES}:
        shutil.rmtree(old) if old.is_dir() else old.unlink()
    for file in {file for record in records for part in record["parts"] for file in part["files"]}:
        copy = target / file.removeprefix("figures/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(run / file, copy)
    shutil.copy(run / "scores.csv", target)
    about = {
        "parameters": {name: value for record in records for name, value in record["parameters"].items()},
        "versions": records[0]["versions"],
        "hardware": records[0]["hardware"],
        "answers": {record["chapter"]: record["answer"] for record in records},
    }
    if (run / "times.json").exists():
        about["times"] = {name: json.loads((run / "times.json").read_bytes())[name] for name in ("cold", "seconds")}
    outputs.write_text(target / "record.json", json.dumps(about, indent=2, ensure_ascii=False) + "\n")


def save_replication(executed: Path) -> None:
    """Give the notebook the outputs of the run, and a cell that says so."""
    notebook = nbformat.read(REPLICATION, 4)
    notebook.cells = [cell for cell in notebook.cells if PUBLISHED not in cell.metadata.get("tags", ())]
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    ran = [cell for cell in nbformat.read(executed, 4).cells if cell.cell_type == "code"]
    ran = [cell for cell in ran if "injected-parameters" not in cell.metadata.get("tags", ())]
    if [cell.source for cell in code] != [cell.source for cell in ran]:
        sys.exit(f"The code of {REPLICATION.name} has changed since the run: run `make figures` again.")
    for count, (cell, result) in enumerate(zip(code, ran, strict=True), 1):
        cell.execution_count = count
        cell.outputs = [output for output in result.outputs if "the prose discusses the default run" not in str(output)]
        for output in cell.outputs:
            if "execution_count" in output:
                output.execution_count = count
    note = "The outputs saved here are those of the published study, which `make figures` runs with the thesis preset."
    notebook.cells.insert(1, nbformat.v4.new_markdown_cell(note, id=PUBLISHED, metadata={"tags": [PUBLISHED]}))
    nbformat.write(notebook, REPLICATION)


def save_scores(path: Path, scores: Iterable[pd.DataFrame]) -> None:
    rows = pd.concat(scores).query("metric != 'pearson'")
    table = tables.wide(rows[["model", "benchmark", "score", "low", "high", "scored", "total"]])
    outputs.write_csv(path, outputs.flat(table))


def read(path: Path) -> pd.DataFrame:
    """With each gap and its interval in one cell again."""
    table = pd.read_csv(path, dtype=str, keep_default_na=False).map(lambda cell: cell.removeprefix("'"))
    for name in [name for name in table if f"{name}_low" in table and (name != "gap" or "result" in table)]:
        rows = zip(table[name], table.pop(f"{name}_low"), table.pop(f"{name}_high"), strict=True)
        table[name] = [row[0] and "{:.3f} [{:.3f}, {:.3f}]".format(*map(float, row)) for row in rows]
    return table.drop(columns="gap", errors="ignore") if "result" in table else table


def headline() -> pd.DataFrame:
    """One model for each track, under the thesis's best."""
    scores = pd.read_csv(TRACKS / "scores.csv").pivot_table("score", "model", "benchmark")
    rows = {"the thesis, 600M words": [published for _, published in HEADLINES.values()]}
    for track, model in {"text alone": "wiki", "with a dictionary": "WordNet", "with a teacher": "MiniLM"}.items():
        rows[track] = scores.loc[model, list(HEADLINES)].map("{:.3f}".format).tolist()
    return pd.DataFrame(rows, [heading for heading, _ in HEADLINES.values()]).T.reset_index(names="track")


def sentences() -> pd.DataFrame:
    """The encoder beside its rivals."""
    scores = pd.read_csv(TRACKS / "scores.csv").pivot_table("score", "model", "benchmark")
    table = scores.loc[list(SENTENCE_MODELS), list(SENTENCE_TESTS)].map("{:.3f}".format, na_action="ignore").fillna("")
    return table.rename(index=SENTENCE_MODELS, columns=SENTENCE_TESTS).reset_index(names="sentence vectors")


def words() -> pd.DataFrame:
    """The models that the run trained on its whole corpus."""
    scores = pd.read_csv(FIGURES / "scores.csv").query("benchmark in @WORD_TESTS")
    scores = scores[scores["words"] == scores.query("model == 'DEPS'")["words"].max()].filter(outputs.COLUMNS)
    scores = scores.drop_duplicates(["model", "recipe", "benchmark", "metric"])
    scores = scores.sort_values("recipe", ascending=False, kind="stable")
    return outputs.flat(tables.wide(scores, ["recipe", "model"]))


def translations() -> pd.DataFrame:
    scores = pd.read_csv(FIGURES / "scores.csv").query("corpus == 'comtrans'").filter(outputs.COLUMNS)
    return outputs.flat(tables.wide(scores))


def study() -> dict:
    return json.loads((FIGURES / "record.json").read_bytes())


def tally() -> str:
    return study()["answers"]["replication"][0]


def run() -> str:
    """What made the study, and how long that took."""
    about = study()
    hardware, clock = about["hardware"], about["times"]
    minutes = sum(seconds for stage, seconds in clock["seconds"].items() if "/" not in stage) / 60
    return (
        f"Version {about['versions']['w2s-helpers']} made this run in {minutes:.0f} minutes, from"
        f" {'an empty cache' if clock['cold'] else 'a cache that held earlier work'}, on {hardware['cores']} cores"
        f" and {hardware['memory_gb']} GB ({hardware['system']})."
    )


def times() -> pd.DataFrame:
    seconds = study()["times"]["seconds"]
    rows = [(stage.replace("/", ", of which "), f"{seconds[stage] / 60:.1f}") for stage in seconds]
    return pd.DataFrame(rows, columns=["stage", "minutes"])


BUILT: dict = {table.__name__: table for table in (headline, sentences, words, translations, tally, run, times)}


def markdown(name: str) -> str:
    files = sorted(FIGURES.glob(f"{name}.csv"))
    table = BUILT[name]() if name in BUILT else pd.concat(map(read, files))
    if isinstance(table, str):
        return table + "\n"
    table = table.map(lambda cell: re.sub(r"^-?\d+\.\d{4,}$", lambda number: f"{float(number[0]):.3f}", cell))
    table = table.map(lambda cell: cell.removesuffix(" *"))  # only some tables have paired tests, so none shows stars
    rows = [list(table.columns), ["---"] * table.shape[1], *table.to_numpy()]
    return "".join("| " + " | ".join(re.sub(r"([|*<])", r"\\\1", cell) for cell in row) + " |\n" for row in rows)


def with_tables(page: Path) -> str:
    block = re.compile(r"(<!-- table: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)
    return block.sub(lambda found: f"{found[1]}\n{markdown(found[2])}\n{found[3]}", page.read_text("utf-8"))


def rewrite_pages() -> None:
    for page in PAGES:
        outputs.write_text(page, with_tables(page))


if __name__ == "__main__":
    copy_run(Path(sys.argv[1]))
    rewrite_pages()
