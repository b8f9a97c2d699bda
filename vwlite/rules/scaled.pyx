"""A weight vector kept as a scale times the stored cells, so that shrinking it, tracking its norm
and projecting it onto a ball take constant time. Subclasses supply the schedule."""

from libc.math cimport fabs, isfinite, sqrt

from vwlite.core.buffer cimport Buffer
from vwlite.rules.example cimport Example, Update, clip

from vwlite.core.used_slots import UsedSlots


cdef double SMALLEST_SCALE = 1e-12
cdef double LARGEST_MOVE = 1e24  # over the smallest scale, it must still fit a cell


cdef struct Pending:
    uint32_t slot
    float gradient


cdef class ScaledVector(Rule):
    """The open batch is a list of Pending."""

    def __init__(self, config):
        super().__init__(config, scalars=(0, 0, *[1, 0, 0, 0] * config.outputs))
        self.keeps_weights = True
        self.learning_rate, self.l2 = config.learning_rate, config.l2
        self.max_norm, self.batch_size = config.max_norm, config.batch_size
        self.bias_rate = 0 if config.noconstant else config.bias_rate
        self.outputs = config.outputs
        self.has_bias = not config.noconstant

    cdef double rate(self, double step) noexcept nogil:
        pass

    cdef double shrinkage(self, double step) noexcept nogil:
        """Return the share of every weight that a step takes away."""

    cdef void score(self, Example* example, float base, float* scores) noexcept nogil:
        cdef Group* groups = groups_of(self) + example.first_output
        Rule.score(self, example, 0, scores)
        for output in range(example.outputs):
            scores[output] = base + groups[output].scale * scores[output] + groups[output].bias

    cdef bint learn(self, Example* example, Update* update) except -1 nogil:
        cdef double dloss, largest = LARGEST_MOVE / max(self.rate(progress_of(self).steps + 1), 1.0)
        cdef bint fits = True
        for output in range(example.outputs):
            position = example.first_output + output
            dloss = <double>update.weight * self.loss.dloss(
                clip(update.scores[output], update.limits), update.labels[output]
            )
            if dloss == 0:
                continue
            groups_of(self)[position].bias_gradient += dloss
            fits &= fabs(dloss) < largest
            pending = <Pending*>self.open_batch.extend(example.count * sizeof(Pending))
            for at in range(example.count):
                slot = self.table.slot_of(example.hashes[at]) + position
                pending[at] = Pending(slot, dloss * example.values[at])
                fits &= fabs(pending[at].gradient) < largest
        return fits

    cdef bint finish_example(self, float weight) except -1 nogil:
        progress_of(self).open_examples += 1
        return progress_of(self).open_examples < self.batch_size or self.close_batch()

    def finish_pass(self):
        if progress_of(self).open_examples:
            self.close_batch()

    cdef bint close_batch(self) except -1 nogil:
        cdef Progress* progress = progress_of(self)
        cdef Group* groups = groups_of(self)
        progress.steps += 1
        progress.open_examples = 0
        cdef double rate = self.rate(progress.steps) / self.batch_size
        cdef double kept = max(1 - self.shrinkage(progress.steps), 0.0)
        cdef uint32_t class_mask = (1u << self.table.output_bits) - 1u
        for position in range(self.outputs):
            groups[position].scale *= kept
            if groups[position].scale < SMALLEST_SCALE:
                self.fold(position)

        cdef const Pending* pending = <Pending*>self.open_batch.data
        cdef double before
        for at in range(self.open_batch.size // sizeof(Pending)):
            group = groups + min(pending[at].slot & class_mask, self.outputs - 1)
            cell = self.table.cell(pending[at].slot, True)
            before = cell[0]
            cell[0] = before - rate * pending[at].gradient / group.scale
            group.squared_norm += <double>cell[0] * cell[0] - before * before
        self.open_batch.size = 0

        cdef bint finite = True
        for position in range(self.outputs):
            group = groups + position
            group.bias -= self.bias_rate * rate * group.bias_gradient
            group.bias_gradient = 0
            norm = sqrt(max(group.squared_norm, 0.0))
            if 0 < self.max_norm < group.scale * norm:
                group.scale = self.max_norm / norm
            finite &= isfinite(group.squared_norm + <float>group.bias) != 0
        return finite

    cdef void fold(self, uint32_t output) noexcept nogil:
        """Multiply a class's scale into its cells, before it underflows."""
        cdef Group* group = groups_of(self) + output
        cdef size_t place = output
        while place < self.table.cell_count:
            cell = self.table.at(place)
            if cell[0] != 0:
                cell[0] = cell[0] * group.scale + 0.0  # never -0
            place += <size_t>1 << self.table.output_bits
        # Not summed afresh: the order of the cells, and so the rounding, depends on the storage.
        group.squared_norm *= group.scale * group.scale
        group.scale = 1

    def adopt_weights(self):
        cdef uint32_t slot, position, class_mask = (1u << self.table.output_bits) - 1u
        cdef Buffer slots
        for position in range(self.outputs if self.has_bias else 0):
            groups_of(self)[position].bias = self.take_constant(position)
        for slots in UsedSlots(self.table):  # in order, so that the rounding is always the same
            for at in range(slots.size // sizeof(uint32_t)):
                slot = (<uint32_t*>slots.data)[at]
                if slot & class_mask < self.outputs:
                    cell = self.table.cell(slot, False)
                    groups_of(self)[slot & class_mask].squared_norm += <double>cell[0] ** 2

    cdef float weight(self, const float* cell, uint32_t output) noexcept nogil:
        return groups_of(self)[min(output, self.outputs - 1)].scale * cell[0]

    def biases(self):
        return [groups_of(self)[position].bias for position in range(self.outputs * self.has_bias)]


cdef inline Progress* progress_of(ScaledVector rule) noexcept nogil:
    return <Progress*>rule.scalars.data


cdef inline Group* groups_of(ScaledVector rule) noexcept nogil:
    return <Group*>(progress_of(rule) + 1)
