"""From a Workspace's arguments to the session that it starts with."""

import os
import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from vwlite.callbacks import Callbacks
from vwlite.core.errors import UsageError
from vwlite.formats.model_files import model_from_snapshot
from vwlite.loader.bad_lines import BadLine, BadLinePolicy
from vwlite.metrics.diagnostics import diagnostics
from vwlite.model.model import Model
from vwlite.options.arguments import parse_arguments
from vwlite.options.config import LONG_NAMES, OPTIONS, PREDICTION_OUTPUTS, Config, Options
from vwlite.options.conflicts import WORKSPACE
from vwlite.options.resolve import check_given
from vwlite.readers.formats import format_of
from vwlite.training.job import run_job
from vwlite.training.outputs import check_run_outputs
from vwlite.training.prediction_files import PredictionFiles
from vwlite.training.session import Session
from vwlite.training.start import check_takes_lines, start_model_for_lines
from vwlite.training.trainer import Trainer

# Those per-run options that shape the calls, and name no file.
CALL_OPTIONS = (
    *("testonly", "probabilities", "scores", "threads", "skip_bad_lines"),
    *("predict_only_model", "vw_text"),
)
_SAVING_OPTIONS = ("final_regressor", "readable_model", "export_vw", "allow_save_paths")


def given_options(text: str, words: Sequence[str], keywords: Options) -> dict[str, Any]:
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = lexer.escape = ""  # a backslash is for options to read, as in -q \x20a
    try:
        split = list(lexer)
    except ValueError:
        raise UsageError(f"a quotation mark is not closed in {text!r}") from None
    given = parse_arguments([*_as_flags(keywords), *split, *map(str, words)])
    for name in given.keys() & {"help", "version"}:
        raise UsageError(f"--{name} does not work with {WORKSPACE}")
    check_given(given, WORKSPACE)
    return given


def _as_flags(keywords: Options) -> Iterator[str]:
    for keyword, values in keywords.items():
        name = LONG_NAMES.get(keyword, keyword)
        takes_value = name in OPTIONS and OPTIONS[name].type is not bool
        for value in values if isinstance(values, list | tuple) else [values]:
            if value is True and not takes_value:
                yield f"--{name}"
            elif value is not None and value is not False:
                yield f"--{name}={os.fsdecode(value) if isinstance(value, bytes) else value}"


def reads_files(given: Options) -> bool:
    return "data" in given or "cache_file" in given


def open_session(given: Options) -> Session:
    """Return a new session, after training on the files of -d if there are any."""
    if not reads_files(given):
        return session_of(start_model_for_lines(given, Callbacks(), WORKSPACE))
    trainer = run_job(given, callbacks := _JobCallbacks()).trainer
    for warning in diagnostics(trainer.model, trainer.stats):
        callbacks.warn(warning)
    options = options_set(trainer.config, (*CALL_OPTIONS, *_SAVING_OPTIONS))
    return session_of(model_from_snapshot(trainer.snapshot(), options), trainer.stats.tally.state)


def session_of(model: Model, tally: dict[str, Any] | None = None) -> Session:
    """Return a Workspace's session, which may carry on the totals of an earlier one."""
    config = model.config
    trainer = Trainer(model, Callbacks(), keeps_metrics=config.writes_metrics)
    if tally:
        trainer.stats.tally.state = tally
    check_run_outputs(config)

    def describe(bad_line: BadLine) -> str:
        if config.skip_bad_lines:
            return bad_line.locate(["lines"])
        return f"line {bad_line.line}, column {bad_line.column}: {bad_line.problem}"

    bad_lines = BadLinePolicy.warning(config.skip_bad_lines, describe, Callbacks())
    files = PredictionFiles(config) if config.paths(PREDICTION_OUTPUTS) else None
    return Session(trainer, bad_lines, files)


def options_set(config: Config, names: Sequence[str]) -> dict[str, Any]:
    return {name: getattr(config, name) for name in names if config.is_set(name)}


class _JobCallbacks(Callbacks):
    def on_start(self, config: Config, sources: Sequence[str]) -> None:
        for path in config.data:
            if not (found := format_of(config, path)).is_interactive:
                raise UsageError(
                    f"{WORKSPACE} takes VW text, and {path} is taken for {found.name}; "
                    "use the command or vwlite.sklearn, or give --vw_text"
                )
        check_takes_lines(config, WORKSPACE)
