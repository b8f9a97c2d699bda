"""What the two estimators share: their parameters, their input, and the model behind them."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import validation

from vwlite.callbacks import plural
from vwlite.core.errors import DataError, ModelError, UsageError
from vwlite.formats.model_files import model_from_snapshot, open_snapshot
from vwlite.formats.prediction_values import PredictionValues
from vwlite.model.label_range import trained_loss
from vwlite.model.model import Model
from vwlite.options.config import SAMPLE_CHOICES, Config, Options
from vwlite.options.resolve import resolve_config
from vwlite.readers.formats import table_options_given
from vwlite.readers.matrices import canonical_matrix
from vwlite.readers.tables.table import Table
from vwlite.registry.rules import RULES
from vwlite.sklearn.coefficients import coefficients, intercepts
from vwlite.sklearn.messages import errors_with_parameters, warn_with_parameters
from vwlite.sklearn.options import AUTO, READ_ONCE, options_of, parameters_of, pass_options
from vwlite.sklearn.session import QUIET, ArraySession
from vwlite.sklearn.tables import as_table, is_frame, weight_column, with_schema

Array = NDArray[Any]
Seed = int | np.random.RandomState | None
Names = str | Sequence[str] | None


class Estimator(BaseEstimator):  # type: ignore[misc]
    """The parameters are the command's options, and None means the command's default.

    `options` holds any other option that a model stores, such as `{"power_t": 0}`.
    """

    _model: ArraySession
    _parameters_read: dict[str, Any] | None = None  # when the model began; an older pickle has none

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
        self.learner = learner
        self.loss_function = loss_function
        self.learning_rate = learning_rate
        self.l1 = l1
        self.l2 = l2
        self.ftrl_alpha = ftrl_alpha
        self.ftrl_beta = ftrl_beta
        self.passes = passes
        self.shuffle = shuffle
        self.random_state = random_state
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.bit_precision = bit_precision
        self.cross = cross
        self.ngram = ngram
        self.numeric = numeric
        self.categorical = categorical
        self.text = text
        self.bucket = bucket
        self.drop = drop
        self.threads = threads
        self.options = options

    def __setstate__(self, state: dict[str, Any]) -> None:
        """An older pickle lacks the newer parameters, which then take their defaults."""
        super().__setstate__(type(self)().get_params() | state)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def _is_online(self) -> bool:
        if self.learner == AUTO:  # it needs all the rows to start, but can then learn on
            return self.__sklearn_is_fitted__()
        return self.learner not in RULES or RULES[self.learner].is_online

    def _default_loss(self) -> str | None:
        return RULES[self.learner].default_loss if self.learner in RULES else None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from a blank model, in `passes` passes over the rows."""
        if self.__sklearn_is_fitted__():
            del self._model
        with errors_with_parameters():
            self._fit(*self._checked(X, y, sample_weight), y)
        return self

    def _fit(self, data: Any, targets: Array, weights: Array, y: Any) -> None:
        if not weights.any():
            raise DataError("every sample weight is zero, so there is nothing to learn from")
        for_targets = self._target_options(targets)
        config = self._config_for(data, y, for_targets, pass_options(vars(self), len(targets)))
        labels = self._labels(config, targets)
        weights = self._weighted(config, targets, weights, is_whole=True)
        if config.chooses_from_sample:
            from vwlite.sklearn.auto import chosen_session

            model = chosen_session(config, data, labels, weights)
        else:
            model = ArraySession(Model.blank(config))
        model.warn_about_options()
        model.warn_about_columns(data, learns=True)
        model.fit(data, labels, weights)
        self._model, self.n_iter_ = model, model.trainer.passes_done
        self._note_parameters()
        if model.config.holds_out:  # which `partial_fit` must not do
            self._model = model.with_options({"threads": config.threads})
        if not config.auto:
            model.check_model(data)

    def weights_table(self, X: Any) -> Any:
        """Return the name and weight of each feature that the frame X has, as a frame like it."""
        validation.check_is_fitted(self)
        if not self._model.config.columns:
            raise UsageError("a matrix's columns have no names; their weights are in coef_")
        with errors_with_parameters():
            return self._model.weights_table(self._checked_data(X), X, self._sign())

    def _sign(self) -> int:
        """Return -1 if scikit-learn's positive class is the model's negative one, or else 1."""
        return 1

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a model that the command takes with -i."""
        validation.check_is_fitted(self)
        self._model.save(os.fspath(path))

    @classmethod
    def _load(cls, path: str | os.PathLike[str], likely_loss: str) -> Self:
        """A file of VW's gets `likely_loss` if it shows signs of that, and else squared loss."""
        with open_snapshot(os.fspath(path)) as snapshot:
            loss = trained_loss(snapshot, snapshot.settings.get("link", ""))
            options = {**QUIET, "loss_function": loss} if loss == likely_loss else QUIET
            loaded = model_from_snapshot(snapshot, options)
        if (config := loaded.config).task.decides:
            raise UsageError(f"a model of --{config.task_option} needs a vwlite.Workspace")
        estimator = cls(**parameters_of(config))
        estimator._model = ArraySession(loaded)
        estimator._note_parameters()
        return estimator

    def _partial_fit(self, X: Any, y: Any, sample_weight: Any, classes: Any = None) -> Self:
        with errors_with_parameters():
            data, targets, weights = self._checked(X, y, sample_weight)
            if not self.__sklearn_is_fitted__():
                options = self._target_options(targets if classes is None else classes)
                self._begin_by_parts(self._config_for(data, y, options, {}))
            else:
                self._warn_of_new_parameters()
            self._note_parameters()
            if self._model.config.testonly:
                raise ModelError("the model was saved with its weights alone, and cannot learn")
            self._model.warn_about_columns(data, learns=True)
            if sample_weight is None and (column := weight_column(self._model.config, data)):
                warn_with_parameters(
                    f"the model was trained with the importances in the column {column}, which "
                    "an estimator passes over; give them as sample_weight"
                )
            labels = self._labels(self._model.config, targets)
            weights = self._weighted(self._model.config, targets, weights, is_whole=False)
            self._model.start_batch(len(labels))
            self._model.learn(data, labels, weights)
        self._model.is_learning_on = True
        if self._model.is_check_due():
            self._model.check_model(data)
        return self

    def _begin_by_parts(self, config: Config) -> None:
        for name in filter(config.is_set, SAMPLE_CHOICES):
            raise UsageError(f"--{name} needs all the rows, so start with fit")
        self._model = ArraySession(Model.blank(config))
        self._model.warn_about_options()

    def _note_parameters(self) -> None:
        self._parameters_read = {name: getattr(self, name) for name in READ_ONCE}

    def _warn_of_new_parameters(self) -> None:
        for name, old in (self._parameters_read or {}).items():
            if (new := getattr(self, name)) is not old and not np.array_equal(new, old):
                warn_with_parameters(
                    f"partial_fit keeps the model's first parameters, so the new {name} does "
                    "nothing; call fit, or save the model and change it in a Workspace"
                )

    def _weighted(self, config: Config, targets: Array, weights: Array, is_whole: bool) -> Array:
        """Return the rows' importances. They are `is_whole` if no other rows will follow."""
        return weights

    def _target_options(self, targets: Array) -> dict[str, Any]:
        return {}

    def _labels(self, config: Config, targets: Array) -> Array:
        return np.ascontiguousarray(targets, np.float32)

    def _checked_targets(self, y: Any) -> Array:
        raise NotImplementedError

    def _checked(self, X: Any, y: Any, sample_weight: Any) -> tuple[Any, Array, Array]:
        if y is None:
            raise DataError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        if np.ma.is_masked(y) or np.ma.is_masked(sample_weight):
            raise DataError("y or sample_weight has masked entries; leave those rows out")
        data, targets = self._checked_data(X), self._checked_targets(y)
        weights = np.ones(len(targets), np.float32) if sample_weight is None else sample_weight
        weights = np.full(len(targets), weights) if np.isscalar(weights) else weights
        weights = validation.check_array(
            weights, ensure_2d=False, dtype=np.float32, order="C", input_name="sample_weight"
        )
        if weights.ndim != 1 or (weights < 0).any():
            raise DataError("sample_weight must be one number of 0 or more for each row")
        validation.check_consistent_length(X if isinstance(data, Table) else data, targets, weights)
        return data, targets, weights

    def _checked_data(self, X: Any) -> Any:
        """Return X as a Table if the model was trained on one, or else as a matrix."""
        is_new = not self.__sklearn_is_fitted__()
        if is_frame(X) if is_new else self._model.config.columns:
            return self._as_table(X, is_new)
        matrix = validation.validate_data(
            self,
            canonical_matrix(X),
            reset=is_new,
            accept_sparse="csr",
            dtype=[np.float64, np.float32],
            ensure_all_finite=False,  # the compiled reader checks as it goes
        )
        width = matrix.shape[1]
        if not is_new and (fitted := self._model.config.matrix_width) not in (None, width):
            warn_with_parameters(
                f"X has {plural(width, 'column')}, but the model was fitted on {fitted:,}; "
                "columns are matched by position"
            )
        return matrix

    def _as_table(self, X: Any, is_new: bool) -> Table:
        table = as_table(X, getattr(self, "feature_names_in_", None))
        if is_new:
            self.feature_names_in_ = np.array(table.header, dtype=object)
            self.n_features_in_ = table.width
        else:
            table.set_missing(self._model.config)
        return table

    def _config_for(self, data: Any, y: Any, for_targets: Options, for_passes: Options) -> Config:
        options = {**for_targets, **options_of(vars(self)), **for_passes}
        if isinstance(data, Table):
            config = resolve_config(options)
            data.set_missing(config)
            return with_schema(config, data, y)
        config = resolve_config({**options, "matrix_width": data.shape[1]})
        has_crosses = config.cross and not config.view
        for name in (*table_options_given(config), *(["cross"] if has_crosses else [])):
            raise UsageError(f"{name} names columns, so X must be a data frame")
        bits = (data.shape[1] - 1).bit_length() + config.output_bits
        return config.with_defaults({"bit_precision": min(max(config.bit_precision, bits), 32)})

    def _scored(self, X: Any, kind: type[PredictionValues]) -> Array:
        validation.check_is_fitted(self)
        with errors_with_parameters():
            return self._model.score(self._checked_data(X), kind)

    def _coefficients(self) -> Array:
        validation.check_is_fitted(self)
        return coefficients(self._model.predictor, getattr(self, "n_features_in_", None))

    def _intercepts(self) -> Array:
        validation.check_is_fitted(self)
        return intercepts(self._model.predictor)
