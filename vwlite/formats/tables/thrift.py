"""Thrift's compact protocol, as far as Parquet's page headers and footer need it."""

from vwlite.core.typing import Any


class Long(int):
    """An i64. Any other int is an i32."""


_TYPES = {int: 5, Long: 6, str: 8, list: 9, dict: 12}  # a dict is a struct, by field number


def varint(number: int) -> bytes:
    sevens = [number >> shift & 0x7F for shift in range(0, number.bit_length() or 1, 7)]
    return bytes([*(0x80 | each for each in sevens[:-1]), sevens[-1]])


def encoded(value: Any) -> bytes:
    """No number may be negative, and a struct's fields must rise by at most 15 at a time."""
    if isinstance(value, int):
        return varint(2 * value)
    if isinstance(value, str):
        return varint(len(text := value.encode(errors="replace"))) + text
    if isinstance(value, list):
        head = bytes([min(len(value), 15) << 4 | _TYPES[type(value[0]) if value else dict]])
        return b"".join([head, varint(len(value)) * (len(value) >= 15), *map(encoded, value)])
    fields = zip([0, *value], value.items(), strict=False)
    parts = (
        bytes([number - last << 4 | _TYPES[type(each)]]) + encoded(each)
        for last, (number, each) in fields
    )
    return b"".join([*parts, b"\0"])
