"""The names of columns and features, for a reader who does not know VW's notation."""

import re
from collections.abc import Callable, Mapping
from functools import partial

from vwlite.features.encoding import CHARACTERS
from vwlite.inspection.findings import STAR
from vwlite.metrics.charts import shown_date
from vwlite.options.columns import DATE_PARTS, feature_schema
from vwlite.options.config import Config
from vwlite.options.views import View


class Wording:
    """Rewords what a table's columns and a number's views give. Other names are the user's own."""

    def __init__(self, config: Config, headings: Mapping[str, str]) -> None:
        self._is_table, self._headings = bool(config.columns), dict(headings)
        self._by_namespace: dict[str, Callable[[str], str]] = {}  # each rewords one of its features
        parts = [part for column in feature_schema(config) for part in column.parts]
        for part in (each for each in parts if each.role in DATE_PARTS):
            date = part.name.rpartition(".")[0]
            self._headings[part.name] = f"{headings.get(date, date)}.{part.role}"
        for part in (each for each in parts if "|" not in each.name):
            title = self.column(part.name)
            if part.role == "text":
                self._by_namespace[part.namespace] = partial(_words, title)
                self._by_namespace[part.namespace + CHARACTERS] = partial(_characters, title)
            else:
                self._by_namespace[part.namespace] = partial(_cell, title, part.name)
        dates = {part.name for part in parts if part.role == "date"}
        for view in map(View.parse, config.view):
            reword = _date_view if view.source in dates else _view
            self._by_namespace[view.namespace] = partial(reword, self.column(view.column.title))
        marked = sorted((each for each in self._by_namespace if {*each} & {"*", "^"}), key=len)
        choices = "".join(f"{re.escape(each)}|" for each in reversed(marked))
        self._namespace = re.compile(rf"(^|\*)({choices}[^*^]*)\^")

    def column(self, title: str) -> str:
        """Return a column or a cross. A name that is a number would read as arithmetic."""
        return STAR.join(
            f"column {name}" if self._is_table and name.isdecimal() else name
            for name in (self._headings.get(each, each) for each in title.split(STAR))
        )

    def feature(self, title: str) -> str:
        name, space, notes = title.partition(" ")
        first, *rest = self._namespace.split(name)
        return first + "".join(map(self._part, rest[::3], rest[1::3], rest[2::3])) + space + notes

    def _part(self, star: str, namespace: str, feature: str) -> str:
        if reword := self._by_namespace.get(namespace):
            return (star and STAR) + reword(feature)
        return f"{star}{namespace}^{feature}"


def _cell(title: str, name: str, feature: str) -> str:
    return title + feature.removeprefix(name) if feature.startswith(name) else feature


def _words(title: str, feature: str) -> str:
    return f"{title}: {feature if feature == '^' else feature.replace('^', ' ')}"


def _characters(title: str, feature: str) -> str:
    """Show with dots where the word goes on. In the feature, brackets show where it ends."""
    if feature.startswith("<") and feature.endswith(">"):  # the word itself is a feature too
        return f"{title}: {feature[1:-1]} (its letters)"
    feature = feature[1:] if feature.startswith("<") else f"…{feature}"
    return f"{title}: {feature[:-1] if feature.endswith('>') else f'{feature}…'}"


def _view(title: str, feature: str) -> str:
    return f"{title} {feature.replace('_', ' ')}"


def _date_view(title: str, feature: str) -> str:
    relation, _, number = feature.partition("_")
    if relation == "per":
        return f"{title} per {number} days"
    if re.fullmatch(r"-?\d+(\.\d+)?", number):  # unless it is missing, or the name is cut short
        return f"{title} {relation} {shown_date(float(number))}"
    return _view(title, feature)
