from libc.stdint cimport uint8_t

from vwlite.core.cell_view cimport Text


cdef enum:
    SPELLING_ROOM = 64  # bytes, with the slack that a Text needs


cdef Text spelled_by_value(Text text, uint8_t* room) noexcept nogil


cdef inline bint may_be_respelled(Text text) noexcept nogil:
    """Return False, quickly, for most categories that `spelled_by_value` would leave alone."""
    return text.size >= 4 and (
        (text.size <= 5 and text.start[text.size - 1] == c"e")
        | (text.start[text.size - 3] == c"+") | (text.start[2] == c":") | (text.start[4] == c"-")
    )
