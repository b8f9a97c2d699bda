"""Which format a run's input is in."""

import os

from vwlite.core.errors import UsageError
from vwlite.options.columns import ROLES
from vwlite.options.config import Config
from vwlite.readers.datasets import PARQUET_SUFFIXES, has_parquet_suffix
from vwlite.readers.patterns import files_named
from vwlite.readers.streams import STANDARD_INPUT, is_compressed

TABLE_FORMATS = ("csv", "parquet")
FORMATS = (*TABLE_FORMATS, "libsvm", "vw_text")  # each is also the flag that names it
SUFFIXES = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), "csv"),
    **dict.fromkeys(PARQUET_SUFFIXES, "parquet"),
    **dict.fromkeys((".libsvm", ".svm", ".svmlight"), "libsvm"),
    ".vw": "vw_text",
}
TABLE_OPTIONS = (
    *(*ROLES, "positive", "columns", "categories_by_value"),
    *("header", "csv_no_file_header", "csv_header", "csv_separator", "decimal_comma"),
)
LAYOUT_SETTINGS = (  # how a table's cells become a row, which its cache records
    *("columns", "label_words", "tag", "header", "csv_header", "csv_separator", "decimal_comma"),
    "categories_by_value",
)


def paths_of(config: Config) -> list[str]:
    """Return the files of the input, with a dataset's in the place of its folder."""
    return files_named(config.data or [STANDARD_INPUT], vars(config))


def table_options_given(config: Config) -> list[str]:
    return [
        name
        for name in TABLE_OPTIONS
        if name in config.given and getattr(config, name) != getattr(Config, name)
    ]


def takes_logistic_for_two_words(config: Config) -> bool:
    return not (
        config.task.labels.has_classes
        or config.rule.default_loss
        or "loss_function" in config.decided
    )


def format_of(config: Config, path: str) -> str:
    """By a flag, else by the suffix, else CSV wherever the options or the model are a table's."""
    for name in FORMATS:
        if getattr(config, name):
            return name
    plain = os.path.splitext(path)[0] if is_compressed(path) else path
    unnamed = "csv" if config.columns or table_options_given(config) else "vw_text"
    suffix = os.path.splitext(plain)[1].lower()
    if not suffix and any(map(has_parquet_suffix, path.split(os.sep)[:-1])):
        return "parquet"  # a part of a dataset, as Hive names them
    return SUFFIXES.get(suffix, unnamed)


def input_kind(config: Config) -> str:
    """`table`, `libsvm` or `vw_text`."""
    kinds = {}
    for path in paths_of(config):
        found = format_of(config, path)
        kinds["table" if found in TABLE_FORMATS else found] = path
    if len(kinds) > 1:
        first, second, *_ = kinds.values()
        raise UsageError(
            f"{first} and {second} are in different formats by their names; read them in "
            "separate runs, or give --csv, --libsvm or --vw_text if they are alike"
        )
    return next(iter(kinds))
