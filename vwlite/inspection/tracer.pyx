"""A row's features one by one, each with its hash, slot, value and name. It expands rows afresh,
so that the expansion for learning need carry nothing for the sake of names."""

from vwlite.core.examples cimport Extent

from vwlite.features.plan import FeaturePlan


cdef class Tracer:
    def __init__(self, config, bint constant):
        """List the constant among the features if `constant` is set, to stand for any bias."""
        self.expander = Expander(FeaturePlan(config, constant))
        self.output_bits = config.output_bits
        self.mask = (1 << config.bit_precision) - 1

    cdef int move_to(self, Batch batch, size_t row) except -1 nogil:
        if (
            self.examples is None
            or self.examples.batch is not batch
            or not self.examples.start <= row < self.examples.stop
        ):
            with gil:
                self.traced = self.lineage = None
                self.examples = self.expander.expand(batch, row)
        cdef const Extent* extent = self.examples.extent(row)
        self.hashes = self.examples.hashes + extent.start
        self.values = self.examples.values + extent.start
        self.count = extent.count

    cdef uint32_t id_of(self, size_t at) except? 0 nogil:
        if self.traced is None:
            with gil:
                self.lineage = Lineage(self.examples.encoded)
                self.traced = self.expander.trace(self.examples, self.lineage)
        return self.traced.hashes[self.hashes - self.examples.hashes + at]
