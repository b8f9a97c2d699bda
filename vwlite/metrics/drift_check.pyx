"""A check that a trained model can use most of what each column holds in a table's first rows.

It cannot use a category or a mark of a missing value that has no weight, or tell apart numbers past
the end of a curve. New categories are usual, but they are rarely common, so only their repeats
count. Ids thus pass however many are new, and a collision of hashes can only hide a category.
"""

from collections import Counter

from libc.math cimport INFINITY, NAN, isnan
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcmp

from vwlite.core.batch cimport SAVE_COMMAND, Batch, Row, Span
from vwlite.core.buffer cimport Buffer
from vwlite.core.slot_index cimport SlotIndex
from vwlite.core.table cimport WeightTable
from vwlite.features.views cimport hash_of_point

from vwlite.callbacks import list_names
from vwlite.core.hashing import hash_name, utf8
from vwlite.options.columns import MISSING_SUFFIX, namespace_seed, schema_of


cdef enum:
    LEAST_ROWS = 50  # for a warning
    MOST_ROWS = 1000
    MOST_OUTPUTS = 64  # a common category has a weight for one of so many classes


cdef enum Drift:
    UNKNOWN_CATEGORY
    UNKNOWN_MISSING
    PAST_CURVE
    NO_DRIFT


WARNINGS = (  # for each kind of drift
    "in most of the first rows, the model has no weight for the category in {}; unless these "
    "categories are new, spell them as they were in training",
    "most of the first rows have no value in {}, and the model has not learned from such rows; "
    "check that the input is complete",
    "most of the first rows are outside the range that the model knows for {}, and are taken to be "
    "at its end; check the units, or train a new model on rows like these",
)


cdef struct Watched:  # a column
    bint is_category
    uint32_t missing_hash  # of `name=NA`
    uint32_t missing_weight_hash  # of the feature that a missing value is learned as
    float low, high  # the ends of its curve
    uint32_t[<int>NO_DRIFT + 1] rows  # that have a feature of it, with each kind of drift


