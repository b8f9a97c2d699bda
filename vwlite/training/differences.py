"""What a run says of the settings in which it differs from the model that it loaded."""

from collections.abc import Iterator, Sequence
from itertools import chain
from math import isclose

from vwlite.callbacks import Callbacks, list_names, plural, printable
from vwlite.model.label_range import lower_side
from vwlite.model.snapshot import Snapshot
from vwlite.options.config import Config, Options
from vwlite.options.resolve import resolve_config
from vwlite.registry.losses import LOSSES


def report_differences(snapshot: Snapshot, config: Config, callbacks: Callbacks) -> None:
    stored = snapshot.settings
    for option, noun in ("action_words", "action"), ("label_words", "label"):
        old, new = tuple(stored.get(option, ())), getattr(config, option)
        if old and old != new:
            _report_words(noun, old, new, callbacks)
    if lost := [word for word in stored.get("missing", ()) if word not in config.missing]:
        callbacks.warn(
            f"--missing replaces the model's own words, so {list_names(list(map(repr, lost)))} "
            "no longer means a missing value; to keep a word, give it again"
        )
    was, now = ",".join(stored.get("classweight", ())), ",".join(config.classweight)
    if was and {*was.split(",")} != {*now.split(",")} and not config.testonly:
        callbacks.notice(printable(f"changed the model: --classweight {now} replaces {was}"))
    if config.solves_in_rounds and config.initial_regressor and not config.testonly:
        callbacks.warn(
            f"{config.rule.title} solves for this run's rows alone, so the model forgets any "
            "earlier ones that are not among them"
        )
    for warning in chain(_about_rates(stored, config), _about_scale(snapshot, config)):
        callbacks.warn(warning)


def _report_words(noun: str, old: Sequence[str], new: Sequence[str], callbacks: Callbacks) -> None:
    came, went = sorted({*new}.difference(old)), {*old}.difference(new)
    if came or went:
        named = f"; new are {list_names(came)}" if came else ""
        change = f"{plural(len(came), noun)} came, {len(went)} went{named}"
        callbacks.notice(printable(f"changed the model: {change}"))
    kept = {_plain(word): word for word in old if word not in went}
    if twin := next((word for word in came if _plain(word) in kept), None):
        callbacks.warn(
            f"{twin[:60]!r} is new, and learned apart from {kept[_plain(twin)][:60]!r}; "
            "if they are the same, spell them alike"
        )


def _plain(word: str) -> str:
    """Drop what other programs change unasked: the case, and a code's leading zeros."""
    return word.casefold().lstrip("0")


def _about_rates(stored: Options, config: Config) -> Iterator[str]:
    for name in () if config.testonly else ("ftrl_alpha", "ftrl_beta"):
        old, new = stored.get(name), getattr(config, name)
        if old is not None and config.rule.takes(name) and not isclose(old, new, rel_tol=1e-6):
            yield (
                f"{config.rule.title} works out its weights from --{name}, so to change that from "
                f"{old:g} also changes what the model has learned already"
            )


def _about_scale(snapshot: Snapshot, config: Config) -> Iterator[str]:
    """Warn if the options read the model's scores otherwise than it has learned them."""
    loss = snapshot.settings.get("loss_function")
    if loss and LOSSES[loss].links != config.loss.links and not config.testonly:
        yield (
            f"the model was trained with {loss} loss, whose scores are on another scale than those "
            f"of {config.loss_function} loss, so it will predict badly until it has learned anew"
        )
    elif config.has_two_sides and _has_learned_zero_and_one(snapshot):
        cause = "--binary" if config.binary else "--label_words"
        cause = f"{config.loss_function} loss" if config.loss.classifies else cause
        yield (
            f"the model has learned the numbers 0 and 1, which part at 0.5, but {cause} parts "
            f"the classes at 0, so too many will be positive; train a new model with {cause}"
        )


def _has_learned_zero_and_one(snapshot: Snapshot) -> bool:
    if snapshot.label_range != (0, 1):  # most runs need not resolve the stored options again
        return False
    return lower_side(resolve_config({}, snapshot.settings), (0, 1), snapshot.totals) == 0
