"""From a batch's rows to examples: features in VW's visiting order, and crossed."""

from libc.stdint cimport uint16_t, uint32_t
from libc.string cimport memcpy, memset

from vwlite.core.batch cimport (
    CONSTANT_HASH, CONSTANT_PLACE, LIST_GROUP, NO_FAULT, TOO_MANY_FEATURES, TOO_MANY_INTERACTIONS,
    Fault, Row, Span,
)
from vwlite.core.bytes cimport prefetch_output
from vwlite.core.examples cimport Extent
from vwlite.core.lanes cimport LANES
from vwlite.features.crossing cimport Interaction, append_pairs, append_products, count_products
from vwlite.features.feature_slice cimport FeatureSlice, append_slice
from vwlite.features.in_place cimport view_in_place
from vwlite.features.lineage cimport CONSTANT_ID
from vwlite.features.ngrams cimport append_ngrams, count_ngrams
from vwlite.features.row_interactions cimport GROUPS, RowInteractions
from vwlite.features.row_template cimport (
    MOST_PAIRS, PAIRS_TO_AN_INTERACTION, RowTemplate, append_listed_pairs, have_same_spans,
    is_uniform, list_pairs,
)

from vwlite.core import limits


cdef size_t MAX_FEATURES = limits.MAX_FEATURES


cdef enum:
    PIECE = 1 << 20  # features, or class scores, after which an Examples takes no further row
    SMALL_EXAMPLE = 1 << 12  # features that can be given room without counting them


