"""A model to call from Python, with a row or many rows at a time."""

import os
import threading
import weakref
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Self, overload

import numpy as np
from numpy.typing import NDArray

from vwlite.core.buffer import Buffer
from vwlite.core.errors import DataError, UsageError, VwliteError
from vwlite.core.hashing import full_hash
from vwlite.core.limits import require_memory
from vwlite.formats.model_files import model_from_bytes, snapshot_to_bytes
from vwlite.formats.prediction_columns import PredictionColumns, prediction_columns
from vwlite.inspection.findings import Findings
from vwlite.inspection.inspection import Inspection
from vwlite.loader.bad_lines import BadLineError
from vwlite.loader.chunks import Chunk
from vwlite.metrics.summary import metrics_record, summarise
from vwlite.model.weights import feature_weights, slot_weights
from vwlite.options.config import ALL_OUTPUTS, OPTIONS, WITHOUT_NAMES, Config
from vwlite.options.keywords import rewording_errors
from vwlite.options.labels import ClassIndex
from vwlite.options.resolve import resolve_config
from vwlite.readers.tables.resolve import labels_in, schema_for
from vwlite.training.explaining import can_read_again, inspect_files
from vwlite.training.job import run_job
from vwlite.training.session import Session
from vwlite.workspace import inputs, opening
from vwlite.workspace.answers import Answers, TableAnswers
from vwlite.workspace.lifetime import Lifetime

Row = str | bytes | Mapping[str, Any]
TOP_COUNT = 20
_SLOTS_AT_A_TIME = 1 << 20


