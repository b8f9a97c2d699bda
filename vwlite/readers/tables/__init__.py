"""CSV, Parquet and data frames: opened as a Table, given a schema, and hashed column by column."""

from vwlite.core.simd import prefer_vector_builds

prefer_vector_builds(__path__)
