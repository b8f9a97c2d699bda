"""What a model makes of each column: how much it matters, and a number's effect."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from vwlite.core.batch import Batch
from vwlite.features.encoding import CHARACTERS, number_encoding
from vwlite.formats.prediction_columns import PredictionColumns, prediction_columns
from vwlite.inspection.contributions import Contributions
from vwlite.inspection.findings import STAR, Effect, TopColumn
from vwlite.loader.rows import feature_arrays, with_number
from vwlite.loader.sample import Sample
from vwlite.model.model import Model
from vwlite.options.columns import QUANTITIES, Column, feature_schema, namespace_seed, schema_of
from vwlite.options.config import Config
from vwlite.options.labels import ClassIndex
from vwlite.options.views import View

NO_NAMESPACE = "(no namespace)"
MOST_EFFECTS = 12
MOST_CURVES = 5  # of an effect: those of the classes that it moves most
EFFECT_ROWS, EFFECT_FEATURES = 400, 20_000  # over which an effect is averaged
SHOWN_QUANTILES = np.linspace(0.01, 0.99, 21)


def rank_columns(model: Model, batches: list[Batch]) -> list[TopColumn]:
    """Rank every column, namespace and cross of a fixed model, on rows with names. If those are
    actions, each batch is an event."""
    config, titles = model.config, _titles(model.config)

    def title_of(sources: list[tuple[int, bytes]]) -> str:
        names = (titles.get(seed) or _namespace_in(config, name, seed) for seed, name in sources)
        return STAR.join(sorted(names))

    contributions = Contributions(config.replace(top_columns=1), model.rule.table, title_of)
    for batch in batches:
        contributions.add(batch)
    effects = {name: each for name, each in contributions.deviations().items() if each}
    total, unit = sum(effects.values()), config.label_scale or 1
    ranked = sorted(_with_crosses(effects).items(), key=lambda item: -item[1])
    return [
        TopColumn(name, effects.get(name, 0.0) * unit, effects.get(name, 0) / total, whole / total)
        for name, whole in ranked
    ]


def _with_crosses(effects: dict[str, float]) -> dict[str, float]:
    """Return the effects, with each cross's also divided equally among its columns."""
    wholes = effects.copy()
    for name, effect in effects.items():
        columns = name.split(STAR) if STAR in name else []
        for column in columns:
            wholes[column] = wholes.get(column, 0) + effect / len(columns)
    return wholes


def _titles(config: Config) -> dict[int, str]:
    """Return the column behind each namespace that the options know of, by its hash."""
    titles = {view.namespace: view.column.title for view in map(View.parse, config.view)}
    for column in feature_schema(config):
        titles |= {part.namespace: column.name.partition("|")[0] for part in column.parts}
    return {namespace_seed(config, name): title for name, title in titles.items()}


def _namespace_in(config: Config, feature: bytes, seed: int) -> str:
    name = feature.partition(b"^")[0]
    is_named = namespace_seed(config, name) == seed
    found = name.decode(errors="backslashreplace").removesuffix(CHARACTERS) if is_named else ""
    return found or NO_NAMESPACE


def effects_of(model: Model, sample: Sample, ranked: list[TopColumn]) -> Iterator[Effect]:
    """Yield the partial dependence of the numbers that matter most: the mean prediction for some
    rows, as the number is set to each of a range of values in all of them (Friedman, 2001)."""
    config = model.config
    columns = prediction_columns(config.replace(with_columns=(), top_classes=None))
    rows, _, hashes, values = feature_arrays(sample.batch)
    few = sample.at_most(EFFECT_ROWS, EFFECT_FEATURES)
    order = np.fromiter(_hashes_in_order(config), np.uint32)
    for column in _numbers(config, ranked)[:MOST_EFFECTS]:
        number, is_date = number_encoding(config, column), column.role == "date"
        is_own = hashes == number.hash
        seen = np.bincount(rows[is_own], values[is_own], len(sample)).astype(float)
        seen = np.delete(seen, rows[hashes == number.missing_hash])
        seen = seen[seen != 0] if is_date else seen  # an empty cell is not a day in 1970
        if len(grid := _grid(seen)) > 1:
            changed = (with_number(few.batch, number, value, order) for value in grid)
            means = np.transpose([_mean_prediction(model, columns, each, few) for each in changed])
            ranges = np.ptp(means[: config.known_classes], axis=1)
            moved = np.sort(np.argsort(-ranges)[:MOST_CURVES])
            names = ClassIndex(config, model.task.last_class).names if len(means) > 1 else [""]
            curves = {names[at]: means[at].tolist() for at in moved}
            deciles = np.quantile(seen, np.linspace(0.1, 0.9, 9)).tolist()
            yield Effect(column.title, columns.measure, grid.tolist(), curves, deciles, is_date)


def _numbers(config: Config, ranked: list[TopColumn]) -> list[Column]:
    """Return the numbers in the order in which they first matter, alone or in a cross."""
    columns = [column for column in schema_of(config) if column.role in QUANTITIES]
    columns = columns if config.columns else [View.parse(each).column for each in config.view]
    by_title = {column.title: column for column in columns}
    order = dict.fromkeys(name for each in ranked for name in each.column.split(STAR))
    shared = (title for title, column in by_title.items() if column.namespace in order)
    return [by_title[title] for title in dict.fromkeys([*order, *shared]) if title in by_title]


def _hashes_in_order(config: Config) -> Iterator[int]:
    """Yield the hashes of a table's namespaces and numbers, as they come in a row."""
    for part in (part for column in schema_of(config) for part in column.parts):
        yield namespace_seed(config, part.namespace)
        if part.role in QUANTITIES:
            number = number_encoding(config, part)
            yield from (number.hash, number.missing_hash)


def _grid(seen: NDArray[np.floating]) -> NDArray[np.floating]:
    """Return values that are spread both over the rows and over the range, less its far ends."""
    if not len(seen):
        return seen
    common = np.unique(np.quantile(seen, SHOWN_QUANTILES, method="nearest"))
    common = common if len(common) > 1 else np.unique([seen.min(), seen.max()])
    even = np.linspace(common[0], common[-1], len(SHOWN_QUANTILES))
    return np.union1d(common, np.round(even) if (seen == np.round(seen)).all() else even)


def _mean_prediction(
    model: Model, columns: PredictionColumns, batch: Batch, origin: Sample
) -> NDArray[np.float64]:
    parts, weights, start = [], [origin.weights[:0]], 0
    while start < len(batch):
        predictions = model.prepare(batch, start)
        while start < predictions.examples.stop:  # a row that overflows is left out
            reached = model.task.predict(predictions, start, predictions.examples.stop)
            parts.append(bytes(columns.expected(predictions, start, reached)))
            weights.append(origin.weights[start:reached])
            start = min(reached + 1, predictions.examples.stop)
    expected = np.frombuffer(b"".join(parts), np.float32).reshape(-1, model.config.outputs)
    importances = np.concatenate(weights, dtype=np.float64)
    return np.asarray(importances @ expected / (importances.sum() or 1))
