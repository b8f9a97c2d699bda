"""A model to call from Python, a line or a list of lines at a time."""

import os
import weakref
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, Self, overload

import numpy as np
from numpy.typing import NDArray

from vwlite.core.buffer import Buffer
from vwlite.core.errors import DataError, UsageError
from vwlite.core.hashing import full_hash
from vwlite.core.limits import require_memory
from vwlite.formats.model_files import model_from_bytes, snapshot_to_bytes
from vwlite.formats.prediction_values import PredictionValues
from vwlite.loader.bad_lines import BadLineError
from vwlite.loader.chunks import Chunk
from vwlite.model.weights import feature_weights, slot_weights
from vwlite.options.labels import ClassIndex
from vwlite.readers.formats import line_format
from vwlite.readers.text.framing import join_lines
from vwlite.readers.text.line_blocks import BLOCK_BYTES, build_parser
from vwlite.registry import load
from vwlite.training.session import Session
from vwlite.workspace import opening
from vwlite.workspace.lifetime import Lifetime

Line = str | bytes
_SLOTS_AT_A_TIME = 1 << 20


class Workspace:
    """A Workspace learns and predicts lines of VW text. Threads may share one.

    It takes the command's options as text, as a list or as keywords: `Workspace("--ftrl -b 22",
    loss_function="logistic", q=["ab", "cd"])`.
    """

    def __init__(
        self,
        arg_str: str | None = None,
        enable_logging: bool = False,  # accepted for VW's sake: a Workspace prints nothing
        arg_list: Sequence[str] | None = None,
        **options: Any,
    ) -> None:
        given = opening.given_options(arg_str or "", arg_list or (), options)
        self._adopt(opening.open_session(given), is_saved=opening.reads_files(given))

    def _adopt(self, session: Session, is_saved: bool) -> None:
        self._session, self._config = session, session.config
        self._parser, _ = build_parser(self._config, line_format(self._config))
        self._values: PredictionValues = load(self._config.task.predictions.values)(self._config)
        session.trainer.observers.append(self._values)
        self._lifetime = Lifetime(session, is_saved)
        self._lock = self._lifetime.lock
        if self._lifetime.writes_files:  # as in VW, dropping it unfinished still writes them
            weakref.finalize(self, self._lifetime.finish_unless_failed)

    @overload
    def learn(self, lines: Line, /) -> None: ...  # type: ignore[overload-overlap]
    @overload
    def learn(self, lines: Iterable[Line], /) -> NDArray[Any]: ...
    def learn(self, lines: Line | Iterable[Line], /) -> NDArray[Any] | None:
        """Learn from a line, or from a list. For a list, return the progressive predictions."""
        if isinstance(lines, Line):
            self._process([lines], learn=True)
            return None
        return self._values.as_array(self._process(list(lines), learn=True))

    @overload
    def predict(self, lines: Line, /) -> Any: ...
    @overload
    def predict(self, lines: Iterable[Line], /) -> NDArray[Any]: ...
    def predict(self, lines: Line | Iterable[Line], /) -> Any:
        """Return the prediction for a line, or an array with a row for each line of a list.

        It is a float, a class under --oaa, or a list with --scores or --probabilities.
        """
        if not isinstance(lines, Line):
            return self._values.as_array(self._process(list(lines), learn=False))
        return self._values.as_value(self._process([lines], learn=False))

    def _process(self, lines: list[Line], learn: bool) -> Buffer:
        with self._lock:
            if not learn:
                return self._run(lines, learn)
            if self._lifetime.is_finished or self._config.testonly:
                cause = "is finished" if self._lifetime.is_finished else "was opened with -t"
                raise UsageError(f"this Workspace {cause}, so it can only predict")
            try:
                values = self._run(lines, learn)
            except BaseException as error:
                # A bad line by itself changes nothing, and callers often skip it and go on.
                self._lifetime.note_learning(len(lines) == 1 and isinstance(error, DataError))
                raise
            self._lifetime.note_learning(is_whole=True)
            return values

    def _run(self, lines: list[Line], learn: bool) -> Buffer:
        blocks, session = join_lines(lines, BLOCK_BYTES), self._session
        values = self._values.reset(len(lines))
        try:
            if len(blocks) == 1:  # parsing ahead would only slow a single line
                session.process(Chunk.of(self._parser.parse(blocks[0])), learn)
            else:
                for chunk in session.load(partial(self._parser.parse, each) for each in blocks):
                    session.process(chunk, learn)
        except BadLineError as error:
            note = " (the lines before it have been learned, and none after it)"
            raise DataError(f"{error}{note if learn and error.bad_line.line > 1 else ''}") from None
        return values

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
        with self._lock:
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
            trainer, options = (
                self._session.trainer,
                opening.options_set(self._config, opening.CALL_OPTIONS),
            )
            return snapshot_to_bytes(trainer.snapshot()), options, trainer.stats.tally.state

    def __setstate__(self, state: tuple[bytes, dict[str, Any], dict[str, Any]]) -> None:
        packed, options, tally = state
        self._adopt(opening.session_of(model_from_bytes(packed, options), tally), is_saved=False)
