"""A slow and obvious reader of well-formed VW text, and one of the cache's encoding."""

import io
import re
import struct

import mmh3
import numpy as np

NUMBER = re.compile(rb"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def hash_name(name, seed, hash_all=False):
    trimmed = name.strip(bytes(range(33)))
    if not hash_all and re.fullmatch(rb"\d*", trimmed):
        return (int(trimmed or b"0") + seed) % 2**32
    return mmh3.hash(name if hash_all else trimmed, seed, signed=False)


def features(line, hash_seed=0, hash_all=False):
    """(group, hash, value) for each feature of a line."""
    found = []
    for segment in line.split(b"|")[1:]:
        opening, *tokens = re.split(rb"[ \t]+", segment)
        namespace, _, scale = opening.partition(b":")
        scale = np.float32(float(scale or 1))
        seed = hash_name(namespace, hash_seed, hash_all or not namespace)
        anonymous = 0
        for token in filter(None, tokens):
            name, colon, text = token.partition(b":")
            index, value = hash_name(name, seed, hash_all), scale
            if NUMBER.fullmatch(text):
                value = scale * np.float32(float(text))
                if not name:
                    index, anonymous = (seed + anonymous) % 2**32, anonymous + 1
            elif colon:
                index, value = hash_name(text, index, hash_all), 1
            if value:
                found.append(((namespace or b" ")[0], index, float(value)))
    return found


def decode_rows(encoded):
    """The rows of an encoded batch that has no names, as dictionaries."""
    source = io.BytesIO(bytes(encoded))

    def whole():
        byte = source.read(1)[0]
        return byte if byte < 128 else byte - 128 + 128 * whole()

    def take(code, count=1):
        return struct.unpack(f"<{count}{code}", source.read(4 * count))

    whole(), whole()
    rows, groups, latest = [], {}, {}
    while head := source.read(1):
        flags = head[0]
        row = {"role": flags & 7, "weight": 1, "base": 0, "features": []}
        step = [whole() for _ in range(4 if flags & 32 else 1)][0]  # noqa: RUF015
        row["label"] = 1 - 2 * (step & 1) if flags & 128 else take("f")[0]
        if flags & 8:
            row["weight"], row["base"] = take("f", 2)
        row["tag"] = source.read(whole()) if flags & 16 else b""
        for at in range(whole()):
            span = whole()
            if not span & 1:
                groups[at] = source.read(5)[4]
            hashes = latest[at] = take("I", span >> 2) or latest[at]
            values = [1] * len(hashes) if span & 2 else take("f", len(hashes))
            row["features"] += [(groups[at], *pair) for pair in zip(hashes, values, strict=True)]
        rows.append(row)
    return rows
