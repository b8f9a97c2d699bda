"""Batches from arrays in memory: the rows of a matrix, and labels that come apart from them."""

cimport cython
from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from libc.float cimport FLT_MAX
from libc.math cimport fabsf, isfinite, isnan
from libc.stdint cimport int64_t, uint32_t
from libc.string cimport strlen

from vwlite.core.batch cimport BAD, DEFAULT_GROUP, DESCRIBED, LABELLED, Batch, Row


cdef const char* TOO_LARGE = b"the number is infinite or beyond float32 (3.4e38)"


@cython.final
cdef class View:
    cdef Py_buffer held

    def __cinit__(self, array):
        PyObject_GetBuffer(array, &self.held, PyBUF_SIMPLE)

    def __dealloc__(self):
        PyBuffer_Release(&self.held)


def matrix_batch(offsets, indices, values, uint32_t seed):
    """Return a batch of CSR rows (int64, int32, and float32 or float64), each as if it were a
    libsvm line."""
    cdef View ends = View(offsets), columns = View(indices), numbers = View(values)
    cdef const int64_t* bounds = <int64_t*>ends.held.buf
    cdef Py_ssize_t index, rows = ends.held.len // 8 - 1, count = columns.held.len // 4
    cdef Batch batch = Batch()
    cdef bint is_double = numbers.held.len == 8 * count
    cdef bint fits = rows >= 0 and (is_double or numbers.held.len == 4 * count)
    cdef const uint32_t* row_indices
    cdef size_t size
    for index in range(rows):
        fits &= 0 <= bounds[index] <= bounds[index + 1] <= count
    if not fits:
        raise ValueError("the sparse matrix's offsets do not fit its values")
    batch.line_count = rows
    with nogil:
        batch.hashes.room((count + rows) * sizeof(uint32_t))  # with the constants
        batch.values.room((count + rows) * sizeof(float))
        for index in range(rows):
            row_indices = <uint32_t*>columns.held.buf + bounds[index]
            size = bounds[index + 1] - bounds[index]
            if is_double:
                add_row(batch, row_indices, <double*>numbers.held.buf + bounds[index], size, seed)
            else:
                add_row(batch, row_indices, <float*>numbers.held.buf + bounds[index], size, seed)
    return batch


cdef inline int add_row(
    Batch batch, const uint32_t* indices, const cython.floating* given, size_t count, uint32_t seed
) except -1 nogil:
    cdef Row* row = batch.open_row(batch.size() + 1)
    cdef uint32_t* hashes = <uint32_t*>batch.hashes.room(count * sizeof(uint32_t))
    cdef float* values = <float*>batch.values.room(count * sizeof(float))
    cdef size_t at, kept
    cdef int is_plain = True
    for at in range(count):  # with no branch, so that it is vectorised
        hashes[at], values[at] = indices[at] + seed, given[at]
        is_plain &= <int>(fabsf(values[at]) > 0) & <int>(fabsf(values[at]) <= FLT_MAX)
    kept = count if is_plain else 0
    for at in range(kept, count):
        if isfinite(values[at]):
            hashes[kept], values[kept] = hashes[at], values[at]
            kept += values[kept] != 0
        elif isnan(values[at]):
            batch.missing_values += 1
        else:
            return batch.reject(DESCRIBED, indices[at] + 1, TOO_LARGE, strlen(TOO_LARGE))
    batch.hashes.size += kept * sizeof(uint32_t)
    batch.values.size += kept * sizeof(float)
    batch.add_span(seed, DEFAULT_GROUP, kept)
    batch.close_row(row)
    return 0


def label_rows(Batch batch not None, labels, weights):
    """Set each row's label and importance, from arrays of float32."""
    cdef View given = View(labels), importances = View(weights)
    cdef Row* row
    cdef size_t index
    if not <size_t>given.held.len == <size_t>importances.held.len == batch.size() * sizeof(float):
        raise ValueError("there must be one label and one weight for each row")
    for index in range(batch.size()):
        row = batch.row(index)
        if row.role != BAD:
            row.role = LABELLED
            row.label = (<float*>given.held.buf)[index]
            row.weight = (<float*>importances.held.buf)[index]