cdef class DriftCheck:
    cdef readonly list warnings
    cdef object warn
    cdef set warned  # the column's position and the kind of drift, so that neither is repeated
    cdef list titles  # of the watched columns
    cdef Buffer columns  # a Watched for each
    cdef SlotIndex seeds  # of their namespaces, in that order
    cdef SlotIndex unknown  # the hashes of the categories that were found to have no weight
    cdef size_t rows_checked
    cdef bint has_weights  # for all the features that it knows

    def __init__(self, model, warn):
        self.warnings, self.warn, self.warned, self.titles = [], warn, set(), []
        self.columns, self.seeds, self.unknown = Buffer(), SlotIndex(), SlotIndex()
        config, encoding = model.config, model.expander.plan.encoding
        # Under L1, or where features are crossed with actions, a known category may have no weight.
        self.has_weights = not (config.l1 or config.task.has_actions)
        roles = ("categorical", *(("numeric", "bucket", "date") if config.mark_missing else ()))
        numbers = {number.seed: number for number in (encoding.numbers if encoding else ())}
        for column in lone_columns(config):
            seed = namespace_seed(config, column.namespace)
            if (column.role in roles or seed in numbers) and not self.seeds.find(seed):
                self.watch(column, seed, numbers.get(seed))

    cdef int watch(self, column, uint32_t seed, number) except -1:
        cdef uint32_t missing = hash_name(utf8(column.feature + MISSING_SUFFIX), seed)
        cdef Watched watched = Watched(
            column.role == "categorical", missing, missing, -INFINITY, INFINITY, [0, 0, 0, 0]
        )
        if number and isnan(number.imputed):
            watched.missing_weight_hash = hash_of_point(NAN, number.views[0][1].seed)
        if number and column.role == "numeric":
            ends = {end for view, _ in number.views for end in view.ends}
            if len(ends) > 1:
                watched.low, watched.high = min(ends), max(ends)
        self.seeds.add(seed)
        self.titles.append(column.title[:60])
        self.columns.append(&watched, sizeof(watched))

    def restart(self):
        """Take the rows that come next for the first."""
        self.rows_checked, self.unknown = 0, SlotIndex()
        for at in range(self.seeds.count):
            self.column(at).rows = [0, 0, 0, 0]

    def add(self, model, Batch batch not None, size_t start, size_t stop):
        """Look at some rows that the model is about to learn or predict."""
        if self.rows_checked == MOST_ROWS or not self.titles or batch.holds_places():
            return
        cdef WeightTable table = model.rule.table
        cdef bytes ignored = model.expander.plan.ignored
        cdef bytes only_crossed = model.expander.plan.ignored_linear
        for index in range(start, min(stop, batch.size(), start + MOST_ROWS - self.rows_checked)):
            if batch.row(index).role < SAVE_COMMAND:
                self.add_row(batch, batch.row(index), table, ignored, only_crossed)
        if self.rows_checked >= LEAST_ROWS:
            for drift in range(<int>NO_DRIFT):
                self.warn_of(<Drift>drift)

    cdef inline Watched* column(self, size_t at) noexcept:
        return <Watched*>self.columns.data + at

    cdef int add_row(
        self, Batch batch, const Row* row, WeightTable table, const uint8_t* ignored,
        const uint8_t* only_crossed,
    ) except -1:
        cdef size_t feature = row.first_feature
        for span in (<Span*>batch.spans.data + row.first_span)[:row.span_count]:
            hash = (<uint32_t*>batch.hashes.data)[feature]
            value = (<float*>batch.values.data)[feature]
            feature += span.count
            number = self.seeds.find(span.namespace)
            if number == 0:
                continue
            column, drift = self.column(number - 1), NO_DRIFT
            has_weights = self.has_weights and not only_crossed[span.group]
            if ignored[span.group]:
                pass
            elif hash == column.missing_hash:
                if has_weights and not has_weight(table, column.missing_weight_hash):
                    drift = UNKNOWN_MISSING
            elif value < column.low or value > column.high:
                drift = PAST_CURVE
            elif column.is_category and has_weights and not has_weight(table, hash):
                drift = UNKNOWN_CATEGORY if self.unknown.find(hash) else NO_DRIFT
                self.unknown.add(hash)
            column.rows[<int>drift] += 1
        self.rows_checked += 1

    cdef size_t rows_with(self, const Watched* column, Drift drift) noexcept:
        """A number that is 0 makes no feature, so such rows are those that were not counted."""
        if drift != PAST_CURVE or column.low <= 0 <= column.high:
            return column.rows[<int>drift]
        return self.rows_checked - column.rows[<int>UNKNOWN_MISSING] - column.rows[<int>NO_DRIFT]

    cdef int warn_of(self, Drift drift) except -1:
        cdef list names = []
        for at in range(self.seeds.count):
            column = self.column(at)
            is_common = 2 * self.rows_with(column, drift) > self.rows_checked
            if is_common and (at, drift) not in self.warned:
                self.warned.add((at, drift))
                ends = f" ({column.low:g} to {column.high:g})" if drift == PAST_CURVE else ""
                names.append(self.titles[at] + ends)
        if names:
            self.warnings.append(WARNINGS[<int>drift].format(the_columns(names)))
            self.warn(self.warnings[-1])


cdef list lone_columns(config):
    """Return the columns that have a namespace to themselves, but for any that the run adds."""
    parts = [part for column in schema_of(config) for part in column.parts]
    sharers = Counter([part.namespace for part in parts])
    added = set(config.added_columns)
    return [part for part in parts if sharers[part.namespace] == 1 and part.name not in added]


cdef bint has_weight(WeightTable table, uint32_t hash) except -1:
    cdef const float* cells = table.cell(table.slot_of(hash), False)
    for output in range(min(<size_t>1 << table.output_bits, <size_t>MOST_OUTPUTS)):
        if memcmp(cells + output * table.stride, table.blank, table.width * sizeof(float)):
            return True
    return False


cdef str the_columns(list names):
    return f"the column{'s' if len(names) > 1 else ''} {list_names(names, longest=None)}"
