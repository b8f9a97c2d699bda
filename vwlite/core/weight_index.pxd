from vwlite.core.pages cimport Pages
from vwlite.core.slot_index cimport HashTable


cdef class WeightIndex:
    cdef HashTable table
    cdef Pages memory
