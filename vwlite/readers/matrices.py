"""A numpy array or a SciPy CSR matrix as batches. Column j is libsvm's index j."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vwlite.core.batch import Batch
from vwlite.core.errors import UsageError
from vwlite.core.hashing import hash_namespace
from vwlite.options.config import Config
from vwlite.readers.arrays import matrix_batch

if TYPE_CHECKING:  # data frames lead here too, and must not need SciPy
    from scipy.sparse import sparray, spmatrix

Matrix: TypeAlias = "NDArray[np.generic] | sparray | spmatrix"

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


def matrix_loaders(config: Config, matrix: Matrix) -> Iterator[Callable[[], Batch]]:
    if config.hash == "all":
        raise UsageError("hash 'all' does not work with a matrix, whose columns are numbers")
    rows = matrix.shape[0]
    step = min(max(BATCH_VALUES * rows // max(matrix.size, 1), 1), MOST_ROWS)
    seed, marks_missing = hash_namespace(b"", config.hash_seed), config.mark_missing
    for start in range(0, rows, step):
        yield partial(_batch_of_rows, matrix, start, min(start + step, rows), seed, marks_missing)


def _batch_of_rows(matrix: Matrix, start: int, stop: int, seed: int, marks_missing: bool) -> Batch:
    if isinstance(matrix, np.ndarray):
        rows, width = stop - start, matrix.shape[1]
        offsets, values = np.arange(rows + 1) * width, matrix[start:stop].reshape(-1)
        indices = np.tile(np.arange(width, dtype=np.int32), rows)
    else:
        span = slice(matrix.indptr[start], matrix.indptr[stop])
        offsets, values = matrix.indptr[start : stop + 1] - span.start, matrix.data[span]
        indices = np.ascontiguousarray(matrix.indices[span], np.int32)
    kind: type[np.floating] = np.float64 if values.dtype == float else np.float32
    with np.errstate(over="ignore"):  # what overflows makes a bad row
        floats = np.ascontiguousarray(values, kind)
    return matrix_batch(offsets.astype(np.int64), indices, floats, seed, marks_missing)
