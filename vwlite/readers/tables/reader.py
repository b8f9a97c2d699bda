"""Reading files of tables as a run's input."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from vwlite.callbacks import Callbacks
from vwlite.core.errors import UsageError
from vwlite.core.extras import require_extra
from vwlite.options.config import OPTIONS, Config
from vwlite.readers import streams
from vwlite.readers.blocks import Block, Reader
from vwlite.readers.datasets import partitions_of
from vwlite.readers.formats import LAYOUT_SETTINGS, common_settings, format_of
from vwlite.readers.replay import Replays
from vwlite.readers.tables.binding import batch_loaders
from vwlite.readers.tables.schema_warnings import table_warnings
from vwlite.readers.tables.table import Table
from vwlite.registry import load

CACHED_SETTINGS = ("hash", "hash_seed", "redefine", "label_names", "with_columns", *LAYOUT_SETTINGS)
KEPT_FORM = 3  # of `core/kept_cells.pxd`, so that a cache with any other is rebuilt


class TableReader(Reader):
    """Reads tables under a resolved schema. Only each file's own layout is left to find."""

    def __init__(
        self, config: Config, paths: list[str], callbacks: Callbacks | None, replays: Replays
    ) -> None:
        self._config, self._paths = config, paths
        self._callbacks, self._replays = callbacks, replays
        self.names = list(map(streams.display_name, paths))
        self.settings = {
            name: getattr(config, name)
            for name in CACHED_SETTINGS
            if getattr(config, name) or not (name in OPTIONS and OPTIONS[name].stored_if_set)
        } | common_settings(config)
        if config.with_columns:
            self.settings["kept_form"] = KEPT_FORM

    def blocks(self) -> Iterator[Block]:
        config, callbacks = self._config, self._callbacks
        for source, path in enumerate(self._paths):
            with open_table(config, path, self._replays.open) as table:
                # Files are checked before the run starts, but a stream is not waited for.
                if callbacks and table.width and not streams.is_rereadable(path):
                    for warning in table_warnings(config, table, learns=not config.testonly):
                        callbacks.warn(warning)
                table.warn = callbacks.warn if callbacks else None
                if table.layout and len(self._paths) == 1:
                    self.layout = table.layout._asdict()
                for load_batch in batch_loaders(config, table):
                    yield Block(load_batch, source)


@contextmanager
def open_table(
    config: Config, path: str, opener: Callable[[str], io.RawIOBase], dataset: Sequence[str] = ()
) -> Iterator[Table]:
    """Open a file. `dataset` is the files that decide the roles of its partition columns."""
    name, spec = streams.display_name(path), format_of(config, path)
    if spec.extra:
        require_extra(spec.extra)
    compressed = config.compressed or streams.is_compressed(path)
    if not spec.can_stream and (compressed or not streams.is_rereadable(path)):
        raise UsageError(
            f"{spec.name.title()} is read from its end, so {name} must be a file, uncompressed"
        )
    partitions = partitions_of(path, dataset) if spec.has_partitions else []
    with opener(path) as file:
        stream: streams.ByteStream = file
        if spec.can_stream:
            with streams.reporting_damage(name):
                stream = streams.decompressed(file) if compressed else io.BufferedReader(file)
                stream = streams.as_utf8(stream, config.encoding)
        table = load(spec.parser)(config, name, stream, partitions)
        table.set_missing(config)
        yield table


def preview_first_table(
    config: Config, paths: list[str], replays: Replays, dataset: Sequence[str] = ()
) -> AbstractContextManager[Table]:
    """Open the first file that has rows, since the parts of a job's output are often empty. If none
    has any, open the first with a header."""
    return open_table(config, _first_with_rows(config, paths, replays), replays.preview, dataset)


def _first_with_rows(config: Config, paths: list[str], replays: Replays) -> str:
    with_header = []
    for path in paths if len(paths) > 1 else ():
        with open_table(config, path, replays.preview) as table:
            if table.width:
                if any(len(load_chunk().lines) for load_chunk in table.chunks({})):
                    return path
                with_header.append(path)
    return (with_header or paths)[0]
