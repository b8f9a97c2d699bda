from typing import final

from vwlite.core.batch import Batch

@final
class Examples:
    batch: Batch
    start: int
    stop: int
