from vwlite.core.batch import Batch
from vwlite.core.buffer import Buffer
from vwlite.options.config import Config

class LineParser:
    def __init__(self, config: Config) -> None: ...
    def parse(self, text: Buffer) -> Batch: ...
