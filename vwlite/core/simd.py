"""The run-time choice between the AVX2 and the portable build of a package's modules."""

import os
from collections.abc import MutableSequence

from vwlite.core.machine import runs_avx2


def prefer_vector_builds(package_path: MutableSequence[str]) -> None:
    """Put the package's `avx2` folder first on its import path, if this processor can run it."""
    if runs_avx2() and os.environ.get("VWLITE_SIMD", "").lower() != "off":
        package_path.insert(0, os.path.join(package_path[0], "avx2"))
