"""Warnings about a run that went through, but whose model or figures are not what they could be."""

import math
from array import array
from collections.abc import Iterator

from vwlite.core.buffer import Buffer
from vwlite.core.config import FTRL_FAMILY, Config
from vwlite.core.table import WeightTable
from vwlite.training.metrics.counts import ClassCounts, ScalarCounts
from vwlite.training.metrics.figures import average_loss
from vwlite.training.metrics.history import LabelOrder
from vwlite.training.trainee import Trainee

FEWEST_TO_JUDGE = 100  # examples; on fewer, any model may lose to a constant picked in hindsight
FEWEST_EXPECTED_TURNS = 20
SORTED_SHARE = 0.1  # of the turns that a random order would take
CROWDED_SHARE = 0.5  # of the slots; by then every other feature shares its slot
ROOMY_LOAD = 1 / 8  # features to a slot
SAMPLED_SLOTS = 1024


def advice(trainee: Trainee) -> list[str]:
    found = [] if trainee.config.solves_in_rounds else [*_on_order(trainee.metrics.order)]
    found += _on_loss(trainee)
    if not trainee.config.testonly:
        found += _on_crowding(trainee.model.rule.table)
    return found


def _on_order(order: LabelOrder) -> Iterator[str]:
    """In a random order, the label rises as often as it falls. Sorted numbers do only one of the
    two, and classes that come in blocks do little of either."""
    expected = order.examples * (1 - order.labels.concentration()) / 2
    turns = min(order.rises, order.falls)
    if expected >= FEWEST_EXPECTED_TURNS and turns < SORTED_SHARE * expected:
        yield (
            "the input is sorted by label, so the model favours the last labels and the loss "
            "reported while training is too good; use --shuffle"
        )


def _on_loss(trainee: Trainee) -> Iterator[str]:
    counts = trainee.metrics.counts
    loss = average_loss(counts, trainee.config)
    if loss is None or counts.sums["examples"] < FEWEST_TO_JUDGE:
        return
    # A tie within rounding is no defeat, and nothing beats a constant if all labels are alike.
    if loss.model > loss.constant * (1 + 1e-5) and not _has_one_label(counts):
        yield (
            f"the model loses to a constant prediction (average loss {loss.model:.6g} against "
            f"{loss.constant:.6g}); {_remedy(trainee.config)}"
        )


def _has_one_label(counts: ScalarCounts | ClassCounts) -> bool:
    if isinstance(counts, ClassCounts):
        return sum(map(bool, counts.table()[0])) == 1
    return len(counts.labels) == 1


def _remedy(config: Config) -> str:
    if config.testonly:
        return "check that this data is like that which it was trained on"
    if config.solves_in_rounds:
        return "try another --l2 or --l1"
    rate = "--ftrl_alpha" if config.learner in FTRL_FAMILY else "--learning_rate"
    return f"try another {rate}, or --tune"


def _on_crowding(table: WeightTable) -> Iterator[str]:
    share = used_share(table)
    if share >= CROWDED_SHARE and table.bits < 32:
        load = -math.log(max(1 - share, 1 / SAMPLED_SLOTS))  # as features fall at random
        bits = min(table.bits + math.ceil(math.log2(load / ROOMY_LOAD)), 32)
        yield (
            f"the weight table of -b {table.bits} is about {share:.0%} full, so many features "
            f"are likely to share a weight; try -b {bits}"
        )


def used_share(table: WeightTable) -> float:
    """Of the table's rows, from a sample, since a scan of them all can take longer than the run."""
    rows = 1 << (table.bits - table.class_bits)
    count = min(rows, SAMPLED_SLOTS)
    step = int(rows * 0.6180339887) | 1  # spreads evenly, and meets no row twice
    slots = array("I", [(at * step % rows) << table.class_bits for at in range(count)])
    cells, blank = bytes(table.read(Buffer(slots))), array("f", table.blank_cell).tobytes()
    return sum(not cells.startswith(blank, at * len(blank)) for at in range(count)) / count
