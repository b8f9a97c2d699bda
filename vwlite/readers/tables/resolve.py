"""Previewing a run's tables to decide its schema, label words and loss before learning starts.

All the words are found, however late they first occur, so that every thread, pass and worker gives
a word the same number.
"""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial

from vwlite.callbacks import Callbacks
from vwlite.core.errors import DataError, UsageError
from vwlite.core.limits import MAX_ACTIONS
from vwlite.options.columns import (
    ACTION_PREFIX,
    CONTEXT_PREFIX,
    ROLES,
    Column,
    ColumnFinder,
    column_name,
    joined_names,
    kept_names,
    schema_of,
)
from vwlite.options.config import INTERACTIONS, LONG_NAMES, Config
from vwlite.options.labels import shown_words
from vwlite.readers.formats import paths_of, takes_logistic_for_two_words
from vwlite.readers.replay import Replays
from vwlite.readers.streams import is_rereadable
from vwlite.readers.tables import actions
from vwlite.readers.tables.binding import (
    bind,
    bound_names,
    conventions_of,
    kept_positions,
    list_names,
    names_of,
)
from vwlite.readers.tables.cells import Cells
from vwlite.readers.tables.reader import open_table
from vwlite.readers.tables.schema import (
    check_found,
    infer_schema,
    needs_categories_by_value,
    references,
)
from vwlite.readers.tables.schema_warnings import warnings_about_digits, warnings_about_new_columns
from vwlite.readers.tables.table import AS_TEXT, SAVE_LINE, Table
from vwlite.readers.tokens.labels import listed_words

Labels = Callable[[Config], Generator[Cells, None, None]]  # yields all of them, as text


def resolve_schema(config: Config, callbacks: Callbacks, replays: Replays) -> dict[str, object]:
    """Return the options that the input decides, as plain data."""
    found: dict[str, object] = {}
    if not config.columns:
        found = _first_schema(config, callbacks, replays)
    elif config.action and not (
        config.testonly or config.action_table or config.action_columns[1:]
    ):
        found = _logged_actions(config, partial(label_cells, replays=replays))
    elif 0 < len(config.label_words) < config.classes and not config.testonly:
        with closing(label_cells(config, replays)) as labels:
            found["label_words"] = tuple(_class_words(config, labels))
    if config.with_columns:
        found["with_columns"] = _kept_columns(config.replace(**found), replays)
    config = config.replace(**found)
    _check_files(config, callbacks, replays)
    for line in _description(config):
        callbacks.notice(line)
    return found


def _check_files(config: Config, callbacks: Callbacks, replays: Replays) -> None:
    """Fail now on a file that does not fit, and not when those before it have been learned."""
    warnings: dict[str, str] = {}  # one warning will do for many files that are alike
    paths = paths_of(config)
    for path in filter(is_rereadable, paths):
        # A file's own partitions are all that its check needs to know of its dataset.
        dataset = [path] if _is_dataset(config, paths) else []
        with open_table(config, path, replays.preview, dataset) as table:
            if table.width:
                found = list(warnings_about_digits(table, bind(config, table)))
                kept_positions(config, table)
                if not config.testonly:
                    found += warnings_about_new_columns(config, table)
                if table.layout and not (table.layout.quotes or config.bare_quotes):
                    found.append(
                        f"{table.name} has quotes as ordinary characters; if the model's other "
                        "tables do too, train with --bare_quotes, so that all are read alike"
                    )
                for warning in found:
                    warnings.setdefault(warning.removeprefix(table.name), warning)
            if table.layout and (count := table.layout.title_lines):
                callbacks.notice(f"{path}: passing over {count} line(s) above the header")
    for warning in warnings.values():
        callbacks.warn(warning)


def _is_dataset(config: Config, paths: list[str]) -> bool:
    """Return whether the input is more than one file named on its own."""
    return len(paths) > 1 or tuple(paths) != config.data


def _has_rows(config: Config, path: str, replays: Replays) -> bool:
    with open_table(config, path, replays.preview) as table:
        return bool(table.width) and any(len(load().lines) for load in table.chunks({}))


