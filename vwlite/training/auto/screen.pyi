from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

class Operand:
    mean_count: float
    varies: bool
    def __init__(
        self, starts: NDArray[np.int64], hashes: NDArray[np.uint32], values: NDArray[np.float32]
    ) -> None: ...

class Screen:
    def __init__(
        self, slopes: NDArray[np.float32], curvatures: NDArray[np.float32], ridge: float
    ) -> None: ...
    def gain(self, operands: Sequence[Operand], accepts: bool = ...) -> float: ...
