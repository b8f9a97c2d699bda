"""How much a cross would lower the loss, judged in one sweep of some rows with no rate to choose.

Each row is scored before it is learned: Blum, Kalai and Langford, "Beating the Hold-Out", COLT
1999. A feature's weight is the Newton step from the slopes and curvatures that it has met so far.
"""

from libc.stdint cimport int64_t, uint32_t

from vwlite.core.buffer cimport Buffer


cdef enum:
    MOST_PRODUCTS = 1024  # of a row; any more are left out


cdef class Operand:
    """The features of one namespace, row by row."""

    cdef const int64_t[::1] starts
    cdef const uint32_t[::1] hashes
    cdef const float[::1] values
    cdef readonly double mean_count
    cdef readonly bint varies  # a cross with a constant would only repeat its other operands

    def __init__(self, starts, hashes, values):
        self.starts, self.hashes, self.values = starts, hashes, values
        if not starts[-1] == len(hashes) == len(values):
            raise ValueError("the arrays differ in length")
        self.mean_count = len(hashes) / (len(starts) - 1)
        is_single = self.mean_count == 1 and (hashes == hashes[0]).all()
        self.varies = len(hashes) and not (is_single and (values == values[0]).all())


cdef struct Products:
    size_t count
    uint32_t hashes[MOST_PRODUCTS]
    float values[MOST_PRODUCTS]


cdef struct Features:
    const int64_t* starts
    const uint32_t* hashes
    const float* values


cdef class Screen:
    """Holds the slope and the curvature of the loss, for each row and output."""

    cdef float[:, ::1] slopes
    cdef const float[:, ::1] curvatures
    cdef float ridge

    def __init__(self, slopes, curvatures, float ridge):
        self.slopes, self.curvatures, self.ridge = slopes, curvatures, ridge

    def gain(self, operands, bint accepts=False):
        """Return the fall in the loss from a cross of up to three operands. If it `accepts` that,
        the slopes become those that would be left, which discounts its near copies."""
        cdef size_t rows = self.slopes.shape[0], outputs = self.slopes.shape[1]
        cdef int bits = 16 if outputs == 1 else 12, order = len(operands)
        cdef Buffer table = Buffer((2 * outputs * sizeof(float)) << bits)
        cdef Buffer scores = Buffer(outputs * sizeof(float))
        cdef Features[3] features
        cdef Operand operand
        cdef Products[2] products
        cdef double total = 0
        for at, operand in enumerate(operands[:3]):
            if operand.starts.shape[0] != rows + 1 or not operand.hashes.shape[0]:
                return 0.0
            features[at] = Features(&operand.starts[0], &operand.hashes[0], &operand.values[0])
        cdef float* slopes = &self.slopes[0, 0]
        cdef const float* curvatures = &self.curvatures[0, 0]
        with nogil:
            for row in range(rows):
                products[0].count, products[0].hashes[0], products[0].values[0] = 1, 0, 1
                for depth in range(order):
                    multiply(products + depth % 2, features + depth, row, products + 1 - depth % 2)
                total += visit(
                    products + order % 2, <float*>table.data, 32 - bits, outputs, self.ridge,
                    slopes + row * outputs, curvatures + row * outputs, <float*>scores.data,
                    accepts,
                )
        return total


cdef inline void multiply(
    const Products* so_far, const Features* operand, size_t row, Products* out
) noexcept nogil:
    cdef size_t count = 0
    cdef int64_t at
    for left in range(so_far.count):
        for at in range(operand.starts[row], operand.starts[row + 1]):
            if count < MOST_PRODUCTS:
                out.hashes[count] = (so_far.hashes[left] ^ operand.hashes[at]) * 0x9e3779b9u
                out.values[count] = so_far.values[left] * operand.values[at]
                count += 1
    out.count = count


cdef inline double visit(
    const Products* products, float* table, int shift, size_t outputs, float ridge, float* slopes,
    const float* curvatures, float* scores, bint accepts,
) noexcept nogil:
    """Return a row's gain, and then learn it. A cell is its sums of slopes and of curvatures."""
    cdef float gain = 0
    for output in range(outputs):
        scores[output] = 0
    for at in range(products.count):
        cell, x = table + (products.hashes[at] >> shift) * 2 * outputs, products.values[at]
        for output in range(outputs):
            scores[output] -= x * cell[output] / (cell[outputs + output] + ridge)
    for at in range(products.count):
        cell, x = table + (products.hashes[at] >> shift) * 2 * outputs, products.values[at]
        for output in range(outputs):
            cell[output] += x * slopes[output]
            cell[outputs + output] += max(x, x * x, -x) * curvatures[output]
    for output in range(outputs):
        change = curvatures[output] * scores[output]
        gain -= scores[output] * (slopes[output] + change / 2)
        if accepts:
            slopes[output] += change
    return gain
