"""Which column each key of a JSON object or a dict stands for."""

from array import array

from vwlite.options.columns import column_name


cdef enum:
    MOST_OTHER_KEYS = 10_000  # that are remembered, beside the header's
    LONGEST_KEY = 1000


cdef class KeyList(Vocabulary):
    """Some keys that compiled code can look up without the GIL."""

    def __init__(self, dict positions not None):
        super().__init__([key.encode() for key in positions])
        self.positions = Buffer(array("i", positions.values()))


cdef class Keys:
    """A key is matched to the header as a file's heading is, whatever its case and spacing."""

    def __init__(self, list header not None, on_unknown=None, bint refuses_zero=False):
        """`on_unknown` is called with a key that matches nothing, perhaps more than once."""
        self.header, self.on_unknown = header, on_unknown
        self.by_name = {column_name(key).casefold(): at for at, key in enumerate(header)}
        if refuses_zero:
            self.by_name["0"] = ZERO_KEY
        self.by_key = {key: at for at, key in enumerate(header) if key.isprintable()}
        self.listed = KeyList(self.by_key)

    cdef int position_of(self, key) except -2:
        position = self.by_key.get(key)
        if position is not None:
            return position
        key = str(key)
        position = self.by_name.get(column_name(key).casefold(), NO_COLUMN)
        if position == NO_COLUMN and self.on_unknown:
            self.on_unknown(key)
        has_room = len(self.by_key) < 2 * len(self.header) + MOST_OTHER_KEYS
        if has_room and len(key) <= LONGEST_KEY and key.isprintable():
            self.by_key[key] = position
        return position

    cdef int look_up(self, const uint8_t* key, size_t size) except -2:
        """Find a key that `listed` lacks. That is made anew when the misses have paid for it."""
        position = self.position_of(key[:size].decode(errors="replace"))
        self.misses += 1
        if self.misses > <size_t>len(self.by_key):
            self.listed, self.misses = KeyList(dict(self.by_key)), 0
        return position
