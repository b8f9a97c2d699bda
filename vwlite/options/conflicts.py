"""Every combination of options and front ends that is refused, in one table."""

from collections.abc import Sequence
from itertools import combinations

from vwlite.core.errors import UsageError
from vwlite.core.typing import NamedTuple
from vwlite.options.config import (
    ACCEPTED,
    CHOICES,
    CLUSTER,
    DAEMON,
    INPUT,
    OPTIONS,
    PASSES,
    SAMPLE_CHOICES,
    SHOW_NAMES,
    TUNING,
    Config,
)
from vwlite.options.option import Kind, Section
from vwlite.registry.readers import READERS


class Conflict(NamedTuple):
    """None of the `refused` options or conditions works with the `subject`."""

    subject: str
    refused: Sequence[str]
    remedy: str = ""


# Conditions, which may stand in the table where an option can.
LINES = "the daemon or a Workspace"
NO_FILE = "either of those, with no file to read"
WORKSPACE = "Workspace"
SERVER = "--daemon"
OFFLINE = "training by a rule that is not online"
NO_SENSITIVITY = "a rule that has no sensitivity"
NO_MERGE = "a rule that cannot be merged"
OWN_SCORES = "a rule that learns from scores of its own"
WHOLE_STEPS = "a rule that steps all its models at once"
DECIDING = "a task of costs, of several labels or of a bandit"
STEPWISE = "a task that takes many steps for an example"
EVENTS = "a task whose examples have several lines"
COPIES = "a task that copies a line for each action"
SPREAD_COPIES = "such a task, with several models"
SYNCING = "training with --sync_every"
SCORING_ON_CLUSTER = "-t on --cluster"


def _under(*sections: Section, but: Sequence[str] = ()) -> list[str]:
    titles = {section.title for section in sections}
    return [name for name, each in OPTIONS.items() if each.section in titles and name not in but]


_FILE_ONLY = ("header", "csv_no_file_header", "csv_header", "csv_separator", "bare_quotes")
_CHECKPOINTS = ("checkpoint_every", "resume")
_ONE_MODEL_ONLY = (
    *("testonly", "predictions", "raw_predictions", "audit", "confidence", "active"),
    *(*_CHECKPOINTS, "save_per_pass"),
)
_SUITS_LINES = (
    *("threads", "vw_text", "fasttext", "json", "dsjson", "line_format"),
    *("skip_bad_lines", "allow_save_paths", "holdout_off"),
)
_SUITS_MERGE = (
    *("merge", "initial_regressor", "final_regressor", "readable_model", "export_vw"),
    *("predict_only_model", "quiet", *_under(ACCEPTED)),
)
_MODES = ("oaa", "multilabel_oaa", "csoaa", "csoaa_ldf", "cb", "cb_explore", "cbify")
_PER_RUN = [name for name, option in OPTIONS.items() if option.kind == Kind.PER_RUN]

