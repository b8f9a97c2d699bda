"""The files of -p and -r."""

from contextlib import suppress
from copy import copy

from vwlite.core.errors import OutputError
from vwlite.core.files import Output
from vwlite.core.predictions import Predictions
from vwlite.formats.prediction_lines import PredictionLines
from vwlite.options.config import Config
from vwlite.training.outputs import follows_audit

WRITE_BYTES = 1 << 16


class PredictionFile:
    """Writes a line for each row as the run goes, so that a live pipe is answered at once.

    Only `flush` raises. A failed write thus never interrupts learning, and a checkpoint can keep
    the lines that are still `unwritten`.
    """

    def __init__(self, config: Config, option: str, keep_bytes: int = 0) -> None:
        self.output = Output(getattr(config, option), keep_bytes)
        self.written = keep_bytes
        self.unwritten = bytearray()
        self._failure: OutputError | BrokenPipeError | None = None
        self._raw = option == "raw_predictions"
        self._lines = PredictionLines(config, self._raw)
        self._follows_audit = follows_audit(config, option)

    def continued(self, config: Config) -> "PredictionFile":
        """Return a writer of another model's predictions to the same file."""
        other = copy(self)
        other._lines = PredictionLines(config, self._raw)
        return other

    def add(self, predictions: Predictions, start: int, stop: int) -> None:
        if self._follows_audit:
            return
        self.unwritten += memoryview(self._lines.format(predictions, start, stop))
        if len(self.unwritten) >= WRITE_BYTES:
            with suppress(OutputError, BrokenPipeError):
                self.flush()

    def flush(self, to_disk: bool = False) -> None:
        if self._failure:
            raise self._failure
        try:
            self.output.write(bytes(self.unwritten))
            self.output.flush(to_disk)
        except (OutputError, BrokenPipeError) as error:
            self._failure = error
            raise
        self.written += len(self.unwritten)
        self.unwritten.clear()
