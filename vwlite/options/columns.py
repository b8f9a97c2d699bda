"""A table's schema, as the stored option `columns` holds it: `role:name` for each column."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache

from vwlite.core.errors import UsageError
from vwlite.core.hashing import hash_namespace, utf8
from vwlite.core.typing import NamedTuple
from vwlite.options.config import Config

LOG_ROLES = ("action", "reward", "cost_column", "propensity")
FOR_TRAINING = ("label", "weight", *LOG_ROLES)
HEAD_ROLES = ("label", "weight", "tag", *LOG_ROLES)
FEATURE_ROLES = ("numeric", "categorical", "text", "bucket", "date")
QUANTITIES = ("numeric", "date")  # the roles whose feature has a value, and can have a curve
NUMBER_ROLES = ("numeric", "bucket", "weight", "reward", "cost_column", "propensity")
DATE_PARTS = ("weekday", "month", "hour")  # the further columns that a date gives
ROLES = (*HEAD_ROLES, "drop", *FEATURE_ROLES)  # each is also the option that gives it
DEFAULT_NAMESPACE = "|"  # as an option names it
MISSING_SUFFIX = "=NA"  # after a column's name, the feature that says that it is missing
CONTEXT_PREFIX, ACTION_PREFIX = "U", "A"  # of the namespaces of a log, and of its actions
ESCAPED_COMMA = r"\x2c"  # within a name in a list of them
_DELIMITERS = r"[\s:|\x00-\x1f\x7f-\x9f]+"


class Column(NamedTuple):
    role: str
    name: str  # as `column_name` returns it
    prefix: str = ""  # of its namespace

    def __str__(self) -> str:
        return f"{self.role}:{self.name}"

    @property
    def namespace(self) -> str:
        return self.prefix + self.name.partition("|")[0]

    @property
    def feature(self) -> str:
        return self.name.rpartition("|")[2]

    @property
    def title(self) -> str:
        """Return the name without the mark of the default namespace."""
        return self.name.removeprefix(DEFAULT_NAMESPACE)

    @property
    def parts(self) -> list["Column"]:
        """Return the columns of features that this one gives. A date's have their part as role."""
        parts = DATE_PARTS if self.role == "date" else ()
        own = [self] if self.role in FEATURE_ROLES else []
        return own + [Column(part, f"{self.feature}.{part}", self.prefix) for part in parts]


