"""The file of --predictions_table."""

from vwlite.core.files import Output
from vwlite.core.paths import is_special
from vwlite.core.predictions import Predictions
from vwlite.formats.prediction_columns import prediction_columns
from vwlite.formats.tables.background import BackgroundWriter
from vwlite.formats.tables.rows import Rows
from vwlite.formats.tables.writer import open_writer
from vwlite.options.config import Config


class PredictionTable:
    """As with -p, only `flush` and `close` write, so that a failure never interrupts learning."""

    def __init__(self, config: Config, path: str, in_background: bool) -> None:
        self._columns = prediction_columns(config)
        self._output = Output(path)
        self._writer = open_writer(self._output, self._columns.headings)
        # A thread that is stuck on a full pipe could not be interrupted.
        self._in_background = in_background and not is_special(path)
        if self._in_background:
            self._writer = BackgroundWriter(self._writer, self._output)
        self._unwritten: list[Rows] = []

    def add(self, predictions: Predictions, start: int, stop: int) -> None:
        self._unwritten.append(self._columns.format(predictions, start, stop))

    def flush(self) -> None:
        unwritten, self._unwritten = self._unwritten, []
        for rows in unwritten:
            self._writer.write(rows)
        if not self._in_background:  # that thread flushes, and this one would wait for its write
            self._output.flush()

    def close(self) -> None:
        with self._output:
            self._writer.finish()
