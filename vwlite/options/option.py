"""How an option is declared, and how a value given for it is checked."""

import math
import os

from vwlite.core.errors import UsageError
from vwlite.core.record import Record
from vwlite.core.typing import Any, TypeVar

Value = TypeVar("Value")
FLOAT32_MAX = 3.4028234e38


class Kind:
    """Says what becomes of an option in a saved model. `enum` would be slow to import."""

    FIXED = "fixed"  # stored; given again, it must agree
    TUNABLE = "tunable"  # stored; given again, it overrides
    PER_RUN = "per run"  # not stored


class Section(Record):
    """Calling a section declares an option under its heading in --help and the flag reference."""

    title: str
    kind: str
    stored_if_set: bool = False

    def __call__(self, default: Value, help: str, **details: Any) -> Value:
        details.setdefault("kind", self.kind)
        details.setdefault("stored_if_set", self.stored_if_set)
        return Option(default, help, self.title, **details)  # type: ignore[return-value]


class Option(Record):
    default: Any
    help: str
    section: str
    kind: str
    name: str = ""  # this and the next two come from its annotation in Config
    type: type = str  # of one value
    repeats: bool = False
    short: str = ""
    metavar: str = ""
    shown_default: str = ""  # where the default depends on other options
    choices: tuple[str, ...] = ()
    at_least: float | None = None
    above: float | None = None
    at_most: float | None = None
    stored_if_set: bool = False  # so that models without it stay the same files as before
    needs: tuple[str, ...] = ()  # it does nothing without one of these options

    @property
    def flag(self) -> str:
        return f"--{self.name}"

    def parse(self, given: object) -> Any:
        """Return the checked value of the command line's text, or of a Python value."""
        if given is None and self.default is None:
            return None
        if not self.repeats:
            return self._parse_one(given)
        items = given if isinstance(given, list | tuple) else [given]
        return tuple(self._parse_one(item) for item in items)

    def _parse_one(self, given: Any) -> Any:
        if self.type is bool:
            if given not in (True, False):
                raise self._refusal(given, "True or False")
            return bool(given)
        if self.type is not str:
            return self._parse_number(given)
        text = os.fsdecode(given) if isinstance(given, bytes | os.PathLike) else str(given)
        if self.choices and text.lower() not in self.choices:
            raise self._refusal(given, "one of " + ", ".join(filter(None, self.choices)))
        return text.lower() if self.choices else text

    def _parse_number(self, given: Any) -> Any:
        try:
            number = self.type(str(given))  # through text, so that 1.5 is no int and True no number
        except ValueError:
            expected = "a whole number" if self.type is int else "a number"
            raise self._refusal(given, expected) from None
        largest = 2**63 - 1 if self.type is int else FLOAT32_MAX
        if abs(number) > largest or math.isnan(number):
            raise self._refusal(given, f"a number of at most {largest:.3g} in size")
        if self.at_least is not None and number < self.at_least:
            raise self._refusal(given, f"at least {self.at_least}")
        if self.above is not None and number <= self.above:
            raise self._refusal(given, f"above {self.above}")
        if self.at_most is not None and number > self.at_most:
            raise self._refusal(given, f"at most {self.at_most}")
        return number

    def _refusal(self, given: object, expected: str) -> UsageError:
        return UsageError(f"{self.flag} must be {expected}, not {given!r}")
