"""What every update rule provides. A rule owns its table, and has a few scalars beside it."""

from array import array

from vwlite.core.batch cimport CONSTANT_HASH
from vwlite.rules.feature_iterator cimport put_dots

from vwlite.rules.losses import make_loss


cdef class Rule:
    """This base class has fixed weights, and serves a model that only predicts."""

    def __init__(self, config, fields=("weight",), int stride=1, blank=(), scalars=()):
        """A cell has `stride` floats. Any past the fields are not saved, and may hold anything."""
        self.fields = fields
        self.table = WeightTable(
            config.bit_precision,
            config.output_bits,
            stride,
            [*blank, *[0.0] * (len(fields) - len(blank))],
            config.sparse_weights,
        )
        self.learns_in_place = stride == 1
        self.loss = make_loss(config)
        self.scalars = Buffer(array("d", scalars))
        self.open_batch = Buffer()

    @staticmethod
    def defaults(config):
        """Return the defaults that this rule has for options, in place of the usual ones."""
        return {}

    cdef void score(self, Example* example, float base, float* scores) noexcept nogil:
        """Compute each output's score from the stored weights."""
        if self.table.stride == 4:  # the commonest is compiled apart
            put_dots(example, 4, base, scores, gravity=0)
        else:
            put_dots(example, self.table.stride, base, scores, gravity=0)

    cdef bint learn(self, Example* example, Update* update) except -1 nogil:
        """Update the example's cells. Return False if the result is not finite; the caller then
        puts back those cells, the scalars and the open batch."""
        return True

    cdef bint finish_example(self, float weight) except -1 nogil:
        """End an example whose outputs have all been learned. A rule that learns in place may
        return False, as `learn` does."""
        return True

    def finish_pass(self):
        """End a training pass."""

    def adopt_weights(self):
        """Take over weights that came with no state. Return a warning, if one is due."""

    def apply_deferred(self, Rule earlier):
        """Apply the penalties that are due from steps which were taken under other options."""

    cdef float take_constant(self, uint32_t output) except? -1:
        """Clear the constant's weight and return it, for a rule that keeps its bias apart."""
        cdef uint32_t first_slot = <uint32_t>CONSTANT_HASH << self.table.output_bits
        cdef float* cell = self.table.cell(first_slot + output, True)
        weight, cell[0] = cell[0], 0
        return weight

    cdef float sensitivity(self, Example* example, Update* update) noexcept nogil:
        """Return how far the score would move per unit of importance, changing nothing."""
        return 0

    cdef float weight(self, const float* cell, uint32_t output) noexcept nogil:
        """Return the weight that a cell stands for, with deferred penalties applied."""
        return cell[0]

    def biases(self):
        """Return, by class, what `has_bias` adds to the constant's weight."""
        return []

    def weights(self, Buffer slots, Buffer cells):
        """Return the `weight` of each of some saved cells."""
        cdef size_t count = slots.size // sizeof(uint32_t), width = self.table.width
        cdef uint32_t class_mask = (1u << self.table.output_bits) - 1u
        cdef Buffer weights = Buffer()
        cdef float* out = <float*>weights.extend(count * sizeof(float))
        if cells.size != count * width * sizeof(float):
            raise ValueError("its cells do not suit its learner")
        for at in range(count):
            out[at] = self.weight(
                <float*>cells.data + at * width, (<uint32_t*>slots.data)[at] & class_mask
            )
        return weights
