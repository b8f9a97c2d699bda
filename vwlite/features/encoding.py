"""The options that turn numbers and texts into other features, as plain data for the encoder."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vwlite.core.errors import UsageError
from vwlite.core.hashing import hash_name, utf8
from vwlite.options.columns import (
    MISSING_SUFFIX,
    QUANTITIES,
    Column,
    named_namespace,
    namespace_seed,
    schema_of,
)
from vwlite.options.config import Config
from vwlite.options.groups import group_of
from vwlite.options.views import IMPUTE, View

CHARACTERS = "@chars"  # after a text's namespace, that of its character n-grams


class Namespace(NamedTuple):
    name: bytes
    seed: int


class NumberEncoding(NamedTuple):
    hash: int
    missing_hash: int
    seed: int  # of its namespace
    group: int
    views: list[tuple[View, Namespace]]
    imputed: float  # what its views take a missing value for, or else NaN

    @property
    def source(self) -> str:
        """Return the number's name, as its views have it."""
        return self.views[0][0].source


class TextEncoding(NamedTuple):
    words: Namespace
    adds_pairs: bool
    characters: Namespace | None


class Encoding(NamedTuple):
    numbers: list[NumberEncoding]
    texts: list[TextEncoding]
    no_words: list[int]  # the hashes of the numbers that are in a text's namespace
    text_norm: float
    keeps_names: bool

    @classmethod
    def of(cls, config: Config) -> "Encoding":
        numbers, texts = list(_numbers(config)), list(_texts(config))
        no_words = list(_hashes_among_words(config, numbers, texts))
        return cls(numbers, texts, no_words, config.text_norm, config.wants_names)

    @property
    def namespaces(self) -> dict[bytes, bytes]:
        """Return the namespace to cross for the name of each that it makes or replaces."""
        made = [namespace for number in self.numbers for _, namespace in number.views]
        made += [text.characters for text in self.texts if text.characters]
        firsts = [number.views[0] for number in self.numbers]
        replaced = {utf8(view.source): namespace.name for view, namespace in firsts}
        return replaced | {each.name: each.name for each in made}

    @property
    def view_groups(self) -> dict[bytes, int]:
        """Return the group of each view's namespace, which is that of its number."""
        return {each.name: number.group for number in self.numbers for _, each in number.views}


def _namespace(config: Config, name: str) -> Namespace:
    return Namespace(utf8(name), namespace_seed(config, name))


def _numbers(config: Config) -> Iterator[NumberEncoding]:
    by_source: dict[str, list[View]] = {}
    for view in map(View.parse, config.view):
        by_source.setdefault(view.source, []).append(view)
    for source, views in by_source.items():
        imputing = [view for view in views if view.kind == IMPUTE]
        if imputing == views:
            raise UsageError(f"--view {views[0]} needs another view of {source}")
        if len(set(imputing)) > 1:
            raise UsageError(f"--view imputes {source} with more than one value; keep one")
        yield number_encoding(config, views[0].column, views)


def number_encoding(config: Config, column: Column, views: Sequence[View] = ()) -> NumberEncoding:
    own = _namespace(config, column.namespace)
    hashes = (
        hash_name(utf8(column.feature + suffix), own.seed, config.hash == "all")
        for suffix in ("", MISSING_SUFFIX)
    )
    made = [(view, _namespace(config, view.namespace)) for view in views if view.kind != IMPUTE]
    imputed = next((view.numbers[0] for view in views if view.kind == IMPUTE), math.nan)
    group = group_of(own.name, config.redefine)
    return NumberEncoding(next(hashes), next(hashes), own.seed, group, made, imputed)


def _texts(config: Config) -> Iterator[TextEncoding]:
    schema = schema_of(config)
    paired, spelled = (
        {named_namespace(option, name, schema) for name in getattr(config, option)}
        for option in ("word_pairs", "char_ngrams")
    )
    scaled = {each.namespace for each in schema if each.role == "text" and config.text_norm}
    for name in sorted(paired | spelled | scaled):
        characters = _namespace(config, name + CHARACTERS) if name in spelled else None
        yield TextEncoding(_namespace(config, name), name in paired, characters)


def _hashes_among_words(
    config: Config, viewed: list[NumberEncoding], texts: list[TextEncoding]
) -> Iterator[int]:
    """A number of a table is known by its role, and any other by its views."""
    names, seeds = {text.words.name for text in texts}, {text.words.seed for text in texts}
    numbers = [number for number in viewed if number.seed in seeds]
    for column in schema_of(config) if texts else ():
        if column.role in QUANTITIES and utf8(column.namespace) in names:
            numbers.append(number_encoding(config, column))
    for number in numbers:
        yield from (number.hash, number.missing_hash)
