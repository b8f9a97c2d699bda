"""The bytes of a VW model file: a header, a flag, a block of state if the flag says that the model
resumes, and weight records to the end. Only the header has a checksum."""

import struct
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import BinaryIO, NamedTuple

import mmh3

from vwlite.core.limits import MAX_HEADER_BYTES
from vwlite.options.config import Config

Version = tuple[int, ...]

NEWEST: Version = (9, 11, 9)
PREDICT_ONLY, RESUMABLE = b"\0", b"\1"
MAX_ID_BYTES = 511
CUT_SHORT = "it is cut short, or its header claims more than it holds"
_GRAM_BYTES = 3
_MOST_GRAMS = 1 << 12
_PART_OF_FIELD = {"squares": "adaptive", "scale": "normalized"}


class Header(NamedTuple):
    version: Version
    id: bytes
    score_range: tuple[float, float]
    bits: int
    ngram: Sequence[bytes]
    skips: Sequence[bytes]
    options: bytes
    lda_topics: int = 0


class ResumeBlock(NamedTuple):
    initial_t: float
    time: float
    norms: Sequence[tuple[float, float]]  # the weighted sum of squared norms, and the weight
    score_range: tuple[float, float]
    totals: dict[str, float]
    gravity: float = 0
    contraction: float = 1


_COUNTERS = ("labelled_weight", "label_sum", "unlabelled_weight", "examples", "features")


def dotted(version: Version) -> str:
    return ".".join(map(str, version))


def is_switched_off(config: Config, variant: str) -> bool:
    """Return whether the rule has a part such as --adaptive, and the run does not use it."""
    return variant in config.rule.variants and not getattr(config, variant)


def saved_fields(config: Config, fields: Sequence[str]) -> list[int]:
    """Return the positions of the fields that VW saves: those of the parts that are in use."""
    parts = (_PART_OF_FIELD.get(name, "") for name in fields)
    return [at for at, part in enumerate(parts) if not is_switched_off(config, part)]


class _Pieces:
    """Reads a file piece by piece, and keeps the pieces, which the checksum takes one by one."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.taken: list[bytes] = []

    def take(self, size: int) -> bytes:
        if size > MAX_HEADER_BYTES or len(piece := self._file.read(size)) < size:
            raise ValueError(CUT_SHORT)
        self.taken.append(piece)
        return piece

    def count(self) -> int:
        return int.from_bytes(self.take(4), "little")

    def numbers(self, layout: str) -> tuple[float, ...]:
        return struct.unpack(f"<{layout}", self.take(struct.calcsize(f"<{layout}")))

    def string(self) -> bytes:
        return self.take(self.count()).partition(b"\0")[0]

    def grams(self) -> list[bytes]:
        if (count := self.count()) > _MOST_GRAMS:
            raise ValueError(CUT_SHORT)
        return [self.take(_GRAM_BYTES).partition(b"\0")[0] for _ in range(count)]


def checksum(pieces: Iterable[bytes]) -> int:
    return reduce(lambda seed, piece: mmh3.hash(piece, seed, signed=False), pieces, 0)


def read_header(file: BinaryIO) -> Header:
    file.seek(0)
    pieces = _Pieces(file)
    version = tuple(map(int, pieces.string().split(b".")))
    if version < (8,):
        raise ValueError(f"it is from VW {dotted(version)}, and vwlite reads those from 8.0 on")
    note = pieces.string() if version >= (8, 0, 3) else b""
    if pieces.take(1) != b"m":
        raise ValueError("its header is damaged")
    [low], [high] = pieces.numbers("f"), pieces.numbers("f")
    bits, lda_topics = pieces.count(), pieces.count()
    ngram, skips, options = pieces.grams(), pieces.grams(), pieces.string()
    if version > (8, 0, 0):
        covered = [b"".join(pieces.taken)] if version == (8, 0, 1) else pieces.taken[2:]
        if pieces.numbers("II") != (4, checksum(covered)):
            raise ValueError("the checksum of its header does not match, so it is damaged")
    return Header(version, note, (low, high), bits, ngram, skips, options, lda_topics)


def pack_header(header: Header) -> bytes:
    count = struct.Struct("<I").pack

    def string(text: bytes) -> list[bytes]:
        return [count(len(text) + 1), text + b"\0"]

    def grams(arguments: Sequence[bytes]) -> list[bytes]:
        return [count(len(arguments)), *(each.ljust(_GRAM_BYTES, b"\0") for each in arguments)]

    covered = [
        *string(header.id),
        b"m",
        *(struct.pack("<f", bound) for bound in header.score_range),
        count(header.bits),
        count(header.lda_topics),
        *grams(header.ngram),
        *grams(header.skips),
        *string(header.options),
    ]
    version = string(dotted(header.version).encode())
    return b"".join([*version, *covered, count(4), count(checksum(covered))])


def read_resume_block(file: BinaryIO, version: Version, norm_count: int) -> ResumeBlock:
    numbers = _Pieces(file).numbers
    initial_t, *norm_sums, time = numbers(f"f{norm_count}dd")
    loss, low, high = numbers("d12x2f")  # the skipped bytes are about the progress table
    totals = dict(zip(_COUNTERS, numbers("3d2Q"), strict=True), loss=loss)
    norms = list(zip(norm_sums, numbers(f"{norm_count}d16x"), strict=True))
    penalties = numbers("2d") if version >= (9,) else ()
    return ResumeBlock(initial_t, time, norms, (low, high), totals, *penalties)


def pack_resume_block(block: ResumeBlock) -> bytes:
    norm_sums, norm_weights = zip(*block.norms, strict=True)
    first_progress_row = 1
    return struct.pack(
        f"<f{len(norm_sums)}dd d8xf2f 3d2Q {len(norm_weights)}d16x 2d",
        *(block.initial_t, *norm_sums, block.time),
        *(block.totals.get("loss", 0), first_progress_row, *block.score_range),
        *(block.totals.get(name, 0) for name in _COUNTERS),
        *norm_weights,
        *(block.gravity, block.contraction),
    )
