import json
from pathlib import Path

import pytest

from tests.support import random_lines, vwlite, write
from vwlite.callbacks import Callbacks
from vwlite.metrics.run_stats import Metrics
from vwlite.options.arguments import parse_arguments
from vwlite.readers.opening import open_reader
from vwlite.report.page import curve_points
from vwlite.training.run import Run
from vwlite.training.start import start_model
from vwlite.training.trainer import Trainer

TASKS = [("binary", "--loss_function logistic"), ("real", ""), (4, "--oaa 4")]


def finished(lines, flags="-t -i model"):
    arguments = parse_arguments([write("part.vw", "".join(lines)), *flags.split()])
    trainer = Trainer(start_model(arguments, Callbacks())[0], Callbacks())
    Run(trainer, open_reader(trainer.config), Callbacks()).execute()
    return trainer


@pytest.mark.parametrize(("labels", "flags"), TASKS)
def test_states_add_up(labels, flags):
    lines = random_lines(900, labels)
    vwlite(f"{write('d.vw', ''.join(lines))} {flags} -f model")
    whole = finished(lines)
    pooled = Metrics(whole.config)
    for part in (lines[:100], [], lines[100:]):
        pooled.merge(json.loads(json.dumps(finished(part).stats.metrics.state)))
    expected = whole.stats.metrics.evaluation.figures()
    assert expected
    assert pooled.evaluation.figures() == {
        key: pytest.approx(figure) for key, figure in expected.items()
    }


@pytest.mark.parametrize(("labels", "flags"), TASKS)
def test_a_resumed_run_has_the_metrics_of_an_unbroken_one(labels, flags):
    lines = random_lines(900, labels)
    write("d.vw", "".join([*lines[:500], "bad | a\n"]))
    vwlite(f"d.vw {flags} -f model --metrics_file resumed.json", status=1)
    write("d.vw", "".join(lines))
    assert (
        "resuming" in vwlite(f"d.vw {flags} -f model --resume --metrics_file resumed.json").stderr
    )
    vwlite(f"d.vw {flags} --metrics_file whole.json")
    assert Path("resumed.json").read_text() == Path("whole.json").read_text()


def test_the_learning_curve_follows_the_average_loss():
    lines = random_lines(900, "real", extras=False)
    points = list(
        curve_points(finished(lines, "--quiet --report r.html").stats.metrics.curve.state)
    )
    assert points[-1][0] == 900
    for examples, average, _ in (points[0], points[7], points[-1]):
        assert average == pytest.approx(vwlite(f"part.vw --examples {examples}").loss, abs=1e-6)
