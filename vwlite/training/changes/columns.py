"""Adding columns to a model's schema, and retiring them."""

from collections.abc import Iterator, Sequence

from vwlite.callbacks import list_names
from vwlite.core.errors import UsageError
from vwlite.core.typing import Any
from vwlite.features.plan import FeaturePlan
from vwlite.options.columns import (
    DATE_PARTS,
    DEFAULT_NAMESPACE,
    FEATURE_ROLES,
    LOG_ROLES,
    Column,
    ColumnFinder,
    Schema,
    action_schema,
    column_name,
    feature_schema,
    joined_names,
    listed_names,
    named_namespace,
    schema_of,
)
from vwlite.options.config import Config, Options
from vwlite.options.views import View
from vwlite.readers.tables import actions
from vwlite.readers.tables.binding import names_of
from vwlite.readers.tables.schema import check_found, references
from vwlite.readers.tables.table import Table
from vwlite.training.changes.draft import Draft
from vwlite.training.changes.new_features import TEXT_OPTIONS


def changed_schema(
    schema: Schema, roles: Options, table: Table | None, adds_others: bool
) -> list[Column]:
    """Return the schema with the roles that options give. New columns come after the old ones."""
    wanted: dict[str, Column] = {}
    for role in sorted(roles, key=lambda role: role == "drop"):  # which overrides the others
        for name in _names(schema, role, roles[role], table, adds_others):
            earlier = wanted.get(name.casefold())
            if earlier and role not in (earlier.role, "drop"):
                raise UsageError(f"--{earlier.role} and --{role} both name the column {name}")
            wanted[name.casefold()] = Column(role, name, schema[0].prefix)
    kept = [_changed(schema, each, wanted.pop(each.name.casefold(), each)) for each in schema]
    return kept + [_changed(schema, each._replace(role="drop"), each) for each in wanted.values()]


def changed_action_schema(
    config: Config, roles: Options, log: Table | None
) -> tuple[Options, list[Column]]:
    """Return the roles less what only a bandit's actions have, and those actions' new schema."""
    old = action_schema(config)
    log_names = [*(names_of(log) if log else ()), *(each.name for each in schema_of(config))]
    names = [each.name for each in old]
    names += actions.action_table_names(config) if config.action_table else []
    log_roles, action_roles = actions.split_roles(roles, log_names, names)
    new = changed_schema(old, action_roles, None, adds_others=False)
    if new != list(old) and not config.action_table:
        name = next(each.name for each in new if each not in old)
        raise UsageError(f"{name} is a column of the actions, so give their --action_table too")
    return {**roles, **log_roles}, new


def _names(
    schema: Schema, role: str, given: str | Sequence[str], table: Table | None, adds_others: bool
) -> Iterator[str]:
    """Yield the columns that an option names. A position counts in the table, if there is one."""
    known = [column.name for column in schema]
    names = names_of(table) if table else known
    finder = ColumnFinder(names)
    for reference in references(given, ColumnFinder([*names, *known])):
        if found := schema.finder.find_name(reference):
            yield known[found[0]]
        elif found := finder.find(reference):
            yield from filter(None, (names[at] for at in found))
        elif reference == "all":
            others = (name for name in names if name and not schema.finder.find_name(name))
            yield from others if adds_others else ()
        elif table:
            check_found(role, reference, found, table, names)
        else:
            yield column_name(reference)


def _changed(schema: Schema, old: Column, new: Column) -> Column:
    if new.role in (old.role, "tag"):  # the option itself moves the tag to a dropped column
        return old
    is_free = new.role in FEATURE_ROLES or all(each.role != new.role for each in schema)
    if (new.role == "drop" and old.role not in ("label", *LOG_ROLES)) or (
        old.role == "drop" and is_free
    ):
        return old._replace(role=new.role)
    remedy = "; to change that, --drop it in one run and add it in the next"
    held = old if old.role != "drop" else next(each for each in schema if each.role == new.role)
    raise UsageError(
        f"--{new.role} {new.name} disagrees with the model, whose {held.role} column is "
        f"{held.name}{remedy if {held.role, new.role}.isdisjoint(['label', *LOG_ROLES]) else ''}"
    )


