"""Estimators that version 1.0.0 pickled name this module and this function."""

from vwlite.sklearn.session import unpickle as _unpickled

__all__ = ["_unpickled"]
