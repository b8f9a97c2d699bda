from typing import Any

from numpy.typing import NDArray

from vwlite.core.batch import Batch

def matrix_batch(
    offsets: NDArray[Any], indices: NDArray[Any], values: NDArray[Any], seed: int
) -> Batch: ...
def label_rows(batch: Batch, labels: NDArray[Any], weights: NDArray[Any]) -> None: ...
