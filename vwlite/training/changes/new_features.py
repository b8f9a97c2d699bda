"""What is made of a column that a model gains: a number's curve, and a text's n-grams."""

from collections.abc import Sequence

from vwlite.callbacks import Callbacks
from vwlite.core.errors import UsageError
from vwlite.options.columns import Column, named_namespace, schema_of
from vwlite.options.config import Config
from vwlite.options.views import View
from vwlite.readers.causes import LARGE
from vwlite.readers.replay import Replays
from vwlite.readers.tables.binding import bound_names
from vwlite.readers.tables.table import AS_TEXT, Table

TEXT_OPTIONS = ("word_pairs", "char_ngrams")


def _has_chosen_features(config: Config) -> bool:
    """A model does not store --auto or --piecewise, but both mark a table's missing cells."""
    return bool(config.view or config.mark_missing)


def in_need_of_curves(config: Config, added: list[Column], table: Table | None) -> list[str]:
    """Return the new numbers that would swamp what has been learned, if they were left bare.
    A rate that was chosen suits features of about 1, and no rate suits a count of days."""
    if config.task.decides:  # such a task has no curves
        return []
    numbers = [each.name for each in added if each.role == "numeric"]
    if numbers and not _has_chosen_features(config):
        names = bound_names(schema_of(config), table) if table else []
        wanted = {at: AS_TEXT for at, name in enumerate(names) if name in numbers}
        sample = table.sample(wanted) if table else {}
        numbers = [names[at] for at, cells in sample.items() if cells.stats().greatest > LARGE]
    return numbers + [each.name for each in added if each.role == "date"]


def curves(config: Config, names: list[str], callbacks: Callbacks, replays: Replays) -> list[str]:
    """Return views for some numbers, from all the input."""
    from vwlite.training.auto.contents import Contents  # these bring numpy
    from vwlite.training.auto.job import draw_sample
    from vwlite.training.auto.views import as_option, ladder

    contents = Contents(config, draw_sample(config, callbacks, replays))
    has_views = {View.parse(each).source for each in config.view}
    numbers = [contents.number(name) for name in names if name not in has_views]
    return as_option([view for number in numbers for view in ladder(number)[:2]])


def text_option(
    option: str, config: Config, wanted: Sequence[str], added: list[Column]
) -> tuple[str, ...]:
    """Return one of TEXT_OPTIONS, with any new columns that are to have it. Those are the ones
    asked for, or else every text if --auto has made such features of the model's other texts."""
    schema, own = schema_of(config), getattr(config, option)
    had = {named_namespace(option, name, schema) for name in own}
    if not wanted and config.text_norm and config.mark_missing:
        wanted = [column.name for column in added if column.role == "text"]
    more = {named_namespace(option, name, schema): name for name in wanted}
    for namespace in more.keys() - had - {column.namespace for column in added}:
        raise UsageError(
            f"--{option} {more[namespace]} disagrees with the model, which was trained without "
            f"--{option} for that column; it can be given in the run that adds a column"
        )
    return (*own, *(name for namespace, name in more.items() if namespace not in had))
