"""What a run has to say about its input: bad lines, dropped values, labels that never came."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from vwlite.callbacks import Listener
from vwlite.core.batch import Batch
from vwlite.core.errors import DataError
from vwlite.core.faults import locate_fault
from vwlite.loader.label_preprocessor import Gate
from vwlite.options.config import Config
from vwlite.options.resolve import BETTING
from vwlite.training.trainer import Trainee

SHOWN_BAD_LINES = 10


@dataclass
class InputCounts:
    """Of the first pass."""

    skipped_lines: int = 0
    missing_values: int = 0
    labels_as_tags: int = 0

    def add(self, batch: Batch) -> None:
        self.missing_values += batch.missing_values
        self.labels_as_tags += batch.labels_as_tags

    def skip(
        self, batch: Batch, row: int, fault: int, names: Sequence[str], listener: Listener
    ) -> None:
        self.skipped_lines += 1
        if self.skipped_lines <= SHOWN_BAD_LINES:
            listener.warn(f"skipped {locate_fault(batch, row, fault, names)}")


def check_first_pass(
    trainee: Trainee,
    counts: InputCounts,
    gate: Gate,
    listener: Listener,
    unmatched: Sequence[str] | None = None,
) -> None:
    """`unmatched` is the expander's warnings, where other expanders than the trainee's worked."""
    config, state = trainee.config, trainee.tally.state
    for warning in _input_warnings(config, counts, gate):
        listener.warn(warning)
    if state["run"]["examples"]:
        for warning in trainee.model.expander.warnings() if unmatched is None else unmatched:
            listener.warn(warning)
    if config.testonly:
        return
    if not (state["run"]["labelled_weight"] and state["lifetime"]["labelled_weight"]):
        cause = _why_nothing_was_learned(trainee, counts, gate)
        if config.initial_regressor is None:
            raise DataError(f"there is no labelled example to learn from: {cause}")
        listener.warn(f"there is no labelled example to learn from: {cause}")
    elif not _has_features(trainee):
        listener.warn("no example has a feature; they follow a space, as in '1 | price:3'")
    if config.holds_out and trainee.passes.best_pass is None and state["labelled"]:
        listener.warn("the holdout set is empty, so every pass runs and the last is kept")


def _has_features(trainee: Trainee) -> bool:
    """Return whether any example had a feature beside the constant, which some rules keep apart."""
    state = trainee.tally.state
    return bool(state["run"]["features"] if trainee.model.rule.has_bias else state["with_features"])


def _input_warnings(config: Config, counts: InputCounts, gate: Gate) -> Iterator[str]:
    if counts.skipped_lines:
        yield f"skipped {plural(counts.skipped_lines, 'bad line')} in all"
    if counts.missing_values:
        spelling = "empty or NA" if config.columns else "nan"
        yield f"dropped {plural(counts.missing_values, 'missing value')} ({spelling})"
    if gate.unusable_labels:
        yield (
            f"predicted {plural(gate.unusable_labels, 'example')} as unlabelled, "
            "because the model cannot take the label"
        )
    if gate.classless and not config.testonly:
        yield f"did not learn from {plural(gate.classless, 'example')}: to --oaa, -1 is no label"
    if gate.with_base and config.learner in BETTING:
        yield (
            f"--{config.learner} ignores the base of {plural(gate.with_base, 'example')} when it "
            "learns, but adds a base when it predicts; use --ftrl or the default learner"
        )
    if gate.training and gate.labelled:  # a cluster's driver admits no row, and so cannot tell
        for label in gate.unweighed_labels:
            yield f"--classweight does nothing for the label {label}, which no example learned has"
    if counts.labels_as_tags and not config.testonly:
        yield (
            f"did not learn from {plural(counts.labels_as_tags, 'line')} like '1|a': "
            "a word that touches the '|' is a tag; put a space after a label"
        )


def _why_nothing_was_learned(trainee: Trainee, counts: InputCounts, gate: Gate) -> str:
    if counts.labels_as_tags:
        return "a word that touches the '|' is a tag, so write '1 |a' and not '1|a'"
    if trainee.tally.state["labelled"]:
        return "every labelled example is held out, has importance 0, or was only predicted"
    if gate.labelled:
        return "--active asked for no label; raise --mellowness"
    if gate.position:
        return "put a label before the first '|', or use -t to predict"
    return "every line is bad" if counts.skipped_lines else "the input is empty"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
