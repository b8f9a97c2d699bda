"""vwlite's learners as scikit-learn estimators, for matrices and for tables with string columns."""

from importlib.util import find_spec

if find_spec("sklearn") is None:
    raise ImportError('vwlite.sklearn needs scikit-learn: pip install ".[sklearn]" in the checkout')

from vwlite.sklearn.classifier import VWClassifier
from vwlite.sklearn.regressor import VWRegressor

__all__ = ["VWClassifier", "VWRegressor"]