def _first_schema(config: Config, callbacks: Callbacks, replays: Replays) -> dict[str, object]:
    paths = paths_of(config)
    dataset = paths if _is_dataset(config, paths) else []
    with_rows = (path for path in paths if len(paths) > 1 and _has_rows(config, path, replays))
    with open_table(config, next(with_rows, paths[0]), replays.preview, dataset) as table:
        if not table.width:
            raise DataError(f"there is no table to learn from: {table.name} is empty")
        return schema_for(config, table, partial(label_cells, replays=replays), callbacks)


def schema_for(
    config: Config, table: Table, all_labels: Labels, callbacks: Callbacks
) -> dict[str, object]:
    """Return the options that a new model's first table decides."""
    warnings: list[str] = []
    action_roles = None
    if config.action_table:
        config, action_roles = actions.split_roles(config, table)
    schema = infer_schema(config, table, warnings.append)
    config = config.replace(columns=tuple(map(str, schema)))
    at = next((at for at, column in enumerate(schema) if column.role == "label"), None)
    first = None if at is None else table.sample({at: AS_TEXT})[at]
    _check_label(config, table, schema, first)
    found: dict[str, object] = {"columns": config.columns}
    if "categories_by_value" not in config.given and needs_categories_by_value(table, schema):
        found["categories_by_value"] = True
    if table.layout and not table.layout.quotes:
        found["bare_quotes"] = True
    found |= conventions_of(config, table).options
    for warning in warnings:
        callbacks.warn(warning)
    if not config.action:
        return found if first is None else found | _label_options(config, first, all_labels)
    config = config.replace(**found)
    if config.has_action_rows and not _names_interactions(config):
        found["quadratic"] = (CONTEXT_PREFIX + ACTION_PREFIX,)
    if action_roles is None:
        return found | _logged_actions(config, all_labels)
    return found | actions.first_actions(config, action_roles, callbacks)


def _names_interactions(config: Config) -> bool:
    swept = (each.partition("=")[0].strip("- ") for each in config.sweep)
    names = {*config.given, *(LONG_NAMES.get(name, name) for name in swept)}
    return not names.isdisjoint([*INTERACTIONS, "cross"])


def _logged_actions(config: Config, all_labels: Labels) -> dict[str, object]:
    """Return the options for the model's actions, and any others that the log has."""
    most = MAX_ACTIONS + 1 if config.has_action_rows else config.classes
    with closing(all_labels(config)) as labels:
        words = _collect_words(config.action_words, (each.categories() for each in labels), most)
    if not words:
        raise DataError(f"there is no action in the column {config.action}; give --action_table")
    return actions.bare_actions(config, words)


def _label_options(config: Config, first: Cells, all_labels: Labels) -> dict[str, object]:
    if not first.stats().present and config.data and len(paths_of(config)) > 1:  # try later files
        with closing(all_labels(config)) as labels:
            first = next((cells for cells in labels if cells.stats().present), first)
    found: dict[str, object] = {}
    if "-1" in (seen := set(first.categories())) and seen <= {"-1", "1", "+1"}:
        found["negative_label"] = -1
    kind = config.task.labels
    if config.named_labels or config.finds_task or (kind.reader and not kind.has_several):
        return found
    if not config.label_words and _are_words(config, first):
        with closing(all_labels(config)) as labels:
            found["label_words"] = tuple(
                _class_words(config, labels)
                if kind.has_classes
                else _two_words(config, first, labels)
            )
    if (config.label_words or "label_words" in found) and takes_logistic_for_two_words(config):
        found["loss_function"] = "logistic"
    return found


def _kept_columns(config: Config, replays: Replays) -> tuple[str]:
    """Return --with_columns by the table's own headings, with no position, range or `all`."""
    with open_table(config, paths_of(config)[0], replays.preview) as table:
        if not table.width:
            return (joined_names(kept_names(config)),)
        names = bound_names(schema_of(config), table)
        finder, headings = ColumnFinder(names), table.header if names == names_of(table) else None
        kept: list[int] = []
        for reference in references(config.with_columns, finder):
            found = finder.find(reference)
            if not found and reference == "all":
                found = [at for at, name in enumerate(names) if name]
            check_found("with_columns", reference, found, table, names)
            kept += found
    return (joined_names([(headings or names)[at] for at in kept]),)


