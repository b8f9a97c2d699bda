"""VW's command line, split by click into options. Their values are checked by `settle`."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import click

from vwlite.core.config import OPTIONS
from vwlite.core.errors import UsageError
from vwlite.core.option import Kind, Option
from vwlite.core.settle import unknown_option


def spellings(option: Option) -> list[str]:
    names = [f"-{option.short}"] * bool(option.short) + [option.flag]
    return names + [f"--{option.alias}"] * bool(option.alias)


def can_switch_off(option: Option) -> bool:
    return option.type is bool and option.kind is Kind.TUNABLE


def parse_arguments(arguments: Sequence[str]) -> dict[str, Any]:
    """The options named, by their long names. `help` and `version` may be among them."""
    try:
        parsed, bare, _ = (
            _command().make_parser(click.Context(_command())).parse_args(list(arguments))
        )
    except click.NoSuchOption as error:
        if error.option_name.startswith("--"):
            raise unknown_option(error.option_name[2:]) from None
        raise UsageError(f"there is no option {error.option_name}; see --help") from None
    except click.UsageError as error:
        raise UsageError(error.format_message()) from None
    given = {name: _single(name, value) for name, value in parsed.items()}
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


@cache
def _command() -> click.Command:
    parameters: list[click.Parameter] = [
        click.Option(["help", "-h", "--help"], is_flag=True),
        click.Option(["--version"], is_flag=True),
    ]
    for name, option in OPTIONS.items():
        names = [f"--{name}/--no_{name}"] if can_switch_off(option) else spellings(option)
        switch = option.type is bool
        parameters.append(click.Option([name, *names], is_flag=switch or None, multiple=not switch))
    return click.Command("vwlite", params=parameters, add_help_option=False)
