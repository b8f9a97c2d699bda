from numpy import float32, floating, int32, int64
from numpy.typing import NDArray

from vwlite.core.batch import Batch

def matrix_batch(
    offsets: NDArray[int64],
    indices: NDArray[int32],
    values: NDArray[floating],
    seed: int,
    marks_missing: bool,
) -> Batch: ...
def label_rows(batch: Batch, labels: NDArray[float32], weights: NDArray[float32]) -> None: ...
