"""`vwlite.Workspace`: the calls of `vowpalwabbit.Workspace`, on vwlite's learners."""

from vwlite.workspace.vw_types import Example, LabelType, PredictionType
from vwlite.workspace.workspace import Workspace

__all__ = ["Example", "LabelType", "PredictionType", "Workspace"]
