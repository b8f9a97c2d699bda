"""The options in the header of a VW model file, which VW adds to its command line on loading."""

import os
import re
from array import array
from collections.abc import Mapping
from typing import Any

from vwlite.core.hashing import utf8
from vwlite.formats.vw.layout import Version
from vwlite.options.config import INTERACTIONS, LETTER_SETS, OPTIONS, Options
from vwlite.options.groups import group_bytes
from vwlite.registry.rules import GRADIENT_FLAGS

FTRL_FAMILY = ("ftrl", "pistol", "coin")
# VW saves these, so one that a file lacks was not given.
ALWAYS_SAVED = (
    *FTRL_FAMILY,
    *INTERACTIONS,
    *LETTER_SETS,
    *("redefine", "affix", "hash", "hash_seed", "noconstant"),
    *("oaa", "named_labels", "link", "binary"),
)
SAVED_IF_RESUMABLE = (*GRADIENT_FLAGS, "learning_rate", "power_t")
# VW saves none of the next four kinds, but obeys them in a file that has them.
CROSSING = ("permutations", "leave_duplicate_interactions")
LOSS_PARAMETERS = ("quantile_tau", "expectile_q", "logistic_min", "logistic_max")
LOSS = ("loss_function", *LOSS_PARAMETERS, "min_prediction", "max_prediction")
RATES = ("ftrl_alpha", "ftrl_beta", "l1", "l2", "initial_t", "decay_learning_rate")
GRAMS = ("ngram", "skips")  # which have a place of their own in the header
SETTINGS = (*ALWAYS_SAVED, *SAVED_IF_RESUMABLE, "indexing", *CROSSING, *LOSS, *RATES, *GRAMS)

_NAMING_GROUPS = (*INTERACTIONS, *LETTER_SETS, *GRAMS, "redefine", "affix")
_CONSTANT_GROUP = 0x80


def split_options(text: bytes, version: Version) -> dict[str, list[str]]:
    """Return each option's values. VW quotes nothing, so a value runs up to the next option."""
    options: dict[str, list[str]] = {}
    before, *parts = re.split(rb"(?:^| )--([A-Za-z]\w*)", text)
    if before.strip():
        raise ValueError("its options are damaged")
    for name, value in zip(map(os.fsdecode, parts[::2]), parts[1::2], strict=True):
        # A space may name the default namespace. Older versions also scatter spaces about.
        whole = name in _NAMING_GROUPS and version >= (8, 9)
        values = [value[1:]] if whole else value[1:].split()
        options.setdefault(name, []).extend(map(os.fsdecode, values))
    return options


def setting_from(name: str, values: list[str]) -> Any:
    option = OPTIONS[name]
    if option.repeats:
        return option.parse(values)
    if len(set(values)) != (option.type is not bool):
        raise ValueError(f"its option {option.flag} is damaged")
    value = option.parse(values[0] if values else True)
    return as_typed(value) if option.type is float else value


def as_typed(number: float) -> float:
    """Return the short decimal that a float32 stands for: 0.1, and not 0.100000001490116."""
    single = array("f", [number])
    shortened = (float(f"{number:.{digits}g}") for digits in range(1, 10))
    return next((each for each in shortened if array("f", [each]) == single), number)


def join_options(settings: Options) -> bytes:
    text = b""
    for name, setting in sorted(settings.items()):
        for value in setting if isinstance(setting, tuple) else [setting]:
            text += f" --{name}".encode() + (b"" if value is True else b" " + _word(name, value))
    return text


def _word(name: str, value: object) -> bytes:
    word = utf8(str(value))
    if name not in _NAMING_GROUPS:
        return word
    unsafe = rb"[^!-~]" if name == "affix" else rb"[^!-~]|^-"
    return re.sub(unsafe, lambda match: rb"\x%02x" % match[0][0], word)


def option_naming_the_constant(settings: Options) -> str | None:
    r"""Return an option that names \x80, the namespace in which only VW keeps the constant."""
    for name in (*INTERACTIONS, "ignore_linear"):
        if any(_CONSTANT_GROUP in group_bytes(value) for value in settings.get(name, ())):
            return name
    return None


def scrambled(options: Mapping[str, list[str]]) -> list[str]:
    r"""Return the options that VW has ruined by sorting their letters, as `\x20` into `02\x`."""
    return [
        name
        for name in LETTER_SETS
        if any(re.search(r"\\(?!x[0-9a-fA-F]{2}).*x", each) for each in options.get(name, ()))
    ]
