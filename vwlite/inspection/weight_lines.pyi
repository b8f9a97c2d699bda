from collections.abc import Sequence

from vwlite.core.files import Output
from vwlite.inspection.slot_names import SlotNames
from vwlite.model.model import Model

class WeightLines:
    def __init__(
        self, model: Model, fields: Sequence[int], names: SlotNames | None, marks_nameless: bool
    ) -> None: ...
    def write(self, output: Output) -> None: ...
