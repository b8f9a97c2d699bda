"""VW's default update: gradient descent with three optional parts.

adaptive    Duchi, Hazan and Singer, "Adaptive Subgradient Methods", JMLR 2011
normalized  Ross, Mineiro and Langford, "Normalized Online Learning", UAI 2013
invariant   Karampatziakis and Langford, "Online Importance Weight Aware Updates", UAI 2011
"""

from libc.float cimport FLT_MIN
from libc.math cimport copysignf, fabsf, isfinite, isnan, powf, sqrtf
from libc.stdint cimport uint32_t

from vwlite.core.bytes cimport inlined_bint, inlined_void
from vwlite.core.lanes cimport (
    LANES, Lanes, Mask, absolute, any_nan, any_set, choose, greater, inlined_lanes, larger,
    power, root, splat, where,
)
from vwlite.rules.arithmetic cimport nan_unless_finite
from vwlite.rules.example cimport Example, Norms, Update, clip
from vwlite.rules.rule cimport Rule
from vwlite.rules.feature_iterator cimport (
    by_lane, iterate, put_dots, put_totals, read_next, write_back
)

from vwlite.registry.rules import GRADIENT_FLAGS
from vwlite.core.batch import CONSTANT_HASH


cdef enum:
    STRIDE = 4


cdef struct Cells:
    Lanes weight
    Lanes squares  # the sum of squared gradients
    Lanes scale  # the largest size of a value
    Lanes rate  # that follows from these; it is only kept from measuring to updating


cdef struct Schedule:  # the scalars are this, then Norms for each class
    double time  # the importance learned so far
    double decay  # what --decay_learning_rate has made of the rate
    double gravity  # deferred L1: true weights are shrunk by this
    double contraction  # deferred L2: and then multiplied by this


cdef struct Variant:  # what a slot's rate rests on
    bint adaptive, normalized
    bint is_root  # --power_t is 0.5


