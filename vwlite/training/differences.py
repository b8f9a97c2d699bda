"""What a run says of the settings in which it differs from the model that it loaded."""

from collections.abc import Iterator, Sequence
from math import isclose

from vwlite.callbacks import Callbacks, list_names, plural, printable
from vwlite.options.config import Config, Options
from vwlite.registry.losses import LOSSES


def report_differences(stored: Options, config: Config, callbacks: Callbacks) -> None:
    for option, noun in ("action_words", "action"), ("label_words", "label"):
        if old := stored.get(option):
            _report_words(noun, old, getattr(config, option), callbacks)
    if lost := [word for word in stored.get("missing", ()) if word not in config.missing]:
        callbacks.warn(
            f"--missing replaces the model's own words, so {list_names(list(map(repr, lost)))} "
            "no longer means a missing value; to keep a word, give it again"
        )
    for warning in () if config.testonly else _warnings_about_training(stored, config):
        callbacks.warn(warning)


def _report_words(noun: str, old: Sequence[str], new: Sequence[str], callbacks: Callbacks) -> None:
    came, went = sorted({*new}.difference(old)), {*old}.difference(new)
    if came or went:
        named = f"; new are {list_names(came)}" if came else ""
        change = f"{plural(len(came), noun)} came, {len(went)} went{named}"
        callbacks.notice(printable(f"changed the model: {change}"))
    kept = {word.casefold(): word for word in old if word not in went}
    if twin := next((word for word in came if word.casefold() in kept), None):
        callbacks.warn(
            f"{twin[:60]!r} is new, and learned apart from {kept[twin.casefold()][:60]!r}; "
            "if they are the same, spell them alike"
        )


def _warnings_about_training(stored: Options, config: Config) -> Iterator[str]:
    """Yield a warning for each option whose new value undoes more than it seems to."""
    for name in ("ftrl_alpha", "ftrl_beta"):
        old, new = stored.get(name), getattr(config, name)
        if old is not None and config.rule.takes(name) and not isclose(old, new, rel_tol=1e-6):
            yield (
                f"{config.rule.title} works out its weights from --{name}, so to change that from "
                f"{old:g} also changes what the model has learned already"
            )
    loss = stored.get("loss_function")
    if loss and LOSSES[loss].links != config.loss.links:
        yield (
            f"the model was trained with {loss} loss, whose scores are on another scale than those "
            f"of {config.loss_function} loss, so it will predict badly until it has learned anew"
        )
