"""Everything that shows or measures a prediction goes by the task's PredictionKind."""

import json
from pathlib import Path

import pytest

from tests.support import random_lines, vwlite, write
from vwlite import Workspace
from vwlite.core.buffer import Buffer
from vwlite.formats.prediction_lines import PredictionLines
from vwlite.formats.prediction_values import PredictionValues
from vwlite.metrics.evaluation import Figure
from vwlite.metrics.scores import ScoreEvaluation
from vwlite.registry import tasks


class Lines(PredictionLines):
    def format(self, predictions, start, stop):
        return Buffer(b"novel line\n" * (stop - start))


class Values(PredictionValues):
    def as_value(self, values):
        return "novel value"


class Evaluation(ScoreEvaluation):
    def figures(self):
        return {"Novel metric": Figure(0.25, 0.5)}

    def summary_lines(self, tally):
        yield "novel summary"


def cell(label, config):
    return "novel cell"


@pytest.fixture(autouse=True)
def _register_kind(monkeypatch):
    paths = (f"{__name__}:{name}" for name in ("Lines", "Values", "cell", "Evaluation"))
    kind = dict(zip(("lines", "values", "cell", "evaluation"), paths, strict=True))
    task = tasks.DEFAULT_TASK._replace(predictions=tasks.SCORE._replace(**kind))
    monkeypatch.setitem(tasks.TASKS, "binary", task)  # any flag will do


def test_the_command_uses_a_registered_kind():
    write("d", "".join(random_lines(5, extras=False)))
    log = vwlite("-d d --binary -p p --metrics_file m").stderr
    assert Path("p").read_text() == "novel line\n" * 5
    for text in ("novel cell", "novel summary", "Novel metric = 0.250000 (constant: 0.500000)"):
        assert text in log
    assert json.loads(Path("m").read_text())["novel_metric"] == 0.25


def test_a_workspace_uses_a_registered_kind():
    assert Workspace("--binary").predict("| a") == "novel value"
