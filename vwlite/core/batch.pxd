from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from vwlite.core.buffer cimport Buffer


# The enums have no names, or every run would import Python's `enum`, which takes 2 ms.
ctypedef unsigned int Role
ctypedef unsigned int Fault


# Roles: what a row is to the task. Caches store these numbers, as they do those of the faults.
cpdef enum:
    UNLABELLED
    LABELLED
    HELD_OUT
    SAVE_COMMAND
    BAD


# Faults: why a row is bad. `faults.py` has the words for each.
cpdef enum:
    NO_FAULT
    DESCRIBED  # the reader has put its own message in place of the token
    NO_BAR
    NUL_BYTE
    LONE_CR
    TAB_IN_HEAD
    LONG_HEAD
    BAD_LABEL
    UNKNOWN_LABEL
    BAD_IMPORTANCE
    BAD_BASE
    BAD_SCALE
    BAD_VALUE
    INFINITE
    BAD_PAIR
    NOT_BINARY
    MIXED_NEGATIVES
    LABEL_OUT_OF_RANGE
    BAD_CLASS
    UNNAMED_CLASS
    MIXED_INDEXING
    BASE_WITH_CLASSES
    TOO_MANY_FEATURES
    OVERFLOW
    TOO_MANY_INTERACTIONS
    SEVERAL_LABELS
    BAD_LOGGED_LABEL
    BAD_COST
    BAD_PROBABILITY
    BAD_ACTION
    SECOND_LABEL
    TOUCHING_LABEL
    BAD_SHARED
    LATE_SHARED
    NO_ACTIONS
    BAD_COST_LABEL
    SOME_COSTS
    UNKNOWN_CLASS
    REPEATED_CLASS
    BAD_CLASS_LIST


cpdef enum:
    CONSTANT_HASH = 11650396


cdef enum:
    DEFAULT_GROUP = 0x20
    AFFIX_GROUP = 0x84
    LIST_GROUP = 0x0a  # of the spans that `lists.pxd` describes; no name begins with a line end
    FAULT_COUNT = BAD_CLASS_LIST + 1
    CONSTANT_PLACE = 1  # in a batch that holds places
    NO_CLASS = -2  # stands for a label that is not among the model's classes or a table's words


cdef struct Row:
    uint64_t line  # counted from 1 in the batch, then in the source once the batch is placed
    uint32_t source
    uint32_t column  # of the fault
    float label
    float weight
    float base
    uint32_t first_span
    uint32_t span_count
    uint32_t first_feature
    uint32_t feature_count
    uint32_t tag_start  # where a reader found a fault, the tag is the offending token
    uint32_t tag_size
    uint8_t role
    uint8_t fault
    uint16_t lines_to_fault  # in an example of several lines, from the first


# A run of features from one namespace. A row's spans cover its features in order.
cdef struct Span:
    uint32_t namespace  # the hash of its full name
    uint32_t count
    uint32_t group  # the byte by which options know it


