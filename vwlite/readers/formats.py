"""Finding a run's input files and their format."""

import os

from vwlite.core.errors import UsageError
from vwlite.options.columns import ROLES
from vwlite.options.config import STORED_CONVENTIONS, Config
from vwlite.readers.datasets import has_parquet_suffix
from vwlite.readers.patterns import files_named
from vwlite.readers.streams import STANDARD_INPUT, is_compressed
from vwlite.registry.readers import (
    CSV,
    FASTTEXT,
    PARQUET,
    READERS,
    VW_TEXT,
    WITH_EVENTS,
    WITHOUT_COLUMNS,
    ReaderSpec,
)

TABLE_OPTIONS = (
    *(*ROLES, "positive", "columns", "categories_by_value", "value_columns", "bare_quotes"),
    *("header", "csv_no_file_header", "csv_header", "csv_separator", "decimal_comma"),
    *(*STORED_CONVENTIONS, "missing", "time_zone"),
)
LAYOUT_SETTINGS = (  # how a table's cells become a row, which its cache records
    *("columns", "label_words", "tag", "header", "csv_header", "csv_separator", "decimal_comma"),
    *("categories_by_value", "value_columns", "bare_quotes", *STORED_CONVENTIONS),
    *("missing", "mark_missing", "action_words", "reward", "propensity"),
)


def common_settings(config: Config) -> dict[str, object]:
    """Return those settings that shape the batches of any format, as a cache records them."""
    reader = config.task.labels.reader.rpartition(":")[2]
    labels = reader and f"{reader} {config.classes} {config.class_indexing}"
    rare = {name: getattr(config, name) for name in ("encoding", "chain_hash", "mark_missing")}
    rare["labels"] = labels
    return {"wants_names": config.reads_names} | {name: each for name, each in rare.items() if each}


def paths_of(config: Config) -> list[str]:
    """Return the files of the input, with a dataset's in the place of its folder."""
    return files_named(config.data or [STANDARD_INPUT], config)


def table_options_given(config: Config) -> list[str]:
    return [name for name in TABLE_OPTIONS if name in config.given and config.is_set(name)]


def takes_logistic_for_two_words(config: Config) -> bool:
    is_decided = config.rule.default_loss or "loss_function" in config.decided
    return not (is_decided or config.task.labels.has_classes)


def flagged_format(config: Config) -> ReaderSpec | None:
    return next((spec for name, spec in READERS.items() if getattr(config, name)), None)


def line_format(config: Config) -> ReaderSpec:
    """Return the format of the lines that are handed to the daemon or a Workspace."""
    default = FASTTEXT if config.line_format == FASTTEXT.name else VW_TEXT
    return _variant(config, flagged_format(config) or default)


def format_of(config: Config, path: str) -> ReaderSpec:
    """Return the format that a flag names, or else the file's suffix. Without either, it is CSV
    if the options or the model are a table's, and VW text otherwise."""
    default = CSV if config.columns or table_options_given(config) else line_format(config)
    return _variant(config, flagged_format(config) or format_by_name(path) or default)


def _variant(config: Config, spec: ReaderSpec) -> ReaderSpec:
    has_roles = config.columns or set(table_options_given(config)) - {"positive"}
    if not (has_roles or config.is_action_table):
        spec = WITHOUT_COLUMNS.get(spec, spec)
    return WITH_EVENTS.get(spec, spec) if config.task.is_multiline else spec


def check_suits(config: Config, spec: ReaderSpec) -> None:
    """Refuse a format that cannot give what the options or the task need."""
    task, flag = config.task, f"--{config.task_option}"
    if config.affix and not spec.takes_affix:
        raise UsageError("--affix works only with VW text")
    if config.redefine and not spec.takes_redefine:
        raise UsageError("--redefine does not work with VW's JSON")
    if task.labels.reader and not (task.labels.has_several or spec.takes_costs):
        raise UsageError(f"{flag} does not work with --{spec.name}, whose labels have no costs")
    if config.action and not spec.is_table:
        raise UsageError("the model's log was a table, so give it a table's rows")
    if task.is_multiline and spec.is_table and not config.action:
        remedy = "give --action" if task.labels.is_logged else "give it VW text or VW's JSON"
        raise UsageError(f"{flag} takes no plain table; {remedy}")


def format_by_name(path: str) -> ReaderSpec | None:
    plain = os.path.splitext(path)[0] if is_compressed(path) else path
    suffix = os.path.splitext(plain)[1].lower()
    if not suffix and any(map(has_parquet_suffix, path.split(os.sep)[:-1])):
        return PARQUET  # a part of a dataset, as Hive names them
    return next((spec for spec in READERS.values() if suffix in spec.suffixes), None)


def common_format(config: Config, paths: list[str]) -> ReaderSpec:
    """Return the first file's format. Refuse a mix of formats, unless all are tables."""
    specs = {path: format_of(config, path) for path in paths}
    examples = {spec.is_table or spec: path for path, spec in specs.items()}
    if len(examples) > 1:
        first, second, *_ = examples.values()
        raise UsageError(
            f"{first} and {second} are in different formats by their names; read them in "
            "separate runs, or give --csv, --libsvm or --vw_text if they are alike"
        )
    return specs[paths[0]]
