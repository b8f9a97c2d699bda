"""Counts of what was unusual in the input, from which its warnings are made."""

from vwlite.core.typing import NamedTuple


class InputCounts(NamedTuple):
    examples: int = 0
    labelled: int = 0
    unlabelled: int = 0  # of the rows read by this run, where `examples` includes any before it
    missing_values: int = 0
    labels_as_tags: int = 0  # as in `1|a`
    unusable_labels: int = 0  # under -t, where they are passed over
    classless: int = 0
    with_base: int = 0  # of the rows to learn
    skipped_records: int = 0
    odd_id_line: int = 0  # or 0 for none, or -1 for one that is not known
    class_weights: tuple[tuple[int, bool], ...] = ()  # each label, and whether a row has had it
    unknown_label: str = ""  # the first word that the model lacks, unless a cache hid it

    def merge(self, other: "InputCounts") -> "InputCounts":
        sums = (own + theirs for own, theirs in zip(self, other, strict=True))  # type: ignore[operator]
        seen = dict(self.class_weights)
        both = tuple((label, was or seen.get(label, False)) for label, was in other.class_weights)
        return InputCounts._make(sums)._replace(
            odd_id_line=-bool(self.odd_id_line or other.odd_id_line),
            class_weights=both,
            unknown_label=self.unknown_label or other.unknown_label,
        )
