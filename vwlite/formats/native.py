"""vwlite's model file: a safetensors container whose last tensor is a CRC-32 of all before it.

It is written and read here, a chunk at a time, because the safetensors library needs every tensor
whole in memory, which for a full table would double the peak.
"""

import json
import math
import os
import struct
from array import array
from collections.abc import Iterator
from functools import partial
from itertools import chain

from isal.isal_zlib import crc32

from vwlite.core.buffer import Buffer
from vwlite.core.errors import ModelError
from vwlite.core.files import Output
from vwlite.core.limits import MAX_CLASSES
from vwlite.core.table import all_finite
from vwlite.core.typing import Any, BinaryIO
from vwlite.model.snapshot import Snapshot

FORMAT = "vwlite"
VERSION = 1
MAX_HEADER_BYTES = 95 << 20  # the safetensors library reads up to 100 MB
_CHUNK_SLOTS = 1 << 16
_CHECK_BYTES = 1 << 18
_SYNC_BYTES = 1 << 17  # worth a request of their own to the disk
_ITEM_BYTES = {"F64": 8, "F32": 4, "U32": 4}
_NOT_FINITE = "the model holds a number that is not finite, so it was not saved"


def write_native(snapshot: Snapshot, output: Output) -> None:
    if not all(map(math.isfinite, chain(array("d", snapshot.scalars), snapshot.blank))):
        raise ModelError(_NOT_FINITE)
    checksum = 0
    fixed_parts = [_header(snapshot), snapshot.scalars, snapshot.open_batch]
    for part in chain(map(Buffer, fixed_parts), snapshot.slots(), _finite_cells(snapshot)):
        checksum = crc32(memoryview(part), checksum)
        output.write(part)
        if len(part) >= _SYNC_BYTES:
            output.start_sync()
    output.write(struct.pack("<I", checksum))


def _finite_cells(snapshot: Snapshot) -> Iterator[Buffer]:
    for cells in snapshot.cells():
        if not all_finite(cells):
            raise ModelError(_NOT_FINITE)
        yield cells


def _layout(scalars: int, open_batch: int, count: int, width: int) -> dict[str, Any]:
    shapes = {
        "scalars": ("F64", [scalars]),
        "open_batch": ("U32", [open_batch]),
        "slots": ("U32", [count]),
        "cells": ("F32", [count, width]),
        "crc32": ("U32", [1]),
    }
    layout, end = {}, 0
    for name, (dtype, shape) in shapes.items():
        start, end = end, end + _ITEM_BYTES[dtype] * math.prod(shape)
        layout[name] = {"dtype": dtype, "shape": shape, "data_offsets": [start, end]}
    return layout


def _header(snapshot: Snapshot) -> bytes:
    described = ("predict_only", "fields", "blank", "label_range", "last_class", "totals", "run")
    state = {name: getattr(snapshot, name) for name in described}
    metadata = {
        "format": FORMAT,
        "version": str(VERSION),
        "settings": json.dumps(snapshot.settings),
        "state": json.dumps(state | ({"counters": snapshot.counters} if snapshot.counters else {})),
    }
    sizes = len(snapshot.scalars) // 8, len(snapshot.open_batch) // 4
    layout = _layout(*sizes, snapshot.slot_count, len(snapshot.fields))
    text = json.dumps({"__metadata__": metadata, **layout}).encode()
    text += b" " * (-len(text) % 8)
    if len(text) > MAX_HEADER_BYTES:
        raise ModelError(f"the model's settings exceed the limit of {MAX_HEADER_BYTES >> 20} MiB")
    return struct.pack("<Q", len(text)) + text


def is_native(start: bytes) -> bool:
    return start[8:10] == b'{"'  # the JSON that follows the header's length


def read_native(file: BinaryIO) -> Snapshot:
    """Check the whole file, and return a snapshot that reads from it, or raise ValueError."""
    size = os.fstat(file.fileno()).st_size
    header_size = int.from_bytes(_read_range(file, 0, 8), "little")
    if header_size > min(MAX_HEADER_BYTES, size - 8):
        raise ValueError("it is cut short, or its header claims more than it holds")
    checksum = 0
    for chunk in read_chunks(file, 0, size - 4, _CHECK_BYTES):
        checksum = crc32(memoryview(chunk), checksum)
    if checksum != int.from_bytes(_read_range(file, size - 4, size), "little"):
        raise ValueError("its checksum does not match, so it is cut short or altered")
    try:
        header = json.loads(bytes(_read_range(file, 8, 8 + header_size)))
        return _parse(file, header, 8 + header_size, size)
    except (KeyError, TypeError, IndexError, AttributeError, OverflowError, RecursionError):
        raise ValueError("its header is not that of a vwlite model") from None


def _parse(file: BinaryIO, header: dict[str, Any], data_start: int, size: int) -> Snapshot:
    metadata = header.pop("__metadata__")
    if metadata["format"] != FORMAT:
        raise KeyError("format")
    if (version := metadata["version"]) != str(VERSION):
        raise ValueError(f"it has format version {version!r}; upgrade vwlite to read it")
    state = json.loads(metadata["state"])
    fields = tuple(map(str, state["fields"]))
    counts = [int(header[name]["shape"][0]) for name in ("scalars", "open_batch", "slots")]
    layout = _layout(counts[0], counts[1], counts[2], len(fields))
    end = data_start + layout["crc32"]["data_offsets"][1]
    if header != layout or min(counts) < 0 or end != size:
        raise ValueError("its header claims other sizes than it holds")

    def chunks(name: str, chunk_bytes: int = _CHECK_BYTES) -> Iterator[Buffer]:
        start, stop = layout[name]["data_offsets"]
        return read_chunks(file, data_start + start, data_start + stop, chunk_bytes)

    low, high = map(float, state["label_range"])
    blank = list(map(float, state["blank"]))
    scalars = b"".join(chunks("scalars"))
    totals = {str(name): total + 0 for name, total in state["totals"].items()}
    numbers = chain(array("f", [low, high, *blank]), array("d", scalars), totals.values())
    sound = (
        all(map(math.isfinite, numbers))
        and all(_is_count(totals.get(name, 0), 2**63) for name in ("examples", "features"))
        and low <= high
        and 0 < len(fields) == len(blank)
        and _is_count(state["last_class"] + 1, MAX_CLASSES + 2)
        and all(_is_count(count, 2**64) for count in state.get("counters", ()))
    )
    if not sound:
        raise ValueError("its state is not finite, or not whole")
    return Snapshot(
        settings=dict(json.loads(metadata["settings"])),
        predict_only=bool(state["predict_only"]),
        fields=fields,
        slot_count=counts[2],
        slots=partial(chunks, "slots", 4 * _CHUNK_SLOTS),
        cells=partial(chunks, "cells", 4 * _CHUNK_SLOTS * len(fields)),
        blank=blank,
        label_range=(low, high),
        last_class=int(state["last_class"]),
        counters=tuple(state.get("counters", ())),
        scalars=scalars,
        open_batch=b"".join(chunks("open_batch")),
        totals=totals,
        notices=[],
        run=state["run"],
    )


def _is_count(number: object, bound: int) -> bool:
    return isinstance(number, int) and 0 <= number < bound


def read_chunks(file: BinaryIO, start: int, stop: int, step: int) -> Iterator[Buffer]:
    return (_read_range(file, at, min(at + step, stop)) for at in range(start, stop, step))


def _read_range(file: BinaryIO, start: int, stop: int) -> Buffer:
    content = Buffer()
    content.resize(stop - start)
    if os.preadv(file.fileno(), [content], start) != stop - start:
        raise ValueError("it is cut short")
    return content
