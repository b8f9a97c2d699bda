from collections.abc import Callable

from vwlite.core.batch import Batch
from vwlite.model.model import Model
from vwlite.options.config import Config

class CategoryCheck:
    def __init__(self, config: Config, warn: Callable[[str], None]) -> None: ...
    @property
    def warnings(self) -> list[str]: ...
    def add(self, model: Model, batch: Batch, start: int, stop: int) -> None: ...
