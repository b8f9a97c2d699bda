"""A numpy array or a SciPy CSR matrix as batches. Column j is libsvm's index j."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from vwlite.core.batch import Batch
from vwlite.core.errors import UsageError
from vwlite.core.hashing import hash_namespace
from vwlite.options.config import Config
from vwlite.readers.arrays import matrix_batch

BATCH_VALUES = 1 << 17  # smaller costs more Python; larger overflows a core's own cache
MOST_ROWS = 1 << 14


def canonical_matrix(matrix: Any) -> Any:
    """Return a matrix with NaN for its masked entries, or a sparse one as CSR with each row's
    columns in order and once. Anything else is returned as it is, and nothing is changed."""
    if np.ma.isMaskedArray(matrix):
        return np.where(np.ma.getmaskarray(matrix), np.nan, np.ma.getdata(matrix))
    if hasattr(matrix, "tocsr") and not (matrix := matrix.tocsr()).has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return matrix


def matrix_loaders(config: Config, matrix: Any) -> Iterator[Callable[[], Batch]]:
    if config.hash == "all":
        raise UsageError("hash 'all' does not work with a matrix, whose columns are numbers")
    rows = matrix.shape[0]
    step = min(max(BATCH_VALUES * rows // max(matrix.size, 1), 1), MOST_ROWS)
    compress = _dense_rows if isinstance(matrix, np.ndarray) else _sparse_rows
    seed = hash_namespace(b"", config.hash_seed)
    for start in range(0, rows, step):
        yield partial(_load, partial(compress, matrix, start, min(start + step, rows)), seed)


def _load(compress: Callable[[], tuple[Any, Any, Any]], seed: int) -> Batch:
    offsets, indices, values = compress()
    with np.errstate(over="ignore"):  # what overflows makes a bad row
        values = np.ascontiguousarray(values, np.float32)
    return matrix_batch(offsets.astype(np.int64), indices.astype(np.uint32), values, seed)


def _sparse_rows(matrix: Any, start: int, stop: int) -> tuple[Any, Any, Any]:
    offsets = matrix.indptr[start : stop + 1]
    span = slice(offsets[0], offsets[-1])
    return offsets - offsets[0], matrix.indices[span], matrix.data[span]


def _dense_rows(matrix: Any, start: int, stop: int) -> tuple[Any, Any, Any]:
    rows, width = stop - start, matrix.shape[1]
    indices = np.tile(np.arange(width, dtype=np.uint32), rows)
    return np.arange(rows + 1) * width, indices, matrix[start:stop]