def warnings_about_drops(old: Schema, new: list[Column], testonly: bool) -> Iterator[str]:
    """Yield a warning for each --drop of a column that the model lacks, if it seems a mistake.
    In training, that is also the way to pass over a new column."""
    names = [column.name for column in old if column.role != "drop"]
    for name in (column.name for column in new[len(old) :] if column.role == "drop"):
        from difflib import get_close_matches  # slow to import

        close = get_close_matches(name, names, n=1, cutoff=0.8)
        if close or testonly:
            hint = f"did you mean {close[0]}?" if close else f"it has {list_names(names)}"
            yield f"--drop {name[:60]} retires no column of the model; {hint}"


def crosses_not_dropped(schema: Schema, asked: Config) -> Iterator[str]:
    """Yield a run's crosses, but for those of a column that its own --drop names."""
    dropped = _dropped(schema, asked)
    for cross in asked.cross:
        columns = (_columns_behind(name, schema) for name in listed_names(cross))
        if all(map(dropped.isdisjoint, columns)):
            yield cross


def views_not_dropped(schema: Schema, asked: Config) -> Iterator[str]:
    """Yield a run's views, but for those of a column that its own --drop names."""
    dropped = {schema[at].name for at in _dropped(schema, asked)}
    return (view for view in asked.view if View.parse(view).source not in dropped)


def _dropped(schema: Schema, asked: Config) -> set[int]:
    return {at for each in references(asked.drop, schema.finder) for at in schema.finder.find(each)}


def _columns_behind(name: str, schema: Schema) -> Sequence[int]:
    """Return the columns for a name in a cross, be it one's own, a view's or a date's part's."""
    if (found := schema.find_unless_namespace(name)) or name in schema.namespaces:
        return found
    date, _, part = name.rpartition(".")
    return schema.finder.find_name(date if part in DATE_PARTS else name.rpartition("@")[0])


def retire_features(draft: Draft, retired: list[Column]) -> None:
    stored = draft.stored
    left, lost_crosses = _without_columns(stored, retired)
    for cross in sorted(lost_crosses):
        draft.note(f"--cross {cross}", f"retired the cross {cross}", False)
    for name in draft.given.keys() & left.keys():
        if getattr(draft.asked, name) == getattr(stored, name):
            del draft.given[name]
    draft.store(left)


def _without_columns(config: Config, retired: list[Column]) -> tuple[dict[str, Any], set[str]]:
    """Return the options of features less what is made of some columns, and the crosses lost."""
    schema, sources = schema_of(config), {column.name for column in retired}
    left = Schema([column for column in schema if column.name not in sources])
    options = {name: tuple(_texts_left(name, config, left)) for name in TEXT_OPTIONS}
    options["view"] = tuple(each for each in config.view if View.parse(each).source not in sources)
    after = config.replace(**options, columns=tuple(map(str, left)), cross=(), tag="")
    of_actions = (column for column in action_schema(config) if column.name not in sources)
    after = after.replace(action_columns=tuple(map(str, of_actions)))
    gone = _namespaces(config) - _namespaces(after)
    plan = FeaturePlan(config, constant=False)
    lost = {each for each in config.cross if gone.intersection(plan.crossed_names(each, config))}
    options["cross"] = tuple(
        joined_names([_reference(name, schema, left) for name in listed_names(each)])
        for each in config.cross
        if each not in lost
    )
    return options, lost


def _texts_left(option: str, config: Config, left: Schema) -> Iterator[str]:
    schema = schema_of(config)
    for name in getattr(config, option):
        if named_namespace(option, name, schema) in left.namespaces:
            yield _reference(name, schema, left)


def _reference(name: str, schema: Schema, left: Schema) -> str:
    """A column stands for its whole namespace, so once it is gone, name the namespace itself."""
    found = [schema[at] for at in schema.find_unless_namespace(name)]
    is_gone = found and not left.finder.find_name(found[0].name)
    return (found[0].namespace or DEFAULT_NAMESPACE) if is_gone else name


def _namespaces(config: Config) -> set[bytes]:
    encoding = FeaturePlan(config, constant=False).encoding
    own = map(str.encode, feature_schema(config).namespaces)
    return {*own, *(encoding.namespaces if encoding else ())}
