from libc.stdint cimport uint32_t


cdef enum:
    MAX_OUTPUTS = 8  # one to a vector lane
    LOOKAHEAD = 384  # places that may be read past the end of an example, to prefetch their cells


# Eight features, one to a lane. A lane with nothing to do has the value 0, and repeats lane 0's
# cell, whose own store wins.
cdef struct Step:
    size_t offsets[MAX_OUTPUTS]  # of their cells, in floats
    float x[MAX_OUTPUTS]
    uint32_t ahead[MAX_OUTPUTS]  # offsets that later examples are likely to need


# One example, as a rule sees it. It has one output or, under --oaa, those of up to eight
# adjacent classes: output k of a feature has the cell at places[feature] + k.
cdef struct Example:
    float* cells  # the table's, from the first of the outputs at hand
    const uint32_t* hashes
    const uint32_t* places  # of their cells in the table
    const float* values
    size_t count
    bint has_prefetched  # for later examples, and for the outputs at hand
    bint is_learned  # the task is learning, and the example has a label that is not held out
    bint across_outputs
    int first_output
    int outputs
    # For one output:
    Step* steps
    const Step* distinct_steps  # the same, but cut short before any slot that a step has already
    size_t step_count, distinct_step_count
    float* gathered  # the cells as they were before the example, as WIDEST_CELL vectors to a step
    float dot  # of their weights and the values
    # Across outputs:
    const uint32_t* places_ahead  # as many, of later examples
    size_t lane_offsets[MAX_OUTPUTS]  # from the first output's cell; spare lanes have 0
    uint32_t lanes_used[MAX_OUTPUTS]  # a mask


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
    if example.across_outputs:
        return example.cells + (<size_t>example.places[feature] + output) * stride
    return example.cells + example.steps[feature // MAX_OUTPUTS].offsets[feature % MAX_OUTPUTS]


cdef inline float* cell_ahead(Example* example, size_t feature, int stride) noexcept nogil:
    """Return a cell of a later example to prefetch, for the first of the outputs at hand."""
    if example.across_outputs:
        return example.cells + <size_t>example.places_ahead[feature] * stride
    return example.cells + example.steps[feature // MAX_OUTPUTS].ahead[feature % MAX_OUTPUTS]
