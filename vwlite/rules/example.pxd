from libc.stdint cimport uint32_t

from vwlite.core.bytes cimport inlined_void, prefetch


cdef enum:
    MAX_OUTPUTS = 8  # one to a vector lane
    LOOKAHEAD = 384  # places that may be read past the end of an example, to prefetch their cells
    # So that memory is never idle, each stage prefetches for some lanes. Scattering has the rest.
    GATHERING_LANES = 3
    UPDATING_LANES = 3


# A further visit to some lanes of a step, for features whose slots have come before.
cdef struct Revisit:
    float x[MAX_OUTPUTS]
    uint32_t step
    uint32_t lanes  # a bit for each


# One example, as a rule sees it. It has one output or, under --oaa, those of up to eight
# adjacent classes: output k of a feature has the cell at places[feature] + k.
cdef struct Example:
    float* cells  # the table's, from the first of the outputs at hand
    const uint32_t* hashes
    const uint32_t* places  # of their cells in the table
    const uint32_t* places_ahead  # as many, of later examples
    const float* values
    size_t count
    bint is_learned  # the task is learning, and the example has a label that is not held out
    bint across_outputs
    int first_output
    int outputs
    float dot  # of the weights and the values, for one output

    # A copy of the cells. A *step* has eight, of as many features or of one feature's outputs, as
    # a vector for each field. A lane with nothing to do has the value 0, or is never stored.
    size_t step_count, revisit_count
    float* steps
    float* step_values
    float* step_weights  # as they were before the example, for one output
    const Revisit* revisits
    bint is_walked  # the rule is to learn on the copy, so the revisits are listed
    bint has_prefetched  # for later examples

    # Where the steps lie in the table, beyond what `places` says.
    const uint32_t* step_places  # across outputs
    uint32_t last_places[MAX_OUTPUTS]  # of a last step that has spare lanes
    uint32_t spare_places[MAX_OUTPUTS]  # which those get


cdef struct Range:  # that scores are clipped to
    float low, high


# What to learn from an example.
cdef struct Update:
    float labels[MAX_OUTPUTS]
    float scores[MAX_OUTPUTS]  # the stored scores; a rule that predicts afresh replaces them
    float weight
    Range limits


# The squared norms of the examples so far, for the rules that normalise by their average.
cdef struct Norms:
    double weighted_sum
    double weight


cdef inline float clip(float score, Range limits) noexcept nogil:
    """Clip a score to the range. NaN passes through, to be caught."""
    score = limits.low if score < limits.low else score
    return limits.high if score > limits.high else score


cdef inline float* cell_of(Example* example, size_t feature, int output, int stride) noexcept nogil:
    return example.cells + (<size_t>example.places[feature] + output) * stride


cdef inline inlined_void prefetch_lanes(
    const float* cells, const uint32_t* places, size_t stride, int first, int stop
) noexcept nogil:
    for lane in range(first, stop):
        prefetch(cells + places[lane] * stride)
