"""Tasks that score an example in many ways, and learn it in many steps of the rule.

The table holds several *models*: model k of a feature has the cell k places past the first.
"""

from libc.math cimport isfinite, isnan
from libc.string cimport memcpy, memset

from vwlite.core.batch cimport NO_FAULT
from vwlite.core.lanes cimport (
    LANES, Lanes, first_lanes, load, load_field, splat, store, sum_lanes, where
)
from vwlite.tasks.gathering cimport end_claims, list_offsets, scatter
from vwlite.tasks.places cimport known_places
from vwlite.tasks.viewer cimport Viewer, start_viewing, view
from vwlite.rules.example cimport LOOKAHEAD, Example, Update, prefetch_lanes
from vwlite.rules.rule cimport Rule


cdef enum:
    AHEAD = 192  # places, up to LOOKAHEAD


cdef class StepwiseTask(Task):
    """A subclass provides `decide`. If any of its steps overflows, they are all undone."""

    def __init__(self, config, Rule rule not None):
        super().__init__(config, rule)
        self.is_stepwise = self.keeps_time = True
        self.classes, self.place_mask = config.classes, 0xffffffffu
        self.moved_places, self.joined_values, self.weights = Buffer(), Buffer(), Buffer()
        self.journal, self.earlier_counters, self.scores = Buffer(), Buffer(), Buffer()
        if config.outputs > 1 << config.output_bits:  # a feature's models run on past its row
            rule.table.reserve(1 << config.bit_precision)
            self.place_mask = rule.table.slot_of(0xffffffffu)

    def prepare(self, examples, bint looks_up=True):
        cdef Predictions predictions = Predictions(examples, self.classes, False)
        if looks_up:
            known_places(self.rule.table, predictions, is_final=False)
        return predictions

    cdef bint decide(
        self, size_t index, Prediction* prediction, Predictions predictions, bint learns
    ) except -1 nogil:
        """Predict a row, and perhaps learn it. Return False, with a fault set, if it is bad."""
        return False

    cdef bint step(
        self, Example* example, const Row* row, Prediction* prediction, Predictions predictions
    ) except -1 nogil:
        cdef float least = self.least_label, greatest = self.greatest_label
        cdef bint learns = example.is_learned
        self.places, self.values = <uint32_t*>predictions.places.data, predictions.examples.values
        self.has_overflowed, self.journal.size, self.earlier_counters.size = False, 0, 0
        self.earlier_counters.append(self.counters.data, self.counters.size)
        self.undo_log.record()
        prediction.loss = 0
        if self.decide(predictions.row_of(prediction), prediction, predictions, learns):
            if isfinite(prediction.loss) and not self.has_overflowed:
                return not learns or self.rule.finish_example(row.weight * self.keeps_time)
        self.undo()
        self.least_label, self.greatest_label = least, greatest
        self.set_limits()
        return False

    cdef void undo(self) noexcept nogil:
        cdef size_t size = self.rule.table.stride * sizeof(float)
        cdef uint32_t place
        while self.journal.size:
            self.journal.size -= sizeof(place) + size
            entry = self.journal.data + self.journal.size
            memcpy(&place, entry, sizeof(place))
            memcpy(self.rule.table.at(place), entry + sizeof(place), size)
        self.undo_log.restore_scalars()
        if self.counters.size:
            memcpy(self.counters.data, self.earlier_counters.data, self.counters.size)

    cdef void take_actions(self, Examples examples, size_t index) noexcept nogil:
        cdef size_t first = examples.first_action(index)
        self.actions, self.count = examples.actions.extent(first), examples.action_count(index)
        self.rows = examples.actions.encoded.row(first)
        self.shared.start = examples.extent(index).start
        self.shared.count = self.actions.start - self.shared.start

    cdef int join(self, Features* whole, const Extent* own, uint32_t model) except -1 nogil:
        """Find a model's features. Any shared ones follow an action's linear ones, as in VW: the
        order matters to a feature that is among both."""
        cdef size_t shared = self.shared.count, count = shared + own.count, at = 0
        if shared == 0 and model == 0:
            whole[0] = Features(self.places + own.start, self.values + own.start, count)
            return 0
        cdef size_t linear = self.rows[own - self.actions].feature_count - shared if shared else 0
        cdef size_t[3] starts = [own.start, self.shared.start, own.start + linear]
        cdef size_t[3] counts = [linear, shared, own.count - linear]
        places = <uint32_t*>self.moved_places.room((count + LOOKAHEAD) * sizeof(uint32_t))
        values = <float*>self.joined_values.room(count * sizeof(float))
        for part in range(3):
            move(places + at, self.places + starts[part], counts[part], model, self.place_mask)
            memcpy(values + at, self.values + starts[part], counts[part] * sizeof(float))
            at += counts[part]
        memset(places + count, 0, LOOKAHEAD * sizeof(uint32_t))
        whole[0] = Features(places, values, count)

    cdef int score_all(
        self, const Extent* parts, size_t count, uint32_t model, float base, float* scores
    ) except -1 nogil:
        """Add a model's stored score for each part to a base. It is neither clipped nor linked."""
        cdef const float* cells = self.rule.table.cells
        cdef Example example
        example.count, example.dot, example.across_outputs, example.outputs = 0, 1, False, 1
        self.rule.score(&example, 0, scores)
        if scores[0] == 1 and model == 0 and self.rule.table.stride == 4:  # it is just the sum
            for at in range(count):
                first = parts[at].start
                scores[at] = base + weigh(
                    cells, self.places + first, self.values + first, parts[at].count, 4, NULL
                )
        else:
            for at in range(count):
                first, size = parts[at].start, parts[at].count
                places = <uint32_t*>self.moved_places.room(size * sizeof(uint32_t))
                move(places, self.places + first, size + LANES, model, self.place_mask)
                scores[at] = base + score_by_rule(self, Features(places, self.values + first, size))
        for at in range(count):
            if not isfinite(scores[at]):
                scores[at], self.has_overflowed = 0, True

    cdef float score_of(self, const Extent* own, uint32_t model) except? -1 nogil:
        """Return a score to the bit as `train` finds it, so that as a label it moves nothing."""
        cdef Features features
        self.join(&features, own, model)
        score = score_by_rule(self, features)
        self.has_overflowed |= not isfinite(score)
        return score if isfinite(score) else 0

    cdef float train(
        self, const Extent* own, uint32_t model, float label, float weight
    ) except? -1 nogil:
        """Take one step, and return the unclipped prediction that it learned from."""
        cdef Viewer viewer
        cdef Update update
        cdef Features features
        cdef size_t stride = self.rule.table.stride
        self.has_overflowed |= not isfinite(label + weight)
        if self.has_overflowed:
            return 0
        self.widen_range(label)
        if weight <= 0:
            return self.score_of(own, model)
        self.join(&features, own, model)
        record(self.journal, self.rule.table.cells, features.places, features.count, stride)
        look_at(self, &viewer, features, is_walked=True)
        viewer.example.first_output = model
        self.rule.score(&viewer.example, 0, update.scores)
        update.labels[0], update.weight, update.limits = label, weight, self.limits
        if not self.rule.learn(&viewer.example, &update) or isnan(update.scores[0]):
            end_claims(&viewer.example, stride)
            self.has_overflowed = True
            return 0
        if stride == 4:
            scatter(&viewer.example, 4)
        else:
            scatter(&viewer.example, 8)
        return update.scores[0]

    cdef float sensitivity(self, Features features, float score, float label) except? -1 nogil:
        """Return how far a unit of importance would move the first model's score."""
        cdef Viewer viewer
        cdef Update update
        look_at(self, &viewer, features, is_walked=False)
        update.scores[0], update.labels[0], update.weight = score, label, 1
        return self.rule.sensitivity(&viewer.example, &update)


