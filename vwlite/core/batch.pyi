from typing import TypedDict, type_check_only

CONSTANT_HASH: int
HELD_OUT: int
SAVE_COMMAND: int
BAD: int
TOO_MANY_FEATURES: int
OVERFLOW: int
TOO_MANY_INTERACTIONS: int

@type_check_only
class RowFacts(TypedDict):
    source: int
    line: int
    column: int
    role: int
    fault: int
    label: float
    tag: bytes

class Batch:
    line_count: int
    byte_count: int
    missing_values: int
    labels_as_tags: int
    skipped_records: int
    def __len__(self) -> int: ...
    def place(self, source: int, lines_before: int) -> None: ...
    def line_before(self, index: int) -> int: ...
    def extend(self, other: Batch) -> None: ...
    def truncate(self, rows: int) -> None: ...
    def find(self, role: int, start: int, stop: int) -> int: ...
    def describe(self, index: int) -> RowFacts: ...
