"""The audit of the thesis on the demo preset, with the cells that otherwise only the thesis preset reaches."""

import pandas as pd
import pytest

pytestmark = pytest.mark.slow

AS_IN_THE_THESIS = "-p second_recipe thesis -p second_models BOW2,DEPS -p seeds 1 -p replicas DEPS,BOW2".split()


@pytest.fixture(scope="module")
def out(tmp_path_factory, command):
    folder = tmp_path_factory.mktemp("elsewhere")
    result = command("run", "replication", "lecture", "--preset", "demo", *AS_IN_THE_THESIS, cwd=folder)
    assert result.returncode == 0, result.stderr
    return folder / "runs" / "demo"


@pytest.fixture(scope="module")
def scores(out):
    return pd.read_csv(out / "scores.csv")


def test_without_msrp_entailment_runs_under_its_own_name(out, scores):
    always = scores.query("model == 'always yes' and benchmark == 'rte' and metric == 'accuracy'")["score"]
    assert always.iloc[0] == pytest.approx(1210 / 2400, abs=1e-3)
    assert "msrp" not in set(scores["benchmark"])
    assert {path.name[:9] for path in out.glob("tables/table_5*.tex")} == {f"table_5_{n}" for n in (2, 4, 5)}


def test_the_lectures_contest_covers_its_kinds_of_task(out, scores):
    contest = pd.read_csv(out / "tables/contest.csv", index_col="benchmark")
    assert {"simlex999", "wordnet-synonyms", "wordnet-categories", "google-analogies"} <= set(contest.index)
    assert set(scores["metric"]) >= {"spearman", "accuracy", "f1", "auc", "purity"}


def test_every_claim_of_the_thesis_is_judged_by_its_interval(out):
    claims = pd.concat(map(pd.read_csv, out.glob("*/claims_*.csv")), ignore_index=True)
    assert len(claims) == claims["claim"].nunique() == 16
    ends = claims["result"].str.extract(r"\[(.*), (.*)\]").astype(float)
    assert (claims.loc[ends[0] > 0, "verdict"] == "confirmed").all()
    assert (claims.loc[(ends[0] < 0) & (ends[1] > 0), "verdict"] == "undecided").all()
    assert claims.set_index("claim").loc["Averaging is blind to word order", "verdict"] == "confirmed"


def test_the_recommended_model_is_the_best_on_development_data(out):
    development, recommended = (pd.read_csv(out / f"tables/{name}.csv") for name in ("development", "recommended"))
    assert recommended["model"][0] == development["model"][development["mean"].idxmax()]
    assert not set(development) & set(pd.read_csv(out / "tables/candidates.csv")) - {"model"}


def test_the_cells_of_the_thesis_preset(out, scores):
    def table(name):
        return pd.read_csv(out / f"tables/{name}.csv")

    assert set(scores.query("recipe == 'thesis' and words > 100_000")["model"]) == {"BOW2", "DEPS"}
    assert table("text_or_tuning")["change"].tolist() == ["more text"] * 2 + ["tuning"] * 2
    assert (table("seed_noise").filter(like="std") > 0).all(axis=None)
    assert len(table("causes")) == 8 and table("rte_against_yes")["verdict"].eq("reference").sum() == 1
    assert {"BOW2", "DEPS", "always yes"} <= set(table("rte_second_recipe")["model"])


def test_the_thesiss_own_tables_with_its_benchmarks(real_data, out, command, tmp_path):
    result = command("run", "06", "replication", "--preset", "demo", "-p", "compositions", "mean", "--out", tmp_path)
    assert result.returncode == 0, result.stderr
    assert {path.name[:9] for path in tmp_path.glob("tables/table_5*.csv")} >= {f"table_5_{n}" for n in range(6, 10)}
    table = pd.read_csv(next(tmp_path.glob("tables/table_5_9*.csv")), index_col="model")
    assert table.loc["always yes", "f1"] == pytest.approx(0.799, abs=0.001)
