"""A text's two groups of features: its words with their adjacent pairs, and their character
n-grams. Bojanowski et al., "Enriching Word Vectors with Subword Information", TACL 2017."""

from libc.math cimport sqrtf
from libc.stdint cimport uint64_t
from libc.string cimport memset

from vwlite.core.keyed_hash cimport random_multiplier
from vwlite.core.murmur cimport murmur
from vwlite.features.ngrams cimport NGRAM_MULTIPLIER


cdef enum:
    MOST_SPELLED = 1 << 20  # bytes of a text's words that give character n-grams

# No text can make the searches for repeats long. Results do not depend on it.
cdef uint64_t MULTIPLIER = random_multiplier()


cdef class TextFeatures:
    """This is the scratch state for the texts of one batch."""

    def __init__(self, Batch source not None, Batch out not None, float norm, bint keeps_names):
        self.source, self.out, self.norm, self.keeps_names = source, out, norm, keeps_names
        self.met, self.word, self.starts = Buffer(), Buffer(), Buffer()

    cdef int add(self, const TextOptions* options, Span span, size_t first) except -1 nogil:
        """Add the features of a span of words, which begins at the source's feature `first`."""
        if not span.count:
            return 0
        cdef size_t stop = first
        self.open_group(2 * span.count)
        self.add_words(options, span, first)
        self.close_group(span.namespace, span.group)
        if not options.adds_characters:
            return 0
        start = self.source.name_start(first)
        end = start + MOST_SPELLED
        while stop < first + span.count and self.source.name_start(stop + 1) <= end:
            stop += 1
        self.open_group(3 * (self.source.name_start(stop) - start + 2 * (stop - first)))
        for feature in range(first, stop):
            self.add_characters(options, feature)
        self.close_group(options.characters_seed, span.group)

    cdef int add_words(self, const TextOptions* options, Span span, size_t first) except -1 nogil:
        cdef const uint32_t* hashes = <uint32_t*>self.source.hashes.data
        cdef const float* values = <float*>self.source.values.data
        for at in range(first, first + span.count):
            if self.add_feature(hashes[at], values[at]) and self.keeps_names:
                self.source.put_name(at, 0, self.out.names)
                self.out.end_name()
        for at in range(first + 1, first + span.count if options.adds_pairs else 0):
            pair = hashes[at - 1] * <uint32_t>NGRAM_MULTIPLIER + hashes[at]  # as under --ngram 2
            if self.add_feature(pair, 1) and self.keeps_names:
                self.source.put_name(at - 1, 0, self.out.names)
                self.out.names.append(b"^", 1)
                self.source.put_name(at, options.prefix_size, self.out.names)
                self.out.end_name()

    cdef int add_characters(self, const TextOptions* options, size_t feature) except -1 nogil:
        """Add the n-grams of a word between `<` and `>`. They are shorter in a script that has no
        spaces, where a character says more."""
        cdef size_t count = 0, length, shortest = 3
        self.word.size = 0
        self.word.append(b"<", 1)
        self.source.put_name(feature, options.prefix_size, self.word)
        self.word.append(b">", 1)
        cdef const uint8_t* word = self.word.data
        cdef uint32_t* starts = <uint32_t*>self.starts.room((self.word.size + 1) * sizeof(uint32_t))
        for at in range(self.word.size):
            starts[count] = at
            count += word[at] >> 6 != 2
            if word[at] >= 0xe0 and is_unspaced(word[at], word[at + 1]):
                shortest = 1
        starts[count] = self.word.size
        for length in range(shortest, min(shortest + 2, count) + 1):
            for at in range(count - length + 1):
                gram, size = word + starts[at], starts[at + length] - starts[at]
                is_new = self.add_feature(murmur(gram, size, options.characters_seed), 1)
                if is_new and self.keeps_names:
                    name = self.source.names.data + self.source.name_start(feature)
                    self.out.names.append(name, max(options.prefix_size, <size_t>1) - 1)
                    self.out.names.append(b"@chars^", 7)
                    self.out.names.append(gram, size)
                    self.out.end_name()

    cdef int open_group(self, size_t most) except -1 nogil:
        self.group_start, self.shift = self.out.feature_count(), 60
        if self.norm:
            while 1ull << 64 - self.shift < 2 * most:
                self.shift -= 1
            size = sizeof(uint32_t) << 64 - self.shift
            memset(self.met.room(size), 0, size)

    cdef bint add_feature(self, uint32_t hash, float value) except -1 nogil:
        """Add a feature, or return False if it is a repeat that does not count."""
        cdef uint32_t* met = <uint32_t*>self.met.data  # each is a feature's count in the group
        cdef const uint32_t* hashes = <uint32_t*>self.out.hashes.data + self.group_start
        cdef uint64_t at = hash * MULTIPLIER >> self.shift
        if self.norm:
            while met[at]:
                if hashes[met[at] - 1] == hash:
                    return False
                at = at + 1 & <uint64_t>-1 >> self.shift
            met[at] = self.out.feature_count() - self.group_start + 1
        self.out.add_feature(hash, value)
        return True

    cdef int close_group(self, uint32_t namespace, uint8_t group) except -1 nogil:
        cdef size_t count = self.out.feature_count() - self.group_start
        cdef float value = self.norm / sqrtf(max(count, <size_t>1))
        for at in range(count if self.norm else 0):
            (<float*>self.out.values.data)[self.group_start + at] = value
        return self.out.add_span(namespace, group, count)


cdef inline bint is_unspaced(uint8_t first, uint8_t second) noexcept nogil:
    """Return whether UTF-8 that begins so is Chinese, Japanese, Thai, Lao, Tibetan, Burmese or
    Khmer."""
    return (
        0xe3 <= first <= 0xe9 or (first == 0xf0 and second >= 0xa0)
        or (first == 0xe0 and second >= 0xb8)
        or (first == 0xe1 and (second <= 0x82 or second == 0x9e or second == 0x9f))
    )
