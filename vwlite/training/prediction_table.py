"""The file of --predictions_table."""

from functools import partial

from vwlite.core.backlog import Backlog
from vwlite.core.errors import UsageError
from vwlite.core.paths import is_special
from vwlite.core.predictions import Predictions
from vwlite.formats.prediction_columns import prediction_columns
from vwlite.formats.tables.background import BackgroundFile
from vwlite.formats.tables.writer import TableFile
from vwlite.options.config import Config


class PredictionTable:
    """Writes rows as soon as they are predicted, since a batch of wide ones can be very large."""

    def __init__(self, config: Config, path: str, backlog: Backlog | None) -> None:
        self._columns = prediction_columns(config)
        open_file = partial(TableFile, path, self._columns.headings)
        self.is_file = not is_special(path)  # a thread stuck on a full pipe cannot be interrupted
        self._file = BackgroundFile(open_file, backlog) if backlog and self.is_file else open_file()

    def follow(self, config: Config) -> None:
        columns = prediction_columns(config)
        if columns.headings != self._columns.headings:
            raise UsageError(
                "a new class would change the columns of --predictions_table, which is under way; "
                "learn the class without that option"
            )
        self._columns = columns

    def add(self, predictions: Predictions, start: int, stop: int) -> None:
        self._file.write(self._columns.format(predictions, start, stop))

    def close(self) -> None:
        self._file.close()