def _check_label(config: Config, table: Table, schema: list[Column], first: Cells | None) -> None:
    if first is None:
        if config.testonly or config.action:
            return
        raise UsageError(
            f"say which column to predict, with --label; {table.name} has "
            + list_names(names_of(table))
        )
    [name] = [column.name for column in schema if column.role == "label"]
    is_numbered = any(
        all(column.name == str(at) for at, column in enumerate(schema, start)) for start in (0, 1)
    )
    if table.header is None or not table.layout or is_numbered:
        return
    if config.task.labels.reader:  # whose cells are neither one word nor one number
        return
    words = first.categories() if _are_words(config, first) else []
    if not name.strip("+-.,0123456789") or (
        name in map(column_name, words) and column_name(config.label) != name
    ):
        raise DataError(
            f"the first row of {table.name} looks like data, with the label {name}; "
            "give --no_header, or name the column in the file"
        )


def label_cells(config: Config, replays: Replays) -> Generator[Cells, None, None]:
    for path in paths_of(config):
        with open_table(config, path, replays.preview) as table:
            yield from labels_in(config, table)


def labels_in(config: Config, table: Table) -> Generator[Cells, None, None]:
    """Yield all the labels, or logged actions, as text. A row that cannot be split would hide
    one, so it is raised."""
    at, lines = _label_position(config, table), 0
    form = AS_TEXT._replace(by_value=bool(config.action) and config.categories_by_value)
    for load in () if at is None else table.chunks({at: form}):
        chunk = load()
        yield chunk.cells[at or 0]
        for line, column, problem in () if config.skip_bad_lines else chunk.faults:
            if problem is not SAVE_LINE:
                raise DataError(f"{table.name}:{lines + line}:{column}: {problem}")
        lines += chunk.line_count


def _label_position(config: Config, table: Table) -> int | None:
    columns = bind(config, table) if table.width else {}
    return next((at for at, column in columns.items() if column.role in ("label", "action")), None)


def _are_words(config: Config, first: Cells) -> bool:
    if config.task.labels.has_several:
        return not all(word.replace(" ", "").isdigit() for word in _words_in(config, first))
    stats = first.stats()
    return bool(config.positive) or 2 * stats.numbers < stats.present


def _words_in(config: Config, cells: Cells) -> list[str]:
    if not config.task.labels.has_several:
        return cells.categories()
    return [word for cell in cells.categories() for word in listed_words(cell)]


def _class_words(config: Config, labels: Iterable[Cells]) -> list[str]:
    parts = (_words_in(config, cells) for cells in labels)
    return _collect_words(config.label_words, parts, config.classes)


def _collect_words(known: Iterable[str], parts: Iterable[list[str]], most: int) -> list[str]:
    """Return up to `most` words in order of first appearance, reading no further than needed."""
    words = dict.fromkeys(known)
    remaining = iter(parts)
    while len(words) < most and (part := next(remaining, None)) is not None:
        words |= dict.fromkeys(part)
    return list(words)[:most]


def _two_words(config: Config, first: Cells, labels: Iterable[Cells]) -> list[str]:
    """Return the negative word, then the positive one."""
    words = sorted(_collect_words(first.categories(), (each.categories() for each in labels), 2))
    if len(seen := first.categories()) > 2:
        raise UsageError(
            f"the labels are {len(seen)} or more words ({list_names(list(map(repr, seen)))}); "
            "give --find_classes or --auto, or spell two of them one way each"
        )
    if len(words) < 2:
        raise DataError(f"every label is {words[0] if words else ''!r}; learning takes two words")
    if config.positive:
        named = [word for word in words if word == config.positive]
        named = named or [word for word in words if word.casefold() == config.positive.casefold()]
        if not named:
            raise UsageError(f"--positive must be {words[0]!r} or {words[1]!r}")
        words.sort(key=lambda word: word == named[0])
    return words


def _description(config: Config) -> Iterator[str]:
    schema = schema_of(config)
    for role in ROLES:
        if names := [column.name or "(unnamed)" for column in schema if column.role == role]:
            yield f"{role} = {list_names(names, most=100, longest=None)}"
    if config.action_words:
        yield f"actions = {list_names(shown_words(config))}"
        if columns := [each for each in config.action_columns if not each.startswith("drop:")]:
            yield f"their columns = {list_names(columns, most=100)}"
    elif config.label_words and config.task.labels.has_classes:
        yield f"classes = {list_names(shown_words(config))}"
    elif config.label_words:
        yield "positive label = {1!r} (negative: {0!r})".format(*config.label_words)
