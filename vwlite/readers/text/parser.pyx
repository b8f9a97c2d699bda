"""The parser of VW's text format: `head |namespace:scale feature:value feature ... |...`"""

from libc.stdint cimport uint8_t, uint32_t

from vwlite.core.batch cimport (
    AFFIX_GROUP, BAD_VALUE, DEFAULT_GROUP, INFINITE, LONE_CR, SAVE_COMMAND, Batch, Row
)
from vwlite.core.buffer cimport Buffer
from vwlite.core.wide_lanes cimport HAS_VECTORS
from vwlite.readers.text.head cimport is_save_tag, parse_head
from vwlite.readers.text.lines cimport (
    Cursor, LineParser, at_line_end, delimiter, fail, is_blank, name_end, step_over
)
from vwlite.readers.text.plain_lines cimport parse_plain_lines
from vwlite.readers.text.segment cimport (
    Namespace, Namespaces, Segment, find_value, open_segment, read_value
)
from vwlite.readers.tokens.names cimport STRINGS, hash_missing, hash_name
from vwlite.readers.tokens.numbers cimport MALFORMED, MISSING, TOO_LARGE, WORD

from vwlite.core.hashing import hash_namespace
from vwlite.options.groups import redefined_groups
from vwlite.readers.settings import listed_affixes


cdef struct Feature:
    uint32_t hash
    float value  # 0 if it is to be dropped
    uint32_t name_start
    uint32_t name_end
    uint32_t word_start  # the `red` of `colour:red`
    uint32_t word_end
    bint is_missing


cdef struct Affix:
    uint8_t group
    uint8_t length
    uint8_t is_prefix


