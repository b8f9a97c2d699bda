"""Some rows of a table that is on its way out, in no format yet."""

import json

from libc.math cimport isnan
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from vwlite.core.bit_lists cimport list_bits
from vwlite.core.bytes cimport count_ones, first_bits, prefetch
from vwlite.core.kept_cells cimport BARE, Kept, kept_after_tag
from vwlite.core.wide_lanes cimport byte_bits

from vwlite.formats.tables.heading import FLOATS, Heading


cdef class Rows:
    def __init__(self, tuple headings not None):
        if not headings:
            raise ValueError("a table needs a column")
        self.headings, self.columns = headings, Buffer()
        self.numbers, self.cells = Buffer(), Buffer()
        self.text = self.kept = self.names = Buffer()
        for heading in headings:
            column = <Column*>self.columns.extend(sizeof(Column))
            column.is_float = heading.type is FLOATS
            column.place = self.float_count if column.is_float else self.cell_count
            self.float_count += column.is_float
            self.cell_count += not column.is_float

    @staticmethod
    def header(tuple headings not None):
        """Return a row of the columns' names."""
        cdef Rows rows = Rows((Heading("name"),) * len(headings))
        for heading in headings:
            name = Buffer(heading.name.encode(errors="replace"))
            rows.add_text(name.data, name.size, TEXT)
        rows.end_row()
        return rows

    def __len__(self):
        return self.count

    cdef int join_kept(self, size_t count, Buffer tags) except -1:
        """Take one JOINED cell for the first columns of each row, which CSV writes at once."""
        self.joined_count, self.cell_count = count, self.cell_count - count + 1
        self.kept = tags if tags.size > count else Buffer(count)  # where empty cells may point

    cdef int split(self) except -1:
        """Give each column its own cell. The text stays where it is."""
        if not self.joined_count:
            return 0
        cdef Buffer cells = Buffer(), scratch = Buffer()
        cdef size_t width = len(self.headings) - self.float_count
        with nogil:
            for row in range(self.count):
                cells.append(self.split_row(row, scratch), width * sizeof(Cell))
        self.cells, self.cell_count, self.joined_count = cells, width, 0

    cdef const Cell* split_row(self, size_t row, Buffer out) except? NULL nogil:
        """Return a row's cells, none of them JOINED. They may lie in the spare room of `out`."""
        if not self.joined_count:
            return self.cell(row, 0)
        cdef size_t own = self.cell_count - 1, count = self.joined_count
        cells = <Cell*>out.room((count + own) * sizeof(Cell) + (count + 64) * sizeof(uint32_t))
        bounds = <uint32_t*>(cells + count + own)
        spellings = self.find_kept(row, bounds)
        for at in range(count):
            kind = BARE_TEXT if spellings[at] == BARE else TEXT
            size = bounds[at + 1] - bounds[at] - 1
            cells[at] = Cell(kind if size else EMPTY, KEPT, bounds[at], size)
        memcpy(cells + count, self.cell(row, 1), own * sizeof(Cell))
        return cells

    cdef const uint8_t* find_kept(self, size_t row, uint32_t* bounds) noexcept nogil:
        """List where each of a row's kept cells starts, and where one more would. The list needs
        64 spare places. Return the cells' spellings."""
        cdef size_t at = 0, found = 0, count = self.joined_count
        cdef const Cell* joined = self.cell(row, 0)
        cdef Kept kept = kept_after_tag(self.text_of(joined), joined.size, count)
        cdef uint32_t start = kept.text - self.kept.data
        cdef int most = 0
        while at < kept.size and found < count:
            prefetch(kept.text + at + 2048)  # of later rows, which another core wrote
            bits = byte_bits(kept.text + at, 0) & first_bits(kept.size - at)
            most = max(most, count_ones(bits))
            list_bits(bounds + 1 + found, bits, start + at + 1, most)
            found, at = found + count_ones(bits), at + 64
        if found >= count:
            bounds[0] = start
            return kept.spellings
        for column in range(count + 1):  # a line that never became cells has empty ones
            bounds[column] = column
        return self.kept.data

    def floats(self, size_t column):
        """Return a column in Arrow's two buffers for float32. An empty cell also holds NaN."""
        cdef size_t place = self.place_of(column, True)
        cdef Buffer filled = Buffer(self.count // 8 + 1)
        cdef Buffer numbers = Buffer(self.count * sizeof(float))
        for row in range(self.count):
            number = (<float*>numbers.data)[row] = self.number(row, place)
            filled.data[row // 8] |= (not isnan(number)) << row % 8
        return filled, numbers

    def texts(self, size_t column):
        """Return a column in the three buffers of Arrow's large strings."""
        cdef size_t place = self.place_of(column, False)
        self.split()
        cdef Buffer filled = Buffer(self.count // 8 + 1), text = Buffer()
        cdef Buffer offsets = Buffer((self.count + 1) * sizeof(int64_t))
        with nogil:
            for row in range(self.count):
                cell = self.cell(row, place)
                filled.data[row // 8] |= (cell.size > 0) << row % 8
                text.append(self.text_of(cell), cell.size)
                (<int64_t*>offsets.data)[row + 1] = text.size
        return filled, offsets, text

    def records(self):
        """Return a dict for each row."""
        names = [heading.name for heading in self.headings]
        columns = [self.values(column) for column in range(len(names))]
        return [dict(zip(names, row)) for row in zip(*columns)]

    def values(self, size_t column):
        """Return a column as Python values."""
        cdef bint is_float = self.headings[column].type is FLOATS  # which also checks the index
        cdef size_t place = self.column(column).place
        if is_float:
            return [float_value(self.number(row, place)) for row in range(self.count)]
        self.split()
        return [cell_value(self, self.cell(row, place)) for row in range(self.count)]

    cdef Py_ssize_t place_of(self, size_t column, bint is_float) except -1:
        if (self.headings[column].type is FLOATS) != is_float:
            raise TypeError(f"the column {self.headings[column].name} has another type")
        return self.column(column).place


cdef float_value(float number):
    return None if isnan(number) else number


cdef cell_value(Rows rows, const Cell* cell):
    if cell.kind == EMPTY:
        return None
    cdef str text = rows.text_of(cell)[:cell.size].decode(errors="replace")
    if cell.kind == TEXT:
        return text
    return int(text) if text.isdigit() else float(text) if "inf" in text[:4] else json.loads(text)
