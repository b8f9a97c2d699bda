"""Copying the cells of --with_columns to a row, in the form of `core/kept_cells.pxd`."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdio cimport snprintf
from libc.string cimport memchr

from vwlite.core.bytes cimport count_ones, find_byte, first_bits, leading_zeros, put_short, unlikely
from vwlite.core.cell_view cimport CellView, Text
from vwlite.core.kept_cells cimport BARE, QUOTED, up_to_next_cell
from vwlite.core.wide_lanes cimport bits_below, byte_bits, copy_replacing
from vwlite.readers.tables.cells cimport (
    BARE_MARK, Cells, is_bare, number_cell, own_mark, read_copy, trimmed_cell
)
from vwlite.readers.tables.displayed cimport COMMA, PLAIN_ROOM, POINT, put_undecorated
from vwlite.readers.tokens.json cimport number_size
from vwlite.readers.tokens.numbers cimport FINITE, is_digit, read_double


cdef enum:
    NUMBER_ROOM = 32
    SHORTEST_RUN = 3  # columns


cdef class KeptCells:
    """A run of columns that lie side by side in the input is copied at once, where it can be."""

    def __init__(self, cells, list types not None, list marks not None):
        self.cells, self.count = list(cells), len(types)
        if len(self.cells) != len(types):
            raise ValueError("each column needs its type")
        self.spellings = Buffer(bytes([QUOTED if each is str else BARE for each in types]))
        self.columns = Buffer(self.count * sizeof(Column))
        for at in reversed(range(self.count)):
            column = self.column(at)
            view = (<Cells?>self.cells[at]).view
            column[0] = Column(view, marks[at], types[at] is bool, at + 1, at + 1)
            if at + 1 < self.count and is_next(column + 1, column):
                column.run_end = column[1].run_end
                if types[at + 1] is types[at]:
                    column.spelling_end = column[1].spelling_end

    cdef int append(self, size_t row, Buffer out) except -1 nogil:
        cdef size_t count = self.count, at = 0, run_end = 0, spellings = out.size + 1
        cdef const Column* columns = self.column(0)
        out.extend(1 + count)[0] = 0
        put_short(out.data + spellings, self.spellings.data, count)
        while at < count:
            if at == run_end:
                run_end = columns[at].run_end
                if run_end - at >= SHORTEST_RUN and self.append_run(at, run_end, row, out):
                    at = run_end
                    continue
            view = columns[at].view
            if columns[at].holds_truths:
                append_truth(view, row, out)
            elif out.data[spellings + at] == BARE:
                append_number(view, row, columns[at].mark, out)
            elif append_text(view, row, out) == BARE:
                out.data[spellings + at] = BARE
            at += 1

    cdef inline bint append_run(
        self, size_t first, size_t stop, size_t row, Buffer out
    ) except -1 nogil:
        """Append some columns at once, if every cell would be left as it is."""
        cdef CellView view = self.column(first).view
        cdef const uint32_t* bounds = view.bounds + row * view.stride
        cdef size_t count = stop - first, size = bounds[count] - bounds[0] - 1
        cdef const uint8_t* text = view.content + bounds[0]
        cdef uint8_t separator = view.content[bounds[1] - 1]
        if put_plain_cells(out.room(size + 1), text, size, separator) != count:
            return False
        cdef size_t at = 0
        while at < count:
            end, mark = self.column(first + at).spelling_end - first, self.column(first + at).mark
            if self.spellings.data[first + at] == BARE and not are_plain_numbers(
                view.content + bounds[at], bounds[end] - bounds[at] - 1, separator, mark
            ):
                return False
            at = end
        out.extend(size + 1)[size] = 0
        return True


cdef inline int append_number(
    CellView view, size_t row, DecimalMark mark, Buffer out
) except -1 nogil:
    """Keep a plain number as it is written, and make any other, such as `$1,200`, plain."""
    cdef Text text = trimmed_cell(view, row)
    cdef uint8_t* copy = out.room(text.size + NUMBER_ROOM)
    put_short(copy, text.start, text.size)[0] = 0
    if unlikely(number_size(copy) != text.size or mark == COMMA and memchr(copy, c".", text.size)):
        text.size = put_number(copy, view, row, mark)
    out.size += text.size + 1


cdef inline int append_truth(CellView view, size_t row, Buffer out) except -1 nogil:
    """Keep `True`, `0` and the like as JSON spells them, and leave anything else empty."""
    cdef float value
    if number_cell(view, row, POINT, &value) != FINITE or value not in (0, 1):
        return out.append(b"", 1)
    return out.append(b"true", 5) if value else out.append(b"false", 6)


cdef inline int append_text(CellView view, size_t row, Buffer out) except 0 nogil:
    """Return the cell's spelling."""
    cdef Text text = trimmed_cell(view, row)
    cdef uint8_t* copy = out.extend(text.size + 1)
    put_short(copy, text.start, text.size)[0] = 0
    cdef size_t at = up_to_next_cell(text.start, text.size)
    while unlikely(at < text.size):
        copy[at], at = c" ", find_byte(text.start, at + 1, text.size, 0)
    return BARE if is_bare(view, row) else QUOTED


