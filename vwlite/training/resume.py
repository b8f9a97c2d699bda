"""--resume: finding a checkpoint's place in the input, and proving that the input is the same."""

import os
from collections.abc import Callable
from contextlib import closing

from vwlite.callbacks import Callbacks
from vwlite.core.errors import DataError, UsageError
from vwlite.core.paths import is_special
from vwlite.loader.chunks import Chunks
from vwlite.loader.data_loader import DataLoader
from vwlite.loader.label_preprocessor import LabelPreprocessor
from vwlite.options.config import PREDICTION_OUTPUTS
from vwlite.readers.fingerprint import fingerprint
from vwlite.training.checkpoint import needs_whole_stream
from vwlite.training.position import Position
from vwlite.training.trainer import Trainer


def resumed_pass(
    position: Position, trainer: Trainer, loader: DataLoader, read_pass: Callable[[int], Chunks]
) -> Chunks:
    """Return the rest of the checkpoint's pass. `read_pass` reads a pass, counted from 0."""
    _check_outputs(position, trainer)
    position.cached &= loader.is_in_cache_file  # it may have been removed since
    if position.is_in_stream and _is_rest_of_stream(position, trainer, loader):
        loader.continue_stream(position.input_rows, position.opening)
        if not loader.has_partial_cache:
            return loader.read_pass(trainer.models, position.rows - position.skipped_lines)
    rows, digest, rest = _skip_rows(read_pass(0), position.first_pass_rows)
    has_grown = trainer.passes_done and any(chunk.start < chunk.stop for chunk in rest)
    if has_grown or (rows, digest) != (position.first_pass_rows, position.digest):
        rest.close()
        raise DataError(
            "cannot resume: the input that the checkpoint had learned has changed, or the options "
            "for holdout, shuffling or --with_columns have; restore them, or run without --resume "
            "to start afresh"
        )
    if trainer.passes_done:
        _, _, rest = _skip_rows(read_pass(trainer.passes_done), position.rows)
    return rest


def _is_rest_of_stream(position: Position, trainer: Trainer, loader: DataLoader) -> bool:
    """Return whether the input follows on from the checkpoint. Otherwise it starts over."""
    found = loader.peek(position.opening)
    starts_alike = bool(found) and found == position.opening
    if trainer.is_finished and not found:
        return True
    if trainer.passes_done or needs_whole_stream(trainer.config, loader.has_partial_cache):
        if found != position.opening:
            raise UsageError(
                "cannot resume: this run needs the checkpoint's whole input again, from its first "
                "line; a stream with --passes or --shuffle is kept only with --cache_file"
            )
        return False
    if position.input_rows and not position.opening:  # the first release recorded none
        starts_alike = loader.is_rereadable and _has_learned_rows(position, trainer, loader)
        if not starts_alike:
            loader.callbacks.warn(
                "this checkpoint of an earlier release cannot recognise its stream's start, so "
                f"the input is taken to be what came after line {position.line}"
            )
    if starts_alike and _is_periodic(found) and not loader.is_rereadable:
        loader.callbacks.warn(
            "the rows repeat, so the input is taken to go on from the checkpoint and not to start "
            "over; to start over, give it as a file"
        )
        return True
    if starts_alike:
        loader.callbacks.notice(
            "the input starts over, so the rows before the checkpoint are passed over"
        )
    return not starts_alike


def _has_learned_rows(position: Position, trainer: Trainer, loader: DataLoader) -> bool:
    """Return whether some files begin with all the rows that the checkpoint had learned."""
    config = trainer.config.replace(cache=False, cache_file=None)
    labels = LabelPreprocessor(config, trainer.model.task.last_class)
    with closing(DataLoader(config, loader.reader, labels, Callbacks())) as trial:
        rows, digest, _ = _skip_rows(chunks := trial.read_pass(), position.first_pass_rows)
        chunks.close()
    return (rows, digest) == (position.first_pass_rows, position.digest)


def _is_periodic(items: list[int]) -> bool:
    return any(items[period:] == items[:-period] for period in range(1, len(items) // 2 + 1))


def _check_outputs(position: Position, trainer: Trainer) -> None:
    for option, path in trainer.config.paths(PREDICTION_OUTPUTS).items():
        if is_special(path):
            continue
        written = position.output_sizes.get(option)
        if written is None or (os.path.getsize(path) if os.path.exists(path) else 0) < written:
            raise DataError(
                f"cannot resume: {path} lacks the predictions made before the checkpoint; "
                f"restore it, leave out --{option}, or run without --resume to start afresh"
            )


def _skip_rows(chunks: Chunks, rows: int) -> tuple[int, int, Chunks]:
    """Skip up to `rows` rows, and return their number, their digest and the rest."""
    passed = digest = 0
    remainder = []
    while passed < rows and (chunk := next(chunks, None)):
        end = min(chunk.stop, chunk.start + rows - passed)
        digest = fingerprint(chunk.batch, chunk.start, end, digest)
        passed += end - chunk.start
        remainder = [chunk.rows(end, chunk.stop)]

    def rest() -> Chunks:
        yield from remainder
        yield from chunks

    return passed, digest, rest()
