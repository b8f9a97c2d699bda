"""AdaGrad, Pegasos and weight decay: outside oracles, and the defects of other implementations."""

import gzip
import random
from array import array

import numpy as np
import pytest
from safetensors.numpy import load_file
from sklearn.linear_model import SGDClassifier

from tests.models import weights
from tests.support import numbers, real_data, vwlite, write
from vwlite.formats.model_files import open_snapshot, save_snapshot


def train(flags, text, model="m"):
    vwlite(f"{flags} -b 6 --noconstant -d {write('d', text)} -f {model}")
    return weights(model)


def test_adagrad_keeps_negative_weights():
    assert train("--adagrad", "1 | 1\n-1 | 2\n" * 900)[1:3] == pytest.approx([1, -1], abs=1e-3)


def test_adagrad_ticks_per_step_and_not_per_feature():
    text = "".join(f"1 | {slot}\n" for slot in range(10)) * 2000
    # Each slot has a tenth of a batch, so its optimum is 1 - 10 * l1 / 2.
    assert train("--adagrad --batch_size 10 --l1 0.01", text)[:10] == pytest.approx(
        [0.95] * 10, abs=1e-3
    )


def test_adagrad_penalises_an_idle_weight():
    assert train("--adagrad -l 0.5 --l1 0.05", "1 | 1\n" + "0 | 2\n" * 199)[1] == 0


@pytest.mark.parametrize("penalty", ["--l1 0.01", "--l2 0.01", "--l2 2"])
@pytest.mark.parametrize("earlier", [0, 10])
def test_adagrad_charges_a_new_feature_nothing_for_earlier_steps(penalty, earlier):
    rate = 0.5 / 2.0001
    expected = {
        "--l1 0.01": rate * 1.99,
        "--l2 0.01": 2 * rate / (1 + rate / 100),
        "--l2 2": 2 * rate / (1 + 2 * rate),
    }
    found = train(f"--adagrad -l 0.5 {penalty}", "1 | 2\n" * earlier + "1 | 1\n")[1]
    assert found == pytest.approx(expected[penalty])


def test_adagrad_restarts_its_clock_unnoticed():
    text = "1 | 1 2\n-1 | 2 3\n0.5 | 4\n" * 5
    train("--adagrad --l1 0.001 --l2 0.01", "0 | 5\n", "early")
    with open_snapshot("early") as snapshot:
        save_snapshot(snapshot._replace(scalars=array("d", [2**30 - 7, 0]).tobytes()), "late")
    assert train("-i late", text, "a") == pytest.approx(train("-i early", text, "b"), abs=1e-6)
    assert load_file("a")["scalars"][0] == 8


def test_pegasos_worked_example():
    found = train("--pegasos --l2 1 --max_norm 1", "1 | 1:3 2:4\n-1 | 1\n")
    assert found[1:3] == pytest.approx([-0.2, 0.4])


def test_pegasos_tracks_the_true_norm_through_shrinking_and_projection():
    rng = random.Random(0)
    text = "".join(
        f"{rng.choice([1, -1])} | {rng.randrange(9)}:5 {rng.randrange(9)}\n" for _ in range(500)
    )
    found = train("--pegasos --l2 0.01 --max_norm 0.5", text)
    scale, squared_norm = load_file("m")["scalars"][2:4]
    assert scale * squared_norm**0.5 == pytest.approx(np.linalg.norm(found), rel=1e-5)
    assert np.linalg.norm(found) <= 0.5 + 1e-6


def test_given_weights_count_in_the_norm():
    vwlite(
        f"--decay_sgd -l 0.5 --l2 0 -b 6 --noconstant -d {write('d', '1 | 1:3 2:4')}"
        " --predict_only_model -f start"
    )
    assert train("-i start --max_norm 1 -l 0", "1 | 9")[1:3] == pytest.approx([0.6, 0.8])


def test_pegasos_warns_before_it_erases_a_warm_start():
    vwlite(f"--pegasos -d {write('d', '1 | a')} --predict_only_model -f m")
    assert "erases" in vwlite("-i m -d d").stderr


def test_a_rate_above_one_flips_no_signs():
    assert train("--pegasos -l 3 --l2 1 --max_norm 0", "1 | 1\n1 | 2\n")[1] == 0


@pytest.mark.parametrize(
    "flags",
    [
        "--pegasos --l1 1",
        "--decay_sgd --l1 1",
        "--pegasos --l2 0",
        "--pegasos --loss_function squared",
    ],
)
def test_refusals(flags):
    assert flags.split()[0] in vwlite(f"{flags} -d {write('d', '1 | a')}", status=2).stderr


def test_decay_sgd_is_scikit_learns_sgd():
    from scipy.sparse import random_array

    rng = np.random.default_rng(0)
    rows = random_array((400, 50), density=0.2, rng=rng, dtype=np.float32).tocsr().astype(float)
    labels = np.sign(rows @ rng.normal(size=50) + 0.01).astype(int)
    lines = (
        f"{y} | " + " ".join(f"{at}:{x}" for at, x in enumerate(row) if x)
        for y, row in zip(labels, rows.toarray(), strict=True)
    )
    vwlite(
        f"--decay_sgd --loss_function logistic --l2 0.01 -d {write('d', chr(10).join(lines))} -f m"
    )
    vwlite("-t -i m -d d -p p")
    oracle = SGDClassifier(
        "log_loss", alpha=0.01, learning_rate="constant", eta0=0.1, shuffle=False
    )
    oracle.partial_fit(rows, labels, classes=[-1, 1])
    np.testing.assert_allclose(weights("m")[:50], oracle.coef_[0], atol=1e-5)
    np.testing.assert_allclose(numbers("p")[:, 0], oracle.decision_function(rows), atol=1e-5)


@pytest.mark.parametrize(
    ("flags", "passes", "loss", "accuracy"),
    [
        ("--adagrad --loss_function logistic", 1, 0.313, 0.862),
        ("--adagrad --loss_function logistic", 5, 0.291, 0.876),
        ("--pegasos", 1, 0.365, 0.872),
        ("--pegasos", 5, 0.436, 0.888),
        ("--decay_sgd --loss_function logistic", 1, 0.631, 0.810),
        ("--decay_sgd --loss_function logistic", 5, 0.501, 0.858),
    ],
)
def test_quality_on_news(flags, passes, loss, accuracy):
    test = real_data("rcv1_small_test.dat.gz")
    vwlite(f"{flags} --passes {passes} --holdout_off -d {real_data('rcv1_small.dat.gz')} -f m")
    result = vwlite(f"-t -i m -d {test} -p p --min_prediction -50 --max_prediction 50")
    with gzip.open(test) as lines:
        labels = np.array([float(line.split()[0]) for line in lines])
    assert round(result.loss, 3) == loss
    assert np.mean((numbers("p")[:, 0] > 0) == (labels > 0)) == pytest.approx(accuracy)


@pytest.mark.parametrize("change", ["--l2 0.1", "--l1 0", "-l 0.5", "--adagrad_eps 3"])
@pytest.mark.parametrize("others", ["", "--sparse_weights --batch_size 7"])
def test_adagrad_applies_new_options_to_no_earlier_step(change, others):
    saved = train(f"--adagrad --l1 0.01 {others}", "1 | 1\n" * 20 + "1 | 2\n" * 60)
    vwlite(f"{write('probe', '| 1')} -t -i m {change} -r r")
    assert numbers("r") == pytest.approx([saved[1]], abs=1e-6)
    assert saved[1] > 0
    assert (train(f"-i m {change}", "", "same") == saved).all()
