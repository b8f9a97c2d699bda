import json
from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.metrics import log_loss

from tests.support import assert_same_predictions, numbers, vwlite, write

RATE = 0.3


def make_data(classes):
    rng = np.random.default_rng(classes)
    values = rng.integers(-4, 5, (400, 5)) / 2
    labels = (values @ rng.normal(size=(5, classes)) + rng.gumbel(size=(400, classes))).argmax(1)
    lines = (
        f"{label + 1} | " + " ".join(f"f{at}:{x}" for at, x in enumerate(row)) + "\n"
        for label, row in zip(labels, values, strict=True)
    )
    write("d.vw", "".join(lines))
    return np.column_stack([values, np.ones(400)]), labels


@pytest.mark.parametrize("classes", [3, 8, 19])
def test_ftrl_follows_the_gradient_of_the_softmax_loss(classes):
    values, labels = make_data(classes)
    weights, squares = np.zeros((2, 6, classes))
    for x, label in zip(values, labels, strict=True):
        gradient = np.outer(x, softmax(x @ weights) - np.eye(classes)[label])
        squares += gradient**2
        weights -= RATE * gradient / (1 + np.sqrt(squares))
    vwlite(f"d.vw --oaa {classes} --multinomial --ftrl --ftrl_alpha {RATE} -f m")
    result = vwlite("d.vw -t -i m --probabilities -p p --metrics_file j")
    assert_same_predictions("p", softmax(values @ weights, axis=1))
    expected = log_loss(labels, softmax(values @ weights, axis=1), labels=range(classes))
    assert result.loss == pytest.approx(expected, rel=1e-4)
    assert json.loads(Path("j").read_text())["log_loss"] == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("learner", ["", "--sgd -l 0.3", "--adagrad"])
def test_other_learners_beat_a_constant(learner):
    _, labels = make_data(4)
    vwlite(f"d.vw --oaa 4 --multinomial {learner} -f m")
    shares = np.bincount(labels) / len(labels)
    assert vwlite("d.vw -t -i m").loss < 0.7 * -(shares * np.log(shares)).sum()


def test_huge_scores_still_give_probabilities():
    make_data(3)
    vwlite("d.vw --oaa 3 --multinomial --ftrl -f m")
    vwlite(f"{write('e.vw', '| f0:1e30')} -t -i m --probabilities -p p")
    assert sorted(numbers("p")[0]) == [0, 0, 1]


@pytest.mark.parametrize("flags", ["", "--oaa 3 --loss_function hinge", "--oaa 3 --coin"])
def test_what_it_cannot_do_is_refused(flags):
    make_data(3)
    assert "--multinomial" in vwlite(f"d.vw --multinomial {flags}", status=2).stderr
