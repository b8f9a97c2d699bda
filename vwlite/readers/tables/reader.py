"""Files of tables as a run's input."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from vwlite.callbacks import Callbacks
from vwlite.core.errors import DataError, UsageError
from vwlite.options.config import OPTIONS, Config
from vwlite.readers.blocks import Block
from vwlite.readers.datasets import partitions_of
from vwlite.readers.formats import LAYOUT_SETTINGS, format_of, paths_of
from vwlite.readers.replay import open_to_read
from vwlite.readers.streams import decompressed, display_name, is_compressed, is_rereadable
from vwlite.readers.tables.binding import batch_loaders
from vwlite.readers.tables.csv_table import CsvTable
from vwlite.readers.tables.schema_warnings import warnings_about_new_columns
from vwlite.readers.tables.table import Table, require_pyarrow

TABLE_SETTINGS = ("hash", "hash_seed", "redefine", "wants_names", "label_names", *LAYOUT_SETTINGS)


class TableReader:
    """A Reader of tables under a settled schema. Only each file's own layout is left to find."""

    def __init__(self, config: Config, callbacks: Callbacks | None) -> None:
        self._paths = paths_of(config)
        self.names = list(map(display_name, self._paths))
        self.settings: dict[str, Any] = {
            name: getattr(config, name)
            for name in TABLE_SETTINGS
            if getattr(config, name) or not (name in OPTIONS and OPTIONS[name].stored_if_set)
        }
        self.layout: dict[str, Any] | None = None
        self._config, self._callbacks = config, callbacks

    def blocks(self) -> Iterator[Block]:
        for source, path in enumerate(self._paths):
            with open_table(self._config, path, open_to_read) as table:
                if table.width and not is_rereadable(path):
                    self._check_stream(table)
                if isinstance(table, CsvTable) and len(self._paths) == 1:
                    self.layout = asdict(table.layout)
                for load in batch_loaders(self._config, table):
                    yield Block(load, source)

    def _check_stream(self, table: Table) -> None:
        """Warn of new columns. Files are checked before the run, but a stream is not waited for."""
        if self._callbacks and not self._config.testonly:
            for warning in warnings_about_new_columns(self._config, table):
                self._callbacks.warn(warning)


@contextmanager
def open_table(
    config: Config, path: str, opener: Callable[[str], Any], dataset: Sequence[str] = ()
) -> Iterator[Table]:
    """Open a file. `dataset` is the files that decide the roles of its partition columns."""
    require_pyarrow()
    name = display_name(path)
    compressed = config.compressed or is_compressed(path)
    is_parquet = format_of(config, path) == "parquet"
    if is_parquet and (compressed or not is_rereadable(path)):
        raise UsageError(f"Parquet is read from its end, so {name} must be a file, uncompressed")
    with opener(path) as file:
        if is_parquet:
            from vwlite.readers.tables.parquet import ParquetTable

            yield ParquetTable(name, file, partitions_of(path, dataset))
        else:
            yield CsvTable(
                config, name, _unpacked(name, file) if compressed else io.BufferedReader(file)
            )


def _unpacked(name: str, file: Any) -> Any:
    try:
        return decompressed(file)
    except MemoryError:
        raise
    except Exception as error:  # each decompressor has error types of its own
        raise DataError(f"{name} is truncated or damaged ({error})") from error
