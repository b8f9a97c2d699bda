"""The name of the first feature to hit each slot, for --invert_hash."""

from vwlite.core.batch cimport SAVE_COMMAND, Batch


cdef class SlotNames:
    """Keeps one name for all the slots that a feature has, one for each output."""

    def __init__(self, config):
        self.tracer = Tracer(config.replace(ignore_linear=()), constant=True)  # as VW names them
        self.index, self.key_mask = SlotIndex(), self.tracer.mask >> config.output_bits
        self.names, self.ends = Buffer(), Buffer(sizeof(size_t))

    def add(self, Batch batch not None, size_t start, size_t stop):
        cdef Tracer tracer = self.tracer
        with nogil:
            for row in range(start, min(stop, batch.size())):
                if batch.row(row).role >= SAVE_COMMAND:
                    continue
                tracer.move_to(batch, row)
                for at in range(tracer.count):
                    self.index.prefetch_key(tracer.hashes[at + 16] & self.key_mask)
                    if not self.index.find(tracer.hashes[at] & self.key_mask):
                        self.index.add(tracer.hashes[at] & self.key_mask)
                        tracer.put_name(at, self.names)
                        self.ends.append(&self.names.size, sizeof(size_t))

    cdef bint put_name(self, uint32_t slot, Buffer out) except -1 nogil:
        """Append the slot's name, which may be empty, and return whether it has one."""
        cdef uint32_t number = self.index.find(slot >> self.tracer.output_bits)
        cdef const size_t* ends = <size_t*>self.ends.data
        if number:
            out.append(self.names.data + ends[number - 1], ends[number] - ends[number - 1])
        return number != 0
