"""A uniformly random order for any number of rows, in bounded memory.

Rows are cut into piles that fit in memory. Each pile is shuffled and set aside in a file, and the
next row is then always the top of a pile chosen in proportion to the rows that it has left.
"""

from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memmove

from vwlite.core.batch cimport HELD_OUT, Batch
from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport load_u32
from vwlite.core.splitmix cimport draw_below
from vwlite.readers.codec cimport encode_row


cdef enum:
    BLOCK_BYTES = 256 << 10


cdef class Shuffler:
    """`spill(bytes)` stores a pile, and returns a function of (start, stop) that reads it."""

    cdef uint64_t random_state
    cdef size_t pile_bytes
    cdef object spill
    cdef Buffer rows  # each is its size, as uint32, and then its encoding
    cdef Buffer offsets  # uint64
    cdef size_t weight  # their size by a measure that depends on nothing but the examples
    cdef list piles

    def __init__(self, uint64_t seed, size_t pile_bytes, spill):
        self.random_state, self.pile_bytes, self.spill = seed, pile_bytes, spill
        self.rows, self.offsets, self.piles = Buffer(), Buffer(), []

    def add(self, Batch batch not None, size_t start, size_t stop, bint until_held_out):
        """Add some rows, and return the end of those added."""
        cdef uint64_t offset
        cdef uint32_t size
        while start < min(stop, batch.size()):
            if until_held_out and batch.row(start).role == HELD_OUT:
                break
            offset = self.rows.size
            self.offsets.append(&offset, sizeof(offset))
            self.rows.extend(sizeof(size))
            encode_row(batch, <uint32_t*>batch.hashes.data, batch.row(start), NULL, self.rows)
            size = self.rows.size - offset - sizeof(size)
            memmove(self.rows.data + offset, &size, sizeof(size))
            self.weight += 64 + 8 * batch.row(start).feature_count + batch.row(start).tag_size
            if self.weight >= self.pile_bytes:
                self.close_pile(True)
            start += 1
        return start

    cdef int close_pile(self, bint set_aside) except -1:
        cdef uint64_t* offsets = <uint64_t*>self.offsets.data
        cdef size_t other, count = self.offsets.size // sizeof(uint64_t)
        cdef Buffer shuffled = Buffer()
        with nogil:
            shuffled.room(self.rows.size)
            for at in range(count):
                other = at + draw_below(count - at, &self.random_state)
                shuffled.append(
                    self.rows.data + offsets[other], 4 + load_u32(self.rows.data + offsets[other])
                )
                offsets[other] = offsets[at]
        cdef Pile pile = Pile()
        pile.rows = count
        if set_aside:
            pile.read, pile.stored, pile.window = self.spill(shuffled), shuffled.size, Buffer()
        else:
            pile.window = shuffled
        self.piles.append(pile)
        self.rows.size = self.offsets.size = self.weight = 0

    def blocks(self):
        """Yield all the rows, as Buffers that `codec.decode` reads."""
        self.close_pile(False)
        self.rows = self.offsets = None
        cdef SumTree rows_left = SumTree(self.piles)
        cdef size_t window_bytes = max(self.pile_bytes // len(self.piles), <size_t>4096)
        while rows_left.total:
            block = Buffer(2)  # its counts of missing values and of labels taken for tags
            while rows_left.total and block.size < BLOCK_BYTES:
                chosen = rows_left.take(draw_below(rows_left.total, &self.random_state))
                (<Pile>self.piles[chosen]).deal(block, window_bytes)
            yield block


cdef class Pile:
    cdef size_t rows
    cdef object read
    cdef size_t stored, fetched  # bytes
    cdef Buffer window  # what has been fetched
    cdef size_t dealt  # of the window

    cdef int deal(self, Buffer block, size_t window_bytes) except -1:
        self.have(4, window_bytes)
        cdef size_t size = load_u32(self.window.data + self.dealt)
        self.have(4 + size, window_bytes)
        block.append(self.window.data + self.dealt + 4, size)
        self.dealt += 4 + size

    cdef inline int have(self, size_t count, size_t window_bytes) except -1:
        cdef size_t left = self.window.size - self.dealt
        if left < count:
            if left:
                memmove(self.window.data, self.window.data + self.dealt, left)
            self.window.size, self.dealt = left, 0
            end = min(self.fetched + max(count, window_bytes), self.stored)
            self.window.add(self.read(self.fetched, end))
            self.fetched = end


cdef class SumTree:
    """How many rows each pile has left, as a binary tree of sums with the piles at its leaves."""

    cdef Buffer sums  # uint64; node n has the children 2n and 2n + 1
    cdef size_t leaves
    cdef uint64_t total

    def __init__(self, list piles):
        self.leaves = 1 << len(piles).bit_length()
        self.sums = Buffer(2 * self.leaves * sizeof(uint64_t))
        cdef uint64_t* sums = <uint64_t*>self.sums.data
        for node in range(len(piles)):
            sums[self.leaves + node] = (<Pile>piles[node]).rows
        for node in reversed(range(1, self.leaves)):
            sums[node] = sums[2 * node] + sums[2 * node + 1]
        self.total = sums[1]

    cdef size_t take(self, uint64_t rank) noexcept:
        """Remove the row of this rank, and return its pile."""
        cdef uint64_t* sums = <uint64_t*>self.sums.data
        cdef size_t node = 1
        while node < self.leaves:
            node *= 2
            if rank >= sums[node]:
                rank -= sums[node]
                node += 1
            sums[node] -= 1
        self.total -= 1
        return node - self.leaves
