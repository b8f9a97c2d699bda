"""What the daemon's requests and replies look like."""

import json

from vwlite.callbacks import Callbacks
from vwlite.core.batch import Batch
from vwlite.core.buffer import Buffer
from vwlite.core.predictions import Predictions
from vwlite.formats.prediction_columns import prediction_columns
from vwlite.formats.prediction_lines import line_formatter
from vwlite.formats.tables.json_lines import json_lines
from vwlite.loader.bad_lines import BadLine
from vwlite.options.config import Config
from vwlite.readers.formats import line_format
from vwlite.readers.tables.named_rows import NamedRows
from vwlite.readers.text.framing import LineCutter
from vwlite.readers.text.line_blocks import build_parser


class TextDialect:
    """Takes lines as a file has them, and answers with the lines of -p."""

    def __init__(self, config: Config, callbacks: Callbacks) -> None:
        self._parser, self.cutter = build_parser(config, line_format(config), callbacks)
        self._formatter = line_formatter(config)

    def parse(self, lines: Buffer) -> Batch:
        return self._parser.parse(lines)

    def replies(self, predictions: Predictions, start: int, stop: int) -> Buffer:
        return self._formatter.format(predictions, start, stop)

    def error(self, message: str) -> bytes:
        return f"error: {message}\n".encode() + b"\n" * self._formatter.ends_in_blank_line

    def refusal(self, bad_line: BadLine) -> bytes:
        return self.error(f"column {bad_line.column}: {bad_line.problem}")


class JsonDialect:
    """Takes a table's rows as JSON objects, and answers with the rows of --predictions_table."""

    def __init__(self, config: Config, callbacks: Callbacks) -> None:
        self._rows, self.cutter = NamedRows(config, callbacks), LineCutter()
        self._columns = prediction_columns(config)

    def parse(self, lines: Buffer) -> Batch:
        return self._rows.parse(lines)

    def replies(self, predictions: Predictions, start: int, stop: int) -> Buffer:
        rows = self._columns.format(predictions, start, stop)
        return json_lines(rows, 0, len(rows))

    def error(self, message: str) -> bytes:
        return json.dumps({"error": message}, separators=(",", ":")).encode() + b"\n"

    def refusal(self, bad_line: BadLine) -> bytes:
        return self.error(bad_line.problem)


Dialect = TextDialect | JsonDialect


def dialect_of(config: Config, callbacks: Callbacks) -> Dialect:
    return (JsonDialect if config.takes_named_rows else TextDialect)(config, callbacks)
