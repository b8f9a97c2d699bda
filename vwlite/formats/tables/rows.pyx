"""Some rows of a table that is on its way out, in no format yet."""

import json

from libc.math cimport NAN
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from vwlite.core.bit_lists cimport list_bits
from vwlite.core.bytes cimport count_ones, first_bits, prefetch
from vwlite.core.kept_cells cimport BARE, Kept, kept_after_tag
from vwlite.core.text_lanes cimport byte_bits


cdef class Rows:
    def __init__(self, tuple headings not None):
        if not headings:
            raise ValueError("a table needs a column")
        self.headings, self.width = headings, len(headings)
        self.cells = Buffer()
        self.text = self.kept = Buffer()

    @staticmethod
    def header(tuple headings not None):
        """Return a row of the columns' names."""
        cdef Rows rows = Rows(headings)
        for heading in headings:
            name = Buffer(heading.name.encode(errors="replace"))
            rows.add_text(name.data, name.size, TEXT)
        return rows

    def __len__(self):
        return self.count()

    cdef int join_kept(self, size_t count, Buffer tags) except -1:
        """Take one JOINED cell for the first columns of each row, which CSV writes at once."""
        self.joined_count, self.width = count, self.width - count + 1
        self.kept = tags if tags.size > count else Buffer(count)  # where empty cells may point

    cdef int split(self) except -1:
        """Give each column its own cell. The text stays where it is."""
        if not self.joined_count:
            return 0
        cdef Buffer cells = Buffer(), scratch = Buffer()
        cdef size_t width = len(self.headings)
        with nogil:
            for row in range(self.count()):
                cells.append(self.split_row(row, scratch), width * sizeof(Cell))
        self.cells, self.width, self.joined_count = cells, width, 0

    cdef const Cell* split_row(self, size_t row, Buffer out) except NULL nogil:
        """Return a row with a cell for each column. It may lie in the spare room of `out`."""
        if not self.joined_count:
            return self.cell(row, 0)
        cdef size_t own = self.width - 1, count = self.joined_count
        cells = <Cell*>out.room((count + own) * sizeof(Cell) + (count + 64) * sizeof(uint32_t))
        bounds = <uint32_t*>(cells + count + own)
        spellings = self.find_kept(row, bounds)
        for at in range(count):
            kind = BARE_TEXT if spellings[at] == BARE else TEXT
            size = bounds[at + 1] - bounds[at] - 1
            cells[at] = Cell(kind if size else EMPTY, True, 0, bounds[at], size)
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
        self.split()
        cdef Buffer filled = Buffer(self.count() // 8 + 1)
        cdef Buffer numbers = Buffer(self.count() * sizeof(float))
        for row in range(self.count() if column < self.width else 0):
            cell = self.cell(row, column)
            filled.data[row // 8] |= (cell.kind == FLOAT) << row % 8
            (<float*>numbers.data)[row] = cell.number if cell.kind == FLOAT else NAN
        return filled, numbers

    def texts(self, size_t column):
        """Return a column in the three buffers of Arrow's large strings."""
        self.split()
        cdef Buffer filled = Buffer(self.count() // 8 + 1), text = Buffer()
        cdef Buffer offsets = Buffer((self.count() + 1) * sizeof(int64_t))
        with nogil:
            for row in range(self.count() if column < self.width else 0):
                cell = self.cell(row, column)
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
        self.split()
        cdef list values = []
        for row in range(self.count() if column < self.width else 0):
            cell = self.cell(row, column)
            if cell.kind < TEXT:
                values.append(cell.number if cell.kind == FLOAT else None)
            else:
                text = self.text_of(cell)[:cell.size].decode(errors="replace")
                values.append(text if cell.kind == TEXT else bare_value(text))
        return values


cdef bare_value(str text):
    return int(text) if text.isdigit() else float(text) if "inf" in text[:4] else json.loads(text)
