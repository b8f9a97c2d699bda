"""The tasks: what the label of an example is, and what is predicted for it."""

from vwlite.core.record import Record
from vwlite.registry.explorers import EXPLORER_OPTIONS


class LabelKind(Record):
    checker: str  # a subclass of LabelChecker
    has_classes: bool  # its words name the classes 1, 2, 3, ..., and not the sides -1 and 1
    vw_type: str  # the name of its LabelType in Python
    reader: str = ""  # a subclass of LabelReader, if a label is more than a number or a word
    has_several: bool = False  # of the classes, which count from 0
    is_logged: bool = False  # it is an action that was taken, with its cost and probability


class PredictionKind(Record):
    """Each field is the import path of code that shows or measures predictions."""

    lines: str  # a subclass of PredictionLines, for -p and -r
    values: str  # a subclass of PredictionValues, for callers in Python
    columns: str  # a subclass of PredictionColumns, for tables of predictions
    evaluation: str  # a subclass of Evaluation, for the metrics and the summary
    cell: str = ""  # a function that formats a number for the progress table, unless `lines` does
    is_softmax: bool = False  # that is how its scores become probabilities


class TaskSpec(Record):
    kernel: str  # a subclass of Task
    labels: LabelKind
    predictions: PredictionKind
    options: tuple[str, ...] = ()  # those that it reads and some task does not
    class_option: str = ""  # the option that sets the number of classes or actions, if any does
    can_add_classes: bool = False  # with -i, that option may be larger than the model's
    only_trains: bool = False  # under -t, its flag is ignored
    loss: str = ""  # the only one that it takes, if it does not take all
    is_stepwise: bool = False  # it may take many steps of the rule for one example
    is_multiline: bool = False  # an example is an event, with a line for each action
    has_policies: bool = False  # it is a bandit, whose explorer says how many models it learns
    explores: bool = False
    counts_shared_once: bool = False  # this and the next are how VW's summary counts features
    counts_one_copy: bool = False

    @property
    def decides(self) -> bool:
        """Return whether it is a task of costs, of several labels or of a bandit."""
        return bool(self.labels.reader) or self.has_policies

    @property
    def scores_costs(self) -> bool:
        """Return whether the lowest score wins, as it does for costs and bandits."""
        return self.decides and not self.labels.has_several

    @property
    def has_actions(self) -> bool:
        """Return whether an example is scored as a row for each of its actions."""
        return self.is_multiline or self.has_policies

    @property
    def copies_lines(self) -> bool:
        """Return whether it makes an example's actions by copying its one line."""
        return self.has_policies and not self.is_multiline


NUMBER_LABELS = LabelKind("vwlite.loader.labels:NumberLabels", False, "SIMPLE")
CLASS_LABELS = LabelKind("vwlite.loader.labels:ClassLabels", True, "MULTICLASS")
COSTS = LabelKind(
    "vwlite.loader.labels:CostLabels",
    True,
    "COST_SENSITIVE",
    "vwlite.readers.tokens.labels:CostList",
)
COST_LINES = LabelKind(
    "vwlite.loader.labels:ListLabels",
    False,
    "COST_SENSITIVE",
    "vwlite.readers.tokens.labels:CostLine",
)
LABEL_SETS = LabelKind(
    "vwlite.loader.labels:SetLabels",
    True,
    "MULTILABEL",
    "vwlite.readers.tokens.labels:ClassList",
    has_several=True,
)
LOGGED = LabelKind(
    "vwlite.loader.labels:LoggedLabels",
    False,
    "CONTEXTUAL_BANDIT",
    "vwlite.readers.tokens.labels:LoggedAction",
    is_logged=True,
)
LOGGED_LINES = LOGGED._replace(reader="vwlite.readers.tokens.labels:LoggedLine")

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
DRAWN_CLASS = CLASS._replace(lines="vwlite.formats.decisions.lines:ChosenClassLines", cell="")
CHEAPEST_CLASS = DRAWN_CLASS._replace(evaluation="vwlite.metrics.costs:CostEvaluation")
CHEAPEST_LINE = PredictionKind(
    lines="vwlite.formats.decisions.lines:CostLines",
    values="vwlite.formats.decisions.values:cost_values",
    columns="vwlite.formats.decisions.columns:CostColumns",
    evaluation="vwlite.metrics.costs:CostEvaluation",
)
LABEL_SET = PredictionKind(
    lines="vwlite.formats.decisions.lines:LabelSetLines",
    values="vwlite.formats.decisions.values:LabelSetValues",
    columns="vwlite.formats.decisions.columns:LabelSetColumns",
    evaluation="vwlite.metrics.label_sets:LabelSetEvaluation",
)
ACTIONS = PredictionKind(
    lines="vwlite.formats.decisions.lines:ActionLines",
    values="vwlite.formats.decisions.values:action_values",
    columns="vwlite.formats.decisions.columns:ActionColumns",
    evaluation="vwlite.metrics.bandits:LogEvaluation",
)

