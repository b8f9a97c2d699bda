"""What an example may change, as it was before, so that it is learned whole or not at all.

The cells that were gathered for it serve, so only the scalars are copied.
"""

from libc.string cimport memcpy

from vwlite.rules.example cimport MAX_OUTPUTS as LANES
from vwlite.tasks.gathering cimport end_claims


cdef class UndoLog:
    def __cinit__(self, Rule rule not None):
        self.rule, self.scalars = rule, Buffer(rule.scalars)

    cdef void undo(self, const Example* example, size_t outputs) noexcept nogil:
        self.restore_scalars()
        if example.is_walked:  # on a copy, which has not been scattered
            if not example.across_outputs:
                end_claims(example, self.rule.table.stride)
        elif example.across_outputs:
            for at in range(example.step_count):
                for output in range(outputs):
                    step = output // LANES * example.step_count + at
                    self.restore(example.step_places[at] + output, example, step, output % LANES)
        else:
            for at in range(example.count):
                self.restore(example.places[at], example, at // LANES, at % LANES)

    cdef void restore(
        self, size_t place, const Example* example, size_t step, int lane
    ) noexcept nogil:
        """The cell is found afresh, since a closing batch may have moved it."""
        cdef const float* fields = example.steps + step * self.rule.table.stride * LANES + lane
        for field in range(self.rule.table.width):
            memcpy(self.rule.table.at(place) + field, fields + field * LANES, sizeof(float))
