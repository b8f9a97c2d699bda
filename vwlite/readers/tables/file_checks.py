"""Checking each of a run's files against the schema, before any is learned."""

from collections.abc import Iterator

from vwlite.callbacks import Callbacks, list_names
from vwlite.options.columns import schema_of
from vwlite.options.config import Config
from vwlite.readers.formats import paths_of
from vwlite.readers.replay import Replays
from vwlite.readers.streams import is_rereadable
from vwlite.readers.tables.binding import bound_names, distinct_names, kept_positions
from vwlite.readers.tables.reader import open_table
from vwlite.readers.tables.schema_warnings import table_warnings
from vwlite.readers.tables.table import Table


def check_files(config: Config, callbacks: Callbacks, replays: Replays, keeps_all: bool) -> None:
    """Fail now on a file that does not fit, and not when those before it have been learned.
    `keeps_all` says that --with_columns was `all`, before it became the first file's columns."""
    warnings: dict[str, str] = {}  # one warning will do for many files that are alike
    paths = paths_of(config)
    for path in filter(is_rereadable, paths):
        # A file's own partitions are all that its check needs to know of its dataset.
        dataset = [path] if is_dataset(config, paths) else []
        with open_table(config, path, replays.preview, dataset) as table:
            if table.width:
                found = table_warnings(config, table, learns=not config.testonly)
                kept = kept_positions(config, table)
                if keeps_all:
                    found += _warnings_about_unkept(config, table, kept)
                if table.layout and not (table.layout.quotes or config.bare_quotes):
                    found.append(
                        f"{table.name} has quotes as ordinary characters; if the model's other "
                        "tables do too, train with --bare_quotes, so that all are read alike"
                    )
                for warning in found:
                    warnings.setdefault(warning.removeprefix(table.name), warning)
            if table.layout and (count := table.layout.title_lines):
                callbacks.notice(f"{path}: passing over {count} line(s) above the header")
    for warning in warnings.values():
        callbacks.warn(warning)


def _warnings_about_unkept(config: Config, table: Table, kept: list[int]) -> Iterator[str]:
    if unkept := sorted(set(range(table.width)).difference(kept)):
        names = distinct_names(bound_names(schema_of(config), table))
        others = [names[at] for at in unkept]
        yield (
            f"{table.name} also has {list_names(others)}, which --with_columns all leaves out, "
            "since it keeps the first file's columns; to keep more, score such files on their own"
        )


def is_dataset(config: Config, paths: list[str]) -> bool:
    """Return whether the input is more than one file named on its own."""
    return len(paths) > 1 or tuple(paths) != config.data
