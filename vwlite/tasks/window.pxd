from libc.stdint cimport uint32_t, uint64_t


# The features of some consecutive rows. A row's are found by its extent.
cdef struct Window:
    const uint32_t* slots
    uint32_t* places
    size_t end
    bint creates  # cells for new slots
    size_t checked  # places before this are right; in a keyed table, later ones are only homes
    uint64_t strays  # among the next of those
    size_t rebuilds  # of that table, when they were found
