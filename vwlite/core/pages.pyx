"""Zeroed memory for tables, on huge pages or small ones.

A huge page mostly comes in a tenth of the time of its small ones. But it can take five times as
long, if the kernel must compact memory or a virtual machine must ask its host for it. So both kinds
are timed as they come, and a short job takes the quicker.
"""

import threading

from libc.math cimport INFINITY
from libc.stdlib cimport free, malloc
from libc.string cimport memset
from posix.mman cimport (
    MADV_DONTNEED, MAP_ANONYMOUS, MAP_FAILED, MAP_PRIVATE, PROT_READ, PROT_WRITE, madvise, mmap,
    munmap,
)
from posix.time cimport CLOCK_THREAD_CPUTIME_ID, clock_gettime, timespec

from vwlite.core.buffer cimport HUGE_PAGE, ask_for_pages

from vwlite.core.limits import usable_cores


cdef extern from *:
    """
    #ifdef MADV_POPULATE_WRITE
    #define POPULATE(at, size) madvise(at, size, MADV_POPULATE_WRITE)
    #else
    #define POPULATE(at, size)
    #endif
    """
    void populate "POPULATE" (void* at, size_t size) nogil  # where the kernel can
    void add_nothing "__sync_fetch_and_add" (uint8_t* byte, uint8_t zero) nogil
    size_t fetch_and_add "__sync_fetch_and_add" (size_t* number, size_t more) nogil


cdef extern from "<pthread.h>" nogil:
    ctypedef struct pthread_t:
        pass
    int pthread_create(pthread_t* thread, void* settings, void* run(void*) noexcept, void* argument)
    int pthread_join(pthread_t thread, void** result)


cdef struct Region:
    uint8_t* start
    size_t size


cdef enum:
    PAGE = 4096
    BYTES_PER_THREAD = 8 << 20  # a smaller table also has few enough small pages for the TLB

cdef double SECONDS_SAVED_A_VISIT = 2e-9  # by a huge page, whose address is quicker to find
# Running means of the time to fault in 2 MiB, as small pages and as a huge one. Threads may race
# on them, which only blurs them.
cdef double[2] fault_seconds = [1.5e-3, 0]


cdef class Pages:
    """A large table is mapped, on huge pages where there are any. A small one comes from the heap,
    whose pages are often there already. One smaller than a huge page does not get one, since it
    would fill it, and a sweep can have a thousand tables."""

    def __cinit__(self, size_t size):
        cdef size_t alignment = HUGE_PAGE if size >= HUGE_PAGE else PAGE
        # The last page holds a dense table's spare cells, and vectors may read on into it.
        self.size, self.allocated = size, size + alignment + PAGE
        if size < BYTES_PER_THREAD:
            self.memory = malloc(self.allocated)
        else:
            self.memory = mmap(
                NULL, self.allocated, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0
            )
        if self.memory == NULL or self.memory == MAP_FAILED:
            raise MemoryError
        self.data = <uint8_t*>self.memory + -<size_t>self.memory % alignment
        if size >= BYTES_PER_THREAD or (size >= HUGE_PAGE and huge_pages_pay(0)):
            ask_for_pages(self.data, size - size % HUGE_PAGE, huge=True)
        if size < BYTES_PER_THREAD:
            memset(self.data, 0, size + PAGE)

    def __dealloc__(self):
        if self.size < BYTES_PER_THREAD:
            free(self.memory)
        elif self.data:
            if self.size >= 4 * BYTES_PER_THREAD:
                drop_in_halves(self.data, self.size // 2)
            munmap(self.memory, self.allocated)

    def touch(self, double visits=INFINITY):
        """Have all cores fault the pages in, which on one can take longer than a whole pass.
        `visits` is how many times in all a cell will be wanted."""
        toucher = Toucher(<size_t>self.data, self.size, visits, in_bulk=True)
        count = min(usable_cores(), self.size // BYTES_PER_THREAD)
        threads = [threading.Thread(target=toucher.run) for _ in range(count)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()


cdef class Toucher:
    """Faults in some memory for which huge pages have been asked. Threads may share the work."""

    def __init__(self, size_t address, size_t size, double visits, bint in_bulk):
        self.start, self.stop = address - address % PAGE, address + size
        self.next_page = address - address % HUGE_PAGE
        self.saving = SECONDS_SAVED_A_VISIT * visits * HUGE_PAGE / size
        self.in_bulk, self.asked_huge, self.is_wanted = in_bulk, True, True

    def run(self):
        cdef size_t page
        with nogil:
            while self.is_wanted:
                if (page := fetch_and_add(&self.next_page, HUGE_PAGE)) >= self.stop:
                    break
                fault_in(self, max(page, self.start), min(page + HUGE_PAGE, self.stop))


cdef void fault_in(Toucher toucher, size_t start, size_t stop) noexcept nogil:
    cdef bint huge = huge_pages_pay(toucher.saving)
    cdef double began = thread_seconds()
    if huge != toucher.asked_huge:  # only then, since asking makes the other threads wait
        toucher.asked_huge = huge
        ask_for_pages(<void*>start, toucher.stop - start, huge)
    if toucher.in_bulk:
        populate(<void*>start, stop - start)
    for page in range(start // PAGE, stop // PAGE):
        add_nothing(<uint8_t*>(page * PAGE), 0)  # its owner may be writing already
    if stop - start == HUGE_PAGE:
        fault_seconds[huge] += (thread_seconds() - began - fault_seconds[huge]) / 4


cdef void drop_in_halves(uint8_t* start, size_t half) noexcept nogil:
    """Free some pages on two cores. Small ones take a third as long to free as to fault in."""
    cdef Region first = Region(start, half), second = Region(start + half, half)
    cdef pthread_t helper  # not one of Python's, which a finaliser cannot safely wait for
    if pthread_create(&helper, NULL, drop, &first) == 0:
        drop(&second)
        pthread_join(helper, NULL)


cdef void* drop(void* region) noexcept nogil:
    madvise((<Region*>region).start, (<Region*>region).size, MADV_DONTNEED)
    return NULL


cdef inline bint huge_pages_pay(double saving) noexcept nogil:
    return fault_seconds[True] - saving < fault_seconds[False]


cdef double thread_seconds() noexcept nogil:
    cdef timespec now
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now)
    return now.tv_sec + now.tv_nsec * 1e-9