cdef class Gradient(Rule):
    cdef Variant variant
    cdef bint invariant
    cdef float learning_rate, power_t, rate_decay, l1, l2

    def __init__(self, config):
        start = config.initial_t
        super().__init__(
            config,
            ("weight", "squares", "scale"),
            STRIDE,
            blank=(config.initial_weight, start * config.adaptive),
            scalars=(start, 1, 0, 1, start, start, *[0, 0] * (config.outputs - 1)),
        )
        self.keeps_weights, self.is_frozen = True, config.learning_rate == 0
        self.learning_rate, self.power_t = config.learning_rate, config.power_t
        self.variant = Variant(config.adaptive, config.normalized, self.power_t == 0.5)
        self.invariant = config.invariant
        if not (config.adaptive or config.normalized):
            self.learning_rate *= powf(start, self.power_t)
        self.rate_decay, self.l1, self.l2 = config.decay_learning_rate, config.l1, config.l2
        if config.constant and config.outputs == 1:  # VW's too misses the classes' constants
            self.table.cell(CONSTANT_HASH, True)[0] = config.constant

    @staticmethod
    def defaults(config):
        if not any(getattr(config, flag) for flag in GRADIENT_FLAGS):
            return {"adaptive": True, "normalized": True, "invariant": True}
        return {
            "learning_rate": 0.5 if config.adaptive and config.normalized else 10.0,
            "initial_t": 0.0 if config.adaptive or config.normalized else 1.0,
        }

    cdef inline Schedule* schedule(self) noexcept nogil:
        return <Schedule*>self.scalars.data

    cdef void score(self, Example* example, float base, float* scores) noexcept nogil:
        put_dots(example, STRIDE, base, scores, self.schedule().gravity)
        for output in range(example.outputs):
            scores[output] *= <float>self.schedule().contraction

    cdef bint learn(self, Example* example, Update* update) except -1 nogil:
        if self.variant.adaptive and self.variant.normalized and self.variant.is_root:
            return self.learn_as(Variant(True, True, True), example, update)  # compiled apart
        return self.learn_as(self.variant, example, update)

    cdef inline inlined_bint learn_as(
        self, Variant variant, Example* example, Update* update
    ) noexcept nogil:
        cdef float[LANES] moves, squared_dlosses, reaches, norms, steps
        for output in range(example.outputs):
            p = clip(update.scores[output], update.limits)
            dloss = self.loss.dloss(p, update.labels[output])
            moves[output] = dloss != 0 and self.has_loss(p, update.labels[output])
            squared_dlosses[output] = update.weight * (dloss * dloss)
        cdef Lanes takes_part = by_lane(example, moves)
        cdef Lanes squared_dloss = by_lane(example, squared_dlosses)
        self.measure(variant, example, squared_dloss, takes_part, True, reaches, norms)
        for output in range(example.outputs):
            steps[output] = 0
            if moves[output]:
                steps[output] = self.step(example, update, output, reaches[output], norms[output])

        cdef Lanes step = by_lane(example, steps), check = splat(0)
        cdef Cells cell
        features = iterate(example, STRIDE, writes=True)
        while read_next(&features, &cell):
            present = greater(absolute(features.x) * takes_part, splat(0))
            cell.weight = cell.weight + step * (features.x * where(present, cell.rate))
            write_back(&features, &cell)
            check = check + nan_unless_finite(cell.weight + cell.squares + cell.scale * cell.scale)
        cdef Schedule* schedule = self.schedule()
        return not any_nan(check) and isfinite(<float>(schedule.contraction + schedule.gravity))

    cdef inline bint has_loss(self, float p, float y) noexcept nogil:
        """Logistic loss is slow to compute, and rounds to 0 only for a very sure score."""
        return (self.loss.is_logistic and fabsf(p) < 15) or self.loss.value(p, y) > 0

    cdef inline inlined_void measure(
        self, Variant variant, Example* example, Lanes squared_dloss, Lanes takes_part, bint writes,
        float* reaches, float* norms,
    ) noexcept nogil:
        """Update what each slot's rate rests on. Total how far a step of 1 would move the score,
        and the example's squared norm in units of each feature's scale."""
        cdef Lanes x, size, square, reach = splat(0), norm = splat(0)
        cdef Cells cell
        features = iterate(example, STRIDE, writes=writes)
        while read_next(&features, &cell):
            x = absolute(features.x) * takes_part
            present = greater(x, splat(0))
            size = where(present, larger(x, splat(2.0 ** -63)))  # so that its square is not 0
            square = size * size
            if variant.adaptive:
                cell.squares = cell.squares + squared_dloss * square
            if variant.normalized:
                cell.weight = self.rescaled(variant, &cell, size)
                cell.scale = larger(cell.scale, size)
                norm = norm + where(present, square / (cell.scale * cell.scale))
            cell.rate = self.rate(variant, &cell)
            reach = reach + square * where(present, cell.rate)
            if writes:
                write_back(&features, &cell)
        put_totals(example, reach, 0, reaches)
        put_totals(example, norm, 0, norms)

    cdef inline inlined_lanes rescaled(
        self, Variant variant, const Cells* cell, Lanes size
    ) noexcept nogil:
        """Return the weight as it would be had a new largest value been known all along."""
        cdef Mask grew = greater(size, cell.scale) & greater(cell.scale, splat(0))
        cdef Lanes ratio = cell.scale / size
        if not variant.is_root and any_set(grew):
            ratio = power((size / cell.scale) * (size / cell.scale), self.power_t - 1)
        elif not variant.adaptive:
            ratio = ratio * ratio
        return choose(grew, cell.weight * ratio, cell.weight)

    cdef inline inlined_lanes rate(self, Variant variant, const Cells* cell) noexcept nogil:
        cdef Lanes inverse, rate = splat(1)
        cdef Lanes squares = larger(splat(FLT_MIN), cell.squares)  # tiny gradients square to 0
        if variant.adaptive:
            rate = splat(1) / root(squares) if variant.is_root else power(squares, -self.power_t)
        if not variant.normalized:
            return rate
        if not variant.is_root:
            return rate * power(cell.scale * cell.scale, self.power_t - 1)
        inverse = splat(1) / cell.scale
        return rate * inverse if variant.adaptive else inverse * inverse

    cdef inline float step(
        self, Example* example, Update* update, int output, float reach, float norm
    ) noexcept nogil:
        cdef float p = clip(update.scores[output], update.limits), y = update.labels[output]
        cdef Norms* norms = <Norms*>(self.schedule() + 1) + example.first_output + output
        cdef float multiplier = self.count_norm(norms, update.weight, norm)
        cdef float rate = self.current_rate(update.weight), step
        if self.invariant:
            step = self.loss.invariant_step(p, y, rate, reach * multiplier)
        else:
            step = -self.loss.dloss(p, y) * rate
        if isnan(step):
            return 0
        if (self.l1 > 0 or self.l2 > 0) and fabsf(step) > 1e-8:
            step = self.defer_penalties(step, self.loss.dloss(p, y))
        return step * multiplier if reach else 0  # with no features, only the penalties apply

    cdef inline float count_norm(self, Norms* norms, float weight, float norm) noexcept nogil:
        """Add to the average squared norm, and return the factor that makes up for it."""
        if not self.variant.normalized:
            return 1
        norms.weighted_sum += <double>weight * norm
        norms.weight += weight
        if not self.variant.is_root:
            return powf(<float>norms.weighted_sum / <float>norms.weight, self.power_t - 1)
        cdef float inverse_average = <float>norms.weight / <float>norms.weighted_sum
        return sqrtf(inverse_average) if self.variant.adaptive else inverse_average

    cdef inline float current_rate(self, float weight) noexcept nogil:
        cdef float rate = self.learning_rate * <float>self.schedule().decay * weight
        if self.variant.adaptive:
            return rate
        return rate * powf(self.schedule().time + weight, -self.power_t)

    cdef float defer_penalties(self, float step, float dloss) noexcept nogil:
        cdef Schedule* schedule = self.schedule()
        cdef double effective_rate = -step / <double>dloss if fabsf(dloss) > 1e-8 else 0
        schedule.contraction *= 1 - self.l2 * effective_rate
        schedule.gravity += self.l1 * effective_rate
        return step / <float>schedule.contraction

    cdef bint finish_example(self, float weight) except -1 nogil:
        cdef Schedule* schedule = self.schedule()
        schedule.time += weight
        if schedule.contraction < 1e-9 or schedule.gravity > 1000:  # apply the penalties
            for place in range(self.table.cell_count):
                cell = self.table.at(place)
                cell[0] = self.weight(cell, 0)
            self.table.blank[0] = self.weight(self.table.blank, 0)
            schedule.gravity, schedule.contraction = 0, 1
        return True

    def finish_pass(self):
        self.schedule().decay *= self.rate_decay

    cdef float sensitivity(self, Example* example, Update* update) noexcept nogil:
        cdef float dloss = self.loss.dloss(update.scores[0], update.labels[0])
        cdef Norms norms = (<Norms*>(self.schedule() + 1))[0]
        cdef float[LANES] reach, norm
        cdef Lanes squared_dloss = splat(update.weight * (dloss * dloss))
        self.measure(self.variant, example, squared_dloss, splat(1), False, reach, norm)
        return self.current_rate(1) * (reach[0] * self.count_norm(&norms, update.weight, norm[0]))

    cdef float weight(self, const float* cell, uint32_t output) noexcept nogil:
        cdef float size = fabsf(cell[0]) - <float>self.schedule().gravity
        cdef float weight = copysignf(size, cell[0]) * <float>self.schedule().contraction
        return weight if size > 0 else 0
