"""Some rows of a table that is on its way out, in no format yet."""

import json

from libc.math cimport NAN
from libc.stdint cimport int64_t


cdef class Rows:
    def __init__(self, tuple headings not None):
        if not headings:
            raise ValueError("a table needs a column")
        self.headings, self.width = headings, len(headings)
        self.cells, self.text = Buffer(), Buffer()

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

    def floats(self, size_t column):
        """Return a column in Arrow's two buffers for float32. An empty cell also holds NaN."""
        cdef Buffer filled = Buffer(self.count() // 8 + 1)
        cdef Buffer numbers = Buffer(self.count() * sizeof(float))
        for row in range(self.count() if column < self.width else 0):
            cell = self.cell(row, column)
            filled.data[row // 8] |= (cell.kind == FLOAT) << row % 8
            (<float*>numbers.data)[row] = cell.number if cell.kind == FLOAT else NAN
        return filled, numbers

    def texts(self, size_t column):
        """Return a column in the three buffers of Arrow's large strings."""
        cdef Buffer filled = Buffer(self.count() // 8 + 1), text = Buffer()
        cdef Buffer offsets = Buffer((self.count() + 1) * sizeof(int64_t))
        with nogil:
            for row in range(self.count() if column < self.width else 0):
                cell = self.cell(row, column)
                filled.data[row // 8] |= (cell.size > 0) << row % 8
                text.append(self.text.data + cell.start, cell.size)
                (<int64_t*>offsets.data)[row + 1] = text.size
        return filled, offsets, text

    def records(self):
        """Return a dict for each row."""
        names = [heading.name for heading in self.headings]
        columns = [self.values(column) for column in range(self.width)]
        return [dict(zip(names, row)) for row in zip(*columns)]

    def values(self, size_t column):
        """Return a column as Python values."""
        cdef list values = []
        for row in range(self.count() if column < self.width else 0):
            cell = self.cell(row, column)
            if cell.kind < TEXT:
                values.append(cell.number if cell.kind == FLOAT else None)
            else:
                text = (self.text.data + cell.start)[:cell.size].decode(errors="replace")
                values.append(text if cell.kind == TEXT else bare_value(text))
        return values


cdef bare_value(str text):
    return int(text) if text.isdigit() else float(text) if "inf" in text[:4] else json.loads(text)
