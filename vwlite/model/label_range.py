"""What the range of a model's labels shows of how it was trained."""

from collections.abc import Mapping

from vwlite.model.model import WIDE_RANGE
from vwlite.model.snapshot import Snapshot
from vwlite.options.config import Config
from vwlite.registry.losses import LOSS_OF_LINK


def trained_loss(snapshot: Snapshot, link: str) -> str | None:
    """Return the loss that made a model's weights, if the model says or shows it."""
    if loss := snapshot.settings.get("loss_function"):
        return str(loss)
    # VW's files leave it out, but only the losses that have a link widen the range just so.
    (low, high), loss = snapshot.label_range, LOSS_OF_LINK.get(link, "logistic")
    return loss if low == -WIDE_RANGE and (high == WIDE_RANGE or loss == "poisson") else None


def lower_side(
    config: Config, label_range: tuple[float, float], totals: Mapping[str, float]
) -> int | None:
    """Return 0 or -1, if a model has learned labels from that to 1 as plain numbers."""
    if label_range not in ((0, 1), (-1, 1)):
        return None
    has_only_ones = 0 < totals.get("labelled_weight", 0) <= totals.get("label_sum", 0)
    is_of_classes = config.has_two_sides or config.task.labels.has_classes or config.task.decides
    return None if has_only_ones or is_of_classes else int(label_range[0])
