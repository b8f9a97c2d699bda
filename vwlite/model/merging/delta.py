"""What some models have learned since their common base, in the slots that they touched."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from vwlite.model.merging.extrapolation import further_moves, progress, trust
from vwlite.model.merging.packed import Cells, Doubles, Packed, Slots, union
from vwlite.model.merging.strategies import MergeStrategy, Totals, strategy_for
from vwlite.model.model import Model
from vwlite.options.config import Config

Item = TypeVar("Item")

WEIGHTED_PROGRESS, ADDED_GRADIENTS, PARTS = range(3)  # the columns of a delta's evidence
LEAST_SCALE = np.finfo(np.float32).tiny


@dataclass(frozen=True)
class ModelDelta:
    maxima: list[int]  # the fields that take the largest value, and not the mean
    slots: Slots
    cells: Cells  # weighted means
    slot_weights: Doubles  # the sum of those weights
    evidence: Cells  # sums over the parts; it has no columns unless the strategy extrapolates
    weight: float  # the importance of the examples learned
    scalars: Doubles  # a mean, weighted by that
    blank_weight: float  # likewise
    label_range: tuple[float, float]
    last_class: int
    counters: NDArray[np.uint64]  # what the task's have gained, which may wrap around
    totals: dict[str, float]

    def __sizeof__(self) -> int:
        return sum(getattr(each, "nbytes", 0) for each in vars(self).values())

    def as_repeat(self) -> "ModelDelta":
        """Return it as a repeated part, which counts in the mean but has seen nothing new."""
        evidence = self.evidence.copy()
        evidence[:, ADDED_GRADIENTS:] = 0
        return replace(self, evidence=evidence, counters=np.zeros_like(self.counters))


def close_batch(model: Model) -> None:
    """A merge, like the end of a pass, takes the step of an open mini-batch."""
    if "batch_size" in model.config.rule.options:
        model.rule.finish_pass()


def delta_of(model: Model, base: Packed, totals: Totals) -> ModelDelta:
    """Return what a model has learned since it was `base`, from examples with these totals."""
    close_batch(model)
    part = Packed.of(model)
    strategy = strategy_for(model.config, base, np.frombuffer(part.rest.scalars), totals)
    fields, weight = part.rest.fields, totals.get("labelled_weight", 0.0)
    slots = union(base.slots, part.slots)
    before, after = base.spread(slots), part.spread(slots)
    touched = strategy.touched(before, after)
    slots, before, after = slots[touched], before[touched], after[touched]

    blank = np.array([part.rest.blank], np.float32)
    [blank_weight] = strategy.true_weights(np.zeros(1, np.uint32), blank)
    strategy.offer(slots, before, after)
    slot_weights = np.full(len(slots), weight, np.float64)
    if "scale" in fields:  # a weight learned from small values alone is far too large for others
        slot_weights *= np.maximum(after[:, fields.index("scale")], LEAST_SCALE)
    evidence = np.ones((len(slots), PARTS + 1 if strategy.extrapolates else 0), np.float32)
    if strategy.extrapolates:
        evidence[:, WEIGHTED_PROGRESS] = slot_weights * progress(strategy.time_constants(after))
        evidence[:, ADDED_GRADIENTS] = after[:, strategy.GRADIENTS] - before[:, strategy.GRADIENTS]
    return ModelDelta(
        maxima=[fields.index(name) for name in model.config.rule.maxima],
        slots=slots,
        cells=after,
        slot_weights=slot_weights,
        evidence=evidence,
        weight=weight,
        scalars=strategy.scalars,
        blank_weight=float(blank_weight),
        label_range=part.rest.label_range,
        last_class=part.rest.last_class,
        counters=_counters(part) - _counters(base),
        totals=dict(totals),
    )


def combine(first: ModelDelta, second: ModelDelta) -> ModelDelta:
    slots = union(first.slots, second.slots)
    in_first, in_second = (np.searchsorted(slots, each.slots) for each in (first, second))
    cells = np.zeros((len(slots), first.cells.shape[1]), np.float32)
    evidence = np.zeros((len(slots), first.evidence.shape[1]), np.float32)
    slot_weights = np.zeros(len(slots))
    cells[in_first], slot_weights[in_first] = first.cells, first.slot_weights
    evidence[in_first] = first.evidence
    slot_weights[in_second] += second.slot_weights
    evidence[in_second] += second.evidence

    earlier, shares = cells[in_second], (second.slot_weights / slot_weights[in_second])[:, None]
    means = (earlier * (1 - shares) + second.cells * shares).astype(np.float32)
    largest = first.maxima
    means[:, largest] = np.maximum(earlier[:, largest], second.cells[:, largest])
    cells[in_second] = means

    weight = first.weight + second.weight
    share = second.weight / weight if weight else 0.0
    labels = (*first.label_range, *second.label_range)
    return replace(
        first,
        slots=slots,
        cells=cells,
        slot_weights=slot_weights,
        evidence=evidence,
        weight=weight,
        scalars=first.scalars + (second.scalars - first.scalars) * share,
        blank_weight=first.blank_weight + (second.blank_weight - first.blank_weight) * share,
        label_range=(min(labels), max(labels)),
        last_class=max(first.last_class, second.last_class),
        counters=first.counters + second.counters,
        totals=_added(first.totals, second.totals),
    )


def in_a_tree(items: Iterable[Item], join: Callable[[Item, Item], Item]) -> Item:
    """Join neighbours, then neighbouring pairs, and so on. The rounding of a merge thus depends on
    the order of its parts alone, and only a logarithm of them wait at any time."""
    waiting: list[Item] = []
    for count, item in enumerate(items, 1):
        while count % 2 == 0:
            item, count = join(waiting.pop(), item), count // 2
        waiting.append(item)
    result = waiting.pop()
    while waiting:
        result = join(waiting.pop(), result)
    return result


def merged(config: Config, base: Packed, delta: ModelDelta) -> Packed:
    strategy = strategy_for(config, base, delta.scalars, delta.totals)
    slots = union(base.slots, delta.slots)
    cells, touched = base.spread(slots), np.searchsorted(slots, delta.slots)
    cells[:, 0] = strategy.true_weights(slots, cells)  # penalties reach idle slots too
    before = cells[touched]
    after = strategy.accept(before, delta.cells, delta.slot_weights / delta.weight)
    if strategy.extrapolates:
        after = _extrapolated(strategy, delta, before, after)
    cells[touched] = after
    strategy.finalize(slots, cells)
    rest = base.rest._replace(
        settings=config.stored(),
        blank=[delta.blank_weight, *base.rest.blank[1:]],
        label_range=delta.label_range,
        last_class=delta.last_class,
        counters=tuple((_counters(base) + delta.counters).tolist()),
        scalars=strategy.scalars.tobytes(),
        totals=_added(base.rest.totals, delta.totals),
    )
    return Packed(rest, slots, cells)


def _extrapolated(strategy: MergeStrategy, delta: ModelDelta, before: Cells, means: Cells) -> Cells:
    """Return the mean cells, with each weight about where one machine would have taken it."""
    weighted_progress, gradients, part_counts = delta.evidence.T
    joint, cells = means.copy(), means.copy()
    joint[:, strategy.GRADIENTS] = before[:, strategy.GRADIENTS] + gradients
    distances = further_moves(
        moves=means[:, 0].astype(np.float64) - before[:, 0],
        mean_progress=weighted_progress / delta.slot_weights,
        joint_progress=progress(strategy.time_constants(joint)),
        part_counts=np.where(means[:, 0] == 0, 0, part_counts),  # so that --l1 keeps its zeros
        gradients=gradients,
        classes=delta.slots & np.uint32((1 << strategy.config.output_bits) - 1),
    )
    updates = max(min(delta.totals.get("examples", 0), delta.weight), 1) * strategy.config.outputs
    share = trust(strategy.time_constants(means), part_counts, updates)
    strategy.move(cells, distances * share)
    return cells


def _counters(model: Packed) -> NDArray[np.uint64]:
    return np.array(model.rest.counters, np.uint64)


def _added(first: Totals, second: Totals) -> dict[str, float]:
    return {name: first.get(name, 0) + second.get(name, 0) for name in {**first, **second}}
