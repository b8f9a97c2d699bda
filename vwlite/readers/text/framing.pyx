"""Cutting text between lines, and joining a list of lines into blocks."""

from libc.string cimport memchr

from vwlite.core.buffer cimport Buffer

from vwlite.core.errors import DataError
from vwlite.core.limits import MAX_LINE_BYTES

cdef size_t LONGEST_LINE = MAX_LINE_BYTES


cdef class LineCutter:
    """Finds where text may be cut. A cut is the offset just past an example, or 0 if none ends."""

    def next_cut(self, text, size_t start=0, size_t examples=1):
        """Return the cut after some examples from `start`, or after fewer if the text has fewer."""
        cdef const char* data = text
        cdef size_t cut = 0, size = len(text)
        start = min(start, size)
        for _ in range(examples):
            found = <const char*>memchr(data + start, c"\n", size - start)
            if found == NULL:
                break
            cut = start = found + 1 - data
        return cut

    def last_cut(self, Buffer text not None, size_t start=0):
        """Return the last cut beyond `start`."""
        return text.end_of_lines(start)


cdef class EventCutter(LineCutter):
    """Cuts after a blank line. A text's first line may be the end of a longer one, so is none."""

    def next_cut(self, text, size_t start=0, size_t examples=1):
        cdef const char* data = text
        cdef size_t cut = 0, size = len(text)
        start = min(start, size)
        while examples and (found := <const char*>memchr(data + start, c"\n", size - start)):
            start = found + 1 - data
            if ends_blank_line(data, start):
                cut, examples = start, examples - 1
        return cut

    def last_cut(self, Buffer text not None, size_t start=0):
        cdef size_t cut = text.size
        while cut > start and not ends_blank_line(<char*>text.data, cut):
            cut -= 1
        return cut if cut > start else 0


cdef inline bint ends_blank_line(const char* text, size_t end) noexcept:
    if text[end - 1] != c"\n":
        return False
    end -= 1
    while end and text[end - 1] in b" \t\r":
        end -= 1
    return end and text[end - 1] == c"\n"


def join_lines(list lines not None, size_t block_bytes):
    """Return blocks in which each item is one line, whether or not it ends in a line break."""
    cdef Buffer block = None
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
