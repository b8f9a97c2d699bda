from collections.abc import Callable

from vwlite.core.batch import Batch
from vwlite.core.buffer import Buffer
from vwlite.options.config import Config
from vwlite.readers.text.lines import LineParser

class NamespaceCheck:
    def __init__(self, parser: LineParser, config: Config, warn: Callable[[str], None]) -> None: ...
    def parse(self, text: Buffer) -> Batch: ...
    def parse_file(self, descriptor: int, start: int, stop: int) -> Batch: ...
