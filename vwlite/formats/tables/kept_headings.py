"""The headings of the input's columns that --with_columns keeps."""

from vwlite.formats.tables.heading import TEXTS, Heading
from vwlite.options.columns import holds_numbers, kept_names, schema_of
from vwlite.options.config import Config
from vwlite.readers.formats import format_of, paths_of
from vwlite.readers.streams import open_raw


def kept_headings(config: Config) -> list[Heading]:
    """A column keeps its type from Parquet. Otherwise it is text, unless it is read as numbers."""
    names, schema = kept_names(config), schema_of(config)
    paths = paths_of(config) if names and config.data else []
    if paths and all(format_of(config, path).has_types for path in paths):
        return list(map(Heading, names, _own_types(config, paths)))
    numbers = {
        at for at, each in enumerate(schema) if holds_numbers(each.role, config.has_text_labels)
    }
    return [
        Heading(name, "float64" if numbers.intersection(schema.finder.find_name(name)) else TEXTS)
        for name in names
    ]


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
