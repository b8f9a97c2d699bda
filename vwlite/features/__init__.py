"""From a batch to the (slot, value) pairs of its examples: n-grams and interactions."""

from vwlite.core.simd import prefer_vector_builds

prefer_vector_builds(__path__)
