import pandas as pd
import pytest

# The cells that otherwise only the thesis preset reaches, with as few models as will do.
AS_IN_THE_THESIS = "-p second_recipe thesis -p second_models DEPS -p seeds 1 -p windows 2,5 -p compositions mean"


@pytest.mark.slow
def test_the_audit_of_the_thesis_runs_by_itself_and_offline(run_appendix):
    out = run_appendix("replication", *AS_IN_THE_THESIS.split())
    scores = pd.read_csv(out / "scores.csv")

    def table(name):
        return pd.read_csv(out / f"tables/{name}.csv")

    # Without MSRP, entailment runs under its own name, and is not passed off as a table of the thesis.
    assert "msrp" not in set(scores["benchmark"])
    assert {path.name[:9] for path in out.glob("tables/table_5*.tex")} == {f"table_5_{n}" for n in range(1, 6)}
    cuts = table("rte_thresholds")
    share = 1210 / 2400
    always = cuts.set_index("model").loc["always yes", ["precision", "recall", "f1"]]
    assert always.tolist() == pytest.approx([share, 1, 2 * share / (1 + share)], abs=1e-3)
    assert set(cuts["threshold"].dropna()) <= {0.69, 0.79, 0.89}
    assert not cuts["source"].str.contains("the thesis").any()

    beside = table("table_5_3_contexts_beside").query("model == 'DEPS'")
    assert beside["source"].tolist() == [
        "the thesis: BNC, 100M words",
        "ours: 0.2M words, thesis recipe",
        "ours: 0.2M words, tuned recipe",
    ]
    measured = scores.query("model == 'DEPS' and benchmark == 'simlex999' and words > 100_000").set_index("recipe")
    theirs, in_their_recipe, in_ours = beside["simlex999"].str.lstrip("'")
    assert theirs == "0.27"
    assert in_their_recipe == f"{measured.loc['thesis', 'scored']} of 999 scored"  # few words occur 100 times
    assert float(in_ours.split()[0]) == pytest.approx(measured.loc["tuned", "score"], abs=1e-3)

    auc = scores.query("benchmark == 'rte' and metric == 'auc'").set_index("model")
    assert (auc.loc[["classifier", "TF-KLD"], "low"] > 0.5).all()

    claims = pd.concat(map(pd.read_csv, out.glob("*/claims_*.csv")), ignore_index=True)
    assert (claims["recipe"] == "tuned").sum() == claims["claim"].nunique() == 16
    assert set(claims.query("claim == 'FastText needs the least text'")["recipe"]) == {"thesis", "tuned", "small"}
    ends = claims["result"].str.extract(r"\[(.*), (.*)\]").astype(float)
    assert (claims.loc[ends[0] > 0, "verdict"] == "confirmed").all()
    assert (claims.loc[ends[1] < 0, "verdict"] == "not confirmed").all()
    assert (claims.loc[(ends[0] < 0) & (ends[1] > 0), "verdict"] == "undecided").all()
    assert (
        table("../timings/verdicts").set_index("claim").loc["Averaging is blind to word order", "tuned"] == "confirmed"
    )

    development = table("development")
    assert table("recommended")["model"][0] == development["model"][development["mean"].idxmax()]
    assert not set(development) & set(table("recommended")) - {"model"}

    assert set(scores.query("recipe == 'thesis' and words > 100_000")["model"]) == {"BOW2", "DEPS", "FastText2"}
    assert (table("seed_noise").filter(like="std") > 0).all(axis=None)
    assert len(table("causes")) == 4
