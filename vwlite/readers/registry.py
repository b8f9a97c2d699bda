"""Which reader a run's input calls for."""

from vwlite.core.config import Config
from vwlite.readers.blocks import Reader
from vwlite.readers.line_blocks import LineReader
from vwlite.readers.streams import STANDARD_INPUT, check_readable
from vwlite.readers.text import TextParser


def open_reader(config: Config) -> Reader:
    paths = list(config.data or [STANDARD_INPUT])
    for path in paths:
        check_readable(path)
    return LineReader(config, paths, TextParser(config))
