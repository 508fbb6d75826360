"""Copy a run into figures/, and rewrite the tables of README.md and docs/results.md from it.

A page asks for a table with the lines `<!-- table: NAME -->` and `<!-- end -->`. NAME is one of `BUILT`, which
are built from the run's scores, or a pattern for CSV files under figures/.
"""

import json
import re
import shutil
import sys
from pathlib import Path

import pandas as pd

from w2s_helpers import tables
from w2s_helpers.workbook import outputs

ROOT = Path(__file__).parents[1]
FIGURES, PAGES = ROOT / "figures", [ROOT / "README.md", ROOT / "docs" / "results.md"]

WORD_TESTS = ["wordsim353-sim", "wordsim353-rel", "simlex999", "men-test"]
# A benchmark, its metric, and the thesis's best figure from 600 million words.
HEADLINES = pd.DataFrame(
    [
        ("wordsim353-sim", "spearman", "0.79"),
        ("wordsim353-rel", "spearman", "0.60"),
        ("simlex999", "spearman", "0.40"),
        ("men-test", "spearman", ""),
        ("mitchell-lapata-2010", "spearman", "0.48"),
        ("stsb-test", "pearson", ""),
        ("msrp", "accuracy", ""),
        ("msrp", "f1", "0.81"),
    ],
    columns=["benchmark", "metric", "thesis, 600M words"],
)
LEAST_COVERAGE = 0.95


def copy_run(run: Path) -> None:
    records = outputs.records(run)
    if len(records) < 7 or not all(record["answer"] for record in records):
        sys.exit(f"{run} is not a finished run of all seven notebooks.")
    shutil.rmtree(FIGURES, ignore_errors=True)
    shutil.copytree(run / "figures", FIGURES)
    for folder in ("tables", "timings"):
        shutil.copytree(run / folder, FIGURES / folder)
    shutil.copy(run / "scores.csv", FIGURES)
    about = {
        "parameters": {name: value for record in records for name, value in record["parameters"].items()},
        "versions": records[0]["versions"],
        "hardware": records[0]["hardware"],
        "answers": {record["chapter"]: record["answer"] for record in records},
    }
    outputs.write_text(FIGURES / "record.json", json.dumps(about, indent=2, ensure_ascii=False) + "\n")


def read(path: Path) -> pd.DataFrame:
    """With each gap and its interval in one cell again."""
    table = pd.read_csv(path, dtype=str, keep_default_na=False).map(lambda cell: cell.removeprefix("'"))
    for name in [name for name in table if f"{name}_low" in table and (name != "gap" or "result" in table)]:
        rows = zip(table[name], table.pop(f"{name}_low"), table.pop(f"{name}_high"), strict=True)
        table[name] = [row[0] and "{:.3f} [{:.3f}, {:.3f}]".format(*map(float, row)) for row in rows]
    return table.drop(columns="gap", errors="ignore") if "result" in table else table


def full_size() -> pd.DataFrame:
    """The scores of the models that were trained on the whole corpus."""
    scores = pd.read_csv(FIGURES / "scores.csv").fillna({"composition": ""})
    return scores[scores["words"] == scores["words"].max()]


def cells(scores: pd.DataFrame) -> list[str]:
    return tables.wide(scores.assign(row=scores.index, column=0), "row", "column").iloc[:, 0].tolist()


def headline() -> pd.DataFrame:
    """The recommended model's row, composed as notebook 07 composed it."""
    on_msrp = read(FIGURES / "tables" / "recommended.csv").iloc[0]
    name = on_msrp["model"]
    elsewhere = read(FIGURES / "tables" / "candidates.csv").set_index("model").loc[name]
    row = [on_msrp[metric] if test == "msrp" else elsewhere[test] for test, metric, _ in HEADLINES.to_numpy()]
    return HEADLINES.assign(**{name: [cell.removesuffix(" *") for cell in row]})


def maxima() -> pd.DataFrame:
    covering = full_size().query("scored >= @LEAST_COVERAGE * total")
    rows = HEADLINES[["benchmark", "metric"]].merge(covering)
    best = rows.loc[rows.groupby(["benchmark", "metric"], sort=False)["score"].idxmax()]
    return best[["benchmark", "metric", "model", "composition"]].assign(score=cells(best))


def words() -> pd.DataFrame:
    scores = full_size().query("benchmark in @WORD_TESTS").sort_values("recipe", ascending=False, kind="stable")
    return outputs.flat(tables.wide(scores, ["recipe", "model"]))


def phrases() -> pd.DataFrame:
    scores = full_size().query("benchmark == 'mitchell-lapata-2010' and composition in ['sum', 'product', 'concat']")
    return outputs.flat(tables.wide(scores.groupby("model").filter(lambda rows: len(rows) > 1), "model", "composition"))


def translations() -> pd.DataFrame:
    scores = pd.read_csv(FIGURES / "scores.csv").query("corpus == 'comtrans'")
    return outputs.flat(tables.wide(scores))


BUILT = {table.__name__: table for table in (headline, maxima, words, phrases, translations)}


def markdown(name: str) -> str:
    files = sorted(FIGURES.glob(f"{name}.csv"))
    table = BUILT[name]() if name in BUILT else pd.concat(map(read, files))
    table = table.map(lambda cell: re.sub(r"^-?\d+\.\d{4,}$", lambda number: f"{float(number[0]):.3f}", cell))
    rows = [list(table.columns), ["---"] * table.shape[1], *table.to_numpy()]
    return "".join("| " + " | ".join(re.sub(r"([|*<])", r"\\\1", cell) for cell in row) + " |\n" for row in rows)


def with_tables(page: Path) -> str:
    block = re.compile(r"(<!-- table: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)
    return block.sub(lambda found: f"{found[1]}\n{markdown(found[2])}\n{found[3]}", page.read_text("utf-8"))


if __name__ == "__main__":
    copy_run(Path(sys.argv[1]))
    for page in PAGES:
        outputs.write_text(page, with_tables(page))
