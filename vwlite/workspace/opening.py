"""From a Workspace's arguments to the session that it starts with."""

import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from vwlite.callbacks import Listener
from vwlite.core.errors import UsageError
from vwlite.metrics.diagnostics import advice
from vwlite.model.model import Model
from vwlite.options.arguments import parse_arguments
from vwlite.options.config import DAEMON, OPTIONS, Config
from vwlite.options.resolve import is_set
from vwlite.readers.formats import format_of
from vwlite.training.job import run_job
from vwlite.training.line_options import (
    NEVER_FOR_LINES,
    check_takes_lines,
    options_under,
    refuse_options,
    start_model_for_lines,
)
from vwlite.training.line_session import LineSession
from vwlite.training.resident import restored
from vwlite.training.trainer import Trainee

FRONT_END = "Workspace"
# Those per-run options that shape the calls, and name no file.
CALL_OPTIONS = (
    *("testonly", "probabilities", "scores", "threads", "skip_bad_lines"),
    *("predict_only_model", "vw_text"),
)
_SAVING_OPTIONS = ("final_regressor", "readable_model", "export_vw", "allow_save_paths")
_REFUSED = (*NEVER_FOR_LINES, "confidence", *set(options_under(DAEMON)) - {"no_daemon"})
_LONG_NAMES = {option.short: name for name, option in OPTIONS.items() if option.short}


def given_options(text: str, words: Sequence[str], keywords: Mapping[str, Any]) -> dict[str, Any]:
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = lexer.escape = ""  # a backslash is for options to read, as in -q \x20a
    try:
        split = list(lexer)
    except ValueError:
        raise UsageError(f"a quotation mark is not closed in {text!r}") from None
    given = parse_arguments([*_as_flags(keywords), *split, *map(str, words)])
    for name in given.keys() & {"help", "version"}:
        raise UsageError(f"--{name} does not work with {FRONT_END}")
    refuse_options(given, _REFUSED, FRONT_END)
    return given


def _as_flags(keywords: Mapping[str, Any]) -> Iterator[str]:
    for keyword, values in keywords.items():
        name = _LONG_NAMES.get(keyword, keyword)
        takes_value = name in OPTIONS and OPTIONS[name].type is not bool
        for value in values if isinstance(values, list | tuple) else [values]:
            if value is True and not takes_value:
                yield f"--{name}"
            elif value is not None and value is not False:
                yield f"--{name}={os.fsdecode(value) if isinstance(value, bytes) else value}"


def reads_files(given: Mapping[str, Any]) -> bool:
    return "data" in given or "cache_file" in given


def open_session(given: Mapping[str, Any]) -> LineSession:
    """With -d, the command's whole job is done first."""
    if not reads_files(given):
        return session_of(start_model_for_lines(given, Listener(), FRONT_END))
    trainee = run_job(given, listener := _JobListener()).trainee
    for warning in advice(trainee):
        listener.warn(warning)
    options = options_set(trainee.config, (*CALL_OPTIONS, *_SAVING_OPTIONS))
    return session_of(restored(trainee.snapshot(), options), trainee.tally.state)


def session_of(model: Model, tally: dict[str, Any] | None = None) -> LineSession:
    trainee = Trainee(model, Listener())
    if not model.config.writes_metrics:  # nobody would see them
        trainee.observers.remove(trainee.metrics)
    if tally:
        trainee.tally.state = tally
    return LineSession(trainee, Listener())


def options_set(config: Config, names: Sequence[str]) -> dict[str, Any]:
    return {name: getattr(config, name) for name in names if is_set(config, name)}


class _JobListener(Listener):
    def started(self, config: Config, sources: Sequence[str]) -> None:
        for path in config.data:
            if (found := format_of(config, path)) != "vw_text":
                raise UsageError(
                    f"{FRONT_END} takes VW text, and {path} is taken for {found}; "
                    "use the command or vwlite.sklearn, or give --vw_text"
                )
        check_takes_lines(config, FRONT_END)
