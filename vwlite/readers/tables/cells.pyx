"""Consecutive cells of one column, as text or as numbers, and the rules for reading a cell."""

from array import array

from libc.math cimport NAN, fabsf, truncf
from libc.stdint cimport int64_t
from libc.string cimport memchr, memcmp, memcpy, memset, strncasecmp

from vwlite.readers.tables.displayed cimport read_displayed
from vwlite.readers.tokens.numbers cimport WORD, is_digit
from vwlite.readers.tokens.vocabulary cimport Vocabulary

from vwlite.readers.tables.column_stats import ColumnStats


cdef enum:
    LONGEST_NUMBER = 400  # bytes, which hold any double written out in full
    EXACT_IN_FLOAT = 1 << 24  # from which on a whole number can pass for its neighbour

cdef const char* MISSING_WORDS = b"NA  N/A n/a #N/ANaN nan NULLnull"  # four bytes to each
cdef const char* TRUTH_WORDS = b"truefalse                "


cdef class Cells:
    def __init__(self, content, offsets=None):
        """Copy doubles, or Arrow's text and int64 offsets, into buffers that have slack."""
        if offsets is None:
            self.content = Buffer(content)
            self.count = self.content.size // sizeof(double)
            self.view = CellView(self.content.data, NULL, 0, 0)
            return
        cdef Buffer wide = Buffer(offsets)
        cdef const int64_t* given = <int64_t*>wide.data
        self.count = wide.size // sizeof(int64_t) - 1
        if (given[self.count] - given[0]) >> 31:
            raise MemoryError
        self.content = Buffer(memoryview(content)[given[0]:given[self.count]])
        self.bounds = Buffer()
        self.content.room(1)[0] = 0
        cdef uint32_t* bounds = <uint32_t*>self.bounds.extend((self.count + 1) * sizeof(uint32_t))
        for at in range(self.count + 1):
            bounds[at] = given[at] - given[0]
        if memchr(self.content.data, 0xc2, self.content.size):
            plain_spaces(self.content.data, bounds, self.count)
        self.view = CellView(self.content.data, bounds, 1, 0)

    def __getitem__(self, size_t row):
        """Return a cell as text, for a message."""
        if row >= self.count:
            raise IndexError(row)
        if self.view.bounds == NULL:
            return repr((<double*>self.content.data)[row])
        cdef Text text = trimmed_cell(self.view, row)
        return text.start[:text.size].decode(errors="replace")

    def joined(self, size_t rows):
        """Return the first cells of text, end to end."""
        cdef Buffer joined = Buffer()
        for row in range(min(rows, self.count)):
            text = raw_cell(self.view, row)
            joined.append(text.start, text.size)
        return bytes(joined)

    def category(self, size_t row):
        """Return a cell of text as a category, which is empty if it is missing."""
        if row >= self.count or self.view.bounds == NULL:
            raise IndexError(row)
        cdef Text text = category_cell(self.view, row)
        return text.start[:text.size].decode(errors="replace")

    def categories(self):
        """Return the distinct categories, in order of first appearance."""
        cdef dict seen = {}
        if self.view.bounds == NULL:
            return []
        for row in range(self.count):
            text = category_cell(self.view, row)
            seen[text.start[:text.size]] = None
        return [word.decode(errors="replace") for word in seen if word]

    def category_numbers(self, DecimalMark mark):
        """Return those categories, each with the number that it spells, or NaN."""
        cdef dict seen = {}
        cdef float value
        for row in range(self.count if self.view.bounds != NULL else 0):
            text = category_cell(self.view, row)
            if (word := text.start[:text.size]) not in seen:
                seen[word] = value if number_cell(self.view, row, mark, &value) == FINITE else NAN
        return {word.decode(errors="replace"): number for word, number in seen.items() if word}

    def stats(self):
        cdef size_t present = 0, numbers = 0, wholes = 0, commas = 0, padded = 0, counting = 0
        cdef size_t truths = 0, points = 0, grouped = 0, dotted = 0
        cdef float other
        cdef Py_ssize_t first_word = -1
        cdef float value, above = 0, greatest = 0
        cdef Text text = Text(NULL, 0)
        cdef const uint8_t* comma = NULL
        for row in range(self.count):
            if self.view.bounds != NULL:
                text = text_cell(self.view, row)
                comma = <uint8_t*>memchr(text.start, c",", text.size)
            reading = number_cell(self.view, row, POINT, &value)
            if comma != NULL and reading >= MALFORMED:
                reading = number_cell(self.view, row, COMMA, &value)
                commas += reading == FINITE
                dotted += reading == FINITE and has_point(text)
            elif reading == FINITE and (comma != NULL or (not points and has_point(text))):
                points += number_cell(self.view, row, COMMA, &other) != FINITE
                grouped += comma != NULL
                dotted += comma == NULL and not (points or is_bare(self.view, row))
            present += reading != MISSING
            if text.size and read_truth(text, &value) == FINITE:
                truths += 1
                reading = WORD
            if reading == FINITE or reading == TOO_LARGE:
                numbers += 1
            elif reading != MISSING and first_word < 0:
                first_word = row
            if reading == FINITE:
                wholes += value == truncf(value)
                padded += text.size > 2 and text.start[0] == c"0" and is_digit(text.start[1])
                counting += value == above + 1
                above, greatest = value, max(greatest, fabsf(value))
        return ColumnStats(
            present, numbers, wholes, commas, padded, counting, greatest, first_word, truths,
            points > 0, grouped, dotted,
        )

    def without(self, Vocabulary words not None, numbers, known_mark):
        """Return a copy in which some words, or else some numbers, are missing. With a decimal
        mark, so is text that spells one of the numbers in any way."""
        cdef Cells copy
        if self.view.bounds == NULL:
            copy = Cells(self.content)
            for number in numbers:
                blank_number(<double*>copy.content.data, self.count, number)
                single = <float>number
                if single != number and float(f"{single:.7g}") == number:  # as a float32 holds it
                    blank_number(<double*>copy.content.data, self.count, single)
            return copy
        cdef Buffer content = Buffer(), offsets = Buffer(sizeof(int64_t))
        cdef DecimalMark mark = POINT if known_mark is None else known_mark
        exact = [each for each in numbers if abs(each) < EXACT_IN_FLOAT and known_mark is not None]
        cdef Buffer singles = Buffer(array("f", exact))
        with nogil:
            for row in range(self.count):
                text, plain = raw_cell(self.view, row), category_cell(self.view, row)
                if not plain.size or not (
                    words.bucket_for(plain.start, plain.size)[0]
                    or (singles.size and spells_any(self.view, row, mark, singles))
                ):
                    content.append(text.start, text.size)
                content.append(text.start + text.size, self.view.gap)  # which may be a BARE_MARK
                (<int64_t*>offsets.extend(sizeof(int64_t)))[0] = content.size
        copy = Cells(content, offsets)
        copy.view.gap = self.view.gap
        return copy


