"""Setting up malloc for a run. It affects the whole process, so only the command does it."""

import threading

from libc.stdlib cimport free, malloc

from vwlite.core.buffer cimport ask_for_pages
from vwlite.core.pages cimport Toucher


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
    WARM_BYTES = 20 << 20  # about what the batches in flight take, with a table of the default size
    LARGEST_KEPT = 4 << 20


def keep_freed_memory():
    """Have every thread reuse the buffers of finished batches, and not fault in new ones."""
    SET_MALLOC(M_ARENA_MAX, 1)
    SET_MALLOC(M_MMAP_THRESHOLD, LARGEST_KEPT)
    SET_MALLOC(M_TRIM_THRESHOLD, 16 * LARGEST_KEPT)


cdef class WarmingHeap:
    """During a `with` block, another core faults in the heap that the first batches will take."""

    cdef void* start
    cdef Toucher toucher
    cdef object thread

    def __enter__(self):
        SET_MALLOC(M_MMAP_THRESHOLD, 2 * WARM_BYTES)
        self.start = malloc(WARM_BYTES)
        SET_MALLOC(M_MMAP_THRESHOLD, LARGEST_KEPT)
        ask_for_pages(self.start, WARM_BYTES, huge=True)
        # It is read in order, so huge pages would save little.
        self.toucher = Toucher(<size_t>self.start, WARM_BYTES, visits=0, in_bulk=False)
        self.toucher.is_wanted = self.start != NULL
        self.thread = threading.Thread(target=self.toucher.run, daemon=True)
        self.thread.start()

    def __exit__(self, *_):
        self.toucher.is_wanted = False
        self.thread.join()
        free(self.start)
