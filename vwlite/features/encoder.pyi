from typing import final

from vwlite.core.batch import Batch
from vwlite.features.encoding import Encoding

@final
class Encoder:
    def __init__(self, encoding: Encoding) -> None: ...
    def encode(self, source: Batch, start: int, stop: int, most_features: int) -> Batch: ...
