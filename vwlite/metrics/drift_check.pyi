from collections.abc import Callable

from vwlite.core.batch import Batch
from vwlite.model.model import Model

class DriftCheck:
    def __init__(self, model: Model, warn: Callable[[str], None]) -> None: ...
    @property
    def warnings(self) -> list[str]: ...
    def add(self, model: Model, batch: Batch, start: int, stop: int) -> None: ...
