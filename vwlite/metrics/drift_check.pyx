"""A check that a trained model can use most of what each column or number holds in the first rows.

It cannot use a category or a mark of a missing value that has no weight, or tell apart numbers past
the end of a curve. New categories are usual, but they are rarely common, so only their repeats
count. Ids thus pass however many are new, and a collision of hashes can only hide a category.
"""

cimport cython
from libc.math cimport INFINITY, NAN, floorf, isnan
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcmp

from vwlite.core.batch cimport SAVE_COMMAND, Batch, Row, Span
from vwlite.core.buffer cimport Buffer
from vwlite.core.slot_index cimport SlotIndex
from vwlite.core.table cimport WeightTable
from vwlite.features.views cimport hash_of_point

from vwlite.callbacks import list_names
from vwlite.metrics.watched import watched_columns, watched_numbers


cdef enum:
    LEAST_ROWS = 50  # for a warning
    MOST_ROWS = 1000
    MOST_CELLS = 100_000  # so that a wide matrix takes little longer to predict
    MOST_OUTPUTS = 64  # a common category has a weight for one of so many classes


cdef enum Drift:
    UNKNOWN_CATEGORY
    UNKNOWN_MISSING
    PAST_CURVE
    NO_TIME
    NO_DRIFT


WARNINGS = (  # for each kind of drift
    "in most of the first rows, the model has no weight for the category in {}; unless these "
    "categories are new, spell them as they were in training",
    "most of the first rows have no value in {}, and the model has not learned from such rows; "
    "check that the input is complete",
    "most of the first rows are outside the range that the model knows for {}, and are taken to be "
    "at its end; check the units, or train a new model on rows like these",
    "most of the first rows have midnight or no time of day in {}, unlike those of training; if "
    "their times were cut off, give them",
)


cdef struct Watched:  # a column or a number
    uint32_t seed  # of its namespace
    uint32_t missing_hash  # of `name=NA`
    uint32_t missing_weight_hash  # of the feature that a missing value is learned as
    bint is_category, has_times
    float low, high  # the ends of its curve


cdef struct Seen:  # of one of those, in the rows checked
    uint32_t[<int>NO_DRIFT + 1] rows  # that have a feature of it, with each kind of drift
    float first_midnight  # or 0


@cython.final
cdef class Watchlist:
    """What a model's checks have in common. It does not change once it is built."""

    cdef Buffer watched  # a Watched for each column, and then for each number
    cdef list titles  # in that order
    cdef str noun
    cdef SlotIndex seeds  # of the columns
    cdef SlotIndex hashes  # of each number, and then of its mark of a missing value
    cdef bint has_weights  # for all the features that the model knows

    def __init__(self, model):
        self.watched, self.titles, self.seeds, self.hashes = Buffer(), [], SlotIndex(), SlotIndex()
        config, encoding = model.config, model.expander.plan.encoding
        numbers = encoding.numbers if encoding else []
        self.noun = "column" if config.columns else "feature"
        # Under L1, or where features are crossed with actions, a known category may have no weight.
        self.has_weights = not (config.l1 or config.task.has_actions)
        for column, seed, missing in watched_columns(config, numbers):
            if not self.seeds.find(seed):
                self.seeds.add(seed)
                is_category = column.role == "categorical"
                watched = Watched(seed, missing, missing, is_category, False, -INFINITY, INFINITY)
                self.append(column, watched)
        for number in watched_numbers(config, numbers):
            self.add_number(number)

    cdef int add_number(self, number) except -1:
        encoding, (low, high) = number.encoding, number.ends
        cdef uint32_t own = encoding.hash, missing = encoding.missing_hash, learned_as = missing
        if own == missing or self.hashes.find(own) or self.hashes.find(missing):
            return 0
        self.hashes.add(own)
        self.hashes.add(missing)
        if isnan(encoding.imputed):
            learned_as = hash_of_point(NAN, encoding.views[0][1].seed)
        watched = Watched(encoding.seed, missing, learned_as, False, number.has_times, low, high)
        return self.append(number.column, watched)

    cdef int append(self, column, Watched watched) except -1:
        self.titles.append(column.title[:60])
        return self.watched.append(&watched, sizeof(watched))

    cdef inline const Watched* get(self, size_t at) noexcept:
        return <Watched*>self.watched.data + at


