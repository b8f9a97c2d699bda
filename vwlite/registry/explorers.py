"""The explorers: how a bandit turns its policies' scores into a probability for each action."""

from vwlite.core.record import Record


class ExplorerSpec(Record):
    kernel: str  # a subclass of Explorer
    options: tuple[str, ...] = ()  # those that it reads
    cost_types: tuple[str, ...] = ()  # the only ones that it takes, if it does not take all
    counts_examples: bool = False  # its choice depends on how many it has learned
    needs_state: bool = False  # of the rule, beyond the weights, even to predict

    @property
    def unused_options(self) -> set[str]:
        """Return the options of bandits that do nothing while this one explores."""
        return {"rank_all", *EXPLORER_OPTIONS} - {*EXPLORERS, *self.options}


_GREEDY = ("epsilon", "first_only")
_BOUNDS = ("cb_mellowness", "cb_min_cost", "cb_max_cost")
_REGCB = ExplorerSpec(
    "vwlite.tasks.bandits.regression:RegCB",
    ("first_only", *_BOUNDS),
    ("mtr",),
    counts_examples=True,
    needs_state=True,
)
_SQUARECB = ExplorerSpec(
    "vwlite.tasks.bandits.regression:SquareCB",
    ("epsilon", "gamma_scale", "gamma_exponent", "elim", *_BOUNDS),
    ("mtr",),
    counts_examples=True,
)

NO_EXPLORER = ExplorerSpec("vwlite.tasks.bandits.explorers:Explorer")
DEFAULT_EXPLORER = ExplorerSpec("vwlite.tasks.bandits.explorers:Greedy", _GREEDY)
EXPLORERS = {  # by the flag that chooses each
    "first": ExplorerSpec(
        "vwlite.tasks.bandits.explorers:First", ("epsilon",), counts_examples=True
    ),
    "softmax": ExplorerSpec("vwlite.tasks.bandits.explorers:Softmax", ("epsilon", "lambda")),
    "elim": _SQUARECB._replace(needs_state=True),
    "squarecb": _SQUARECB,
    "regcbopt": _REGCB,
    "regcb": _REGCB,
    "bag": ExplorerSpec("vwlite.tasks.bandits.ensembles:Bag", (*_GREEDY, "greedify")),
    "cover": ExplorerSpec(
        "vwlite.tasks.bandits.ensembles:Cover",
        (*_GREEDY, "psi", "nounif"),
        ("mtr", "ips", "dr"),
        counts_examples=True,
    ),
}
EXPLORER_OPTIONS = tuple(
    dict.fromkeys([*EXPLORERS, *(name for spec in EXPLORERS.values() for name in spec.options)])
)
