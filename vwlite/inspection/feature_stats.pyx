"""How often each feature occurs and how much its value varies, in a fixed amount of memory."""

import heapq

from libc.math cimport ilogb, sqrt
from libc.stdint cimport UINT32_MAX, uint32_t, uint64_t
from libc.string cimport memcmp, memset

from vwlite.core.batch cimport SAVE_COMMAND, Batch
from vwlite.core.buffer cimport Buffer
from vwlite.core.slot_index cimport SlotIndex
from vwlite.core.table cimport WeightTable
from vwlite.inspection.tracer cimport Tracer
from vwlite.rules.rule cimport Rule


cdef enum:
    LONGEST_NAME = 120  # bytes
    LEVELS = 64  # of counts, by their highest bit


# The features of one slot. It is named after the one that has led a majority vote by the most:
# Boyer and Moore, "MJRTY: A Fast Majority Vote Algorithm", 1991.
cdef struct Entry:
    uint64_t examples
    double total  # of the slot's value in each of them
    double squares
    uint32_t last_example
    float last_value  # so far, since a feature can repeat within an example
    uint32_t leader  # its hash
    uint32_t lead
    uint32_t named  # likewise
    uint32_t named_lead
    uint32_t name_start
    uint32_t name_size


cdef class FeatureStats:
    """Counts exactly up to `capacity` slots, and then forgets the rarer half whenever full."""

    cdef readonly bint is_exact
    cdef Tracer tracer
    cdef WeightTable finished
    cdef size_t capacity, classes
    cdef bint are_rivals
    cdef uint64_t examples
    cdef SlotIndex index
    cdef Buffer entries  # in the index's order
    cdef Buffer names

    def __init__(self, config, WeightTable finished=None, size_t capacity=1 << 20):
        """Count only the features in `finished`, the table of a fixed model, if it is given."""
        self.tracer = Tracer(config, constant=False)
        self.finished, self.capacity, self.classes = finished, capacity, config.known_classes
        self.index, self.entries, self.names = SlotIndex(), Buffer(), Buffer()
        self.is_exact, self.are_rivals = True, config.has_rival_classes

    def add(self, Batch batch not None, size_t start, size_t stop):
        with nogil:
            for row in range(start, min(stop, batch.size())):
                if batch.row(row).role >= SAVE_COMMAND:
                    continue
                self.tracer.move_to(batch, row)
                self.examples += 1
                for at in range(self.tracer.count):
                    self.index.prefetch_key(self.tracer.slot(at + 16) >> self.tracer.output_bits)
                    if (entry := self.entry_of(self.tracer.slot(at))) != NULL:
                        self.measure(entry, self.tracer.values[at])
                        self.vote(entry, at)

    cdef inline Entry* entry_of(self, uint32_t slot) except? NULL nogil:
        cdef uint32_t number = self.index.find(slot >> self.tracer.output_bits)
        if number == 0:
            if self.finished is not None and not self.was_learned(slot):
                return NULL
            if self.index.count == self.capacity:
                with gil:
                    self.keep_commonest(self.capacity // 2)
            number = self.index.add(slot >> self.tracer.output_bits)
            memset(self.entries.extend(sizeof(Entry)), 0, sizeof(Entry))
        return <Entry*>self.entries.data + (number - 1)

    cdef bint was_learned(self, uint32_t slot) except -1 nogil:
        for position in range(self.classes):
            cell = self.finished.cell(slot + position, False)
            if memcmp(cell, self.finished.blank, self.finished.width * sizeof(float)):
                return True
        return False

    cdef inline void measure(self, Entry* entry, float value) noexcept nogil:
        if entry.last_example != <uint32_t>self.examples:
            entry.last_example, entry.last_value = self.examples, 0
            entry.examples += 1
        entry.total += value
        entry.squares += value * (2 * <double>entry.last_value + value)
        entry.last_value += value

    cdef inline int vote(self, Entry* entry, size_t at) except -1 nogil:
        cdef uint32_t feature = self.tracer.hashes[at]
        if entry.lead and entry.leader != feature:
            entry.lead -= 1
            return 0
        entry.leader = feature
        entry.lead += entry.lead < UINT32_MAX
        if entry.lead > entry.named_lead:
            if entry.named != feature or entry.named_lead == 0:
                self.rename(entry, at)
            entry.named, entry.named_lead = feature, entry.lead

    cdef int rename(self, Entry* entry, size_t at) except -1 nogil:
        if self.names.size > self.capacity * (LONGEST_NAME + 8):
            with gil:
                self.drop_old_names()
        entry.name_start = self.names.size
        self.tracer.put_name(at, self.names)
        if self.names.size - entry.name_start > LONGEST_NAME:
            self.names.size = entry.name_start + LONGEST_NAME - 3
            while self.names.data[self.names.size] >> 6 == 2 and self.names.size > entry.name_start:
                self.names.size -= 1  # not within a UTF-8 character
            self.names.append(b"...", 3)
        entry.name_size = self.names.size - entry.name_start

    cdef int keep_commonest(self, size_t room) except -1:
        cdef Entry* entries = <Entry*>self.entries.data
        cdef Buffer keys = self.index.keys
        cdef size_t count = self.index.count
        cdef size_t[LEVELS] quotas
        memset(quotas, 0, sizeof(quotas))
        for at in range(count):
            quotas[ilogb(entries[at].examples | 1)] += 1
        for level in reversed(range(LEVELS)):
            quotas[level] = min(quotas[level], room)
            room -= quotas[level]
        self.index = SlotIndex()
        self.index.reserve(self.capacity)
        for at in range(count):
            level = ilogb(entries[at].examples | 1)
            if quotas[level]:
                quotas[level] -= 1
                entries[self.index.add((<uint32_t*>keys.data)[at]) - 1] = entries[at]
        self.entries.size = self.index.count * sizeof(Entry)
        self.is_exact = False
        return self.drop_old_names()

    cdef int drop_old_names(self) except -1:
        cdef Entry* entries = <Entry*>self.entries.data
        cdef Buffer old = self.names
        self.names = Buffer()
        for at in range(self.index.count):
            self.names.append(old.data + entries[at].name_start, entries[at].name_size)
            entries[at].name_start = self.names.size - entries[at].name_size

    def strongest(self, Rule rule not None, size_t wanted):
        """Return (name, weight, examples, effect, class position, is shared), largest first."""
        cdef uint32_t position = 0
        cdef double size, effect, least = 0
        best = []
        for at in range(self.index.count):
            slot = (<uint32_t*>self.index.keys.data)[at] << self.tracer.output_bits
            size = self.weight_size(rule, slot, &position)
            effect = size * self.deviation(<Entry*>self.entries.data + at)
            if size > 0 and effect >= least:
                weight = rule.weight(rule.table.cell(slot + position, False), position)
                heapq.heappush(best, (effect, size, -<object>at, position, weight))
                if <size_t>len(best) > wanted:
                    least = heapq.heappop(best)[0]
        found = []
        for effect, _, order, position, weight in sorted(best, reverse=True):
            entry = <Entry*>self.entries.data + <size_t>-order
            name = (<char*>self.names.data + entry.name_start)[:entry.name_size]
            is_shared = 2 * <uint64_t>entry.named_lead < min(entry.examples, UINT32_MAX)
            found.append((name, weight, entry.examples, effect, position, is_shared))
        return found

    cdef double deviation(self, const Entry* entry) noexcept:
        """Return the value's standard deviation, with 0 where the feature is absent."""
        cdef double mean = entry.total / self.examples
        return sqrt(max(entry.squares / self.examples - mean * mean, 0.0))

    cdef double weight_size(self, Rule rule, uint32_t slot, uint32_t* position) except -1:
        """Return the greatest size among the classes' weights, and set `position` to that class's.
        What rival classes share decides nothing, so theirs are measured from their mean."""
        cdef double weight, total = 0, low = 0, high = 0
        cdef uint32_t at, lowest = 0, highest = 0
        for at in range(self.classes):
            weight = rule.weight(rule.table.cell(slot + at, False), at)
            total += weight
            if at == 0 or weight < low:
                low, lowest = weight, at
            if at == 0 or weight > high:
                high, highest = weight, at
        cdef double mean = total / self.classes if self.are_rivals else 0
        position[0] = highest if high - mean >= mean - low else lowest
        return max(high - mean, mean - low)
