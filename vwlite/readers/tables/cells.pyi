from typing import NamedTuple

from _typeshed import ReadableBuffer

class ColumnStats(NamedTuple):
    present: int
    numbers: int
    wholes: int
    commas: int
    padded: int
    counting: int
    greatest: float
    first_word: int
    truths: int

class Cells:
    count: int
    def __init__(self, content: ReadableBuffer, offsets: ReadableBuffer | None = None) -> None: ...
    def __getitem__(self, row: int) -> str: ...
    def categories(self) -> list[str]: ...
    def stats(self) -> ColumnStats: ...
