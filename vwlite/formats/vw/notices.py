"""Warnings for whoever loads a VW model file, about what the file does not say."""

from collections.abc import Iterator, Mapping

from vwlite.formats.vw import decisions
from vwlite.formats.vw import options as vw_options
from vwlite.formats.vw.layout import NEWEST, Header, dotted
from vwlite.options.config import INTERACTIONS, Config

_OLD_VERSIONS = {  # by rule: the version that changed it, whether only training cares, and how
    "ftrl": (
        (9, 9),
        True,
        "had other defaults for --ftrl; to train on with those, "
        "give --ftrl_alpha 0.005 --ftrl_beta 0.1",
    ),
    "coin": (
        (8, 10),
        False,
        "saved the weights of --coin too large by a common factor, so predictions have the right "
        "order but not the right size, in any version of VW too",
    ),
}


def import_notices(
    header: Header,
    options: Mapping[str, list[str]],
    config: Config,
    resumable: bool,
    ends_early: bool,
) -> Iterator[str]:
    version = header.version
    absent = [name for name in _unsaved(header, config, resumable) if name not in options]
    if unknown := absent + vw_options.scrambled(options):
        flags = ", ".join(f"--{name}" for name in unknown)
        yield f"this VW model file does not hold {flags}; give again any that it was trained with"
    if modes := [name for name in ("active", "confidence") if name in options]:
        yield f"the model was trained with --{modes[0]}, which applies only if it is given again"
    if ends_early:
        yield "the model file ends before the constant's weight, so it may be cut short"
    if version > NEWEST:
        yield f"the model is from VW {dotted(version)}; vwlite knows those up to {dotted(NEWEST)}"
    if config.rule.name in _OLD_VERSIONS:
        changed_in, only_training, difference = _OLD_VERSIONS[config.rule.name]
        if version < changed_in and (resumable or not only_training):
            yield f"VW {dotted(version)} {difference}"


def _unsaved(header: Header, config: Config, resumable: bool) -> Iterator[str]:
    """Yield the unsaved options that can matter, first those that change predictions."""
    if header.version < (9, 2):
        yield "noconstant"
    if "indexing" in config.task.options and not config.named_labels:
        yield "indexing"
    yield from (name for name in decisions.UNSAVED if name in config.task.options)
    if any(getattr(config, name) for name in INTERACTIONS):
        yield from vw_options.CROSSING
    yield "loss_function"
    if not resumable:
        return
    rates = ["learning_rate", "power_t"] if header.version < (9,) else []
    rates += [name for name in vw_options.RATES if name != "initial_t"]  # which its state shows
    yield from (name for name in rates if name in config.rule.options)
