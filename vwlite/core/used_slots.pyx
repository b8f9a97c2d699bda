"""Listing the slots of a table that are not blank."""

from libc.stdint cimport uint32_t, uint64_t

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport count_ones, take_lowest_bit
from vwlite.core.radix_sort cimport Keyed, sorted_by_key
from vwlite.core.table cimport WeightTable, used_cells

from vwlite.core.limits import usable_cores
from vwlite.core.pipeline import map_ahead


cdef enum:
    CHUNK = 1 << 16  # slots handed over at a time, so that saving needs little memory


cdef class UsedSlots:
    """Iterating yields the slots in ascending order, in Buffers of uint32. Those of a sparse
    table are sorted in parts, which fit the core's cache and the memory that batches have freed."""

    cdef WeightTable table
    cdef size_t count
    cdef list parts  # of a sparse table: each place, Keyed by its slot
    cdef Buffer bitmap  # of a dense one, where a list could be a quarter of the table's size

    def __init__(self, WeightTable table):
        self.table = table
        if table.index is None:
            self.bitmap = Buffer()
            with nogil:
                self.mark(table)
        else:
            part_bits = int(table.cell_count // CHUNK).bit_length()
            self.parts = [
                sorted_by_key(part, table.bits - part_bits) for part in table.list_used(part_bits)
            ]
            self.count = sum(map(len, self.parts)) // sizeof(Keyed)

    cdef int mark(self, WeightTable table) except -1 nogil:
        cdef size_t words = (table.cell_count + 63) // 64
        cdef uint64_t* bitmap = <uint64_t*>self.bitmap.extend(words * sizeof(uint64_t))
        for word in range(words):
            bitmap[word] = used_cells(table, 64 * word)
            self.count += count_ones(bitmap[word])

    def __len__(self):
        return self.count

    def cells(self):
        """Return the cells of each Buffer of slots. Two cores share their cache misses."""
        threads = min(usable_cores(), 1 + (self.count > CHUNK))
        return map_ahead(self.table.read_places, self._chunks(of_places=True), threads)

    def __iter__(self):
        return self._chunks(of_places=False)

    def _chunks(self, bint of_places):
        cdef size_t word = 0
        if self.bitmap is None:
            for part in self.parts:
                for start in range(0, len(part) // sizeof(Keyed), CHUNK):
                    yield list_sorted(part, start, of_places)
            return
        while word < self.bitmap.size // sizeof(uint64_t):
            chunk = Buffer()
            word = self.list_marked(word, chunk)
            if len(chunk):
                yield chunk

    cdef size_t list_marked(self, size_t word, Buffer chunk) except? 0:
        cdef uint32_t* slots = <uint32_t*>chunk.room((CHUNK + 64) * sizeof(uint32_t))
        cdef size_t count = 0
        while word < self.bitmap.size // sizeof(uint64_t) and count < CHUNK:
            used = (<uint64_t*>self.bitmap.data)[word]
            while used:
                slots[count] = word * 64 + take_lowest_bit(&used)
                count += 1
            word += 1
        chunk.size = count * sizeof(uint32_t)
        return word


cdef Buffer list_sorted(Buffer part, size_t start, bint of_places):
    cdef const Keyed* items = <Keyed*>part.data + start
    cdef size_t count = min(part.size // sizeof(Keyed) - start, <size_t>CHUNK)
    cdef Buffer chunk = Buffer()
    cdef uint32_t* out = <uint32_t*>chunk.extend(count * sizeof(uint32_t))
    for at in range(count):
        out[at] = items[at].place if of_places else items[at].key
    return chunk
