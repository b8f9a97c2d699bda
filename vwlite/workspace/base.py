"""How a Workspace opens, passes its rows to a session, and ends."""

import os
import threading
import weakref
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from math import inf
from typing import Any, Self, TypeVar

from vwlite.core.buffer import Buffer
from vwlite.core.errors import DataError, UsageError, VwliteError
from vwlite.formats.model_files import model_from_bytes, snapshot_to_bytes
from vwlite.formats.prediction_columns import PredictionColumns, prediction_columns
from vwlite.loader.bad_lines import BadLineError
from vwlite.loader.chunks import Chunk
from vwlite.options.config import ALL_OUTPUTS, Config
from vwlite.options.keywords import rewording_errors
from vwlite.options.labels import collect_words
from vwlite.options.resolve import resolve_config
from vwlite.readers.tables.label_words import labels_in
from vwlite.readers.tables.resolve import schema_for
from vwlite.training.job import run_job
from vwlite.training.session import Session
from vwlite.training.trainer import Observer
from vwlite.workspace import inputs, opening
from vwlite.workspace.answers import Answers
from vwlite.workspace.lifetime import Lifetime

AnObserver = TypeVar("AnObserver", bound=Observer)
Result = TypeVar("Result")


class BaseWorkspace:
    _job_config: Config | None = None  # of the run on the files of -d
    _job_metrics: dict[str, Any] | None = None
    _earlier_totals: Mapping[str, float] = {}  # of that run, or of the original of a pickle

    def __init__(
        self,
        arg_str: str | None = None,
        enable_logging: bool = False,  # accepted for VW's sake: a Workspace prints nothing
        arg_list: Sequence[str] | None = None,
        **options: Any,
    ) -> None:
        self._begin(has_flags=bool(arg_str or arg_list))
        with rewording_errors(self._messages.reword):
            self._given = given = opening.given_options(arg_str or "", arg_list or (), options)
            if not opening.reads_files(given):
                self._adopt(opening.open_session(given, self._messages))
                return
            outcome = run_job(given, self._messages)
            self._job_config, self._job_metrics = outcome.trainer.config, outcome.record()
            self._earlier_totals = outcome.trainer.stats.tally.state["run"]
            self._adopt(opening.session_after(outcome, self._messages), is_saved=True)

    def _begin(self, has_flags: bool) -> None:
        self._messages, self._lock = opening.Messages(has_flags), threading.RLock()

    def _adopt(self, session: Session, is_saved: bool = False) -> None:
        self._session = session
        self._follow_config()
        self._lifetime = Lifetime(session, is_saved, self._lock)
        if self._lifetime.writes_files:  # as in VW, dropping it unfinished still writes them
            weakref.finalize(self, self._lifetime.finish_unless_failed)

    def _follow_config(self) -> None:
        self._config = config = self._session.config
        self._awaits_columns = opening.awaits_columns(config)
        self._has_spare_classes = config.has_spare_classes  # which is slow to ask on each call
        self._inputs = inputs.inputs_of(config, self._messages)
        self._answers = Answers(config)
        self._columns: PredictionColumns | None = None
        self._session.trainer.observers.append(self._answers.values)

    def _name_classes(self, known: tuple[str, ...], rows: Any) -> None:
        """Give the classes the known words, and then any others of the rows' labels."""
        words = collect_words(known, self._inputs.label_words(rows), self._config.classes)
        if words != self._config.label_words:
            self._session.name_classes(words)
            self._session.trainer.observers.remove(self._answers.values)
            self._follow_config()

    def _process(self, rows: Any, work: Callable[[Any], Result]) -> Result:
        """Do some work on rows under the lock, once the model's columns are known."""
        try:
            with self._lock:
                if self._awaits_columns:
                    self._find_columns(rows)
                return work(rows)
        except VwliteError:
            with rewording_errors(self._messages.reword):  # which would slow every call
                raise

    def _observe(self, rows: Any, new_observer: Callable[[], AnObserver]) -> AnObserver:
        """Predict some rows for an observer, which is made once the model's columns are known."""

        def predict(rows: Any) -> AnObserver:
            observers = self._session.trainer.observers
            observers.append(observer := new_observer())
            try:
                self._run(rows)
            finally:
                observers.remove(observer)
            return observer

        return self._process(rows, predict)

    def _table_columns(self) -> PredictionColumns:
        self._columns = self._columns or prediction_columns(self._config)
        return self._columns

    def _find_columns(self, rows: Any) -> None:
        if self._lifetime.is_finished:
            raise UsageError("this Workspace was finished before it had any rows")
        table = inputs.table_of(rows, self._config)
        config = resolve_config(self._given)
        found = schema_for(config, table, partial(labels_in, table=table), self._messages)
        session = opening.open_session({**self._given, **found}, self._messages)
        self._lifetime.abandon()
        self._adopt(session)

    def _learn(self, rows: Any) -> Buffer:
        if self._lifetime.is_finished or self._config.testonly:
            cause = "is finished" if self._lifetime.is_finished else "was opened with -t"
            cause = cause if self._config.rule.is_online else f"has {self._config.rule.title}"
            raise UsageError(f"this Workspace {cause}, so it can only predict")
        try:
            values = self._run(rows, learn=True)
        except BaseException as error:
            # A bad line by itself changes nothing, and callers often skip it and go on.
            is_one = isinstance(rows, list) and len(rows) == 1
            self._lifetime.note_learning(is_one and isinstance(error, DataError))
            raise
        self._lifetime.note_learning(is_whole=True)
        return values

    def _run(self, rows: Any, learn: bool = False) -> Buffer:
        session, is_file = self._session, type(rows) is not list and inputs.is_file(rows)
        known = self._config.label_words
        if takes_words := learn and self._has_spare_classes and not is_file:
            self._name_classes(known, rows)
        loaders = self._inputs.file_loaders(rows) if is_file else self._inputs.loaders(rows, learn)
        values = self._answers.values.reset(count := 0 if is_file else len(rows))
        if count != 1:  # a call for one row is kept as short as can be
            session.start_batch(inf if is_file else count)
        try:
            if type(loaders) is list and len(loaders) == 1:  # parsing ahead would only slow it
                session.process(Chunk.of(loaders[0]()), learn)
            else:
                for chunk in session.load(loaders):
                    session.process(chunk, learn)
        except BadLineError as error:
            if takes_words:  # the rows that were not learned give their classes back
                self._name_classes(known, inputs.first_rows(rows, error.bad_line.line - 1))
            has_learned = learn and error.bad_line.line > 1 and (is_file or len(rows) > 1)
            note = f" (the {self._inputs.noun} before it have been learned, and none after it)"
            raise DataError(f"{error}{note if has_learned else ''}") from None
        return values

    def save(self, filename: str | os.PathLike[str]) -> None:
        """Write a model for -i."""
        with self._lock:
            self._session.save(os.fspath(filename))

    def finish(self) -> None:
        """End the pass, and write the files that the options name. Learning ends here."""
        with self._lock, rewording_errors(self._messages.reword):
            self._lifetime.finish()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        """Finish, unless there was an exception, which leaves -f as it was."""
        if kind is None and not self._lifetime.is_finished:
            self.finish()
            return
        with self._lock:
            self._lifetime.abandon()

    def __getstate__(self) -> tuple[Any, ...]:
        """Return the model and its totals. The output files stay with the original."""
        with self._lock:
            if self._awaits_columns:
                kept = {name: each for name, each in self._given.items() if name not in ALL_OUTPUTS}
                return b"", kept, {}
            trainer = self._session.trainer
            options = opening.options_set(self._config, opening.CALL_OPTIONS)
            return snapshot_to_bytes(trainer.snapshot()), options, trainer.stats.tally.state

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        packed, self._given, tally = state
        self._begin(has_flags=False)
        if packed:
            model, self._earlier_totals = model_from_bytes(packed, self._given), tally["run"]
            self._adopt(opening.session_of(model, self._messages, tally))
        else:
            self._adopt(opening.open_session(self._given, self._messages))
