"""Opening a run's input, and resolving the options that depend on what it holds."""

from vwlite.callbacks import Callbacks
from vwlite.core.errors import UsageError
from vwlite.core.typing import Any
from vwlite.options.config import Config, Options
from vwlite.options.resolve import resolve_config
from vwlite.readers import formats
from vwlite.readers.blocks import Reader
from vwlite.readers.replay import Replays
from vwlite.readers.streams import check_readable, standard_input_has_data
from vwlite.readers.text.line_blocks import LineReader

# The code for tables and caches is imported where it is needed, so that text does not wait for it.


def with_schema(
    given: Options,
    stored: Options | None,
    callbacks: Callbacks,
    stream_layout: dict[str, Any] | None = None,
    replays: Replays | None = None,
) -> dict[str, Any]:
    """Return the options given, with those that a table decides: its columns, label words and
    loss. They are plain data, so passing them in again infers nothing anew.

    If the table may come through a pipe, pass the same `replays` to `open_reader`."""
    given = dict(given)
    if given.get("csv_no_file_header"):
        given["header"] = False
    config = resolve_config(given, stored)
    if cached := _cached_schema(config):
        return given | cached
    named, paths = formats.table_options_given(config), formats.paths_of(config)
    spec = formats.common_format(config, paths)
    if config.affix and not spec.takes_affix:
        raise UsageError("--affix works only with VW text")
    if not spec.is_table:
        if named := [name for name in named if name != "columns"]:
            flag = "no_header" if named[0] == "header" else named[0]
            raise UsageError(f"--{flag} is for tables; if the input is one, give --csv")
        return given
    has_input = config.data or named or (formats.flagged_format(config) and spec.can_stream)
    if "columns" in named or (config.columns and not has_input):
        return given
    if not config.columns and "columns" in (stored or {}):
        raise UsageError("the model was not trained on a table; give it VW text or libsvm")
    check_readable(*paths)
    from vwlite.readers.tables.resolve import resolve_schema

    config = config.replace(stream_layout=stream_layout)
    return given | resolve_schema(config, callbacks, replays or Replays())


def _cached_schema(config: Config) -> dict[str, Any]:
    """Return the options that a table's cache recorded, if it is a new model's only input."""
    if not config.cache_file or config.data or config.columns or config.kill_cache:
        return {}
    from vwlite.readers.cache import read_settings

    settings = read_settings(config.cache_file)
    if "columns" not in settings or (not config.no_stdin and standard_input_has_data()):
        return {}
    found = {name: settings[name] for name in formats.LAYOUT_SETTINGS if name in settings}
    if found.get("label_words") and formats.takes_logistic_for_two_words(config):
        found["loss_function"] = "logistic"
    return {name: value for name, value in found.items() if name not in config.given}


def schema_options(config: Config) -> dict[str, Any]:
    """Return what `with_schema` added, for further models that read the same input."""
    names = (*formats.LAYOUT_SETTINGS, "loss_function")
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
        return LineReader(config, paths, spec)
    if not config.columns:
        raise UsageError(f"{paths[0]} is a table, but the model is not trained on one")
    from vwlite.readers.tables.reader import TableReader

    return TableReader(config, paths, callbacks, replays or Replays())
