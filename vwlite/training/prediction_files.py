"""The files of -p, -r and --predictions_table."""

from collections.abc import Mapping
from contextlib import ExitStack, suppress

from vwlite.core.backlog import Backlog
from vwlite.core.errors import OutputError
from vwlite.core.files import Output
from vwlite.core.predictions import Predictions
from vwlite.formats.prediction_lines import line_formatters
from vwlite.options.config import Config

WRITE_BYTES = 1 << 16


class PredictionText:
    """Formats each row for -p and -r, and holds the text by option."""

    def __init__(self, config: Config) -> None:
        self._formatters = line_formatters(config, follow_audit=False)
        self.unwritten = {option: bytearray() for option in self._formatters}

    def add(self, predictions: Predictions, start: int, stop: int) -> None:
        for option, formatter in self._formatters.items():
            self.unwritten[option] += memoryview(formatter.format(predictions, start, stop))


class PredictionFiles(PredictionText):
    """Writes the text as the run goes, so that a live pipe is answered at once.

    Only `flush` raises. A failed write thus never interrupts learning, and a checkpoint can keep
    the text that is still `unwritten`.
    """

    def __init__(
        self,
        config: Config,
        sizes: Mapping[str, int] | None = None,
        backlog: Backlog | None = None,
    ) -> None:
        """Open the files, keeping the first `sizes` bytes of each from before a checkpoint.

        A table that is left to a `backlog` may lag behind `flush`, though not behind `close`.
        """
        super().__init__(config)
        self.written = {option: (sizes or {}).get(option, 0) for option in self._formatters}
        self._outputs = {
            option: Output(getattr(config, option), size) for option, size in self.written.items()
        }
        self._failure: OutputError | BrokenPipeError | None = None
        self._table = None
        if config.predictions_table is not None:
            from vwlite.training.prediction_table import PredictionTable  # most runs need not

            self._table = PredictionTable(config, config.predictions_table, backlog)

    @property
    def has_table_file(self) -> bool:
        """Return whether an interrupt in the middle of a write could leave a file unreadable."""
        return self._table is not None and self._table.is_file

    def continued(self, config: Config) -> "PredictionFiles":
        """Return a writer of another model's predictions to the same files."""
        from copy import copy  # most runs need not import it

        other = copy(self)
        other.follow(config)
        return other

    def follow(self, config: Config) -> None:
        """Format the predictions from now on as another config asks."""
        if self._table:
            self._table.follow(config)
        self._formatters = line_formatters(config, follow_audit=False)

    def add(self, predictions: Predictions, start: int, stop: int) -> None:
        super().add(predictions, start, stop)
        try:
            if self._table and not self._failure:
                self._table.add(predictions, start, stop)
            if sum(map(len, self.unwritten.values())) >= WRITE_BYTES:
                self.flush()
        except (OutputError, BrokenPipeError) as error:
            self._failure = error

    def flush(self, to_disk: bool = False) -> None:
        if self._failure:
            raise self._failure
        try:
            for option, output in self._outputs.items():
                output.write(bytes(self.unwritten[option]))
                output.flush(to_disk)
                self.written[option] += len(self.unwritten[option])
                self.unwritten[option].clear()
        except (OutputError, BrokenPipeError) as error:
            self._failure = error
            raise

    def close(self) -> None:
        """Write what is left, and close the files."""
        with ExitStack() as closing:
            for output in self._outputs.values():
                closing.enter_context(output)
            closing.callback(self._outputs.clear)
            if self._table:
                closing.callback(self._close_table)
            if not self._failure:  # which has been raised already
                self.flush()

    def _close_table(self) -> None:
        table, self._table = self._table, None
        with suppress(*((OutputError, BrokenPipeError) if self._failure else ())):
            if table:
                table.close()
