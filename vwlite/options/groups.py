"""Options name a namespace by its first byte, its *group*."""

from functools import lru_cache

from vwlite.core.errors import UsageError
from vwlite.core.hashing import utf8
from vwlite.core.limits import MAX_ORDER

GROUPS = 256
DEFAULT_GROUP = ord(" ")
LIST_GROUP = ord("\n")  # in which a row keeps a label that is a list
WILDCARD = ord(":")


def group_bytes(argument: str) -> bytes:
    r"""Return the bytes of an option's argument, in which \xNN stands for any byte."""
    if "\\" not in argument:
        return utf8(argument)
    import re  # most runs need not import it

    return re.sub(rb"\\x([0-9a-fA-F]{2})", lambda match: bytes([int(match[1], 16)]), utf8(argument))


@lru_cache(maxsize=1)  # it is asked for each column
def redefined_groups(arguments: tuple[str, ...]) -> bytes:
    """Return the group that --redefine puts a namespace in, for each possible first byte."""
    groups = bytearray(range(GROUPS))
    for argument in arguments:
        import re  # most runs need not import it

        match = re.fullmatch(rb"(.?):=(.*)", group_bytes(argument), re.DOTALL)
        if not match:
            raise UsageError(f"--redefine takes N:=XY, which moves X and Y to N, not {argument!r}")
        for source in range(GROUPS) if WILDCARD in match[2] else match[2]:
            groups[source] = match[1][0] if match[1] else DEFAULT_GROUP
    return bytes(groups)


def group_of(namespace: bytes, redefine: tuple[str, ...]) -> int:
    return redefined_groups(redefine)[namespace[0]] if namespace else DEFAULT_GROUP


def sizes_by_group(option: str, arguments: tuple[str, ...], least: int) -> bytes:
    """Return the number that --ngram or --skips gives each group."""
    sizes = bytearray(GROUPS)
    for argument in arguments:
        import re  # most runs need not import it

        match = re.fullmatch(rb"(\D?)(\d{1,2})", group_bytes(argument))
        if not match or not least <= int(match[2]) <= MAX_ORDER:
            raise UsageError(
                f"--{option} takes a number from {least} to {MAX_ORDER}, "
                f"or a namespace's letter and such a number, not {argument!r}"
            )
        for group in match[1] or range(GROUPS):
            sizes[group] = int(match[2])
    return bytes(sizes)
