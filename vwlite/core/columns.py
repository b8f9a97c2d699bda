"""A table's schema, as the stored option `columns` holds it: `role:name` for each column."""

import re
from typing import NamedTuple

from vwlite.core.config import Config
from vwlite.core.errors import UsageError

HEAD_ROLES = ("label", "weight", "tag")
FEATURE_ROLES = ("numeric", "categorical", "text", "bucket")
ROLES = (*HEAD_ROLES, "drop", *FEATURE_ROLES)  # each is also the option that gives it


class Column(NamedTuple):
    role: str
    name: str  # as `column_name` spells it

    def __str__(self) -> str:
        return f"{self.role}:{self.name}"

    @property
    def namespace(self) -> str:
        return self.name.partition("|")[0]

    @property
    def feature(self) -> str:
        return self.name.rpartition("|")[2]


def column_name(header: str) -> str:
    """Trimmed, case-folded and fit for a VW line. The `ns` of `ns|name` keeps its case."""
    namespace, bar, name = header.partition("|")
    return f"{_token(namespace)}|{_token(name).casefold()}" if bar else _token(header).casefold()


def _token(text: str) -> str:
    return re.sub(r"[\s:|\x00-\x1f\x7f-\x9f]+", "_", text.strip())


def schema_of(config: Config) -> list[Column]:
    schema = []
    for item in config.columns:
        role, _, name = item.partition(":")
        if role not in ROLES:
            raise UsageError(f"--columns takes ROLE:NAME, such as numeric:age, not {item!r}")
        schema.append(Column(role, column_name(name)))
    return _with_tag(schema, config.tag) if schema and config.tag else schema


def _with_tag(schema: list[Column], reference: str) -> list[Column]:
    """A tag is not learned, so a saved model's may give way to a column that it left out."""
    found = find_columns(reference, [column.name for column in schema])
    if len(found) != 1 or schema[found[0]].role not in ("tag", "drop"):
        raise UsageError(f"--tag {reference} must be a column that the model was trained to drop")
    untagged = [each._replace(role="drop") if each.role == "tag" else each for each in schema]
    untagged[found[0]] = schema[found[0]]._replace(role="tag")
    return untagged


def find_columns(reference: str, names: list[str]) -> list[int]:
    """Where the columns are that a name, a position from 1 or a range such as 2-14 stands for."""
    wanted = column_name(reference).casefold()
    for spellings in (names, [name.rpartition("|")[2] for name in names]):
        if found := [at for at, name in enumerate(spellings) if name and name.casefold() == wanted]:
            return found
    if match := re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", wanted):
        first, last = int(match[1]), int(match[2] or match[1])
        if 1 <= first <= last <= len(names):
            return list(range(first - 1, last))
    return []


def crossed_namespace(reference: str, schema: list[Column]) -> str:
    """What a name in --cross stands for: a namespace, or else a column's."""
    if not schema or any(c.namespace == reference and c.role in FEATURE_ROLES for c in schema):
        return reference
    found = find_columns(reference, [column.name for column in schema])
    if len(found) != 1 or schema[found[0]].role not in FEATURE_ROLES:
        raise UsageError(f"--cross names {reference!r}, which is not one column of features")
    return schema[found[0]].namespace
