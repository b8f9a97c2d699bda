"""Turning any input into batches."""

from vwlite.core.simd import prefer_vector_builds

prefer_vector_builds(__path__)
