"""Finding the words of a table's labels, or of its logged actions.

All the words are found, however late they first occur, so that every thread, pass and worker gives
a word the same number.
"""

from collections.abc import Callable, Generator, Iterable
from contextlib import closing

from vwlite.callbacks import list_names
from vwlite.core.errors import DataError, UsageError
from vwlite.core.limits import MAX_ACTIONS
from vwlite.options.columns import Column, column_name, is_numbered
from vwlite.options.config import Config
from vwlite.options.labels import collect_words, ordered_sides
from vwlite.readers.formats import paths_of, takes_logistic_for_two_words
from vwlite.readers.replay import Replays
from vwlite.readers.tables import actions
from vwlite.readers.tables.binding import as_text, bind, names_of
from vwlite.readers.tables.cells import Cells, ColumnStats
from vwlite.readers.tables.displayed import DecimalMark
from vwlite.readers.tables.reader import open_table
from vwlite.readers.tables.table import SAVE_LINE, Table, missing_numbers
from vwlite.readers.tokens.labels import listed_words

FEW_SPELLINGS = 8  # of two labels; a quantity has many more, which need not be read

AllLabels = Callable[[Config], Generator[Cells, None, None]]  # yields all of them, as text


def logged_actions(config: Config, all_labels: AllLabels) -> dict[str, object]:
    """Return the options for the model's actions, and any others that the log has."""
    most = MAX_ACTIONS + 1 if config.has_action_rows else config.classes
    with closing(all_labels(config)) as labels:
        words = collect_words(config.action_words, (each.categories() for each in labels), most)
    if not words:
        raise DataError(f"there is no action in the column {config.action}; give --action_table")
    return actions.bare_actions(config, words)


def label_options(config: Config, first: Cells, all_labels: AllLabels) -> dict[str, object]:
    if not first.stats().present and config.data and len(paths_of(config)) > 1:  # try later files
        with closing(all_labels(config)) as labels:
            first = next((cells for cells in labels if cells.stats().present), first)
    found: dict[str, object] = {}
    is_few = len(first.categories()) <= FEW_SPELLINGS
    seen = {*label_numbers(config, first, first.stats()).values()} if is_few else set()
    if -1 in seen and seen <= {-1, 1} and "negative_label" not in config.given:
        found["negative_label"] = -1
    kind = config.task.labels
    if config.named_labels or config.finds_task or (kind.reader and not kind.has_several):
        return found
    if not config.label_words and _are_words(config, first):
        with closing(all_labels(config)) as labels:
            found["label_words"] = tuple(
                all_class_words(config, labels)
                if kind.has_classes
                else _two_words(config, first, labels)
            )
    if (config.label_words or "label_words" in found) and takes_logistic_for_two_words(config):
        found["loss_function"] = "logistic"
    return found


def label_numbers(config: Config, cells: Cells, stats: ColumnStats) -> dict[str, float]:
    """Return each distinct label with the float32 that it spells, as in 1,5 or 12%, or NaN."""
    has_commas = config.decimal_comma or stats.commas
    found = cells.category_numbers(DecimalMark.COMMA if has_commas else DecimalMark.POINT)
    missing = missing_numbers(config)
    # A code such as 00 is a word, and so no spelling of a number that is missing.
    return {word: n for word, n in found.items() if n not in missing or word.isdigit()}


def check_label(config: Config, table: Table, schema: list[Column], first: Cells | None) -> None:
    if first is None:
        if config.testonly or config.action:
            return
        raise UsageError(
            f"say which column to predict, with --label; {table.name} has "
            + list_names(names_of(table))
        )
    [name] = [column.name for column in schema if column.role == "label"]
    if table.header is None or not table.layout or is_numbered(schema) or is_numbered(schema, 0):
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
    if at is None:
        return
    for load in table.chunks({at: as_text(config, "action" if config.action else "label")}):
        chunk = load()
        yield chunk.cells[at]
        for line, column, problem in chunk.faults:
            if not (config.skip_bad_lines or problem is SAVE_LINE):
                raise DataError(f"{table.name}:{lines + line}:{column}: {problem}")
        lines += chunk.line_count


def _label_position(config: Config, table: Table) -> int | None:
    columns = bind(config, table) if table.width else {}
    return next((at for at, column in columns.items() if column.role in ("label", "action")), None)


def _are_words(config: Config, first: Cells) -> bool:
    if config.task.labels.has_several:
        return not all(word.replace(" ", "").isdigit() for word in words_in(config, first))
    stats = first.stats()
    if config.positive or 2 * stats.numbers < stats.present:
        return True
    are_classes = config.task.labels.has_classes or config.classifies
    return bool(are_classes and stats.present and not config.has_soft_labels) and all(
        word.strip("+-.,0123456789eE") for word in first.categories()
    )  # such as 5% or $10, which would be numbers in any other column


def words_in(config: Config, cells: Cells) -> list[str]:
    if not config.task.labels.has_several:
        return cells.categories()
    return [word for cell in cells.categories() for word in listed_words(cell)]


def all_class_words(config: Config, labels: Iterable[Cells]) -> tuple[str, ...]:
    parts = (words_in(config, cells) for cells in labels)
    return collect_words(config.label_words, parts, config.classes)


def _two_words(config: Config, first: Cells, labels: Iterable[Cells]) -> list[str]:
    """Return the negative word, then the positive one."""
    seen = first.categories()
    words = sorted(collect_words(seen, (each.categories() for each in labels), 2))
    if len(seen) > 2:
        advice = "give --find_classes or --auto, or spell two of them one way each"
        if all(word.startswith("[") for word in seen):
            advice = "for lists of classes, give --multilabel_oaa and the most classes there can be"
        raise UsageError(
            f"the labels are {len(seen)} or more words ({list_names(list(map(repr, seen)))}); "
            + advice
        )
    if len(words) < 2:
        raise DataError(
            f"every label is {words[0] if words else ''!r}; learning takes two words. If the "
            "other comes later, list both in --label_words, with the positive one last"
        )
    return ordered_sides(words, config.positive)
