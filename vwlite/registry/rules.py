"""The update rules, which the manual and the messages call learners."""

from vwlite.core.record import Record


class RuleSpec(Record):
    name: str  # also the flag that chooses it
    kernel: str  # a subclass of Rule, which names a cell's fields
    options: tuple[str, ...]  # those that it reads and some rule does not; its rate comes first
    tune: tuple[str, tuple[float, ...]] | None = None  # an option, and the values that --tune tries
    scalars: tuple[str, ...] = ()  # the numbers that it keeps beside the table, in their order
    output_scalars: tuple[str, ...] = ()  # those that follow them, repeated for each output
    maxima: tuple[str, ...] = ()  # fields that hold a largest value, so a merge takes no mean
    merge: str | None = "vwlite.model.merging.strategies:MergeStrategy"
    variants: tuple[str, ...] = ()  # further flags that choose it
    default_loss: str | None = None  # in place of the task's
    losses: tuple[str, ...] = ()  # the only ones that it takes, if it does not take all
    is_tuned_by_default: bool = False
    is_online: bool = True  # otherwise it reads all the input, and then solves in rounds
    is_in_vw: bool = False
    has_sensitivity: bool = False  # which --confidence and --active need
    ignores_weights: bool = False  # it learns from fresh bets, and not from the stored score
    sets_weights_first: bool = False  # a step sets the weights, and then scores by them
    scale_free_option: str = ""  # under this, it learns alike from features of any size
    lazy_options: tuple[str, ...] = ()  # under these, it rounds a score unlike its saved weights do
    deferred_options: tuple[str, ...] = ()  # by which an idle cell's weight is brought up to date

    @property
    def title(self) -> str:
        """Return the rule's name as a message gives it."""
        return "the default learner" if self.name == DEFAULT_RULE else f"--{self.name}"

    @property
    def takes_single_steps(self) -> bool:
        """Return whether a task may step one of its models at a time, as VW's tasks do."""
        return self.is_in_vw

    def scalar_slice(self, name: str) -> slice:
        """Return the positions of one of `output_scalars`, by output."""
        first = len(self.scalars) + self.output_scalars.index(name)
        return slice(first, None, len(self.output_scalars))

    def takes(self, option: str) -> bool:
        """Return whether an option has an effect under this rule."""
        return option in self.options or option not in RULE_OPTIONS


DEFAULT_RULE = "gradient"
GRADIENT_FLAGS = ("sgd", "adaptive", "normalized", "invariant")
_FTRL_OPTIONS = ("ftrl_alpha", "ftrl_beta", "initial_weight")
_SCALED_OPTIONS = ("learning_rate", "l2", "batch_size", "max_norm", "bias_rate")
_SCALED_SCALARS = ("scale", "squared_norm", "bias", "bias_gradient")

# The values to tune are about threefold apart, around each rule's default.
_SPECS = [
    RuleSpec(
        "gradient",
        "vwlite.rules.gradient:Gradient",
        options=(
            *("learning_rate", "power_t", "decay_learning_rate", "l1", "l2"),
            *("initial_weight", "constant", "initial_t"),
        ),
        tune=("learning_rate", (0.05, 0.15, 0.5, 1.5, 5, 15, 50)),
        scalars=("time", "decay", "gravity", "contraction"),
        output_scalars=("norm_sum", "norm_weight"),
        maxima=("scale",),
        merge="vwlite.model.merging.strategies:Gradient",
        variants=GRADIENT_FLAGS,
        scale_free_option="normalized",
        lazy_options=("l2",),
        is_tuned_by_default=True,
        is_in_vw=True,
        has_sensitivity=True,
    ),
    RuleSpec(
        "ftrl",
        "vwlite.rules.ftrl:Ftrl",
        options=(*_FTRL_OPTIONS, "l1", "l2"),
        tune=("ftrl_alpha", (0.02, 0.05, 0.15, 0.5, 1.5, 5, 15)),
        merge="vwlite.model.merging.strategies:Ftrl",
        is_tuned_by_default=True,
        is_in_vw=True,
        has_sensitivity=True,
    ),
    RuleSpec(
        "coin",
        "vwlite.rules.coin:Coin",
        options=_FTRL_OPTIONS,
        tune=("ftrl_alpha", (0.4, 1.2, 4, 12, 40)),
        scalars=("norm_sum", "norm_weight"),
        maxima=("scale", "steepest"),
        merge="vwlite.model.merging.strategies:Coin",
        scale_free_option="coin",
        is_tuned_by_default=True,
        is_in_vw=True,
        has_sensitivity=True,
        ignores_weights=True,
    ),
    RuleSpec(
        "pistol",
        "vwlite.rules.pistol:Pistol",
        options=_FTRL_OPTIONS,
        tune=("ftrl_beta", (0.15, 0.5, 1.5)),
        maxima=("scale",),
        is_tuned_by_default=True,
        is_in_vw=True,
        has_sensitivity=True,
        ignores_weights=True,
        sets_weights_first=True,
    ),
    RuleSpec(
        "adagrad",
        "vwlite.rules.adagrad:Adagrad",
        options=("learning_rate", "l1", "l2", "batch_size", "adagrad_eps"),
        tune=("learning_rate", (0.02, 0.05, 0.15, 0.5, 1.5)),
        scalars=("steps", "open_examples"),
        merge="vwlite.model.merging.strategies:Adagrad",
        lazy_options=("l1", "l2"),
        deferred_options=("learning_rate", "adagrad_eps", "l1", "l2"),
        is_tuned_by_default=True,
    ),
    RuleSpec(
        "pegasos",
        "vwlite.rules.pegasos:Pegasos",
        options=_SCALED_OPTIONS,
        tune=("l2", (1e-5, 1e-4, 1e-3, 1e-2)),
        scalars=("steps", "open_examples"),
        output_scalars=_SCALED_SCALARS,
        merge="vwlite.model.merging.strategies:ScaledVector",
        lazy_options=_SCALED_OPTIONS,
        default_loss="hinge",
    ),
    RuleSpec(
        "decay_sgd",
        "vwlite.rules.decay_sgd:DecaySgd",
        options=(*_SCALED_OPTIONS, "power_t"),
        tune=("learning_rate", (0.003, 0.01, 0.03, 0.1, 0.3)),
        scalars=("steps", "open_examples"),
        output_scalars=_SCALED_SCALARS,
        merge="vwlite.model.merging.strategies:ScaledVector",
        lazy_options=_SCALED_OPTIONS,
    ),
    RuleSpec(
        "coord_descent",
        "vwlite.rules.coord_descent:CoordDescent",
        options=(
            *("learning_rate", "l1", "l2"),
            *("feature_selector", "selector_top_k", "cd_rounds", "cd_tol"),
        ),
        merge=None,
        losses=("classic", "squared", "logistic"),
        is_online=False,
    ),
]
RULES = {spec.name: spec for spec in _SPECS}
RULE_FLAGS = tuple(name for name in RULES if name != DEFAULT_RULE)
RULE_OPTIONS = frozenset(option for spec in _SPECS for option in spec.options)
