"""What an example means: one number, or one of several classes."""

from vwlite.core.simd import prefer_vector_builds

prefer_vector_builds(__path__)
