"""A check that a trained model has weights for the categories of a table's first rows.

A new category is usual, but it is rarely a common one. So a column is suspect only if most rows
repeat a category that has no weight, as when `yes` has become `Yes`. Ids are not suspect, however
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


cdef class CategoryCheck:
    cdef readonly list warnings  # at most one
    cdef object warn
    cdef list names  # of the columns to check
    cdef SlotIndex seeds  # of their namespaces, in that order
    cdef SlotIndex unknown  # the hashes that have been found to have no weight
    cdef Buffer repeats  # for each column, how many rows repeat one of those, as a uint32_t
    cdef size_t rows_checked

    def __init__(self, config, warn):
        self.warnings, self.warn = [], warn
        self.names, self.seeds, self.unknown = [], SlotIndex(), SlotIndex()
        for seed, column in checkable_columns(config).items():
            self.seeds.add(seed)
            self.names.append(column.title)
        self.repeats = Buffer(len(self.names) * sizeof(uint32_t))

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
        cdef const uint32_t* hashes = <uint32_t*>batch.hashes.data + row.first_feature
        for span in (<Span*>batch.spans.data + row.first_span)[:row.span_count]:
            number = self.seeds.find(span.namespace)
            is_checked = number and not (ignored[span.group] or only_crossed[span.group])
            if is_checked and not has_weight(table, hashes[0]):
                (<uint32_t*>self.repeats.data)[number - 1] += self.unknown.find(hashes[0]) != 0
                self.unknown.add(hashes[0])
            hashes += span.count
        self.rows_checked += 1

    cdef int conclude(self) except -1:
        cdef const uint32_t* repeats = <uint32_t*>self.repeats.data
        cdef list suspects = []
        for at in range(self.seeds.count):
            if 2 * repeats[at] > self.rows_checked:
                suspects.append(self.names[at])
        if suspects:
            self.warnings.append(
                f"in most of the first rows, the model has no weight for the category in the "
                f"column{'s' if len(suspects) > 1 else ''} {list_names(suspects)}; unless these "
                "categories are new, spell them as they were in training"
            )
            self.warn(self.warnings[0])


cdef dict checkable_columns(config):
    """Return the categorical columns that have a namespace to themselves, by its seed."""
    if config.l1 or config.task.has_actions:  # a category that was learned may then have no weight
        return {}
    parts = [part for column in schema_of(config) for part in column.parts]
    sharers = Counter([part.namespace for part in parts])
    return {
        namespace_seed(config, part.namespace): part
        for part in parts
        if part.role == "categorical" and sharers[part.namespace] == 1
        and part.name not in config.added_columns
    }


cdef bint has_weight(WeightTable table, uint32_t hash) except -1:
    cdef const float* cells = table.cell(table.slot_of(hash), False)
    for output in range(min(<size_t>1 << table.output_bits, <size_t>MOST_OUTPUTS)):
        if memcmp(cells + output * table.stride, table.blank, table.width * sizeof(float)):
            return True
    return False
