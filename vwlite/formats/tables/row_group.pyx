"""A Parquet row group: its columns are gathered from Rows, and then encoded."""

from libc.math cimport fabs, isnan
from libc.stdint cimport SIZE_MAX, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdio cimport snprintf
from libc.string cimport memcmp, memcpy, memmove

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport count_ones, first_bits, load_u64, prefetch, take_lowest_bit
from vwlite.core.cell_view cimport Text
from vwlite.core.wide_lanes cimport HAS_VECTORS, LANES, load_words, splat_word, transpose_lines
from vwlite.formats.tables.dictionary cimport Dictionary
from vwlite.formats.tables.rows cimport EMPTY, Cell, Rows
from vwlite.formats.tables.string_keys cimport LONG, key_of, put_strings, store_short_keys
from vwlite.readers.tables.vector_cells cimport CellLanes, read_double_cells
from vwlite.readers.tokens.numbers cimport read_double, take_digits, value_of_digits
from vwlite.readers.tokens.vocabulary cimport Vocabulary

from vwlite.core.errors import DataError


cdef enum:
    BLOCK_ROWS = 64  # each has a bit in a word, and they fill whole vectors
    MOST_PLAIN_GROUPS = 64  # after a dictionary that did not pay
    WHOLE_ROOM = 312  # for the greatest double's digits, with a sign and a NUL