@cython.final
cdef class DriftCheck:
    cdef Watchlist watchlist
    cdef readonly list warnings
    cdef object warn
    cdef set warned  # the position in the watchlist and the kind of drift, to repeat neither
    cdef Buffer seen  # a Seen for each position
    cdef SlotIndex unknown  # the hashes of the categories that were found to have no weight
    cdef Py_ssize_t rows_checked, most_rows

    def __init__(self, Watchlist watchlist not None, warn):
        self.watchlist, self.warnings, self.warn, self.warned = watchlist, [], warn, set()
        self.most_rows = min(max(MOST_CELLS // (len(watchlist.titles) or 1), LEAST_ROWS), MOST_ROWS)
        self.restart()

    def afresh(self):
        """Return a like check that has given no warnings."""
        return DriftCheck(self.watchlist, self.warn)

    def restart(self):
        """Take the rows that come next for the first."""
        self.rows_checked, self.unknown = 0, SlotIndex()
        self.seen = Buffer(len(self.watchlist.titles) * sizeof(Seen))

    def add(self, model, Batch batch not None, size_t start, size_t stop):
        """Look at some rows that the model is about to learn or predict."""
        cdef size_t rows_left = self.most_rows - self.rows_checked
        if not (rows_left and self.seen.size) or batch.holds_places():
            return
        cdef WeightTable table = model.rule.table
        cdef bytes ignored = model.expander.plan.ignored
        cdef bytes only_crossed = model.expander.plan.ignored_linear
        for index in range(start, min(stop, batch.size(), start + rows_left)):
            if batch.row(index).role < SAVE_COMMAND:
                self.add_row(batch, batch.row(index), table, ignored, only_crossed)
        if self.rows_checked >= LEAST_ROWS:
            for drift in range(<int>NO_DRIFT):
                self.warn_of(<Drift>drift)

    cdef inline Seen* seen_of(self, size_t at) noexcept:
        return <Seen*>self.seen.data + at

    cdef int add_row(
        self, Batch batch, const Row* row, WeightTable table, const uint8_t* ignored,
        const uint8_t* only_crossed,
    ) except -1:
        cdef Watchlist watchlist = self.watchlist
        cdef const uint32_t* hashes = <uint32_t*>batch.hashes.data
        cdef const float* values = <float*>batch.values.data
        cdef size_t at, first, stop = row.first_feature
        for span in (<Span*>batch.spans.data + row.first_span)[:row.span_count]:
            first, stop = stop, stop + span.count
            column = watchlist.seeds.find(span.namespace)
            weights = table if watchlist.has_weights and not only_crossed[span.group] else None
            for feature in range(first, stop):
                if column:
                    at = column - 1
                elif key := watchlist.hashes.find(hashes[feature]):
                    at = watchlist.seeds.count + (key - 1) // 2
                else:
                    continue
                if watchlist.get(at).seed == span.namespace:
                    drift = <int>NO_DRIFT
                    if not ignored[span.group]:
                        drift = self.drift_of(at, hashes[feature], values[feature], weights)
                    self.seen_of(at).rows[drift] += 1
        self.rows_checked += 1

    cdef int drift_of(self, size_t at, uint32_t hash, float value, WeightTable weights) except -1:
        """The `weights` are None if they do not show which features the model knows."""
        watched, seen = self.watchlist.get(at), self.seen_of(at)
        if hash == watched.missing_hash:
            is_known = weights is None or has_weight(weights, watched.missing_weight_hash)
            return NO_DRIFT if is_known else UNKNOWN_MISSING
        if value < watched.low or value > watched.high:
            return PAST_CURVE
        if watched.has_times and value == floorf(value):
            # A log in time order may well begin with many rows of one midnight.
            seen.first_midnight = seen.first_midnight or value
            return NO_DRIFT if value == seen.first_midnight else NO_TIME
        if watched.is_category and weights is not None and not has_weight(weights, hash):
            if self.unknown.find(hash):
                return UNKNOWN_CATEGORY
            self.unknown.add(hash)
        return NO_DRIFT

    cdef Py_ssize_t rows_with(self, size_t at, Drift drift) noexcept:
        """A number that is 0 makes no feature, so such rows are those that were not counted."""
        watched, seen = self.watchlist.get(at), self.seen_of(at)
        if drift != PAST_CURVE or watched.low <= 0 <= watched.high:
            return seen.rows[<int>drift]
        return self.rows_checked - seen.rows[<int>UNKNOWN_MISSING] - seen.rows[<int>NO_DRIFT]

    cdef int warn_of(self, Drift drift) except -1:
        cdef list names = [], titles = self.watchlist.titles
        for at in range(len(titles)):
            is_common = 2 * self.rows_with(at, drift) > self.rows_checked
            if is_common and (at, drift) not in self.warned:
                self.warned.add((at, drift))
                watched = self.watchlist.get(at)
                ends = f" ({watched.low:g} to {watched.high:g})" if drift == PAST_CURVE else ""
                names.append(titles[at] + ends)
        if names:
            noun = self.watchlist.noun + "s" * (len(names) > 1)
            listed = f"the {noun} {list_names(names, longest=None)}"
            self.warnings.append(WARNINGS[<int>drift].format(listed))
            self.warn(self.warnings[-1])


cdef bint has_weight(WeightTable table, uint32_t hash) except -1:
    cdef const float* cells = table.cell(table.slot_of(hash), False)
    for output in range(min(<size_t>1 << table.output_bits, <size_t>MOST_OUTPUTS)):
        if memcmp(cells + output * table.stride, table.blank, table.width * sizeof(float)):
            return True
    return False
