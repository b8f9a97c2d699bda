from vwlite.core.batch import Batch

class Examples:
    batch: Batch
    start: int
    stop: int
    @property
    def features(self) -> int: ...
