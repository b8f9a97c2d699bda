"""The run-time choice among the AVX-512, AVX2 and portable builds of a package's modules."""

import os
from collections.abc import MutableSequence

from vwlite.core.machine import runs_avx2, runs_avx512, runs_neon


def vector_builds() -> list[str]:
    """Return the builds that this processor can run and VWLITE_SIMD allows, the widest first."""
    setting = os.environ.get("VWLITE_SIMD", "").lower()
    if setting == "off" or not runs_avx2():
        return []
    return ["avx512", "avx2"] if runs_avx512() and setting != "avx2" else ["avx2"]


def vector_path() -> str:
    """Return the name of the widest build in use. Every 64-bit ARM has NEON, so has one build."""
    return next(iter(vector_builds()), "neon" if runs_neon() else "portable")


def prefer_vector_builds(package_path: MutableSequence[str]) -> None:
    """Put the builds' folders first on a package's import path. Not every module is in each."""
    package_path[:0] = [os.path.join(package_path[0], build) for build in vector_builds()]
