from typing import final

from vwlite.core.examples import Examples

@final
class Predictions:
    examples: Examples
    def share_places(self, other: Predictions) -> None: ...
    def fault(self, row: int) -> int: ...
