"""The tasks: what the label of an example is, and what is predicted for it."""

from typing import NamedTuple


class LabelKind(NamedTuple):
    """A kind of label."""

    checker: str  # a subclass of LabelChecker
    has_classes: bool  # its words name the classes 1, 2, 3, ..., and not the sides -1 and 1


class PredictionKind(NamedTuple):
    """A kind of prediction."""

    is_class: bool


class TaskSpec(NamedTuple):
    """What the rest of vwlite needs to know about a task."""

    kernel: str  # a subclass of Task
    labels: LabelKind
    predictions: PredictionKind
    output_option: str = ""  # which gives the number of linear models, if it is not 1
    only_trains: bool = False  # under -t, its flag is passed over


NUMBER_LABELS = LabelKind("vwlite.loader.labels:NumberLabels", has_classes=False)
CLASS_LABELS = LabelKind("vwlite.loader.labels:ClassLabels", has_classes=True)
SCORE = PredictionKind(is_class=False)
CLASS = PredictionKind(is_class=True)

DEFAULT_TASK = TaskSpec("vwlite.tasks.scalar:ScalarTask", NUMBER_LABELS, SCORE)
TASKS = {  # by the flag that chooses each
    "oaa": TaskSpec("vwlite.tasks.one_against_all:OneAgainstAll", CLASS_LABELS, CLASS, "oaa"),
    "confidence": TaskSpec(
        "vwlite.tasks.sensitivity:ConfidenceTask", NUMBER_LABELS, SCORE, only_trains=True
    ),
    "active": TaskSpec(
        "vwlite.tasks.sensitivity:ActiveTask", NUMBER_LABELS, SCORE, only_trains=True
    ),
}
