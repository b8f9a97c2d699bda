"""A few rows' numbers, categories and buckets as features, worked out a column at a time."""

from libc.math cimport fabsf, log, truncf
from libc.stdint cimport uint8_t
from libc.stdio cimport snprintf
from libc.string cimport memset

from vwlite.core.batch cimport Span
from vwlite.core.bytes cimport (
    copy_padded, first_bits, load_u32, prefetch, prefetch_to_write, put_whole, take_lowest_bit,
    unlikely,
)
from vwlite.core.cell_view cimport Text
from vwlite.core.murmur cimport murmur
from vwlite.core.wide_lanes cimport LANES, Words, load_words, store_words, transpose_lines
from vwlite.readers.tokens.numbers cimport FINITE, MISSING, WORD
from vwlite.readers.tables.cells cimport Cells, category_cell, lacks_quantity, number_cell
from vwlite.readers.tables.dates cimport read_date
from vwlite.readers.tables.displayed cimport COMMA
from vwlite.readers.tables.fields cimport (
    BUCKET, CATEGORICAL, DATE, HOUR, MONTH, NUMERIC, TEXT, Field, Role
)
from vwlite.readers.tables.spellings cimport SPELLING_ROOM, may_be_respelled, spelled_by_value
from vwlite.readers.tables.vector_cells cimport (
    CellLanes, find_cells, hash_category_cells, read_number_cells
)


cdef enum:
    LONGEST_BUCKET = 16  # bytes
    SHORT_NAME = 16  # bytes, which can be read from any Text

# Each is padded, as a Text must be.
cdef const char* MISSING_NAME = b"NA                "
cdef const char* WEEKDAYS = b"montuewedthufrisatsun                "
cdef const char* MONTHS = b"janfebmaraprmayjunjulaugsepoctnovdec                "
cdef const char* HOURS = b"000102030405060708091011121314151617181920212223                "


