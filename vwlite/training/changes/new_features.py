"""What is made of a column that a model gains: a number's curve, and a text's n-grams."""

from collections.abc import Iterator, Sequence
from heapq import merge

from vwlite.callbacks import Callbacks
from vwlite.core.errors import DataError, UsageError
from vwlite.core.hashing import utf8
from vwlite.features.plan import FeaturePlan
from vwlite.options.columns import (
    FEATURE_ROLES,
    QUANTITIES,
    Column,
    listed_names,
    named_namespace,
    schema_of,
)
from vwlite.options.config import Config
from vwlite.options.views import LINEAR, View
from vwlite.readers.causes import is_far_from_zero
from vwlite.readers.replay import Replays
from vwlite.readers.tables.binding import bound_names, forms_of
from vwlite.readers.tables.table import Table
from vwlite.training.changes.draft import Draft

TEXT_OPTIONS = ("word_pairs", "char_ngrams")


def _is_scale_free(config: Config) -> bool:
    option = config.rule.scale_free_option
    return bool(option and config.is_set(option))


def in_need_of_curves(
    config: Config, piecewise: Sequence[str], added: list[Column]
) -> list[Column]:
    """Return the new columns that get a curve. A rate that --auto has chosen suits features of
    about 1, and no rate suits a count of days. --auto is not stored, but marks missing cells."""
    if config.task.decides:  # curves are not chosen for such a task
        return []
    asked = _asked_for_curves(config, piecewise, added) if piecewise else set()
    return [
        each
        for each in added
        if (each.role in QUANTITIES and (config.view or config.mark_missing or each in asked))
        or (each.role == "date" and not _is_scale_free(config))
    ]


def _asked_for_curves(config: Config, piecewise: Sequence[str], added: list[Column]) -> set[Column]:
    schema, curved = schema_of(config), {View.parse(each).source for each in config.view}
    asked = set()
    for reference in (name for item in piecewise for name in listed_names(item)):
        found = (
            schema if reference == "all" else [schema[at] for at in schema.finder.find(reference)]
        )
        if reference != "all" and not any(each.role in (*QUANTITIES, "drop") for each in found):
            raise UsageError(f"--piecewise {reference}: the model has no such number")
        for column in (each for each in found if each.role in QUANTITIES):
            if column not in added and column.name not in curved:
                raise UsageError(_only_when_added("piecewise", column.name))
            asked.add(column)
    return asked


def _only_when_added(option: str, name: str) -> str:
    return (
        f"--{option} disagrees with the model, which was trained without --{option} for {name}; "
        "give it only for a column that the run adds, or --drop that one and then add it again"
    )


def warnings_about_ignored(config: Config, added: list[Column]) -> Iterator[str]:
    """Yield a warning for each new column that the model's --keep, or the like, leaves out."""
    columns = [each for each in added if each.role in FEATURE_ROLES]
    if not (columns and (config.keep or config.ignore or config.ignore_linear)):
        return
    plan = FeaturePlan(config, constant=False)
    groups = plan.groups_of(utf8(each.namespace) for each in columns)
    for column, group in zip(columns, groups, strict=True):
        if plan.ignored[group]:
            option = "keep" if config.keep else "ignore"
        elif plan.ignored_linear[group] and not plan.crosses_any({group}):
            option = "ignore_linear"
        else:
            continue
        yield f"the model's --{option} leaves out the new column {column.name}"


def warnings_about_size(config: Config, bare: list[Column], table: Table | None) -> Iterator[str]:
    """Yield a warning for each new number whose size will swamp what has been learned."""
    if _is_scale_free(config):
        return
    numbers = {each.name for each in bare if each.role == "numeric"}
    large = _far_from_zero(config, numbers, table) if table and numbers else set()
    for role, name, _ in bare:
        if role == "date" or name in large:
            other_way = "categorical" if role == "date" else "bucket"
            remedy = f"--{other_way} {name}" if config.task.decides else f"--piecewise {name} too"
            yield (
                f"the numbers in the new column {name} are far from 0, and may swamp what has been "
                f"learned; to prevent that, add it with {remedy}"
            )


def _far_from_zero(config: Config, numbers: set[str], table: Table) -> set[str]:
    names = bound_names(schema_of(config), table)
    columns = {at: Column("numeric", name) for at, name in enumerate(names) if name in numbers}
    forms = forms_of(config, columns)
    sample = table.sample({at: form._replace(as_numbers=False) for at, form in forms.items()})
    return {names[at] for at, cells in sample.items() if is_far_from_zero(cells)}


def curves(
    config: Config, columns: list[Column], callbacks: Callbacks, replays: Replays
) -> list[str]:
    """Return the views of some columns, which are chosen from the rows to be learned."""
    from vwlite.training.auto.contents import Contents  # these bring numpy
    from vwlite.training.auto.job import draw_sample
    from vwlite.training.auto.views import as_option, imputing_views, ladder

    contents = Contents(config, draw_sample(config, callbacks, replays))
    views = []
    for role, name, _ in columns:
        curve = ladder(number := contents.number(name, role == "date"))[:2]
        # Later dates would lie past the curve's end in any case.
        if role != "date" and curve[-1].kind == LINEAR:
            raise DataError(
                f"the new column {name} does not vary in the rows that this run learns, so no "
                "curve can be chosen; add it in a run whose rows show its range"
            )
        views += [*curve, *(imputing_views([number], [curve]) if config.mark_missing else ())]
    return as_option(views)


def with_views(config: Config, new: list[str]) -> tuple[str, ...]:
    """Return all the views. The hashes of -q depend on their order, so the old ones keep theirs,
    and those of a column that was once dropped get back their place."""
    places = {column.name: at for at, column in enumerate(schema_of(config))}
    merged = merge(config.view, new, key=lambda view: places.get(View.parse(view).source, 0))
    return tuple(merged)


def add_text_features(draft: Draft, added: list[Column]) -> None:
    stored = draft.untagged
    for option in () if stored.task.decides else TEXT_OPTIONS:  # which refuses them later
        asked = getattr(draft.asked, option) if draft.given.pop(option, None) else ()
        names = _text_option(option, stored, asked, added)
        for name in names[len(getattr(stored, option)) :]:
            draft.note(f"--{option} {name}", f"added --{option} {name}")
            draft.store({option: names})


def _text_option(
    option: str, config: Config, wanted: Sequence[str], added: list[Column]
) -> tuple[str, ...]:
    """Return one of TEXT_OPTIONS, with any new columns that are to have it. Those are the ones
    that are wanted or, in a model of --auto, every text."""
    schema, own = schema_of(config), getattr(config, option)
    had = {named_namespace(option, name, schema) for name in own}
    old_texts = {each.namespace for each in schema if each.role == "text" and each not in added}
    if not wanted and config.text_norm and config.mark_missing and old_texts <= had:
        wanted = [each.name for each in added if each.role == "text"]
    may_gain = {each.namespace for each in added if each.role in ("text", "categorical")}
    more = {}
    for name in wanted:
        if any(schema[at].role == "drop" for at in schema.finder.find(name)):
            continue
        if (namespace := named_namespace(option, name, schema)) not in had | may_gain:
            raise UsageError(_only_when_added(option, name))
        more[namespace] = name
    return (*own, *(name for namespace, name in more.items() if namespace not in had))
