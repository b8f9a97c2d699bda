"""From the options given, and those that a model stores, to one checked Config."""

from collections.abc import Iterator, Mapping
from itertools import combinations, product
from typing import Any

from vwlite.core.errors import UsageError
from vwlite.options.config import GRADIENT_FLAGS, LEARNER_FLAGS, OPTIONS, VW_LEARNERS, Config
from vwlite.options.groups import group_bytes
from vwlite.options.option import Kind
from vwlite.options.vw_flags import LEFT_OUT

BETTING = ("pistol", "coin")  # they make each score afresh, from their sums of gradients alone
LOSS_OF_LINK = {"logistic": "logistic", "glf1": "logistic", "poisson": "poisson"}

_LOSS_OF_PARAMETER = {
    "quantile_tau": "quantile",
    "expectile_q": "expectile",
    "logistic_min": "logistic",
    "logistic_max": "logistic",
}
_ONE_MODEL_ONLY = (
    *("testonly", "predictions", "raw_predictions", "audit", "confidence", "active"),
    *("checkpoint_every", "resume", "save_per_pass"),
)
_EXCLUSIVE = [
    ("oaa", "binary"),
    ("oaa", "confidence"),
    ("oaa", "active"),
    ("oaa", "logistic_min"),
    ("oaa", "logistic_max"),
    ("oaa", "positive"),
    ("named_labels", "label_words"),
    *combinations(("csv", "parquet", "libsvm", "vw_text"), 2),
    ("probabilities", "scores"),
    ("confidence", "active"),
    ("validation", "testonly"),
    ("validation", "holdout_after"),
    ("validation", "holdout_period"),
    *product(("sweep", "tune"), _ONE_MODEL_ONLY),
    ("pegasos", "l1"),
    ("decay_sgd", "l1"),
]
_REQUIRES = [
    ("probabilities", "oaa"),
    ("scores", "oaa"),
    ("named_labels", "oaa"),
    ("skips", "ngram"),
    ("active", "simulation"),
    ("resume", "final_regressor"),
]
_IDLE_WITH = [
    ("constant", "oaa"),
    ("constant", "noconstant"),
    ("bias_rate", "noconstant"),
    ("holdout_after", "holdout_off"),
]
_CROSSES = ("quadratic", "cubic", "interactions", "cross", "sweep")
_ALSO_NEEDS = {"permutations": _CROSSES, "leave_duplicate_interactions": _CROSSES}
# Where the order of a repeated option's values means nothing.
_UNORDERED = ("quadratic", "cubic", "interactions", "cross")
_LETTER_SETS = ("ignore", "keep", "ignore_linear")  # VW saves `--keep b --keep a` as `--keep ab`


def settle(given: Mapping[str, Any], stored: Mapping[str, Any] | None = None) -> Config:
    values = _parse(given)
    kept = _parse(stored or {})
    for name, value in values.items():
        if name in kept and OPTIONS[name].kind is Kind.FIXED:
            _check_agreement(name, value, kept[name])
            values[name] = kept[name]
    config = Config(**kept | values, given=frozenset(values), decided=frozenset(kept | values))
    for problem in _problems(config):
        raise UsageError(problem)
    return config


def unknown_option(name: str) -> UsageError:
    from difflib import get_close_matches  # a run that is spelt right need not import it

    if name in LEFT_OUT:
        return UsageError(f"--{name} is a feature of VW that vwlite does not have")
    close = get_close_matches(name.lower().replace("-", "_"), OPTIONS, n=1)
    hint = f"did you mean --{close[0]}?" if close else "see --help"
    return UsageError(f"there is no option --{name}; {hint}")


def idle_options(config: Config, trained_loss: str | None = None) -> Iterator[str]:
    """Yield a warning for each option that will have no effect, or no useful one.

    `trained_loss` is the loss that made the weights, if the run may measure them by another.
    """
    if not config.sweeps:
        yield from ignored_by_learner(config)
    for name in sorted(config.given):
        needs = OPTIONS[name].needs or _ALSO_NEEDS.get(name, ())
        if needs and not any(is_set(config, other) for other in needs):
            yield f"--{name} does nothing without --{needs[0]}"
    for name, other in _IDLE_WITH:
        if name in config.given and is_set(config, other):
            yield f"--{name} does nothing with --{other}"
    for name in ("confidence", "active", "shuffle", "checkpoint_every", "resume"):
        if config.testonly and is_set(config, name):
            yield f"--{name} does nothing with -t"
    yield from _idle_for_passes(config)
    yield from _unsuited_link(config, trained_loss or config.loss_function)
    if config.testonly and config.initial_regressor is None:
        yield "-t without -i predicts from a blank model"


def ignored_by_learner(config: Config) -> Iterator[str]:
    """Yield a warning for each option given that the learner does not use."""
    for name in sorted(config.given):
        if config.learner not in (OPTIONS[name].learners or [config.learner]):
            yield f"--{name} does nothing for {describe_learner(config)}"
    if "initial_weight" in config.given and config.initial_weight and config.learner in BETTING:
        yield (
            f"--initial_weight does nothing for what {describe_learner(config)} learns; "
            "only features that it never learns keep that weight"
        )


