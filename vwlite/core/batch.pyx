"""Parsed examples in flat arrays: what every reader makes, and all that passes between threads."""


cdef enum:
    LONGEST_TOKEN = 60  # that a message quotes


cdef class Batch:
    """A batch holds rows before n-grams, interactions and masking, so it suits any model."""

    def __cinit__(self):
        self.rows, self.spans, self.tags = Buffer(), Buffer(), Buffer()
        self.hashes, self.values = Buffer(), Buffer()
        self.names, self.name_ends = Buffer(), Buffer()

    cdef int reject(
        self, Fault fault, uint32_t column, const void* token, size_t size
    ) except -1 nogil:
        """Close the open row as a bad one, dropping whatever it had been given."""
        cdef Row* row = self.row(self.size() - 1)
        self.spans.size = row.first_span * sizeof(Span)
        self.drop_features(row.first_feature)
        self.tags.size = row.tag_start
        if fault == DESCRIBED or size <= LONGEST_TOKEN:
            self.tags.append(token, size)
        else:
            self.tags.append(token, LONGEST_TOKEN)
            self.tags.append(b"...", 3)
        row.role, row.fault, row.column = BAD, fault, column
        self.close_row(row)

    cdef int mark_unknown(self, Row* row, const uint8_t* label, size_t size) except -1 nogil:
        """Give a row a label that the model lacks, perhaps a placeholder that -t passes over."""
        row.role, row.label = LABELLED, NO_CLASS
        if self.unknown_label is None:
            with gil:
                self.unknown_label = label[:min(size, <size_t>LONGEST_TOKEN)]

    cdef int reserve(self, size_t times) except -1 nogil:
        """Make room for so many times as much again, to spare the copies of growing by steps."""
        self.rows.room(times * self.rows.size)
        self.spans.room(times * self.spans.size)
        self.hashes.room(times * self.hashes.size)
        self.values.room(times * self.values.size)

    def __len__(self):
        return self.size()

    def place(self, uint32_t source, uint64_t lines_before):
        """Say where the batch lies, which is not known while it is parsed ahead of others."""
        for index in range(self.size()):
            self.row(index).source = source
            self.row(index).line += lines_before
        self.lines_before = lines_before

    def line_before(self, size_t index):
        """Return the line before a row, or the batch's last line if there is no such row."""
        if index < self.size():
            return self.row(index).line - 1
        return self.lines_before + self.line_count

    def extend(self, Batch other not None):
        """Add the features and names of another batch's rows, as rows that have nothing else."""
        if other.name_ends.size != other.hashes.size:
            raise ValueError("the batch was read without names")
        for index in range(other.size()):
            row = self.open_row(self.size() + 1)
            self.copy_row(other, other.row(index), True)
            self.close_row(row)

    def truncate(self, size_t rows):
        self.rows.size = min(self.size(), rows) * sizeof(Row)

    def find(self, Role role, size_t start, size_t stop):
        """Return the first row from `start` that has the role, or else `stop`."""
        while start < min(stop, self.size()) and self.row(start).role != role:
            start += 1
        return start

    def describe(self, size_t index):
        """Return what a message needs to know about one row."""
        if index >= self.size():
            raise IndexError(index)
        cdef Row* row = self.row(index)
        cdef bytes tag = (self.tags.data + row.tag_start)[:row.tag_size] if row.tag_size else b""
        return {
            "source": row.source,
            "line": row.line + row.lines_to_fault,
            "column": row.column or 1,
            "role": row.role,
            "fault": row.fault,
            "label": row.label,
            "tag": tag.partition(b"\0")[0] if row.fault == DESCRIBED else tag,  # less kept cells
        }
