"""The rows of --weights_table: each feature that the input has, with its weights."""

from libc.stdint cimport UINT32_MAX, uint32_t

from vwlite.core.batch cimport CONSTANT_HASH
from vwlite.core.table cimport WeightTable
from vwlite.formats.tables.rows cimport TEXT, Rows
from vwlite.inspection.slot_names cimport SlotNames
from vwlite.inspection.tracer cimport Tracer
from vwlite.readers.tokens.vocabulary cimport Vocabulary

from vwlite.formats.tables.heading import FLOATS, Heading
from vwlite.options.labels import class_words


cdef enum:
    ROWS_AT_A_TIME = 1 << 16


cdef class NamedWeights(SlotNames):
    """Names features by their whole hashes, so that all those which share a slot are listed."""

    cdef readonly tuple headings
    cdef bint has_classes

    def __init__(self, config):
        super().__init__(config)
        self.tracer, self.key_mask = Tracer(config, constant=True), UINT32_MAX
        self.has_classes = config.classes > 1
        classes = [Heading("class")] if self.has_classes else []
        self.headings = (Heading("feature"), *classes, Heading("weight", FLOATS))

    def rows(self, model, int sign=1):
        """Yield Rows of a fixed model's weights in the label's units, but for those that are 0."""
        config = model.config
        cdef Vocabulary classes = Vocabulary(class_words(config, model.task.last_class))
        cdef size_t first, outputs = config.known_classes, step = ROWS_AT_A_TIME // outputs + 1
        cdef double unit = sign * (config.label_scale or 1)
        cdef double mean = sign * config.label_mean if config.label_scale else 0
        for first in range(0, self.index.count, step):
            rows = Rows(self.headings)
            for number in range(first, min(first + step, self.index.count)):
                self.add_feature(rows, number, model.rule.table, classes, outputs, unit, mean)
            yield rows

    cdef int add_feature(
        self, Rows rows, size_t number, WeightTable table, Vocabulary classes, size_t outputs,
        double unit, double mean,
    ) except -1:
        cdef uint32_t hash = (<uint32_t*>self.index.keys.data)[number]
        cdef uint32_t slot = hash << self.tracer.output_bits & self.tracer.mask
        cdef const size_t* name = <size_t*>self.ends.data + number
        for at in range(outputs):
            weight = table.cell(slot + at, False)[0] * unit + mean * (hash == CONSTANT_HASH)
            if weight:
                rows.add_text(self.names.data + name[0], name[1] - name[0], TEXT)
                if self.has_classes:
                    word = classes.word(at + 1)
                    rows.add_text(word.start, word.size, TEXT)
                rows.add_float(weight)
                rows.end_row()
