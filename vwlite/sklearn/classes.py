"""A classifier's classes, to and from the words and numbers that a model file has for them."""

import json
from contextlib import suppress
from typing import Any

import numpy as np

from vwlite.core.errors import ModelError, UsageError
from vwlite.options.config import Config
from vwlite.options.labels import ClassIndex, in_usual_case, label_values
from vwlite.sklearn.estimator import Array
from vwlite.sklearn.messages import warn_with_parameters
from vwlite.training.trainer import Trainer


def loaded_classes(trainer: Trainer, wanted: Any) -> tuple[Array, Array]:
    """Return a model's classes in order, or those `wanted` in their place, and their labels."""
    config = trainer.config
    words, labels = list(label_values(config)), np.array([-1, 1])
    if config.task.labels.has_classes:
        index = ClassIndex(config, trainer.model.task.last_class)
        labels = np.sort(index.labels)[: len(words) or None]
    classes = _saved_classes(config, len(labels))
    if classes is None:
        classes = np.array(words) if words else labels
    if trainer.earlier_side == 0:
        labels = np.array([0, 1])
    if wanted is not None:
        classes = _replaced(classes, words, wanted)
    order = np.argsort(classes)
    return classes[order], labels[order]


def _replaced(own: Array, words: list[str], wanted: Any) -> Array:
    by_word = dict(zip(words_for(wanted), wanted, strict=True))
    if len(by_word) != len(own) or (words and by_word.keys() != set(words)):
        raise UsageError(f"classes must stand for the model's own: {own.tolist()}")
    found = np.array([by_word[word] for word in words] or sorted(wanted))
    if not words and found.dtype.kind == "U" and found.tolist() != list(wanted):
        warn_with_parameters(
            f"classes are matched in sorted order, so {found.tolist()[0]!r} stands for the "
            f"model's {own.tolist()[0]!r}; for another order, map the predictions yourself"
        )
    return found


def option_for_classes(config: Config, classes: Array, labels: Array) -> dict[str, Any]:
    """Return what a saved model needs to give the classes back, unless it has that already."""
    values = classes[np.argsort(labels)].tolist()
    if not all(isinstance(value, str | int | float) for value in values):
        return {}
    as_json = tuple(map(json.dumps, values))
    numbers = sorted(labels.tolist()) if config.task.labels.has_classes else [-1, 1]
    implied = list(label_values(config)) or numbers
    is_stored = as_json == (config.class_values or tuple(map(json.dumps, implied)))
    return {} if is_stored else {"class_values": as_json}


def _saved_classes(config: Config, count: int) -> Array | None:
    """Return the classes that `save` stored, unless the command has since changed the words."""
    try:
        values = list(map(json.loads, config.class_values))
    except ValueError:
        raise ModelError("the model's --class_values are not JSON") from None
    words = list(label_values(config))
    if values and type(values[0]) in (int, float):
        with suppress(ValueError):  # classes that were added since may be numbers too
            values += map(type(values[0]), words[len(values) :])
    return np.array(values) if len(values) == count and words in ([], words_for(values)) else None


def words_for(classes: Any) -> list[str]:
    """Return a word for each class, in quotes if a table could not tell them apart."""
    words = list(map(_word, classes))
    if "" in words or len(set(words)) < len(set(classes)):
        return [json.dumps(str(each), ensure_ascii=False) for each in classes]
    return words


def _word(label: Any) -> str:
    """Format a class as a table's label column would hold it."""
    if isinstance(label, float | np.floating) and label == int(label):
        return str(int(label))
    return in_usual_case(str(label).strip())