cdef class ColumnChunk:
    """Gathers the cells of one column."""

    def __init__(self, str name, PhysicalType kind):
        self.name, self.kind = name, kind
        self.plain_groups = 0 if kind in (INT64, DOUBLE, BYTE_ARRAY) else SIZE_MAX
        self.encoded_name = Buffer(name.encode(errors="replace"))
        self.present, self.values = Buffer(), Buffer()
        self.indices, self.long_texts = Buffer(), Vocabulary()

    cdef void clear(self) noexcept nogil:
        self.present.size = self.values.size = self.indices.size = 0
        self.row_count = self.value_count = self.long_size = 0
        self.long_texts.clear()

    cdef int encode(self, Dictionary dictionary, Buffer scratch) except -1 nogil:
        """Use a dictionary unless under a quarter of the values repeat, or over half are new long
        texts. So many of those are slow to look up, as they miss the cache."""
        cdef size_t count = self.value_count
        if self.plain_groups:
            self.plain_groups -= 1
        elif count:
            distinct = dictionary.build(self.values)
            if 4 * distinct <= 3 * count and self.long_texts.count() <= count // 2:
                dictionary.put_indices(self.indices)
                self.values.size, self.value_count = 0, distinct
                self.values.append(dictionary.entries.data, dictionary.entries.size)
            else:  # a column that was mostly empty cost little to try, so is soon tried again
                self.plain_groups = MOST_PLAIN_GROUPS * count // self.row_count
        if self.kind == BYTE_ARRAY:
            scratch.append(self.values.data, self.values.size)
            scratch.size = self.values.size = 0
            out = self.values.room(self.value_count * (sizeof(uint32_t) + 8) + self.long_size)
            end = put_strings(out, <uint64_t*>scratch.data, self.value_count, self.long_texts)
            self.values.size = end - out

    cdef int add_cells(self, Rows rows, size_t place, size_t first, size_t count) except -1 nogil:
        """Add a column that has its own cell in each of up to BLOCK_ROWS rows."""
        cdef uint64_t present = 0, truths = 0
        cdef uint64_t* out = <uint64_t*>self.values.room(count * sizeof(uint64_t))
        cdef const Cell* cells = rows.cell(first, place)
        cdef size_t stride = rows.cell_count, found = 0
        cdef PhysicalType kind = self.kind
        for row in range(count):
            cell = cells + row * stride
            prefetch(cell + BLOCK_ROWS * stride)  # the next block: another core wrote it
            if cell.kind == EMPTY:
                continue
            text = Text(rows.text_of(cell), cell.size)
            if kind == INT64:
                out[found] = whole_of(text.start, text.size)
            elif kind == BOOLEAN:
                truths |= <uint64_t>(text.start[0] == c"t") << found
            else:
                out[found] = self.value_of(text)
            present, found = present | 1ull << row, found + 1
        if kind == BOOLEAN:
            append_bits(self.values, self.value_count, truths, found)
        else:
            self.values.size += found * sizeof(uint64_t)
        return self.add_present(present, count)

    cdef int add_floats(self, Rows rows, size_t place, size_t first, size_t count) except -1 nogil:
        cdef uint64_t present = 0
        cdef float* out = <float*>self.values.room(count * sizeof(float))
        cdef size_t found = 0
        for row in range(count):
            number = rows.number(first + row, place)
            if not isnan(number):
                out[found], found = number, found + 1
                present |= 1ull << row
        self.values.size += found * sizeof(float)
        return self.add_present(present, count)

    cdef int add_kept(self, Rows rows, const uint32_t* starts, size_t count) except -1 nogil:
        """Add a column's kept cells, as `find_starts` lists them."""
        cdef const uint32_t* nexts = starts + BLOCK_ROWS
        if self.kind == BOOLEAN:
            return self.add_truths(rows.kept.data, starts, count)
        cdef CellLanes cells
        cells.text, cells.vectors = rows.kept.data, (count + LANES - 1) // LANES
        for at in range(cells.vectors):
            cells.starts[at] = load_words(starts + at * LANES)
            cells.ends[at] = load_words(nexts + at * LANES) - splat_word(1)
        cdef uint64_t* out = <uint64_t*>self.values.room(BLOCK_ROWS * sizeof(uint64_t))
        for line in range(BLOCK_ROWS // 8):  # the next block's, which have left the cache
            prefetch(out + BLOCK_ROWS + 8 * line)
        cdef uint64_t present = first_bits(count), unread = present
        if HAS_VECTORS and self.kind == BYTE_ARRAY:
            unread &= store_short_keys(&cells, out)
        elif HAS_VECTORS:
            unread &= read_double_cells(&cells, <double*>out)
        while unread:
            row = take_lowest_bit(&unread)
            text = Text(cells.text + starts[row], nexts[row] - starts[row] - 1)
            if text.size == 0:
                present ^= 1ull << row
            else:
                value = self.value_of(text)
                memcpy(out + row, &value, sizeof(value))
        self.values.size += keep_rows(out, present) * sizeof(uint64_t)
        return self.add_present(present, count)

    cdef int add_truths(
        self, const uint8_t* text, const uint32_t* starts, size_t count
    ) except -1 nogil:
        cdef uint64_t present = 0, truths = 0
        for row in range(count):
            if starts[BLOCK_ROWS + row] - starts[row] > 1:
                truths |= <uint64_t>(text[starts[row]] == c"t") << count_ones(present)
                present |= 1ull << row
        append_bits(self.values, self.value_count, truths, count_ones(present))
        return self.add_present(present, count)

    cdef inline uint64_t value_of(self, Text text) except? 1 nogil:
        """Return a string's key, or a double's bits."""
        if self.kind != BYTE_ARRAY:
            number = self.double_of(text)
            return load_u64(&number)
        cdef uint64_t key = key_of(text, self.long_texts, self.plain_groups == 0)
        self.long_size += sizeof(uint32_t) + text.size if key & LONG else 0
        return key

    cdef inline double double_of(self, Text text) except? -1 nogil:
        """Refuse to round a whole number, since a rounded id would join the wrong row or none."""
        cdef double value = read_double(text.start, text.size)
        if fabs(value) >= 1ull << 53 and is_rounded_whole(text, value):
            with gil:
                raise DataError(
                    f"the column {self.name} is read as numbers, and a Parquet double would round "
                    f"its {text.start[:text.size].decode()}; write .csv or .jsonl, or --drop the "
                    "column, which keeps it as text"
                )
        return value

    cdef inline int add_present(self, uint64_t present, size_t count) except -1 nogil:
        append_bits(self.present, self.row_count, present, count)
        self.row_count += count
        self.value_count += count_ones(present)


cdef class RowGroup:
    """It holds all the columns, since giving up the GIL for each one would cost more."""

    def __init__(self, chunks):
        self.chunks, self.borrowed, self.scratch = tuple(chunks), Buffer(), Buffer()
        for chunk in self.chunks:
            (<void**>self.borrowed.extend(sizeof(void*)))[0] = <void*><ColumnChunk?>chunk

    def size(self):
        """Return the bytes that have been gathered."""
        cdef ColumnChunk chunk
        cdef size_t size = 0
        for chunk in self.chunks:
            size += chunk.present.size + chunk.values.size + chunk.long_size
        return size

    def add(self, Rows rows not None):
        """Add each column of some rows to its chunk, in blocks so that the cells stay cached."""
        cdef size_t width = len(self.chunks), kept = rows.joined_count
        if width != <size_t>len(rows.headings):
            raise ValueError("the rows have other columns")
        with nogil:
            for block in range((rows.count + BLOCK_ROWS - 1) // BLOCK_ROWS):
                first = block * BLOCK_ROWS
                count = min(rows.count - first, <size_t>BLOCK_ROWS)
                starts = find_starts(rows, first, count, self.scratch) if kept else NULL
                for at in range(kept):
                    (<ColumnChunk>self.chunk(at)).add_kept(rows, starts + at * BLOCK_ROWS, count)
                for at in range(kept, width):
                    place = rows.column(at).place
                    if rows.column(at).is_float:
                        (<ColumnChunk>self.chunk(at)).add_floats(rows, place, first, count)
                    else:
                        place -= kept - 1 if kept else 0  # since they share one cell
                        (<ColumnChunk>self.chunk(at)).add_cells(rows, place, first, count)
        self.row_count += rows.count


cdef inline const uint32_t* find_starts(
    Rows rows, size_t first, size_t count, Buffer scratch
) except NULL nogil:
    """List where the kept cells of some rows start, with BLOCK_ROWS places for each column and for
    one more. The last row is repeated to fill a vector."""
    cdef size_t width = rows.joined_count + 1, size = (width + 3) * BLOCK_ROWS
    starts = <uint32_t*>scratch.room((size + LANES * width + 64) * sizeof(uint32_t))
    cdef uint32_t* bounds = starts + size
    for vector in range((count + LANES - 1) // LANES):
        for lane in range(<size_t>LANES):
            rows.find_kept(first + min(vector * LANES + lane, count - 1), bounds + lane * width)
        transpose_lines(bounds, width, width, starts + vector * LANES, BLOCK_ROWS)
    return starts


cdef inline int append_bits(Buffer out, size_t held, uint64_t bits, size_t count) except -1 nogil:
    """Add some bits to those that a buffer holds."""
    out.room(2 * sizeof(bits))
    cdef uint64_t* last = <uint64_t*>out.data + held // 64
    last[0] = bits << held % 64 | (last[0] if held % 64 else 0)
    last[1] = bits >> 1 >> 63 - held % 64  # C has no shift by 64
    out.size = (held + count + 7) // 8


cdef inline size_t keep_rows(uint64_t* values, uint64_t rows) noexcept nogil:
    """Close up the values of some rows, and count them."""
    cdef size_t count = count_ones(rows)
    if rows & rows + 1:  # there is a gap
        for at in range(count):
            memmove(values + at, values + take_lowest_bit(&rows), sizeof(uint64_t))
    return count


cdef inline int64_t whole_of(const uint8_t* text, size_t size) noexcept nogil:
    cdef uint64_t digits = 0
    if size <= 8 and text[0] != c"-":
        return value_of_digits(load_u64(text), size)
    take_digits(text + (text[0] == c"-"), &digits)
    return -digits if text[0] == c"-" else digits


cdef bint is_rounded_whole(Text text, double value) noexcept nogil:
    cdef char[WHOLE_ROOM] exact
    for at in range(text.size):
        if text.start[at] in b".eE":
            return False
    cdef size_t size = snprintf(exact, WHOLE_ROOM, b"%.0f", value)
    return size != text.size or memcmp(exact, text.start, size) != 0
