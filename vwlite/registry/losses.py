"""The loss functions."""

from vwlite.core.record import Record


class LossSpec(Record):
    options: tuple[str, ...] = ()  # which no other loss reads
    classifies: bool = False  # its labels are -1 and 1
    is_squared: bool = False  # so the best constant is the mean label
    links: tuple[str, ...] = ()  # if it has any, its scores are logarithms, which these undo

    @property
    def takes_any_scale(self) -> bool:
        """Return whether labels may be shifted and scaled."""
        return not (self.classifies or self.links)


LOSSES = {
    "squared": LossSpec(is_squared=True),
    "classic": LossSpec(is_squared=True),
    "logistic": LossSpec(
        ("logistic_min", "logistic_max"), classifies=True, links=("logistic", "glf1")
    ),
    "hinge": LossSpec(classifies=True),
    "quantile": LossSpec(("quantile_tau",)),
    "expectile": LossSpec(("expectile_q",)),
    "poisson": LossSpec(links=("poisson",)),
}
LOSS_OF_LINK = {link: name for name, spec in LOSSES.items() for link in spec.links}
