"""Growable memory that compiled code fills without the GIL and Python sees as bytes."""

from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_FillInfo, PyBuffer_Release, PyObject_GetBuffer
from libc.stdlib cimport free, realloc
from libc.string cimport memset


cdef class Buffer:
    """Growing moves the bytes, so no view of a buffer may be held while it grows."""

    def __init__(self, content=None):
        """Start with a copy of some bytes or, as a bytearray does, with a number of zeros."""
        if isinstance(content, int):
            memset(self.extend(content), 0, content)
        elif content is not None:
            self.add(content)

    def __dealloc__(self):
        free(self.data)

    cdef int grow(self, size_t capacity) except -1 nogil:
        capacity = max(capacity + 1, self.capacity + self.capacity // 2, <size_t>192)
        cdef void* grown = realloc(self.data, capacity + SLACK)
        if grown == NULL:
            raise MemoryError
        if capacity > HUGE_PAGE:  # read at random, small pages would cost a TLB miss each time
            ask_for_pages(grown, capacity + SLACK, huge=True)
        self.data = <uint8_t*>grown
        self.capacity = capacity

    def add(self, content):
        """Append any bytes-like object."""
        cdef Py_buffer view
        PyObject_GetBuffer(content, &view, PyBUF_SIMPLE)
        try:
            self.append(view.buf, view.len)
        finally:
            PyBuffer_Release(&view)

    def resize(self, size_t size):
        """Cut the buffer, or lengthen it with unset bytes."""
        if size > self.size:
            self.room(size - self.size)
        self.size = size

    def end_of_lines(self, size_t start=0):
        """Return the offset just past the last LF at or after `start`, or 0 if there is none."""
        return self.last_line_end(start)

    def __len__(self):
        return self.size

    def __getbuffer__(self, Py_buffer* view, int flags):
        self.room(0)
        PyBuffer_FillInfo(view, self, self.data, self.size, False, flags)
