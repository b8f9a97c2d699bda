"""The names of `vowpalwabbit.pyvw`, for programs that import them from there."""

from vwlite.workspace import Example, LabelType, PredictionType, Workspace


class vw(Workspace):
    """This is what VW called a Workspace before version 9."""

    lContextualBandit = LabelType.CONTEXTUAL_BANDIT


__all__ = ["Example", "LabelType", "PredictionType", "Workspace", "vw"]
