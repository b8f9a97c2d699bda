"""Columns' importance, numbers' effects and the table of weights, against pandas."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.inspection.test_top_features import job
from tests.support import ROOT, assert_same_predictions, numbers, vwlite
from vwlite import UsageError, Workspace

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

VISITS = ROOT / "data" / "visits.csv"
FRAME = pd.read_csv(VISITS)
FLAGS = f"{VISITS} --label clicked --drop id --cross site,ad -b 24"


def contributions(weights):
    """What each column adds to each row's score, from the weights by name."""
    names = {name: f"{name}^{name}=" + FRAME[name] for name in ("site", "ad", "device")}
    names["ad * site"] = names["site"] + "*" + names["ad"]
    parts = pd.DataFrame({name: each.map(weights).fillna(0) for name, each in names.items()})
    return parts.assign(seen=FRAME["seen"] * weights["seen^seen"])


@pytest.mark.parametrize("learner", ["", "--ftrl --l1 0.1", "--decay_sgd -l 0.001"])
def test_the_weights_give_the_scores_and_the_columns_importance(learner):
    found = job(f"{FLAGS} {learner} --weights_table w.parquet --top_columns 9 -f m").findings
    weights = pd.read_parquet("w.parquet").set_index("feature")["weight"]
    parts = contributions(weights)
    vwlite(f"{VISITS} -t -i m -r r")
    assert_same_predictions(parts.sum(axis=1).to_numpy() + weights["Constant"], numbers("r")[:, 0])
    effects = parts.std(ddof=0)
    expected = pd.DataFrame({"effect": effects, "share": effects / effects.sum()})
    expected["with_crosses"] = expected["share"]
    expected.loc[["ad", "site"], "with_crosses"] += expected["share"]["ad * site"] / 2
    expected = expected.sort_values("with_crosses", ascending=False)
    assert [each.column for each in found.top_columns] == list(expected.index)
    assert np.array([each[1:] for each in found.top_columns]) == pytest.approx(expected, rel=1e-4)


def test_a_column_that_is_only_crossed_is_listed_by_its_crosses():
    said = vwlite(f"{VISITS} --label clicked --keep sa -q sa --ignore_linear a --top_columns 9")
    table = said.stderr.partition("with crosses  column\n")[2].splitlines()
    shares = {line.split(None, 4)[4]: line.replace("%", "").split()[2:4] for line in table}
    crossed = sum(float(share) for name, (share, _) in shares.items() if "ad * " in name)
    assert list(map(float, shares["ad"])) == [0, pytest.approx(crossed / 2, abs=0.1)]
    assert "with crosses" not in vwlite(f"{VISITS} --label clicked --top_columns 9").stderr


