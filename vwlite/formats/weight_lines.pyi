from collections.abc import Sequence

from vwlite.core.files import Output
from vwlite.features.slot_names import SlotNames
from vwlite.learners.model import Model

class WeightLines:
    def __init__(
        self, model: Model, fields: Sequence[int], names: SlotNames | None, marks_nameless: bool
    ) -> None: ...
    def write(self, output: Output) -> None: ...
