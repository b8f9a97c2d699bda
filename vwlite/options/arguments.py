"""VW's command line, split into options. Their values are checked by `resolve_config`.

The splitting is getopt's, because click takes a sixth of a small job's time to import and set up.
"""

from collections.abc import Sequence
from getopt import GetoptError, gnu_getopt
from typing import Any

from vwlite.core.errors import UsageError
from vwlite.options.config import OPTIONS
from vwlite.options.option import Kind, Option
from vwlite.options.resolve import unknown_option


def flags_of(option: Option) -> dict[str, bool | None]:
    """Return an option's flags, each with the value that it sets, or None if it takes one."""
    names = [f"-{option.short}", option.flag] if option.short else [option.flag]
    flags: dict[str, bool | None] = dict.fromkeys(names, True if option.type is bool else None)
    if option.type is bool and option.kind is Kind.TUNABLE:
        flags[f"--no_{option.name}"] = False
    return flags


_FLAGS = {
    flag: (name, value) for name, each in OPTIONS.items() for flag, value in flags_of(each).items()
} | {"-h": ("help", True), "--help": ("help", True), "--version": ("version", True)}


def parse_arguments(arguments: Sequence[str]) -> dict[str, Any]:
    """Return the options by their long names. `help` and `version` may be among them."""
    short, long = "", []
    for flag, (_, switched) in _FLAGS.items():
        if flag[1] == "-":
            long.append(f"{flag[2:]}=" if switched is None else flag[2:])
        else:
            short += f"{flag[1]}:" if switched is None else flag[1]
    try:
        pairs, bare = gnu_getopt(list(arguments), short, long)
    except GetoptError as error:
        raise _refusal(error) from None
    typed = [argument.partition("=")[0] for argument in arguments]
    found: dict[str, Any] = {}
    for flag, text in pairs:
        if flag[1] == "-" and flag not in typed:  # an abbreviation, which a new option could break
            raise unknown_option(next(w[2:] for w in typed if w[2:] and flag.startswith(w)))
        name, switched = _FLAGS[flag]
        found[name] = [*found.get(name, []), text] if switched is None else switched
    given = {name: _single(name, value) for name, value in found.items()}
    if bare and "data" in given:
        raise UsageError(
            f"{bare[0]!r} stands alone although -d is given; "
            "give every file with -d, or every file without it"
        )
    return given | {"data": bare} if bare else given


def _single(name: str, value: Any) -> Any:
    if not isinstance(value, list) or OPTIONS[name].repeats:
        return value
    if len(set(value)) > 1:
        raise UsageError(f"--{name} is given twice, as {value[0]!r} and {value[-1]!r}")
    return value[0]


def _refusal(error: GetoptError) -> UsageError:
    is_long = error.msg.startswith("option --")
    flag = f"--{error.opt}" if is_long else f"-{error.opt}"
    if flag not in _FLAGS:
        if is_long:
            return unknown_option(error.opt)
        return UsageError(f"there is no option {flag}; see --help")
    takes_value = _FLAGS[flag][1] is None
    return UsageError(f"{flag} {'requires an' if takes_value else 'takes no'} argument")
