"""The mathematics: losses, and one update rule to a file."""

from vwlite.core.simd import prefer_vector_builds

prefer_vector_builds(__path__)
