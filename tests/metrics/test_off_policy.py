import json
from pathlib import Path

import numpy as np
import pytest

from tests.random_decisions import read_decisions
from tests.support import real_data, vwlite, write
from vwlite.metrics.off_policy import Estimate, Sums

ACTIONS = 20


def estimate(weights, costs, importances=1):
    x = weights * importances
    sums = Sums(
        *(each.sum() for each in (x, x * costs, x * x, x * x * costs, (x * costs) ** 2)), x.max()
    )
    return Estimate.of(sums, (importances * np.ones(len(x))).sum(), costs.min(), costs.max())


def evaluate(flags):
    vwlite(f"{flags} --metrics_file metrics")
    return json.loads(Path("metrics").read_text())["off_policy"]


def simulated_log(count, epsilon=0.5, seed=0, chance=None):
    """The logging policy favours action 0, and the best action is the context's own."""
    rng = np.random.default_rng(seed)
    contexts = rng.integers(4, size=count)
    actions = np.where(rng.random(count) < epsilon, rng.integers(4, size=count), 0)
    chances = epsilon / 4 + (1 - epsilon) * (actions == 0)
    costs = -1 * (rng.random(count) < np.where(actions == contexts, 0.6, 0.1))
    events = (
        f"shared |s c{context}\n"
        + "".join(f"{f'0:{cost}:{chance or p} ' * int(at == action)}|a x{at}\n" for at in range(4))
        for context, action, cost, p in zip(contexts, actions, costs, chances, strict=True)
    )
    return write("log", "\n".join(events)), actions, costs, chances


def test_a_worked_example():
    found = estimate(np.tile([1.8, 0.2, 2, 0.5], 25), np.tile([-1, 0, 0, -1], 25))
    assert (found.ips, found.snips, *found.interval) == pytest.approx(
        (-0.575, -0.511111, -0.638650, -0.383463), abs=1e-6
    )
    assert found.effective_examples == pytest.approx(67.2311)


@pytest.mark.parametrize(
    ("events", "epsilon", "clicks", "kept"),
    [
        (5000, 0.5, 0.3, 1),
        (1000, 0.5, 0.3, 1),
        (1000, 0.05, 0.3, 1),
        (5000, 1, 0.01, 1),
        (5000, 0.5, 0.3, 0.2),
        (2000, 0.5, None, 1),
    ],
)
def test_the_interval_covers_a_known_truth(events, epsilon, clicks, kept):
    """`kept` is the share of the events with no click that are logged. `clicks` may be None for
    costs that are continuous."""
    rng = np.random.default_rng(events)
    rates = rng.random(ACTIONS) * (clicks or 1)
    logging, policy = (np.full(ACTIONS, each / ACTIONS) for each in (epsilon, 0.05))
    logging[0] += 1 - epsilon
    policy[1] += 0.95
    covered, widths = [], []
    for _ in range(1000):
        actions = rng.choice(ACTIONS, events, p=logging)
        costs = (
            -1.0 * (rng.random(events) < rates[actions])
            if clicks
            else rng.normal(-rates[actions], 0.3)
        )
        is_kept = (costs != 0) | (rng.random(events) < kept)
        actions, costs = actions[is_kept], costs[is_kept]
        found = estimate((policy / logging)[actions], costs, np.where(costs == 0, 1 / kept, 1))
        covered.append(found.interval[0] <= -policy @ rates <= found.interval[1])
        widths.append(np.ptp(found.interval))
    print(f"coverage {np.mean(covered):.3f}, width {np.mean(widths):.3f}")
    assert np.mean(covered) >= 0.95 - 2 * (0.95 * 0.05 / 1000) ** 0.5
    assert np.mean(widths) < (0.9 if epsilon < 0.1 else 0.5)  # or it would cover by saying nothing


