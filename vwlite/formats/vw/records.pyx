"""The weight records that end a VW model file: each a slot's number, then some of its fields.

Structured dtypes would be shorter, but importing numpy takes longer than loading a million weights.
"""

cimport cython
from libc.math cimport isfinite
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport load_u32, load_u64
from vwlite.core.table cimport WIDEST_CELL


cdef size_t CHUNK_SLOTS = 1 << 16


@cython.final
cdef class RecordLayout:
    """Converts between cells and records. `kept` lists the fields of a cell that a record has."""

    cdef readonly size_t size
    cdef size_t slot_bytes, width, cell_width
    cdef int bits
    cdef int kept[WIDEST_CELL]

    def __init__(self, int bits, kept, size_t cell_width):
        self.bits, self.width, self.cell_width = bits, len(kept), cell_width
        for at, field in enumerate(kept):
            self.kept[at] = field
        self.slot_bytes = 4 if bits <= 30 else 8
        self.size = self.slot_bytes + self.width * sizeof(float)

    cdef inline uint64_t slot_of(self, const uint8_t* record) noexcept:
        return load_u32(record) if self.slot_bytes == 4 else load_u64(record)

    cdef inline float field_of(self, const uint8_t* record, size_t field) noexcept:
        return (<float*>(record + self.slot_bytes))[field]

    def survey(self, Buffer records not None, unsigned_fields=()):
        """Return the greatest slot and whether the slots ascend, or raise ValueError at an
        unsound record. `unsigned_fields` are those of a cell that are never negative."""
        cdef float[WIDEST_CELL] least
        cdef const uint8_t* record
        cdef int64_t greatest = -1
        cdef bint ascending = True
        cdef size_t at, field
        for field in range(self.width):
            least[field] = 0 if self.kept[field] in unsigned_fields else float("-inf")
        for at in range(records.size // self.size):
            record = records.data + at * self.size
            if self.slot_of(record) >> self.bits:
                raise ValueError("it is damaged: a slot lies outside the table")
            ascending &= <int64_t>self.slot_of(record) > greatest
            greatest = max(greatest, <int64_t>self.slot_of(record))
            for field in range(self.width):
                if not isfinite(self.field_of(record, field)):
                    raise ValueError(
                        "it holds a number that is not finite: it is damaged, or VW overflowed"
                    )
                if self.field_of(record, field) < least[field]:
                    raise ValueError("it is damaged: a sum of sizes is negative")
        return greatest, ascending

    def slots(self, Buffer records not None):
        cdef size_t at, count = records.size // self.size
        cdef Buffer slots = Buffer()
        cdef uint32_t* out = <uint32_t*>slots.extend(count * sizeof(uint32_t))
        for at in range(count):
            out[at] = <uint32_t>self.slot_of(records.data + at * self.size)
        return slots

    def cells(self, Buffer records not None):
        """Return the records' cells, with 0 in the fields that a record lacks."""
        cdef size_t at, field, count = records.size // self.size
        cdef Buffer cells = Buffer()
        cdef float* out = <float*>cells.extend(count * self.cell_width * sizeof(float))
        memset(out, 0, cells.size)
        for at in range(count):
            for field in range(self.width):
                out[self.kept[field]] = self.field_of(records.data + at * self.size, field)
            out += self.cell_width
        return cells

    def records(self, Buffer slots not None, Buffer cells not None):
        cdef size_t at, field, count = slots.size // sizeof(uint32_t)
        cdef Buffer records = Buffer()
        cdef uint8_t* out = records.extend(count * self.size)
        cdef const float* cell = <float*>cells.data
        cdef uint64_t slot
        if cells.size != count * self.cell_width * sizeof(float):
            raise ValueError("the cells do not match the slots")
        for at in range(count):
            slot = (<uint32_t*>slots.data)[at]
            memcpy(out, &slot, self.slot_bytes)
            out += self.slot_bytes
            for field in range(self.width):
                memcpy(out, cell + self.kept[field], sizeof(float))
                out += sizeof(float)
            cell += self.cell_width
        return records


def every_slot(int bits):
    """Yield all the slots of a table, in chunks as UsedSlots does."""
    cdef size_t first, at, count = min(<size_t>1 << bits, CHUNK_SLOTS)
    cdef uint32_t* out
    for first in range(0, <size_t>1 << bits, count):
        slots = Buffer()
        out = <uint32_t*>slots.extend(count * sizeof(uint32_t))
        for at in range(count):
            out[at] = first + at
        yield slots


def last_class_first(Buffer slots not None, uint32_t classes, int output_bits):
    """Return each slot moved to the next class's position, and the last class's to the first."""
    cdef Buffer moved = Buffer(slots)
    cdef uint32_t* out = <uint32_t*>moved.data
    cdef uint32_t position, class_mask = (1u << output_bits) - 1u
    cdef size_t at
    for at in range(moved.size // sizeof(uint32_t)):
        position = out[at] & class_mask
        if position < classes:
            out[at] += (position + 1) % classes - position
    return moved