cdef class Expander:
    """An expander applies one FeaturePlan, on any number of threads at once."""

    def __init__(self, plan, Actions actions=None):
        self.plan, self.actions = plan, actions
        self.output_bits = plan.output_bits
        self.constant, self.permutations = plan.constant, plan.permutations
        self.interacts = plan.highest_order > 0
        self.rearranges = any(plan.ignored) or any(plan.ignored_linear) or max(plan.ngram) > 1
        self.rearranges |= actions is not None and actions.copies > 0
        memcpy(self.ignored, <const char*>plan.ignored, GROUPS)
        memcpy(self.ignored_linear, <const char*>plan.ignored_linear, GROUPS)
        memcpy(self.ngram, <const char*>plan.ngram, GROUPS)
        memcpy(self.skips, <const char*>plan.skips, GROUPS)
        self.namespace_count, self.namespaces = len(plan.namespaces), SlotIndex()
        for namespace in plan.namespaces:
            self.namespaces.append(namespace)
        if plan.encoding:
            from vwlite.features.encoder import Encoder  # most runs need not import it

            self.encoder = Encoder(plan.encoding)

    @property
    def expands(self):
        return self.interacts or self.rearranges or (self.encoder or self.actions) is not None

    def expand(self, Batch batch not None, size_t start=0):
        """Return the examples of as many rows from `start` as fit a modest amount of memory."""
        cdef Examples examples = Examples(batch, start)
        cdef size_t stop = min(batch.size(), start + max(PIECE >> self.output_bits, 1))
        cdef bint is_done = False
        if self.encoder is not None:
            examples.encoded = self.encoder.encode(batch, start, stop, PIECE // 4)
            stop = examples.encoded.size()
        if self.actions is not None:
            return self.expand_actions(examples, stop)
        if not (self.interacts or self.rearranges):
            with nogil:
                is_done = view_in_place(examples, stop, self.constant, MAX_FEATURES)
        if is_done:
            return examples
        cdef Expansion expansion = Expansion(self, examples, None)
        with nogil:
            expansion.add_rows(stop, PIECE)
        return examples

    cdef Examples expand_actions(self, Examples examples, size_t stop):
        cdef Examples each = Examples(self.actions.new_rows(examples.encoded), 0)
        cdef Expansion expansion = Expansion(self, each, None, examples.encoded)
        cdef bint has_room = True
        cdef size_t most = PIECE // 8 if self.actions.copies else PIECE  # a block has many of those
        examples.actions, examples.first_actions = each, Buffer(sizeof(uint32_t))
        with nogil:
            while examples.stop < stop and has_room:
                has_room = expansion.add_actions(examples, stop)
                has_room &= expansion.feature_count() + each.stop < most
                examples.stop += 1
        examples.hashes, examples.values = each.hashes, each.values
        return examples

    cdef Examples trace(self, Examples examples, Lineage lineage):
        """Return the same examples, with ids that `lineage` can name in place of their hashes."""
        cdef Examples traced = Examples(examples.batch, examples.start)
        traced.encoded = examples.encoded
        Expansion(self, traced, lineage).add_rows(examples.stop, <size_t>-1)
        return traced

    def warnings(self):
        yield from self.plan.unmatched({at for at in range(OPERANDS) if self.seen[at]})
        yield from self.action_warnings()

    def action_warnings(self):
        """Yield what is doubtful about the actions so far, unless that has been said."""
        if self.actions is None or self.has_warned:
            return
        if (shared := self.actions.shared_groups) and not self.plan.crosses_any(shared):
            self.has_warned, letter = True, max(shared)
            pair = f"{chr(letter)}:" if bytes([letter]).isalnum() else f"'\\x{letter:02x}:'"
            yield (
                "the shared features are crossed with nothing, so they add the same to every "
                "action's score and cannot sway the choice; cross them with the actions' "
                f"namespaces, by first letters, as in -q {pair}"
            )
        if self.actions.has_merged_features:
            self.has_warned = True
            yield (
                "features that are named by nearby numbers share one weight under this task, as "
                "in VW; put a letter before their names, or give --hash all"
            )

    cdef bytes interactions_for(self, Batch batch, bint are_alike):
        """Return a list that serves all of the batch's rows, or None if each needs its own."""
        cdef uint8_t[GROUPS] present, listed
        cdef size_t count = 0
        cdef size_t most_spans
        memset(present, 0, GROUPS)
        with nogil:
            most_spans = mark_groups(batch, 1 if are_alike else batch.size(), present)
            if self.actions is not None and self.actions.stored is not None:
                most_spans += mark_groups(self.actions.stored, self.actions.stored.size(), present)
            present[LIST_GROUP] = False
            for at in range(GROUPS):
                if present[at] and not self.ignored[at]:
                    self.seen[at] = True
                    listed[count] = at
                    count += 1
        return self.plan.shared_interactions((<char*>listed)[:count], most_spans)


cdef size_t mark_groups(Batch batch, size_t rows, uint8_t* present) noexcept nogil:
    """Mark the groups of a batch's first rows, and return the most spans that any has."""
    cdef uint32_t most = 0
    for row in batch.row(0)[:rows]:
        most = max(most, row.span_count)
        for span in (<Span*>batch.spans.data + row.first_span)[:row.span_count]:
            present[span.group] = True
    return most


cdef class Expansion:
    """This is the scratch state of one call to `expand`."""

    cdef Expander expander
    cdef Batch batch
    cdef Examples examples
    cdef Lineage lineage
    cdef const uint32_t* hashes  # the batch's, or ids under a lineage
    cdef uint32_t constant  # likewise
    cdef bytes interaction_list
    cdef RowInteractions by_row  # None if that list serves every row
    cdef const uint16_t* interactions
    cdef const uint16_t* interactions_end
    cdef int highest_order
    cdef Buffer gathered

    cdef FeatureSlice operands[OPERANDS]  # of the row at hand; the count of an absent one is 0
    cdef uint16_t order[OPERANDS]  # its groups as first met, then the namespaces of --cross
    cdef uint8_t group_of[OPERANDS]
    cdef uint32_t finished[OPERANDS]  # in that order: the gathered features that have their n-grams
    cdef int group_count
    cdef size_t shared_count  # of the last features of the row, which `add_shared` has added
    cdef Interaction crossing  # the one at hand
    cdef RowTemplate template
    cdef bint is_uniform

    def __cinit__(self, Expander expander, Examples examples, Lineage lineage, Batch source=None):
        """The rows of actions are yet to be made, from those of a `source`."""
        self.expander, self.examples, self.lineage = expander, examples, lineage
        self.batch = examples.encoded
        self.hashes = <uint32_t*>(self.batch.hashes if lineage is None else lineage.originals).data
        if lineage is None:
            self.constant = CONSTANT_PLACE if self.batch.holds_places() else <int>CONSTANT_HASH
        else:
            self.constant = CONSTANT_ID
        with nogil:
            self.is_uniform = is_uniform(self.batch)
        source = self.batch if source is None else source
        self.interaction_list = (
            expander.interactions_for(source, self.is_uniform) if expander.interacts else b""
        )
        if self.interaction_list is None:
            self.by_row = RowInteractions(expander.plan)
        else:
            self.interactions = <const uint16_t*><const char*>self.interaction_list
            self.interactions_end = self.interactions + len(self.interaction_list) // 2
        self.highest_order = expander.plan.highest_order
        self.gathered = Buffer()
        self.crossing = Interaction(&self.operands[0], NULL, 0, expander.permutations)
        cdef size_t pairs = (self.interactions_end - self.interactions) // 3
        self.reserve(self.batch.feature_count() + self.batch.size() * (1 + pairs))

    cdef int reserve(self, size_t features) except -1 nogil:
        cdef FeatureSlice out
        self.make_room_for(&out, min(features, <size_t>PIECE))

    cdef bint add_actions(self, Examples whole, size_t last) except -1 nogil:
        """Add the actions of the next of some examples. Return False if they were cut short."""
        cdef Extent* extent = <Extent*>whole.extents.extend(sizeof(Extent))
        cdef size_t first = self.batch.size(), stop
        extent[0] = Extent(self.feature_count(), 0, 0, NO_FAULT)
        if not self.expander.actions.copies:  # to write over the last event's keeps them in cache
            self.batch.spans.size = 0
            self.batch.drop_features(0)
        self.expander.actions.add_rows(whole.encoded, whole.stop, extent, self.batch)
        (<uint32_t*>whole.first_actions.extend(sizeof(uint32_t)))[0] = stop = self.batch.size()
        self.hashes, self.shared_count = <uint32_t*>self.batch.hashes.data, 0
        self.template.row = NULL
        if first < stop and not self.expander.rearranges:
            self.add_shared(self.batch.row(first))
        self.add_rows(stop, extent.start + MAX_FEATURES)
        extent.count = self.feature_count() - extent.start
        for at in range(first, self.examples.stop):
            action = self.examples.extent(at)
            if not self.expander.actions.counts_one_copy:
                extent.reported += action.reported + self.shared_count
            extent.oversized = action.oversized if action.oversized else extent.oversized
        if first == 0 < stop:  # the others are likely alike
            self.reserve(extent.count * (last - whole.stop))
            self.batch.rows.room(min(stop * (last - whole.stop), <size_t>PIECE // 16) * sizeof(Row))
            self.point_to_features()
        if self.examples.stop < stop:
            extent.oversized = TOO_MANY_FEATURES
        return self.examples.stop == stop

    cdef int add_shared(self, const Row* action) except -1 nogil:
        """Add the linear features that end the row of each of an event's actions, just once."""
        cdef const Span* spans = <Span*>self.batch.spans.data + action.first_span
        cdef FeatureSlice out
        cdef Extent unused
        for span in spans[action.column:action.span_count]:
            self.shared_count += span.count
        own = action.feature_count - self.shared_count
        hashes, values = self.hashes + action.first_feature + own, self.values_of(action) + own
        self.make_room_for(&out, self.shared_count)
        append_slice(&out, hashes, values, self.shared_count)
        self.keep(&out, &unused)

    cdef int add_rows(self, size_t stop, size_t budget) except -1 nogil:
        while self.examples.stop < stop and self.feature_count() < budget:
            extent = <Extent*>self.examples.extents.extend(sizeof(Extent))
            extent[0] = Extent(self.feature_count(), 0, 0, NO_FAULT)
            row = self.batch.row(self.examples.stop)
            if self.template.row and (
                self.is_uniform or have_same_spans(self.batch, row, self.template.row)
            ):
                self.add_by_template(row, extent)
            else:
                extent.oversized = self.add_row(row, extent)
                for at in range(self.group_count):
                    self.operands[self.order[at]].count = 0
            self.examples.stop += 1
        self.point_to_features()

    cdef inline void point_to_features(self) noexcept nogil:
        self.examples.hashes = <uint32_t*>self.examples.expanded_hashes.data
        self.examples.values = <float*>self.examples.expanded_values.data

    cdef Fault add_row(self, const Row* row, Extent* extent) except? TOO_MANY_FEATURES nogil:
        """Add linear features, the constant, then interactions, or return the limit they pass."""
        cdef bint in_place = self.find_groups(row) and not self.expander.rearranges
        cdef size_t linear = row.feature_count
        if self.by_row is not None:
            if not self.by_row.list_for(self.order, self.group_count):
                return TOO_MANY_INTERACTIONS
            self.interactions = <uint16_t*>self.by_row.entries.data
            self.interactions_end = self.interactions + self.by_row.entries.size // 2
        if not in_place or self.expander.namespace_count:
            if not self.gather(row):
                return TOO_MANY_FEATURES
            linear = 0
            for at in range(self.group_count):
                linear += self.operands[self.order[at]].count
        cdef double crossed = self.most_crossed()
        if linear + crossed > SMALL_EXAMPLE:  # the bound depends on the batch, so cannot refuse
            crossed = self.count_crossed()
        cdef double total = linear + self.expander.constant + crossed
        if total > MAX_FEATURES:
            return TOO_MANY_FEATURES

        cdef FeatureSlice out
        self.make_room_for(&out, <size_t>total)
        if in_place or self.shared_count:
            linear -= self.shared_count
            append_slice(&out, self.hashes + row.first_feature, self.values_of(row), linear)
        else:
            for at in range(self.group_count):
                group = self.operands + self.order[at]
                if not self.expander.ignored_linear[self.order[at]]:
                    append_slice(&out, group.hashes, group.values, group.count)
        cdef size_t unused = linear - out.count
        if self.expander.rearranges and self.expander.actions is not None:  # see `linear_count`
            self.batch.row(self.examples.stop).base = <float>out.count - row.feature_count
        self.append_constant(&out)
        self.append_crossed(&out)
        self.keep(&out, extent)
        extent.reported += unused
        if in_place and not self.expander.namespace_count:
            self.make_template(row, out.count - linear)
        return NO_FAULT

    cdef inline void make_template(self, const Row* row, size_t products) noexcept nogil:
        """Make the row at hand the template, if it suits and the row before it was alike."""
        cdef size_t interactions = (self.interactions_end - self.interactions) // 3
        if (
            self.highest_order == 2 and self.lineage is None
            and products <= min(<size_t>MOST_PAIRS, PAIRS_TO_AN_INTERACTION * interactions)
            and row.first_span and have_same_spans(self.batch, row, row - 1)
        ):
            self.template.row = row
            list_pairs(
                &self.template, self.hashes + row.first_feature, self.operands, self.interactions,
                self.interactions_end, self.expander.permutations,
            )

    cdef inline int add_by_template(self, const Row* row, Extent* extent) except -1 nogil:
        cdef const uint32_t* hashes = self.hashes + row.first_feature
        cdef FeatureSlice out
        self.make_room_for(&out, row.feature_count + 1 + self.template.count)
        append_slice(&out, hashes, self.values_of(row), row.feature_count - self.shared_count)
        self.append_constant(&out)
        append_listed_pairs(&out, &self.template, hashes, self.values_of(row))
        self.keep(&out, extent)

    cdef inline size_t feature_count(self) noexcept nogil:
        return self.examples.expanded_hashes.size // sizeof(uint32_t)

    cdef inline int make_room_for(self, FeatureSlice* out, size_t count) except -1 nogil:
        out.hashes = <uint32_t*>self.examples.expanded_hashes.room(count * sizeof(uint32_t))
        out.values = <float*>self.examples.expanded_values.room(count * sizeof(float))
        out.count = 0

    cdef inline void append_constant(self, FeatureSlice* out) noexcept nogil:
        if self.expander.constant:
            out.hashes[out.count] = self.constant
            out.values[out.count] = 1
            out.count += 1

    cdef inline void keep(self, const FeatureSlice* out, Extent* extent) noexcept nogil:
        cdef size_t at
        for at in range(0, min(out.count, <size_t>256), 16):
            prefetch_output(out.hashes + at)
            prefetch_output(out.values + at)
        extent.count = extent.reported = out.count
        self.examples.expanded_hashes.size += out.count * sizeof(uint32_t)
        self.examples.expanded_values.size += out.count * sizeof(float)

    cdef inline float* values_of(self, const Row* row) noexcept nogil:
        return <float*>self.batch.values.data + row.first_feature

    cdef inline bint find_groups(self, const Row* row) noexcept nogil:
        """Count each group's features and point to its first. True if no group is scattered."""
        cdef const Span* spans = <Span*>self.batch.spans.data + row.first_span
        cdef uint32_t* hashes = <uint32_t*>self.hashes + row.first_feature
        cdef float* values = self.values_of(row)
        cdef const Span* end = spans + row.span_count
        cdef const uint8_t* ignored = self.expander.ignored
        cdef bint together = True
        cdef size_t count, group, groups = 0
        while spans < end:
            group, count = spans.group, spans.count
            if self.operands[group].count:
                together &= self.operands[group].hashes + self.operands[group].count == hashes
                self.operands[group].count += count
            elif not ignored[group]:
                self.operands[group] = FeatureSlice(hashes, values, count)
                self.order[groups] = group
                groups += 1
            hashes, values, spans = hashes + count, values + count, spans + 1
        self.group_count = groups
        return together

    cdef bint gather(self, const Row* row) except -1 nogil:
        """Copy each operand's features together, then its n-grams. False if they are too many."""
        cdef const Span* spans = <Span*>self.batch.spans.data + row.first_span
        cdef int operand_count = self.group_count + self.expander.namespace_count
        hashes, values = self.hashes + row.first_feature, self.values_of(row)
        self.count_namespaces(row)
        if not self.lay_out_operands(operand_count):
            return False
        for at in range(row.span_count):
            span = spans[at]
            if at and at == row.column and self.expander.actions is not None:  # shared ones follow
                self.finish_operands(operand_count)
            if not self.expander.ignored[span.group]:
                append_slice(self.operands + span.group, hashes, values, span.count)
                if operand := self.operand_of(span.namespace):
                    append_slice(self.operands + operand, hashes, values, span.count)
            hashes, values = hashes + span.count, values + span.count
        self.finish_operands(operand_count)
        if self.expander.actions is not None and self.expander.actions.copies:
            self.move_operands(operand_count)
        return True

    cdef int finish_operands(self, int operand_count) except -1 nogil:
        """Append the n-grams of the features that each operand has gained since the last call."""
        cdef FeatureSlice gained
        if not self.expander.rearranges:
            return 0
        for at in range(operand_count):
            operand, group = self.operands + self.order[at], self.group_of[self.order[at]]
            done, count = self.finished[at], operand.count
            gained = FeatureSlice(operand.hashes + done, operand.values + done, count - done)
            longest, skips = self.expander.ngram[group], self.expander.skips[group]
            append_ngrams(&gained, longest, skips, self.lineage)
            operand.count = self.finished[at] = done + gained.count

    cdef void move_operands(self, int operand_count) noexcept nogil:
        """Give the features the hashes that they have in the copy at hand."""
        for at in range(operand_count):
            operand = self.operands + self.order[at]
            for feature in range(operand.count):
                hash = operand.hashes[feature]
                operand.hashes[feature] = self.expander.actions.moved(hash, self.examples.stop)
        self.constant = self.expander.actions.moved(CONSTANT_HASH, self.examples.stop)

    cdef void count_namespaces(self, const Row* row) noexcept nogil:
        cdef const Span* spans = <Span*>self.batch.spans.data + row.first_span
        if not self.expander.namespace_count:
            return
        for operand in range(GROUPS, GROUPS + self.expander.namespace_count):
            self.order[self.group_count + operand - GROUPS] = operand
            self.operands[operand].count = 0
        for span in spans[:row.span_count]:
            if (named := self.operand_of(span.namespace)) and not self.expander.ignored[span.group]:
                self.operands[named].count += span.count
                self.group_of[named] = span.group
                self.expander.seen[named] = True

    cdef inline size_t operand_of(self, uint32_t namespace) noexcept nogil:
        """Return the operand of a namespace that --cross names, or else 0."""
        number = self.expander.namespaces.find(namespace) if self.expander.namespace_count else 0
        return GROUPS + number - 1 if number else 0

    cdef bint lay_out_operands(self, int operand_count) except -1 nogil:
        """Give each counted operand an empty run in `gathered`, long enough for its n-grams."""
        cdef double[OPERANDS] sizes
        cdef double total = 0
        for at in range(operand_count):
            operand = self.order[at]
            if operand < GROUPS:
                self.group_of[operand] = operand
            group = self.group_of[operand]
            sizes[at] = LANES + self.operands[operand].count + count_ngrams(
                self.operands[operand].count, self.expander.ngram[group], self.expander.skips[group]
            )
            total += sizes[at]
        if total > MAX_FEATURES + LANES * operand_count:
            return False
        cdef uint32_t* hashes = <uint32_t*>self.gathered.room(2 * <size_t>total * sizeof(float))
        cdef float* values = <float*>hashes + <size_t>total
        for at in range(operand_count):
            self.operands[self.order[at]], self.finished[at] = FeatureSlice(hashes, values, 0), 0
            hashes += <size_t>sizes[at]
            values += <size_t>sizes[at]
        return True

    cdef inline double most_crossed(self) noexcept nogil:
        """Return a quick bound on `count_crossed`."""
        cdef size_t longest = 0
        cdef double bound = self.interactions_end - self.interactions
        if bound <= 3 * self.group_count:  # few enough to count as quickly
            return self.count_crossed()
        for at in range(self.group_count + self.expander.namespace_count):
            longest = max(longest, self.operands[self.order[at]].count)
        for _ in range(self.highest_order):
            bound *= longest
        return bound

    cdef inline double count_crossed(self) noexcept nogil:
        cdef const uint16_t* entry = self.interactions
        cdef double total = 0
        while entry < self.interactions_end:
            self.crossing.order, self.crossing.factors = entry[0], entry + 1
            total += count_products(&self.crossing)
            entry += 1 + entry[0]
        return total

    cdef inline int append_crossed(self, FeatureSlice* out) except -1 nogil:
        cdef const uint16_t* entry = self.interactions
        if self.lineage is None:
            entry = append_pairs(
                out, self.operands, entry, self.interactions_end, self.expander.permutations
            )
        while entry < self.interactions_end:
            self.crossing.order, self.crossing.factors = entry[0], entry + 1
            if count_products(&self.crossing):
                append_products(out, &self.crossing, 0, 0, 0, 1, self.lineage)
            entry += 1 + entry[0]
