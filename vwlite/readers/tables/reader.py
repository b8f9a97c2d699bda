"""Files of tables as a run's input."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from vwlite.core.config import Config
from vwlite.core.errors import DataError, UsageError
from vwlite.readers.blocks import Block
from vwlite.readers.formats import LAYOUT_SETTINGS, format_of, paths_of
from vwlite.readers.streams import decompressed, display_name, is_compressed, is_rereadable
from vwlite.readers.tables.binding import batch_loaders
from vwlite.readers.tables.csv_table import CsvTable
from vwlite.readers.tables.replay import open_to_read
from vwlite.readers.tables.table import Table, require_pyarrow

TABLE_SETTINGS = ("hash", "hash_seed", "redefine", "wants_names", "label_names", *LAYOUT_SETTINGS)


class TableReader:
    """A Reader of tables under a settled schema. Only each file's own layout is left to find."""

    def __init__(self, config: Config) -> None:
        self.names = [display_name(path) for path in paths_of(config)]
        self.settings: dict[str, Any] = {name: getattr(config, name) for name in TABLE_SETTINGS}
        self._config = config

    def blocks(self) -> Iterator[Block]:
        for source, path in enumerate(paths_of(self._config)):
            with open_table(self._config, path, open_to_read) as table:
                for load in batch_loaders(self._config, table):
                    yield Block(load, source)


@contextmanager
def open_table(config: Config, path: str, opener: Callable[[str], Any]) -> Iterator[Table]:
    require_pyarrow()
    name = display_name(path)
    compressed = config.compressed or is_compressed(path)
    is_parquet = format_of(config, path) == "parquet"
    if is_parquet and (compressed or not is_rereadable(path)):
        raise UsageError(f"Parquet is read from its end, so {name} must be a file, uncompressed")
    with opener(path) as file:
        if is_parquet:
            from vwlite.readers.tables.arrow import parquet_table

            yield parquet_table(name, file)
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
