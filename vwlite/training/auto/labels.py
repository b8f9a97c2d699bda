"""What the labels ask for: a number, two sides, or some classes."""

import math
import re
from collections.abc import Generator
from contextlib import closing
from typing import Any, NamedTuple

from vwlite.core.errors import DataError, UsageError
from vwlite.options.config import Config
from vwlite.options.labels import ordered_sides
from vwlite.readers.formats import format_of, paths_of
from vwlite.readers.replay import Replays
from vwlite.readers.text.label_words import distinct_labels
from vwlite.readers.text.line_blocks import previewed_lines

MOST_NUMBERED_CLASSES = 1000  # more distinct numbers than this are a quantity
MOST_CLASSES = 10_000  # that are found; more are likely to be a column of the wrong kind

Values = dict[str, float]  # distinct labels in order of first appearance, each its number or NaN
Found = tuple[Values, int]  # some labels, and how many more of them are numbers than words


class Labels(NamedTuple):
    values: Values
    are_numbers: bool  # mostly; any others are then bad lines

    @classmethod
    def read(cls, config: Config, replays: Replays) -> "Labels":
        """Read the input's labels, up to where they are too many to be classes."""
        spec = format_of(config, paths_of(config)[0])
        values: Values = {}
        lead = 0
        with closing((_in_table if spec.is_table else _in_lines)(config, replays)) as parts:
            for distinct, more in parts:
                values, lead = values | distinct, lead + more
                is_quantity = lead > 0 and config.auto and not spec.has_word_labels
                if len(values) > (MOST_NUMBERED_CLASSES if is_quantity else MOST_CLASSES):
                    break
        mixes_truths = {*values.values()} == {0, 1} and len(values) > 2  # such as 1 and true
        return cls(values, (lead > 0 or mixes_truths) and not spec.has_word_labels)

    @property
    def words(self) -> list[str]:
        return list(self.values)

    @property
    def numbers(self) -> list[float]:
        return sorted({*filter(math.isfinite, self.values.values())})

    @property
    def count_classes(self) -> bool:
        """Return whether they are all the whole numbers from 0 or from 1, as classes are."""
        numbers = self.numbers if self.are_numbers else []
        is_few = 2 < len(numbers) <= MOST_NUMBERED_CLASSES
        return is_few and any(numbers == list(range(n, n + len(numbers))) for n in (0, 1))

    def as_classes(self, config: Config) -> dict[str, Any]:
        """Return the options that take them as two sides, or as more classes."""
        count = len(self.numbers if self.are_numbers else self.words)
        if count > MOST_CLASSES:
            raise UsageError(
                f"the labels have more than {MOST_CLASSES:,} values, which is the most classes "
                "that are found; check --label, or give their number with --oaa"
            )
        if not count:
            raise DataError("there is no labelled example to learn from")
        if config.task.decides:
            return {"label_words": self.words}
        if count == 1 and config.classes == 1:
            [word] = self._spellings() if self.are_numbers else self.words
            raise DataError(f"every label is {word!r}; learning takes two different ones")
        are_codes = any(re.match(r"0\d", word) for word in self.words)  # which keep their zeros
        if self.count_classes and not are_codes and config.classes == 1:
            return {"oaa": count, "indexing": int(self.numbers[0])}
        if count > 2 or config.classes > 1:
            if config.positive:
                raise UsageError(f"--positive takes one of two labels, and there are {count}")
            words = self._spellings() if self.are_numbers else self.words
            return {"oaa": config.classes if config.classes > 1 else count, "label_words": words}
        loss = {} if config.rule.default_loss else {"loss_function": "logistic"}
        are_sides = self.are_numbers and self.numbers in ([0, 1], [-1, 1])
        if are_sides and not (are_codes or config.positive):
            return loss
        words = self._spellings() if self.are_numbers else sorted(self.words)
        words = ordered_sides(words, config.positive)
        return loss | {"label_words": words} | ({} if config.columns else {"positive": words[1]})

    def _spellings(self) -> list[str]:
        """Return the spelling of each number, in rising order."""
        spellings: dict[float, str] = {}
        for word, number in self.values.items():
            if math.isfinite(number) and (first := spellings.setdefault(number, word)) != word:
                raise DataError(
                    f"the labels {first!r} and {word!r} are one number; spell them alike or, if "
                    "they are different classes, list all the classes in --named_labels, with --oaa"
                )
        return [spellings[number] for number in sorted(spellings)]


def _number(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        return math.nan


def _in_table(config: Config, replays: Replays) -> Generator[Found, None, None]:
    from vwlite.readers.tables.label_words import label_cells, label_numbers  # lines need none

    for cells in label_cells(config, replays):
        values = label_numbers(config, cells, stats := cells.stats())
        for word, single in values.items():  # long codes can be equal as float32
            if math.isclose(double := _number(word), single, rel_tol=1e-6):
                values[word] = double
        yield values, 2 * stats.numbers - stats.present


def _in_lines(config: Config, replays: Replays) -> Generator[Found, None, None]:
    paths = paths_of(config)
    spec = format_of(config, paths[0])
    for text in previewed_lines(config, replays, paths):
        values = {word: _number(word) for word in distinct_labels(text, spec)}
        yield values, sum(1 if math.isfinite(each) else -1 for each in values.values())
