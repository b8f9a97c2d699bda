"""Splitting sound rows of CSV into cells. With nothing to unquote, they are read where they lie."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memchr, memset

from vwlite.core.buffer cimport SLACK, Buffer
from vwlite.core.bytes cimport count_ones, load_u64, trailing_zeros
from vwlite.readers.tables.cells cimport Cells, CellView


def split_rows(
    Buffer text not None, uint8_t separator, bint quotes, size_t width, size_t rows, positions
):
    """Return some columns of the first rows of text that `Records` has been over."""
    cdef Buffer content = text, bounds = Buffer()
    cdef uint32_t* starts = <uint32_t*>bounds.room((rows * (width + 1) + 72) * sizeof(uint32_t))
    cdef Cells cells
    cdef bint is_plain
    memset(text.room(0), 0, SLACK)
    with nogil:
        is_plain = not memchr(text.data, c'"', text.size) and not memchr(text.data, 0xc2, text.size)
    if not is_plain:
        content = Buffer()
        content.room(text.size)
    with nogil:
        if is_plain:
            find_cells(text.data, separator, width, rows, starts)
        else:
            content.size = copy_cells(text.data, separator, quotes, rows, content.data, starts)
            memset(content.data + content.size, 0, SLACK)
    columns = {}
    for position in positions:
        columns[position] = cells = Cells.__new__(Cells)
        cells.count, cells.content, cells.bounds = rows, content, bounds
        cells.view = CellView(content.data, starts + <size_t>position, width + 1, is_plain)
    return columns


cdef size_t copy_cells(
    const uint8_t* at, uint8_t separator, bint quotes, size_t rows, uint8_t* out, uint32_t* starts
) noexcept nogil:
    """Copy the cells end to end, unquoted and with plain spaces for no-break ones, and return
    their size. `starts` gets where each row's cells start, and where its last one ends."""
    cdef uint32_t size = 0
    cdef bint quoted, has_more
    for _ in range(rows):
        while at[0] == c"\n":
            at += 1
        has_more = True
        while has_more:
            starts[0] = size
            starts += 1
            quoted = quotes and at[0] == c'"'
            at += quoted
            while quoted or (at[0] != separator and at[0] != c"\n"):
                if quoted and at[0] == c'"':
                    at += 1
                    if at[0] != c'"':
                        quoted = False
                        continue
                if at[0] == 0xc2 and at[1] == 0xa0:
                    out[size] = c" "
                    at += 2
                else:
                    out[size] = at[0]
                    at += 1
                size += 1
            has_more = at[0] == separator
            at += 1
        starts[0] = size
        starts += 1
    return size


cdef void find_cells(
    const uint8_t* text, uint8_t separator, size_t width, size_t rows, uint32_t* starts
) noexcept nogil:
    """Where each row's cells start, and where its next line does. Up to 72 more are written."""
    cdef uint32_t at = 0
    cdef uint32_t* out
    cdef uint32_t* end
    cdef uint64_t bits
    cdef int step
    for _ in range(rows):
        while text[at] == c"\n":
            at += 1
        starts[0], end = at, starts + 1
        while end <= starts + width:
            bits = cell_ends(text + at, separator)
            out, end = end, end + count_ones(bits)
            while out < end:  # in twelves, most of a loop's unpredictable exits are avoided
                for step in range(12):
                    out[step] = at + 1 + trailing_zeros(bits)
                    bits &= bits - 1
                out += 12
            at += 64
        at = starts[width]
        starts += width + 1


cdef inline uint64_t cell_ends(const uint8_t* text, uint8_t separator) noexcept nogil:
    """One bit for each of 64 bytes."""
    cdef uint8_t[64] found
    cdef uint64_t bits = 0
    cdef int at
    for at in range(64):
        found[at] = (text[at] == separator) | (text[at] == c"\n")
    for at in range(8):  # the multiplication gathers the low bits of eight bytes into the top one
        bits |= load_u64(found + 8 * at) * 0x0102040810204080ull >> 56 << 8 * at
    return bits