cdef void plain_spaces(uint8_t* text, uint32_t* bounds, size_t count) noexcept nogil:
    """Replace the no-break spaces that come with pasted text by ordinary ones."""
    cdef uint32_t read = 0, written = 0
    for row in range(1, count + 1):
        while read < bounds[row]:
            if text[read] == 0xc2 and read + 1 < bounds[row] and text[read + 1] == 0xa0:
                read += 1
                text[read] = c" "
            text[written] = text[read]
            read, written = read + 1, written + 1
        bounds[row] = written


cdef inline bint has_point(Text text) noexcept nogil:
    return text.size and memchr(text.start, c".", text.size) != NULL


cdef bint spells_any(CellView view, size_t row, DecimalMark mark, Buffer singles) noexcept nogil:
    cdef float value
    if number_cell(view, row, mark, &value) == FINITE:
        for number in (<float*>singles.data)[:singles.size // sizeof(float)]:
            if value == number:
                return read_truth(text_cell(view, row), &value) != FINITE
    return False


cdef void blank_number(double* values, size_t count, double number) noexcept nogil:
    for at in range(count):
        values[at] = NAN if values[at] == number else values[at]


cdef bint is_missing(Text text) noexcept nogil:
    cdef char[4] padded
    memset(padded, c" ", 4)
    memcpy(padded, text.start, text.size)
    for word in range(8):
        if memcmp(padded, MISSING_WORDS + 4 * word, 4) == 0:
            return True
    return False


cdef Text usual_spelling(Text text) noexcept nogil:
    """Return `7` for `7.0`, and `true` for `True` or `TRUE`."""
    cdef uint32_t at = text.start[0] == c"-"
    cdef const char* truth = TRUTH_WORDS + 4 * (text.size == 5)
    if text.size - 4 < 2 and text.start[0] | 0x20 == truth[0]:
        if strncasecmp(<const char*>text.start, truth, text.size) == 0:
            return Text(<const uint8_t*>truth, text.size)
    while at < text.size - 2 and is_digit(text.start[at]):
        at += 1
    if at == text.size - 2 and memcmp(text.start + at, b".0", 2) == 0:
        text.size -= 2
    return text


cdef Reading read_unusual(Text text, DecimalMark mark, float* value) noexcept nogil:
    """Read a cell that is no plain number."""
    if lacks_quantity(text):
        return MISSING
    if read_truth(text, value) == FINITE:
        return FINITE
    return read_displayed(text.start, text.size, mark, value)


cdef Reading read_truth(Text text, float* value) noexcept nogil:
    """Read `true` as 1 and `false` as 0, in either case."""
    cdef const char* truth = TRUTH_WORDS + 4 * (text.size == 5)
    if text.size not in (4, 5) or strncasecmp(<const char*>text.start, truth, text.size) != 0:
        return WORD
    value[0] = text.size == 4
    return FINITE


cdef Reading read_copy(Text text, bint decimal_comma, float* value) noexcept nogil:
    cdef uint8_t[LONGEST_NUMBER + 16] copy
    if text.size > LONGEST_NUMBER:
        return WORD
    memcpy(copy, text.start, text.size)
    memset(copy + text.size, 0, 16)
    if decimal_comma:  # swap the two marks, since a point then separates thousands
        for at in range(text.size):
            if copy[at] in b",.":
                copy[at] = c"," + c"." - copy[at]
    return read_number(copy, text.size, value)
