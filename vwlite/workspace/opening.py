"""From a Workspace's arguments to the session that it starts with."""

import os
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from vwlite.callbacks import Callbacks
from vwlite.core.errors import UsageError
from vwlite.core.python_lists import comma_joined, each_use, is_list
from vwlite.formats.model_files import model_from_snapshot
from vwlite.loader.bad_lines import BadLine, BadLinePolicy
from vwlite.metrics.diagnostics import diagnostics
from vwlite.model.model import Model
from vwlite.options.arguments import ABOUT, flags_of, parse_arguments
from vwlite.options.config import ALL_PREDICTION_OUTPUTS, LONG_NAMES, OPTIONS, Config, Options
from vwlite.options.conflicts import WORKSPACE
from vwlite.options.keywords import warn_the_caller, with_keywords
from vwlite.options.resolve import check_given, given_config, resolve_config
from vwlite.training.outputs import check_run_outputs
from vwlite.training.prediction_files import PredictionFiles
from vwlite.training.results import Outcome
from vwlite.training.session import Session
from vwlite.training.start import start_model_for_rows
from vwlite.training.trainer import Trainer

# Those per-run options that shape the calls, and name no file.
CALL_OPTIONS = (
    *("testonly", "probabilities", "scores", "threads", "skip_bad_lines", "decimal_comma"),
    *("predict_only_model", "vw_text", "json", "dsjson", "with_columns", "top_classes"),
)
_SAVING_OPTIONS = ("final_regressor", "readable_model", "export_vw", "allow_save_paths")
_PAIRED_BY = {"classweight": ":", "sweep": "="}  # the options that take a dict


def given_options(text: str, words: Sequence[str], keywords: Options) -> dict[str, Any]:
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = lexer.escape = ""  # a backslash is for options to read, as in -q \x20a
    try:
        split = list(lexer)
    except ValueError:
        raise UsageError(f"a quotation mark is not closed in {text!r}") from None
    given = parse_arguments([*_as_flags(keywords), *split, *map(str, words)])
    for name in given.keys() & ABOUT:
        raise UsageError(f"--{name} does not work with {WORKSPACE}")
    check_given(given, WORKSPACE)
    given.pop("quiet", None)  # nothing is printed, and it would leave out most of the metrics
    return given


def _as_flags(keywords: Options) -> Iterator[str]:
    for keyword, values in keywords.items():
        name = LONG_NAMES.get(keyword, keyword.removesuffix("_"))
        takes_value = name in OPTIONS and OPTIONS[name].type is not bool
        for value in _values_of(name, values):
            if isinstance(value, bool) and name == "label_words" and value is not values:
                yield f"--{name}={comma_joined(value)}"
            elif value is True and not takes_value:
                yield f"--{name}"
            elif value is False and name in OPTIONS and f"--no_{name}" in flags_of(OPTIONS[name]):
                yield f"--no_{name}"
            elif value is not None and value is not False:
                yield f"--{name}={os.fsdecode(value) if isinstance(value, bytes) else value}"


def _values_of(name: str, values: Any) -> list[Any]:
    """Return the value for each use of a keyword's option."""
    if hasattr(values, "columns"):
        raise UsageError(
            f"--{name} takes no data frame; hand the frame to `learn`, or for --auto, save it as "
            "Parquet or use vwlite.sklearn"
        )
    if isinstance(values, Mapping) and name in _PAIRED_BY:
        return [
            f"{comma_joined(key)}{_PAIRED_BY[name]}{comma_joined(each)}"
            for key, each in values.items()
        ]
    return each_use(values) if is_list(values) else [values]


def reads_files(given: Options) -> bool:
    return "data" in given or "cache_file" in given


def awaits_columns(config: Config) -> bool:
    """Return whether the first rows that a new model is handed will decide its columns."""
    return config.takes_named_rows and not (config.columns or config.initial_regressor)


def open_session(given: Options, callbacks: Callbacks) -> Session:
    """Return a session that has no files to read."""
    if awaits_columns(given_config(given)):
        # This model never gets a row. Those two options mean nothing until the columns are known.
        config = resolve_config(given).replace(classweight=(), action_words=())
        return session_of(Model.blank(config), callbacks)
    return session_of(start_model_for_rows(given, callbacks, WORKSPACE), callbacks)


def session_after(outcome: Outcome, callbacks: Callbacks) -> Session:
    """Return a session with the model that a job has ended with."""
    trainer = outcome.trainer
    warn_of_model(outcome, callbacks)
    options = options_set(trainer.config, (*CALL_OPTIONS, *_SAVING_OPTIONS))
    options |= {"testonly": True} if trainer.config.solves_in_rounds else {}
    model = model_from_snapshot(trainer.snapshot(), options)
    return session_of(model, callbacks, trainer.stats.tally.state)


def warn_of_model(outcome: Outcome, callbacks: Callbacks) -> None:
    for warning in diagnostics(outcome.trainer.model, outcome.stats):
        callbacks.warn(warning)


def session_of(model: Model, callbacks: Callbacks, tally: dict[str, Any] | None = None) -> Session:
    """Return a Workspace's session, which may carry on the totals of an earlier one."""
    config = model.config
    trainer = Trainer(model, callbacks)
    if tally:
        trainer.stats.tally.state = tally
    check_run_outputs(config)

    def describe(bad_line: BadLine) -> str:
        if config.takes_named_rows:
            return f"row {bad_line.line - 1}: {bad_line.problem}"
        if config.skip_bad_lines:
            return bad_line.locate(["lines"])
        return f"line {bad_line.line}, column {bad_line.column}: {bad_line.problem}"

    bad_lines = BadLinePolicy.warning(config.skip_bad_lines, describe, callbacks)
    has_files = config.paths(ALL_PREDICTION_OUTPUTS)
    is_ready = not awaits_columns(config)  # or what the files hold is not yet known
    return Session(trainer, bad_lines, PredictionFiles(config) if has_files and is_ready else None)


def options_set(config: Config, names: Sequence[str]) -> dict[str, Any]:
    return {name: getattr(config, name) for name in names if config.is_set(name)}


class Messages(Callbacks):
    """Words errors and warnings as the caller wrote the options: as keywords, or as flags."""

    def __init__(self, has_flags: bool) -> None:
        self.reword: Callable[[str], str] = str if has_flags else with_keywords

    def warn(self, message: str) -> None:
        warn_the_caller(self.reword(message))
