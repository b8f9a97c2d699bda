from libc.stdint cimport uint8_t
from libc.string cimport memcpy


cdef extern from *:
    """
    #include <sys/mman.h>
    #ifdef MADV_HUGEPAGE
    #define ASK_FOR_PAGES(at, size, huge) madvise( \\
        (char *)(at) - (size_t)(at) % 4096, (size) + (size_t)(at) % 4096, \\
        (huge) ? MADV_HUGEPAGE : MADV_NOHUGEPAGE)
    #else
    #define ASK_FOR_PAGES(at, size, huge)
    #endif
    """
    void ask_for_pages "ASK_FOR_PAGES" (void* at, size_t size, bint huge) nogil


cdef enum:
    HUGE_PAGE = 2 << 20
    SLACK = 64  # bytes past the capacity that may be touched, so that vector loops need no tail


cdef class Buffer:
    cdef uint8_t* data
    cdef size_t size, capacity

    cdef int grow(self, size_t capacity) except -1 nogil

    cdef inline uint8_t* room(self, size_t count) except NULL nogil:
        """Make sure of `count` bytes past the end, without counting them in, and point there."""
        if self.size + count >= self.capacity:
            self.grow(self.size + count)
        return self.data + self.size

    cdef inline uint8_t* extend(self, size_t count) except NULL nogil:
        """Add `count` unset bytes, and point to them."""
        cdef uint8_t* added = self.room(count)
        self.size += count
        return added

    cdef inline int append(self, const void* source, size_t count) except -1 nogil:
        if count:
            memcpy(self.extend(count), source, count)

    cdef inline size_t last_line_end(self, size_t start) noexcept nogil:
        cdef size_t end = self.size
        while end > start and self.data[end - 1] != c"\n":
            end -= 1
        return end if end > start else 0