cdef class RowBlock:
    def __init__(self, Fields fields not None, dict cells not None, conventions):
        """Borrow the memory of `cells`, which the caller must keep alive."""
        self.fields, self.mark, self.order = fields, conventions.mark, conventions.order
        self.views, self.names = Buffer(), Buffer()
        self.hashes, self.values = Buffer(), Buffer()
        self.hashes.room(BLOCK_ROWS * self.place(1, 0) * sizeof(uint32_t))
        self.values.room(BLOCK_ROWS * self.place(1, 0) * sizeof(float))
        for at in range(fields.count):
            self.views.append(&(<Cells?>cells[fields.at(at).position]).view, sizeof(CellView))

    cdef int read(self, size_t first, size_t count, Batch batch) except -1 nogil:
        """Read all but the text columns of some rows. `first` is a multiple of BLOCK_ROWS."""
        cdef uint32_t[LANES][BLOCK_ROWS] hashes
        cdef float[LANES][BLOCK_ROWS] values
        cdef size_t start = 0, stride = self.place(1, 0)
        memset(self.faulty, 0, sizeof(self.faulty))
        memset(self.has_gaps, 0, sizeof(self.has_gaps))
        while start < self.fields.count:
            for lane in range(min(self.fields.count - start, <size_t>LANES)):
                field = start + lane
                self.prefetch_share(field, first, count, batch)
                if self.fields.at(field).role == TEXT:
                    continue
                if is_number(self.fields.at(field)):
                    self.read_numbers(field, first, count, hashes[lane], values[lane])
                else:
                    self.hash_categories(field, first, count, hashes[lane], values[lane])
                for row in range(count):
                    self.has_gaps[row] |= values[lane][row] == 0
            transpose_lines(hashes, BLOCK_ROWS, count, <uint32_t*>self.hashes.data + start, stride)
            transpose_lines(values, BLOCK_ROWS, count, <uint32_t*>self.values.data + start, stride)
            start += LANES

    cdef inline void prefetch_share(
        self, size_t field, size_t first, size_t count, Batch batch
    ) noexcept nogil:
        """Fetch one field's share of where these rows will be added, and of the next rows' text.
        Both are seldom in the cache, and fetching them all at once would mean waiting."""
        cdef CellView view = self.view(0)
        prefetch_room(batch.hashes, BLOCK_ROWS * sizeof(uint32_t), field)
        prefetch_room(batch.values, BLOCK_ROWS * sizeof(float), field)
        prefetch_room(batch.spans, BLOCK_ROWS * sizeof(Span), field)
        if view.stride > 1:  # a column that lies alone is read in order, which needs no help
            last = view.bounds + (first + count - 1) * view.stride
            size = last[0] - view.bounds[first * view.stride]
            prefetch_part(view.content + last[0], size // self.fields.count, field)
            prefetch_part(last, count * view.stride * sizeof(uint32_t) // self.fields.count, field)

    cdef void read_numbers(
        self, size_t field, size_t first, size_t count, uint32_t* hashes, float* values
    ) noexcept nogil:
        cdef uint32_t hash = self.fields.at(field).hash
        cdef uint64_t unread = first_bits(count)
        cdef CellLanes cells
        for row in range(count):
            hashes[row] = hash
        cdef bint is_plain = self.mark != COMMA and self.fields.at(field).role == NUMERIC
        if is_plain and find_cells(self.view(field), first, count, &cells):
            unread &= read_number_cells(&cells, values)
        while unread:
            at = take_lowest_bit(&unread)
            reading = self.take_number(field, first + at, values + at)
            if reading == MISSING and self.fields.marks_missing:
                hashes[at], values[at] = self.fields.at(field).missing_hash, 1
            elif reading != FINITE:
                values[at] = 0

    cdef int hash_categories(
        self, size_t field, size_t first, size_t count, uint32_t* hashes, float* values
    ) except -1 nogil:
        cdef const Field* column = self.fields.at(field)
        cdef uint64_t unread = first_bits(count)
        cdef uint32_t[BLOCK_ROWS] ends
        cdef uint32_t start = 0
        cdef CellLanes cells
        if column.role == CATEGORICAL and find_cells(self.view(field), first, count, &cells):
            unread &= hash_category_cells(
                &cells, name_of(self.fields, column), column.span.namespace, column.by_value,
                hashes, values,
            )
        if unread:
            self.format_names(field, first, unread, ends)
        while unread:
            at = take_lowest_bit(&unread)
            hashes[at] = murmur(self.names.data + start, ends[at] - start, column.span.namespace)
            values[at], start = ends[at] > start, ends[at]

    cdef inline Reading take_number(self, size_t field, size_t row, float* value) noexcept nogil:
        if self.fields.at(field).role == DATE:
            return self.counted(self.take_date(field, row, value), field, row)
        return self.counted(number_cell(self.view(field), row, self.mark, value), field, row)

    cdef Reading take_date(self, size_t field, size_t row, float* days) noexcept nogil:
        """Read a date, and keep it for the fields of its parts, which come next."""
        cdef Text text = category_cell(self.view(field), row)
        cdef Instant* instant = self.instants + row % BLOCK_ROWS
        if text.size and read_date(text, self.order, instant):
            days[0] = instant.days
            return FINITE
        instant.hour = -1
        return MISSING if lacks_quantity(text) else WORD

    cdef inline Reading counted(self, Reading reading, size_t field, size_t row) noexcept nogil:
        """Note a cell that is dropped as missing, or that is bad."""
        if reading == MISSING:
            self.missing += not self.fields.marks_missing
        elif reading != FINITE and not self.faulty[row % BLOCK_ROWS]:
            self.faulty[row % BLOCK_ROWS] = self.fields.at(field).position + 1
        return reading

    cdef int format_name(self, size_t field, size_t row) except -1 nogil:
        """Write the name of a feature that is not missing to `names`."""
        cdef Text name = name_of(self.fields, self.fields.at(field))
        cdef uint32_t end
        cdef float days
        if self.fields.at(field).role > DATE:  # a later date column may have taken its instants
            self.take_date(field, row, &days)
        if not is_number(self.fields.at(field)):
            return self.format_names(field, row, 1, &end)
        self.names.size = 0
        if (<uint32_t*>self.hashes.data)[self.place(row, field)] != self.fields.at(field).hash:
            self.names.append(name.start, name.size)
            return self.names.append(MISSING_NAME, 2)
        return self.names.append(name.start, name.size - 1)  # without the `=`

    cdef int format_names(
        self, size_t field, size_t first, uint64_t rows, uint32_t* ends
    ) except -1 nogil:
        """Fill `names` with `name=category` for each of the rows, given as bits, whose value is not
        missing. Note where each row's ends."""
        cdef CellView view = self.view(field)
        cdef Text name = name_of(self.fields, self.fields.at(field))
        cdef Role role = self.fields.at(field).role
        cdef bint by_value = self.fields.at(field).by_value
        cdef uint8_t[SPELLING_ROOM] spelled
        cdef float value
        cdef bint is_missing
        self.names.size = 0
        while rows:
            at = take_lowest_bit(&rows)
            text = Text(&spelled[0], 0)
            is_missing = False
            if role == CATEGORICAL:
                text = category_cell(view, first + at)
                if unlikely(by_value and may_be_respelled(text)):
                    text = spelled_by_value(text, spelled)
                is_missing = self.counted(FINITE if text.size else MISSING, field, 0) == MISSING
            elif role == BUCKET:
                reading = self.take_number(field, first + at, &value)
                is_missing = reading == MISSING
                text.size = format_bucket(value, <char*>spelled) if reading == FINITE else 0
            else:
                text = date_part(self.instants + (first + at) % BLOCK_ROWS, role)
            if is_missing and self.fields.marks_missing:
                text = Text(<const uint8_t*>MISSING_NAME, 2)
            out = self.names.room(name.size + text.size)
            copy_padded(out, name.start, name.size, SHORT_NAME)
            copy_padded(out + name.size, text.start, text.size, SHORT_NAME)
            self.names.size += name.size + text.size if text.size else 0
            ends[at] = self.names.size
        replace_delimiters(self.names.data, self.names.size)

    cdef int add_features(self, size_t row, size_t start, size_t stop, Batch batch) except -1 nogil:
        """Add a row's features in some fields, of which none is text."""
        cdef size_t count = stop - start, added = 0
        cdef const uint32_t* hashes = <uint32_t*>self.hashes.data + self.place(row, start)
        cdef const float* values = <float*>self.values.data + self.place(row, start)
        cdef const Span* spans = <Span*>self.fields.spans.data + start
        cdef uint32_t* new_hashes = <uint32_t*>batch.hashes.room(count * sizeof(uint32_t))
        cdef float* new_values = <float*>batch.values.room(count * sizeof(float))
        cdef Span* new_spans = <Span*>batch.spans.room(count * sizeof(Span))
        if self.has_gaps[row % BLOCK_ROWS]:
            for at in range(count):
                new_hashes[added], new_values[added] = hashes[at], values[at]
                new_spans[added] = spans[at]
                added += load_u32(values + at) << 1 != 0  # quicker than comparing floats
        else:
            copy_vectors(new_hashes, hashes, count * sizeof(uint32_t))
            copy_vectors(new_values, values, count * sizeof(float))
            copy_vectors(new_spans, spans, count * sizeof(Span))
            added = count
        batch.hashes.size += added * sizeof(uint32_t)
        batch.values.size += added * sizeof(float)
        batch.spans.size += added * sizeof(Span)


cdef inline bint is_number(const Field* field) noexcept nogil:
    return field.role == NUMERIC or field.role == DATE


cdef inline Text date_part(const Instant* instant, Role role) noexcept nogil:
    """Return the name of a weekday, month or hour. It is empty if the cell has none."""
    if instant.hour < 0 or (instant.month == 0 and role != HOUR):
        return Text(<const uint8_t*>HOURS, 0)
    if role == HOUR:
        return Text(<const uint8_t*>HOURS + 2 * instant.hour, 2)
    if role == MONTH:
        return Text(<const uint8_t*>MONTHS + 3 * (instant.month - 1), 3)
    return Text(<const uint8_t*>WEEKDAYS + 3 * instant.weekday, 3)


cdef inline void copy_vectors(void* target, const void* source, size_t size) noexcept nogil:
    """Copy without a call, by touching up to a vector past both ends."""
    cdef size_t at = 0
    while at < size:
        store_words(<uint8_t*>target + at, load_words(<const uint8_t*>source + at))
        at += sizeof(Words)


cdef inline Text name_of(Fields fields, const Field* column) noexcept nogil:
    return Text(fields.names.data + column.feature_start, column.name_end - column.feature_start)


cdef inline void prefetch_part(const void* start, size_t part_size, size_t part) noexcept nogil:
    for line in range((part_size + 63) // 64):
        prefetch(<const uint8_t*>start + part * part_size + 64 * line)


cdef inline void prefetch_room(Buffer out, size_t part_size, size_t part) noexcept nogil:
    """Do as `prefetch_part` does, for the memory that will be added to a buffer."""
    for line in range(part_size // 64):
        prefetch_to_write(out.data + out.size + part * part_size + 64 * line)


cdef inline void replace_delimiters(uint8_t* text, size_t size) noexcept nogil:
    """Replace with `_` each byte that would end a feature's name in a VW line."""
    for at in range(size):
        byte = text[at]
        text[at] = c"_" if (byte <= c" ") | (byte == c":") | (byte == c"|") else byte


cdef inline int format_bucket(float value, char* out) noexcept nogil:
    """Write the value itself up to 2, or else `b` and floor(ln(value)²). Return the length."""
    cdef int size = 0
    if value > 2:
        number, out[0], size = <int>(log(value) * log(value)), c"b", 1
    elif value == truncf(value) and value > -1e9:
        number, out[0], size = <int>fabsf(value), c"-", value < 0
    else:
        return snprintf(out, LONGEST_BUCKET, b"%g", <double>value)
    return put_whole(out + size, number) - out