_CLASS_OPTIONS = ("indexing", "named_labels", "probabilities", "scores", "multinomial")
_POLICY_OPTIONS = ("cb_type", "clip_p")
_SIMULATION_OPTIONS = ("loss0", "loss1", "flip_loss_sign", "cbify_cs", "cs_absolute_loss")
_GREEDY = TaskSpec(
    "vwlite.tasks.bandits.tasks:Bandit",
    LOGGED,
    ACTIONS,
    (*_POLICY_OPTIONS, "action", "rank_all"),
    is_stepwise=True,
    has_policies=True,
)
_EXPLORING = _GREEDY._replace(options=(*_GREEDY.options, *EXPLORER_OPTIONS), explores=True)
_EXPLORING_EVENTS = _EXPLORING._replace(labels=LOGGED_LINES, is_multiline=True)
_CBIFY = _EXPLORING._replace(
    kernel="vwlite.tasks.bandits.tasks:Cbify",
    labels=CLASS_LABELS,
    predictions=DRAWN_CLASS,
    options=(*_POLICY_OPTIONS, *EXPLORER_OPTIONS, *_SIMULATION_OPTIONS, "named_labels"),
    class_option="cbify",
    counts_one_copy=True,
)

DEFAULT_TASK = TaskSpec("vwlite.tasks.scalar:ScalarTask", NUMBER_LABELS, SCORE)
TASKS = {  # by the flag that chooses each; of flags that go together, the first decides
    "multinomial": TaskSpec(
        "vwlite.tasks.multinomial:Multinomial",
        CLASS_LABELS,
        CLASS._replace(evaluation="vwlite.metrics.classes:SoftmaxEvaluation", is_softmax=True),
        _CLASS_OPTIONS,
        "oaa",
        can_add_classes=True,
        loss="logistic",
    ),
    "oaa": TaskSpec(
        "vwlite.tasks.one_against_all:OneAgainstAll",
        CLASS_LABELS,
        CLASS,
        _CLASS_OPTIONS,
        "oaa",
        can_add_classes=True,
    ),
    "multilabel_oaa": TaskSpec(
        "vwlite.tasks.multilabel:Multilabel",
        LABEL_SETS,
        LABEL_SET,
        ("named_labels", "probabilities"),
        "multilabel_oaa",
        can_add_classes=True,
    ),
    "csoaa": TaskSpec(
        "vwlite.tasks.costs:CostsByClass",
        COSTS,
        CHEAPEST_CLASS,
        ("indexing", "named_labels", "cs_absolute_loss"),
        "csoaa",
        is_stepwise=True,
    ),
    "csoaa_ldf": TaskSpec(
        "vwlite.tasks.costs:CostsByAction",
        COST_LINES,
        CHEAPEST_LINE,
        ("csoaa_ldf", "csoaa_rank", "probabilities"),
        is_stepwise=True,
        is_multiline=True,
    ),
    "cbify_cs": _CBIFY._replace(labels=COSTS, predictions=CHEAPEST_CLASS),
    "cbify": _CBIFY,
    "cb_explore": _EXPLORING._replace(class_option="cb_explore"),
    "cb": _GREEDY._replace(class_option="cb"),
    "cb_explore_adf": _EXPLORING_EVENTS,
    "cb_adf": _GREEDY._replace(labels=LOGGED_LINES, is_multiline=True, counts_shared_once=True),
    "action": _EXPLORING_EVENTS,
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
GROWING_OPTIONS = {task.class_option for task in TASKS.values() if task.can_add_classes}
