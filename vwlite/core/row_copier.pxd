# Copying the many short lines of an event into a batch, with one check of its room for them all.

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy

from vwlite.core.batch cimport Batch, Row, Span
from vwlite.core.bytes cimport inlined_void


cdef enum:
    STEP = 32  # bytes; what is copied too far falls in a Buffer's slack


cdef struct Cursor:  # into the three arrays of a batch
    Span* span
    uint32_t* hash
    float* value


cdef inline Cursor start_of(Batch batch, const Row* row) noexcept nogil:
    return Cursor(
        <Span*>batch.spans.data + row.first_span, <uint32_t*>batch.hashes.data + row.first_feature,
        <float*>batch.values.data + row.first_feature,
    )


cdef inline int extend(Batch batch, size_t spans, size_t features, Cursor* added) except -1 nogil:
    """Add some unset spans and features, and point to them."""
    added.span = <Span*>batch.spans.extend(spans * sizeof(Span))
    added.hash = <uint32_t*>batch.hashes.extend(features * sizeof(uint32_t))
    added.value = <float*>batch.values.extend(features * sizeof(float))


cdef inline inlined_void copy_line(Cursor* out, Cursor source, const Row* line) noexcept nogil:
    copy_bytes(out.span, source.span, line.span_count * sizeof(Span))
    copy_bytes(out.hash, source.hash, line.feature_count * sizeof(uint32_t))
    copy_bytes(out.value, source.value, line.feature_count * sizeof(float))
    out.span += line.span_count
    out.hash += line.feature_count
    out.value += line.feature_count


cdef inline inlined_void copy_bytes(void* target, const void* source, size_t size) noexcept nogil:
    cdef size_t at = 0
    while at < size:
        memcpy(<uint8_t*>target + at, <uint8_t*>source + at, STEP)
        at += STEP


cdef inline int copy_names(Batch out, Batch source, const Row* line) except -1 nogil:
    for feature in range(line.first_feature, line.first_feature + line.feature_count):
        source.put_name(feature, 0, out.names)
        out.end_name()
