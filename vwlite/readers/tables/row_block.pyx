"""A few rows' numbers, categories and buckets as features, worked out a column at a time."""

from libc.math cimport NAN, fabsf, isnan, log, truncf
from libc.stdint cimport uint8_t
from libc.stdio cimport snprintf
from libc.string cimport memcpy, memset

from vwlite.core.bytes cimport prefetch, unlikely
from vwlite.core.lanes cimport (
    HAS_VECTORS, LANES, first_lanes, load_words, splat_word, store, store_words
)
from vwlite.readers.tokens.eight_names cimport hash_eight
from vwlite.readers.tokens.eight_numbers cimport LOOK_BACK, read_eight
from vwlite.readers.tokens.numbers cimport FINITE, MISSING, Reading
from vwlite.readers.tables.cells cimport Cells, Text, category_cell, number_cell, raw_cell
from vwlite.readers.tables.fields cimport CATEGORICAL, NUMERIC, TEXT, Field
from vwlite.readers.tables.spellings cimport SPELLING_ROOM, may_be_respelled, spelled_by_value


cdef enum:
    LONGEST_BUCKET = 16  # bytes; no category grows by more when it is spelled by value


cdef class RowBlock:
    def __init__(self, Fields fields not None, dict cells not None, bint decimal_comma):
        """Borrow the memory of `cells`, which the caller must keep alive."""
        self.fields, self.decimal_comma = fields, decimal_comma
        self.views, self.features, self.names = Buffer(), Buffer(), Buffer()
        self.features.room(BLOCK_ROWS * fields.count * sizeof(Feature))
        for at in range(fields.count):
            self.views.append(&(<Cells?>cells[fields.at(at).position]).view, sizeof(CellView))

    cdef int read(self, size_t first, size_t count) except -1 nogil:
        """Read all but the text columns of some rows. `first` is a multiple of BLOCK_ROWS."""
        memset(self.faulty, 0, sizeof(self.faulty))
        if self.fields.count and self.view(0).stride > 1:
            prefetch_rows(self.view(0), first, count)
        for field in range(self.fields.count):
            if self.fields.at(field).role == NUMERIC:
                self.read_numbers(field, first, count)
            elif self.fields.at(field).role != TEXT:
                self.hash_categories(field, first, count)

    cdef int format_name(self, size_t field, size_t row) except -1 nogil:
        """Write the name of a feature that is not missing to `names`."""
        cdef const Field* column = self.fields.at(field)
        cdef uint32_t size = column.name_end - column.feature_start - 1  # without the `=`
        if column.role != NUMERIC:
            return self.format_names(field, row, 1)
        self.names.size = 0
        return self.names.append(self.fields.names.data + column.feature_start, size)

    cdef inline bint take_number(self, size_t field, CellView view, size_t row,
                                 float* value) noexcept nogil:
        cdef Reading reading = number_cell(view, row, self.decimal_comma, value)
        if reading == FINITE:
            return True
        if reading == MISSING:
            self.missing += 1
        elif not self.faulty[row % BLOCK_ROWS]:
            self.faulty[row % BLOCK_ROWS] = self.fields.at(field).position + 1
        return False

    cdef void read_numbers(self, size_t field, size_t first, size_t count) noexcept nogil:
        cdef CellView view = self.view(field)
        cdef Feature* out = self.features_of(first) + field
        cdef uint32_t hash = self.fields.at(field).hash
        cdef size_t stride = self.fields.count
        cdef float[BLOCK_ROWS] values
        cdef float value
        for at in range(count):
            values[at] = NAN
        for at in range(count // LANES if HAS_VECTORS and not self.decimal_comma else 0):
            read_plain_numbers(view, first + at * LANES, &values[at * LANES])
        for at in range(count):
            value = values[at]
            if isnan(value) and not self.take_number(field, view, first + at, &value):
                value = 0
            out[at * stride] = Feature(hash, value)

    cdef int hash_categories(self, size_t field, size_t first, size_t count) except -1 nogil:
        cdef Feature* out = self.features_of(first) + field
        cdef uint32_t[BLOCK_ROWS + LANES] hashes, sizes
        cdef size_t at = 0, stride = self.fields.count
        self.format_names(field, first, count)
        store_words(self.starts + count + 1, splat_word(self.starts[count]))
        while at < count:
            store_words(hashes + at, splat_word(self.fields.at(field).span.namespace))
            store_words(sizes + at, load_words(self.starts + at + 1) - load_words(self.starts + at))
            hash_eight(self.names.data, self.starts + at, sizes + at, hashes + at)
            at += LANES
        for at in range(count):
            out[at * stride] = Feature(hashes[at], sizes[at] > 0)

    cdef int format_names(self, size_t field, size_t first, size_t count) except -1 nogil:
        """Fill `names` with `name=category` for each of some rows whose value is not missing."""
        cdef const Field* column = self.fields.at(field)
        cdef CellView view = self.view(field)
        cdef Text name = Text(
            self.fields.names.data + column.feature_start, column.name_end - column.feature_start
        )
        cdef size_t room = count * (name.size + LONGEST_BUCKET)
        cdef uint8_t[SPELLING_ROOM] spelled
        cdef bint by_value = self.fields.categories_by_value
        cdef uint32_t size = 0, missing = 0
        cdef float value
        self.names.size = 0
        if column.role == CATEGORICAL:
            last = raw_cell(view, first + count - 1)
            out = self.names.room(room + last.start + last.size - raw_cell(view, first).start)
            for at in range(count):
                text = category_cell(view, first + at)
                if unlikely(by_value and may_be_respelled(text)):
                    text = spelled_by_value(text, spelled)
                missing += text.size == 0
                self.starts[at + 1] = size = put_name(out, size, name, text)
            self.missing += missing
        else:
            out = self.names.room(room)
            for at in range(count):
                text = Text(&spelled[0], 0)
                if self.take_number(field, view, first + at, &value):
                    text.size = format_bucket(value, <char*>spelled)
                self.starts[at + 1] = size = put_name(out, size, name, text)
        replace_delimiters(out, size)
        self.names.size = size


cdef inline void prefetch_rows(CellView view, size_t first, size_t count) noexcept nogil:
    """Read row by row, a table's text comes into the cache sooner than column by column."""
    cdef const uint32_t* bounds = view.bounds + first * view.stride
    for line in range(count * view.stride // 16):
        prefetch(bounds + 16 * line)
    for line in range((bounds[(count - 1) * view.stride] - bounds[0]) // 64):
        prefetch(view.content + bounds[0] + 64 * line)


cdef inline uint32_t put_name(uint8_t* out, uint32_t at, Text name, Text category) noexcept nogil:
    """Write a name and its category, unless that is empty, and return the end."""
    copy_padded(out + at, name.start, name.size)
    copy_padded(out + at + name.size, category.start, category.size)
    return at + name.size + category.size if category.size else at


cdef inline void read_plain_numbers(CellView view, size_t first, float* values) noexcept nogil:
    """Read eight cells of text at once, where they have the commonest shapes."""
    cdef uint32_t[LANES] starts, ends
    if view.bounds == NULL or view.bounds[first * view.stride] < LOOK_BACK:
        return
    for lane in range(LANES):
        starts[lane] = view.bounds[(first + lane) * view.stride]
        ends[lane] = view.bounds[(first + lane) * view.stride + 1]
    store(
        values,
        read_eight(
            view.content, load_words(starts), load_words(ends) - splat_word(view.gap),
            first_lanes(LANES),
        ),
    )


cdef inline void copy_padded(uint8_t* target, const uint8_t* source, size_t size) noexcept nogil:
    """Copy short text without a call, by touching up to 16 bytes past both its ends."""
    memcpy(target, source, 16)
    if unlikely(size > 16):
        memcpy(target, source, size)


cdef inline void replace_delimiters(uint8_t* text, size_t size) noexcept nogil:
    """Replace with `_` each byte that would end a feature's name in a VW line."""
    for at in range(size):
        byte = text[at]
        text[at] = c"_" if (byte <= c" ") | (byte == c":") | (byte == c"|") else byte


cdef inline int format_bucket(float value, char* out) noexcept nogil:
    """Write the value itself up to 2, or else `b` and floor(ln(value)²). Return the length."""
    cdef int size = 0, power = 1
    if value > 2:
        number, out[0], size = <int>(log(value) * log(value)), c"b", 1
    elif value == truncf(value) and value > -1e9:
        number, out[0], size = <int>fabsf(value), c"-", value < 0
    else:
        return snprintf(out, LONGEST_BUCKET, b"%g", <double>value)
    while power <= number // 10:
        power *= 10
    while power:
        out[size] = c"0" + number // power % 10
        size, power = size + 1, power // 10
    return size
