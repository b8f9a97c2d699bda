"""The tasks: what the label of an example is, and what is predicted for it."""

from vwlite.core.typing import NamedTuple


class LabelKind(NamedTuple):
    checker: str  # a subclass of LabelChecker
    has_classes: bool  # its words name the classes 1, 2, 3, ..., and not the sides -1 and 1


class PredictionKind(NamedTuple):
    """Each field is the import path of code that shows or measures predictions."""

    lines: str  # a subclass of PredictionLines, for -p and -r
    values: str  # a subclass of PredictionValues, for callers in Python
    columns: str  # a subclass of PredictionColumns, for tables of predictions
    cell: str  # a function that formats a label or a prediction for the progress table
    evaluation: str  # a subclass of Evaluation, for the metrics and the summary
    is_softmax: bool = False  # that is how its scores become probabilities


class TaskSpec(NamedTuple):
    kernel: str  # a subclass of Task
    labels: LabelKind
    predictions: PredictionKind
    options: tuple[str, ...] = ()  # those that its kernel reads and some task does not
    output_option: str = ""  # the option that sets the number of linear models, if it is not 1
    only_trains: bool = False  # under -t, its flag is ignored
    loss: str = ""  # the only one that it takes, if it does not take all


NUMBER_LABELS = LabelKind("vwlite.loader.labels:NumberLabels", has_classes=False)
CLASS_LABELS = LabelKind("vwlite.loader.labels:ClassLabels", has_classes=True)
SCORE = PredictionKind(
    lines="vwlite.formats.prediction_lines:ScoreLines",
    values="vwlite.formats.prediction_values:PredictionValues",
    columns="vwlite.formats.prediction_columns:ScoreColumns",
    cell="vwlite.metrics.scores:format_score",
    evaluation="vwlite.metrics.scores:ScoreEvaluation",
)
CLASS = PredictionKind(
    lines="vwlite.formats.prediction_lines:ClassLines",
    values="vwlite.formats.prediction_values:ClassValues",
    columns="vwlite.formats.prediction_columns:ClassColumns",
    cell="vwlite.metrics.classes:format_class",
    evaluation="vwlite.metrics.classes:ClassEvaluation",
)

DEFAULT_TASK = TaskSpec("vwlite.tasks.scalar:ScalarTask", NUMBER_LABELS, SCORE)
TASKS = {  # by the flag that chooses each
    "multinomial": TaskSpec(
        "vwlite.tasks.multinomial:Multinomial",
        CLASS_LABELS,
        CLASS._replace(evaluation="vwlite.metrics.classes:SoftmaxEvaluation", is_softmax=True),
        ("indexing",),
        "oaa",
        loss="logistic",
    ),
    "oaa": TaskSpec(
        "vwlite.tasks.one_against_all:OneAgainstAll", CLASS_LABELS, CLASS, ("indexing",), "oaa"
    ),
    "confidence": DEFAULT_TASK._replace(
        kernel="vwlite.tasks.sensitivity:ConfidenceTask",
        options=("confidence_after_training",),
        only_trains=True,
    ),
    "active": DEFAULT_TASK._replace(
        kernel="vwlite.tasks.sensitivity:ActiveTask",
        options=("mellowness", "random_seed", "initial_t"),
        only_trains=True,
    ),
}
