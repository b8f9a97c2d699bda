"""Showing an Inspection the rows of a run, or those of some files."""

from contextlib import closing

from vwlite.callbacks import Callbacks
from vwlite.inspection.findings import Findings
from vwlite.inspection.inspection import Inspection
from vwlite.loader.cache_policy import cache_path
from vwlite.loader.chunks import load_in_order, thread_count
from vwlite.loader.label_preprocessor import LabelPreprocessor
from vwlite.model.model import Model
from vwlite.options.config import Config
from vwlite.readers.formats import paths_of
from vwlite.readers.opening import open_reader
from vwlite.readers.streams import can_read_again

REPORTED_ROWS = 200_000  # from the start of the files, of which a report explains a sample
ACTIONS_OF_AN_EVENT = 20  # about; each is a row to inspect


def watches_run(config: Config) -> bool:
    """Return whether the run itself must read names. They make it slower and its cache larger, so
    a report gets them from its files afterwards, and does without if it has only a cache."""
    return config.wants_names or not (can_read_again(paths_of(config)) or cache_path(config))


def inspect_files(
    config: Config, model: Model, callbacks: Callbacks, most_rows: float = float("inf")
) -> Findings:
    """Read the files of `config` once more, for what it asks about a model."""
    inspection = Inspection(config, [model], callbacks)
    reader = open_reader(config.replace(needs_names=True, testonly=True))
    most_rows /= ACTIONS_OF_AN_EVENT if config.task.is_multiline else 1
    left = min(most_rows, config.examples or most_rows)
    labels = LabelPreprocessor(config.replace(weigh_holdout=True), model.task.last_class)
    with closing(load_in_order(reader.blocks(), (), thread_count(config), reader.names)) as chunks:
        for chunk in chunks:
            if config.classweight:  # so that the rows count as they did in the run
                labels.process(chunk.batch)
            inspection.add(chunk.batch, 0, int(min(chunk.stop, left)))
            if (left := left - chunk.stop) <= 0:
                break
    return inspection.findings(model)


def for_report(model: Model, config: Config, callbacks: Callbacks) -> Findings:
    if config.report is None or not can_read_again(paths_of(config)):
        return Findings()
    return inspect_files(config, model, callbacks, REPORTED_ROWS)
