cdef struct Cell:  # a float64 as three float32, of which prediction needs only the first
    float weight
    float remainder
    float last_bits


cdef inline Cell split(double weight) noexcept nogil:
    cdef float high = weight
    cdef float middle = weight - high
    return Cell(high, middle, (weight - high) - middle)


cdef inline double join(Cell cell) noexcept nogil:
    """Reverse `split`. This is exact, except at the very ends of float32's range."""
    return cell.weight + (<double>cell.remainder + cell.last_bits)
