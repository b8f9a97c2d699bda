"""The search for crosses. It follows GA2M, of Lou et al., KDD 2013, and AutoCross, of Luo et al.,
KDD 2019: screen many candidates cheaply, and keep a round's best only if a whole fit gains."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations

from vwlite.options.columns import joined_names
from vwlite.training.auto.fitting import Fit, Fitter, climb
from vwlite.training.auto.screening import Cross, Screening
from vwlite.training.auto.views import RUNGS

ROUNDS = 4
LEAST_GAIN = 0.001  # for which a round is kept
MOST_COLUMNS = 40  # that are paired; of more, those that tell most alone
TRIED, ADDED, KEPT = 32, 8, 100  # candidates in a round
MOST_PRODUCTS = 400  # features that one cross gives the average row
MOST_IN_ALL = 600
FAR_BELOW = 8  # the factor by which a rate must be under the usual one for that to be tried again

Ladder = Sequence[str]  # a column's namespace on each rung


def by_strength(screening: Screening, namespaces: Sequence[str]) -> list[int]:
    """Return the positions of some namespaces, from the one that tells most about the label."""
    gains = screening.gains([(name,) for name in namespaces])
    return sorted(range(len(gains)), key=lambda at: -gains[at])


class CrossSearch:
    def __init__(
        self, fitter: Fitter, start: Fit, columns: Sequence[Ladder], rate: str, usual_rate: float
    ) -> None:
        """`rate` is the option that may change as crosses are added, if there is one."""
        self._fitter, self._rate, self._usual_rate = fitter, rate, usual_rate
        self.start = self.best = start
        self._screening = screening = Screening(fitter, fitter.config(start.options))
        columns = [column for column in columns if screening.operand(column[0]).varies]
        kept = by_strength(screening, [column[0] for column in columns])[:MOST_COLUMNS]
        self._columns = [columns[at] for at in sorted(kept)]
        self.crosses: list[Cross] = []

    def run(self) -> Iterator[Fit]:
        """Yield the fit of each round that gains."""
        pool = list(self._first_pool())
        for number in range(1, ROUNDS + 1):
            self._screening.start_from(self._fitter.config(self.best.options))
            pool = [cross for cross in dict.fromkeys(pool) if self._is_affordable(cross, [])]
            gains = dict(zip(pool, self._screening.gains(pool), strict=True))
            pool.sort(key=lambda cross: -gains[cross])
            # Further folds hold out the screened rows, so a fit would confirm a gain by chance.
            least = self._screening.gain_by_chance(len(pool)) if self._fitter.folds[1:] else 0
            added = self._accept([cross for cross in pool[:TRIED] if gains[cross] > least])
            wanted = self.best.loss - LEAST_GAIN * abs(self.best.loss)
            if not added or (fit := self._fit_with(added, number)).loss >= wanted:
                return
            self.best, self.crosses = fit, self.crosses + added
            yield fit
            triples = [triple for pair in added for triple in self._extensions(pair)]
            pool = [cross for cross in pool[:KEPT] + triples if cross not in self.crosses]

    def _first_pool(self) -> Iterator[Cross]:
        for one, other in combinations(self._columns, 2):
            yield from zip(one, other, strict=True)
        for name, *_ in self._columns:  # a namespace of several features, with itself
            if "@" not in name and self._screening.operand(name).mean_count > 1.5:
                yield name, name

    def _extensions(self, pair: Cross) -> Iterator[Cross]:
        for rung in range(RUNGS if len(pair) == 2 else 0):
            names = [column[rung] for column in self._columns]
            if set(pair) <= set(names):
                triples = ((*pair, name) for name in names if name not in pair)
                yield from (tuple(sorted(triple, key=names.index)) for triple in triples)

    def _size(self, cross: Cross) -> float:
        return math.prod(self._screening.operand(name).mean_count for name in cross)

    def _is_affordable(self, cross: Cross, added: list[Cross]) -> bool:
        crosses = [*self.crosses, *added, cross]
        return self._size(cross) <= MOST_PRODUCTS and sum(map(self._size, crosses)) <= MOST_IN_ALL

    def _accept(self, candidates: list[Cross]) -> list[Cross]:
        added: list[Cross] = []
        for cross in candidates:
            has_room = len(added) < ADDED and self._is_affordable(cross, added)
            if has_room and self._screening.gains([cross])[0] > 0:
                self._screening.accept(cross)
                added.append(cross)
        return added

    def _fit_with(self, added: list[Cross], number: int) -> Fit:
        named = list(map(joined_names, self.crosses + added))
        options, title = {**self.best.options, "cross": named}, f"crosses, round {number}"
        if not (name := self._rate):
            return self._fitter.best(title, options)
        rate, usual = options[name], self._usual_rate
        fit = self._fitter.best(title, options, {**options, name: rate / 2})
        # Where the columns alone tell next to nothing, their best rate is one that hardly learns.
        # A small gain from a higher rate does not show that, and can be lost in the later rounds.
        if rate < usual / FAR_BELOW:
            bold = self._fitter.best(title, {**options, name: usual})
            if self.best.loss - bold.loss > 2 * max(self.best.loss - fit.loss, 0):
                return climb(self._fitter, title, options, name, usual)
        if 0 <= fit.loss < self.best.loss / 2:  # the rate was chosen for quite another model
            climbed = climb(self._fitter, title, options, name, rate)
            return min(fit, climbed, key=lambda each: each.loss)
        return fit
