"""The estimator of a number."""

import os
from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_array, column_or_1d

from vwlite.core.errors import ModelError, UsageError
from vwlite.formats.prediction_values import PredictionValues
from vwlite.sklearn.estimator import Array, Estimator
from vwlite.sklearn.messages import warn_with_parameters


class VWRegressor(RegressorMixin, Estimator):  # type: ignore[misc]
    """Learns a linear model of a number. See docs/scikit-learn.md."""

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Load a model that the command or `save` wrote."""
        estimator = cls._load(path, "poisson")
        config = estimator._model.config
        if config.task.labels.has_classes or config.label_words:
            raise ModelError(f"{path} is a model of classes; load it with VWClassifier")
        if config.loss_function == "logistic" and config.link == "identity":
            warn_with_parameters(
                "the model is of two classes, so predict gives log odds; for classes and "
                "probabilities, load it with VWClassifier"
            )
        if config.loss_function == "poisson" and config.link == "identity":  # unlike `fit`'s own
            estimator.options = {**(estimator.options or {}), "link": config.link}
            estimator._note_parameters()
        return estimator

    @available_if(Estimator._is_online)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn some more rows of the same pass."""
        return self._partial_fit(X, y, sample_weight)

    def predict(self, X: Any) -> Array:
        return self._scored(X, PredictionValues)[:, 0].astype(np.float64)

    @property
    def coef_(self) -> Array:
        return np.ravel(self._coefficients())

    @property
    def intercept_(self) -> float:
        return float(self._intercepts()[0])

    def _target_options(self, targets: Array) -> dict[str, Any]:
        if self._default_loss() and self.loss_function is None:
            problem = f"{self.learner} classifies by default"
            raise UsageError(f"{problem}; for regression, give a loss_function")
        return {"link": "poisson"} if self.loss_function == "poisson" else {}

    def _checked_targets(self, y: Any) -> Array:
        numbers = check_array(y, ensure_2d=False, dtype=np.float32, input_name="y")
        return np.asarray(column_or_1d(numbers, warn=True))
