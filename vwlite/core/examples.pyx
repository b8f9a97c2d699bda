"""Some rows of a batch, expanded to the (hash, value) pairs that a rule learns from."""


cdef class Examples:
    """These are rows `start` to `stop` of `batch`. Interactions can multiply a batch's size many
    times over, so it may take several of these to cover one."""

    def __cinit__(self, Batch batch not None, size_t start):
        self.batch = self.encoded = batch
        self.start = self.stop = start
        self.extents, self.expanded_hashes, self.expanded_values = Buffer(), Buffer(), Buffer()

    @property
    def features(self):
        return self.feature_count()
