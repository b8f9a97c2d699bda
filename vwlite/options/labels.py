"""How labels, their words, and the positions of classes among a model's outputs correspond."""

from collections.abc import Iterable, Sequence
from itertools import chain, count, islice

from vwlite.core.errors import UsageError
from vwlite.options.config import Config

MOST_DIGITS = 15  # that a double always holds
_PLAIN_DECIMAL = r"0|-?[1-9][0-9]*|-?(0|[1-9][0-9]*)\.[0-9]*[1-9]"  # with no other such spelling
_CONTROLS = (*range(0x09), *range(0x0A, 0x20), *range(0x7F, 0xA0), 0x2028, 0x2029)  # but the tab


def label_values(config: Config) -> dict[str, int]:
    """Return the label that each word stands for: 1, 2, 3, ... for classes, or else -1 and 1."""
    if config.task.labels.has_classes or config.action_words:
        words = config.action_words or config.label_names
        return {word: label for label, word in enumerate(words, 1)}
    return dict(zip(config.label_words, (-1, 1), strict=False))


def in_usual_case(word: str) -> str:
    """Return a word as a table reads it, which puts `TRUE` and `False` in lower case."""
    return word.lower() if word.lower() in ("true", "false") else word


def shown_words(config: Config) -> list[str]:
    """Return the labels' words for output, with line breaks and the like as escapes."""
    escapes = {code: ascii(chr(code))[1:-1] for code in _CONTROLS}
    return [word.translate(escapes) for word in label_values(config)]


def ordered_sides(words: list[str], positive: str) -> list[str]:
    """Return two words with the one that --positive names last, whatever its letter case."""
    if not positive:
        return words
    named = [word for word in words if word == positive]
    folded = positive.casefold().removesuffix(".0")  # a table reads 2.0 as 2
    named = named or [word for word in words if word.casefold().removesuffix(".0") == folded]
    if not named:
        raise UsageError(f"--positive must be {words[0]!r} or {words[1]!r}")
    return sorted(words, key=lambda word: word == named[0])


def collect_words(known: Iterable[str], parts: Iterable[list[str]], most: int) -> tuple[str, ...]:
    """Return up to `most` words in order of first appearance, reading no further than needed."""
    words = dict.fromkeys(known)
    remaining = iter(parts)
    while len(words) < most and (part := next(remaining, None)) is not None:
        words |= dict.fromkeys(part)
    return tuple(words)[:most]


def side_words(config: Config) -> list[str]:
    """Return the negative label and the positive one, as the training data wrote them."""
    if config.label_words:
        return list(config.label_words)
    if config.has_soft_labels:
        return [f"{label:g}" for label in config.logistic_labels]
    usual = 0 if config.columns else -1
    return [str(usual if config.negative_label is None else config.negative_label), "1"]


class ClassIndex:
    """Holds the label and the name of the class at each position.

    Class k has position k - 1, or k under `--indexing 0`. Without that option, a class 0 takes the
    last position, in place of class K. `last_class` says which of the two a model has met.
    """

    def __init__(self, config: Config, last_class: int = -1) -> None:
        first = config.first_label
        self.labels = list(range(first, first + config.classes))
        if last_class == 0:
            self.labels[-1] = 0
        self.names = with_spare_names(shown_words(config), self.labels)


def with_spare_names(words: Sequence[str], labels: Sequence[int]) -> list[str]:
    """Name each class that has no word by its label, or by the next number that no word has."""
    spare, taken = labels[len(words) :], set(words)
    numbers = map(str, chain(spare, count(max(labels, default=0) + 1)))
    return [*words, *islice((each for each in numbers if each not in taken), len(spare))]


def class_words(config: Config, last_class: int = -1) -> list[str]:
    """Return the name of the class at each position, as the data writes it."""
    words = config.label_names
    return [*words, *ClassIndex(config, last_class).names[len(words) :]]


def action_names(config: Config) -> list[str]:
    """Return the name of the action at each position, as the data writes it."""
    return with_spare_names(config.action_words, range(1, config.classes + 1))


def type_of_words(words: Sequence[str]) -> type:
    """Return int, float, bool or str: the type that a table of predictions gives such classes."""
    import re  # most runs need not import it

    if all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", word) for word in words):
        return int
    if all(re.fullmatch(_PLAIN_DECIMAL, word) and len(word) <= MOST_DIGITS for word in words):
        return float
    return bool if {*words} == {"true", "false"} else str
