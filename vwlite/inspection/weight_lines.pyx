"""The lines of a readable model that follow its header: `name[class]:slot:weight state ...`."""

from libc.stdint cimport uint32_t, uint64_t

from vwlite.core.buffer cimport Buffer
from vwlite.core.table cimport WIDEST_CELL, WeightTable
from vwlite.formats.number_text cimport append_general, append_whole
from vwlite.inspection.slot_names cimport SlotNames

from vwlite.core.used_slots import UsedSlots


cdef enum:
    WRITE_AT = 1 << 20  # bytes


cdef class WeightLines:
    """Writes the slots in which any of `fields` is not 0, with classes in the order of labels."""

    cdef WeightTable table
    cdef int[WIDEST_CELL] fields
    cdef int field_count
    cdef uint32_t classes
    cdef bint zero_is_last, marks_nameless
    cdef SlotNames names
    cdef Buffer text

    def __init__(self, model, fields, SlotNames names, bint marks_nameless):
        """Put a colon before a slot that has no name if `marks_nameless` is set."""
        self.table, self.classes = model.rule.table, model.config.outputs
        self.zero_is_last = model.task.last_class == 0
        self.names, self.marks_nameless = names, marks_nameless
        self.field_count = len(fields)
        for at, field in enumerate(fields):
            self.fields[at] = field

    def write(self, output):
        cdef uint64_t row, next_row = 0
        cdef Buffer slots
        self.text = Buffer()
        if self.is_listed(self.table.blank) and not self.table.stays_sparse:
            for row in range(<uint64_t>1 << (self.table.bits - self.table.output_bits)):
                self.put_row(row, output)
        else:
            for slots in UsedSlots(self.table):
                for at in range(slots.size // sizeof(uint32_t)):
                    row = (<uint32_t*>slots.data)[at] >> self.table.output_bits
                    if row >= next_row:
                        self.put_row(row, output)
                    next_row = row + 1
        output.write(self.text)

    cdef inline bint is_listed(self, const float* cell) noexcept:
        for at in range(self.field_count):
            if cell[self.fields[at]] != 0:
                return True
        return False

    cdef int put_row(self, uint32_t row, output) except -1:
        cdef uint32_t rank, position, first = row << self.table.output_bits
        for rank in range(1u << self.table.output_bits):
            position = rank
            if rank < self.classes:
                position = (rank + self.classes - self.zero_is_last) % self.classes
            cell = self.table.cell(first + position, False)
            if self.is_listed(cell):
                if self.names is not None:
                    self.put_name(first, rank)
                self.put_cell(first + rank, cell)
            if self.text.size >= WRITE_AT:
                output.write(self.text)
                self.text = Buffer()

    cdef int put_name(self, uint32_t first, uint32_t rank) except -1:
        cdef bint is_named = rank < self.classes and self.names.put_name(first, self.text)
        if is_named and rank:
            self.text.append(b"[", 1)
            append_whole(self.text, rank)
            self.text.append(b"]", 1)
        return self.text.append(b":", 1) if is_named or self.marks_nameless else 0

    cdef int put_cell(self, uint32_t slot, const float* cell) except -1:
        append_whole(self.text, slot)
        for field in range(self.field_count):
            append_general(self.text, c" " if field else c":", cell[self.fields[field]])
        return self.text.append(b"\n", 1)