@pytest.mark.parametrize("task", ["--cb_explore_adf --softmax --lambda 5", "--cb_adf --rank_all"])
def test_a_runs_figures_follow_from_its_predictions(task):
    path, actions, costs, chances = simulated_log(2000)
    found = evaluate(f"{task} -q sa -d {path} -p p -r r")
    listed, scores = ([line[0] for line in read_decisions(name)[:-1:2]] for name in ("p", "r"))
    if "explore" not in task:
        listed = [{name: at == 0 for at, name in enumerate(each)} for each in listed]
    policy, guesses = (
        np.array([[each[str(at)] for at in range(4)] for each in rows]) for rows in (listed, scores)
    )
    weights = policy[range(2000), actions] / chances
    for name, each in [("model", weights), ("logging", np.ones(2000)), ("uniform", 0.25 / chances)]:
        for key, value in estimate(each, costs)._asdict().items():
            assert found[name][key] == pytest.approx(value, rel=1e-4)
    robust = (policy * guesses).sum(axis=1) + weights * (costs - guesses[range(2000), actions])
    assert found["model"]["doubly_robust"] == pytest.approx(robust.mean(), rel=1e-4)


def test_the_verdict_follows_the_evidence():
    path, *_ = simulated_log(4000)
    assert "is better" in vwlite(f"--cb_explore_adf -q sa -d {path} -f m").stderr
    write("flipped", Path(path).read_text().replace(":-1:", ":1:"))
    assert "is worse" in evaluate("-t -i m -d flipped")["verdict"]
    few = vwlite(f"-t -i m -d {path} --examples 12").stderr
    assert "too little data" in few
    assert "effective examples; log more" in few


def test_wrong_probabilities_draw_a_warning():
    for chance in (None, 0.9):
        printed = vwlite(
            f"--cb_explore_adf -q sa --quiet -d {simulated_log(4000, chance=chance)[0]}"
        )
        assert ("probabilities are wrong" in printed.stderr) == bool(chance)


def test_one_cost_gives_no_interval():
    assert evaluate(f"--cb 2 -d {write('d', '1:0:0.5 | a')}")["logging"]["interval"] is None


def test_only_events_that_the_model_has_not_learned_count():
    flags = f"--cb_explore_adf -q sa -d {simulated_log(500)[0]}"
    assert evaluate(f"{flags} --passes 3 --holdout_off") == evaluate(flags)
    assert evaluate(f"{flags} --passes 3")["examples"] == 50


@pytest.mark.parametrize("search", ["--sweep epsilon=0.9,0.1 --sweep cb_type=mtr,dr", "--tune"])
def test_a_search_ranks_by_the_estimate(search):
    flags = f"--cb_explore_adf -q sa -d {simulated_log(1000)[0]}"
    table = (
        vwlite(f"{flags} {search}").stderr.partition("rank  estimated cost")[2].splitlines()[1:-1]
    )
    costs = [float(line.split()[1]) for line in table if not line.split()[0].startswith("-")]
    assert costs == sorted(costs)
    best = table[0].split(maxsplit=3)[3]
    assert evaluate(f"{flags} {best}")["model"]["snips"] == pytest.approx(costs[0], abs=1e-6)


def test_the_report_leads_with_the_verdict():
    vwlite(f"--cb_explore_adf -q sa -d {simulated_log(4000)[0]} --report page.html")
    page = Path("page.html").read_text()
    assert (
        page.index("is better than the logging") < page.index("uniform choice") < page.index("s^c")
    )


@pytest.mark.parametrize(
    ("log", "flags", "policy", "figures"),
    [
        ("bts", "", "logging", (-0.0069, -0.008633, -0.005277, 10_000)),
        ("bts", "", "uniform", (-0.003189, -0.057309, -0.001534, 655.7)),
        ("bts", "", "model", (-0.001316, -0.226225, 0, 59.2)),
        ("random", "", "model", (-0.013501, -0.031019, -0.000665, 334.7)),
        ("random", "--squarecb", "model", (-0.004164, -0.015568, 0, 557.5)),
    ],
)
def test_the_open_bandit_logs(log, flags, policy, figures):
    found = evaluate(f"--cb_explore_adf -q UA {flags} -d {real_data(f'obd_{log}.vw.gz')}")[policy]
    # These come from VW's -p, whose six decimals round a probability of 0.05/34 by 3 in 10,000.
    assert (found["snips"], *found["interval"]) == pytest.approx(figures[:3], rel=2e-5, abs=1e-6)
    assert round(found["effective_examples"], 1) == figures[3]
