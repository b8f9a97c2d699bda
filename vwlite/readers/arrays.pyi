from numpy import float32, int64, uint32
from numpy.typing import NDArray

from vwlite.core.batch import Batch

def matrix_batch(
    offsets: NDArray[int64], indices: NDArray[uint32], values: NDArray[float32], seed: int
) -> Batch: ...
def label_rows(batch: Batch, labels: NDArray[float32], weights: NDArray[float32]) -> None: ...
