"""The features of a JSON record. A subclass reads the members whose keys begin with `_`."""

from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from vwlite.core.batch cimport DEFAULT_GROUP, LIST_GROUP
from vwlite.core.bytes cimport (
    inlined_bint, inlined_uint32, inlined_void, load_u64, trailing_zeros, unlikely
)
from vwlite.core.murmur cimport murmur, murmur_joined
from vwlite.readers.tokens cimport json
from vwlite.readers.tokens.names cimport ALL, TRIMMED_STRINGS, hash_missing, hash_name
from vwlite.readers.tokens.numbers cimport FINITE, is_digit, read_number, read_short


cdef struct Opened:  # where the features of an object or an array begin
    size_t first  # of those at the end of the batch
    size_t first_held  # of those that were set aside for an inner one


cdef class Features:
    """A namespace's span is added when its object closes, which is VW's order."""

    def __init__(self, settings):
        self.hashing = ALL if settings.hash == "all" else TRIMMED_STRINGS
        self.hash_seed, self.chains_hashes = settings.hash_seed, settings.chain_hash
        self.keeps_names, self.marks_missing = settings.reads_names, settings.mark_missing
        self.has_fast_path = not (self.chains_hashes or self.keeps_names)
        self.held, self.spelling = Batch(), Buffer()

    cdef bint read_object(self, Batch out, const Namespace* namespace, int depth) except -1 nogil:
        """Read the members that follow an opening brace, within so many objects and arrays."""
        cdef Opened opened = Opened(out.feature_count(), self.held.feature_count())
        cdef Token key, value
        cdef Namespace inner
        cdef bint is_first = True
        if json.is_too_deep(&self.json, depth):
            return False
        while True:
            if self.has_fast_path:
                read_plain_members(self, out, namespace.seed, &is_first)
            if not json.next_member(&self.json, &is_first, &key):
                return close(self, out, opened, namespace)
            if key.start[0] == c"_":
                self.read_special(out, key, namespace, depth + 1)
                continue
            kind = json.read_value(&self.json, &value)
            if kind == json.OBJECT or kind == json.ARRAY:
                name_namespace(self, &inner, key)
                move_features(out, opened.first, self.held)
                if kind == json.OBJECT:
                    self.read_object(out, &inner, depth + 1)
                else:
                    self.read_array(out, &inner, depth + 1)
                opened.first = out.feature_count()
            elif kind == json.STRING:
                self.add_text(out, key, value, namespace)
            elif kind == json.NUMBER or kind == json.NAN_VALUE:
                hash = hash_name(key.start, key.size, namespace.seed, self.hashing)
                self.add_number(out, key, hash, value, namespace)
            elif kind == json.TRUE_VALUE:
                hash = hash_name(key.start, key.size, namespace.seed, self.hashing)
                self.add(out, key, hash, 1, namespace)
            elif kind == json.NULL_VALUE and self.marks_missing:
                name = spelt(key, Token(b"=NA", 3), self.spelling.room(key.size + 4))
                self.add(out, name, hash_missing(key.start, key.size, namespace.seed), 1, namespace)

    cdef bint read_special(
        self, Batch out, Token key, const Namespace* namespace, int depth
    ) except -1 nogil:
        return False

    cdef bint read_array(self, Batch out, const Namespace* namespace, int depth) except -1 nogil:
        cdef Opened opened = Opened(out.feature_count(), self.held.feature_count())
        cdef uint32_t position = 0
        cdef Token value
        cdef bint is_first = True
        while json.has_more(&self.json, &is_first, c"]"):
            kind = json.read_value(&self.json, &value)
            if kind == json.NUMBER or kind == json.NAN_VALUE:
                self.add_number(out, Token(NULL, 0), namespace.seed + position, value, namespace)
                position += 1
            elif kind == json.OBJECT:
                move_features(out, opened.first, self.held)
                self.read_object(out, namespace, depth + 1)
                opened.first = out.feature_count()
            elif kind != json.NULL_VALUE:
                json.fail(&self.json, b"an array of features may hold only numbers and objects")
        return close(self, out, opened, namespace)

    cdef int add_words(self, Batch out, Token text, const Namespace* namespace) except -1 nogil:
        cdef uint8_t* room = self.spelling.room(text.size + 1)
        cdef size_t start = 0
        for at in range(text.size + 1):
            if at == text.size or text.start[at] == c" " or text.start[at] == c"\t":
                if at > start:
                    word = spelt(Token(NULL, 0), Token(text.start + start, at - start), room)
                    hash = hash_name(word.start, word.size, namespace.seed, self.hashing)
                    self.add(out, word, hash, 1, namespace)
                start = at + 1

    cdef int add_text(
        self, Batch out, Token key, Token text, const Namespace* namespace
    ) except -1 nogil:
        cdef Token name = spelt(key, text, self.spelling.room(key.size + text.size + 1))
        if self.chains_hashes:
            seed = hash_name(key.start, key.size, namespace.seed, self.hashing)
            hash = hash_name(name.start + key.size, text.size, seed, self.hashing)
        else:
            hash = hash_name(name.start, name.size, namespace.seed, self.hashing)
        return self.add(out, name, hash, 1, namespace)

    cdef bint add_number(
        self, Batch out, Token key, uint32_t hash, Token text, const Namespace* namespace
    ) except -1 nogil:
        cdef float value
        if read_number(text.start, text.size, &value) != FINITE:
            return json.fail(&self.json, b"a number is NaN, or beyond float32 (3.4e38)")
        if value != 0:
            self.add(out, key, hash, value, namespace)
        return True

    cdef int add(
        self, Batch out, Token name, uint32_t hash, float value, const Namespace* namespace
    ) except -1 nogil:
        out.add_feature(hash, value)
        if self.keeps_names:
            out.names.append(namespace.name.start, namespace.name.size)
            out.names.append(b"^", namespace.name.size > 0)
            out.names.append(name.start, name.size)
            out.end_name()


