"""What coordinate descent leaves in a model: plain weights, and enough to go on from them exactly.
It has no update for one example; the solver is in `vwlite.model.descent`."""

from array import array

from libc.stdint cimport uint32_t

from vwlite.core.buffer cimport Buffer
from vwlite.rules.example cimport Example, Update
from vwlite.rules.rule cimport Rule

from vwlite.core.errors import UsageError
from vwlite.core.batch import CONSTANT_HASH


cdef class CoordDescent(Rule):
    """The scalars are a bias for each class, a status for each, the number of rounds run, and a
    digest of the problem that the statuses speak of."""

    cdef size_t outputs

    def __init__(self, config):
        super().__init__(
            config,
            fields=("weight", "remainder", "last_bits"),
            stride=4,
            scalars=[0] * (2 * config.outputs + 2),
        )
        self.outputs = config.outputs
        self.has_bias = not config.noconstant
        self.keeps_weights = True

    @staticmethod
    def defaults(config):
        return {"l2": 1e-4}

    cdef void score(self, Example* example, float base, float* scores) noexcept nogil:
        cdef const double* biases = <double*>self.scalars.data + example.first_output
        cdef int output
        Rule.score(self, example, base, scores)
        for output in range(example.outputs):
            scores[output] += <float>biases[output]

    cdef bint learn(self, Example* example, Update* update) except -1 nogil:
        with gil:
            raise UsageError("--coord_descent learns from a whole data set, not from one example")

    def biases(self):
        return self.progress()[0] if self.has_bias else []

    def adopt_weights(self):
        slot_count = 2 ** <object>self.table.bits
        cdef uint32_t constant = (CONSTANT_HASH << self.table.output_bits) % slot_count
        cdef float* cell
        cdef size_t position
        for position in range(self.outputs if self.has_bias else 0):
            cell = self.table.cell(constant + position, True)
            (<double*>self.scalars.data)[position], cell[0] = cell[0], 0

    def progress(self):
        """Return the biases, statuses, rounds and digest."""
        scalars = memoryview(self.scalars).cast("d").tolist()
        *statuses, rounds, digest = map(int, scalars[self.outputs:])
        return scalars[:self.outputs], statuses, rounds, digest

    def set_progress(self, biases, statuses, rounds, digest):
        memoryview(self.scalars).cast("d")[:] = array("d", [*biases, *statuses, rounds, digest])

    def read_weights(self, Buffer slots not None, uint32_t output):
        """Return one class's float64 weights, of features given by their first class's slots."""
        cdef Buffer cells = self.table.read(shifted(slots, output)), weights = Buffer()
        cdef size_t at, count = slots.size // sizeof(uint32_t)
        cdef double* out = <double*>weights.extend(count * sizeof(double))
        for at in range(count):
            out[at] = join((<Cell*>cells.data)[at])
        return weights

    def write_weights(
        self, Buffer slots not None, uint32_t output, Buffer weights not None
    ):
        cdef Buffer cells = Buffer()
        cdef size_t at, count = weights.size // sizeof(double)
        cdef Cell* out = <Cell*>cells.extend(count * sizeof(Cell))
        for at in range(count):
            out[at] = split((<double*>weights.data)[at])
        self.table.write(shifted(slots, output), cells)


cdef Buffer shifted(Buffer slots, uint32_t by):
    cdef Buffer moved = Buffer(slots)
    cdef size_t at
    for at in range(moved.size // sizeof(uint32_t)):
        (<uint32_t*>moved.data)[at] += by
    return moved