def _idle_for_passes(config: Config) -> Iterator[str]:
    if "holdout_period" in config.given and (config.holdout_after or not config.holds_out):
        yield "--holdout_period does nothing with one pass, --holdout_after or --holdout_off"
    if config.testonly:
        return
    if "early_terminate" in config.given and not config.holds_out:
        yield "--early_terminate does nothing with one pass or --holdout_off"
    # With -i, it is the next of a series of runs that takes the lower rate.
    is_only_pass = config.passes == 1 and config.initial_regressor is None
    if "decay_learning_rate" in config.given and is_only_pass and config.learner == "gradient":
        yield "--decay_learning_rate does nothing until a second pass; see --passes"


def _unsuited_link(config: Config, loss: str) -> Iterator[str]:
    link = config.link
    if config.probabilities and loss != "logistic":
        yield "--probabilities are meaningful only for a model of --loss_function logistic"
    if link == "identity":
        return
    if config.binary:
        if "link" in config.given:
            yield "--link does nothing with --binary"
    elif config.probabilities:
        if "link" in config.given and link != "logistic":
            yield "--link does nothing with --probabilities"
    elif loss != (needed := LOSS_OF_LINK[link]):
        meaning = "counts" if link == "poisson" else "probabilities"
        yield (
            f"--link {link} turns scores into {meaning} only for a model trained with "
            f"--loss_function {needed}, and this one's loss is {loss}; "
            "train with that loss, or give --link identity"
        )
    elif config.oaa and "link" in config.given and config.predictions and not config.scores:
        yield "--link does nothing to the classes that -p holds; give --probabilities or --scores"


def describe_learner(config: Config) -> str:
    return "the default learner" if config.learner == "gradient" else f"--{config.learner}"


def is_set(config: Config, name: str) -> bool:
    return bool(getattr(config, name) != OPTIONS[name].default)


def _parse(options: Mapping[str, Any]) -> dict[str, Any]:
    for name in options.keys() - OPTIONS.keys():
        raise unknown_option(name)
    return {name: OPTIONS[name].parse(value) for name, value in options.items()}


def _check_agreement(name: str, given: Any, stored: Any) -> None:
    if given == stored or (name in _UNORDERED and set(given) == set(stored)):
        return
    if name in _LETTER_SETS and _letters(given) == _letters(stored):
        return
    if stored in ((), "", None) or stored is False:
        trained = f"without --{name}"
    else:
        values = stored if isinstance(stored, tuple) else [stored]
        trained = "with " + " ".join(f"--{name} {value}" for value in values)
    raise UsageError(
        f"--{name} disagrees with the model, which was trained {trained}; "
        "leave it out, since the model holds its own settings"
    )


def _letters(arguments: tuple[str, ...]) -> set[int]:
    return {letter for argument in arguments for letter in group_bytes(argument)}


def _problems(config: Config) -> Iterator[str]:
    learners = [name for name in LEARNER_FLAGS if getattr(config, name)]
    learners += [name for name in GRADIENT_FLAGS if getattr(config, name)][:1]
    if len(learners) > 1:
        yield f"--{learners[0]} and --{learners[1]} are different learners; choose one"
    for first, second in _EXCLUSIVE:
        if is_set(config, first) and is_set(config, second):
            yield f"--{first} does not work with --{second}"
    for name, needed in _REQUIRES:
        if is_set(config, name) and not is_set(config, needed):
            yield f"--{name} needs --{needed}"
    for name in ("confidence", "active"):
        if is_set(config, name) and config.learner not in VW_LEARNERS:
            yield f"--{name} does not work with {describe_learner(config)}"
    if config.solves_in_rounds:
        yield from _descent_problems(config)
    yield from _loss_problems(config)
    yield from _class_problems(config)


def _descent_problems(config: Config) -> Iterator[str]:
    if config.passes > 1:
        yield "--passes does not work with --coord_descent, which has rounds; use --cd_rounds"
    for name in ("checkpoint_every", "resume", "save_per_pass"):
        if is_set(config, name):
            yield f"--{name} does not work with --coord_descent; run some --cd_rounds, then use -i"
    for name in ("sweep", "tune"):
        if is_set(config, name):
            yield f"--{name} does not work with --coord_descent; compare runs by --validation"
    if config.loss_function not in ("squared", "classic", "logistic"):
        yield f"--coord_descent needs squared or logistic loss, not {config.loss_function}"


def _loss_problems(config: Config) -> Iterator[str]:
    for name, loss in _LOSS_OF_PARAMETER.items():
        if name in config.given and config.loss_function != loss:
            yield f"--{name} needs --loss_function {loss}"
    if config.loss_function == "expectile" and config.expectile_q is None:
        yield "--loss_function expectile needs --expectile_q"
    negative, positive = config.logistic_labels
    if negative >= positive:
        yield "--logistic_min must be below --logistic_max"
    low, high = config.min_prediction, config.max_prediction
    if low is not None and high is not None and low > high:
        yield "--min_prediction must not be above --max_prediction"


def _class_problems(config: Config) -> Iterator[str]:
    names = config.label_names
    if config.named_labels and len(names) != config.oaa:
        yield f"--named_labels lists {len(names)} names, but --oaa is {config.oaa}"
    words = config.label_words
    counts = range(1, config.oaa + 1) if config.oaa else [2]
    if words and (len(words) not in counts or len(set(words) - {""}) < len(words)):
        yield "--label_words must be different words: two, or at most as many as --oaa says"
    if len(set(names)) < len(names) or "" in names:
        yield "--named_labels must list different, non-empty names"
    if names and config.indexing == 0:
        yield "--named_labels does not work with --indexing 0, nor do labels that are words"
    if config.class_bits > config.bit_precision:
        yield f"--oaa {config.oaa} needs -b {config.class_bits} or more"
