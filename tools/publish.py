"""Copy a run into figures/, and rewrite the tables of README.md and docs/results.md from it.

A run of the `thesis` preset goes to figures/, and one of the appendix better_vectors to figures/tracks/. A page asks
for a table with the lines `<!-- table: NAME -->` and `<!-- end -->`. NAME is one of `BUILT`, which are built from
the runs' scores, or a pattern for CSV files under figures/.
"""

import json
import re
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from w2s_helpers import tables
from w2s_helpers.workbook import outputs

ROOT = Path(__file__).parents[1]
FIGURES, PAGES = ROOT / "figures", [ROOT / "README.md", ROOT / "docs" / "results.md"]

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
    target = TRACKS if is_tracks else FIGURES
    for old in set(target.glob("*")) - {TRACKS, GERMAN, LANGUAGES}:
        shutil.rmtree(old) if old.is_dir() else old.unlink()
    shutil.copytree(run / "figures", target, dirs_exist_ok=True)
    for folder in ["tables"] if is_tracks else ["tables", "timings"]:
        shutil.copytree(run / folder, target / folder)
    shutil.copy(run / "scores.csv", target)
    about = {
        "parameters": {name: value for record in records for name, value in record["parameters"].items()},
        "versions": records[0]["versions"],
        "hardware": records[0]["hardware"],
        "answers": {record["chapter"]: record["answer"] for record in records},
    }
    outputs.write_text(target / "record.json", json.dumps(about, indent=2, ensure_ascii=False) + "\n")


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


def full_size() -> pd.DataFrame:
    """The scores of the models that the run trained on its whole corpus."""
    scores = pd.read_csv(FIGURES / "scores.csv").fillna({"composition": ""})
    scores = scores[~scores["corpus"].isin(["wiki", "wiki-bow5", "wiki-deps"])]
    return scores[scores["words"] == scores["words"].max()]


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
    scores = full_size().query("benchmark in @WORD_TESTS").sort_values("recipe", ascending=False, kind="stable")
    return outputs.flat(tables.wide(scores, ["recipe", "model"]))


def phrases() -> pd.DataFrame:
    scores = full_size().query("benchmark == 'mitchell-lapata-2010' and composition in ['sum', 'product', 'concat']")
    return outputs.flat(tables.wide(scores.groupby("model").filter(lambda rows: len(rows) > 1), "model", "composition"))


def translations() -> pd.DataFrame:
    scores = pd.read_csv(FIGURES / "scores.csv").query("corpus == 'comtrans'")
    return outputs.flat(tables.wide(scores))


BUILT = {table.__name__: table for table in (headline, sentences, words, phrases, translations)}


def markdown(name: str) -> str:
    files = sorted(FIGURES.glob(f"{name}.csv"))
    table = BUILT[name]() if name in BUILT else pd.concat(map(read, files))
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
