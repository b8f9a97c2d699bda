"""The parsers of formats that have an example on each line."""

from vwlite.core.simd import prefer_vector_builds

prefer_vector_builds(__path__)
