"""Setting up malloc for a run. It affects the whole process, so only the command does it."""

import threading

from libc.stdint cimport uint8_t
from libc.stdlib cimport free, malloc

from vwlite.core.buffer cimport prefer_huge_pages


cdef extern from *:
    """
    #ifdef __GLIBC__
    #include <malloc.h>
    #define SET_MALLOC(option, value) mallopt(option, value)
    #else
    #define SET_MALLOC(option, value)
    #endif
    """
    int M_ARENA_MAX, M_MMAP_THRESHOLD, M_TRIM_THRESHOLD
    void SET_MALLOC(int option, int value)


cdef enum:
    WARM_BYTES = 16 << 20  # about what the batches in flight take
    LARGEST_KEPT = 4 << 20
    PAGE = 4096


def keep_freed_memory():
    """Have every thread reuse the buffers of finished batches, and not fault in new ones."""
    SET_MALLOC(M_ARENA_MAX, 1)
    SET_MALLOC(M_MMAP_THRESHOLD, LARGEST_KEPT)
    SET_MALLOC(M_TRIM_THRESHOLD, 16 * LARGEST_KEPT)


cdef class WarmingHeap:
    """During a `with` block, another core faults in the heap that the first batches will take."""

    cdef volatile uint8_t* start
    cdef volatile bint is_wanted
    cdef object thread

    def __enter__(self):
        SET_MALLOC(M_MMAP_THRESHOLD, 2 * WARM_BYTES)
        self.start = <uint8_t*>malloc(WARM_BYTES)
        SET_MALLOC(M_MMAP_THRESHOLD, LARGEST_KEPT)
        self.is_wanted = self.start != NULL
        self.thread = threading.Thread(target=self._touch, daemon=True)
        self.thread.start()

    def _touch(self):
        cdef size_t at = 0
        with nogil:
            prefer_huge_pages(<void*>self.start, WARM_BYTES)
            while self.is_wanted and at < WARM_BYTES:
                self.start[at], at = 0, at + PAGE

    def __exit__(self, *_):
        self.is_wanted = False
        self.thread.join()
        free(<void*>self.start)
