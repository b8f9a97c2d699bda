"""A model that is handed batches one at a time, by a caller and not by a feed."""

from vwlite.core.batch import Batch
from vwlite.core.predictions import Predictions
from vwlite.training.gate import Gate
from vwlite.training.teaching import teach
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
        self,
        batch: Batch,
        learn: bool,
        on_fault: OnFault,
        prepared: list[Predictions] | None = None,
    ) -> None:
        """Learn or predict every row, for the trainee's observers to see. A bad row changes
        nothing, and goes to `on_fault`, which may raise."""
        self.trainee.model.learner.learns = learn and self._can_learn
        stop = self._gates[learn].admit(batch)
        prepared = prepared or self.trainee.prepare(batch)
        teach(self.trainee, batch, prepared, 0, stop, on_fault, self._on_save)

    def finish_pass(self) -> None:
        self.trainee.model.learner.learns = self._can_learn  # the last batch may have been a query
        self.trainee.finish_pass()

    def _on_save(self, path: str, line: int) -> None:
        """Only text has such rows."""
