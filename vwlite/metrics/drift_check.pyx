"""A check that a trained model can use most of what each column holds in a table's first rows.

It cannot use a category that has no weight, or tell apart numbers past the end of a curve. New
categories are usual, but they are rarely common, so only their repeats count. Ids thus pass however
many are new, and a collision of hashes can only hide a category.
"""

from collections import Counter

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcmp

from vwlite.core.batch cimport Batch, Row, Span
from vwlite.core.buffer cimport Buffer
from vwlite.core.slot_index cimport SlotIndex
from vwlite.core.table cimport WeightTable

from vwlite.callbacks import list_names
from vwlite.options.columns import namespace_seed, schema_of


cdef enum:
    LEAST_ROWS = 50  # for a warning
    MOST_ROWS = 1000
    MOST_OUTPUTS = 64  # a common category has a weight for one of so many classes


cdef struct Watched:  # a column
    bint is_number
    uint32_t hash  # of the number, and not of the feature that marks it as missing
    float low, high  # the ends of its curve
    uint32_t drifted_rows


cdef class DriftCheck:
    cdef readonly list warnings
    cdef object warn
    cdef list titles  # of the watched columns
    cdef Buffer columns  # a Watched for each
    cdef SlotIndex seeds  # of their namespaces, in that order
    cdef SlotIndex unknown  # the hashes of the categories that were found to have no weight
    cdef size_t rows_checked

    def __init__(self, model, warn):
        self.warnings, self.warn, self.titles = [], warn, []
        self.columns, self.seeds, self.unknown = Buffer(), SlotIndex(), SlotIndex()
        config, encoding = model.config, model.expander.plan.encoding
        # Under L1, or where features are crossed with actions, a known category may have no weight.
        has_weights = not (config.l1 or config.task.has_actions)
        numbers = {number.seed: number for number in (encoding.numbers if encoding else ())}
        for column in lone_columns(config):
            seed = namespace_seed(config, column.namespace)
            if column.role == "categorical" and has_weights:
                self.watch(column, seed, Watched(False, 0, 0, 0, 0))
            elif column.role == "numeric" and seed in numbers:
                number = numbers[seed]
                ends = {end for view, _ in number.views for end in view.ends}
                if len(ends) > 1:
                    self.watch(column, seed, Watched(True, number.hash, min(ends), max(ends), 0))

    cdef int watch(self, column, uint32_t seed, Watched watched) except -1:
        if not self.seeds.find(seed):
            self.seeds.add(seed)
            self.titles.append(column.title[:60])
            self.columns.append(&watched, sizeof(watched))

    def add(self, model, Batch batch not None, size_t start, size_t stop):
        """Look at some rows that the model is about to learn or predict."""
        if self.rows_checked == MOST_ROWS or self.warnings or batch.holds_places():
            return
        cdef WeightTable table = model.rule.table
        cdef bytes ignored = model.expander.plan.ignored
        cdef bytes only_crossed = model.expander.plan.ignored_linear
        for index in range(start, min(stop, batch.size(), start + MOST_ROWS - self.rows_checked)):
            self.add_row(batch, batch.row(index), table, ignored, only_crossed)
        if self.rows_checked >= LEAST_ROWS:
            self.conclude()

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
            if number == 0 or ignored[span.group]:
                continue
            column = <Watched*>self.columns.data + number - 1
            if column.is_number:
                is_outside = value < column.low or value > column.high
                column.drifted_rows += is_outside and hash == column.hash
            elif not (only_crossed[span.group] or has_weight(table, hash)):
                column.drifted_rows += self.unknown.find(hash) != 0
                self.unknown.add(hash)
        self.rows_checked += 1

    cdef int conclude(self) except -1:
        cdef list categories = [], numbers = []
        for at in range(self.seeds.count):
            column = <Watched*>self.columns.data + at
            if 2 * column.drifted_rows <= self.rows_checked:
                continue
            if column.is_number:
                numbers.append(f"{self.titles[at]} ({column.low:g} to {column.high:g})")
            else:
                categories.append(self.titles[at])
        if categories:
            self.warnings.append(
                f"in most of the first rows, the model has no weight for the category in "
                f"{the_columns(categories)}; unless these categories are new, spell them as they "
                "were in training"
            )
        if numbers:
            self.warnings.append(
                f"most of the first rows are outside the range that the model knows for "
                f"{the_columns(numbers)}, and are taken to be at its end; check the units, or "
                "train a new model on rows like these"
            )
        for warning in self.warnings:
            self.warn(warning)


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
