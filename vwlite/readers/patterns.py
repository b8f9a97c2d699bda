"""Patterns such as `logs/part-*.gz` in -d, for lists of files too long for a command line."""

import os
from collections.abc import Mapping
from typing import Any

from vwlite.core.config import OPTIONS
from vwlite.core.errors import DataError


def expand_patterns(given: Mapping[str, Any]) -> Mapping[str, Any]:
    if "data" not in given:
        return given
    patterns = OPTIONS["data"].parse(given["data"])
    return {**given, "data": [path for pattern in patterns for path in _matches(pattern)]}


def _matches(pattern: str) -> list[str]:
    if set("*?[").isdisjoint(pattern) or os.path.lexists(pattern):
        return [pattern]
    from glob import glob  # most runs need not import it

    paths = sorted(path for path in glob(pattern, recursive=True) if not os.path.isdir(path))
    if not paths:
        raise DataError(f"cannot read {pattern}: no file matches the pattern")
    return paths
