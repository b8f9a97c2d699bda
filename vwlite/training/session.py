"""A model that is handed batches one at a time, by a caller and not by a feed."""

from vwlite.core.batch import Batch
from vwlite.core.predictions import Predictions
from vwlite.training.gate import Gate
from vwlite.training.trainee import OnFault, Trainee


class Session:
    def __init__(self, trainee: Trainee) -> None:
        self.trainee = trainee
        self._can_learn = trainee.model.learner.learns
        last_class = trainee.model.learner.last_class
        # Two gates, so that a placeholder label given for prediction cannot bind training.
        self._gates = {learn: Gate(trainee.config, last_class) for learn in (False, True)}
        self._gates[False].training = False

    def process(
        self, batch: Batch, learn: bool, on_fault: OnFault, prepared: list[Predictions] | None = None
    ) -> None:
        """Learn or predict every row, for the trainee's observers to see. A bad row changes
        nothing, and goes to `on_fault`, which may raise."""
        self.trainee.model.learner.learns = learn and self._can_learn
        stop = self._gates[learn].admit(batch)
        prepared = prepared or self.trainee.prepare(batch)
        start = 0
        while start < stop:
            end = batch.next_event(start, stop)
            if end == start:
                end += 1
                facts = batch.describe(start)
                if facts["fault"]:
                    on_fault(batch, start, facts["fault"])
                else:
                    self._on_save_command(facts["tag"])
            self.trainee.learn(prepared, start, end, on_fault)
            start = end

    def finish_pass(self) -> None:
        self.trainee.model.learner.learns = self._can_learn  # the last batch may have been a query
        self.trainee.finish_pass()

    def _on_save_command(self, command: bytes) -> None:
        """Only text has such rows."""
