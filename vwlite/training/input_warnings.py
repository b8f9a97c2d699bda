"""Warnings about a run's input: bad lines, dropped values, missing labels and drift."""

from collections.abc import Iterator, Sequence

from vwlite.callbacks import Callbacks, list_names, plural
from vwlite.core.errors import DataError
from vwlite.core.typing import TYPE_CHECKING
from vwlite.loader.input_counts import InputCounts
from vwlite.model.model import Model
from vwlite.options.config import ALL_PREDICTION_OUTPUTS, Config
from vwlite.training.trainer import Trainer

if TYPE_CHECKING:
    from vwlite.metrics.drift_check import DriftCheck

FEW_FOR_A_COLUMN = 100  # labelled rows
MANY_OF_ONE_LABEL = 100


def drift_check(model: Model, callbacks: Callbacks) -> "DriftCheck | None":
    if not (model.config.columns or model.config.view):
        return None
    from vwlite.metrics.drift_check import DriftCheck, Watchlist  # other models need neither

    return DriftCheck(Watchlist(model), callbacks.warn)


def check_first_pass(
    trainer: Trainer,
    counts: InputCounts,
    skipped_lines: int,
    callbacks: Callbacks,
    unmatched: Sequence[str] | None = None,
) -> list[str]:
    """Warn of what was odd in the input, and raise DataError if there was nothing to learn.
    Return the warnings about its rows, which the report repeats.

    `unmatched` is the warnings about interactions, if other processes did the expanding.
    """
    config, state = trainer.config, trainer.stats.tally.state
    about_rows = [*_input_warnings(config, counts, skipped_lines), *_about_labels(trainer, counts)]
    for warning in about_rows:
        callbacks.warn(warning)
    if state["run"]["examples"]:
        for warning in trainer.model.expander.warnings() if unmatched is None else unmatched:
            callbacks.warn(warning)
    if not config.testonly:
        _check_learning(trainer, counts, skipped_lines, callbacks)
    return about_rows


def _check_learning(
    trainer: Trainer, counts: InputCounts, skipped_lines: int, callbacks: Callbacks
) -> None:
    config, state = trainer.config, trainer.stats.tally.state
    if not (state["run"]["labelled_weight"] and state["lifetime"]["labelled_weight"]):
        cause = _why_nothing_was_learned(trainer, counts, skipped_lines)
        problem = f"there is no labelled example to learn from: {cause}"
        if config.initial_regressor is None:
            raise DataError(problem)
        callbacks.warn(problem)
    elif not _has_features(trainer):
        hint = "they follow a space, as in '1 | price:3'"
        if config.takes_named_rows:
            hint = "each column is dropped, empty or 0; give one a role, such as --numeric NAME"
        callbacks.warn(f"no example has a feature; {hint}")
    if config.holds_out and trainer.stats.passes.best_pass is None and state["labelled"]:
        callbacks.warn("the holdout set is empty, so every pass runs and the last is kept")


def _has_features(trainer: Trainer) -> bool:
    """Return whether any example had a feature beside the constant, which some rules keep apart."""
    state = trainer.stats.tally.state
    return bool(state["run"]["features"] if trainer.model.rule.has_bias else state["with_features"])


