from vwlite.core.lists cimport LABELS, Pairs, list_of
from vwlite.core.predictions cimport Predictions


cdef inline Pairs labels_of(Predictions predictions, size_t row) noexcept nogil:
    """Return the list that is a predicted row's label."""
    return list_of(predictions.examples.batch, predictions.examples.batch.row(row), LABELS)
