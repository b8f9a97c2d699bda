"""From the options given, and those that a model stores, to one checked Config."""

from collections.abc import Iterator

from vwlite.core.errors import UsageError
from vwlite.core.typing import Any
from vwlite.options.config import INTERACTIONS, LETTER_SETS, OPTIONS, Config, Options
from vwlite.options.conflicts import check_conflicts
from vwlite.options.groups import group_bytes
from vwlite.options.option import Kind
from vwlite.registry.losses import LOSSES
from vwlite.registry.rules import DEFAULT_RULE, RULE_FLAGS, RULES

_REQUIRES = [
    ("probabilities", "oaa"),
    ("scores", "oaa"),
    ("multinomial", "oaa"),
    ("named_labels", "oaa"),
    ("skips", "ngram"),
    ("active", "simulation"),
    ("resume", "final_regressor"),
]
# Where the order of a repeated option's values means nothing.
_UNORDERED = (*INTERACTIONS, "cross")


def resolve_config(given: Options, stored: Options | None = None) -> Config:
    values = _parse(given)
    kept = _parse(stored or {})
    for name, value in values.items():
        option = OPTIONS[name]
        if option.kind is Kind.FIXED and (name in kept or (kept and option.stored_if_set)):
            values[name] = kept.get(name, option.default)
            _check_agreement(name, value, values[name])
    config = Config(**kept | values, given=frozenset(values), decided=frozenset(kept | values))
    for problem in _problems(config):
        raise UsageError(problem)
    return config


def unknown_option(name: str) -> UsageError:
    from difflib import get_close_matches  # a correct command need not import these

    from vwlite.options.vw_flags import LEFT_OUT

    if name in LEFT_OUT:
        return UsageError(f"--{name} is a feature of VW that vwlite does not have")
    close = get_close_matches(name.lower().replace("-", "_"), OPTIONS, n=1)
    hint = f"did you mean --{close[0]}?" if close else "see --help"
    return UsageError(f"there is no option --{name}; {hint}")


def given_config(given: Options) -> Config:
    """Return the options given alone, before a model's join them. They may still conflict."""
    return Config(**_parse(given), given=frozenset(given))


def check_given(given: Options, front_end: str | None = None) -> Config:
    """Refuse options that conflict whatever a model holds, before any model is loaded."""
    check_conflicts(config := given_config(given), front_end)
    return config


def _parse(options: Options) -> dict[str, Any]:
    for name in options.keys() - OPTIONS.keys():
        raise unknown_option(name)
    return {name: OPTIONS[name].parse(value) for name, value in options.items()}


def _check_agreement(name: str, given: Any, stored: Any) -> None:
    if given == stored or (name in _UNORDERED and set(given) == set(stored)):
        return
    if name in LETTER_SETS and _letters(given) == _letters(stored):
        return  # VW saves `--keep b --keep a` as `--keep ab`
    if stored in ((), "", None) or stored is False or (OPTIONS[name].stored_if_set and not stored):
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
    flags = [name for name in RULE_FLAGS if getattr(config, name)]
    flags += [name for name in RULES[DEFAULT_RULE].variants if getattr(config, name)][:1]
    if len(flags) > 1:
        yield f"--{flags[0]} and --{flags[1]} are different learners; choose one"
    check_conflicts(config)
    for name, needed in _REQUIRES:
        is_to_come = needed == "oaa" and (config.finds_task or config.has_word_labels)
        if config.is_set(name) and not (config.is_set(needed) or is_to_come):
            yield f"--{name} needs --{needed}"
    try:
        "a".encode(config.encoding or "utf-8")
    except (LookupError, ValueError):
        yield f"--encoding must be one such as cp1252, latin1 or utf-16, not {config.encoding!r}"
    yield from _loss_problems(config)
    yield from _class_problems(config)


def _loss_problems(config: Config) -> Iterator[str]:
    rule, loss = config.rule, config.loss_function
    if rule.losses and loss not in rule.losses and not config.testonly:
        yield f"{rule.title} needs {' or '.join(rule.losses)} loss, not {loss}"
    if config.task.loss not in ("", loss) and "loss_function" in config.decided:
        yield f"--multinomial needs {config.task.loss} loss, not {loss}"
    if (config.label_scale or config.standardize_label) and not config.loss.takes_any_scale:
        yield f"a label is not standardized under {loss} loss"
    for needed, spec in LOSSES.items():
        for name in sorted(config.given.intersection(spec.options)) if loss != needed else ():
            yield f"--{name} needs --loss_function {needed}"
    if loss == "expectile" and config.expectile_q is None:
        yield "--loss_function expectile needs --expectile_q"
    negative, positive = config.logistic_labels
    if negative >= positive:
        yield "--logistic_min must be below --logistic_max"
    low, high = config.min_prediction, config.max_prediction
    if low is not None and high is not None and low > high:
        yield "--min_prediction must not be above --max_prediction"


def _class_problems(config: Config) -> Iterator[str]:
    names = config.label_names
    if config.task.output_option and config.outputs == 1:  # they are yet to be counted
        return
    if config.named_labels and len(names) != config.outputs:
        yield f"--named_labels lists {len(names)} names, but --oaa is {config.outputs}"
    words = config.label_words
    counts = range(1, config.outputs + 1) if config.task.labels.has_classes else [2]
    if words and (len(words) not in counts or len(set(words) - {""}) < len(words)):
        yield "--label_words must be different words: two, or at most as many as --oaa says"
    if len(set(names)) < len(names) or "" in names:
        yield "--named_labels must list different, non-empty names"
    if names and config.indexing == 0:
        yield "--named_labels does not work with --indexing 0, nor do labels that are words"
    if config.output_bits > config.bit_precision:
        option = f"--{config.task.output_option} {config.outputs}"
        yield f"{option} needs -b {config.output_bits} or more"
