"""Making up for what a mean leaves out: the parts together have seen more than each did.

A weight that every part has had time to learn is best averaged. That of a rare feature has gone
only some of its way in each part, and one machine would have taken it further. A strategy estimates
from a slot's accumulated gradient for how many *time constants* it has learned.
"""

import numpy as np
from numpy.typing import NDArray

from vwlite.model.merging.packed import Cells, Doubles

HALF_TRUSTED_STEP = 0.4  # chosen on clicks, text and tables, with 4 and 16 parts


def progress(time_constants: Doubles) -> Doubles:
    """Return the share of its way that each weight has come."""
    return -np.expm1(-time_constants)


def further_moves(
    moves: Doubles,
    mean_progress: Doubles,
    joint_progress: Doubles,
    part_counts: Cells,
    gradients: Cells,
    classes: NDArray[np.uint32],
) -> Doubles:
    """Return what to add to each weight, beyond the parts' mean move from the base."""
    gains = np.divide(joint_progress, mean_progress, np.ones(len(moves)), where=mean_progress > 0)
    excess = np.clip(gains, 1, np.maximum(part_counts, 1)) - 1  # at most the sum of the moves
    further, shortfall = moves * excess, mean_progress * excess
    # What all slots have in common is the level of the labels, which each part has learned in
    # full. It is taken out, with gradients standing for frequency, so that the mean score stays.
    drift, room = (np.bincount(classes, gradients * each) for each in (further, shortfall))
    level = np.divide(drift, room, np.zeros(len(room)), where=room > 0)
    return np.asarray(further - shortfall * level[classes])


def trust(time_constants: Doubles, part_counts: Cells, updates: float) -> float:
    """Return the share of the further moves to make. They treat each slot by itself, which holds
    while one update removes little of its example's error. Where it removes much, as with many
    crossed features, those have shared the work and are further on than each one seems."""
    step = float(np.sum(time_constants * part_counts)) / updates
    joint_step = step * float(np.sqrt(part_counts.max(initial=0))) / HALF_TRUSTED_STEP
    return 1 / (1 + joint_step * joint_step)
