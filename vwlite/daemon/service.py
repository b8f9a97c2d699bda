"""The model behind the daemon: lines in, one reply for each example out."""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from time import monotonic

from vwlite.callbacks import Callbacks
from vwlite.core.buffer import Buffer
from vwlite.core.errors import OutputError, UsageError
from vwlite.core.paths import is_special
from vwlite.core.predictions import Predictions
from vwlite.daemon.dialects import dialect_of
from vwlite.loader.bad_lines import BadLine, BadLinePolicy
from vwlite.loader.chunks import Chunk, thread_count
from vwlite.model.model import Model
from vwlite.options.config import Config, Options
from vwlite.options.conflicts import SERVER
from vwlite.readers.text.framing import LineCutter
from vwlite.training.outputs import check_run_outputs
from vwlite.training.prediction_files import PredictionFiles
from vwlite.training.results import Outcome
from vwlite.training.session import Session
from vwlite.training.start import start_model_for_rows
from vwlite.training.trainer import Trainer

# The most that one connection is answered while the others wait.
SECONDS_PER_TURN = 0.02
LINES_PER_TURN = 1 << 10
CLASS_SCORES_PER_TURN = 1 << 16

MIN_PART_BYTES = 32 << 10  # fewer are not worth waking a thread for
LARGEST_EAGER_TABLE = 256 << 20


def load_model(given: Options, callbacks: Callbacks) -> Model:
    model = start_model_for_rows(given, callbacks, SERVER)
    table = model.rule.table
    # A full table is slower to make and faster to use, and never pauses to grow.
    if table.dense_bytes <= LARGEST_EAGER_TABLE and not model.config.sparse_weights:
        table.reserve(1 << table.bits)
    return model


class Service:
    def __init__(self, model: Model, given: Options, callbacks: Callbacks) -> None:
        self._given, self._callbacks = given, callbacks
        check_run_outputs(model.config)
        self._responder = _Responder(model, callbacks, PredictionFiles(model.config))
        self._threads = thread_count(model.config)
        self._pool = ThreadPoolExecutor(self._threads)  # it starts them when first needed

    @property
    def config(self) -> Config:
        return self._responder.session.config

    def error_reply(self, message: str) -> bytes:
        return self._responder.dialect.error(message)

    def first_cut(self, text: bytearray) -> int:
        """Return where the text's first example ends, or 0 if it does not."""
        return self._responder.dialect.cutter.next_cut(text)

    def answer(self, text: bytearray) -> Iterator[tuple[bytearray, bool]]:
        """Consume whole lines of the text, and yield each turn's replies and whether more follow.

        One model answers all the lines, even if it is swapped meanwhile.
        """
        responder, session = self._responder, self._responder.session
        cutter = responder.dialect.cutter
        end = cutter.next_cut(text, examples=responder.lines_per_turn)
        first, *others = _split_lines(cutter, text, end, self._threads)
        del text[:end]
        responder.take()  # any replies left are those of a client that was dropped in its turn
        ahead = [self._pool.submit(responder.prepare, part) for part in others]
        deadline = monotonic() + SECONDS_PER_TURN
        for chunk in chain([responder.prepare(first)], (each.result() for each in ahead)):
            for _ in session.steps(chunk, learn=not session.config.testonly):
                if monotonic() > deadline:
                    yield responder.take(), True
                    deadline = monotonic() + SECONDS_PER_TURN
        yield responder.take(), False

    def reload(self) -> Model:
        """Load the model for `swap`. Any thread may do so while the old model answers."""
        path = self.config.initial_regressor
        if not self.config.testonly or path is None or is_special(path):
            raise UsageError("a model is reloaded only under -t, from the file that -i names")
        model = load_model(self._given, self._callbacks)
        if model.config.takes_named_rows != self.config.takes_named_rows:
            raise UsageError("of the two models, one takes JSON and the other VW text")
        if model.config.task.is_multiline != self.config.task.is_multiline:
            raise UsageError("of the two models, one takes events and the other single lines")
        dialect_of(model.config, self._callbacks)  # which refuses options that do not suit it
        return model

    def swap(self, model: Model) -> None:
        files = self._responder.session.files
        self._responder = _Responder(
            model, self._callbacks, files and files.continued(model.config)
        )

    def finish(self) -> Outcome:
        session = self._responder.session
        try:
            return session.finish()
        except (OutputError, BrokenPipeError):
            if self.config.final_regressor and not session.is_outdated():
                session.save(self.config.final_regressor)  # what clients sent cannot be read again
            raise


def _split_lines(cutter: LineCutter, text: bytearray, end: int, threads: int) -> list[Buffer]:
    """Split the lines before `end` into a part for each thread."""
    size = max(end // threads, MIN_PART_BYTES)
    parts, start = [], 0
    while start < end:
        stop = cutter.next_cut(text, start + size) if start + size < end else end
        parts.append(Buffer(memoryview(text)[start:stop]))
        start = stop
    return parts


class _Responder:
    """One model's session, and its replies: a prediction, or an error for a bad row."""

    def __init__(self, model: Model, callbacks: Callbacks, files: PredictionFiles | None) -> None:
        config = model.config
        bad_lines = BadLinePolicy(skips=True, report=self._refuse, max_shown=math.inf)
        self.session = Session(Trainer(model, callbacks), bad_lines, files)
        self.session.trainer.observers.append(self)
        scores = len(config.action_words) or config.classes
        self.lines_per_turn = max(1, min(LINES_PER_TURN, CLASS_SCORES_PER_TURN // scores))
        self.dialect = dialect_of(config, callbacks)
        self._replies = bytearray()

    def prepare(self, lines: Buffer) -> Chunk:
        return Chunk.of(self.dialect.parse(lines), self.session.trainer.models)

    def _refuse(self, bad_line: BadLine) -> None:
        self._replies += self.dialect.refusal(bad_line)

    def add(self, predictions: Predictions, start: int, stop: int) -> None:
        if start < stop and not predictions.fault(start):  # a bad row comes by itself
            self._replies += memoryview(self.dialect.replies(predictions, start, stop))

    def take(self) -> bytearray:
        replies, self._replies = self._replies, bytearray()
        return replies
