from vwlite.core.buffer import Buffer

STRAY_QUOTE_PROBLEM: str

class Records:
    size: int
    text: Buffer
    line_count: int
    lines: Buffer
    faults: list[tuple[int, int, str]]
    def __init__(
        self,
        text: Buffer,
        separator: int,
        quotes: bool,
        width: int,
        is_last: bool,
        lines_above_rows: int = 0,
    ) -> None: ...
