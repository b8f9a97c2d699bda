"""Which reader a run's input calls for, and what must be settled about the input first."""

from collections.abc import Mapping
from typing import Any

from vwlite.callbacks import Callbacks
from vwlite.core.errors import UsageError
from vwlite.options.config import Config
from vwlite.options.resolve import resolve_config
from vwlite.readers.blocks import Reader
from vwlite.readers.cache import settings_in
from vwlite.readers.formats import (
    LAYOUT_SETTINGS,
    input_kind,
    paths_of,
    table_options_given,
    takes_logistic_for_two_words,
)
from vwlite.readers.streams import check_readable, standard_input_has_data
from vwlite.readers.text.line_blocks import LineReader
from vwlite.readers.text.parser import TextParser

# The other readers are imported where they are needed, so that VW text waits for none of them.


def with_schema(
    given: Mapping[str, Any],
    stored: Mapping[str, Any] | None,
    callbacks: Callbacks,
    stream_layout: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """The options given, and those that a table decides: `columns`, `label_words` and the loss.
    They are plain data, and nothing that is settled from them infers anything again."""
    given = dict(given)
    if given.get("csv_no_file_header"):
        given["header"] = False
    config = resolve_config(given, stored)
    if cached := _cached_schema(config):
        return given | cached
    named = table_options_given(config)
    kind = input_kind(config)
    if config.affix and kind != "vw_text":
        raise UsageError("--affix works only with VW text")
    if kind != "table":
        if named := [name for name in named if name != "columns"]:
            flag = "no_header" if named[0] == "header" else named[0]
            raise UsageError(f"--{flag} is for tables; if the input is one, give --csv")
        return given
    if "columns" in named:
        return given
    if config.columns and not (config.data or config.csv or named):
        return given  # the model is a table's, but this job may have no input to look at
    if not config.columns and "columns" in (stored or {}):
        raise UsageError("the model was not trained on a table; give it VW text or libsvm")
    for path in paths_of(config):
        check_readable(path)
    from vwlite.readers.tables.resolve import resolve_schema

    return given | resolve_schema(config.replace(stream_layout=stream_layout), callbacks)


def _cached_schema(config: Config) -> dict[str, Any]:
    """What a table once decided, where its cache is all the input that a new model has."""
    if not config.cache_file or config.data or config.columns or config.kill_cache:
        return {}
    settings = settings_in(config.cache_file)
    if "columns" not in settings or (not config.no_stdin and standard_input_has_data()):
        return {}
    found = {name: settings[name] for name in LAYOUT_SETTINGS if name in settings}
    if found.get("label_words") and takes_logistic_for_two_words(config):
        found["loss_function"] = "logistic"
    return {name: value for name, value in found.items() if name not in config.given}


def schema_options(config: Config) -> dict[str, Any]:
    """What `with_schema` added, to give to further models that are to read the same input."""
    names = ("columns", "label_words", "loss_function", "header", "categories_by_value")
    decided = config.given | {"columns"} if config.columns else set()
    return {name: getattr(config, name) for name in names if name in decided}


def open_reader(config: Config, callbacks: Callbacks | None = None) -> Reader:
    """Open the input. `callbacks` hears of what a stream shows only once it is read."""
    paths = paths_of(config)
    for path in paths:
        check_readable(path)
    kind = input_kind(config)
    if kind == "table":
        if not config.columns:
            raise UsageError(f"{paths[0]} is a table, but the model is not trained on one")
        from vwlite.readers.tables.reader import TableReader

        return TableReader(config, callbacks)
    if kind == "libsvm":
        from vwlite.readers.text.libsvm import LibsvmParser

        return LineReader(config, paths, LibsvmParser(config))
    return LineReader(config, paths, TextParser(config))