cdef inline bint is_next(const Column* column, const Column* before) noexcept nogil:
    """Return whether the two can be in one run. Truth values never are, as they are respelled."""
    if column.holds_truths or before.holds_truths:
        return False
    return before.view.gap and column.view.bounds == before.view.bounds + 1


cdef inline size_t put_plain_cells(
    uint8_t* out, const uint8_t* text, size_t size, uint8_t separator
) noexcept nogil:
    """Copy a text with a NUL for each separator, and count its cells. Return 0 if there is a NUL
    or a BARE_MARK, or a blank at either end of a cell."""
    cdef uint64_t first_start = 1
    cdef size_t count = 1
    for window in range((size + 63) // 64):
        start, inside = text + 64 * window, first_bits(size - 64 * window)
        copy_replacing(out + 64 * window, start, separator, 0)
        ends = byte_bits(start, separator) & inside
        if blanks := bits_below(start, c" " + 1) & ~ends & inside:
            edges = ends << 1 | first_start | byte_bits(start + 1, separator)
            if blanks & (edges | byte_bits(start, 0)):
                return 0
        first_start, count = ends >> 63, count + count_ones(ends)
    cdef bint ends_in_blank = text[size - 1] <= c" " and text[size - 1] != separator
    return 0 if ends_in_blank or BARE_MARK in (separator, text[size]) else count


cdef inline bint are_plain_numbers(
    const uint8_t* text, size_t size, uint8_t separator, DecimalMark mark
) noexcept nogil:
    """Return whether each cell is empty, or a number as JSON writes one, with no exponent."""
    cdef const uint8_t* end = text + size
    while text <= end:  # each window begins with a cell, so nothing is carried between them
        ends = byte_bits(text, separator)
        if end - text < 64:
            ends = ends & first_bits(end - text + 1) | 1ull << end - text
        if not ends:
            return False
        digits = bits_below(text, c"9" + 1) & ~bits_below(text, c"0") & ~ends
        starts = ends << 1 | 1
        signs = byte_bits(text, c"-") & starts
        firsts = starts | signs << 1
        points = byte_bits(text, c".") & ~firsts if mark != COMMA else 0
        unusual = (
            ~(digits | ends | (signs | points) & digits >> 1)  # each needs a digit after it
            | byte_bits(text, c"0") & firsts & digits >> 1  # a leading zero
            | (points << 1) + digits & points  # a second point, which the carry reaches
        )
        taken = 64 - leading_zeros(ends)
        if unusual & first_bits(taken):
            return False
        text += taken
    return True


cdef uint32_t put_number(uint8_t* out, CellView view, size_t row, DecimalMark mark) noexcept nogil:
    """Write a cell's number, if any, as JSON would, and then a NUL. Return the size.

    It keeps the cell's own digits, since the float32 that is learned has only seven or so.
    """
    cdef Text text = trimmed_cell(view, row)
    cdef uint8_t[PLAIN_ROOM] plain
    cdef float value
    out[0] = 0
    if number_cell(view, row, mark, &value) != FINITE:
        return 0
    mark = own_mark(view, row, mark)
    if read_copy(text, mark == COMMA, &value) == FINITE:
        return put_as_json(out, text)
    cdef size_t size = put_undecorated(plain, text.start, text.size, mark)
    if size == 0:  # a truth value
        return snprintf(<char*>out, NUMBER_ROOM, b"%d", <int>value)
    plain[size] = 0
    if memchr(plain, c"e", size):  # a percentage
        return snprintf(<char*>out, NUMBER_ROOM, b"%.15g", read_double(plain, size))
    return put_as_json(out, Text(&plain[0], size))


cdef uint32_t put_as_json(uint8_t* out, Text number) noexcept nogil:
    """Leave out a plus and leading zeros, and give a decimal mark digits on both sides or none."""
    cdef size_t at = number.start[0] in b"+-", size = number.start[0] == c"-"
    out[0] = c"-"
    while at < number.size and number.start[at] == c"0":
        at += 1
    if at == number.size or not is_digit(number.start[at]):
        out[size], size = c"0", size + 1
    for at in range(at, number.size):
        if number.start[at] not in b".,":
            out[size], size = number.start[at], size + 1
        elif at + 1 < number.size and is_digit(number.start[at + 1]):
            out[size], size = c".", size + 1
    out[size] = 0
    return size
