"""From a batch to one whose numbers are replaced by their views, and whose texts by their groups.

A number that a row lacks is 0, as everywhere, unless the row has the feature `name=NA`. If the
number is then imputed, that feature stays.
"""

from array import array

cimport cython
from libc.math cimport isnan
from libc.stdint cimport uint8_t, uint32_t
from libc.stdio cimport snprintf
from libc.string cimport memset

from vwlite.core.batch cimport LIST_GROUP, SAVE_COMMAND, Batch, Row, Span
from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport inlined_bint
from vwlite.core.slot_index cimport SlotIndex
from vwlite.features.text_features cimport TextFeatures, TextOptions
from vwlite.features.views cimport EXACT, HATS, LINEAR, Seen, View, hash_of_point, look

from vwlite.options import views


cdef enum:
    LONGEST_POINT = 32  # bytes in the name of a view's feature


cdef struct NamedView:
    View view
    size_t number  # which one it is of
    Span span
    const char* namespace
    size_t namespace_size


@cython.final
cdef class Encoder:
    """An encoder applies one Encoding, on any number of threads at once."""

    cdef object encoding  # which owns the names
    cdef list knots  # which owns each view's numbers
    cdef size_t number_count
    cdef bint keeps_names, needs_names
    cdef SlotIndex number_index, text_index  # by a feature's hash, and by a namespace's
    cdef SlotIndex with_numbers  # the namespaces; unlike a category's, their look-ups are foreseen
    cdef SlotIndex no_words
    cdef Buffer targets  # uint32 for each key of the first: twice its number, plus 1 if missing
    cdef Buffer imputed  # a float for each number, which is NaN if it stays missing
    cdef Buffer views, texts

    def __init__(self, encoding):
        cdef uint32_t target
        cdef TextOptions options
        self.encoding, self.keeps_names = encoding, encoding.keeps_names
        self.number_count, self.knots = len(encoding.numbers), []
        self.number_index, self.text_index = SlotIndex(), SlotIndex()
        self.with_numbers, self.no_words = SlotIndex(), SlotIndex()
        self.targets, self.views, self.texts = Buffer(), Buffer(), Buffer()
        self.imputed = Buffer(array("f", [number.imputed for number in encoding.numbers]))
        for at, number in enumerate(encoding.numbers):
            for target, hash in enumerate([number.hash, number.missing_hash], 2 * at):
                if self.number_index.add(hash) * sizeof(target) > self.targets.size:
                    self.targets.append(&target, sizeof(target))
            self.with_numbers.add(number.seed)
            for view, namespace in number.views:
                self.add_view(view, at, namespace, number.group)
        for hash in encoding.no_words:
            self.no_words.add(hash)
        for words, adds_pairs, characters in encoding.texts:
            prefix_size = len(words.name) + bool(words.name)
            seed = characters.seed if characters else 0
            options = TextOptions(adds_pairs, bool(characters), prefix_size, seed)
            self.needs_names |= options.adds_characters
            if self.text_index.add(words.seed) * sizeof(options) > self.texts.size:
                self.texts.append(&options, sizeof(options))

    cdef int add_view(self, view, size_t number, namespace, uint32_t group) except -1:
        cdef Buffer numbers = Buffer(array("f", view.numbers))
        cdef NamedView named
        cdef bytes name = namespace.name
        self.knots.append(numbers)
        named.view.kind = {views.EXACT: EXACT, views.LINEAR: LINEAR}.get(view.kind, HATS)
        named.view.numbers, named.view.count = <float*>numbers.data, len(view.numbers)
        named.number, named.span = number, Span(namespace.seed, 0, group)
        named.namespace, named.namespace_size = name, len(name)
        return self.views.append(&named, sizeof(named))

    def encode(self, Batch source not None, size_t start, size_t stop, size_t most_features):
        """Return a batch with the features of some rows, under the same indices. It ends before
        `stop` if it has reached so many features."""
        if (self.keeps_names or self.needs_names) and source.name_ends.size != source.hashes.size:
            raise ValueError("the batch was read without names")
        cdef Batch out = Batch()
        cdef TextFeatures texts = TextFeatures(
            source, out, self.encoding.text_norm, self.keeps_names
        )
        cdef Buffer numbers = Buffer(self.number_count * sizeof(float) + 1)
        cdef size_t view_count = (stop - start) * (self.views.size // sizeof(NamedView))
        cdef size_t share = source.feature_count() * (stop - start) // max(source.size(), 1)
        cdef size_t expected = min(share + 2 * view_count, most_features)
        with nogil:
            out.hashes.room(expected * sizeof(uint32_t))  # growing by steps would copy them
            out.values.room(expected * sizeof(float))
            out.spans.room(expected * sizeof(Span))
            while out.size() < stop and out.feature_count() < most_features:
                row, made = source.row(out.size()), out.open_row(0)
                if out.size() > start and row.role < SAVE_COMMAND:
                    memset(numbers.data, 0, numbers.size)
                    self.add_spans(source, row, <float*>numbers.data, texts, out)
                    self.add_views(<float*>numbers.data, out)
                out.close_row(made)
        return out

    cdef int add_spans(
        self, Batch source, const Row* row, float* numbers, TextFeatures texts, Batch out
    ) except -1 nogil:
        """Add a row's texts and its other features. A number among words parts them in two."""
        cdef const uint32_t* hashes = <uint32_t*>source.hashes.data
        cdef size_t first, stop = row.first_feature
        for span in (<Span*>source.spans.data + row.first_span)[:row.span_count]:
            first, stop = stop, stop + span.count
            if span.group == LIST_GROUP:  # labels, which are read from the source
                continue
            if not (text := self.text_index.find(span.namespace)):
                self.add_others(source, span, first, numbers, out)
                continue
            options = <TextOptions*>self.texts.data + text - 1
            for at in range(first, stop if self.no_words.count else first):
                if self.no_words.find(hashes[at]):
                    texts.add(options, Span(span.namespace, at - first, span.group), first)
                    self.add_others(source, Span(span.namespace, 1, span.group), at, numbers, out)
                    first = at + 1
            texts.add(options, Span(span.namespace, stop - first, span.group), first)

    cdef inline inlined_bint add_others(
        self, Batch source, Span span, size_t first, float* numbers, Batch out
    ) except -1 nogil:
        """Add a span that is no text, but put its numbers that have views in `numbers`."""
        cdef const uint32_t* hashes = <uint32_t*>source.hashes.data
        cdef const float* values = <float*>source.values.data
        before, has_numbers = out.feature_count(), self.with_numbers.find(span.namespace)
        for at in range(first, first + span.count):
            if has_numbers and (key := self.number_index.find(hashes[at])):
                target = (<uint32_t*>self.targets.data)[key - 1]
                if target % 2 == 0:
                    numbers[target // 2] += values[at]
                    continue
                numbers[target // 2] += (<float*>self.imputed.data)[target // 2]
                if isnan(numbers[target // 2]):
                    continue
            out.add_feature(hashes[at], values[at])
            if self.keeps_names:
                source.put_name(at, 0, out.names)
                out.end_name()
        return out.add_span(span.namespace, span.group, out.feature_count() - before)

    cdef int add_views(self, const float* numbers, Batch out) except -1 nogil:
        """Both of a view's features are written whether or not they count, since a branch on that
        could not be predicted."""
        cdef size_t count = self.views.size // sizeof(NamedView), added = 0
        cdef uint32_t* hashes = <uint32_t*>out.hashes.room(2 * count * sizeof(uint32_t))
        cdef float* values = <float*>out.values.room(2 * count * sizeof(float))
        cdef Span* spans = <Span*>out.spans.room(count * sizeof(Span))
        cdef const NamedView* named = <NamedView*>self.views.data
        cdef Seen seen
        for _ in range(count):
            look(&named.view, numbers[named.number], &seen)
            for at in range(2):
                hashes[added + at] = hash_of_point(seen.points[at], named.span.namespace)
                values[added + at] = seen.values[at]
            for at in range(seen.count if self.keeps_names else 0):
                add_name(named, seen.points[at], out)
            spans[0] = Span(named.span.namespace, seen.count, named.span.group)
            spans, added, named = spans + (seen.count > 0), added + seen.count, named + 1
        out.hashes.size += added * sizeof(uint32_t)
        out.values.size += added * sizeof(float)
        out.spans.size = <uint8_t*>spans - out.spans.data


cdef int add_name(const NamedView* named, float point, Batch out) except -1 nogil:
    out.names.append(named.namespace, named.namespace_size)
    cdef char* room = <char*>out.names.room(LONGEST_POINT)
    if isnan(point):
        out.names.append(b"^missing", 8)
    elif named.view.kind == LINEAR:
        out.names.size += snprintf(room, LONGEST_POINT, b"^per_%.4g", <double>named.view.numbers[1])
    elif named.view.kind == EXACT:
        out.names.size += snprintf(room, LONGEST_POINT, b"^is_%.8g", <double>point)
    else:
        out.names.size += snprintf(room, LONGEST_POINT, b"^near_%.7g", <double>point)
    return out.end_name()
