"""Checkpoints, caches and pickles that a release wrote still open. The fixtures never change."""

import pickle
import shutil

import numpy as np
import pandas as pd
import pytest

from tests.models import metadata, same_files
from tests.random_decisions import assert_same_decisions
from tests.support import ROOT, assert_same_predictions, vwlite, vwlite_process

FOLDER = ROOT / "tests" / "fixtures" / "format1"
LINES = (FOLDER / "examples.txt").read_text().splitlines(keepends=True)
TABLE = pd.read_csv(FOLDER / "table.csv")
MATRIX = np.arange(60.0).reshape(20, 3) % 7


@pytest.fixture(autouse=True)
def _copies():
    shutil.copytree(FOLDER, ".", dirs_exist_ok=True)
    shutil.copytree(FOLDER.with_name("format2"), "format2")


def unpickled(name):
    return pickle.loads((FOLDER / f"{name}.pickle").read_bytes())


def assert_scores(found, name):
    assert_same_predictions(np.asarray(found), np.loadtxt(name))


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("default", "--l1 0.001 --l2 0.001"),
        ("ftrl", "--ftrl -b 24 --ngram a2 --l1 0.1"),
        ("pistol", "--pistol -b 7 -q ab"),
        ("adagrad", "--adagrad --l1 0.01 --batch_size 3"),
        ("decay_sgd", "--decay_sgd"),
    ],
)
def test_the_same_flags_store_the_same_settings_so_the_models_merge(name, flags):
    vwlite(f"-d examples.txt {flags} --loss_function logistic -f new")
    assert metadata("new", "settings") == metadata(f"{name}.model", "settings")
    vwlite(f"--merge {name}.model --merge new -f both")


def test_a_checkpoint_in_a_later_pass_resumes():
    flags = "--ftrl --loss_function logistic -q ab -d examples.txt --passes 4 --holdout_period 4"
    resumed, unbroken = vwlite(f"{flags} -f passes --resume"), vwlite(flags)
    assert "resuming pass 2" in resumed.stderr
    assert resumed.loss == unbroken.loss
    assert "AUC" not in resumed.stderr  # the best pass began under --quiet, which keeps no scores
    vwlite("-t -i passes -d examples.txt -r r")
    assert_same_predictions("r", "passes.scores")


def test_a_checkpoint_of_a_stream_resumes_with_its_partial_cache():
    flags = "--passes 2 --holdout_off --cache_file stream.cache -f stream --resume"
    assert "what came after line 12" in vwlite_process(flags, stdin="".join(LINES[12:])).stderr
    vwlite("-t -i stream -d examples.txt -r r")
    assert_same_predictions("r", "stream.scores")


def test_a_checkpoint_of_a_stream_resumes_with_the_whole_file():
    flags = "--passes 2 --holdout_off --cache_file stream.cache -f stream --resume"
    assert "starts over" in vwlite(f"{flags} -d examples.txt").stderr
    vwlite("-t -i stream -d examples.txt -r r")
    assert_same_predictions("r", "stream.scores")


@pytest.mark.parametrize(
    ("cache", "data"),
    [
        ("examples.cache", "examples.txt"),
        ("table.cache", "table.csv --label clicked"),
        ("format2/table.cache", "table.csv --label clicked"),
        ("format2/numbered.cache", "examples.txt"),
    ],
)
def test_a_cache_is_read_with_no_data(cache, data):
    assert "warning: the cache" not in vwlite(f"--cache_file {cache} --no_stdin -p cached").stderr
    vwlite(f"-d {data} -p fresh")
    assert same_files("cached", "fresh")


@pytest.mark.parametrize("name", ["auto", "auto_classes"])
def test_a_model_with_views_dates_and_text_predicts(name):
    shutil.copytree(FOLDER.with_name("auto"), ".", dirs_exist_ok=True)
    vwlite(f"-t -i {name}.model -d auto.csv -r r")
    assert_same_predictions("r", f"{name}.scores")


def test_a_pickled_workspace_predicts_and_learns_on():
    workspace = unpickled("workspace")
    assert workspace.get_weighted_examples() > 0
    assert_scores(workspace.predict(LINES), "workspace.scores")
    assert_scores(workspace.learn(LINES), "workspace.scores_while_training")


@pytest.mark.parametrize(
    ("name", "X", "y"),
    [
        ("classifier", TABLE.iloc[:, 1:-1], TABLE["clicked"]),
        ("multiclass", MATRIX, np.arange(20) % 3 * 10),
        ("regressor", MATRIX, MATRIX @ [1, -2, 0.5]),
    ],
)
def test_a_pickled_estimator_predicts_and_learns_on(name, X, y):
    estimator = unpickled(name)
    score = getattr(estimator, "decision_function", estimator.predict)
    assert_scores(score(X), f"{name}.scores")
    assert name == "regressor" or set(estimator.predict(X)) <= set(y)
    estimator.partial_fit(X, y)
    assert_scores(score(X), f"{name}.scores_while_training")
    assert pickle.loads(pickle.dumps(estimator)).score(X, y) == estimator.score(X, y)


def test_a_bandit_of_a_table_predicts_and_learns_on():
    folder, log = ROOT / "tests" / "fixtures" / "bandit", ROOT / "data" / "shown.csv"
    vwlite(f"-i {folder / 'model'} -d {log} --examples 20 -p p")
    assert_same_decisions("p", folder / "predictions")
