"""Names for derived features. An expansion that joins ids here, where it would fold hashes, ends
with each feature's id in the place of its slot. A name is spelt out only when it is wanted."""

cimport cython


cdef struct Join:
    uint32_t left
    uint32_t right
    char mark


@cython.final
cdef class Lineage:
    def __cinit__(self, Batch batch not None):
        cdef uint32_t feature
        if batch.name_ends.size != batch.hashes.size:
            raise ValueError("the batch was read without names")
        self.batch = batch
        self.originals = Buffer()
        self.joins = Buffer()
        for feature in range(batch.hashes.size // sizeof(uint32_t)):
            self.originals.append(&feature, sizeof(feature))

    cdef uint32_t join(self, uint32_t left, uint32_t right, char mark) except? 0 nogil:
        (<Join*>self.joins.extend(sizeof(Join)))[0] = Join(left, right, mark)
        return self.originals.size // sizeof(uint32_t) + self.joins.size // sizeof(Join) - 1

    cdef bytes name(self, uint32_t feature):
        cdef uint32_t originals = self.originals.size // sizeof(uint32_t)
        if feature == CONSTANT_ID:
            return b"Constant"
        if feature < originals:
            return self.batch.name_of(feature)
        cdef Join* join = <Join*>self.joins.data + (feature - originals)
        cdef bytes right = self.name(join.right)
        if join.mark == c"^":  # an n-gram names its namespace once
            right = right[right.find(b"^") + 1:]
        return self.name(join.left) + (&join.mark)[:1] + right
