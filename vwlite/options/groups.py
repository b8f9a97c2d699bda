"""Options name a namespace by its first byte, its *group*."""

import os

DEFAULT_GROUP = ord(" ")
WILDCARD = ord(":")


def group_bytes(argument: str) -> bytes:
    r"""Return the bytes of an option's argument, in which \xNN stands for any byte."""
    if "\\" not in argument:
        return os.fsencode(argument)
    import re  # most runs need not import it

    return re.sub(
        rb"\\x([0-9a-fA-F]{2})", lambda match: bytes([int(match[1], 16)]), os.fsencode(argument)
    )
