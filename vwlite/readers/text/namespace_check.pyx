"""A parser that names the namespaces which a table's model has no column for."""

import os
import re

from vwlite.core.batch cimport Batch, Span
from vwlite.core.buffer cimport Buffer
from vwlite.core.slot_index cimport SlotIndex

from vwlite.options.columns import namespace_seed, schema_of


cdef enum:
    MOST_WARNINGS = 20


cdef class NamespaceCheck:
    """Wraps a LineParser, and warns once of each such namespace."""

    cdef object parser, config, warn
    cdef SlotIndex known
    cdef int warnings

    def __init__(self, parser, config, warn):
        self.parser, self.config, self.warn, self.known = parser, config, warn, SlotIndex()
        for name in schema_of(config).namespaces:
            self.known.add(namespace_seed(config, name))

    def parse(self, Buffer text not None):
        return self.checked(self.parser.parse(text), lambda: bytes(text))

    def parse_file(self, descriptor, start, stop):
        batch = self.parser.parse_file(descriptor, start, stop)
        return self.checked(batch, lambda: os.pread(descriptor, stop - start, start))

    cdef Batch checked(self, Batch batch, read_text):
        for span in (<Span*>batch.spans.data)[:batch.spans.size // sizeof(Span)]:
            if self.warnings < MOST_WARNINGS and not self.known.find(span.namespace):
                self.known.add(span.namespace)
                self.warnings += 1
                self.warn(self.describe(span.namespace, read_text()))
        return batch

    def describe(self, seed, bytes text):
        names = dict.fromkeys(re.findall(rb"\|([^\s|:]+)", text))
        found = [name for name in names if namespace_seed(self.config, name) == seed]
        what = f"the namespace {os.fsdecode(found[0][:60])!r}" if found else "no namespace"
        advice = "check that the model and the input belong together"
        if self.config.vw_text:
            advice = "rows by column name need no spelling: leave out --vw_text"
        return (
            f"a line has features in {what}, and the model's table had no such column, so they "
            f"have no weights; {advice}"
        )
