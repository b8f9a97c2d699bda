"""Options name a namespace by its first byte, its *group*."""

from functools import lru_cache

from vwlite.core.errors import UsageError
from vwlite.core.hashing import utf8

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
    groups = bytearray(range(256))
    for argument in arguments:
        import re  # most runs need not import it

        match = re.fullmatch(rb"(.?):=(.*)", group_bytes(argument), re.DOTALL)
        if not match:
            raise UsageError(f"--redefine takes N:=XY, which moves X and Y to N, not {argument!r}")
        for source in range(256) if WILDCARD in match[2] else match[2]:
            groups[source] = match[1][0] if match[1] else DEFAULT_GROUP
    return bytes(groups)


def group_of(namespace: bytes, redefine: tuple[str, ...]) -> int:
    return redefined_groups(redefine)[namespace[0]] if namespace else DEFAULT_GROUP
