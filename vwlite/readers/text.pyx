"""The parser of VW's text format: `head |namespace:scale feature:value feature ... |...`"""

cimport cython
from libc.math cimport isfinite
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy

from vwlite.core.batch cimport (
    AFFIX_GROUP, BAD_SCALE, BAD_VALUE, DEFAULT_GROUP, INFINITE, LONE_CR, SAVE_COMMAND, Batch, Row
)
from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport inlined_void
from vwlite.readers.head cimport is_save_tag, parse_head
from vwlite.readers.lines cimport (
    Cursor, LineParser, at_line_end, delimiter, fail, is_blank, step_over
)
from vwlite.readers.names cimport STRINGS, hash_name
from vwlite.readers.numbers cimport (
    FINITE, MALFORMED, MISSING, TOO_LARGE, WORD, Reading, read_number, read_plain
)

from vwlite.readers.text_options import affixes, redefined_groups


# From one bar to the next.
cdef struct Segment:
    uint32_t name_start
    uint32_t name_end
    uint32_t seed
    float scale
    uint8_t group
    uint32_t anonymous  # features like `:2` so far


cdef struct Feature:
    uint32_t hash
    float value  # 0 if it is to be dropped
    uint32_t name_start
    uint32_t name_end
    uint32_t word_start  # the `red` of `colour:red`
    uint32_t word_end


cdef struct Affix:
    uint8_t group
    uint8_t length
    uint8_t is_prefix


