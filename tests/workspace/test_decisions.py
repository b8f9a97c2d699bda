"""Bandits and VW's example objects, from Python."""

import io
import json
import pickle
import random

import numpy as np
import pytest
import vowpalwabbit

import vwlite
from tests.random_decisions import RandomDecisions
from vwlite import DataError, Workspace

pytestmark = pytest.mark.filterwarnings("ignore:the .*effective examples")
FLAGS = "--cb_explore_adf -q sa --softmax"
EVENTS = RandomDecisions(random.Random(0), FLAGS, FLAGS).examples(1200).split("\n\n")[:-1]
EVENT = "shared |s u\n|a x\n0:-1:0.5 |a y\n|a z"


def simulate(package, flags):
    """The loop of a news site, written for VW: predict, sample, parse, learn."""
    model, rng, clicks = (
        package.Workspace(f"--cb_explore_adf -q UA --quiet {flags}"),
        random.Random(0),
        [],
    )
    for _ in range(300):
        user = rng.randrange(2)
        lines = [f"shared |User u={user} ", *(f"|Action a={at} " for at in range(4))]
        chances = model.predict("\n".join(lines))
        [shown] = rng.choices(range(4), chances)
        clicks.append(shown == user)
        lines[shown + 1] = f"0:{-clicks[-1]}:{chances[shown]} {lines[shown + 1]}"
        parsed = model.parse("\n".join(lines), package.LabelType.CONTEXTUAL_BANDIT)
        model.learn(parsed)
        model.finish_example(parsed)
    return clicks, [model.get_weight(at, 0) for at in range(0, 1 << 18, 97)]


@pytest.mark.parametrize("flags", ["--epsilon 0.2", "--squarecb", "--bag 3"])
def test_a_loop_for_vw_runs_with_only_the_import_changed(flags):
    (clicks, weights), (vws_clicks, vws_weights) = (
        simulate(each, flags) for each in (vwlite, vowpalwabbit)
    )
    assert clicks == vws_clicks
    assert weights == pytest.approx(vws_weights, abs=1e-4)
    assert sum(clicks[-100:]) > 35  # of which chance gives 25


@pytest.mark.parametrize(
    "task",
    [
        *("--cb_explore_adf", "--cb_adf", "--cb 3", "--cb_explore 3", "--cbify 3", "--csoaa 3"),
        *("--csoaa_ldf m", "--csoaa_ldf m --csoaa_rank", "--multilabel_oaa 3"),
    ],
)
def test_predictions_and_types_are_vws(task):
    text = RandomDecisions(random.Random(1), task, task).examples(20, unlabelled=False)
    *learned, last, _ = text.split("\n\n" if "\n\n" in text else "\n")
    ours, theirs = (each.Workspace(f"{task} -q sa --quiet") for each in (vwlite, vowpalwabbit))
    for each in learned:
        assert ours.learn(each) is theirs.learn(each)
    assert ours.get_label_type() == theirs.get_label_type()
    assert ours.get_prediction_type() == theirs.get_prediction_type()
    if "cbify" not in task and "rank" not in task:  # VW draws on, and puts scores by class
        assert ours.predict(last) == pytest.approx(theirs.predict(last), abs=1e-5)


def test_examples_serve_the_other_tasks_too():
    model = vwlite.pyvw.vw("--quiet")
    example = model.example("1 | a")
    model.learn(example)
    assert example.get_prediction() == 0
    assert (
        model.predict(model.parse("| a"), vwlite.PredictionType.SCALAR) == model.predict("| a") > 0
    )
    assert model.get_label_type() == vwlite.LabelType.SIMPLE
    assert pickle.loads(pickle.dumps(example)) == "1 | a"
    assert vwlite.pyvw.vw.lContextualBandit == 4


def test_an_event_may_be_written_in_many_ways():
    model = Workspace(FLAGS)
    model.learn(EVENT)
    expected, lines = model.predict(EVENT), EVENT.split("\n")
    indented = "\n" + "".join(f"\t  {line}\n" for line in lines) + "  \n"
    examples = list(map(model.example, lines))
    for event in (lines, [f"{line}\n" for line in lines], indented, EVENT.encode(), examples):
        assert model.predict(event) == expected
    assert examples[0].get_prediction() == expected
    assert pickle.loads(pickle.dumps(model)).predict(EVENT) == expected


@pytest.mark.parametrize("event", [[], "", "shared |s u", f"{EVENT}\n\n{EVENT}"])
def test_a_call_takes_exactly_one_event(event):
    with pytest.raises(DataError):
        Workspace(FLAGS).learn(event)


def test_many_events_give_what_single_calls_do():
    one, expected = Workspace(FLAGS), []
    for event in EVENTS:
        expected.append(one.predict(event))
        one.learn(event)
    text = "\n\n".join(EVENTS)
    for source in (EVENTS, iter(EVENTS), io.StringIO(text), io.BytesIO(text.encode())):
        many = Workspace(FLAGS)
        assert [each.tolist() for each in many.learn_many(source)] == expected
        assert many.predict_many([EVENT])[0].tolist() == one.predict(EVENT)


def test_choose_draws_by_the_probabilities():
    model = Workspace("--cb_explore_adf -q sa --epsilon 0.3")
    model.learn(EVENT)
    assert np.argmin(model.scores(EVENT)) == 1
    draws = [model.choose(EVENT) for _ in range(2000)]
    assert np.bincount([at for at, _ in draws]) / 2000 == pytest.approx([0.1, 0.8, 0.1], abs=0.03)
    assert dict(draws) == pytest.approx({0: 0.1, 1: 0.8, 2: 0.1})
    first, second = (
        [model.choose(EVENT, rng) for _ in range(30)] for rng in map(np.random.default_rng, (1, 1))
    )
    assert first == second
    assert Workspace("--cb 3").choose("| a") == (0, 1)


def test_the_evaluation_is_of_the_events_so_far():
    model = Workspace(FLAGS)
    assert model.evaluation() is None
    model.learn(EVENT)
    assert model.evaluation()["model"]["ips"] == pytest.approx(model.get_sum_loss()) == -2 / 3


def test_a_record_may_be_a_dict_or_span_lines():
    record = {"s": {"u": 1}, "_multi": [{"a": {"x": 1}}, {"a": {"y": 1}}, {"a": {"z": 1}}]}
    text, records = Workspace(FLAGS), Workspace(f"{FLAGS} --json")
    text.learn(EVENT)
    records.learn(record | {"_label_cost": -1, "_label_probability": 0.5, "_labelIndex": 1})
    for each in (record, json.dumps(record, indent=1), records.parse(json.dumps(record))):
        assert records.predict(each) == text.predict(EVENT)
    assert Workspace("--json").learn([{"_label": 1, "x": 1}] * 2)[1] > 0