class Workspace:
    """A Workspace learns and predicts lines of VW text, or a table's rows. Threads may share one.

    It takes the command's options as text, as a list or as keywords: `Workspace("--ftrl -b 22",
    loss_function="logistic", q=["ab", "cd"])`.
    """

    _job_config: Config | None = None  # of the run on the files of -d
    _job_metrics: dict[str, Any] | None = None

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
            self._adopt(opening.session_after(outcome, self._messages), is_saved=True)

    def _begin(self, has_flags: bool) -> None:
        self._messages, self._lock = opening.Messages(has_flags), threading.RLock()

    def _adopt(self, session: Session, is_saved: bool = False) -> None:
        self._session, self._config = session, session.config
        self._awaits_columns = opening.awaits_columns(self._config)
        self._inputs = inputs.inputs_of(self._config, self._messages)
        self._answers = Answers(self._config)
        self._columns: PredictionColumns | None = None
        session.trainer.observers.append(self._answers.values)
        self._lifetime = Lifetime(session, is_saved, self._lock)
        if self._lifetime.writes_files:  # as in VW, dropping it unfinished still writes them
            weakref.finalize(self, self._lifetime.finish_unless_failed)

    @overload
    def learn(self, rows: Row, /) -> None: ...  # type: ignore[overload-overlap]
    @overload
    def learn(self, rows: Iterable[Row] | Any, /) -> NDArray[Any]: ...
    def learn(self, rows: Any, /) -> NDArray[Any] | None:
        """Learn from a line or a dict. Or learn from a list or a data frame, and return the
        prediction that was made for each row before it was learned."""
        if inputs.is_one(rows):
            self._process([rows], learn=True)
            return None
        values = self._process(inputs.listed(rows), learn=True)
        return self._answers.many(values)

    @overload
    def predict(self, rows: Row, /) -> Any: ...
    @overload
    def predict(self, rows: Iterable[Row] | Any, /) -> NDArray[Any]: ...
    def predict(self, rows: Any, /) -> Any:
        """Return the prediction for a line or a dict, or an array for a list or a data frame.

        It is a float, a class under --oaa, or a list with --scores or --probabilities.
        """
        is_one = inputs.is_one(rows)
        values = self._process([rows] if is_one else inputs.listed(rows), learn=False)
        return self._answers.one(values) if is_one else self._answers.many(values)

    def predict_table(self, rows: Any, /) -> Any:
        """Return the columns of --predictions_table: a dict for one row, a list of them for a
        list, and a data frame for a data frame."""
        listed = inputs.listed(rows)
        with self._lock, rewording_errors(self._messages.reword):
            if self._awaits_columns:
                self._find_columns(listed)
            self._columns = self._columns or prediction_columns(self._config)
            observers = self._session.trainer.observers
            observers.append(answers := TableAnswers(self._columns))
            try:
                self._run(listed, learn=False)
            finally:
                observers.remove(answers)
        table = answers.like(listed)
        return next(iter(table), None) if inputs.is_one(rows) else table

    def _process(self, rows: Any, learn: bool) -> Buffer:
        try:
            with self._lock:
                if self._awaits_columns:
                    self._find_columns(rows)
                return self._learn(rows) if learn else self._run(rows, learn=False)
        except VwliteError:
            with rewording_errors(self._messages.reword):  # which would slow every call
                raise

    def _find_columns(self, rows: Any) -> None:
        if self._lifetime.is_finished:
            raise UsageError("this Workspace was finished before it had any rows")
        table = inputs.table_of(rows)
        table.set_missing(self._config.missing)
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
            self._lifetime.note_learning(len(rows) == 1 and isinstance(error, DataError))
            raise
        self._lifetime.note_learning(is_whole=True)
        return values

    def _run(self, rows: Any, learn: bool) -> Buffer:
        loaders, session = self._inputs.loaders(rows, learn), self._session
        values = self._answers.values.reset(len(rows))
        try:
            if len(loaders) == 1:  # parsing ahead would only slow a single line
                session.process(Chunk.of(loaders[0]()), learn)
            else:
                for chunk in session.load(loaders):
                    session.process(chunk, learn)
        except BadLineError as error:
            noun = "rows" if self._config.takes_named_rows else "lines"
            note = f" (the {noun} before it have been learned, and none after it)"
            raise DataError(f"{error}{note if learn and error.bad_line.line > 1 else ''}") from None
        return values

    def metrics(self) -> dict[str, Any]:
        """Return what --metrics_file would hold for the labelled rows handed over so far or, if
        there are none, for the files of -d."""
        with self._lock:
            model, stats = self._session.trainer.model, self._session.trainer.stats
            if self._job_metrics and not stats.metrics.counts.sums["examples"]:
                record = self._job_metrics
            else:
                summary = summarise(model, stats, self._session.bad_lines.skipped)
                record = metrics_record(model, stats, summary)
        return record | {"warnings": list(map(self._messages.reword, record["warnings"]))}

    def top_features(self, count: int | None = None, rows: Any = None) -> list[dict[str, Any]]:
        """Return the features that matter most in some rows, or else in the files of -d."""
        return self._inspect("top_features", count, rows).records("top_features")

    def top_columns(self, count: int | None = None, rows: Any = None) -> list[dict[str, Any]]:
        """Return the columns, namespaces and crosses that matter most, likewise."""
        return self._inspect("top_columns", count, rows).records("top_columns")

    def _inspect(self, option: str, count: int | None, rows: Any) -> Findings:
        count = self._given.get(option, TOP_COUNT) if count is None else count
        with self._lock, rewording_errors(self._messages.reword):
            asked = {**WITHOUT_NAMES, "report": None, option: OPTIONS[option].parse(count)}
            model, job = self._session.predictor, self._job_config
            if rows is None:
                if job is None or not can_read_again(job):
                    raise UsageError(f"{option} finds names in rows, so give it some as `rows`")
                return inspect_files(job.replace(**asked), model, self._messages)
            config = self._config.replace(**asked)
            inspection = Inspection(config, [model], self._messages)
            for load in inputs.inputs_of(config, self._messages).loaders(
                inputs.listed(rows), False
            ):
                inspection.add(batch := load(), 0, len(batch))
            return inspection.findings(model)

    @property
    def weights(self) -> NDArray[np.float32]:
        """Return a read-only copy of the weights, indexed by `vwlite.hash_feature`."""
        count = self.num_weights()
        require_memory(4 * count, "an array of all the weights", "use get_weight_from_name")
        weights = np.empty(count, np.float32)
        with self._lock:
            for start in range(0, count, _SLOTS_AT_A_TIME):
                slots = np.arange(start, min(start + _SLOTS_AT_A_TIME, count)).astype(np.uint32)
                weights[start : start + len(slots)] = slot_weights(self._session.predictor, slots)
        weights.flags.writeable = False  # since writing to it would not change the model
        return weights

    def num_weights(self) -> int:
        return 1 << self._config.bit_precision

    def get_weight(self, index: int) -> float:
        with self._lock:
            slots = np.array([index % self.num_weights()], np.uint32)
            return float(slot_weights(self._session.predictor, slots)[0])

    def get_weight_from_name(self, feature_name: str, namespace_name: str = " ") -> Any:
        """Return a feature's weight, or under --oaa a list with one for each class."""
        config = self._config
        hashed = full_hash(feature_name, namespace_name.strip(), config.hash_seed, config.hash)
        with self._lock:
            weights = feature_weights(self._session.predictor, np.array([hashed]))[:, 0]
            classes = ClassIndex(config, self._session.trainer.model.task.last_class)
        values = weights[np.argsort(classes.labels)].tolist()
        return values if config.outputs > 1 else values[0]

    def get_sum_loss(self) -> float:
        """Return the total loss of the labelled lines so far, learned or predicted."""
        return float(self._session.trainer.stats.tally.state["run"]["loss"])

    def get_weighted_examples(self) -> float:
        totals = self._session.trainer.stats.tally.state["run"]
        return float(totals["labelled_weight"] + totals["unlabelled_weight"])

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

    def __getstate__(self) -> tuple[bytes, dict[str, Any], dict[str, Any]]:
        """Return the model and its totals. The output files stay with the original."""
        with self._lock:
            if self._awaits_columns:
                return (
                    b"",
                    {name: each for name, each in self._given.items() if name not in ALL_OUTPUTS},
                    {},
                )
            trainer, options = (
                self._session.trainer,
                opening.options_set(self._config, opening.CALL_OPTIONS),
            )
            return snapshot_to_bytes(trainer.snapshot()), options, trainer.stats.tally.state

    def __setstate__(self, state: tuple[bytes, dict[str, Any], dict[str, Any]]) -> None:
        packed, self._given, tally = state
        self._begin(has_flags=False)
        if packed:
            model = model_from_bytes(packed, self._given)
            self._adopt(opening.session_of(model, self._messages, tally))
        else:
            self._adopt(opening.open_session(self._given, self._messages))
