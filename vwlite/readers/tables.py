"""Files of tables as a run's input: settling their schema, once, and then reading them."""

import io
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Any

from vwlite.core.columns import ROLES, Column, column_name, schema_of
from vwlite.core.config import Config
from vwlite.core.errors import DataError, UsageError
from vwlite.readers.binding import batch_loaders, bind, list_names, names_of
from vwlite.readers.blocks import Block
from vwlite.readers.cells import Cells
from vwlite.readers.csv_table import CsvTable
from vwlite.readers.formats import Voice, format_of, paths_of
from vwlite.readers.label_words import all_labels, are_words, collect_words, first_labels, two_words
from vwlite.readers.replay import open_to_look, open_to_read
from vwlite.readers.schema import infer_schema
from vwlite.readers.streams import decompressed, display_name, is_compressed, is_rereadable
from vwlite.readers.table import Table, require_pyarrow

TABLE_SETTINGS = (
    *("hash", "hash_seed", "redefine", "wants_names", "columns", "label_names", "label_words"),
    *("header", "csv_header", "csv_separator", "decimal_comma"),
)


class TableReader:
    """A Reader of tables under a settled schema. Only each file's own layout is left to find."""

    def __init__(self, config: Config) -> None:
        self.names = [display_name(path) for path in paths_of(config)]
        self.settings: dict[str, Any] = {name: getattr(config, name) for name in TABLE_SETTINGS}
        self._config = config

    def blocks(self) -> Iterator[Block]:
        for source, path in enumerate(paths_of(self._config)):
            with _opened(self._config, path, open_to_read) as table:
                for load in batch_loaders(self._config, table):
                    yield Block(load, source)


def settle_schema(config: Config, voice: Voice) -> dict[str, Any]:
    """The options that the input decides, as plain data."""
    found: dict[str, Any] = {}
    if not config.columns:
        found = _first_schema(config, voice)
    elif config.oaa and 0 < len(config.label_words) < config.oaa and not config.testonly:
        with closing(_labels(config)) as labels:  # type: ignore[type-var]
            found["label_words"] = tuple(collect_words(config.label_words, labels, config.oaa))
    config = replace(config, **found)
    for path in filter(is_rereadable, paths_of(config)):
        with _opened(config, path, open_to_look) as table:
            if table.width:
                bind(config, table)  # fails now, and not when the files before it have been learned
            if table.title_lines:
                voice.notice(f"{path}: passing over {table.title_lines} line(s) above the header")
    for line in _description(config):
        voice.notice(line)
    return found


def _first_schema(config: Config, voice: Voice) -> dict[str, Any]:
    with _opened(config, paths_of(config)[0], open_to_look) as table:
        if not table.width:
            raise DataError(f"there is no table to learn from: {table.name} is empty")
        doubts: list[str] = []
        schema = infer_schema(config, table, doubts.append)
        config = replace(config, columns=tuple(map(str, schema)))
        first = first_labels(config, table)
        _check_label(config, table, schema, first)
    for doubt in doubts:
        voice.warn(doubt)
    found: dict[str, Any] = {"columns": config.columns}
    if first is None or config.named_labels:
        return found
    if not config.label_words and are_words(config, first):
        with closing(_labels(config)) as labels:  # type: ignore[type-var]
            found["label_words"] = tuple(
                collect_words((), labels, config.oaa)
                if config.oaa
                else two_words(config, first, labels)
            )
    has_two_words = not config.oaa and (config.label_words or "label_words" in found)
    if has_two_words and "loss_function" not in config.decided and not config.pegasos:
        found["loss_function"] = "logistic"
    return found


def _check_label(config: Config, table: Table, schema: list[Column], first: Cells | None) -> None:
    if first is None:
        if config.testonly:
            return
        raise UsageError(
            f"say which column to predict, with --label; {table.name} has "
            + list_names(names_of(table))
        )
    [name] = [column.name for column in schema if column.role == "label"]
    is_numbered = names_of(table) in (
        [str(at + start) for at in range(table.width)] for start in (0, 1)
    )
    if table.header is None or table.stores_numbers(0) is not None or is_numbered:
        return
    words = first.categories() if are_words(config, first) else []
    if not name.strip("+-.,0123456789") or (
        name in map(column_name, words) and column_name(config.label) != name
    ):
        raise DataError(
            f"the first row of {table.name} looks like data, with the label {name}; "
            "give --no_header, or name the column in the file"
        )


def _labels(config: Config) -> Iterator[Cells]:
    for path in paths_of(config):
        with _opened(config, path, open_to_look) as table:
            yield from all_labels(config, table)


def _description(config: Config) -> Iterator[str]:
    schema = schema_of(config)
    for role in ROLES:
        if names := [column.name or "(unnamed)" for column in schema if column.role == role]:
            more = len(names) - 100
            yield f"{role} = {', '.join(names[:100])}" + f" and {more} more" * (more > 0)
    if config.label_words and config.oaa:
        yield f"classes = {list_names(list(config.label_words))}"
    elif config.label_words:
        yield "positive label = {1!r} (negative: {0!r})".format(*config.label_words)


@contextmanager
def _opened(config: Config, path: str, opener: Callable[[str], Any]) -> Iterator[Table]:
    require_pyarrow()
    name = display_name(path)
    compressed = config.compressed or is_compressed(path)
    is_parquet = format_of(config, path) == "parquet"
    if is_parquet and (compressed or not is_rereadable(path)):
        raise UsageError(f"Parquet is read from its end, so {name} must be a file, uncompressed")
    with opener(path) as file:
        if is_parquet:
            from vwlite.readers.arrow import parquet_table

            yield parquet_table(name, file)
        else:
            yield CsvTable(config, name, _unpacked(name, file) if compressed else io.BufferedReader(file))


def _unpacked(name: str, file: Any) -> Any:
    try:
        return decompressed(file)
    except MemoryError:
        raise
    except Exception as error:  # each decompressor has error types of its own
        raise DataError(f"{name} is truncated or damaged ({error})") from error
