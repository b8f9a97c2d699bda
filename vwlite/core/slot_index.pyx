"""An index that numbers 32-bit keys 1, 2, 3, ... in the order in which they are added."""


cdef class SlotIndex:
    def __cinit__(self):
        self.keys, self.numbers = Buffer(), HashTable()
        self.numbers.start(2, 1, b"", 0)
