"""Other learners on the tables of --auto. Each is told the columns' roles, tuned on every tenth
training row, and then fitted on all the training rows."""

import re
import tempfile
from collections.abc import Callable, Sequence
from typing import NamedTuple

import fasttext
import lightgbm
import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss, root_mean_squared_error
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks.quality_sets import DataSet


class Rows(NamedTuple):
    features: pd.DataFrame
    labels: np.ndarray  # numbers, or the positions of classes

    def where(self, is_kept: np.ndarray) -> "Rows":
        return Rows(self.features[is_kept], self.labels[is_kept])

    def parted(self) -> tuple["Rows", "Rows"]:
        is_held_out = np.arange(len(self.labels)) % 10 == 9
        return self.where(~is_held_out), self.where(is_held_out)


def typed(data_set: DataSet, train: pd.DataFrame, test: pd.DataFrame) -> tuple[Rows, Rows]:
    table = pd.concat([train, test], ignore_index=True)
    labels = table.pop(data_set.label)
    labels = pd.factorize(labels)[0] if data_set.has_classes else labels.to_numpy(float)
    table = table.drop(columns=data_set.dropped.split(",") if data_set.dropped else [])
    for name in table.columns.difference([data_set.text]):
        numbers = pd.to_numeric(table[name], errors="coerce")
        is_told = data_set.categorical == "all" or name in data_set.categorical.split(",")
        if re.fullmatch(r"\d{4}-\d\d-\d\d", table[name][0]):
            table[name] = (pd.to_datetime(table[name]) - pd.Timestamp(0)).dt.days
        elif is_told or (numbers.isna() & (table[name] != "")).any():
            table[name] = table[name].astype("category")
        else:
            table[name] = numbers
    rows, is_test = Rows(table, labels), np.arange(len(table)) >= len(train)
    return rows.where(~is_test), rows.where(is_test)


def _loss(rows: Rows, predictions: np.ndarray) -> float:
    if predictions.ndim == 1:
        return root_mean_squared_error(rows.labels, predictions)
    return log_loss(rows.labels, predictions, labels=range(predictions.shape[1]))


def _tuned(predict: Callable, settings: Sequence, train: Rows, test: Rows) -> float:
    learned, held_out = train.parted()
    best = min(settings, key=lambda each: _loss(held_out, predict(each, learned, held_out)))
    return _loss(test, predict(best, train, test))


def scikit_learn(data_set: DataSet, train: Rows, test: Rows) -> float:
    for name in data_set.counts.split(",") if data_set.counts else []:
        train, test = (
            rows._replace(features=rows.features.assign(**{name: np.arcsinh(rows.features[name])}))
            for rows in (train, test)
        )
    numbers = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler())
    encoder = make_column_transformer(
        (numbers, train.features.select_dtypes("number").columns),
        (OneHotEncoder(handle_unknown="ignore"), train.features.select_dtypes("category").columns),
        (TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), data_set.text or []),
    )

    def predict(penalty: float, learned: Rows, scored: Rows) -> np.ndarray:
        if not data_set.has_classes:
            return make_pipeline(encoder, Ridge(penalty)).fit(*learned).predict(scored.features)
        model = make_pipeline(encoder, LogisticRegression(C=1 / penalty, max_iter=1000))
        return model.fit(*learned).predict_proba(scored.features)

    return _tuned(predict, [10.0**power for power in range(-3, 3)], train, test)


def light_gbm(data_set: DataSet, train: Rows, test: Rows) -> float:
    make = lightgbm.LGBMClassifier if data_set.has_classes else lightgbm.LGBMRegressor
    learned, held_out = train.parted()
    stopping = lightgbm.early_stopping(50, verbose=False)
    trial = make(n_estimators=5000, verbose=-1)
    trial.fit(*learned, eval_set=[tuple(held_out)], callbacks=[stopping])
    model = make(n_estimators=trial.best_iteration_, verbose=-1).fit(*train)
    predict = model.predict_proba if data_set.has_classes else model.predict
    return _loss(test, predict(test.features))


def fast_text(data_set: DataSet, train: Rows, test: Rows) -> float:
    def texts(rows: Rows) -> list[str]:
        cells = rows.features[data_set.text]
        return [" ".join(re.findall(r"\w+|[^\w\s]", cell.lower())) for cell in cells]

    def predict(setting: dict, learned: Rows, scored: Rows) -> np.ndarray:
        pairs = zip(learned.labels, texts(learned), strict=True)
        lines = [f"__label__{label} {text}\n" for label, text in pairs]
        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
            file.writelines(np.random.default_rng(0).permutation(lines))
            file.flush()
            # With two threads it fails on NaN, and with twelve it does not.
            model = fasttext.train_supervised(file.name, thread=12, verbose=0, **setting)
        shares = np.zeros((len(scored.labels), train.labels.max() + 1))
        for row, names, values in zip(shares, *model.predict(texts(scored), k=-1), strict=True):
            row[[int(name.removeprefix("__label__")) for name in names]] = values
        return shares / shares.sum(axis=1, keepdims=True)

    long = {"epoch": 25, "lr": 1.0}
    settings = [{}, long, long | {"wordNgrams": 2}, long | {"wordNgrams": 2, "minn": 3, "maxn": 5}]
    return _tuned(predict, settings, train, test)
