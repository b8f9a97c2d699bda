"""How much each column, namespace or cross varies the score from row to row."""

from libc.math cimport sqrt
from libc.stdint cimport uint32_t
from libc.string cimport memset

from vwlite.core.batch cimport Batch
from vwlite.core.buffer cimport Buffer
from vwlite.core.slot_index cimport SlotIndex
from vwlite.core.table cimport WeightTable
from vwlite.inspection.tracer cimport Tracer


cdef class Contributions:
    """A *contribution* is the sum of weight times value over a row's features from one source."""

    cdef Tracer tracer
    cdef WeightTable table
    cdef object title_of
    cdef dict numbers  # of the sources, by title
    cdef SlotIndex keys
    cdef Buffer number_by_key  # uint32, in the order of `keys`
    cdef size_t outputs
    cdef double weight  # of all the rows
    cdef double shared_squares  # that were taken away from events, and may leave rounding errors
    cdef bint are_rivals, are_actions
    cdef Buffer sums  # float64. Each source has, by output, the row's contribution and the total;
    # then the total of squares, and whether the row has touched it.
    cdef Buffer touched  # uint32: the sources in the row at hand

    def __init__(self, config, WeightTable table not None, title_of):
        """Take a fixed model's table. `title_of` names what `Lineage.sources` returns."""
        self.tracer, self.table = Tracer(config, constant=False), table
        self.title_of, self.outputs = title_of, config.known_classes
        self.are_rivals, self.are_actions = config.has_rival_classes, config.task.is_multiline
        self.numbers, self.keys, self.number_by_key = {}, SlotIndex(), Buffer()
        self.sums, self.touched = Buffer(), Buffer()

    cdef inline double* sums_of(self, uint32_t source) noexcept:
        return <double*>self.sums.data + source * (2 * self.outputs + 2)

    def add(self, Batch batch not None):
        """Add some rows, each by its importance, or the actions of one event."""
        for row in range(batch.size()):
            self.tracer.move_to(batch, row)
            for at in range(self.tracer.count):
                self.add_feature(at)
            for source in (<uint32_t*>self.touched.data)[:self.touched.size // sizeof(uint32_t)]:
                self.close_source(self.sums_of(source), batch.row(row).weight)
            self.touched.size = 0
            self.weight += batch.row(row).weight
        if self.are_actions and batch.size() and batch.row(0).weight:
            self.close_event(batch.size() * <double>batch.row(0).weight)

    cdef int add_feature(self, size_t at) except -1:
        cdef uint32_t source = self.source_of(self.tracer.id_of(at))
        cdef double* sums = self.sums_of(source)
        if not sums[2 * self.outputs + 1]:
            sums[2 * self.outputs + 1] = True
            self.touched.append(&source, sizeof(source))
        for output in range(self.outputs):
            weight = self.table.cell(self.tracer.slot(at) + output, False)[0]
            sums[output] += <double>weight * self.tracer.values[at]

    cdef uint32_t source_of(self, uint32_t feature) except? 0:
        cdef uint32_t source, key = self.keys.add(self.tracer.lineage.source_key(feature))
        cdef size_t size = (2 * self.outputs + 2) * sizeof(double)
        if key * sizeof(uint32_t) > self.number_by_key.size:
            title = self.title_of(self.tracer.lineage.sources(feature))
            source = self.numbers.setdefault(title, len(self.numbers))
            self.number_by_key.append(&source, sizeof(source))
            if source * size == self.sums.size:
                memset(self.sums.extend(size), 0, size)
        return (<uint32_t*>self.number_by_key.data)[key - 1]

    cdef void close_source(self, double* sums, double weight) noexcept:
        """What rival classes share decides nothing, so it is taken away."""
        cdef double shared = 0
        for output in range(self.outputs if self.are_rivals else 0):
            shared += sums[output] / self.outputs
        for output in range(self.outputs):
            sums[self.outputs + output] += weight * (sums[output] - shared)
            sums[2 * self.outputs] += weight * (sums[output] - shared) ** 2
            sums[output] = 0
        sums[2 * self.outputs + 1] = False

    cdef void close_event(self, double weight) noexcept:
        """Nor does what an event's actions share, so only their spread about its mean is kept."""
        cdef double squares
        for source in range(len(self.numbers)):
            sums = self.sums_of(source)
            for output in range(self.outputs):
                squares = sums[self.outputs + output] ** 2 / weight
                sums[2 * self.outputs] -= squares
                self.shared_squares += squares
                sums[self.outputs + output] = 0

    def deviations(self):
        """Return each title's standard deviation. The variances of several outputs are averaged."""
        cdef double variance
        found = {}
        for title, source in self.numbers.items() if self.weight else ():
            sums = self.sums_of(source)
            variance = sums[2 * self.outputs] / self.weight
            for output in range(self.outputs):
                variance -= (sums[self.outputs + output] / self.weight) ** 2
            is_noise = variance <= 1e-12 * self.shared_squares / self.weight
            found[title] = 0.0 if is_noise else sqrt(variance / self.outputs)
        return found
