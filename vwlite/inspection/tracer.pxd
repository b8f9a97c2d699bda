from libc.stdint cimport uint32_t

from vwlite.core.batch cimport Batch
from vwlite.core.buffer cimport Buffer
from vwlite.core.examples cimport Examples
from vwlite.features.expander cimport Expander
from vwlite.features.lineage cimport Lineage


cdef class Tracer:
    cdef Expander expander
    cdef Examples examples
    cdef Examples traced  # None until a name is wanted
    cdef Lineage lineage
    cdef int output_bits
    cdef uint32_t mask

    # The features of the row at hand. The sixteen hashes past the last may be read.
    cdef const uint32_t* hashes  # unmasked
    cdef const float* values
    cdef size_t count

    cdef int move_to(self, Batch batch, size_t row) except -1 nogil
    cdef uint32_t id_of(self, size_t at) except? 0 nogil

    cdef inline uint32_t slot(self, size_t at) noexcept nogil:
        """Return a feature's slot for the model's first output."""
        return self.hashes[at] << self.output_bits & self.mask

    cdef inline int put_name(self, size_t at, Buffer out) except -1 nogil:
        cdef uint32_t feature = self.id_of(at)  # which makes the lineage
        return self.lineage.spell(feature, out)
