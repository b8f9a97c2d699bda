"""The parser of VW's text format: `head |namespace:scale feature:value feature ... |...`"""

cimport cython
from libc.math cimport isfinite
from libc.stdint cimport uint8_t, uint32_t

from vwlite.core.batch cimport (
    AFFIX_GROUP, BAD_SCALE, BAD_VALUE, DEFAULT_GROUP, INFINITE, LONE_CR, SAVE_COMMAND, Batch, Row,
    Span,
)
from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport load_u32
from vwlite.readers.text.head cimport is_save_tag, parse_head
from vwlite.readers.text.lines cimport (
    Cursor, LineParser, at_line_end, delimiter, empty_queue, fail, is_blank, step_over
)
from vwlite.readers.tokens.name_queue cimport QUEUE_LENGTH
from vwlite.readers.tokens.names cimport STRINGS, Hashing, hash_name
from vwlite.readers.tokens.numbers cimport (
    FINITE, MALFORMED, MISSING, TOO_LARGE, WORD, Reading, read_number
)
from vwlite.readers.text.token_run cimport (
    SPACE_BAR, Namespace, TokenRun, change_namespace, queue_bare_names, queue_numbers
)

from vwlite.core.hashing import hash_namespace
from vwlite.readers.settings import listed_affixes, redefined_groups


