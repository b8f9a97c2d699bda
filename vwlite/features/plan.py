"""The feature options, read into the tables that the expander works from."""

import os
from array import array
from collections.abc import Container, Iterable, Iterator
from functools import lru_cache, partial

from vwlite.core.errors import UsageError
from vwlite.core.hashing import utf8
from vwlite.core.limits import MAX_INTERACTIONS, MAX_ORDER
from vwlite.features.patterns import WILD_GROUPS, count_fillings, covers, fill_wildcards, normalise
from vwlite.options.columns import (
    QUANTITIES,
    Schema,
    feature_schema,
    listed_names,
    named_namespace,
    namespace_seed,
)
from vwlite.options.config import Config
from vwlite.options.groups import (
    GROUPS,
    LIST_GROUP,
    WILDCARD,
    group_bytes,
    group_of,
    sizes_by_group,
)

MAX_CROSSED_NAMES = 256
IDLE_INTERACTIONS = 5000  # that a row may pass over about as quickly as it gets a list of its own


class FeaturePlan:
    """An *operand* of an interaction is a group, 0 to 255, or a namespace of --cross, from 256."""

    def __init__(self, config: Config, constant: bool) -> None:
        self.bits = config.bit_precision  # for `identity`, within which a sweep shares places
        self.outputs, self.output_bits = config.outputs, config.output_bits
        self.constant = constant and not config.noconstant
        self.permutations = config.permutations
        kept = _members(config.keep)
        self.ignored = bytes(not flag for flag in kept) if config.keep else _members(config.ignore)
        if config.task.labels.reader and not config.task.has_actions:  # whose rows have no lists
            self.ignored = self.ignored[:LIST_GROUP] + b"\1" + self.ignored[LIST_GROUP + 1 :]
        self.ignored_linear = _members(config.ignore_linear)
        self.ngram = sizes_by_group("ngram", config.ngram, least=1)
        self.skips = sizes_by_group("skips", config.skips, least=0)
        self._keep_duplicates = config.leave_duplicate_interactions
        self._patterns = normalise(_patterns(config), self._keep_duplicates)
        self._redefine = config.redefine
        self._is_table = bool(config.columns)
        self.encoding = None
        if config.encodes:
            from vwlite.features.encoding import Encoding  # most runs need not import it

            self.encoding = Encoding.of(config)
        self._crosses = {
            cross: self.crossed_names(cross, config) for cross in sorted(set(config.cross))
        }
        self._names = sorted({name for names in self._crosses.values() for name in names})
        if len(self._names) > MAX_CROSSED_NAMES:
            raise UsageError(f"--cross takes at most {MAX_CROSSED_NAMES} different names")
        self.namespaces = [namespace_seed(config, name) for name in self._names]
        self.highest_order = max(map(len, [*self._patterns, *self._crosses.values()]), default=0)
        # It is no fault if a number is 0 in all the rows that are only scored.
        scored = feature_schema(config) if config.testonly and self.highest_order else ()
        self._may_lack = [utf8(each.namespace) for each in scored if each.role in QUANTITIES]
        unnamed = WILD_GROUPS.difference(*self._patterns)
        self.only_wild = bytes(group in unnamed for group in range(GROUPS))
        self.interactions = lru_cache(maxsize=64)(self._interactions)
        self._count_fillings = lru_cache(maxsize=None)(
            partial(count_fillings, self._patterns, keep_duplicates=self._keep_duplicates)
        )

    @property
    def identity(self) -> str:
        """Return a key that is equal for two plans that expand every batch alike."""
        return repr([value for value in vars(self).values() if not callable(value)])

    def crossed_names(self, argument: str, config: Config) -> list[bytes]:
        """Return the namespaces of a --cross. A number that has views stands for its first."""
        given, schema = listed_names(argument), feature_schema(config)
        if not 2 <= len(given) <= MAX_ORDER or "" in given:
            problem = f"2 to {MAX_ORDER} names joined by commas, not {argument!r}"
            raise UsageError(f"--cross takes {problem}")
        made = self.encoding.namespaces if self.encoding else {}
        names = [_own_or_namespace(name, schema, made) for name in given]
        names = [made.get(name, name) for name in names]
        return sorted(names) if len(set(names)) < len(names) else names

    def groups_of(self, names: Iterable[bytes]) -> bytes:
        """Return the group of each namespace that `crossed_names` gave."""
        of_views = self.encoding.view_groups if self.encoding else {}
        return bytes(of_views.get(name, group_of(name, self._redefine)) for name in names)

    def pattern_crossing(self, names: Iterable[bytes]) -> bytes | None:
        """Return an interaction by first bytes that has all the products of these namespaces."""
        groups = self.groups_of(names)
        return next((pattern for pattern in self._patterns if covers(pattern, groups)), None)

    def shared_interactions(self, present: bytes, most_in_a_row: int) -> bytes | None:
        """Return one list for all the rows of a batch with these groups. Return None if each needs
        its own: because one list would pass the limit, or be far longer than any row's."""
        count = len(WILD_GROUPS.intersection(present))
        longest = self._count_fillings(min(count, most_in_a_row))
        if self._count_fillings(count) > IDLE_INTERACTIONS + 4 * longest:
            return None
        return self.interactions(present)

    def _interactions(self, present: bytes) -> bytes | None:
        """Return each interaction's order and then its operands, as uint16, for these groups.
        Return None if the wildcards make too many."""
        if self._count_fillings(len(WILD_GROUPS.intersection(present))) > MAX_INTERACTIONS:
            return None
        operands = array("H")
        for pattern in fill_wildcards(self._patterns, present, self._keep_duplicates):
            if all(group in present for group in pattern):
                operands.extend([len(pattern), *pattern])
        for names in self._crosses.values():
            operands.extend([len(names), *(GROUPS + self._names.index(name) for name in names)])
        return operands.tobytes()

    def crosses_any(self, groups: set[int]) -> bool:
        """Return whether an interaction may take in any of these groups."""
        named = set(self.groups_of(self._names)).union(*self._patterns)
        return WILDCARD in named or not named.isdisjoint(groups)

    def unmatched(self, seen: set[int]) -> Iterator[str]:
        """Yield a warning for each interaction, or crossed namespace, that no example had."""
        seen = seen.union(self.groups_of(self._may_lack))
        if seen & WILD_GROUPS:
            seen = seen | {WILDCARD}
        for pattern in self._patterns:
            if missing := [group for group in pattern if group not in seen]:
                yield (
                    f"the interaction {os.fsdecode(pattern)!r} never matched: "
                    f"no namespace in use begins with {chr(missing[0])!r}"
                )
        for operand, name in enumerate(self._names, GROUPS):
            if operand not in seen and name not in self._may_lack:
                first, *others = (each for each, names in self._crosses.items() if name in names)
                more = f" and {len(others)} more" if others else ""
                shown = repr(os.fsdecode(name))
                yield f"--cross {first}{more} never matched: " + (
                    f"{shown} is always 0, empty or ignored"
                    if self._is_table
                    else f"no namespace {shown}"
                )


def _members(arguments: tuple[str, ...]) -> bytes:
    named = b"".join(map(group_bytes, arguments))
    return bytes(group in named for group in range(GROUPS))


def _own_or_namespace(reference: str, schema: Schema, made: Container[bytes]) -> bytes:
    """A column stands for its whole namespace, unless it has views."""
    found = schema.find_unless_namespace(reference)
    own = utf8(schema[found[0]].name if len(found) == 1 else reference)
    return own if own in made else utf8(named_namespace("cross", reference, schema))


def _patterns(config: Config) -> Iterator[bytes]:
    for option, least, most in (
        ("quadratic", 2, 2),
        ("cubic", 3, 3),
        ("interactions", 2, MAX_ORDER),
    ):
        for argument in getattr(config, option):
            pattern = group_bytes(argument)
            if not least <= len(pattern) <= most:
                count = least if least == most else f"{least} to {most}"
                raise UsageError(
                    f"--{option} takes the first letters of {count} namespaces, not {argument!r}; "
                    "--cross takes full names"
                )
            yield pattern
