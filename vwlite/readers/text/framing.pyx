"""Blocks of whole lines, from text that is not in a file: a list of strings, or a socket's."""

from libc.string cimport memchr

from vwlite.core.buffer cimport Buffer

from vwlite.core.errors import DataError
from vwlite.core.limits import MAX_LINE_BYTES

cdef size_t LONGEST_LINE = MAX_LINE_BYTES


def join_lines(list lines not None, size_t block_bytes):
    """Blocks in which each item is exactly one line, whether or not it ends in a line break."""
    cdef Buffer block = None
    cdef bytes line
    cdef size_t size
    blocks = []
    for index in range(len(lines)):
        line = encoded(lines[index], index)
        size = len(line) - line.endswith(b"\n")
        if size > LONGEST_LINE:
            raise DataError(f"line {index + 1} is over the limit of {MAX_LINE_BYTES >> 20} MiB")
        if memchr(<char*>line, c"\n", size):
            raise DataError(f"line {index + 1} holds a line break; give several lines as a list")
        if block is None or block.size >= block_bytes:
            block = Buffer()
            blocks.append(block)
        block.append(<char*>line, size)
        block.append(b"\n", 1)
    return blocks


cdef bytes encoded(line, size_t index):
    if isinstance(line, bytes):
        return bytes(line)
    if not isinstance(line, str):
        raise TypeError(f"line {index + 1} must be str or bytes, not {type(line).__name__}")
    try:
        return (<str>line).encode("utf-8", "surrogateescape")
    except UnicodeEncodeError as error:
        raise DataError(f"line {index + 1} is not valid Unicode: {error.reason}") from None


def end_of_lines(bytearray text not None, size_t most):
    """The offset just past the first whole lines, at most so many."""
    cdef const char* start = text
    cdef const char* found
    cdef size_t end = 0, size = len(text)
    for _ in range(most):
        found = <const char*>memchr(start + end, c"\n", size - end)
        if found == NULL:
            break
        end = found + 1 - start
    return end