def two_tags(rows=600):
    """`both` raises the chance of either tag, and `side` of one at the other's expense."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, 2)).round(3), columns=["both", "side"])
    has = {
        tag: 3 * frame["both"] + sign * frame["side"] > rng.logistic(size=rows)
        for tag, sign in (("a", 1), ("b", -1))
    }
    return frame.assign(y=[str([tag for tag in has if has[tag][at]]) for at in range(rows)])


def test_what_several_labels_share_counts_in_full():
    (frame := two_tags()).to_csv("d.csv", index=False)
    flags = "--label y --multilabel_oaa 2 --loss_function logistic --weights_table w.csv"
    found = job(f"d.csv {flags} --top_columns 2 --top_features 2").findings
    weights = pd.read_csv("w.csv").groupby("feature")["weight"]
    for name, column, feature in zip(
        ("both", "side"), found.top_columns, found.top_features, strict=True
    ):
        sizes = weights.get_group(f"{name}^{name}").abs() * frame[name].std(ddof=0)
        assert column[:2] == (name, pytest.approx(np.sqrt((sizes**2).mean()), rel=1e-4))
        assert feature.effect == pytest.approx(sizes.max(), rel=1e-4)


def test_each_of_several_labels_has_its_curve():
    (frame := two_tags(300)).to_csv("d.csv", index=False)
    flags = "--label y --multilabel_oaa 2 --named_labels a,b --loss_function logistic"
    effect, _ = job(f"d.csv {flags} --report r.html -f m").findings.effects
    model = Workspace(i="m", probabilities=True)
    expected = [model.predict(frame.assign(both=each)).mean(axis=0) for each in effect.values]
    assert np.transpose([effect.curves["a"], effect.curves["b"]]) == pytest.approx(
        np.array(expected), rel=1e-4
    )


def test_features_that_share_a_slot_are_all_listed_with_their_classes():
    vwlite(f"{VISITS} --label site --oaa 4 --drop id -b 4 --weights_table w.csv")
    weights = pd.read_csv("w.csv")
    assert set(weights["class"]) == set(FRAME["site"])
    assert {f"ad^ad={each}" for each in FRAME["ad"]} < set(weights["feature"])


def test_a_numbers_effect_is_the_mean_prediction_with_it_set():
    FRAME[:300].to_csv("d.csv", index=False)
    flags = "--label clicked --drop id --piecewise seen --cross seen,site --link logistic"
    [effect] = job(f"d.csv {flags} --report r.html -f m").findings.effects
    model = Workspace(i="m")
    expected = [model.predict(FRAME[:300].assign(seen=each)).mean() for each in effect.values]
    assert (effect.column, effect.measure) == ("seen", "probability")
    assert effect.curves[""] == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("names", ["age,area,aim,all", "u|age,u|area,u|aim,u|all"])
@pytest.mark.parametrize("flags", ["-q ::", "--ngram 2", "--ngram 2 --mark_missing"])
def test_a_numbers_effect_holds_where_the_order_of_features_matters(names, flags):
    age, area, aim, last = names.split(",")
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(0, 4, (300, 3)), columns=[age, area, last])
    frame.insert(0, aim, rng.choice([*"pq"], 300))
    frame["y"] = frame[age] * frame[area] + frame[area] * frame[last]
    frame[area] = frame[area].where(frame.index % 7 > 0)
    frame.to_csv("d.csv", index=False)
    effects = job(f"d.csv --label y {flags} -b 24 --report r.html -f m").findings.effects
    model = Workspace(i="m")
    assert len(effects) == 3
    for effect in effects:
        rows = (frame.assign(**{effect.column: each}) for each in effect.values)
        expected = [model.predict(each).mean() for each in rows]
        assert effect.curves[""] == pytest.approx(expected, rel=1e-4)


def test_a_dates_curve_is_its_trend_with_the_weekday_and_month_as_they_are():
    days = pd.Series(pd.date_range("2024-01-01", periods=300))
    frame = pd.DataFrame({"day": days.where(days.index % 9 > 0), "y": days.index / 300})
    frame.to_csv("d.csv", index=False)
    flags = "--label y --date day --view day@linear:19800,100,19000,21000 --weights_table w.csv"
    flags += " --min_prediction -9 --max_prediction 9"
    [effect] = job(f"d.csv {flags} --report r.html").findings.effects
    weight = pd.read_csv("w.csv").set_index("feature")["weight"]["day@linear^per_100"]
    assert (effect.column, effect.is_date) == ("day", True)
    assert 19723 <= effect.values[0] < effect.values[-1] < 19723 + 300
    slopes = np.diff(effect.curves[""]) / np.diff(effect.values)
    assert slopes == pytest.approx(weight / 100, rel=1e-3)


def test_a_workspace_has_the_commands_findings_as_data():
    vwlite(f"{FLAGS} --top_columns 3 --top_features 4 --metrics_file m.json")
    expected = json.loads(Path("m.json").read_text())
    model = Workspace(FLAGS, quiet=True)
    for rows in (None, FRAME, FRAME.to_dict("records")):
        assert model.top_columns(3, rows) == expected["top_columns"]
        assert model.top_features(4, rows) == expected["top_features"]
    assert model.metrics() == {key: expected[key] for key in expected if "top_" not in key}
    scores = model.predict(FRAME)
    hits = np.mean((scores > 0) == (FRAME["clicked"] == "yes"))
    assert model.metrics()["accuracy"] == pytest.approx(hits)
    with pytest.raises(UsageError, match="give it some as `rows`"):
        Workspace().top_features()


@pytest.mark.parametrize("asked", ["", "--top_columns 9"])
@pytest.mark.parametrize("flag", ["--weight w", "--drop w --classweight no:3"])
def test_a_row_counts_as_so_many_rows_as_its_importance(flag, asked):
    rows = FRAME[:150].assign(w=np.where(FRAME.clicked[:150] == "no", 3, 1))
    rows.to_csv("d.csv", index=False)
    rows.loc[rows.index.repeat(rows.w)].assign(w=1).to_csv("repeated.csv", index=False)
    found = job(f"d.csv --label clicked --drop id {flag} {asked} --report r.html -f m").findings
    expected = job("repeated.csv -t -i m --report r.html").findings
    for column, twin in zip(found.top_columns, expected.top_columns, strict=True):
        assert column == pytest.approx(twin)
    assert found.effects[0].curves[""][0] == pytest.approx(
        Workspace(i="m", link="logistic")
        .predict(pd.read_csv("repeated.csv").assign(seen=found.effects[0].values[0]))
        .mean()
    )


def test_what_an_events_actions_share_does_not_count():
    rng = np.random.default_rng(0)
    names = {"member": "ny", "site": "ab", "ad": "xyz"}
    log = pd.DataFrame({name: rng.choice([*values], 900) for name, values in names.items()})
    won = 5 * (log.member == "y") + ((log.site == "a") == (log.ad == "x"))
    log = log.assign(won=won, w=np.where(log.site == "a", 1, 3))
    log.to_csv("d.csv", index=False)
    flags = (
        "--weight w --action ad --reward won --propensity uniform --cb_adf --cross site,ad -b 24"
    )
    found = job(f"d.csv {flags} --top_columns 9 --weights_table w.csv").findings.top_columns
    weights = pd.read_csv("w.csv").set_index("feature")["weight"]
    own = [weights[f"Aad^ad={ad}"] for ad in "xyz"]
    crossed = {s: [weights[f"Usite^site={s}*Aad^ad={ad}"] for ad in "xyz"] for s in "ab"}
    variances = log.site.map({site: np.var(each) for site, each in crossed.items()})
    spread = np.sqrt(np.average(variances, weights=log.w))
    effects = {each.column: each.effect for each in found if each.effect}
    assert effects == pytest.approx({"ad": np.std(own), "ad * site": spread}, rel=1e-4)
