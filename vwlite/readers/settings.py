"""--redefine and --affix, which act while text is parsed."""

import re

from vwlite.core.errors import UsageError
from vwlite.options.groups import DEFAULT_GROUP, WILDCARD, group_bytes


def redefined_groups(arguments: tuple[str, ...]) -> bytes:
    """The group of a named namespace, by its first byte."""
    groups = bytearray(range(256))
    for argument in arguments:
        match = re.fullmatch(rb"(.?):=(.*)", group_bytes(argument), re.DOTALL)
        if not match:
            raise UsageError(f"--redefine takes N:=XY, which moves X and Y to N, not {argument!r}")
        for source in range(256) if WILDCARD in match[2] else match[2]:
            groups[source] = match[1][0] if match[1] else DEFAULT_GROUP
    return bytes(groups)


def listed_affixes(argument: str) -> list[tuple[int, int, bool]]:
    """Group, length and whether it is a prefix, in the order in which VW applies them."""
    found = []
    for item in argument.split(",") if argument else []:
        match = re.fullmatch(rb"([+-]?)([1-7])(.?)", group_bytes(item), re.DOTALL)
        if not match:
            raise UsageError(
                f"--affix takes items such as +2a or -3b, with lengths 1 to 7, not {item!r}"
            )
        found.append((match[3][0] if match[3] else DEFAULT_GROUP, int(match[2]), match[1] != b"-"))
    return found[::-1]