cdef inline float score_by_rule(StepwiseTask task, Features features) except? -1 nogil:
    cdef Example example
    cdef float score
    example.values, example.count = features.values, features.count
    example.across_outputs, example.outputs = False, 1
    example.step_weights = <float*>task.weights.room(features.count * sizeof(float))
    example.dot = weigh(
        task.rule.table.cells, features.places, features.values, features.count,
        task.rule.table.stride, example.step_weights,
    )
    task.rule.score(&example, 0, &score)
    return score


cdef inline void move(
    uint32_t* moved, const uint32_t* places, size_t count, uint32_t model, uint32_t mask
) noexcept nogil:
    for at in range(count):
        moved[at] = places[at] + model & mask


cdef inline float weigh(
    const float* cells, const uint32_t* places, const float* values, size_t count, size_t stride,
    float* kept,
) noexcept nogil:
    """Add up weights times values, in the order that `gather` does. Either keep the weights, or
    prefetch the cells of the places that follow."""
    cdef size_t[LANES] offsets
    cdef size_t at = 0
    cdef Lanes weights, x, total = splat(0)
    while at < count:
        list_offsets(offsets, places + at, stride)
        weights, x = load_field(cells, offsets), load(values + at)
        if kept:
            store(kept + at, weights)
        else:
            prefetch_lanes(cells, places + at, stride, AHEAD, AHEAD + LANES)
        total = total + weights * (x if at + LANES <= count else where(first_lanes(count - at), x))
        at += LANES
    return sum_lanes(total)


cdef inline int record(
    Buffer journal, const float* cells, const uint32_t* places, size_t count, size_t stride
) except -1 nogil:
    entry = journal.extend(count * (1 + stride) * sizeof(float))
    for at in range(count):
        memcpy(entry, places + at, 4)
        memcpy(entry + 4, cells + places[at] * stride, 16)
        if stride == 8:
            memcpy(entry + 20, cells + places[at] * stride + 4, 16)
        entry += (1 + stride) * sizeof(float)


cdef int look_at(
    StepwiseTask task, Viewer* viewer, Features features, bint is_walked
) except -1 nogil:
    cdef Extent whole = Extent(0, features.count, 0, NO_FAULT)
    viewer[0] = start_viewing(task.rule.table, NULL, features.places, features.values, 1)
    viewer.example.across_outputs, viewer.example.is_walked = False, is_walked
    view(viewer, task.rule.table.cells, &whole, task.steps, task.visits)
