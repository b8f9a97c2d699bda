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
        translate(self.generic, group_of, self.entries)
        return True


cdef int translate(Buffer generic, const uint8_t* group_of, Buffer entries) except -1 nogil:
    """Copy a list of interactions, with a group in the place of each stand-in."""
    entries.size = 0
    entries.append(generic.data, generic.size)
    cdef uint16_t* entry = <uint16_t*>entries.data
    while entry < <uint16_t*>(entries.data + entries.size):
        for at in range(1, 1 + entry[0]):
            if entry[at] < GROUPS:  # else it is a namespace of --cross
                entry[at] = group_of[entry[at]]
        entry += 1 + entry[0]
