"""From a batch to one that has a row for each action, which is then expanded as any other.

An action is a line of an event or a row of the model's own, with the shared features after
its own. Or it is one of K copies of a single line, which differ only in where their weights lie.
"""

from libc.string cimport memcpy, memset

from vwlite.core.batch cimport (
    NO_ACTIONS, NO_FAULT, SAVE_COMMAND, TOO_MANY_FEATURES, UNLABELLED, Span
)
from vwlite.core.lists cimport LINES, Pairs, list_of, without_lists
from vwlite.core.row_copier cimport Cursor, copy_line, copy_names, extend, start_of
from vwlite.features.ngrams cimport count_ngrams

from vwlite.core import limits


cdef size_t MAX_FEATURES = limits.MAX_FEATURES


cdef class Actions:
    def __init__(self, config, plan, Batch stored):
        task = config.task
        self.stored, self.keeps_names = stored, config.reads_names and task.is_multiline
        self.counts_shared_once = task.counts_shared_once
        memcpy(self.ignored, <const char*>plan.ignored, 256)
        memcpy(self.ngram, <const char*>plan.ngram, 256)
        memcpy(self.skips, <const char*>plan.skips, 256)
        self.counts_one_copy, self.has_constant = task.counts_one_copy, not config.noconstant
        if not task.is_multiline:
            self.copies, self.models = config.classes, config.outputs
            self.shift = (config.outputs - 1).bit_length()
            self.mask = -1 << (config.classes * config.outputs).bit_length() & 0xffffffff

    @property
    def shared_groups(self):
        return {group for group in range(256) if self.is_shared[group]}

    def rows_of(self, Batch batch not None, size_t start, size_t stop):
        """Yield batches that have the actions of some events."""
        cdef Extent unused
        while start < min(stop, batch.size()):
            out = self.new_rows(batch)
            while start < min(stop, batch.size()) and out.feature_count() + out.size() < 1 << 20:
                self.add_rows(batch, start, &unused, out)
                start += 1
            yield out

    cdef Batch new_rows(self, Batch batch):
        """Return an empty batch for the actions of another's rows."""
        cdef Batch out = Batch()
        if self.keeps_names and batch.name_ends.size != batch.hashes.size:
            raise ValueError("the batch was read without names")
        if self.copies:
            out.spans, out.hashes, out.values = batch.spans, batch.hashes, batch.values
        return out

    cdef int add_rows(self, Batch batch, size_t index, Extent* extent, Batch out) except -1 nogil:
        """Add a row's actions. Give its extent any fault, and any change to its reported count."""
        if self.copies:
            return self.add_copies(batch, batch.row(index), extent, out)
        if batch.row(index).role < SAVE_COMMAND:
            return self.add_lines(batch, batch.row(index), extent, out)

    cdef int add_lines(
        self, Batch batch, const Row* row, Extent* extent, Batch out
    ) except -1 nogil:
        cdef Pairs lines = list_of(batch, row, LINES)
        cdef Row rest = without_lists(batch, row), shared = rest
        cdef size_t count = lines.count - 1, spans = 0
        for at in range(lines.count):
            spans += lines.keys[at]
        if self.stored is not None and not lines.count:
            count = self.stored.size()
        elif lines.count > 1 and spans == rest.span_count:
            shared = take_line(batch, &rest, lines.keys[0])
        else:  # only a damaged cache has such a row
            extent.oversized = NO_ACTIONS
            return 0
        if count * shared.feature_count > MAX_FEATURES:
            extent.oversized = TOO_MANY_FEATURES
            return 0
        for span in (<Span*>batch.spans.data + shared.first_span)[:shared.span_count]:
            self.is_shared[span.group] = True
        if lines.count:
            add_actions(out, batch, rest, lines.keys + 1, count, batch, shared, self.keeps_names)
        else:
            rest = self.stored.row(0)[0]
            rest.span_count = self.stored.spans.size // sizeof(Span)
            rest.feature_count = self.stored.feature_count()
            add_actions(out, self.stored, rest, NULL, count, batch, shared, self.keeps_names)
        if self.counts_shared_once and (not lines.count or lines.values[0]):
            extent.reported = self.has_constant - (count - 1) * self.count_features(batch, &shared)

    cdef int add_copies(
        self, Batch batch, const Row* row, Extent* extent, Batch out
    ) except -1 nogil:
        cdef Row line = without_lists(batch, row)
        cdef const uint32_t* hashes = <uint32_t*>batch.hashes.data + line.first_feature
        for _ in range(self.copies):
            out.rows.append(&line, sizeof(Row))
        for at in range(1, line.feature_count):
            differences = hashes[at] ^ hashes[at - 1]
            if differences and not differences << self.shift & self.mask:
                self.has_merged_features = True
        if self.counts_one_copy:
            extent.reported = self.count_features(batch, &line) + self.has_constant

    cdef size_t count_features(self, Batch batch, const Row* line) except? 0 nogil:
        """Return how many a line has before any interaction."""
        cdef const Span* spans = <Span*>batch.spans.data + line.first_span
        cdef uint32_t[256] counts
        cdef size_t total = 0
        memset(counts, 0, sizeof(counts))
        for span in spans[:line.span_count]:
            counts[span.group] += 0 if self.ignored[span.group] else span.count
        for span in spans[:line.span_count]:
            count, counts[span.group] = counts[span.group], 0
            total += count + <size_t>count_ngrams(
                count, self.ngram[span.group], self.skips[span.group]
            )
        return total


cdef int add_actions(
    Batch out, Batch source, Row rest, const uint32_t* span_counts, size_t count, Batch context,
    Row shared, bint with_names,
) except -1 nogil:
    """Add a row for each action. They are the lines in `rest`, of so many spans each, or else the
    rows of `source`. `rest` covers them all. A row's column is where its shared spans begin."""
    cdef Row* rows = <Row*>out.rows.extend(count * sizeof(Row))
    cdef Cursor cursor, common = start_of(context, &shared)
    cdef size_t span = out.spans.size // sizeof(Span), feature = out.feature_count()
    extend(
        out, rest.span_count + count * shared.span_count,
        rest.feature_count + count * shared.feature_count, &cursor,
    )
    for at in range(count):
        own = take_line(source, &rest, span_counts[at]) if span_counts else source.row(at)[0]
        copy_line(&cursor, start_of(source, &own), &own)
        copy_line(&cursor, common, &shared)
        rows[at] = Row(
            line=shared.line, source=0, column=own.span_count, label=0, weight=1, base=0,
            first_span=span, span_count=own.span_count + shared.span_count,
            first_feature=feature, feature_count=own.feature_count + shared.feature_count,
            tag_start=0, tag_size=0, role=UNLABELLED, fault=NO_FAULT, lines_to_fault=0,
        )
        span += own.span_count + shared.span_count
        feature += own.feature_count + shared.feature_count
        if with_names:
            copy_names(out, source, &own)
            copy_names(out, context, &shared)
    out.spans.size = span * sizeof(Span)
    out.hashes.size = out.values.size = feature * sizeof(float)


cdef inline Row take_line(Batch batch, Row* rest, uint32_t span_count) noexcept nogil:
    cdef Row line = rest[0]
    line.span_count, line.feature_count = span_count, 0
    for span in (<Span*>batch.spans.data + line.first_span)[:span_count]:
        line.feature_count += span.count
    rest.first_span += span_count
    rest.first_feature += line.feature_count
    return line
