"""Options name a namespace by its first byte, its *group*."""

import os
import re

DEFAULT_GROUP = ord(" ")
WILDCARD = ord(":")


def group_bytes(argument: str) -> bytes:
    r"""Return the bytes of an option's argument, in which \xNN stands for any byte."""
    if "\\" not in argument:  # and so no pattern need be compiled
        return os.fsencode(argument)
    return re.sub(
        rb"\\x([0-9a-fA-F]{2})", lambda match: bytes([int(match[1], 16)]), os.fsencode(argument)
    )
