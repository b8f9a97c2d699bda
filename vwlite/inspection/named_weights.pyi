from collections.abc import Iterator

from vwlite.formats.tables.heading import Heading
from vwlite.formats.tables.rows import Rows
from vwlite.inspection.slot_names import SlotNames
from vwlite.model.model import Model

class NamedWeights(SlotNames):
    headings: tuple[Heading, ...]
    def rows(self, model: Model, sign: int = 1) -> Iterator[Rows]: ...
