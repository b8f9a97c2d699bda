"""The training examples, turned into one column for each slot that they occupy."""

from concurrent.futures import CancelledError

import mmh3

from libc.float cimport FLT_MAX
from libc.math cimport fabs
from libc.stdint cimport UINT32_MAX
from libc.stdlib cimport qsort

from vwlite.core.batch cimport BAD, HELD_OUT, LABELLED, NO_FAULT, OVERFLOW, Batch
from vwlite.core.bytes cimport load_u32, prefetch
from vwlite.core.examples cimport Extent

from vwlite.core.errors import DataError


cdef struct Cursor:
    size_t end  # of the column's entries so far
    size_t rows_seen  # when it last grew, which tells a slot that repeats within a row


cdef class Columns:
    """Columns are built in two visits to the rows, `count` and `fill`, with `allocate` between. So
    their size is known before it is asked for, and the expanded rows are never held as well."""

    def __init__(self, config, Task task not None):
        self.task, self.first_label = task, config.first_label
        self.index = SlotIndex()
        self.targets, self.cursors = Buffer(), Buffer()
        self.starts, self.entries = Buffer(), Buffer()

    def __len__(self):
        return self.size()

    def count(self, Examples examples not None, size_t start, size_t stop):
        """Count some rows in, and return the first that cannot be used, or else `stop`. That row is
        marked bad in its batch, so that later visits pass over it."""
        cdef size_t at = start
        examples.check_rows(start, stop)
        if self.row_count + (stop - start) > UINT32_MAX:
            raise DataError(f"--coord_descent takes at most {UINT32_MAX:,} examples")
        with nogil:
            while at < stop:
                row = examples.batch.row(at)
                if row.role <= HELD_OUT:
                    row.fault = self.find_fault(examples, at)
                    row.role = BAD if row.fault else row.role
                if row.role == BAD:
                    break
                self.held_out_count += row.role == HELD_OUT
                if teaches(row):
                    self.add_target(row)
                    self.count_entries(examples, at)
                at += 1
        return at

    cdef Fault find_fault(self, Examples examples, size_t row) noexcept nogil:
        cdef const Extent* extent = examples.extent(row)
        cdef const Row* source = examples.batch.row(row)
        cdef const float* values = examples.values + extent.start
        cdef double total = 0  # which bounds what the values that share a slot add up to
        if extent.oversized:
            return extent.oversized
        for at in range(extent.count):
            total += fabs(values[at])
        if self.task.classes == 1 and <double>source.weight * source.label * source.label > FLT_MAX:
            return OVERFLOW
        return NO_FAULT if total <= FLT_MAX else OVERFLOW

    cdef int add_target(self, const Row* row) except -1 nogil:
        cdef Target target = Target(row.label, row.weight, row.base)
        cdef uint32_t classes = self.task.classes
        if classes > 1:
            target.label = (<uint32_t>row.label + classes - self.first_label) % classes
            self.task.widen_range(-1)
            if self.first_label and target.label == classes - 1:
                self.task.last_class = <int>row.label
        self.task.widen_range(1 if classes > 1 else row.label)
        self.row_count += 1
        self.total_weight += row.weight
        return self.targets.append(&target, sizeof(target))

    cdef int count_entries(self, Examples examples, size_t row) except -1 nogil:
        cdef const Extent* extent = examples.extent(row)
        cdef const uint32_t* hashes = examples.hashes + extent.start
        cdef const float* values = examples.values + extent.start
        for at in range(extent.count):
            if values[at] == 0:
                continue
            slot = self.task.rule.table.slot_of(hashes[at])
            if not (number := self.index.find(slot)):
                number = self.index.append(slot)
                (<Cursor*>self.cursors.extend(sizeof(Cursor)))[0] = Cursor(0, 0)
            cursor = <Cursor*>self.cursors.data + number - 1
            if cursor.rows_seen != self.row_count:
                cursor[0] = Cursor(cursor.end + 1, self.row_count)
                self.entry_count += 1

    def allocate(self):
        self.slots = Buffer(self.index.keys)
        cdef size_t* starts = <size_t*>self.starts.extend((self.size() + 1) * sizeof(size_t))
        cdef uint32_t* slots = <uint32_t*>self.slots.room(0) - self.size()
        self.entries.extend(self.entry_count * sizeof(Entry))
        with nogil:
            qsort(slots, self.size(), sizeof(uint32_t), ascending)
            starts[0] = 0
            for column in range(self.size()):
                cursor = <Cursor*>self.cursors.data + self.index.find(slots[column]) - 1
                starts[column + 1] = starts[column] + cursor.end
                cursor[0] = Cursor(starts[column], 0)

    def fill(self, Examples examples not None, size_t stop):
        """Take in the examples up to row `stop`. They must come just as they were counted."""
        with nogil:
            for row in range(examples.start, min(stop, examples.stop)):
                if teaches(examples.batch.row(row)):
                    self.filled_rows += 1
                    self.place_entries(examples, row)

    cdef void place_entries(self, Examples examples, size_t row) noexcept nogil:
        cdef const Extent* extent = examples.extent(row)
        cdef const uint32_t* hashes = examples.hashes + extent.start
        cdef const float* values = examples.values + extent.start
        cdef Entry* entries = <Entry*>self.entries.data
        for at in range(extent.count):
            if values[at] == 0:
                continue
            slot = self.task.rule.table.slot_of(hashes[at])
            cursor = <Cursor*>self.cursors.data + self.index.find(slot) - 1
            if cursor.rows_seen == self.filled_rows:
                entries[cursor.end - 1].value += values[at]
            else:
                entries[cursor.end] = Entry(self.filled_rows - 1, values[at])
                cursor[0] = Cursor(cursor.end + 1, self.filled_rows)
                prefetch(entries + cursor.end + 2)

    def digest(self):
        """Return a digest of the columns and their labels, which are all that the solver sees."""
        hasher = mmh3.mmh3_x64_128()
        for part in (self.targets, self.slots, self.starts, self.entries):
            hasher.update(part)
        return hasher.uintdigest()

    def abandon(self):
        """Make the threads that are working on the columns raise CancelledError."""
        self.abandoned = True

    cdef int give_up(self) except -1 nogil:
        with gil:
            raise CancelledError


cdef inline bint teaches(const Row* row) noexcept nogil:
    return row.role == LABELLED and row.weight > 0


cdef int ascending(const void* left, const void* right) noexcept nogil:
    return (load_u32(left) > load_u32(right)) - (load_u32(left) < load_u32(right))


def batch_bytes(Batch batch not None):
    """Return the memory that it takes to keep a batch."""
    parts = batch.rows, batch.spans, batch.hashes, batch.values, batch.tags
    return sum(map(len, parts)) + len(batch.names) + len(batch.name_ends)
