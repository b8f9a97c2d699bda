"""The names of columns and features, for a reader who does not know VW's notation."""

import re

from vwlite.features.encoding import CHARACTERS
from vwlite.options.columns import feature_schema
from vwlite.options.config import Config
from vwlite.options.views import View

STAR = " * "  # between the parts of a cross


class Wording:
    """Rewords what a table's columns and a number's views give. Other names are the user's own."""

    def __init__(self, config: Config) -> None:
        self._is_table = bool(config.columns)
        # By namespace: what to write in its place, and which character joins its features' words.
        self._phrases: dict[str, tuple[str, str]] = {}
        for view in map(View.parse, config.view):
            self._phrases[view.namespace] = f"{self.column(view.source.removeprefix('|'))} ", "_"
        parts = (part for column in feature_schema(config) for part in column.parts)
        for part in (each for each in parts if "|" not in each.name):
            title = self.column(part.name)
            if part.role == "text":
                self._phrases[part.namespace] = f"{title}: ", "^"
                self._phrases[part.namespace + CHARACTERS] = f"{title} has the letters ", ""
            else:  # its features already begin with its name
                self._phrases[part.namespace] = title.removesuffix(part.name), ""
        marked = sorted((each for each in self._phrases if {*each} & {"*", "^"}), key=len)
        choices = "".join(f"{re.escape(each)}|" for each in reversed(marked))
        self._namespace = re.compile(rf"(^|\*)({choices}[^*^]*)\^")

    def column(self, title: str) -> str:
        """Return a column or a cross. A name that is a number would read as arithmetic."""
        return STAR.join(
            f"column {name}" if self._is_table and name.isdecimal() else name
            for name in title.split(STAR)
        )

    def feature(self, title: str) -> str:
        name, space, notes = title.partition(" ")
        first, *rest = self._namespace.split(name)
        return first + "".join(map(self._part, rest[::3], rest[1::3], rest[2::3])) + space + notes

    def _part(self, star: str, namespace: str, feature: str) -> str:
        if namespace not in self._phrases:
            return f"{star}{namespace}^{feature}"
        phrase, joint = self._phrases[namespace]
        if joint and feature != joint:
            feature = feature.replace(joint, " ")
        return (star and STAR) + phrase + feature