# From one bar to the next.
cdef struct Segment:
    uint32_t name_start
    uint32_t name_end
    Namespace namespace
    float scale
    size_t first_feature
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
    cdef Namespace by_letter[256]  # most have a name of one letter
    cdef Buffer affixes

    def __init__(self, settings):
        super().__init__(settings)
        for byte, group in enumerate(redefined_groups(settings.redefine)):
            seed = hash_namespace(bytes([byte]), settings.hash_seed, settings.hash == "all")
            self.by_letter[byte] = Namespace(seed, group)
        self.affixes = Buffer(b"".join(map(bytes, listed_affixes(settings.affix))))

    cdef bint parse_row(self, Cursor* cursor, Batch batch, Row* row) except -1 nogil:
        cdef Segment segment
        cdef size_t count
        if not parse_head(self, cursor, batch, row):
            return False
        while delimiter(cursor) == c"|":
            step_over(cursor)
            if not self.open_segment(cursor, &segment):
                return False
            if self.affixes.size:
                self.add_affixes(cursor, &segment, batch)
            segment.first_feature = batch.feature_count()
            if not self.add_features(cursor, &segment, batch):
                return False
            count = batch.feature_count() - segment.first_feature
            batch.add_span(segment.namespace.seed, segment.namespace.group, count)
        if not at_line_end(cursor):
            return fail(cursor, LONE_CR, cursor.mark[0], cursor.mark[0])
        if batch.feature_count() == row.first_feature and is_save_tag(
            batch.tags.data + row.tag_start, batch.tags.size - row.tag_start
        ):
            row.role = SAVE_COMMAND
        return True

    cdef inline bint open_segment(self, Cursor* cursor, Segment* segment) noexcept nogil:
        """Read what touches the bar. Like every step here, it stops on the token's delimiter."""
        cdef uint32_t start = cursor.start, end = cursor.mark[0]
        segment.name_start, segment.name_end, segment.scale, segment.anonymous = start, end, 1, 0
        segment.namespace = self.namespace(cursor.text, start, end, cursor.hashing)
        if delimiter(cursor) != c":":
            return True
        find_value(cursor)
        cdef Reading reading = read_number(
            cursor.text + cursor.start, cursor.mark[0] - cursor.start, &segment.scale
        )
        if reading == FINITE and end > start:
            return True
        return fail(cursor, INFINITE if reading == TOO_LARGE else BAD_SCALE, start, cursor.mark[0])

    cdef inline Namespace namespace(
        self, const uint8_t* text, uint32_t start, uint32_t end, Hashing hashing
    ) noexcept nogil:
        cdef Namespace namespace = self.by_letter[text[start]]
        if end == start:
            return Namespace(self.default_seed, DEFAULT_GROUP)
        if end > start + 1:
            namespace.seed = hash_name(text + start, end - start, self.hash_seed, hashing)
        return namespace

    cdef inline bint add_features(
        self, Cursor* cursor, Segment* segment, Batch batch
    ) except -1 nogil:
        cdef bint plain = cursor.hashing == STRINGS and not (self.keeps_names or self.affixes.size)
        cdef Feature feature
        while is_blank(delimiter(cursor)):
            if cursor.queue.count == QUEUE_LENGTH:
                empty_queue(cursor, batch)
            if plain and not segment.anonymous:
                self.add_plain_features(cursor, segment, batch)
                if not is_blank(delimiter(cursor)) or cursor.queue.count == QUEUE_LENGTH:
                    continue
            step_over(cursor)
            if cursor.mark[0] == cursor.start and delimiter(cursor) != c":":
                continue
            empty_queue(cursor, batch)
            if not read_feature(cursor, segment, &feature, batch):
                return False
            if feature.value != 0:
                batch.add_feature(feature.hash, feature.value)
                if self.keeps_names:
                    name_feature(cursor.text, segment, &feature, batch)
        return True

    cdef inline int add_plain_features(
        self, Cursor* cursor, Segment* segment, Batch batch
    ) except -1 nogil:
        """The hot path: `name`, `name:number` and `|namespace`, each after one space. It stops
        before anything else, which is left to the general steps."""
        cdef const uint8_t* text = cursor.text
        cdef size_t before_queue = batch.feature_count() - cursor.queue.count
        cdef const uint32_t* mark
        cdef Namespace opened
        cdef TokenRun run = TokenRun(
            text=text,
            mark=cursor.mark,
            queue=cursor.queue,
            seeds=<uint32_t*>batch.hashes.data + before_queue,
            values=<float*>batch.values.data + before_queue,
            namespace=segment.namespace,
            scale=segment.scale,
            next_span=<Span*>batch.spans.room((QUEUE_LENGTH + 2) * sizeof(Span)),
            span_start=segment.first_feature - before_queue,
        )
        while True:
            queue_bare_names(&run, self.by_letter)
            mark = run.mark
            if text[mark[0]] != c" ":
                break
            if text[mark[1]] == c":":
                queue_numbers(&run)
                if run.mark == mark:
                    break
            elif load_u32(text + mark[0]) & 0xffff == SPACE_BAR and text[mark[2]] == c" ":
                opened = self.namespace(text, mark[1] + 1, mark[2], STRINGS)
                change_namespace(&run, cursor.queue.count, opened)
                run.mark += 2
            else:
                break
        # A segment with anonymous features does not come here, so only these can have changed.
        segment.namespace, segment.scale = run.namespace, run.scale
        segment.first_feature = <uint32_t>(before_queue + run.span_start)
        cursor.mark = run.mark
        batch.spans.size = <uint8_t*>run.next_span - batch.spans.data
        batch.hashes.size = batch.values.size = (before_queue + cursor.queue.count) * sizeof(float)
        return 0

    cdef int add_affixes(self, Cursor* cursor, const Segment* opened, Batch batch) except -1 nogil:
        """A look ahead over the segment, since VW visits its affixes before its features."""
        cdef const Affix* affixes = <Affix*>self.affixes.data
        cdef size_t at, first = batch.feature_count(), missing_before = batch.missing_values
        cdef Cursor ahead = cursor[0]
        cdef Segment segment = opened[0]
        cdef Feature feature
        empty_queue(cursor, batch)
        while is_blank(delimiter(&ahead)):
            step_over(&ahead)
            if not read_feature(&ahead, &segment, &feature, batch):
                break  # `add_features` will meet the same fault
            if feature.value != 0 and feature.name_end > feature.name_start:
                for at in range(self.affixes.size // sizeof(Affix)):
                    if affixes[at].group == segment.namespace.group:
                        self.add_affix(&ahead, &segment, &feature, affixes + at, batch)
        batch.missing_values = missing_before
        batch.add_span(AFFIX_GROUP, AFFIX_GROUP, batch.feature_count() - first)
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
        return 0


cdef bint read_feature(
    Cursor* cursor, Segment* segment, Feature* feature, Batch batch
) noexcept nogil:
    cdef uint32_t start = cursor.start, end = cursor.mark[0]
    feature[0] = Feature(
        hash_name(cursor.text + start, end - start, segment.namespace.seed, cursor.hashing),
        0, start, end, 0, 0,
    )
    if delimiter(cursor) != c":":
        feature.value = segment.scale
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
        feature.hash = segment.namespace.seed + segment.anonymous
        segment.anonymous += 1
    return True


cdef inline void find_value(Cursor* cursor) noexcept nogil:
    """From a colon to the token after it, which may follow blanks and hold further colons."""
    step_over(cursor)
    while cursor.mark[0] == cursor.start and is_blank(delimiter(cursor)):
        step_over(cursor)
    while delimiter(cursor) == c":":
        cursor.mark += 1


cdef int name_feature(
    const uint8_t* text, const Segment* segment, const Feature* feature, Batch batch
) except -1 nogil:
    """`namespace^name^word`, without the parts that it lacks."""
    if segment.name_end > segment.name_start:
        batch.names.append(text + segment.name_start, segment.name_end - segment.name_start)
        batch.names.append(b"^", 1)
    batch.names.append(text + feature.name_start, feature.name_end - feature.name_start)
    if feature.word_end:
        batch.names.append(b"^", 1)
        batch.names.append(text + feature.word_start, feature.word_end - feature.word_start)
    return batch.end_name()
