"""A model that is handed batches one at a time, by a caller and not by a feed."""

from collections.abc import Iterator

from vwlite.core.batch import Batch
from vwlite.core.predictions import Predictions
from vwlite.loader.label_preprocessor import Gate
from vwlite.training.teaching import teach
from vwlite.training.trainer import OnFault, Trainee


class Session:
    def __init__(self, trainee: Trainee) -> None:
        self.trainee = trainee
        self._can_learn = trainee.model.learner.learns
        last_class = trainee.model.learner.last_class
        # Two gates, so that a placeholder label given for prediction cannot bind training.
        self._gates = {learn: Gate(trainee.config, last_class) for learn in (False, True)}
        self._gates[False].training = False

    def process(
        self,
        batch: Batch,
        learn: bool,
        on_fault: OnFault,
        prepared: list[Predictions] | None = None,
    ) -> None:
        """Learn or predict every row, for the trainee's observers to see. A bad row changes
        nothing, and goes to `on_fault`, which may raise."""
        for _ in self.steps(batch, learn, on_fault, prepared):
            pass

    def steps(
        self, batch: Batch, learn: bool, on_fault: OnFault, prepared: list[Predictions] | None
    ) -> Iterator[None]:
        """Do the work of `process`, with a pause after each `save` line, bad line, or bounded
        number of features."""
        trainee = self.trainee
        start, stop = 0, self._gates[learn].admit(batch)
        prepared = prepared or trainee.prepare(batch)
        while start < stop:
            trainee.model.learner.learns = learn and self._can_learn
            trainee.tally.is_query = not learn
            if start == prepared[0].examples.stop:
                prepared[0] = trainee.model.prepare(batch, start)
            end = min(batch.next_event(start, stop) + 1, prepared[0].examples.stop, stop)
            teach(trainee, batch, prepared, start, end, on_fault, self._on_save)
            start = end
            yield

    def finish_pass(self) -> None:
        self.trainee.model.learner.learns = self._can_learn  # the last batch may have been a query
        self.trainee.tally.is_query = False
        self.trainee.finish_pass()

    def _on_save(self, path: str, line: int) -> None:
        """Only text has such rows."""
