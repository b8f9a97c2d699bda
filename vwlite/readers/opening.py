"""Opening a run's input, and resolving the options that depend on what it holds."""

from vwlite.callbacks import Callbacks
from vwlite.core.errors import UsageError
from vwlite.core.typing import Any
from vwlite.options.columns import joined_names, kept_from_schema, kept_names
from vwlite.options.config import OPTIONS, Config, Options
from vwlite.options.resolve import resolve_config
from vwlite.readers import formats
from vwlite.readers.blocks import Reader
from vwlite.readers.replay import Replays
from vwlite.readers.streams import check_readable, standard_input_has_data
from vwlite.readers.text.line_blocks import LineReader, first_lines
from vwlite.registry.readers import LIBSVM, VW_TEXT, ReaderSpec

# The code for tables and caches is imported where it is needed, so that text does not wait for it.


def with_schema(
    given: Options,
    stored: Options | None,
    callbacks: Callbacks,
    stream_layout: dict[str, Any] | None = None,
    replays: Replays | None = None,
    reads_input: bool = True,
) -> dict[str, Any]:
    """Return the options given, with those that a table decides: its columns, label words and
    loss. They are plain data, so passing them in again infers nothing anew.

    If the table may come through a pipe, pass the same `replays` to `open_reader`. A front end
    that is handed its rows has no input to read."""
    given = dict(given)
    config = resolve_config(given, stored)
    if replays and (flag := _unnamed_format(config, replays)):
        given[flag] = True
        config = resolve_config(given, stored)
    if cached := _cached_schema(config):
        return given | cached
    paths = formats.paths_of(config)
    spec = formats.common_format(config, paths)
    formats.check_suits(config, spec)
    if not spec.is_table:
        return given | _line_options(config, spec, is_new=stored is None)
    is_named = "columns" in formats.table_options_given(config)
    if "action_rows" not in given and (actions := _new_actions(config, stored, callbacks)):
        given |= actions
        config = resolve_config(given, stored)
    is_known = is_named or (
        config.columns and not (reads_input and _asks_for_preview(config, spec))
    )
    if is_known and config.with_columns and not reads_input:
        return given | {"with_columns": (joined_names(kept_from_schema(config)),)}
    if is_known and not (replays and config.with_columns):
        return given
    if not config.columns and "columns" in (stored or {}):
        raise UsageError("the model was not trained on a table; give it VW text or libsvm")
    if not reads_input:
        raise UsageError("rows by column name need a table's model, or its --label")
    check_readable(*paths)
    from vwlite.readers.tables.resolve import resolve_schema

    config = config.replace(stream_layout=stream_layout)
    return given | resolve_schema(config, callbacks, replays or Replays())


def _new_actions(config: Config, stored: Options | None, callbacks: Callbacks) -> Options:
    """Return the actions that the options give a bandit in place of those that it has."""
    old = tuple((stored or {}).get("action_words", ()))
    has_table = config.action_table and config.columns
    if not (has_table or (config.action_rows and config.action_words != old)):
        return {}
    from vwlite.readers.tables.actions import listed_actions, replaced_actions

    return replaced_actions(config, callbacks) if has_table else listed_actions(config)


def _line_options(config: Config, spec: ReaderSpec, is_new: bool) -> dict[str, Any]:
    """Return what a new model keeps of a format of lines, and refuse the options of tables."""
    for name in formats.table_options_given(config):
        if name not in ("columns", "positive"):
            flag = "no_header" if name == "header" else name
            raise UsageError(f"--{flag} is for tables; if the input is one, give --csv")
    if set(kept_names(config)) - {"tag"}:
        raise UsageError("the input is no table, so --with_columns takes only `tag`")
    is_kept = is_new and spec.name in OPTIONS["line_format"].choices
    return {"line_format": spec.name} if is_kept else {}


def _asks_for_preview(config: Config, spec: ReaderSpec) -> bool:
    """Return whether a model that has its columns looks at the input before it starts. It does not
    wait for a pipe, unless some option is about what the pipe holds."""
    wants_classes = config.task.class_option in config.given and not config.cache_file
    is_flagged = formats.flagged_format(config) and spec.can_stream
    return bool(config.data or formats.table_options_given(config) or is_flagged or wants_classes)


def _unnamed_format(config: Config, replays: Replays) -> str | None:
    """Return the flag for input that has neither flag nor suffix, if its start must decide.

    A model of libsvm takes VW text too, and --positive alone may be meant for a table's `_label`.
    """
    may_be_libsvm = config.line_format == LIBSVM.name
    may_be_text = formats.table_options_given(config) == ["positive"] and not config.columns
    if not (may_be_libsvm or may_be_text) or formats.flagged_format(config):
        return None
    paths = formats.paths_of(config)
    if formats.format_by_name(paths[0]):
        return None
    start = first_lines(config, replays, paths)
    if may_be_libsvm:
        return None if b"|" in start else LIBSVM.name
    return None if b"_label" in start.lower() else VW_TEXT.name


def _cached_schema(config: Config) -> dict[str, Any]:
    """Return the options that a table's cache recorded, if it is a new model's only input."""
    if not config.cache_file or config.data or config.columns or config.kill_cache:
        return {}
    from vwlite.readers.cache import read_settings

    settings = read_settings(config.cache_file)
    if "columns" not in settings or (not config.no_stdin and standard_input_has_data()):
        return {}
    if "action_words" in settings:
        raise UsageError("a log's cache does not hold its actions; give the log with -d")
    found = {name: settings[name] for name in formats.LAYOUT_SETTINGS if name in settings}
    if found.get("label_words") and formats.takes_logistic_for_two_words(config):
        found["loss_function"] = "logistic"
    return {name: value for name, value in found.items() if name not in config.given}


def schema_options(config: Config) -> dict[str, Any]:
    """Return what `with_schema` added, for further models that read the same input."""
    names = (
        *formats.LAYOUT_SETTINGS,
        "loss_function",
        "action_columns",
        "action_rows",
        "quadratic",
    )
    decided = config.given | {"columns"} if config.columns else set()
    return {name: getattr(config, name) for name in names if name in decided}


def open_reader(
    config: Config, callbacks: Callbacks | None = None, replays: Replays | None = None
) -> Reader:
    """Open the input. `callbacks` gets the warnings that a stream raises only once it is read."""
    paths = formats.paths_of(config)
    check_readable(*paths)
    spec = formats.common_format(config, paths)
    if not spec.is_table:
        return LineReader(config, paths, spec, (replays or Replays()).open, callbacks)
    if not config.columns:
        raise UsageError(f"{paths[0]} is a table, but the model is not trained on one")
    from vwlite.readers.tables.reader import TableReader

    return TableReader(config, paths, callbacks, replays or Replays())