cdef inline inlined_void name_namespace(
    Features features, Namespace* namespace, Token key
) noexcept nogil:
    namespace.name, namespace.group = key, key.start[0] if key.size else 0
    namespace.seed = hash_name(key.start, key.size, features.hash_seed, features.hashing)
    if namespace.group == LIST_GROUP:
        namespace.group = DEFAULT_GROUP


cdef inline inlined_bint close(
    Features features, Batch out, Opened opened, const Namespace* namespace
) except -1 nogil:
    """Add the span of an object or an array, and return whether all is well."""
    if features.held.feature_count() > opened.first_held:
        move_features(out, opened.first, features.held)
        move_features(features.held, opened.first_held, out)
    out.add_span(namespace.seed, namespace.group, out.feature_count() - opened.first)
    return features.json.problem == NULL


cdef inline inlined_bint move_features(Batch source, size_t first, Batch target) except -1 nogil:
    if count := source.feature_count() - first:
        target.copy_features(source, first, count, source.name_ends.size)
        source.drop_features(first)


cdef inline inlined_bint read_plain_members(
    Features features, Batch out, uint32_t seed, bint* is_first
) except -1 nogil:
    """Add members while they are a short number or a plain word, under a key that is such a word.
    Any other is left to the general code, which gives the same for these too."""
    cdef const uint8_t* at = features.json.at
    cdef const uint8_t* key
    cdef size_t key_size, size
    cdef float value
    while is_first[0] or at[0] == c",":
        key = past_space(at + 1 - is_first[0])
        if key[0] != c'"' or key[1] <= c"9" or key[1] == c"_":
            break
        key, key_size = key + 1, plain_size(key + 1)
        if key[key_size] != c'"' or key[key_size + 1] != c":":
            break
        text = past_space(key + key_size + 2)
        if text[0] == c'"' and (size := plain_size(text + 1)) and text[size + 1] == c'"':
            out.add_feature(murmur_joined(key, key_size, text + 1, size, seed), 1)
            at = text + size + 2
        elif size := read_short_number(text, &value):
            if value != 0:
                out.add_feature(murmur(key, key_size, seed), value)
            at = text + size
        else:
            break
        is_first[0] = False
    features.json.at = at


cdef inline inlined_uint32 read_short_number(const uint8_t* text, float* value) noexcept nogil:
    """Read digits with at most one point, with no branch on their count. Return their size, or 0
    if they are anything else, or are not followed by a comma or a brace within eight bytes."""
    cdef uint64_t word = load_u64(text), ones = 0x0101010101010101ull
    cdef uint64_t stops = (word ^ ones * c",") - ones | (word ^ ones * c"}") - ones
    cdef uint32_t size = trailing_zeros(stops & ones << 7) >> 3
    if not (is_digit(text[0]) and size < 8 and is_digit(text[size - 1])):
        return 0
    if <int>(text[0] == c"0") & is_digit(text[1]) or text[size] > 127:
        return 0
    return size if read_short(text, size, value) else 0


cdef inline const uint8_t* past_space(const uint8_t* at) noexcept nogil:
    if unlikely(at[0] == c" "):  # as a branch, it does not hold up the next load
        return past_space(at + 1)
    return at


cdef inline inlined_uint32 plain_size(const uint8_t* text) noexcept nogil:
    """Count the first bytes that lie from `#` to `z`, and are neither a colon nor a backslash."""
    cdef uint64_t word, stops, ones = 0x0101010101010101ull
    cdef uint32_t size = 0
    while True:
        word = load_u64(text + size)
        stops = (word ^ ones * c":") - ones | (word ^ ones * c"\\") - ones | word - ones * c"#"
        stops = (stops | word | word + ones * (0x80 - c"{")) & ones << 7
        if stops:
            return size + (trailing_zeros(stops) >> 3)
        size += 8


cdef inline Token spelt(Token key, Token text, uint8_t* name) noexcept nogil:
    """Join a key and its text, in which each byte that would part VW's words becomes `_`."""
    if key.size:
        memcpy(name, key.start, key.size)
    for at in range(text.size):
        byte = text.start[at]
        name[key.size + at] = <uint8_t>c"_" if byte in b" \t:|" else byte
    name[key.size + text.size] = 0
    return Token(name, key.size + text.size)
