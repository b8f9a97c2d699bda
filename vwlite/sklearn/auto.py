"""`learner="auto"`: the command's search, and then its shuffled passes, on rows in memory."""

from typing import Any

import numpy as np

from vwlite.callbacks import Callbacks
from vwlite.core.batch import Batch, Role
from vwlite.loader.chunks import Chunk
from vwlite.loader.label_preprocessor import LabelPreprocessor
from vwlite.metrics.diagnostics import on_loss
from vwlite.model.model import Model, with_rule_defaults
from vwlite.options.config import Config
from vwlite.options.resolve import resolve_config
from vwlite.readers.arrays import label_rows
from vwlite.sklearn.parameters import warn_with_parameters
from vwlite.sklearn.session import BAD_ROWS, ArraySession, Floats, loaders_of
from vwlite.training.auto.fitting import batches
from vwlite.training.auto.recipe import choose, spells_words
from vwlite.training.auto.rows import append_rows
from vwlite.training.auto.sample import Sample
from vwlite.training.passes import run_passes


def fit_automatically(config: Config, data: Any, labels: Floats, weights: Floats) -> ArraySession:
    given = {name: getattr(config, name) for name in config.given - {"holdout_off"}}
    if config.passes == 1:  # the parameter's default
        del given["passes"]
    if config.columns:
        given |= {"columns": config.columns, "categories_by_value": config.categories_by_value}
        given.setdefault("mark_missing", True)
    reading = resolve_config(given).replace(needs_names=spells_words(config))
    rows = _all_rows(reading, data, labels, weights)
    checked = rows.take(np.arange(len(rows))).batch
    LabelPreprocessor(with_rule_defaults(config)).process(checked)
    _raise_bad_row(checked)
    choice = choose(given, Sample.draw([(checked, len(checked))], config.random_seed), Callbacks())
    session = ArraySession(Model.blank(resolve_config(choice.options | {"holdout_off": True})))
    for warning in on_loss(session.trainer.model, choice.measured) if choice.measured else ():
        warn_with_parameters(warning)
    random = np.random.default_rng(config.random_seed)

    def run_pass() -> None:
        for batch in batches(rows, random.permutation(len(rows))):
            session.process(Chunk.of(batch, session.trainer.models), learn=True)

    run_passes(session.trainer, run_pass, Callbacks())
    return session


def _all_rows(config: Config, data: Any, labels: Floats, weights: Floats) -> Sample:
    rows = Batch()
    for load in loaders_of(config, data):
        batch = load()
        batch.place(0, len(rows))
        _raise_bad_row(batch)
        append_rows(rows, batch, np.arange(len(batch)))
    label_rows(rows, labels, weights)
    return Sample(rows, np.zeros(len(rows)), len(rows))


def _raise_bad_row(batch: Batch) -> None:
    if (bad := batch.find(Role.BAD, 0, len(batch))) < len(batch):
        BAD_ROWS.handle(batch, bad)
