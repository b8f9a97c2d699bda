"""A batch as numpy sees it, and batches made of chosen rows."""

import numpy as np

from libc.stdint cimport int64_t, uint8_t, uint32_t

from vwlite.core.batch cimport (
    DEFAULT_GROUP, HELD_OUT, LABELLED, SAVE_COMMAND, UNLABELLED, Batch, Row, Span
)
from vwlite.core.buffer cimport Buffer
from vwlite.core.examples cimport Examples
from vwlite.core.slot_index cimport SlotIndex


def append_rows(
    Batch target not None, Batch source not None, const int64_t[::1] rows, bint held_out=False,
    bint keeps_names=True, const float[::1] weights=None,
):
    """Add some rows as labelled ones, without tags. Their lines count on from the target's.
    Any `weights` replace the importances of the source's rows."""
    cdef const Row* row
    cdef Row* added
    cdef size_t count, size = source.size()
    if weights is not None and <size_t>weights.shape[0] != size:
        raise ValueError("there must be a weight for each row")
    keeps_names = keeps_names and source.name_ends.size > 0
    with nogil:
        count = rows.shape[0]
        for at in range(rows.shape[0]):
            if <size_t>rows[at] >= size:
                raise IndexError(rows[at])
            count += source.row(rows[at]).feature_count
        target.hashes.room(count * sizeof(uint32_t))  # growing by steps would copy them
        target.values.room(count * sizeof(float))
        for at in range(rows.shape[0]):
            row = source.row(rows[at])
            added = open_like(row, target)
            added.role = HELD_OUT if held_out else LABELLED
            if weights is not None:
                added.weight = weights[rows[at]]
            target.copy_row(source, row, keeps_names)
            target.close_row(added)
    return target


def append_examples(Batch target not None, Examples examples not None):
    """Add rows whose features are those of some examples. Return False if one was too large."""
    for index in range(examples.start, examples.stop):
        extent, added = examples.extent(index), open_like(examples.batch.row(index), target)
        if extent.oversized:
            return False
        target.hashes.append(examples.hashes + extent.start, extent.count * sizeof(uint32_t))
        target.values.append(examples.values + extent.start, extent.count * sizeof(float))
        target.add_span(0, DEFAULT_GROUP, extent.count)
        target.close_row(added)
    return True


cdef inline Row* open_like(const Row* row, Batch target) except NULL nogil:
    cdef Row* added = target.open_row(target.size() + 1)
    added.role, added.label, added.weight, added.base = row.role, row.label, row.weight, row.base
    return added


def row_arrays(Batch batch not None):
    """Return each row's label, importance and count of features. One that has no label has the
    importance 0."""
    labels, weights = np.empty((2, batch.size()), np.float32)
    sizes = np.empty(batch.size(), np.int64)
    cdef float[::1] label = labels, weight = weights
    cdef int64_t[::1] size = sizes
    for at in range(batch.size()):
        row = batch.row(at)
        label[at], size[at] = row.label, row.feature_count
        weight[at] = row.weight if row.role == LABELLED or row.role == HELD_OUT else 0
    return labels, weights, sizes


def with_number(Batch source not None, number, float value, const uint32_t[::1] order):
    """Return an unlabelled copy of rows with names, in which a number has one value.

    The hashes of products depend on the order of features, so the number goes where a table would
    put it. `order` has the hashes of that table's namespaces and numbers.
    """
    cdef Batch target = Batch()
    cdef const uint32_t* hashes = <uint32_t*>source.hashes.data
    cdef uint32_t own = number.hash, missing = number.missing_hash
    cdef Span own_span = Span(number.seed, 1, number.group)
    cdef SlotIndex places = SlotIndex()
    for at in range(order.shape[0]):
        places.add(order[at])
    cdef uint32_t place = places.find(own)
    for index in range(source.size()):
        row = source.row(index)
        added, first = open_like(row, target), row.first_feature
        added.role, is_due = UNLABELLED, value != 0  # as in a table, 0 makes no feature
        for span in (<Span*>source.spans.data + row.first_span)[:row.span_count]:
            if is_due and max(places.find(span.namespace), places.find(hashes[first])) >= place:
                add_number(target, own_span, own, value)
                is_due = False
            first, before = first + span.count, target.feature_count()
            for at in range(first - span.count, first):
                if hashes[at] != own and hashes[at] != missing:
                    target.copy_features(source, at, 1, True)
            target.add_span(span.namespace, span.group, target.feature_count() - before)
        if is_due:
            add_number(target, own_span, own, value)
        target.close_row(added)
    return target


cdef int add_number(Batch target, Span span, uint32_t hash, float value) except -1:
    target.add_feature(hash, value)
    target.end_name()
    return target.add_span(span.namespace, span.group, 1)


def sound_rows(Batch batch not None):
    """Return whether each row is an example, with a label or without."""
    found = np.empty(batch.size(), np.uint8)
    cdef uint8_t[::1] is_sound = found
    for at in range(batch.size()):
        is_sound[at] = batch.row(at).role < SAVE_COMMAND
    return found


def feature_arrays(Batch batch not None):
    """Return each feature's row, namespace, hash and value, without the constants."""
    cdef Buffer found = Buffer()
    cdef const uint32_t* hashes = <uint32_t*>batch.hashes.data
    cdef const uint32_t* values = <uint32_t*>batch.values.data
    for index in range(batch.size()):
        row = batch.row(index)
        at = row.first_feature
        for span in (<Span*>batch.spans.data + row.first_span)[:row.span_count]:
            for _ in range(span.count):
                out = <uint32_t*>found.extend(4 * sizeof(uint32_t))
                out[0], out[1], out[2], out[3] = index, span.namespace, hashes[at], values[at]
                at += 1
    rows, namespaces, own, bits = np.frombuffer(memoryview(found), np.uint32).reshape(-1, 4).T
    return rows, namespaces, own, bits.view(np.float32)


def feature_name(Batch batch not None, size_t position):
    """Return the name at a position of `feature_arrays`, or None if the batch has no names."""
    cdef Buffer name = Buffer()
    if position >= batch.name_ends.size // sizeof(uint32_t):
        return None
    batch.put_name(position, 0, name)
    return bytes(name)
