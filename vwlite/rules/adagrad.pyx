"""Mini-batch AdaGrad (Duchi, Hazan and Singer, JMLR 2011) with the L1 and L2 steps of FOBOS (Duchi
and Singer, JMLR 2009). The penalties of the steps in which a slot lay idle are applied at once,
when it is next needed, so an example costs the same whatever the table's size."""

from libc.math cimport copysign, expm1, fabs, isfinite, log1p, sqrt
from libc.stdint cimport uint32_t

from vwlite.rules.example cimport Example, Update, cell_of, clip
from vwlite.rules.rule cimport Rule


cdef enum:
    # Stamps stay below this, so that their bits also read as a finite float32.
    CLOCK_LIMIT = 1 << 30

cdef uint32_t LISTED = 1u << 31  # in a stamp; a pending sum cannot say it, as that may cancel to 0


cdef struct Cell:
    float weight  # as of its stamp
    float squares  # the sum of squared gradients
    float pending  # the open batch's gradient
    uint32_t stamp  # the clock when the weight was last true


cdef struct Clock:
    double steps
    double open_examples


cdef class Adagrad(Rule):
    """The open batch is the list of slots that have a pending gradient."""

    cdef double learning_rate, epsilon, l1, l2, batch_size
    cdef bint penalised

    def __init__(self, config):
        fields = ("weight", "squares", "pending", "stamp")
        super().__init__(config, fields, stride=4, scalars=(0, 0))
        self.keeps_weights = self.learns_in_place = True
        self.learning_rate, self.epsilon = config.learning_rate, config.adagrad_eps
        self.l1, self.l2, self.batch_size = config.l1, config.l2, config.batch_size
        self.penalised = self.l1 > 0 or self.l2 > 0

    @staticmethod
    def defaults(config):
        return {"learning_rate": 0.5 if config.loss.classifies else 0.1}

    cdef inline Clock* clock(self) noexcept nogil:
        return <Clock*>self.scalars.data

    cdef inline uint32_t stamp(self) noexcept nogil:
        return <uint32_t>min(max(self.clock().steps, 0.0), <double>CLOCK_LIMIT)

    cdef inline double rate(self, double squares) noexcept nogil:
        # Not learning_rate / epsilon before any gradient: that would wipe out a warm start.
        return self.learning_rate / (sqrt(squares) + self.epsilon) if squares > 0 else 0

    cdef inline float true_weight(self, const Cell* cell) noexcept nogil:
        cdef double idle = self.clock().steps - (cell.stamp & ~LISTED)
        if not self.penalised or idle == 0 or cell.weight == 0:
            return cell.weight
        cdef double rate = self.rate(cell.squares)
        if self.l2 == 0:
            return soft_threshold(cell.weight, idle * rate * self.l1)
        cdef double lost = -expm1(-idle * log1p(rate * self.l2))
        return soft_threshold(cell.weight * (1 - lost), lost * self.l1 / self.l2)

    cdef float weight(self, const float* cell, uint32_t output) noexcept nogil:
        return self.true_weight(<const Cell*>cell)

    cdef void score(self, Example* example, float base, float* scores) noexcept nogil:
        if not self.penalised:
            Rule.score(self, example, base, scores)
            return
        cdef double total
        for output in range(example.outputs):
            total = base
            for at in range(example.count):
                cell = <Cell*>cell_of(example, at, output, 4)
                total += <double>self.true_weight(cell) * example.values[at]
            scores[output] = total

    cdef bint learn(self, Example* example, Update* update) except -1 nogil:
        cdef bint finite = True
        for output in range(example.outputs):
            dloss = update.weight * self.loss.dloss(
                clip(update.scores[output], update.limits), update.labels[output]
            )
            for at in range(example.count):
                cell = <Cell*>cell_of(example, at, output, 4)
                if not cell.stamp & LISTED:
                    cell.weight = self.true_weight(cell)
                    cell.stamp = self.stamp() | LISTED
                    slot = self.table.slot_of(example.hashes[at]) + example.first_output + output
                    self.open_batch.append(&slot, sizeof(slot))
                cell.pending += dloss * example.values[at]
                finite &= isfinite(cell.squares + cell.pending * cell.pending) != 0
        return finite

    cdef bint finish_example(self, float weight) except -1 nogil:
        self.clock().open_examples += 1
        return self.clock().open_examples < self.batch_size or self.close_batch()

    def finish_pass(self):
        if self.clock().open_examples:
            self.close_batch()

    def apply_deferred(self, Rule earlier not None):
        if not (self.penalised or (<Adagrad?>earlier).penalised):
            return
        for place in range(self.table.cell_count):
            cell = <Cell*>self.table.at(place)
            if cell.squares > 0:  # or else it has no rate, and so no penalty
                cell.weight = earlier.weight(<float*>cell, 0)
                cell.stamp = self.stamp() | cell.stamp & LISTED

    cdef bint close_batch(self) except -1 nogil:
        cdef Clock* clock = self.clock()
        cdef bint finite = True
        clock.steps += 1
        clock.open_examples = 0
        for at in range(self.open_batch.size // sizeof(uint32_t)):
            cell = <Cell*>self.table.cell((<uint32_t*>self.open_batch.data)[at], True)
            gradient = cell.pending / self.batch_size
            cell.squares += gradient * gradient
            rate = self.rate(cell.squares)
            cell.weight = (
                soft_threshold(cell.weight - rate * gradient, rate * self.l1) / (1 + rate * self.l2)
            )
            cell.pending, cell.stamp = 0, self.stamp()
            finite &= isfinite(cell.weight) != 0
        self.open_batch.size = 0
        if clock.steps >= CLOCK_LIMIT:
            self.restart_clock()
        return finite

    cdef void restart_clock(self) noexcept nogil:
        for place in range(self.table.cell_count):
            cell = <Cell*>self.table.at(place)
            cell.weight, cell.stamp = self.true_weight(cell), 0
        self.clock().steps = 0


cdef inline double soft_threshold(double x, double by) noexcept nogil:
    return copysign(fabs(x) - by, x) if fabs(x) > by else 0
