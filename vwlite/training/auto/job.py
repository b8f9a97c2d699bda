"""Resolving a job's requests for choices, before it starts, into ordinary options."""

import math
import shlex
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from vwlite.callbacks import Callbacks, plural, printable
from vwlite.core.batch import BAD, Batch
from vwlite.core.errors import UsageError
from vwlite.loader.bad_lines import BadLinePolicy
from vwlite.loader.data_loader import DataLoader
from vwlite.loader.label_preprocessor import LabelPreprocessor
from vwlite.loader.sample import Sample
from vwlite.model.model import with_rule_defaults
from vwlite.options.config import OPTIONS, WITHOUT_NAMES, Config, Options
from vwlite.options.resolve import resolve_config
from vwlite.options.views import IMPUTE, View
from vwlite.readers.opening import open_reader, with_schema
from vwlite.readers.replay import Replays
from vwlite.readers.streams import standard_input_has_data
from vwlite.training.auto.choosing import choose, for_reading, spells_words
from vwlite.training.auto.label_order import are_unordered
from vwlite.training.auto.labels import Labels
from vwlite.training.auto.recipe import Choice
from vwlite.training.outputs import check_run_outputs

_FOR_A_SAMPLE = {
    **{"passes": 1, "holdout_off": True, "validation": None, "cache": False, "cache_file": None},
    **WITHOUT_NAMES,
}
_TOLD_APART = ("view", "cross", "columns", "label_words")


def make_choices(given: Options, callbacks: Callbacks, replays: Replays) -> Choice:
    asked = dict(given)
    if given.get("cache_file") and not (given.get("data") or standard_input_has_data()):
        raise UsageError("choices are made from the data, and not from --cache_file; give -d")
    options = with_schema(given, None, callbacks, replays=replays)
    config = resolve_config(options)
    check_run_outputs(config)  # before the work, and not after it
    options = for_reading(options)
    labels = Labels.read(config, replays) if _reads_labels(config) else None
    if labels and _are_classes(config, labels):
        options = {**labels.as_classes(config), **options}
    choice = Choice(options)
    if config.chooses_from_sample:
        sample = draw_sample(resolve_config(options), callbacks, replays)
        is_open = labels and labels.count_classes and "oaa" not in options and config.auto
        if labels and is_open and "loss_function" not in asked:
            options |= _classes_unless_ordered(config, labels, sample, callbacks)
        choice = choose(options, sample, callbacks)
    if chosen := ", and ".join(filter(None, _choices_in_words(choice.options, asked))):
        callbacks.notice(printable(f"chose {chosen}"))
    return choice


def _reads_labels(config: Config) -> bool:
    """Return whether the labels' words are wanted, and are not known. A table finds its own."""
    is_named = bool(config.label_words or config.named_labels)
    is_worded = not config.columns and bool(config.positive or config.has_word_labels)
    return config.finds_task or (is_worded and not is_named)


def _are_classes(config: Config, labels: Labels) -> bool:
    if config.find_classes or config.positive or not labels.are_numbers:
        return True
    is_open = "loss_function" not in config.given or config.loss.classifies
    has_two = len(labels.numbers) == 2 and not config.has_soft_labels
    return is_open and (has_two or (labels.count_classes and config.loss.classifies))


def draw_sample(config: Config, callbacks: Callbacks, replays: Replays) -> Sample:
    """Read the rows to be learned. A bad line stops the job now, unless it is to be skipped."""
    # Only names tell what lines hold.
    needs_names = not config.columns or spells_words(config)
    if config.holdout_after and not config.holdout_off:  # a knot among the rest would get no rows
        config = config.replace(examples=min(config.holdout_after, config.examples or math.inf))
    config = with_rule_defaults(config).replace(**_FOR_A_SAMPLE, needs_names=needs_names)
    reader = open_reader(config, None, replays.previewing())
    loader = DataLoader(config, reader, LabelPreprocessor(config), callbacks)
    bad_lines = BadLinePolicy(config.skip_bad_lines, loader.locate)

    def batches() -> Iterator[tuple[Batch, int]]:
        with closing(loader.read_pass()) as chunks:
            for batch, _, stop, *_ in chunks:
                if (bad := batch.find(BAD, 0, stop)) < stop:
                    bad_lines.handle(batch, bad)
                yield batch, stop

    return Sample.draw(batches(), config.random_seed)


def _classes_unless_ordered(
    config: Config, labels: Labels, sample: Sample, callbacks: Callbacks
) -> dict[str, Any]:
    if not are_unordered(sample, config.random_seed):
        callbacks.notice("the labels are taken as numbers; for classes, give --find_classes")
        return {}
    callbacks.notice("the labels are taken as classes; for numbers, give --loss_function squared")
    return labels.as_classes(config)


def _flags(options: Options, asked: Options) -> Iterator[str]:
    for name, value in options.items():
        if name not in asked and name not in _TOLD_APART:
            for each in value if OPTIONS[name].repeats else [value]:
                shown = f"{each:.6g}" if isinstance(each, float) else shlex.quote(str(each))
                yield f"--{name}" + ("" if each is True else f" {shown}")


def _choices_in_words(options: Options, asked: Options) -> Iterator[str]:
    yield " ".join(_flags(options, asked))
    if views := [each for each in options.get("view", ()) if View.parse(each).kind != IMPUTE]:
        yield f"{plural(len(views), 'view')} of numbers"
    if len(words := options.get("label_words", ())) == 2 and "oaa" not in options:
        yield f"{words[1]!r} as the positive label"
