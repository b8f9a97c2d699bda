"""The model behind the daemon: lines in, one reply for each example out."""

from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from time import monotonic
from typing import Any

from vwlite.callbacks import Listener
from vwlite.core.batch import Batch
from vwlite.core.buffer import Buffer
from vwlite.core.errors import DataError, UsageError
from vwlite.core.faults import describe_fault
from vwlite.core.paths import is_special
from vwlite.core.predictions import Predictions
from vwlite.formats.prediction_lines import PredictionLines
from vwlite.loader.data_loader import thread_count
from vwlite.model.model import Model
from vwlite.options.config import Config
from vwlite.readers.text.framing import end_of_lines
from vwlite.training.line_options import start_model_for_lines
from vwlite.training.line_session import LineSession
from vwlite.training.results import Outcome
from vwlite.training.trainer import Trainee

# The most that one connection is answered while the others wait.
SECONDS_PER_TURN = 0.02
LINES_PER_TURN = 1 << 10
CLASS_SCORES_PER_TURN = 1 << 16

SMALLEST_SHARE = 32 << 10  # bytes that are worth waking another thread for
LARGEST_EAGER_TABLE = 256 << 20

Prepared = tuple[Batch, list[Predictions]]


def error_reply(message: str) -> bytes:
    return f"error: {message}\n".encode()


def load_model(given: Mapping[str, Any], listener: Listener) -> Model:
    model = start_model_for_lines(given, listener, "--daemon")
    table = model.rule.table
    if table.dense_bytes <= LARGEST_EAGER_TABLE:  # a full table is slower to make, faster to use
        table.expect(1 << table.bits)
    return model


class Service:
    def __init__(self, model: Model, given: Mapping[str, Any], listener: Listener) -> None:
        self._given, self._listener = given, listener
        self._adopt(model, None)
        self._threads = thread_count(model.config)
        self._helpers = ThreadPoolExecutor(self._threads)  # it starts them when first needed

    @property
    def config(self) -> Config:
        return self._session.trainee.config

    def answer(self, text: bytearray) -> Iterator[tuple[bytearray, bool]]:
        """Take some whole lines off the front of the text. For each turn, yield its replies and
        whether another turn is needed. The model of the first turn answers all the lines."""
        session, replies = self._session, self._replies
        most = max(1, min(LINES_PER_TURN, CLASS_SCORES_PER_TURN // self.config.classes))
        end = end_of_lines(text, most)
        first, *others = _shares(text, end, self._threads)
        del text[:end]
        ahead = [self._helpers.submit(_prepare, session, share) for share in others]
        deadline = monotonic() + SECONDS_PER_TURN
        for share, preparing in zip([first, *others], [None, *ahead], strict=True):
            for _ in _answer(session, replies, share, preparing):
                if monotonic() > deadline:
                    yield replies.take(), True
                    deadline = monotonic() + SECONDS_PER_TURN
        yield replies.take(), False

    def load_anew(self) -> Model:
        """For `swap`. Any thread may do it, while the present model answers."""
        path = self.config.initial_regressor
        if not self.config.testonly or path is None or is_special(path):
            raise UsageError("a model is reloaded only under -t, from the file that -i names")
        return load_model(self._given, self._listener)

    def swap(self, model: Model) -> None:
        self._adopt(model, self._session)

    def finish(self) -> Outcome:
        return self._session.finish(rescues_model=True)  # no later run could learn it again

    def _adopt(self, model: Model, previous: LineSession | None) -> None:
        self._session = LineSession(Trainee(model, self._listener), self._listener, previous)
        self._replies = _Replies(self._session)
        self._session.trainee.observers.append(self._replies)


def _prepare(session: LineSession, lines: Buffer) -> Prepared:
    batch = session.parser.parse(lines)
    return batch, session.trainee.prepare(batch)


def _answer(
    session: LineSession, replies: "_Replies", lines: Buffer, preparing: Future[Prepared] | None
) -> Iterator[None]:
    try:
        batch, prepared = preparing.result() if preparing else _prepare(session, lines)
    except DataError as error:  # a limit that these lines pass together, and perhaps singly
        if len(each := bytes(lines).split(b"\n")[:-1]) == 1:
            replies.add_error(str(error))
            return
        for line in each:
            yield from _answer(session, replies, Buffer(line + b"\n"), None)
    else:
        learns = not session.trainee.config.testonly
        yield from session.steps(batch, learns, replies.refuse, prepared)


def _shares(text: bytearray, end: int, threads: int) -> list[Buffer]:
    """The lines before `end`, cut up for some threads."""
    size = max(end // threads, SMALLEST_SHARE)
    shares, start = [], 0
    while start < end:
        stop = text.find(b"\n", start + size, end) + 1 or end
        shares.append(Buffer(memoryview(text)[start:stop]))
        start = stop
    return shares


class _Replies:
    """The lines of -p, with an error in the place of each bad row's `nan`."""

    def __init__(self, session: LineSession) -> None:
        self._counts = session.counts
        self._lines = PredictionLines(session.trainee.config)
        self._text = bytearray()

    def refuse(self, batch: Batch, row: int, fault: int) -> None:
        column = batch.describe(row)["column"]
        self.add_error(f"column {column}: {describe_fault(batch, row, fault)}")

    def add_error(self, message: str) -> None:
        self._counts.skipped_lines += 1
        self._text += error_reply(message)

    def add(self, predictions: Predictions, start: int, stop: int) -> None:
        if start < stop and not predictions.fault(start):  # a bad row comes by itself
            self._text += memoryview(self._lines.format(predictions, start, stop))

    def take(self) -> bytearray:
        text, self._text = self._text, bytearray()
        return text
