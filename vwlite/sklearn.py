"""vwlite's learners as scikit-learn estimators, for matrices and for tables with string columns."""

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from vwlite.core.columns import FEATURE_ROLES, Column, column_name, schema_of
from vwlite.core.config import LEARNER_FLAGS, OPTIONS, Config
from vwlite.core.errors import DataError, ModelError, UsageError
from vwlite.core.hashing import CONSTANT_HASH, hash_feature, hash_namespace
from vwlite.core.option import Kind
from vwlite.core.settle import idle_options, settle
from vwlite.formats.model_files import open_snapshot
from vwlite.learners.model import Model
from vwlite.readers.formats import table_options_given
from vwlite.readers.matrices import matrix_loaders
from vwlite.readers.tables.binding import batch_loaders
from vwlite.readers.tables.schema import infer_schema
from vwlite.readers.tables.table import Table, require_pyarrow
from vwlite.training.resident import Loaders, ResidentModel, Scored

try:
    from scipy.sparse import issparse
    from scipy.special import expit
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils.metaestimators import available_if
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import (
        check_array,
        check_consistent_length,
        check_is_fitted,
        column_or_1d,
        validate_data,
    )
except ImportError as error:
    raise ImportError(
        'vwlite.sklearn needs scikit-learn; install it with pip install ".[sklearn]" in the checkout'
    ) from error

__all__ = ["VWClassifier", "VWRegressor"]

Array = NDArray[Any]
Names = str | Sequence[str] | None

LEARNERS = ("gradient", *LEARNER_FLAGS)
# What `y`, `sample_weight`, `learner` and the methods stand for.
_NOT_FOR_OPTIONS = (
    *(*LEARNER_FLAGS, "label", "weight", "tag", "positive", "columns", "label_words", "header"),
    *("oaa", "named_labels", "indexing", "binary"),
)


