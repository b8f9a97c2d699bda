"""Zeroed memory for tables, straight from the operating system."""

import threading

from posix.mman cimport MAP_ANONYMOUS, MAP_FAILED, MAP_PRIVATE, PROT_READ, PROT_WRITE, mmap, munmap

from vwlite.core.buffer cimport HUGE_PAGE, prefer_huge_pages

from vwlite.core.limits import usable_cores


cdef extern from *:
    void add_nothing "__sync_fetch_and_add" (uint8_t* byte, uint8_t zero) nogil


cdef enum:
    PAGE = 4096
    BYTES_PER_THREAD = 8 << 20


cdef class Pages:
    """A large table lies on huge pages, where there are any. A small one does not, since it would
    fill a whole one, and a sweep can have a thousand tables."""

    def __cinit__(self, size_t size):
        cdef size_t alignment = HUGE_PAGE if size >= HUGE_PAGE else 1
        # The last page holds a dense table's spare cells, and vectors may read on into it.
        self.size, self.mapped = size, size + alignment + PAGE
        self.mapping = mmap(
            NULL, self.mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0
        )
        if self.mapping == MAP_FAILED:
            raise MemoryError
        self.data = <uint8_t*>self.mapping + -<size_t>self.mapping % alignment
        if size >= HUGE_PAGE:
            prefer_huge_pages(self.data, size - size % HUGE_PAGE)

    def __dealloc__(self):
        if self.data:
            munmap(self.mapping, self.mapped)

    def touch(self):
        """Have all cores fault the pages in, which on one can take longer than a whole pass."""
        count = min(usable_cores(), self.size // BYTES_PER_THREAD)
        starts = iter(range(0, self.size, HUGE_PAGE))  # shared, since their costs differ
        threads = [threading.Thread(target=self._touch, args=(starts,)) for _ in range(count)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()

    def _touch(self, starts):
        cdef size_t start
        for start in starts:
            with nogil:
                for page in range(start // PAGE, min(start + HUGE_PAGE, self.size) // PAGE):
                    add_nothing(self.data + page * PAGE, 0)  # its owner may be writing already
