"""A run whose lines come from a caller: the daemon's clients, or a Workspace's."""

from collections.abc import Iterator
from contextlib import ExitStack

from vwlite.callbacks import Listener
from vwlite.core.batch import Batch
from vwlite.core.errors import DataError, OutputError, VwliteError
from vwlite.core.predictions import Predictions
from vwlite.metrics.summary import summarise
from vwlite.readers.text.parser import TextParser
from vwlite.training.input_warnings import InputCounts, check_first_pass
from vwlite.training.outputs import (
    METRICS_OUTPUTS,
    MODEL_OUTPUTS,
    PREDICTION_OUTPUTS,
    check_run_outputs,
    save_on_command,
)
from vwlite.training.prediction_file import PredictionFile
from vwlite.training.results import Outcome, write_results
from vwlite.training.session import Session
from vwlite.training.trainer import OnFault, Trainee


class LineSession(Session):
    def __init__(
        self, trainee: Trainee, listener: Listener, previous: "LineSession | None" = None
    ) -> None:
        """It takes over the prediction files of a `previous` one."""
        super().__init__(trainee)
        config = trainee.config
        self.parser = TextParser(config)
        self.counts = InputCounts()
        self._listener = listener
        self._files: list[PredictionFile]
        if previous:
            self._files = [file.continued(config) for file in previous._files]
        else:
            check_run_outputs(config)
            named = [name for name in PREDICTION_OUTPUTS if getattr(config, name) is not None]
            self._files = [PredictionFile(config, name) for name in named]
        trainee.observers += self._files

    def steps(
        self, batch: Batch, learn: bool, on_fault: OnFault, prepared: list[Predictions] | None
    ) -> Iterator[None]:
        if learn:
            if batch.labels_as_tags and not self.counts.labels_as_tags:  # the end may be days off
                self._listener.warn(
                    "a line like '1|a' is not learned: a word that touches the '|' is a tag; "
                    "put a space after a label"
                )
            self.counts.add(batch)
        try:
            yield from super().steps(batch, learn, on_fault, prepared)
        except DataError:
            self._flush()  # the predictions before the bad line
            raise
        self._flush()

    def _flush(self) -> None:
        for file in self._files:
            file.flush()

    def _on_save(self, path: str, line: int) -> None:
        try:
            target = save_on_command(self.trainee, path)
            self._listener.notice(f"saving regressor to {target}")
        except VwliteError as error:
            self._listener.warn(f"a save line saves nothing: {error}")

    @property
    def was_taught(self) -> bool:
        return self._gates[True].labelled > 0

    @property
    def writes_files(self) -> bool:
        names = (*MODEL_OUTPUTS, *PREDICTION_OUTPUTS, *METRICS_OUTPUTS)
        return any(getattr(self.trainee.config, name) for name in names)

    def finish(self, rescues_model: bool = False) -> Outcome:
        """End as the command does: close the pass, and write the files that the options name.
        With `rescues_model`, -f is written even if one of the others cannot be."""
        trainee, config = self.trainee, self.trainee.config
        self.finish_pass()
        saves = any(getattr(config, name) for name in MODEL_OUTPUTS)
        try:
            if config.testonly or self.was_taught or saves:  # which keeps a blank model from -f
                gate = self._gates[not config.testonly]
                check_first_pass(trainee, self.counts, gate, self._listener)
            outcome = Outcome(trainee, summarise(trainee, self.counts.skipped_lines))
            self.close()
            write_results(outcome)
        except (OutputError, BrokenPipeError):
            if rescues_model and config.final_regressor:
                save_on_command(trainee, "")
            raise
        finally:
            self.close()
        return outcome

    def close(self) -> None:
        """Write out and close the prediction files."""
        with ExitStack() as closing:
            for file in self.release_files():
                closing.enter_context(file.output)
                closing.callback(file.flush)

    def release_files(self) -> list[PredictionFile]:
        """Stop writing to the prediction files, and return them."""
        files, self._files = self._files, []
        for file in files:
            self.trainee.observers.remove(file)
        return files
