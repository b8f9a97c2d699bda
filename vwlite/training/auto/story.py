"""What a search tells the user: each step with its gain, and what it chose."""

import math
from collections.abc import Sequence

from vwlite.callbacks import Callbacks, plural, printable
from vwlite.training.auto.fitting import Fit, Fitter
from vwlite.training.auto.screening import Cross


class Story:
    def __init__(self, callbacks: Callbacks, fitter: Fitter) -> None:
        self._notice, self._fitter = callbacks.notice, fitter
        self._is_squared = fitter.config({}).loss.is_squared
        self._best = math.inf

    def add(self, step: str, fit: Fit) -> None:
        if math.isinf(self._best) and (loss := fit.stats.metrics.evaluation.average_loss()):
            self._begin()
            self._row("constant", loss.constant)
        self._row(step, fit.loss)

    def _begin(self) -> None:
        sample, folds = self._fitter.sample, self._fitter.folds
        held = f"{sum(len(fold.held_out) for fold in folds):,} are"
        if folds[0].held_out_weights is not None:
            held = "their importances seem to be counts, so a tenth of each is"
        where = f", in {len(folds)} folds" if len(folds) > 1 else ""
        self._notice(f"searching on {plural(len(sample), 'row')}; {held} held out{where}")
        measure = "held-out RMSE" if self._is_squared else "held-out loss"
        self._notice(f"  {'step':<20}{measure:>14}   gain")

    def _row(self, step: str, loss: float) -> None:
        loss = math.sqrt(loss) if self._is_squared else loss
        gain = f"{1 - loss / self._best:7.1%}" if loss < self._best < math.inf else ""
        note = gain or ("   none" if math.isfinite(self._best) else "")
        self._notice(f"  {step:<20}{loss:>14.6g}{note}")
        self._best = min(self._best, loss)

    def add_last_rows(self, fit: Fit) -> None:
        self._notice("the dates are in order, so the latest tenth of the rows is held out next")
        loss = math.sqrt(fit.loss) if self._is_squared else fit.loss
        step = "with crosses" if "cross" in fit.options else "without crosses"
        self._notice(f"  {step:<20}{loss:>14.6g}")

    def conclude(self, crosses: Sequence[Cross]) -> None:
        if crosses:
            named = ", ".join("*".join(each) for each in crosses)
            self._notice(printable(f"crosses = {named}"))