@cython.final
cdef class TextParser(LineParser):
    cdef uint8_t groups[256]
    cdef Buffer affixes

    def __init__(self, config):
        super().__init__(config)
        groups = redefined_groups(config.redefine)
        memcpy(self.groups, <const char*>groups, 256)
        self.affixes = Buffer(b"".join(map(bytes, affixes(config.affix))))

    cdef bint parse_row(self, Cursor* cursor, Batch batch, Row* row) except -1 nogil:
        cdef Segment segment
        if not parse_head(self, cursor, batch, row):
            return False
        while delimiter(cursor) == c"|":
            step_over(cursor)
            if not self.open_segment(cursor, &segment):
                return False
            if self.affixes.size:
                self.add_affixes(cursor, &segment, batch)
            if not self.add_features(cursor, &segment, batch):
                return False
        if not at_line_end(cursor):
            return fail(cursor, LONE_CR, cursor.mark[0], cursor.mark[0])
        if batch.hashes.size == row.first_feature * sizeof(uint32_t) and is_save_tag(
            batch.tags.data + row.tag_start, batch.tags.size - row.tag_start
        ):
            row.role = SAVE_COMMAND
        return True

    cdef inline bint open_segment(self, Cursor* cursor, Segment* segment) noexcept nogil:
        """Read what touches the bar. Like every step here, it stops on the token's delimiter."""
        cdef uint32_t start = cursor.start, end = cursor.mark[0]
        segment[0] = Segment(start, end, self.default_seed, 1, DEFAULT_GROUP, 0)
        if end > start:
            segment.seed = hash_name(cursor.text + start, end - start, self.hash_seed, cursor.hashing)
            segment.group = self.groups[cursor.text[start]]
        if delimiter(cursor) != c":":
            return True
        find_value(cursor)
        cdef Reading reading = read_number(
            cursor.text + cursor.start, cursor.mark[0] - cursor.start, &segment.scale
        )
        if reading == FINITE and end > start:
            return True
        return fail(cursor, INFINITE if reading == TOO_LARGE else BAD_SCALE, start, cursor.mark[0])

    cdef inline bint add_features(self, Cursor* cursor, Segment* segment, Batch batch) except -1 nogil:
        cdef size_t size_before = batch.hashes.size
        cdef Feature feature
        while is_blank(delimiter(cursor)):
            if cursor.hashing == STRINGS and not self.keeps_names:
                add_plain_features(cursor, segment, batch)
                if not is_blank(delimiter(cursor)):
                    break
            step_over(cursor)
            if not read_feature(cursor, segment, &feature, batch):
                return False
            if feature.value != 0:
                batch.add_feature(feature.hash, feature.value)
                if self.keeps_names:
                    name_feature(cursor.text, segment, &feature, batch)
        batch.add_span(segment.seed, segment.group, (batch.hashes.size - size_before) // sizeof(uint32_t))
        return True

    cdef int add_affixes(self, Cursor* cursor, const Segment* opened, Batch batch) except -1 nogil:
        """A look ahead over the segment, since VW visits its affixes before its features."""
        cdef const Affix* affixes = <Affix*>self.affixes.data
        cdef size_t at, size_before = batch.hashes.size, missing_before = batch.missing_values
        cdef Cursor ahead = cursor[0]
        cdef Segment segment = opened[0]
        cdef Feature feature
        while is_blank(delimiter(&ahead)):
            step_over(&ahead)
            if not read_feature(&ahead, &segment, &feature, batch):
                break  # `add_features` will meet the same fault
            if feature.value != 0 and feature.name_end > feature.name_start:
                for at in range(self.affixes.size // sizeof(Affix)):
                    if affixes[at].group == segment.group:
                        self.add_affix(&ahead, &segment, &feature, affixes + at, batch)
        batch.missing_values = missing_before
        batch.add_span(AFFIX_GROUP, AFFIX_GROUP, (batch.hashes.size - size_before) // sizeof(uint32_t))
        batch.hashes.room((cursor.marks_end - cursor.mark) * sizeof(uint32_t))
        batch.values.room((cursor.marks_end - cursor.mark) * sizeof(float))
        return 0

    cdef int add_affix(
        self, const Cursor* cursor, const Segment* segment, const Feature* feature,
        const Affix* affix, Batch batch,
    ) except -1 nogil:
        cdef uint32_t size = min(<uint32_t>affix.length, feature.name_end - feature.name_start)
        cdef const uint8_t* piece = cursor.text + (
            feature.name_start if affix.is_prefix else feature.name_end - size
        )
        cdef uint32_t kind = 13903957u + 27942141u * (2u * affix.length + affix.is_prefix)
        batch.add_feature(hash_name(piece, size, segment.seed, cursor.hashing) * kind, feature.value)
        cdef uint8_t[4] described = [
            affix.group, c"+" if affix.is_prefix else c"-", c"0" + affix.length, c"="
        ]
        if self.keeps_names:
            batch.names.append(b"affix^", 6)
            batch.names.append(&described[affix.group == DEFAULT_GROUP], 4 - (affix.group == DEFAULT_GROUP))
            batch.names.append(piece, size)
            batch.end_name()
        return 0


cdef inline inlined_void add_plain_features(Cursor* cursor, const Segment* segment, Batch batch) noexcept nogil:
    """The hot loop: `name` and `name:number`, each after one space. It stops before anything else,
    which is left to `read_feature`."""
    cdef const uint8_t* text = cursor.text
    cdef const uint32_t* mark = cursor.mark
    cdef uint32_t* hashes = <uint32_t*>(batch.hashes.data + batch.hashes.size)
    cdef float* values = <float*>(batch.values.data + batch.values.size)
    cdef uint32_t start, end, seed = segment.seed
    cdef size_t count = 0
    cdef float value, scale = segment.scale
    while text[mark[0]] == c" ":
        start, end = mark[0] + 1, mark[1]
        if text[end] != c":":
            mark += 1
            if end == start:
                continue
            value = scale
        elif end > start and text[mark[2]] != c":" and read_plain(text + end + 1, mark[2] - end - 1, &value):
            value *= scale
            if not isfinite(value):
                break
            mark += 2
        else:
            break
        hashes[count], values[count] = hash_name(text + start, end - start, seed, STRINGS), value
        count += value != 0
    cursor.mark = mark
    batch.hashes.size += count * sizeof(uint32_t)
    batch.values.size += count * sizeof(float)


cdef bint read_feature(Cursor* cursor, Segment* segment, Feature* feature, Batch batch) noexcept nogil:
    cdef uint32_t start = cursor.start, end = cursor.mark[0]
    feature[0] = Feature(
        hash_name(cursor.text + start, end - start, segment.seed, cursor.hashing), 0, start, end, 0, 0
    )
    if delimiter(cursor) != c":":
        feature.value = segment.scale if end > start else 0
        return True
    find_value(cursor)
    cdef const uint8_t* word = cursor.text + cursor.start
    cdef uint32_t size = cursor.mark[0] - cursor.start
    cdef Reading reading = read_number(word, size, &feature.value)
    if reading == MALFORMED:
        return fail(cursor, BAD_VALUE, start, cursor.mark[0])
    if reading == WORD and size:
        feature.hash = hash_name(word, size, feature.hash, cursor.hashing)
        feature.value, feature.word_start, feature.word_end = 1, cursor.start, cursor.mark[0]
        return True
    if reading == WORD:  # nothing follows the colon: VW reads 1 if the segment ends right there
        feature.value = cursor.start == end + 1
    elif reading == MISSING:
        feature.value = 0
        batch.missing_values += 1
    else:
        feature.value *= segment.scale
    if reading == TOO_LARGE or not isfinite(feature.value):
        return fail(cursor, INFINITE, start, cursor.mark[0])
    if end == start:
        feature.hash = segment.seed + segment.anonymous
        segment.anonymous += 1
    return True


cdef inline void find_value(Cursor* cursor) noexcept nogil:
    """From a colon to the token after it, which may follow blanks and hold further colons."""
    step_over(cursor)
    while cursor.mark[0] == cursor.start and is_blank(delimiter(cursor)):
        step_over(cursor)
    while delimiter(cursor) == c":":
        cursor.mark += 1


cdef int name_feature(const uint8_t* text, const Segment* segment, const Feature* feature, Batch batch) except -1 nogil:
    """`namespace^name^word`, without the parts that it lacks."""
    if segment.name_end > segment.name_start:
        batch.names.append(text + segment.name_start, segment.name_end - segment.name_start)
        batch.names.append(b"^", 1)
    batch.names.append(text + feature.name_start, feature.name_end - feature.name_start)
    if feature.word_end:
        batch.names.append(b"^", 1)
        batch.names.append(text + feature.word_start, feature.word_end - feature.word_start)
    return batch.end_name()
