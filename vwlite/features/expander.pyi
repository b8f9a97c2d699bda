from collections.abc import Iterator

from vwlite.core.batch import Batch
from vwlite.core.examples import Examples
from vwlite.features.actions import Actions
from vwlite.features.plan import FeaturePlan

class Expander:
    plan: FeaturePlan
    expands: bool
    def __init__(self, plan: FeaturePlan, actions: Actions | None = None) -> None: ...
    def expand(self, batch: Batch, start: int = 0) -> Examples: ...
    def action_warnings(self) -> Iterator[str]: ...
    def warnings(self) -> Iterator[str]: ...