class ColumnFinder:
    """Finds the columns that an option's word names, in constant time."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._by_name = positions_by_name(names)

    @cached_property
    def _by_feature(self) -> Mapping[str, Sequence[int]]:
        return positions_by_name([name.rpartition("|")[2] for name in self._names])

    def find_name(self, name: str) -> Sequence[int]:
        wanted = column_name(name).casefold()
        return (self._by_name.get(wanted) or self._by_feature.get(wanted, [])) if wanted else []

    def find(self, reference: str) -> Sequence[int]:
        """Return the positions for a name, a position from 1 or a range such as 2-14."""
        if found := self.find_name(reference):
            return found
        import re  # most runs need not import it

        if match := re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", reference.strip()):
            first, last = int(match[1]), int(match[2] or match[1])
            if 1 <= first <= last <= len(self._names):
                return range(first - 1, last)
        return []


class Schema(tuple[Column, ...]):
    @cached_property
    def finder(self) -> ColumnFinder:
        return ColumnFinder([column.name for column in self])

    @cached_property
    def namespaces(self) -> set[str]:
        return {part.namespace for column in self for part in column.parts}

    def find_unless_namespace(self, reference: str) -> Sequence[int]:
        """Return the columns for a word that may also name a namespace, which comes first."""
        return [] if reference in self.namespaces else self.finder.find(reference)


def positions_by_name(names: Sequence[str]) -> Mapping[str, Sequence[int]]:
    alone = dict(zip(map(str.casefold, names), zip(range(len(names))), strict=True))
    if len(alone) == len(names):  # the quick way, for tables of many columns
        return alone
    positions: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        positions.setdefault(name.casefold(), []).append(position)
    return positions


def column_name(header: str) -> str:
    """Trim and case-fold a header for use in a VW line. The `ns` of `ns|name` keeps its case."""
    if header.isalnum() or header.isidentifier():  # the quick way, for tables of many columns
        return header.casefold()
    namespace, bar, name = header.partition("|")
    return f"{_token(namespace)}|{_token(name).casefold()}" if bar else _token(header).casefold()


def _token(text: str) -> str:
    import re  # likewise

    return re.sub(_DELIMITERS, "_", text.strip())


def schema_of(config: Config) -> Schema:
    prefix = ACTION_PREFIX if config.is_action_table else CONTEXT_PREFIX * config.has_action_rows
    return _schema(tuple(config.columns), config.tag, prefix)


def feature_schema(config: Config) -> Schema:
    """Return the columns that the options of features may name: those of any actions too."""
    if not config.action_columns:
        return schema_of(config)
    own = (column for column in schema_of(config) if column.role != "action")
    return Schema([*own, *action_schema(config)])


def action_schema(config: Config) -> Schema:
    return _schema(tuple(config.action_columns), "", ACTION_PREFIX)


@lru_cache(maxsize=4)  # every file and every --cross asks for it
def _schema(items: tuple[str, ...], tag: str, prefix: str) -> Schema:
    columns = []
    for item in items:
        role, _, name = item.partition(":")
        if role not in ROLES:
            raise UsageError(f"--columns takes ROLE:NAME, such as numeric:age, not {item!r}")
        columns.append(Column(role, column_name(name), prefix))
    return _with_tag(Schema(columns), tag) if columns and tag else Schema(columns)


def _with_tag(schema: Schema, reference: str) -> Schema:
    """Move the tag to a dropped column, which is safe because a tag is not learned."""
    found = schema.finder.find(reference)
    if len(found) != 1 or schema[found[0]].role not in ("tag", "drop"):
        raise UsageError(f"--tag {reference} must be a column that the model was trained to drop")
    untagged = [each._replace(role="drop") if each.role == "tag" else each for each in schema]
    untagged[found[0]] = schema[found[0]]._replace(role="tag")
    return Schema(untagged)


def is_numbered(schema: Sequence[Column], first: int = 1) -> bool:
    """Return whether the columns are named by their positions, as they are without a header."""
    return all(column.name == str(at) for at, column in enumerate(schema, first))


def listed_names(argument: str) -> list[str]:
    return [name.strip().replace(ESCAPED_COMMA, ",") for name in argument.split(",")]


def joined_names(names: Sequence[str]) -> str:
    return ",".join(name.replace(",", ESCAPED_COMMA) for name in names)


def kept_names(config: Config) -> list[str]:
    """Return the columns of --with_columns, each once."""
    names = [name for each in config.with_columns for name in listed_names(each)]
    return list({column_name(name).casefold(): name for name in names}.values())


def kept_from_schema(config: Config) -> list[str]:
    """Return --with_columns for rows that come from no file, so that `all` and positions can only
    mean the named columns of the model's table. `all` is those that a row to score would have."""
    schema, names = schema_of(config), []
    to_score = [at for at, column in enumerate(schema) if column.role not in FOR_TRAINING]
    for reference in kept_names(config):
        if schema.finder.find_name(reference):
            names.append(reference)  # as it was spelled, since a schema's names are in lower case
            continue
        found = to_score if reference == "all" else schema.finder.find(reference)
        names += [schema[at].name for at in found if schema[at].name] or [reference]
    return names


def namespace_seed(config: Config, name: str | bytes) -> int:
    return hash_namespace(utf8(name), config.hash_seed, config.hash == "all")


def named_namespace(option: str, reference: str, schema: Schema) -> str:
    """Return the namespace that an option names, directly or by one of its columns."""
    if reference == DEFAULT_NAMESPACE:
        return ""
    if not schema or reference in schema.namespaces:
        return reference
    found = schema.finder.find(reference)
    if len(found) != 1 or schema[found[0]].role not in FEATURE_ROLES:
        raise UsageError(f"--{option} names {reference!r}, which is not one column of features")
    return schema[found[0]].namespace
