"""Arrays as short text, for the states that checkpoints and a cluster's reports hold as JSON."""

from array import array

from vwlite.core.typing import Any


def pack(numbers: "array[Any]") -> str:
    from binascii import b2a_base64  # most runs need not import it

    return b2a_base64(numbers, newline=False).decode()


def unpack(typecode: str, text: str) -> "array[Any]":
    """Return the array that `pack` was given, or raise ValueError."""
    from binascii import a2b_base64  # likewise

    return array(typecode, a2b_base64(text, strict_mode=True))
