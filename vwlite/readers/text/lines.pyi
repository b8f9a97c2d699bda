from vwlite.core.batch import Batch
from vwlite.core.buffer import Buffer
from vwlite.readers.settings import ParserSettings

class LineParser:
    def __init__(self, settings: ParserSettings) -> None: ...
    def parse(self, text: Buffer) -> Batch: ...