class _Estimator(BaseEstimator):  # type: ignore[misc]
    """Parameters are the command's options of the same names, and None is the command's default.
    `options` holds any other that a model stores, such as `{"power_t": 0}`."""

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

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def _streams(self) -> bool:
        return self.learner != "coord_descent"

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from a blank model, taking the rows in order, `passes` times."""
        vars(self).pop("_model", None)
        data, targets, weights = self._checked(X, y, sample_weight)
        if not weights.any():
            raise DataError("every sample weight is zero, so there is nothing to learn from")
        model = self._blank(data, y, self._target_options(targets))
        labels = self._labels(targets)
        for _ in range(model.config.passes):
            model.learn(_loaders(model.config, data), labels, weights)
            model.finish_pass()
        self._model = model
        return self

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a model that the command takes with -i."""
        check_is_fitted(self)
        self._model.save(os.fspath(path))

    @classmethod
    def _load(cls, path: str | os.PathLike[str]) -> Self:
        with open_snapshot(os.fspath(path)) as snapshot:
            model = ResidentModel.restore(snapshot, {})
        config = model.config
        settings = {
            name: value
            for name, value in config.stored().items()
            if name not in _NOT_FOR_OPTIONS
            and value != OPTIONS[name].default
            and config.learner in (OPTIONS[name].learners or LEARNERS)
        }
        named = {name: settings.pop(name) for name in cls().get_params() if name in settings}
        estimator = cls(config.learner, **named, options=settings or None)
        estimator.loss_function, estimator._model = config.loss_function, model
        return estimator

    def _go_on(self, X: Any, y: Any, sample_weight: Any, classes: Any = None) -> Self:
        data, targets, weights = self._checked(X, y, sample_weight)
        if not self.__sklearn_is_fitted__():
            options = self._target_options(targets if classes is None else classes)
            self._model = self._blank(data, y, options)
        if self._model.config.testonly:
            raise ModelError("the model was saved with --predict_only_model, and cannot learn")
        self._model.learn(_loaders(self._model.config, data), self._labels(targets), weights)
        return self

    def _target_options(self, targets: Array) -> dict[str, Any]:
        return {}

    def _labels(self, targets: Array) -> Array:
        return np.ascontiguousarray(targets, np.float32)

    def _checked_targets(self, y: Any) -> Array:
        raise NotImplementedError

    def _checked(self, X: Any, y: Any, sample_weight: Any) -> tuple[Any, Array, Array]:
        if y is None:
            raise DataError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        data, targets = self._checked_data(X), self._checked_targets(y)
        weights = np.ones(len(targets)) if sample_weight is None else sample_weight
        weights = np.full(len(targets), weights) if np.isscalar(weights) else weights
        weights = check_array(
            weights, ensure_2d=False, dtype=np.float32, order="C", input_name="sample_weight"
        )
        if weights.ndim != 1 or (weights < 0).any():
            raise DataError("sample_weight must be one number of 0 or more for each row")
        check_consistent_length(X if _is_frame(X) else data, targets, weights)
        return data, targets, weights

    def _checked_data(self, X: Any) -> Any:
        """A Table if the model is a table's, or else a matrix."""
        is_new = not self.__sklearn_is_fitted__()
        if _is_frame(X) if is_new else self._model.config.columns:
            return self._as_table(X, is_new)
        return validate_data(
            self,
            X,
            reset=is_new,
            accept_sparse="csr",
            dtype=[np.float64, np.float32],
            ensure_all_finite=False,  # the compiled reader checks as it goes
        )

    def _as_table(self, X: Any, is_new: bool) -> Table:
        require_pyarrow()
        from vwlite.readers.tables.arrow import frame_table  # matrices need no pyarrow

        if not _is_frame(X):
            names = getattr(self, "feature_names_in_", None)
            if names is None or issparse(X) or np.shape(X)[1:] != names.shape:
                raise DataError("the model was trained on a table, so X must have its columns")
            X = dict(zip(names, np.asarray(X).T, strict=True))
        table = frame_table("X", X)
        if is_new:
            self.feature_names_in_ = np.array(table.header, dtype=object)
            self.n_features_in_ = table.width
        return table

    def _blank(self, data: Any, y: Any, target_options: dict[str, Any]) -> ResidentModel:
        config = settle(target_options | self._given())
        if _is_matrix(data):
            for name in (*table_options_given(config), *["cross"] * bool(config.cross)):
                raise UsageError(f"{name} names columns, so X must be a data frame")
            bits = (data.shape[1] - 1).bit_length() + config.class_bits
            config = config.with_defaults(
                {"bit_precision": min(max(config.bit_precision, bits), 32)}
            )
        else:
            config = replace(config, columns=_columns(config, data, y))
        model = Model.blank(config)
        for warning in idle_options(model.config):
            warnings.warn(warning, stacklevel=3)
        return ResidentModel(model)

    def _given(self) -> dict[str, Any]:
        given = {name: value for name, value in self.get_params().items() if value is not None}
        learner, others = given.pop("learner", "gradient"), given.pop("options", {})
        if learner not in LEARNERS:
            raise UsageError(f"learner must be one of {', '.join(LEARNERS)}, not {learner!r}")
        for name in others.keys() & OPTIONS.keys():
            if (
                name in (*self.get_params(), *_NOT_FOR_OPTIONS)
                or OPTIONS[name].kind is Kind.PER_RUN
            ):
                raise UsageError(f"{name} does not work among an estimator's options")
        flag = {} if learner == "gradient" else {learner: True}
        return {**given, **others, **flag, "holdout_off": True}

    def _scored(self, X: Any) -> Scored:
        check_is_fitted(self)
        return self._model.score(_loaders(self._model.config, self._checked_data(X)))

    def _coefficients(self) -> Array:
        """A row for each class, and NaN for a table's column that has no single weight."""
        check_is_fitted(self)
        config = self._model.config
        if not config.columns:
            width = getattr(self, "n_features_in_", 1 << config.bit_precision - config.class_bits)
            return self._model.weights(np.arange(width) + hash_namespace(b"", config.hash_seed))
        listed = (
            FEATURE_ROLES if not hasattr(self, "feature_names_in_") else (*FEATURE_ROLES, "drop")
        )
        columns = [column for column in schema_of(config) if column.role in listed]
        hashes = [
            hash_feature(
                c.feature, c.namespace, bits=32, hash_seed=config.hash_seed, hash=config.hash
            )
            for c in columns
        ]
        is_numeric = [column.role == "numeric" for column in columns]
        return np.where(is_numeric, self._model.weights(np.array(hashes)), np.nan)

    def _intercepts(self) -> Array:
        check_is_fitted(self)
        found = self._model.weights(np.array([CONSTANT_HASH]))[:, 0]
        return found * (not self._model.config.noconstant)


class VWRegressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """A linear model of a number. See docs/scikit-learn.md."""

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """From a model that the command, or `save`, wrote."""
        estimator = cls._load(path)
        if estimator._model.config.oaa or estimator._model.config.label_words:
            raise ModelError(f"{path} is a model of classes; load it with VWClassifier")
        return estimator

    @available_if(_Estimator._streams)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn some more rows of the same pass."""
        return self._go_on(X, y, sample_weight)

    def predict(self, X: Any) -> Array:
        return self._scored(X).outputs.astype(np.float64)

    @property
    def coef_(self) -> Array:
        return np.ravel(self._coefficients())

    @property
    def intercept_(self) -> float:
        return float(self._intercepts()[0])

    def _checked_targets(self, y: Any) -> Array:
        numbers = check_array(y, ensure_2d=False, dtype=np.float32, input_name="y")
        return np.asarray(column_or_1d(numbers, warn=True))


class VWClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """A linear model of two classes, or of more, one against all. See docs/scikit-learn.md."""

    classes_: Array
    _class_labels: Array  # what the model calls each of `classes_`

    @classmethod
    def load(cls, path: str | os.PathLike[str], classes: Any = None) -> Self:
        """From a model that the command, or `save`, wrote. Its classes are its words, else its
        numbers, else -1 and 1; `classes` gives the values to use for them, such as [0, 1]."""
        estimator = cls._load(path)
        config = estimator._model.config
        words = config.label_names or list(config.label_words)
        first = int(config.indexing != 0 and estimator._model.last_class != 0)
        labels = (
            np.arange(len(words) or config.classes) + first if config.oaa else np.array([-1, 1])
        )
        found = np.array(words) if words else labels
        if classes is not None:
            by_word = {_word(each): each for each in classes}
            if len(by_word) != len(found) or (words and by_word.keys() != set(words)):
                raise UsageError(f"classes must stand for the model's own: {found.tolist()}")
            found = np.array([by_word[word] for word in words] or sorted(classes))
        order = np.argsort(found)
        estimator.classes_, estimator._class_labels = found[order], labels[order]
        return estimator

    @available_if(_Estimator._streams)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Learn some more rows of the same pass. The first call must list all `classes`."""
        if not self.__sklearn_is_fitted__():
            if classes is None:
                raise UsageError("classes must be passed on the first call to partial_fit")
        elif classes is not None and not np.array_equal(np.unique(classes), self.classes_):
            raise UsageError(f"classes must stay {self.classes_.tolist()}")
        return self._go_on(X, y, sample_weight, classes)

    def decision_function(self, X: Any) -> Array:
        """The score of `classes_[1]`, or of each class if there are more than two."""
        scores = self._by_class(self._scored(X).scores.T).T.astype(np.float64)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: Any) -> Array:
        scores = self._scored(X).scores
        order = np.argsort(self._positions())  # the model's own, in which the command breaks ties
        chosen = scores[:, 0] > 0 if scores.shape[1] == 1 else scores[:, : len(order)].argmax(1)
        return np.asarray(self.classes_[order[chosen.astype(int)]])

    def _is_logistic(self) -> bool:
        default = "hinge" if self.learner == "pegasos" else "logistic"
        return (self.loss_function or default) == "logistic"

    @available_if(_is_logistic)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Array:
        scores = self.decision_function(X)
        odds = expit(np.column_stack([-scores, scores]) if scores.ndim == 1 else scores)
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    @property
    def coef_(self) -> Array:
        return self._by_class(self._coefficients())

    @property
    def intercept_(self) -> Array:
        return self._by_class(self._intercepts())

    def _positions(self) -> Array:
        """Of `classes_`, among the model's classes, or among negative and positive."""
        config = self._model.config
        if not config.oaa:
            return (self._class_labels + 1) // 2
        return (self._class_labels - (config.indexing != 0)) % config.oaa

    def _by_class(self, rows: Array) -> Array:
        """From a row for each of the model's problems to scikit-learn's order and sign."""
        if len(rows) == 1:
            return np.asarray(rows * int(self._class_labels[1]))
        rows = rows[self._positions()]
        return rows[1:] - rows[:1] if len(rows) == 2 else rows

    def _checked_targets(self, y: Any) -> Array:
        targets = check_array(y, ensure_2d=False, dtype=None, input_name="y")
        check_classification_targets(targets := column_or_1d(targets, warn=True))
        return np.asarray(targets)

    def _target_options(self, targets: Array) -> dict[str, Any]:
        self.classes_ = np.unique(targets)
        if (count := len(self.classes_)) < 2:
            raise DataError("y holds only one class; learning takes two or more")
        words = list(map(_word, self.classes_))
        options: dict[str, Any] = {} if self.learner == "pegasos" else {"loss_function": "logistic"}
        if count == 2:
            self._class_labels = np.array([-1, 1])
            return options | ({} if words in (["-1", "1"], ["0", "1"]) else {"label_words": words})
        self._class_labels = np.arange(count) + 1
        return options | {"oaa": count, "label_words": words}

    def _labels(self, targets: Array) -> Array:
        places = np.searchsorted(self.classes_, targets) % len(self.classes_)
        if len(unknown := targets[self.classes_[places] != targets]):
            raise DataError(f"y holds {unknown.tolist()[0]!r}, which is not among the classes")
        return self._class_labels[places].astype(np.float32)


def _is_frame(X: Any) -> bool:
    return hasattr(X, "columns")


def _is_matrix(data: Any) -> bool:
    return isinstance(data, np.ndarray) or issparse(data)


def _loaders(config: Config, data: Any) -> Loaders:
    if _is_matrix(data):
        return matrix_loaders(config, data)
    return batch_loaders(config, data, reads_label=False)


def _columns(config: Config, table: Table, y: Any) -> tuple[str, ...]:
    """With a label column named after `y`, so that the command can measure the model on a file."""
    schema = infer_schema(config, table, lambda doubt: warnings.warn(doubt, stacklevel=5))
    if any(column.role == "label" for column in schema):
        raise DataError("X has a column _label; pass it as y instead")
    name = column_name(str(getattr(y, "name", None) or "_label"))
    taken = any(column.name == name for column in schema)
    return tuple(map(str, [*schema, Column("label", "_label" if taken else name)]))


def _word(label: Any) -> str:
    """A class as a table's label column would spell it."""
    if isinstance(label, float | np.floating) and label == int(label):
        return str(int(label))
    word = str(label).strip()
    return word.lower() if word.lower() in ("true", "false") else word
