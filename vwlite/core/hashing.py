"""VW's hashing of names, as defined by mmh3. `murmur.pxd` is the inlined copy for parsers."""

import mmh3

_BLANKS = bytes(range(0x21))


def hash_name(name: bytes, seed: int, hash_all: bool = False) -> int:
    """Hash one name; unless `hash_all`, a name of digits stands for its own number."""
    if not hash_all:
        name = name.strip(_BLANKS)
        if name.isdigit() or not name:
            # 2**32 divides 10**32, so earlier digits do not count.
            return (int(name[-32:] or b"0") + seed) % 2**32
    return mmh3.hash(name, seed, signed=False)


def hash_namespace(name: bytes, hash_seed: int = 0, hash_all: bool = False) -> int:
    """Return the seed of a namespace's features. The default namespace's name is empty."""
    return hash_name(name, hash_seed, hash_all or not name)


def hash_feature(
    name: str | bytes,
    namespace: str | bytes = "",
    *,
    bits: int = 18,
    hash_seed: int = 0,
    hash: str = "strings",
) -> int:
    """Return a feature's weight slot, under the options `-b`, `--hash_seed` and `--hash`."""
    if hash not in ("strings", "all"):
        raise ValueError(f"hash must be 'strings' or 'all', not {hash!r}")
    return full_hash(name, namespace, hash_seed, hash) % (1 << bits)


def full_hash(name: str | bytes, namespace: str | bytes, hash_seed: int, mode: str) -> int:
    """Return all 32 bits of a feature's hash. `mode` is the value of --hash."""
    seed = hash_namespace(utf8(namespace), hash_seed, mode == "all")
    return hash_name(utf8(name), seed, mode == "all")


def utf8(text: str | bytes) -> bytes:
    """Return the bytes that a name has in the data, whatever the locale is."""
    return text if isinstance(text, bytes) else text.encode(errors="surrogateescape")
