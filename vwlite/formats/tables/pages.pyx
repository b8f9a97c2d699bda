"""The layout of a Parquet file: each row group's pages, and the footer that lists them.

Fields are numbered as in parquet.thrift.
"""

from libc.stdint cimport uint32_t
from libc.string cimport memcpy

from vwlite.core.buffer cimport Buffer
from vwlite.formats.tables.dictionary cimport Dictionary
from vwlite.formats.tables.row_group cimport ColumnChunk, PhysicalType, RowGroup
from vwlite.formats.tables.thrift cimport I32, NO_FIELD, STRING, STRUCT, Thrift


cdef enum Encoding:
    PLAIN = 0
    RLE = 3
    RLE_DICTIONARY = 8

cdef enum PageType:
    DATA_PAGE = 0
    DICTIONARY_PAGE = 2

cdef enum:
    VERSION = 1
    OPTIONAL = 1
    UTF8 = 0
    UNCOMPRESSED = 0

MAGIC = b"PAR1"


cdef class PageWriter:
    """After a failure, the footer still lists the groups that were written whole."""

    cdef object output
    cdef RowGroup group
    cdef Dictionary dictionary
    cdef Buffer scratch
    cdef Thrift pages  # of a whole group, since one large write is quicker than many
    cdef Thrift levels  # of a page: which rows have a value
    cdef Thrift entry  # what the footer will say of the group at hand
    cdef Buffer entries  # likewise, of those that have been written
    cdef size_t offset, rows  # of the group at hand
    cdef size_t written_groups, written_rows

    def __init__(self, output, RowGroup group not None):
        self.output, self.group = output, group
        self.dictionary, self.scratch = Dictionary(), Buffer()
        self.pages, self.levels, self.entry, self.entries = Thrift(), Thrift(), Thrift(), Buffer()
        output.write(MAGIC)

    def write_group(self):
        """Write any rows that the group has, and empty it."""
        cdef size_t width = len(self.group.chunks)
        self.offset, self.rows, self.group.row_count = self.output.size, self.group.row_count, 0
        if self.rows == 0:
            return
        with nogil:
            self.pages.size = self.entry.size = 0
            self.entry.open_struct(NO_FIELD)
            self.entry.start_list(1, STRUCT, width)
            for column in range(width):
                self.add_chunk(<ColumnChunk>self.group.chunk(column))
            self.entry.add_i64(2, self.pages.size)
            self.entry.add_i64(3, self.rows)
            self.entry.close_struct()
        self.output.write(self.pages)
        self.entries.add(self.entry)
        self.written_groups += 1
        self.written_rows += self.rows

    cdef int add_chunk(self, ColumnChunk chunk) except -1 nogil:
        """Add a column's data page, after any dictionary, and clear the chunk."""
        cdef size_t start = self.pages.size, data_start = start
        self.encode_levels(chunk)
        chunk.encode(self.dictionary, self.scratch)
        if chunk.indices.size:
            self.open_header(DICTIONARY_PAGE, chunk.values.size, chunk.value_count, PLAIN)
            self.close_header(chunk.values)
            data_start = self.pages.size
            self.add_data_page(RLE_DICTIONARY, chunk.indices)
        else:
            self.add_data_page(PLAIN, chunk.values)
        self.list_chunk(chunk, start, data_start)
        chunk.clear()

    cdef int encode_levels(self, ColumnChunk chunk) except -1 nogil:
        self.levels.size = 0
        self.levels.extend(sizeof(uint32_t))
        if chunk.value_count == chunk.row_count:
            self.levels.add_varint(self.rows << 1)  # one run of a repeated level
            self.levels.extend(1)[0] = 1
        else:
            self.levels.add_varint(chunk.present.size << 1 | 1)  # one bit-packed run
            self.levels.append(chunk.present.data, chunk.present.size)
        cdef uint32_t size = self.levels.size - sizeof(uint32_t)
        memcpy(self.levels.data, &size, sizeof(size))

    cdef int add_data_page(self, Encoding encoding, Buffer values) except -1 nogil:
        self.open_header(DATA_PAGE, self.levels.size + values.size, self.rows, encoding)
        self.pages.add_i32(3, RLE)
        self.pages.add_i32(4, RLE)
        self.close_header(self.levels)
        return self.pages.append(values.data, values.size)

    cdef int open_header(
        self, PageType type, size_t size, size_t count, Encoding encoding
    ) except -1 nogil:
        self.pages.open_struct(NO_FIELD)
        self.pages.add_i32(1, type)
        self.pages.add_i32(2, size)
        self.pages.add_i32(3, size)
        self.pages.open_struct(5 if type == DATA_PAGE else 7)
        self.pages.add_i32(1, count)
        return self.pages.add_i32(2, encoding)

    cdef int close_header(self, Buffer content) except -1 nogil:
        self.pages.close_struct()
        self.pages.close_struct()
        return self.pages.append(content.data, content.size)

    cdef int list_chunk(self, ColumnChunk chunk, size_t start, size_t data_start) except -1 nogil:
        cdef bint has_dictionary = data_start > start
        self.entry.open_struct(NO_FIELD)
        self.entry.add_i64(2, self.offset + start)
        self.entry.open_struct(3)
        self.entry.add_i32(1, chunk.kind)
        self.entry.start_list(2, I32, 2 + has_dictionary)
        if has_dictionary:
            self.entry.add_i32(NO_FIELD, RLE_DICTIONARY)
        self.entry.add_i32(NO_FIELD, PLAIN)
        self.entry.add_i32(NO_FIELD, RLE)
        self.entry.start_list(3, STRING, 1)
        self.entry.add_string(NO_FIELD, chunk.encoded_name)
        self.entry.add_i32(4, UNCOMPRESSED)
        self.entry.add_i64(5, self.rows)
        self.entry.add_i64(6, self.pages.size - start)
        self.entry.add_i64(7, self.pages.size - start)
        self.entry.add_i64(9, self.offset + data_start)
        if has_dictionary:
            self.entry.add_i64(11, self.offset + start)
        self.entry.close_struct()
        return self.entry.close_struct()

    def write_footer(self):
        cdef Thrift out = Thrift()
        out.open_struct(NO_FIELD)
        out.add_i32(1, VERSION)
        add_schema(out, self.group.chunks)
        out.add_i64(3, self.written_rows)
        out.start_list(4, STRUCT, self.written_groups)
        out.add(self.entries)
        out.add_string(6, Buffer(b"vwlite"))
        out.close_struct()
        out.add(len(out).to_bytes(4, "little") + MAGIC)
        self.output.write(out)


cdef int add_schema(Thrift out, tuple chunks) except -1:
    cdef ColumnChunk chunk
    out.start_list(2, STRUCT, 1 + len(chunks))
    out.open_struct(NO_FIELD)
    out.add_string(4, Buffer(b"schema"))
    out.add_i32(5, len(chunks))
    out.close_struct()
    for chunk in chunks:
        out.open_struct(NO_FIELD)
        out.add_i32(1, chunk.kind)
        out.add_i32(3, OPTIONAL)
        out.add_string(4, chunk.encoded_name)
        if chunk.kind == PhysicalType.BYTE_ARRAY:
            out.add_i32(6, UTF8)
        out.close_struct()
