# Interactions: the products of the features of two or more operands.

from libc.stdint cimport uint16_t, uint32_t

from vwlite.core.bytes cimport inlined_void
from vwlite.core.lanes cimport (
    LANES, Lanes, Words, load, load_words, splat, splat_word, store, store_words
)
from vwlite.features.lineage cimport Lineage
from vwlite.features.feature_slice cimport FeatureSlice


cdef enum:
    FNV_PRIME = 16777619  # by which VW folds one operand's hash into the next


cdef struct Interaction:
    const FeatureSlice* operands  # all of the example's
    const uint16_t* factors  # which of them to cross, outermost first
    int order
    bint permutations


cdef inline bint continues_outer_loop(const Interaction* interaction, int depth) noexcept nogil:
    """An operand crossed with itself gives each combination once, unless --permutations."""
    return (
        not interaction.permutations
        and interaction.factors[depth] == interaction.factors[depth - 1]
    )


cdef inline double count_products(const Interaction* interaction) noexcept nogil:
    cdef double count = interaction.operands[interaction.factors[0]].count
    cdef int repeats = 0
    for depth in range(1, interaction.order):
        repeats = repeats + 1 if continues_outer_loop(interaction, depth) else 0
        count *= interaction.operands[interaction.factors[depth]].count + repeats
        if repeats:
            count /= repeats + 1
    return count


cdef inline inlined_void append_multiples(
    FeatureSlice* out, uint32_t hash, float value, const FeatureSlice* operand, size_t first
) noexcept nogil:
    """Append one feature times the operand's from `first` on, writing up to a vector too far."""
    cdef Words prefix = splat_word(hash * FNV_PRIME)
    cdef Lanes scale = splat(value)
    cdef size_t at = 0, count = operand.count - first
    while at < count:
        store_words(out.hashes + out.count + at, prefix ^ load_words(operand.hashes + first + at))
        store(out.values + out.count + at, scale * load(operand.values + first + at))
        at += LANES
    out.count += count


cdef inline const uint16_t* append_pairs(
    FeatureSlice* end_of_example, const FeatureSlice* operands, const uint16_t* entry,
    const uint16_t* end, bint permutations,
) noexcept nogil:
    """Append the products of a list of interactions as far as they are pairs, which need no
    recursion, and return the first that is not."""
    cdef FeatureSlice out = end_of_example[0]  # a local copy stays in registers
    while entry < end and entry[0] == 2:
        outer, inner = operands + entry[1], operands + entry[2]
        entry += 3
        if outer.count * inner.count == 1:  # as with the columns of a table
            out.hashes[out.count] = outer.hashes[0] * FNV_PRIME ^ inner.hashes[0]
            out.values[out.count] = outer.values[0] * inner.values[0]
            out.count += 1
            continue
        for at in range(outer.count if inner.count else 0):
            append_multiples(
                &out, outer.hashes[at], outer.values[at], inner,
                at if outer == inner and not permutations else 0,
            )
    end_of_example.count = out.count
    return entry


cdef inline int append_products(
    FeatureSlice* out, const Interaction* interaction, int depth, size_t outer_position,
    uint32_t hash, float value, Lineage lineage,
) except -1 nogil:
    """Run the nested loops from `depth` inward; `hash` and `value` are the outer loops' product."""
    cdef const FeatureSlice* operand = interaction.operands + interaction.factors[depth]
    cdef bint continues = depth and continues_outer_loop(interaction, depth)
    cdef size_t first = outer_position if continues else 0
    cdef bint innermost = depth == interaction.order - 1
    if innermost and lineage is None:
        append_multiples(out, hash, value, operand, first)
        return 0
    for at in range(first, operand.count):
        if depth == 0 or lineage is None:
            folded = hash * FNV_PRIME ^ operand.hashes[at]
        else:
            folded = lineage.join(hash, operand.hashes[at], c"*")
        if innermost:
            out.hashes[out.count], out.values[out.count] = folded, value * operand.values[at]
            out.count += 1
        else:
            append_products(
                out, interaction, depth + 1, at, folded, value * operand.values[at], lineage
            )