def _input_warnings(config: Config, counts: InputCounts, skipped_lines: int) -> Iterator[str]:
    if skipped_lines:
        yield f"skipped {plural(skipped_lines, 'bad line')} in all"
    if counts.missing_values:
        kind = "empty or NA" if config.columns else "nan"
        yield f"dropped {plural(counts.missing_values, 'missing value')} ({kind})"
    if counts.skipped_records:
        yield f"passed over {plural(counts.skipped_records, 'record')} with _skipLearn, or no `c`"
    if counts.odd_id_line:
        place = f"line {counts.odd_id_line}" if counts.odd_id_line > 0 else "a line"
        yield (
            f"the label on {place} has an id that is not the line's position in its event; "
            "the labelled line is the logged action, whatever its id"
        )
    if counts.unusable_labels:
        words = list_names(list(map(repr, config.known_labels)))
        yield (
            f"predicted {plural(counts.unusable_labels, 'example')} as unlabelled, "
            "because the model cannot take the label"
            + (f", such as {counts.unknown_label!r}" if counts.unknown_label else "")
            + (f"; its own labels are {words}" if words else "")
        )
    if config.takes_named_rows and counts.labelled and counts.unlabelled:
        yield from _about_missing_labels(config, plural(counts.unlabelled, "row"))
    if counts.classless and not config.testonly:
        yield f"did not learn from {plural(counts.classless, 'example')}: to --oaa, -1 is no label"
    if counts.with_base and config.rule.ignores_weights:
        yield (
            f"{config.rule.title} ignores the base of {plural(counts.with_base, 'example')} when "
            "it learns, but adds a base when it predicts; use --ftrl or the default learner"
        )
    for label, was_met in counts.class_weights:
        if counts.labelled and not (was_met or config.testonly):
            yield f"--classweight does nothing for the label {label}, which no example learned has"
    if config.added_columns and 0 < counts.labelled < FEW_FOR_A_COLUMN:
        yield (
            f"this run learns {list_names(list(config.added_columns))} from only "
            f"{plural(counts.labelled, 'row')}; with a new column, the model may predict worse "
            "than before until it has learned some hundreds more"
        )
    if counts.labels_as_tags and not config.testonly:
        yield (
            f"did not learn from {plural(counts.labels_as_tags, 'line')} like '1|a': "
            "a word that touches the '|' is a tag; put a space after a label"
        )


def _about_missing_labels(config: Config, rows: str) -> Iterator[str]:
    predicts_them = config.paths(ALL_PREDICTION_OUTPUTS)
    if config.task.labels.has_several:
        yield (
            f"took {rows} with an empty label as unlabelled; "
            "write [] for a row that has none of the classes"
        )
    elif not config.daemon and (config.missing or not predicts_them):
        cause = " (empty, or a word of --missing)" if config.missing else ""
        verb = "measure" if config.testonly else "learn from"
        yield f"did not {verb} {rows} with no label{cause}"


def _about_labels(trainer: Trainer, counts: InputCounts) -> Iterator[str]:
    config, state = trainer.config, trainer.stats.tally.state
    count, labels = state["distinct_labels"], sorted(state["first_labels"])
    if config.task.decides or config.task.labels.has_several:
        return
    learned = min(counts.labelled, state["labelled"])  # neither only predicted, nor passed over
    if count == 1 and learned >= MANY_OF_ONE_LABEL and not config.testonly:
        remedy = "raise --mellowness, to ask for more" if config.active else "check the labels"
        yield (
            f"all {plural(learned, 'labelled example')} have the same label, so the "
            f"model learns to predict that for everything; {remedy}"
        )
    earlier = trainer.earlier_side
    if earlier is not None and count == 2 and labels == [-1 - earlier, 1]:
        yield (
            f"the model has learned labels from {earlier} to 1, but these are {labels[0]:g} and 1, "
            f"which is another scale; write them as {earlier} and 1"
        )


def _why_nothing_was_learned(trainer: Trainer, counts: InputCounts, skipped_lines: int) -> str:
    if counts.labels_as_tags:
        return "a word that touches the '|' is a tag, so write '1 |a' and not '1|a'"
    if trainer.stats.tally.state["labelled"]:
        return "every labelled example is held out, has importance 0, or was only predicted"
    if counts.labelled:
        return "--active asked for no label; raise --mellowness"
    if counts.examples and trainer.config.takes_named_rows:
        return "every cell of the label is empty; fill them, or use -t to predict"
    if counts.examples:
        return "put a label before the first '|', or use -t to predict"
    return "every line is bad" if skipped_lines else "the input is empty"
