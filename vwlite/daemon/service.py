"""The model behind the daemon: lines in, one reply for each example out."""

from collections.abc import Mapping
from typing import Any

from vwlite.core.batch import Batch
from vwlite.core.buffer import Buffer
from vwlite.core.config import Config
from vwlite.core.errors import DataError, UsageError
from vwlite.core.faults import describe_fault
from vwlite.core.files import is_special
from vwlite.core.predictions import Predictions
from vwlite.formats.prediction_lines import PredictionLines
from vwlite.learners.model import Model
from vwlite.training.line_options import start_model_for_lines
from vwlite.training.line_session import LineSession
from vwlite.training.listener import Listener
from vwlite.training.results import Outcome
from vwlite.training.trainee import Trainee

# The most that one connection is answered while the others wait.
LINES_PER_TURN = 1 << 10
CLASS_SCORES_PER_TURN = 1 << 16


def error_reply(message: str) -> bytes:
    return f"error: {message}\n".encode()


def load_model(given: Mapping[str, Any], listener: Listener) -> Model:
    return start_model_for_lines(given, listener, "--daemon")


class Service:
    def __init__(self, model: Model, given: Mapping[str, Any], listener: Listener) -> None:
        self._given, self._listener = given, listener
        self._adopt(model, None)

    @property
    def config(self) -> Config:
        return self._session.trainee.config

    @property
    def lines_per_turn(self) -> int:
        return max(1, min(LINES_PER_TURN, CLASS_SCORES_PER_TURN // self.config.classes))

    def answer(self, text: Buffer) -> bytearray:
        """The replies to some whole lines."""
        batch = self._session.parser.parse(text)
        try:
            self._session.process(batch, not self.config.testonly, self._replies.refuse)
        except DataError as error:  # a limit on the lines together, met before any was learned
            if batch.line_count == 1:
                return bytearray(error_reply(str(error)))
            lines = bytes(text).split(b"\n")
            return bytearray().join(self.answer(Buffer(line)) for line in lines)
        return self._replies.take()

    def load_anew(self) -> Model:
        """For `swap`. Any thread may do it, while the present model answers."""
        path = self.config.initial_regressor
        if not self.config.testonly or path is None or is_special(path):
            raise UsageError("a model is reloaded only under -t, from the file that -i names")
        return load_model(self._given, self._listener)

    def swap(self, model: Model) -> None:
        self._adopt(model, self._session)

    def finish(self) -> Outcome:
        return self._session.finish()

    def _adopt(self, model: Model, previous: LineSession | None) -> None:
        self._session = LineSession(Trainee(model, self._listener), self._listener, previous)
        self._replies = _Replies(self._session)
        self._session.trainee.observers.append(self._replies)


class _Replies:
    """The lines of -p, with an error in the place of each bad row's `nan`."""

    def __init__(self, session: LineSession) -> None:
        self._counts = session.counts
        self._lines = PredictionLines(session.trainee.config)
        self._text = bytearray()

    def refuse(self, batch: Batch, row: int, fault: int) -> None:
        self._counts.skipped_lines += 1
        column = batch.describe(row)["column"]
        self._text += error_reply(f"column {column}: {describe_fault(batch, row, fault)}")

    def add(self, predictions: Predictions, start: int, stop: int) -> None:
        if start < stop and not predictions.fault(start):  # a bad row comes by itself
            self._text += memoryview(self._lines.format(predictions, start, stop))

    def take(self) -> bytearray:
        text, self._text = self._text, bytearray()
        return text
