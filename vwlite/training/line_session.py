"""A run whose lines come from a caller: the daemon's clients, or a Workspace's."""

from contextlib import ExitStack

from vwlite.core.batch import Batch
from vwlite.core.errors import VwliteError
from vwlite.core.predictions import Predictions
from vwlite.readers.text import TextParser
from vwlite.training.listener import Listener
from vwlite.training.outputs import (
    METRICS_OUTPUTS,
    MODEL_OUTPUTS,
    PREDICTION_OUTPUTS,
    PredictionFile,
    check_run_outputs,
    save_on_command,
)
from vwlite.training.remarks import InputCounts, check_first_pass
from vwlite.training.results import Outcome, write_results
from vwlite.training.session import Session
from vwlite.training.summary import summarise
from vwlite.training.trainee import OnFault, Trainee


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

    def process(
        self,
        batch: Batch,
        learn: bool,
        on_fault: OnFault,
        prepared: list[Predictions] | None = None,
    ) -> None:
        if learn:
            if batch.labels_as_tags and not self.counts.labels_as_tags:  # the end may be days off
                self._listener.warn(
                    "a line like '1|a' is not learned: a word that touches the '|' is a tag; "
                    "put a space after a label"
                )
            self.counts.add(batch)
        super().process(batch, learn, on_fault, prepared)
        for file in self._files:
            file.output.flush()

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

    def finish(self) -> Outcome:
        """End as the command does: close the pass, and write the files that the options name."""
        trainee, config = self.trainee, self.trainee.config
        self.close()
        self.finish_pass()
        saves = any(getattr(config, name) for name in MODEL_OUTPUTS)
        if config.testonly or self.was_taught or saves:  # which keeps a blank model from -f
            check_first_pass(trainee, self.counts, self._gates[not config.testonly], self._listener)
        outcome = Outcome(trainee, summarise(trainee, self.counts.skipped_lines))
        write_results(outcome)
        return outcome

    def close(self) -> None:
        """The prediction files."""
        with ExitStack() as closing:
            while self._files:
                self.trainee.observers.remove(file := self._files.pop())
                closing.enter_context(file.output)
