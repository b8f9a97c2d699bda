"""The interactions of one row at a time, for batches whose rows cannot share a list.

Wildcards treat groups that no pattern names alike, except for their order. Each such group is
replaced by the least *stand-in* that keeps the order, so that rows with different groups ask the
plan for the same few lists.
"""

from libc.string cimport memcmp, memcpy, memset


cdef class RowInteractions:
    def __cinit__(self, plan):
        self.plan = plan
        memcpy(self.only_wild, <const char*>plan.only_wild, GROUPS)
        self.stand_in_count = -1
        self.entries = Buffer()

    cdef bint list_for(self, const uint16_t* groups, int count) except -1 nogil:
        """Fill `entries` for a row with these groups. Return False if they pass the limit."""
        cdef uint8_t[GROUPS] present, stand_ins, group_of
        cdef int spare = 0, listed = 0
        memset(present, 0, GROUPS)
        for at in range(count):
            present[groups[at]] = True
        for group in range(GROUPS):
            if not self.only_wild[group]:
                spare = group
            if present[group]:
                stand_ins[listed], group_of[spare] = spare, group
                listed += 1
            if present[group] or not self.only_wild[group]:
                spare += 1

        if listed != self.stand_in_count or memcmp(stand_ins, self.stand_ins, listed):
            with gil:
                found = self.plan.interactions((<char*>stand_ins)[:listed])
                self.generic = None if found is None else Buffer(found)
            memcpy(self.stand_ins, stand_ins, listed)
            self.stand_in_count = listed
        if self.generic is None:
            return False
        self.entries.size = 0
        self.entries.append(self.generic.data, self.generic.size)
        cdef uint16_t* entry = <uint16_t*>self.entries.data
        while entry < <uint16_t*>(self.entries.data + self.entries.size):
            for at in range(1, 1 + entry[0]):
                if entry[at] < GROUPS:  # a stand-in, and not a namespace of --cross
                    entry[at] = group_of[entry[at]]
            entry += 1 + entry[0]
        return True
