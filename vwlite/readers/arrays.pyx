"""Batches from arrays in memory: the rows of a matrix, and labels that come apart from them."""

cimport cython
from libc.float cimport FLT_MAX
from libc.math cimport fabsf, isfinite, isnan
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport strlen

from vwlite.core.batch cimport BAD, DEFAULT_GROUP, DESCRIBED, LABELLED, Batch, Row
from vwlite.core.bytes cimport put_whole
from vwlite.readers.tokens.names cimport hash_missing


cdef const char* TOO_LARGE = b"the number is infinite or beyond float32 (3.4e38)"


def matrix_batch(
    const int64_t[::1] offsets, const int32_t[::1] indices, const cython.floating[::1] values,
    uint32_t seed, bint marks_missing,
):
    """Return a batch of CSR rows, each as if it were a libsvm line."""
    cdef Py_ssize_t index, start, rows = len(offsets) - 1, count = min(len(indices), len(values))
    cdef Batch batch = Batch()
    batch.line_count = rows
    with nogil, cython.boundscheck(False):
        batch.hashes.room((count + rows) * sizeof(uint32_t))  # with the constants
        batch.values.room((count + rows) * sizeof(float))
        for index in range(rows):
            start = offsets[index]
            if not 0 <= start <= offsets[index + 1] <= count:
                raise ValueError("the sparse matrix's offsets do not fit its values")
            size = offsets[index + 1] - start
            add_row(batch, &indices[start], &values[start], size, seed, marks_missing)
    return batch


cdef inline int add_row(
    Batch batch, const int32_t* indices, const cython.floating* given, size_t count, uint32_t seed,
    bint marks_missing,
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
        elif not isnan(values[at]):
            return batch.reject(DESCRIBED, indices[at] + 1, TOO_LARGE, strlen(TOO_LARGE))
        elif marks_missing:
            hashes[kept], values[kept] = hash_missing_column(indices[at], seed), 1
            kept += 1
        else:
            batch.missing_values += 1
    batch.hashes.size += kept * sizeof(uint32_t)
    batch.values.size += kept * sizeof(float)
    batch.add_span(seed, DEFAULT_GROUP, kept)
    batch.close_row(row)


cdef uint32_t hash_missing_column(uint32_t column, uint32_t seed) noexcept nogil:
    cdef uint8_t[14] digits = [0] * 14  # ten, and the four bytes that the hash reads past them
    cdef uint32_t size = put_whole(<char*>digits, column) - <char*>digits
    return hash_missing(digits, size, seed)


def label_rows(Batch batch not None, const float[::1] labels, const float[::1] weights):
    """Set each row's label and importance."""
    if not len(labels) == len(weights) == len(batch):
        raise ValueError("there must be one label and one weight for each row")
    for index in range(batch.size()):
        row = batch.row(index)
        if row.role != BAD:
            row.role, row.label, row.weight = LABELLED, labels[index], weights[index]
