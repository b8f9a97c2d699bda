import numpy as np
from numpy.typing import NDArray

from vwlite.core.batch import Batch
from vwlite.core.examples import Examples
from vwlite.features.encoding import NumberEncoding

def append_rows(
    target: Batch,
    source: Batch,
    rows: NDArray[np.int64],
    held_out: bool = ...,
    keeps_names: bool = ...,
    weights: NDArray[np.float32] | None = ...,
) -> Batch: ...
def append_examples(target: Batch, examples: Examples) -> bool: ...
def row_arrays(
    batch: Batch,
) -> tuple[NDArray[np.float32], NDArray[np.float32], NDArray[np.int64]]: ...
def with_number(
    source: Batch, number: NumberEncoding, value: float, order: NDArray[np.uint32]
) -> Batch: ...
def sound_rows(batch: Batch) -> NDArray[np.uint8]: ...
def feature_arrays(
    batch: Batch,
) -> tuple[NDArray[np.uint32], NDArray[np.uint32], NDArray[np.uint32], NDArray[np.float32]]: ...
def feature_name(batch: Batch, position: int) -> bytes | None: ...
