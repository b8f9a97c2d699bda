"""The headings of the input's columns that --with_columns keeps."""

from vwlite.formats.tables.heading import TEXTS, TYPES, Heading
from vwlite.options.columns import kept_names, schema_of
from vwlite.options.config import Config
from vwlite.readers.formats import format_of, paths_of
from vwlite.readers.kept_types import PREDICTED_ROLES, type_of_kept
from vwlite.readers.streams import open_raw


def kept_headings(config: Config) -> list[Heading]:
    """A column keeps its type from Parquet, and otherwise has the one that its role gives it."""
    names, schema = kept_names(config), schema_of(config)
    roles = [next((schema[at].role for at in schema.finder.find_name(name)), "") for name in names]
    types = [TYPES[type_of_kept(config, role)] for role in roles]
    paths = paths_of(config) if names and config.data else []
    if paths and all(format_of(config, path).has_types for path in paths):
        for at, own in enumerate(_own_types(config, paths)):
            if own is not TEXTS or roles[at] not in PREDICTED_ROLES:
                types[at] = own
    return list(map(Heading, names, types))


def renamed_apart(kept: list[Heading], own_names: set[str]) -> list[Heading]:
    """Prefix each heading that is one of `own_names`, until no other column has its name."""
    taken, renamed = own_names | {each.name for each in kept}, []
    for name, kind in kept:
        if name in own_names:
            while name in taken:
                name = f"input_{name}"
        renamed.append(Heading(name, kind))
    return renamed


def _own_types(config: Config, paths: list[str]) -> list[object]:
    from vwlite.formats.tables.arrow import kept_type  # only Parquet needs these
    from vwlite.readers.tables.binding import kept_positions
    from vwlite.readers.tables.reader import open_table

    found = set()
    for path in paths:
        with open_table(config, path, open_raw, [path]) as table:
            found.add(tuple(map(table.arrow_type, kept_positions(config, table))))  # type: ignore[attr-defined]
    return list(map(kept_type, zip(*found, strict=True)))
