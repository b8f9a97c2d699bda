from libc.stdint cimport uint8_t

from vwlite.core.batch cimport Batch
from vwlite.core.buffer cimport Buffer
from vwlite.core.examples cimport Examples
from vwlite.core.slot_index cimport SlotIndex
from vwlite.features.actions cimport Actions
from vwlite.features.lineage cimport Lineage
from vwlite.features.row_interactions cimport GROUPS


cdef enum:
    OPERANDS = 512  # the groups, then the namespaces of --cross


cdef class Expander:
    cdef readonly object plan
    cdef object encoder  # or None
    cdef Actions actions  # likewise
    cdef bint has_warned  # about the actions
    cdef int output_bits
    cdef bint constant, permutations, interacts
    cdef bint rearranges  # some option drops or adds features before they are crossed
    cdef uint8_t ignored[GROUPS]
    cdef uint8_t ignored_linear[GROUPS]
    cdef uint8_t ngram[GROUPS]
    cdef uint8_t skips[GROUPS]
    cdef SlotIndex namespaces  # number n is the operand GROUPS + n - 1
    cdef int namespace_count
    cdef uint8_t seen[OPERANDS]

    cdef Examples expand_actions(self, Examples examples, size_t stop)
    cdef Examples trace(self, Examples examples, Lineage lineage)
    cdef bytes interactions_for(self, Batch batch, bint is_uniform)
