from vwlite.core.batch import Batch
from vwlite.core.buffer import Buffer

class NumberingEncoder:
    count: int
    first_hashes: Buffer
    def __init__(self, bits: int) -> None: ...
    def encode(self, batch: Batch) -> Buffer: ...

def decode_numbered(
    record: Buffer, sources: int, first_hashes: Buffer, as_places: bool
) -> Batch: ...
