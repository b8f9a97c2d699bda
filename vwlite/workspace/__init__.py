"""`vwlite.Workspace`: the calls of `vowpalwabbit.Workspace`, on vwlite's learners."""

from vwlite.workspace.workspace import Workspace

__all__ = ["Workspace"]
