"""From the options given, and those that a model stores, to one checked Config."""

from collections.abc import Iterator

from vwlite.core.errors import UsageError
from vwlite.core.typing import Any
from vwlite.options.config import INTERACTIONS, LETTER_SETS, OPTIONS, Config, Options
from vwlite.options.conflicts import check_conflicts
from vwlite.options.groups import group_bytes
from vwlite.options.option import Kind
from vwlite.registry.explorers import EXPLORER_OPTIONS, EXPLORERS
from vwlite.registry.losses import LOSSES
from vwlite.registry.rules import DEFAULT_RULE, RULE_FLAGS, RULES
from vwlite.registry.tasks import TASKS, TaskSpec

_REQUIRES = [
    ("multinomial", "oaa"),
    ("cbify_cs", "cbify"),
    ("elim", "squarecb"),
    *((name, "action") for name in ("reward", "cost_column", "propensity", "action_table")),
    ("action", "propensity"),
    ("skips", "ngram"),
    ("active", "simulation"),
    ("resume", "final_regressor"),
]
# These are refused under a task that does not take them.
_TASK_OPTIONS = (
    *("probabilities", "scores", "named_labels", "csoaa_rank", "cs_absolute_loss", "action"),
    *("cb_type", "clip_p", "rank_all", "loss0", "loss1", "flip_loss_sign", *EXPLORER_OPTIONS),
)
# Where the order of a repeated option's values means nothing.
_UNORDERED = (*INTERACTIONS, "cross")


def resolve_config(given: Options, stored: Options | None = None) -> Config:
    values = _parse(given)
    if values.get("csv_no_file_header"):  # VW's name for it
        values["header"] = False
    kept = _parse(stored or {})
    if _is_positive_already(values.get("positive"), kept):
        del values["positive"]
    for name, value in values.items():
        option = OPTIONS[name]
        if option.kind == Kind.FIXED and (name in kept or (kept and option.stored_if_set)):
            values[name] = kept.get(name, option.default)
            _check_agreement(name, value, values[name])
    config = Config(**kept | values, given=frozenset(values), decided=frozenset(kept | values))
    if "mellowness" in values and config.task.explores:  # VW has one name for two options
        config = config.replace(cb_mellowness=config.mellowness)
    if kept and config.given.intersection(TASKS):
        _check_task(config, Config(**kept))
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


def _is_positive_already(word: str | None, stored: Options) -> bool:
    sides = () if stored.get("oaa") else stored.get("label_words", ())
    return bool(word) and not stored.get("positive") and tuple(sides[1:]) == (word,)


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


def _check_task(config: Config, stored: Config) -> None:
    """A bandit may start or cease to explore, but weights mean nothing to another task."""
    new, old = config.task, stored.task
    is_alike = (new.kernel, new.is_multiline) == (old.kernel, old.is_multiline)
    if (new.decides or old.decides) and not is_alike:
        name = min(config.given.intersection(TASKS))
        trained = f"with --{stored.task_option}" if stored.task_option else "without it"
        raise UsageError(f"--{name} disagrees with the model, which was trained {trained}")


def _letters(arguments: tuple[str, ...]) -> set[int]:
    return {letter for argument in arguments for letter in group_bytes(argument)}


def _problems(config: Config) -> Iterator[str]:
    flags = [name for name in RULE_FLAGS if getattr(config, name)]
    flags += [name for name in RULES[DEFAULT_RULE].variants if getattr(config, name)][:1]
    if len(flags) > 1:
        yield f"--{flags[0]} and --{flags[1]} are different learners; choose one"
    check_conflicts(config)
    finds_classes = config.finds_task or (config.has_word_labels and not config.task.decides)
    for name, needed in _REQUIRES:
        if config.is_set(name) and not (
            config.is_set(needed) or (needed == "oaa" and finds_classes)
        ):
            hint = ", or --propensity uniform" if needed == "propensity" else ""
            yield f"--{name} needs --{needed}{hint}"
    yield from _task_problems(config, TASKS["oaa"] if finds_classes else config.task)
    try:
        "a".encode(config.encoding or "utf-8")
    except (LookupError, ValueError):
        yield f"--encoding must be one such as cp1252, latin1 or utf-16, not {config.encoding!r}"
    yield from _loss_problems(config)
    yield from _class_problems(config)


def _task_problems(config: Config, task: TaskSpec) -> Iterator[str]:
    for name in _TASK_OPTIONS:
        if name in config.given and config.is_set(name) and name not in task.options:
            *others, last = dict.fromkeys(
                f"--{each.class_option or flag}"
                for flag, each in TASKS.items()
                if name in each.options and flag != "action"
            )
            yield f"--{name} needs {', '.join(others)}{' or ' if others else ''}{last}"
    if not task.has_policies:
        return
    if config.action and not (config.reward or config.cost_column):
        yield "--action needs --reward or --cost_column"
    chosen = {spec.kernel: name for name, spec in EXPLORERS.items() if config.is_set(name)}
    if len(chosen) > 1:
        yield "--{} and --{} are different explorers; choose one".format(*chosen.values())
    if (types := config.explorer.cost_types) and config.cb_type not in types:
        yield f"--{chosen[config.explorer.kernel]} does not work with --cb_type {config.cb_type}"
    if config.explorer.needs_state and config.cost_range[0] >= config.cost_range[1]:
        yield "--cb_min_cost must be below --cb_max_cost, and --loss0 below --loss1"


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
    option = config.task.class_option
    if option and not config.is_set(option):  # they are yet to be counted
        return
    flag = f"--{option or 'oaa'}"
    if config.named_labels and len(names) != config.classes:
        yield f"--named_labels lists {len(names)} names, but {flag} is {config.classes}"
    words = config.label_words
    counts = range(1, config.classes + 1) if config.task.labels.has_classes else [2]
    if words and (len(words) not in counts or len(set(words) - {""}) < len(words)):
        yield (
            f"--label_words must be different words: two, or at most as many as {flag} says; "
            "give the flag once for each"
        )
    if len(set(names)) < len(names) or "" in names:
        yield "--named_labels must list different, non-empty names"
    if names and config.indexing == 0:
        yield "--named_labels does not work with --indexing 0, nor do labels that are words"
    if len(set(config.action_words) - {""}) < len(config.action_words):
        yield "--action_words must be different words"
    if config.task.copies_lines and len(config.action_words) > config.classes:
        yield f"there are more actions than {flag} {config.classes} has room for"
    copy_bits = (config.classes * config.outputs).bit_length() * config.task.copies_lines
    if (bits := config.output_bits + copy_bits) > config.bit_precision:
        subject = f"{flag} {config.classes}" if option else "this explorer"
        yield f"{subject} needs -b {bits} or more"