cdef class Batch:
    cdef Buffer rows, spans
    cdef Buffer hashes  # uint32, unmasked
    cdef Buffer values  # float32
    # If a cache has put the places of the models' cells in `hashes`, this has each row's sum for
    # its fingerprint, as uint64. Otherwise it is None.
    cdef Buffer row_sums
    cdef Buffer tags
    cdef Buffer names  # of the features, end to end; empty unless the run asks for names
    cdef Buffer name_ends  # uint32
    cdef public uint64_t line_count  # blank ones included
    cdef uint64_t lines_before  # in its source
    cdef readonly uint64_t plain_lines  # those of them that a parser's fast path read
    cdef public uint64_t byte_count  # of the source
    cdef public uint64_t missing_values
    cdef public uint64_t labels_as_tags  # as in `1|a`
    cdef public uint64_t skipped_records  # of dsjson, which stand for no example
    cdef bytes unknown_label  # the first that became NO_CLASS, or None; a cache does not keep it

    cdef int reject(
        self, Fault fault, uint32_t column, const void* token, size_t size
    ) except -1 nogil
    cdef int mark_unknown(self, Row* row, const uint8_t* label, size_t size) except -1 nogil
    cdef int reserve(self, size_t times) except -1 nogil

    cdef inline size_t size(self) noexcept nogil:
        return self.rows.size // sizeof(Row)

    cdef inline bint holds_places(self) noexcept nogil:
        return self.row_sums is not None

    cdef inline size_t feature_count(self) noexcept nogil:
        return self.hashes.size // sizeof(uint32_t)

    cdef inline Row* row(self, size_t index) noexcept nogil:
        return <Row*>self.rows.data + index

    cdef inline Row* open_row(self, uint64_t line) except NULL nogil:
        """Begin an unlabelled row. Add its spans and features, then close or reject it."""
        cdef Row* row = <Row*>self.rows.extend(sizeof(Row))
        row[0] = Row(
            line=line, source=0, column=0, label=0, weight=1, base=0,
            first_span=self.spans.size // sizeof(Span), span_count=0,
            first_feature=self.feature_count(), feature_count=0,
            tag_start=self.tags.size, tag_size=0, role=UNLABELLED, fault=NO_FAULT, lines_to_fault=0,
        )
        return row

    cdef inline int add_span(
        self, uint32_t namespace, uint8_t group, uint32_t count
    ) except -1 nogil:
        if count:
            (<Span*>self.spans.extend(sizeof(Span)))[0] = Span(namespace, count, group)

    cdef inline int add_feature(self, uint32_t hash, float value) except -1 nogil:
        (<uint32_t*>self.hashes.extend(sizeof(uint32_t)))[0] = hash
        (<float*>self.values.extend(sizeof(float)))[0] = value

    cdef inline int copy_features(
        self, Batch source, size_t first, size_t count, bint with_names
    ) except -1 nogil:
        self.hashes.append(<uint32_t*>source.hashes.data + first, count * sizeof(uint32_t))
        self.values.append(<float*>source.values.data + first, count * sizeof(float))
        for feature in range(first, first + count if with_names else 0):
            source.put_name(feature, 0, self.names)
            self.end_name()

    cdef inline int copy_row(self, Batch source, const Row* row, bint with_names) except -1 nogil:
        """Add the spans and features of another batch's row to the open one."""
        self.spans.append(<Span*>source.spans.data + row.first_span, row.span_count * sizeof(Span))
        return self.copy_features(source, row.first_feature, row.feature_count, with_names)

    cdef inline int end_name(self) except -1 nogil:
        """What was appended to `names` since the last call names the next feature."""
        (<uint32_t*>self.name_ends.extend(sizeof(uint32_t)))[0] = self.names.size

    cdef inline size_t name_start(self, size_t feature) noexcept nogil:
        return (<uint32_t*>self.name_ends.data)[feature - 1] if feature else 0

    cdef inline int put_name(self, size_t feature, size_t skipped, Buffer out) except -1 nogil:
        """Append a feature's name, less some of its first bytes."""
        cdef size_t end = self.name_start(feature + 1)
        cdef size_t start = min(self.name_start(feature) + skipped, end)
        return out.append(self.names.data + start, end - start)

    cdef inline int close_row(self, Row* row) except -1 nogil:
        row.span_count = self.spans.size // sizeof(Span) - row.first_span
        row.feature_count = self.feature_count() - row.first_feature
        row.tag_size = self.tags.size - row.tag_start
        return self.add_feature(CONSTANT_HASH, 1) if self.has_constant_after(row) else 0

    cdef inline bint has_constant_after(self, const Row* row) noexcept nogil:
        """The constant follows a row's features, so that they can be learned where they lie. It is
        left out where there are names, and so until a first feature has shown that there are none.
        """
        return self.name_ends.size == 0 and row.first_feature + row.feature_count > 0

    cdef inline void drop_features(self, size_t first) noexcept nogil:
        self.hashes.size = self.values.size = first * sizeof(float)
        self.name_ends.size = min(self.name_ends.size, self.hashes.size)
        self.names.size = self.name_start(self.name_ends.size // sizeof(uint32_t))

    cdef inline void drop_rows(self, size_t first) noexcept nogil:
        """Remove the rows from `first` on."""
        cdef const Row* row = self.row(first)
        self.rows.size = first * sizeof(Row)
        self.spans.size = row.first_span * sizeof(Span)
        self.drop_features(row.first_feature)
        self.tags.size = row.tag_start
