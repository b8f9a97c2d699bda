"""The estimator of classes, which maps scikit-learn's labels to the model's and back."""

import os
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from scipy.special import expit, log_expit, log_softmax, softmax
from sklearn.base import ClassifierMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d

from vwlite.callbacks import list_names
from vwlite.core.errors import DataError, ModelError, UsageError
from vwlite.formats.prediction_values import UnlinkedScores
from vwlite.options.config import Config
from vwlite.registry.losses import LOSSES
from vwlite.sklearn.class_weights import factors_as_option, given_factors, stored_factors
from vwlite.sklearn.classes import loaded_classes, option_for_classes, words_for
from vwlite.sklearn.estimator import Array, Estimator, Names, Seed
from vwlite.sklearn.messages import warn_with_parameters

_NOT_SHARED = ("self", "class_weight")


class VWClassifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    """Learns two classes, or more, one against all. See docs/scikit-learn.md."""

    classes_: Array
    _class_labels: Array  # what the model calls each of `classes_`
    _class_factors: Array | None = None  # what `class_weight` last gave each of them

    def __init__(
        self,
        learner: str = "gradient",
        *,
        loss_function: str | None = None,
        learning_rate: float | None = None,
        l1: float | None = None,
        l2: float | None = None,
        ftrl_alpha: float | None = None,
        ftrl_beta: float | None = None,
        passes: int = 1,
        shuffle: bool = False,
        random_state: Seed = None,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 3,
        class_weight: Mapping[Any, float] | str | None = None,
        bit_precision: int | None = None,
        cross: Names = None,
        ngram: int | Names = None,
        numeric: Names = None,
        categorical: Names = None,
        text: Names = None,
        bucket: Names = None,
        drop: Names = None,
        threads: int | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        # scikit-learn finds the parameters in the signature, so this repeats the regressor's.
        shared = {name: value for name, value in locals().items() if name not in _NOT_SHARED}
        Estimator.__init__(self, **shared)
        self.class_weight = class_weight

    @classmethod
    def load(cls, path: str | os.PathLike[str], classes: Any = None) -> Self:
        """Load a model that the command or `save` wrote.

        Its classes are those saved, else its words, else its numbers, else -1 and 1. `classes`
        replaces them with other values, such as [0, 1].
        """
        estimator = cls._load(path, "logistic")
        config, task = estimator._model.config, estimator._model.trainer.model.task
        is_within_one = task.least_label >= -1 and task.greatest_label <= 1
        if not (config.task.labels.has_classes or config.loss.classifies or is_within_one):
            raise ModelError(f"{path} is a model of a number; load it with VWRegressor")
        trainer = estimator._model.trainer
        estimator.classes_, estimator._class_labels = loaded_classes(trainer, classes)
        if config.classweight:
            estimator._take_class_weight(config)
        return estimator

    def _take_class_weight(self, config: Config) -> None:
        """Move --classweight from the model to the parameter, so that it never applies twice."""
        factors = self._class_factors = stored_factors(config, self._class_labels)
        self.class_weight = dict(zip(self.classes_.tolist(), factors.tolist(), strict=True))
        others = dict(self.options or {})
        del others["classweight"]
        self.options, self._model = others or None, self._model.with_options({"classweight": ()})
        self._note_parameters()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a model that the command takes with -i, and from which `load` gets `classes_`."""
        check_is_fitted(self)
        options = option_for_classes(self._model.config, self.classes_, self._class_labels)
        if self._class_factors is not None:  # so that the model learns on with them
            options |= factors_as_option(
                self._model.config, self._class_labels, self._class_factors
            )
        (self._model.with_options(options) if options else self._model).save(os.fspath(path))

    @available_if(Estimator._is_online)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Learn some more rows of the same pass. The first call must list all `classes`."""
        if not self.__sklearn_is_fitted__():
            if classes is None:
                raise UsageError("classes must be passed on the first call to partial_fit")
        elif classes is not None and not np.array_equal(np.unique(classes), self.classes_):
            raise UsageError(f"classes must stay {self.classes_.tolist()}")
        return self._partial_fit(X, y, sample_weight, classes)

    def decision_function(self, X: Any) -> Array:
        """Return the score of `classes_[1]`, or of each class if there are more than two."""
        scores = self._by_class(self._margins(X).T).T.astype(np.float64)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: Any) -> Array:
        scores = self._margins(X)
        order = np.argsort(self._positions())  # the model's own, in which the command breaks ties
        chosen = scores[:, 0] > 0 if scores.shape[1] == 1 else scores[:, : len(order)].argmax(1)
        return np.asarray(self.classes_[order[chosen.astype(int)]])

    def _margins(self, X: Any) -> Array:
        return np.asarray(self._scored(X, UnlinkedScores) - self._threshold())

    def _threshold(self) -> float:
        """Return the score that parts two classes, which is half way between their labels."""
        return (
            0.0 if self._model.config.task.labels.has_classes else float(self._class_labels.mean())
        )

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy."""
        accuracy = float(super().score(X, y, sample_weight))
        if self.classes_.tolist() == [-1, 1] and (np.asarray(y, object) == 0).any():
            warn_with_parameters(
                "y holds 0, which counts as wrong, since the classes are -1 and 1; "
                "load a model of 0 and 1 with classes=[0, 1]"
            )
        return accuracy

    def _is_logistic(self) -> bool:
        return (self.loss_function or self._default_loss() or "logistic") == "logistic"

    @available_if(_is_logistic)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Array:
        scores = self._class_scores(X)
        if self._model.config.task.predictions.is_softmax:
            return np.asarray(softmax(scores, axis=1))
        odds = expit(scores)
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    @available_if(_is_logistic)  # type: ignore[untyped-decorator]
    def predict_log_proba(self, X: Any) -> Array:
        scores, is_softmax = self._class_scores(X), self._model.config.task.predictions.is_softmax
        return np.asarray(log_softmax(scores if is_softmax else log_expit(scores), axis=1))

    def _class_scores(self, X: Any) -> Array:
        """Return the score of each of `classes_` against the rest."""
        scores = self._scored(X, UnlinkedScores).astype(np.float64)
        if scores.shape[1] == 1:
            return np.asarray(scores * self._class_labels)
        return np.asarray(scores[:, self._positions()])

    @property
    def coef_(self) -> Array:
        return self._by_class(self._coefficients())

    @property
    def intercept_(self) -> Array:
        return self._by_class(self._intercepts() - self._threshold())

    def _positions(self) -> Array:
        """Return the position of each of `classes_` among the model's classes."""
        config = self._model.config
        if not config.task.labels.has_classes:
            return np.asarray((self._class_labels + 1) // 2)
        return np.asarray((self._class_labels - config.first_label) % config.outputs)

    def _by_class(self, rows: Array) -> Array:
        """Put the rows of the model's outputs in scikit-learn's order and sign."""
        if len(rows) == 1:
            return np.asarray(rows * self._sign())
        rows = rows[self._positions()]
        return rows[1:] - rows[:1] if len(rows) == 2 else rows

    def _sign(self) -> int:
        return 1 if self._model.config.task.labels.has_classes else int(self._class_labels[1])

    def _checked_targets(self, y: Any) -> Array:
        targets = check_array(y, ensure_2d=False, dtype=None, input_name="y")
        check_classification_targets(targets := column_or_1d(targets, warn=True))
        return np.asarray(targets)

    def _target_options(self, targets: Array) -> dict[str, Any]:
        self.classes_ = np.unique(targets)
        if (count := len(self.classes_)) < 2:
            raise DataError("y holds only one class; learning takes two or more")
        words = words_for(self.classes_)
        options: dict[str, Any] = {} if self._default_loss() else {"loss_function": "logistic"}
        if count == 2:
            self._class_labels = np.array([-1, 1])
            return options | self._options_for_sides(words)
        self._class_labels = np.arange(count) + 1
        return options | {"oaa": count, "label_words": words}

    def _options_for_sides(self, words: list[str]) -> dict[str, Any]:
        """Return what the command needs to read and write two classes as y has them."""
        is_table, loss = hasattr(self, "feature_names_in_"), LOSSES.get(self.loss_function or "")
        if words == ["-1", "1"]:
            return {"negative_label": -1} if is_table else {}
        reads_zero_as_a_number = is_table and loss and not loss.classifies
        return {} if words == ["0", "1"] and not reads_zero_as_a_number else {"label_words": words}

    def _weighted(self, config: Config, targets: Array, weights: Array, is_whole: bool) -> Array:
        if self.class_weight is None:
            self._class_factors = None
            return weights
        if config.classweight:
            raise UsageError("class_weight would apply on top of --classweight, so give only one")
        places = np.searchsorted(self.classes_, targets)
        if isinstance(self.class_weight, Mapping):
            self._class_factors = given_factors(self.class_weight, self.classes_.tolist())
        elif self.class_weight != "balanced":
            raise UsageError("class_weight must be a dict or 'balanced'")
        elif is_whole:
            totals = np.bincount(places, weights, len(self.classes_))
            self._class_factors = totals.sum() / len(totals) / np.where(totals, totals, 1)
        elif self._class_factors is None:
            raise UsageError("class_weight='balanced' needs all the rows, so start with fit")
        return np.asarray(weights * self._class_factors[places], np.float32)

    def _labels(self, config: Config, targets: Array) -> Array:
        try:
            places = np.searchsorted(self.classes_[:-1], targets)
        except TypeError:  # as for strings beside numbers, so none of them is a class
            places = np.zeros(len(targets), int)
        if len(unknown := targets[self.classes_[places] != targets]):
            raise DataError(
                f"y holds {unknown.tolist()[0]!r}, which is not among the classes "
                f"({list_names(list(map(repr, self.classes_.tolist())))}); if a saved model spells "
                "them otherwise, give `load` yours as classes="
            )
        labels = self._class_labels
        if config.has_soft_labels and not config.task.labels.has_classes:
            labels = np.array(config.logistic_labels)[(labels + 1) // 2]
        return labels.astype(np.float32)[places]