CONFLICTS = [
    Conflict(LINES, ["active", *_under(CLUSTER)]),
    Conflict(NO_FILE, _FILE_ONLY),
    Conflict(SERVER, ["predictions_table"], "its answers have those columns"),
    Conflict(SERVER, ["label", "positive", "action"], "give it a table's model with -i"),
    Conflict(
        "predictions_table",
        ["passes", "shuffle", "auto", "sweep", "tune", "cluster", *_CHECKPOINTS],
        "predict afterwards, with -t on one machine",
    ),
    Conflict(NO_FILE, [OFFLINE], "it does not learn a line at a time, so use its model with -t"),
    Conflict(NO_FILE, _under(INPUT, PASSES, TUNING, but=_SUITS_LINES)),
    Conflict(NO_FILE, [*_CHECKPOINTS, "save_per_pass", *SHOW_NAMES, *CHOICES]),
    Conflict("testonly", CHOICES, "a model needs no flags to predict"),
    Conflict(
        "initial_regressor",
        [name for name in CHOICES if name != "piecewise"],
        "the model keeps its choices, so train on with -i alone",
    ),
    Conflict("cluster", CHOICES, "choose on one machine, on a part of the data, and go on with -i"),
    Conflict("cluster", ["encoding"], "convert the files to UTF-8"),
    *(
        Conflict(name, ["export_vw"], "VW has nothing like what it chooses")
        for name in SAMPLE_CHOICES
    ),
    Conflict("noconstant", ["label_mean"], "that is a constant too"),
    Conflict("auto", ["sweep", "tune", "confidence", "active"]),
    Conflict(OFFLINE, ["auto", "find_crosses", "standardize_label", "label_scale", "multinomial"]),
    Conflict(OWN_SCORES, ["multinomial"], "use --ftrl or the default learner"),
    Conflict("multinomial", ["link", "tune"]),
    *(
        Conflict(name, ["oaa", "find_classes", "binary", "confidence", "active"])
        for name in ("standardize_label", "label_scale")
    ),
    Conflict(WORKSPACE, ["confidence", *_under(DAEMON, but=["no_daemon"])]),
    Conflict("cluster", SHOW_NAMES, "run it with -t -i on one machine afterwards"),
    Conflict("cluster", ["daemon", "port", "pid_file"], "serve the model from one machine"),
    Conflict("cluster", ["sweep", "tune"], "tune on one machine, on a part of the data"),
    Conflict("cluster", _CHECKPOINTS, "lost tasks are run again; see also --save_per_pass"),
    Conflict("cluster", ["cache", "cache_file"], "the workers read their shards in each pass"),
    Conflict(
        "cluster", ["examples", "holdout_after", "shuffle"], "shards are read in no single order"
    ),
    Conflict("cluster", ["confidence", "active"], "it needs one model that has seen every example"),
    Conflict("cluster", ["allow_save_paths"], "a save line has no whole model to save"),
    Conflict("cluster", ["merge"], "models are merged on one machine"),
    Conflict("cluster", [OFFLINE], "it trains on one machine"),
    Conflict(SCORING_ON_CLUSTER, ["passes"]),
    Conflict(SYNCING, ["predictions", "raw_predictions"], "predict afterwards with -t"),
    Conflict("merge", ["data"], "give each model its own --merge"),
    Conflict("merge", [name for name in _PER_RUN if name not in _SUITS_MERGE]),
    Conflict(NO_MERGE, ["merge"]),
    Conflict(NO_SENSITIVITY, ["confidence", "active"]),
    Conflict(OFFLINE, ["passes"], "it has rounds, so use --cd_rounds"),
    Conflict(OFFLINE, [*_CHECKPOINTS, "save_per_pass"], "run some --cd_rounds, then use -i"),
    Conflict(OFFLINE, ["sweep", "tune"], "compare runs by --validation"),
    *(Conflict(name, ["sweep", "tune"]) for name in _ONE_MODEL_ONLY),
    Conflict("oaa", ["binary", "confidence", "active", "logistic_min", "logistic_max", "positive"]),
    *(Conflict(one, [other]) for one, other in combinations(_MODES, 2)),
    *(Conflict(name, _MODES[:-1]) for name in ("cb_adf", "cb_explore_adf")),
    Conflict(DECIDING, CHOICES, "see --tune and --sweep"),
    Conflict(DECIDING, ["audit"], "see --top_features and --invert_hash"),
    Conflict(DECIDING, ["binary", "confidence", "active", "classweight", "label_scale"]),
    Conflict(DECIDING, ["positive", "logistic_min", "logistic_max", OFFLINE]),
    Conflict(STEPWISE, [WHOLE_STEPS], "use the default learner, --ftrl, --coin or --pistol"),
    Conflict(EVENTS, ["view", "word_pairs", "char_ngrams", "text_norm"], "see --ngram"),
    Conflict(COPIES, SHOW_NAMES, "its features share their slots; use --cb_explore_adf"),
    Conflict(COPIES, ["action_table"], "use --cb_explore_adf"),
    Conflict(SPREAD_COPIES, ["sparse_weights"]),
    Conflict("action", ["label", "vw_text", "libsvm", "fasttext", "dsjson"]),
    Conflict("reward", ["cost_column"]),
    Conflict("named_labels", ["label_words"]),
    *(Conflict(one, [other]) for one, other in combinations(READERS, 2)),
    Conflict("probabilities", ["scores"]),
    Conflict("confidence", ["active"]),
    Conflict("validation", ["testonly", "holdout_after", "holdout_period"]),
    Conflict("l1", ["pegasos", "decay_sgd"]),
]


def check_conflicts(config: Config, front_end: str | None = None) -> None:
    """Raise UsageError for the first conflict. `front_end` names one that is handed lines."""
    active = {
        name: f"--no_{name}" if getattr(config, name) is False else f"--{name}"
        for name in config.given | config.decided
        # A model's table options are no obstacle to a front end; only those given to it are.
        if config.is_set(name) and (name in config.given or not front_end)
    }
    active |= _conditions(config, front_end)
    for subject, refused, remedy in CONFLICTS:
        for name in refused if subject in active else ():
            if name in active:
                problem = f"{active[name]} does not work with {active[subject]}"
                raise UsageError(f"{problem}; {remedy}" if remedy else problem)


def _conditions(config: Config, front_end: str | None) -> dict[str, str]:
    """Return the conditions that hold, each with the words that a message has for it."""
    rule, has_file = config.rule, front_end == WORKSPACE and (config.data or config.cache_file)
    task, task_flag = config.task, f"--{config.task_option}"
    without_file = f"{WORKSPACE} unless it is given -d" if front_end == WORKSPACE else front_end
    conditions = [
        (LINES, front_end, front_end),
        (NO_FILE, front_end and not has_file, without_file),
        (WORKSPACE, front_end == WORKSPACE, WORKSPACE),
        (SERVER, front_end == SERVER, SERVER),
        (OFFLINE, config.solves_in_rounds, rule.title),
        (NO_SENSITIVITY, not rule.has_sensitivity, rule.title),
        (OWN_SCORES, rule.ignores_weights, rule.title),
        (NO_MERGE, rule.merge is None, rule.title),
        (WHOLE_STEPS, not rule.takes_single_steps, rule.title),
        (DECIDING, task.decides, task_flag),
        (STEPWISE, task.is_stepwise, task_flag),
        (EVENTS, task.is_multiline, task_flag),
        (COPIES, task.copies_lines, task_flag),
        (SPREAD_COPIES, task.copies_lines and config.outputs > 1, f"{task_flag} of several models"),
        (SYNCING, config.cluster and config.sync_every and not config.testonly, "--sync_every"),
        (SCORING_ON_CLUSTER, config.cluster and config.testonly, SCORING_ON_CLUSTER),
    ]
    return {name: str(words) for name, holds, words in conditions if holds}
