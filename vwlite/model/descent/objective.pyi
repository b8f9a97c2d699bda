from typing import final

from vwlite.model.descent.columns import Columns
from vwlite.options.config import Config

@final
class Objective:
    def __init__(self, config: Config, columns: Columns, output: int) -> None: ...
    def abandon(self) -> None: ...
