"""Names for derived features. An expansion that joins ids here, where it would fold hashes, ends
with each feature's id in the place of its slot. A name is spelt out only when it is wanted."""

from libc.stdint cimport uint8_t
from libc.string cimport memchr, memset

from vwlite.core.batch cimport DEFAULT_GROUP, Span


cdef struct Join:
    uint32_t left
    uint32_t right
    char mark


cdef class Lineage:
    def __cinit__(self, Batch batch not None):
        if batch.name_ends.size != batch.hashes.size:
            raise ValueError("the batch was read without names")
        self.batch = batch
        self.originals, self.in_namespace, self.joins = Buffer(), Buffer(), Buffer()
        self.namespaces = Buffer()
        cdef uint32_t* ids = <uint32_t*>self.originals.extend(batch.hashes.size)
        for at in range(batch.feature_count()):
            ids[at] = at
        for span in (<Span*>batch.spans.data)[:batch.spans.size // sizeof(Span)]:
            memset(self.in_namespace.extend(span.count), span.group != DEFAULT_GROUP, span.count)
            for _ in range(span.count):
                self.namespaces.append(&span.namespace, sizeof(uint32_t))

    cdef uint32_t join(self, uint32_t left, uint32_t right, char mark) except? 0 nogil:
        (<Join*>self.joins.extend(sizeof(Join)))[0] = Join(left, right, mark)
        return self.originals.size // sizeof(uint32_t) + self.joins.size // sizeof(Join) - 1

    cdef uint32_t source_key(self, uint32_t feature) noexcept nogil:
        """Return a hash of the namespaces that are crossed in a feature, or of its only one."""
        cdef uint32_t originals = self.originals.size // sizeof(uint32_t)
        if feature < originals:
            return (<uint32_t*>self.namespaces.data)[feature]
        cdef const Join* join = <Join*>self.joins.data + (feature - originals)
        cdef uint32_t left = self.source_key(join.left)
        return left if join.mark == c"^" else (left + 1) * 0x9e3779b1u ^ self.source_key(join.right)

    cdef list sources(self, uint32_t feature):
        """Return each of those namespaces' hash, with the name of a feature in it."""
        cdef uint32_t originals = self.originals.size // sizeof(uint32_t)
        cdef Buffer name = Buffer()
        if feature < originals:
            self.spell_original(feature, False, name)
            return [(self.source_key(feature), bytes(name))]
        cdef const Join* join = <Join*>self.joins.data + (feature - originals)
        return self.sources(join.left) + ([] if join.mark == c"^" else self.sources(join.right))

    cdef int spell(self, uint32_t feature, Buffer out) except -1 nogil:
        """Append a feature's name."""
        cdef uint32_t originals = self.originals.size // sizeof(uint32_t)
        if feature == CONSTANT_ID:
            return out.append(b"Constant", 8)
        if feature < originals:
            return self.spell_original(feature, False, out)
        cdef const Join* join = <Join*>self.joins.data + (feature - originals)
        self.spell(join.left, out)
        out.append(&join.mark, 1)
        if join.mark == c"^":  # an n-gram names its namespace once
            return self.spell_original(join.right, True, out)
        return self.spell(join.right, out)

    cdef int spell_original(self, uint32_t feature, bint bare, Buffer out) except -1 nogil:
        """A `bare` name has no namespace."""
        cdef const uint32_t* ends = <uint32_t*>self.batch.name_ends.data
        cdef const uint8_t* name = self.batch.names.data + (ends[feature - 1] if feature else 0)
        cdef const uint8_t* end = self.batch.names.data + ends[feature]
        if bare and self.in_namespace.data[feature]:
            caret = <uint8_t*>memchr(name, c"^", end - name)
            name = caret + 1 if caret else name
        return out.append(name, end - name)
