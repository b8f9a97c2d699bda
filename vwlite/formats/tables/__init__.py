"""Writing tables: of predictions, and of weights."""

from vwlite.core.simd import prefer_vector_builds

prefer_vector_builds(__path__)
