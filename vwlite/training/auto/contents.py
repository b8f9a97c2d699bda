"""What a sample's rows hold: their numbers, their texts and their other namespaces, by name."""

import os
import re
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vwlite.core.hashing import full_hash
from vwlite.loader.rows import feature_arrays, feature_name
from vwlite.loader.sample import Sample
from vwlite.options.columns import (
    DEFAULT_NAMESPACE,
    MISSING_SUFFIX,
    QUANTITIES,
    namespace_seed,
    schema_of,
)
from vwlite.options.config import Config

INSPECTED_ROWS = 10_000
MOST_NUMBERS = 2000  # that are found among the features of lines or of a matrix
FEWEST_WORDS = 3  # in the average row of a namespace that is prose
LEAST_SPREAD = 0.3  # of their count, beside its mean
_SIDES: tuple[Literal["left"], Literal["right"]] = ("left", "right")


class Number(NamedTuple):
    name: str  # as a view's source
    values: NDArray[np.float32]  # in the inspected rows; NaN where it is missing
    is_date: bool = False

    @property
    def present(self) -> NDArray[np.float32]:
        """Return the values that are not missing."""
        return self.values[~np.isnan(self.values)]


class Contents:
    """A table's come from its schema. Those of other input are found from the features."""

    def __init__(self, config: Config, sample: Sample) -> None:
        self._config, self._sample = config, sample.at_most(INSPECTED_ROWS)
        self._rows, self._seeds, self._hashes, self._values = feature_arrays(self._sample.batch)
        self._order = np.argsort(self._hashes, kind="stable")
        self._sorted_hashes = self._hashes[self._order]
        schema = schema_of(config)
        if schema:
            parts = [part for column in schema for part in column.parts]
            numeric = [part for part in parts if part.role in QUANTITIES]
            self.numbers = [self.number(part.name, part.role == "date") for part in numeric]
            self.texts = sorted({part.namespace for part in parts if part.role == "text"})
            names = list(dict.fromkeys(part.namespace for part in parts))
        else:
            names = list(seeds := self._namespaces())
            self.numbers = list(map(self.number, self._find_numbers(seeds)))
            self.texts = [name for name in names if self._is_prose(name)]
        self.texts = [name or DEFAULT_NAMESPACE for name in self.texts]
        named = (name or DEFAULT_NAMESPACE for name in names)
        self.namespaces = [name for name in named if name not in self.texts]

    def number(self, name: str, is_date: bool = False) -> Number:
        namespace, bar, feature = name.partition("|")
        feature = feature if bar else name
        values = np.zeros(len(self._sample), np.float32)
        for suffix in ("", MISSING_SUFFIX):
            key = np.uint32(self._hash(namespace, feature + suffix))
            first, stop = (self._sorted_hashes.searchsorted(key, side) for side in _SIDES)
            found = self._order[first:stop]
            np.add.at(values, self._rows[found], np.nan if suffix else self._values[found])
        return Number(name, values, is_date)

    def _hash(self, namespace: str, name: str) -> int:
        config = self._config
        return full_hash(name, namespace, config.hash_seed, config.hash)

    def _namespaces(self) -> dict[str, int]:
        """Return the seed of each namespace that has a name that options can give."""
        found: dict[str, int] = {}
        for seed, position in zip(*np.unique(self._seeds, return_index=True), strict=True):
            name = os.fsdecode(feature_name(self._sample.batch, position) or b"")
            for namespace in ("", name.partition("^")[0]):
                if namespace_seed(self._config, namespace) == seed:
                    found.setdefault(namespace, int(seed))
                    break
        return found

    def _find_numbers(self, namespaces: dict[str, int]) -> list[str]:
        """Name the features that are quantities. A rare one of modest size is best left alone."""
        keys, firsts, counts = np.unique(self._sorted_hashes, return_index=True, return_counts=True)
        if not len(keys):
            return []
        sizes = np.abs(self._values[self._order])
        share, greatest = counts / len(self._sample), np.maximum.reduceat(sizes, firsts)
        varies = (greatest != 1) | (np.minimum.reduceat(sizes, firsts) != 1)
        matters = (share >= 0.5) | ((greatest > 1) & (share * greatest >= 1))
        found = np.flatnonzero(varies & matters)
        found = found[np.argsort(-(share * greatest)[found], kind="stable")[:MOST_NUMBERS]]
        by_seed = {seed: name for name, seed in namespaces.items()}
        names = []
        for position in np.sort(self._order[firsts[found]]):
            if (namespace := by_seed.get(seed := int(self._seeds[position]))) is not None:
                key = int(self._hashes[position])
                name = os.fsdecode(feature_name(self._sample.batch, position) or b"")
                name = name.removeprefix(f"{namespace}^")
                if not name or key != self._hash(namespace, name):
                    name = str((key - seed) % 2**32)  # a name of digits has any hash that it needs
                names.append(f"{namespace}|{name}")
        return names

    def _is_prose(self, namespace: str) -> bool:
        found = np.flatnonzero(self._seeds == namespace_seed(self._config, namespace))
        counts = np.bincount(self._rows[found], minlength=len(self._sample))
        if counts.mean() < FEWEST_WORDS or counts.std() < LEAST_SPREAD * counts.mean():
            return False
        names = [feature_name(self._sample.batch, position) or b"" for position in found[:200]]
        words = sum(not re.search(rb"[\d=]|^$", name.rpartition(b"^")[2]) for name in names)
        return 2 * words > len(names) and bool((self._values[found] == 1).all())
