from libc.stdint cimport uint32_t


cdef enum:
    MAX_OUTPUTS = 8  # one to a vector lane


# One example, as a rule sees it. It poses one output or, under --oaa, those of up to eight
# adjacent classes: output k of a feature has the cell at places[feature] + first_output + k.
cdef struct Example:
    float* cells
    const uint32_t* places  # the slots, or where a sparse table keeps them
    const uint32_t* slots
    const float* values
    size_t count
    bint across_outputs
    int first_output
    int outputs
    bint is_learned  # the task is learning, and the example has a label that is not held out
    uint32_t spare[MAX_OUTPUTS]  # scratch for a FeatureIterator


# What to learn from an example.
cdef struct Update:
    float labels[MAX_OUTPUTS]
    float scores[MAX_OUTPUTS]  # the stored scores; a rule that predicts afresh replaces them
    float weight
    float low  # the range to clip scores to
    float high


cdef inline float clip(float score, const Update* update) noexcept nogil:
    """Clip a score to the range. NaN passes through, to be caught."""
    score = update.low if score < update.low else score
    return update.high if score > update.high else score
