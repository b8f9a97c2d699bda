"""The factor of each class, from `class_weight`, and to and from a model's --classweight."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from vwlite.core.errors import UsageError
from vwlite.loader.label_preprocessor import class_factors
from vwlite.options.config import Config
from vwlite.options.labels import label_values
from vwlite.sklearn.estimator import Array


def given_factors(class_weight: Mapping[Any, float], classes: list[Any]) -> Array:
    if unknown := [each for each in class_weight if each not in classes]:
        raise UsageError(f"class_weight has {unknown[0]!r}, which is not among {classes}")
    factors = np.array([class_weight.get(each, 1) for each in classes], float)
    if not (np.isfinite(factors) & (factors >= 0)).all():
        raise UsageError("class_weight must give each class a number of 0 or more")
    return factors


def stored_factors(config: Config, labels: Array) -> Array:
    by_label = class_factors(config, zero_is_negative=-1 in labels)
    return np.array([by_label.get(label, 1.0) for label in labels.tolist()])


def factors_as_option(config: Config, labels: Array, factors: Array) -> dict[str, Any]:
    words = {label: word for word, label in label_values(config).items()}
    pairs = zip(labels.tolist(), factors, strict=True)
    items = tuple(_item(label, words.get(label), factor) for label, factor in pairs if factor != 1)
    return {"classweight": items} if items else {}


def _item(label: int, word: str | None, factor: float) -> str:
    if word and "," in word:  # which would end it; and a plain number may be another class's word
        word = f"{label:+03}"
    return f"{word or label}:{np.format_float_positional(abs(factor), trim='-')}"  # never as -0
