"""How the input spells its columns' names, which a model stores in lower case."""

from vwlite.options.columns import column_name
from vwlite.options.config import Config
from vwlite.readers.formats import common_format, paths_of
from vwlite.readers.replay import Replays
from vwlite.readers.streams import can_read_again
from vwlite.readers.tables.reader import preview_first_table


def headings_by_name(config: Config) -> dict[str, str]:
    """Return the header of the input, if that is files of a table, less any `ns|name`."""
    paths = paths_of(config)
    if not (can_read_again(paths) and common_format(config, paths).is_table):
        return {}
    with preview_first_table(config, paths, Replays()) as table:
        return {column_name(each): each.strip() for each in table.header or () if "|" not in each}
