from typing import final

from vwlite.core.buffer import Buffer
from vwlite.core.examples import Examples

@final
class Predictions:
    examples: Examples
    classes: int
    class_outputs: Buffer
    def share_places(self, other: Predictions) -> None: ...
    def fault(self, row: int) -> int: ...
