"""What coordinate descent leaves in a model: plain weights, and enough to go on from them exactly.
It has no update for one example; the solver is in `vwlite.model.descent`."""

from array import array

from libc.stdint cimport uint32_t

from vwlite.core.buffer cimport Buffer
from vwlite.rules.example cimport Example, Update
from vwlite.rules.rule cimport Rule

from vwlite.core.errors import UsageError


cdef class CoordDescent(Rule):
    """The scalars are a bias for each class, a status for each, the number of rounds run, and a
    digest of the problem that the statuses speak of."""

    cdef size_t outputs

    def __init__(self, config):
        fields = ("weight", "remainder", "last_bits")
        super().__init__(config, fields, stride=4, scalars=[0] * (2 * config.outputs + 2))
        self.outputs = config.outputs
        self.has_bias = not config.noconstant
        self.keeps_weights = self.learns_in_place = True

    @staticmethod
    def defaults(config):
        return {"l2": 1e-4, "feature_selector": "centred"}

    cdef void score(self, Example* example, float base, float* scores) noexcept nogil:
        cdef const double* biases = <double*>self.scalars.data + example.first_output
        Rule.score(self, example, base, scores)
        for output in range(example.outputs):
            scores[output] += <float>biases[output]

    cdef bint learn(self, Example* example, Update* update) except -1 nogil:
        with gil:
            raise UsageError("--coord_descent learns from a whole data set, not from one example")

    def biases(self):
        return self.progress()[0] if self.has_bias else []

    def adopt_weights(self):
        for position in range(self.outputs if self.has_bias else 0):
            (<double*>self.scalars.data)[position] = self.take_constant(position)

    def progress(self):
        """Return the biases, statuses, rounds and digest."""
        scalars = memoryview(self.scalars).cast("d").tolist()
        *statuses, rounds, digest = map(int, scalars[self.outputs:])
        return scalars[:self.outputs], statuses, rounds, digest

    def set_progress(self, biases, statuses, rounds, digest):
        memoryview(self.scalars).cast("d")[:] = array("d", [*biases, *statuses, rounds, digest])

    def read_weights(self, Buffer slots not None, uint32_t output):
        """Return one class's float64 weights, of features given by their first class's slots."""
        cdef Buffer weights = Buffer()
        cdef size_t count = slots.size // sizeof(uint32_t)
        cdef double* out = <double*>weights.extend(count * sizeof(double))
        for at in range(count):
            out[at] = join((<Cell*>self.table.cell((<uint32_t*>slots.data)[at] + output, False))[0])
        return weights

    def write_weights(self, Buffer slots not None, uint32_t output, Buffer weights not None):
        for at in range(slots.size // sizeof(uint32_t)):
            cell = <Cell*>self.table.cell((<uint32_t*>slots.data)[at] + output, True)
            cell[0] = split((<double*>weights.data)[at])