cdef class TextParser(LineParser):
    cdef Namespaces namespaces
    cdef Buffer affixes
    cdef public bint has_fast_path  # a test turns it off, to compare the two ways

    def __init__(self, settings):
        super().__init__(settings)
        for byte, group in enumerate(redefined_groups(settings.redefine)):
            seed = hash_namespace(bytes([byte]), settings.hash_seed, settings.hash == "all")
            self.namespaces.by_letter[byte] = Namespace(seed, group)
        self.namespaces.default = Namespace(self.default_seed, DEFAULT_GROUP)
        self.namespaces.hash_seed = settings.hash_seed
        self.affixes = Buffer(b"".join(map(bytes, listed_affixes(settings.affix))))
        self.has_fast_path = (
            HAS_VECTORS and self.hashing == STRINGS and not (self.keeps_names or self.affixes.size)
            and (self.labels is None or self.labels.reads_one_line)
        )

    cdef bint parse_plain_run(self, Cursor* cursor, Batch batch, Buffer scratch) except -1 nogil:
        return (
            HAS_VECTORS and self.has_fast_path
            and parse_plain_lines(self, &self.namespaces, cursor, batch, scratch)
        )

    cdef bint parse_row(self, Cursor* cursor, Batch batch, Row* row) except -1 nogil:
        cdef Segment segment
        if not parse_head(self, cursor, batch, row):
            return False
        while delimiter(cursor) == c"|":
            step_over(cursor)
            if not open_segment(&self.namespaces, cursor, &segment):
                return False
            if self.affixes.size:
                self.add_affixes(cursor, &segment, batch)
            first = batch.feature_count()
            if not self.add_features(cursor, &segment, batch):
                return False
            batch.add_span(
                segment.namespace.seed, segment.namespace.group, batch.feature_count() - first
            )
        if not at_line_end(cursor):
            return fail(cursor, LONE_CR, cursor.mark[0], cursor.mark[0])
        if batch.feature_count() == row.first_feature and is_save_tag(
            batch.tags.data + row.tag_start, batch.tags.size - row.tag_start
        ):
            row.role = SAVE_COMMAND
        return True

    cdef inline bint add_features(
        self, Cursor* cursor, Segment* segment, Batch batch
    ) except -1 nogil:
        cdef Feature feature
        while is_blank(delimiter(cursor)):
            step_over(cursor)
            if cursor.mark[0] == cursor.start:
                continue
            if not read_feature(cursor, segment, &feature):
                return False
            if feature.is_missing:
                self.take_missing(cursor.text, segment, &feature, batch)
            if feature.value != 0:
                batch.add_feature(feature.hash, feature.value)
                if self.keeps_names:
                    name_feature(cursor.text, segment, &feature, batch)
        return True

    cdef void take_missing(
        self, const uint8_t* text, const Segment* segment, Feature* feature, Batch batch
    ) noexcept nogil:
        cdef uint32_t size = feature.name_end - feature.name_start
        if self.marks_missing and size:
            feature.hash = hash_missing(text + feature.name_start, size, segment.namespace.seed)
            feature.value = segment.scale
        else:
            batch.missing_values += 1

    cdef int add_affixes(self, Cursor* cursor, const Segment* opened, Batch batch) except -1 nogil:
        """Look ahead over the segment, since VW visits its affixes before its features."""
        cdef const Affix* affixes = <Affix*>self.affixes.data
        cdef size_t first = batch.feature_count()
        cdef Cursor ahead = cursor[0]
        cdef Segment segment = opened[0]
        cdef Feature feature
        while is_blank(delimiter(&ahead)):
            step_over(&ahead)
            if not read_feature(&ahead, &segment, &feature):
                break  # `add_features` will meet the same fault
            if feature.value != 0 and feature.name_end > feature.name_start:
                for at in range(self.affixes.size // sizeof(Affix)):
                    if affixes[at].group == segment.namespace.group:
                        self.add_affix(&ahead, &segment, &feature, affixes + at, batch)
        batch.add_span(AFFIX_GROUP, AFFIX_GROUP, batch.feature_count() - first)

    cdef int add_affix(
        self, const Cursor* cursor, const Segment* segment, const Feature* feature,
        const Affix* affix, Batch batch,
    ) except -1 nogil:
        cdef uint32_t size = min(<uint32_t>affix.length, feature.name_end - feature.name_start)
        piece = cursor.text + (feature.name_start if affix.is_prefix else feature.name_end - size)
        cdef uint32_t kind = 13903957u + 27942141u * (2u * affix.length + affix.is_prefix)
        batch.add_feature(
            hash_name(piece, size, segment.namespace.seed, cursor.hashing) * kind, feature.value
        )
        cdef uint8_t[4] described = [
            affix.group, c"+" if affix.is_prefix else c"-", c"0" + affix.length, c"="
        ]
        if self.keeps_names:
            batch.names.append(b"affix^", 6)
            batch.names.append(
                &described[affix.group == DEFAULT_GROUP], 4 - (affix.group == DEFAULT_GROUP)
            )
            batch.names.append(piece, size)
            batch.end_name()


cdef inline bint read_feature(Cursor* cursor, Segment* segment, Feature* feature) noexcept nogil:
    cdef uint32_t start = cursor.start, end = name_end(cursor)
    feature[0] = Feature(
        hash_name(cursor.text + start, end - start, segment.namespace.seed, cursor.hashing),
        segment.scale, start, end, 0, 0, False,
    )
    if end == cursor.mark[0]:
        return True
    find_value(cursor, end)
    cdef uint32_t size = cursor.mark[0] - cursor.start
    if size == 0:  # nothing follows the colon: VW reads 1 if the segment ends right there
        feature.value = cursor.start == end + 1
    else:
        reading = read_value(
            cursor.text + cursor.start, size, segment.scale, cursor.hashing,
            &feature.hash, &feature.value,
        )
        if reading == WORD:
            feature.word_start, feature.word_end = cursor.start, cursor.mark[0]
            return True
        if reading == MALFORMED or reading == TOO_LARGE:
            return fail(
                cursor, INFINITE if reading == TOO_LARGE else BAD_VALUE, start, cursor.mark[0]
            )
        feature.is_missing = reading == MISSING
    if end == start:
        feature.hash = segment.namespace.seed + segment.anonymous
        segment.anonymous += 1
    return True


cdef int name_feature(
    const uint8_t* text, const Segment* segment, const Feature* feature, Batch batch
) except -1 nogil:
    """Add the name `namespace^name^word`, without the parts that it lacks."""
    if segment.name_end > segment.name_start:
        batch.names.append(text + segment.name_start, segment.name_end - segment.name_start)
        batch.names.append(b"^", 1)
    batch.names.append(text + feature.name_start, feature.name_end - feature.name_start)
    if feature.word_end:
        batch.names.append(b"^", 1)
        batch.names.append(text + feature.word_start, feature.word_end - feature.word_start)
    if feature.is_missing:
        batch.names.append(b"=NA", 3)
    return batch.end_name()
