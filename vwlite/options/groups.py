"""Options name a namespace by its first byte, its *group*."""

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
