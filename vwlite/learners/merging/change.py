"""What some models have learned since their common base, in the slots that they touched."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from vwlite.core.config import Config
from vwlite.learners.merging.packed import Cells, Doubles, Packed, Slots, differ, union
from vwlite.learners.merging.recipes import recipe_for
from vwlite.learners.model import Model

Item = TypeVar("Item")

MAXIMA = ("scale", "steepest")  # fields that hold the largest value so far; all others are averaged
LEAST_SCALE = np.finfo(np.float32).tiny


@dataclass(frozen=True)
class Change:
    fields: tuple[str, ...]
    slots: Slots
    cells: Cells  # means, weighted by the votes
    votes: Doubles  # by slot
    weight: float  # the importance of the examples learned
    scalars: Doubles  # a mean, weighted by that
    blank_weight: float  # likewise
    label_range: tuple[float, float]
    last_class: int
    totals: dict[str, float]

    def __sizeof__(self) -> int:
        return self.slots.nbytes + self.cells.nbytes + self.votes.nbytes


def close_batch(model: Model) -> None:
    """A merge, like the end of a pass, takes the step of an open mini-batch."""
    if model.config.learner in ("adagrad", "pegasos", "decay_sgd"):
        model.rule.finish_pass()


def change_of(model: Model, base: Packed, totals: Mapping[str, float]) -> Change:
    """`totals` are those of the examples that the model has met since it was `base`."""
    close_batch(model)
    part, recipe = Packed.of(model), recipe_for(model.config)
    fields, weight = part.rest.fields, totals.get("labelled_weight", 0.0)
    slots = union(base.slots, part.slots)
    before, after = base.spread(slots), part.spread(slots)
    touched = differ(before, after)
    slots, before, after = slots[touched], before[touched], after[touched]

    scalars = np.frombuffer(part.rest.scalars).copy()
    blank = np.array([part.rest.blank], np.float32)
    [blank_weight] = recipe.true_weights(np.zeros(1, np.uint32), blank, scalars)
    recipe.offer(slots, before, after, np.frombuffer(base.rest.scalars), scalars)
    votes = np.full(len(slots), weight, np.float64)
    if "scale" in fields:  # a weight learned from small values alone is far too large for others
        votes *= np.maximum(after[:, fields.index("scale")], LEAST_SCALE)
    return Change(
        fields=fields,
        slots=slots,
        cells=after,
        votes=votes,
        weight=weight,
        scalars=scalars,
        blank_weight=float(blank_weight),
        label_range=part.rest.label_range,
        last_class=part.rest.last_class,
        totals=dict(totals),
    )


def combine(first: Change, second: Change) -> Change:
    slots = union(first.slots, second.slots)
    in_first, in_second = (np.searchsorted(slots, each.slots) for each in (first, second))
    cells, votes = np.zeros((len(slots), len(first.fields)), np.float32), np.zeros(len(slots))
    cells[in_first], votes[in_first] = first.cells, first.votes
    votes[in_second] += second.votes

    earlier, shares = cells[in_second], (second.votes / votes[in_second])[:, None]
    means = (earlier * (1 - shares) + second.cells * shares).astype(np.float32)
    largest = [at for at, name in enumerate(first.fields) if name in MAXIMA]
    means[:, largest] = np.maximum(earlier[:, largest], second.cells[:, largest])
    cells[in_second] = means

    weight = first.weight + second.weight
    share = second.weight / weight if weight else 0.0
    labels = (*first.label_range, *second.label_range)
    return Change(
        fields=first.fields,
        slots=slots,
        cells=cells,
        votes=votes,
        weight=weight,
        scalars=first.scalars + (second.scalars - first.scalars) * share,
        blank_weight=first.blank_weight + (second.blank_weight - first.blank_weight) * share,
        label_range=(min(labels), max(labels)),
        last_class=max(first.last_class, second.last_class),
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


def merged(config: Config, base: Packed, change: Change) -> Packed:
    recipe, scalars = recipe_for(config), change.scalars.copy()
    slots = union(base.slots, change.slots)
    cells, touched = base.spread(slots), np.searchsorted(slots, change.slots)
    cells[:, 0] = recipe.true_weights(slots, cells, scalars)  # penalties reach idle slots too
    cells[touched] = recipe.accept(cells[touched], change.cells, change.votes / change.weight)
    recipe.settle(slots, cells, scalars)
    rest = replace(
        base.rest,
        settings=config.stored(),
        blank=[change.blank_weight, *base.rest.blank[1:]],
        label_range=change.label_range,
        last_class=change.last_class,
        scalars=scalars.tobytes(),
        totals=_added(base.rest.totals, change.totals),
    )
    return Packed(rest, slots, cells)


def _added(first: Mapping[str, float], second: Mapping[str, float]) -> dict[str, float]:
    return {name: first.get(name, 0) + second.get(name, 0) for name in {**first, **second}}
