from libc.stdint cimport uint32_t


cdef enum:
    MAX_OUTPUTS = 8  # one to a vector lane


# One example, as a rule sees it. It has one output or, under --oaa, those of up to eight
# adjacent classes: output k of a feature has the cell at places[feature] + first_output + k.
cdef struct Example:
    float* cells
    const uint32_t* places  # the slots, or where a sparse table keeps them
    const uint32_t* slots
    const float* values
    size_t count
    const uint32_t* ahead  # as many offsets in `cells`, which later examples are likely to need
    bint has_prefetched  # those, for the outputs at hand
    # The next three are for one output. The cells as they were before the example come as
    # WIDEST_CELL vectors for each eight features.
    float* gathered
    float products[MAX_OUTPUTS]  # of their weights and the values, summed by lane
    size_t in_whole_steps  # the first features, which fill vectors that have no slot twice
    bint across_outputs
    int first_output
    int outputs
    bint is_learned  # the task is learning, and the example has a label that is not held out
    # The cells of a FeatureIterator's lanes: across outputs, counted from the first of them, as
    # `select_outputs` sets them; otherwise scratch.
    uint32_t lanes[MAX_OUTPUTS]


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


cdef inline void select_outputs(Example* example, int first, int count) noexcept nogil:
    example.first_output, example.outputs, example.has_prefetched = first, count, False
    for lane in range(MAX_OUTPUTS):
        example.lanes[lane] = lane if lane < count else 0
