"""--resume: finding a checkpoint's place in the input, and proving that the input is the same."""

import os
from collections.abc import Callable

from vwlite.core.errors import DataError, ModelError, UsageError
from vwlite.core.files import is_special
from vwlite.training.checkpoint import STREAM_NEEDS_CACHE, Position, needs_cache_file
from vwlite.training.feed import Feed, Parcels
from vwlite.training.trainee import Trainee


def resumed_pass(
    position: Position, trainee: Trainee, feed: Feed, read_pass: Callable[[int], Parcels]
) -> Parcels:
    """The rest of the checkpoint's pass. `read_pass` gives a whole one, by its number from 0."""
    _check_outputs(position, trainee)
    feed.counts.skipped_lines = position.skipped_lines
    if not (position.rereadable or position.cached):
        if needs_cache_file(trainee):
            raise UsageError(f"cannot resume: {STREAM_NEEDS_CACHE}")
        if not feed.start_with_partial_cache(position.rows):
            if trainee.config.passes > 1:
                raise ModelError(f"cannot resume: {trainee.config.cache_file}.partial is missing")
            return feed.read_pass(trainee.prepare, position.rows - position.skipped_lines)
    rows, digest, rest = _pass_over(read_pass(0), position.first_pass_rows)
    has_grown = trainee.passes_done and any(parcel.start < parcel.stop for parcel in rest)
    if has_grown or (rows, digest) != (position.first_pass_rows, position.digest):
        rest.close()
        raise DataError(
            "cannot resume: the input that the checkpoint had learned has changed, or the options "
            "for holdout or shuffling have; restore them, or run without --resume to start afresh"
        )
    return (
        _pass_over(read_pass(trainee.passes_done), position.rows)[2]
        if trainee.passes_done
        else rest
    )


def _check_outputs(position: Position, trainee: Trainee) -> None:
    for option in ("predictions", "raw_predictions"):
        path = getattr(trainee.config, option)
        if path is None or is_special(path):
            continue
        written = position.output_sizes.get(option)
        if written is None or (os.path.getsize(path) if os.path.exists(path) else 0) < written:
            raise DataError(
                f"cannot resume: {path} lacks the predictions made before the checkpoint; "
                f"restore it, leave out --{option}, or run without --resume to start afresh"
            )


def _pass_over(parcels: Parcels, rows: int) -> tuple[int, int, Parcels]:
    """Draw up to so many rows. Gives their number, their digest, and the parcels that are left."""
    passed = digest = 0
    remainder = []
    while passed < rows and (parcel := next(parcels, None)):
        end = min(parcel.stop, parcel.start + rows - passed)
        digest = parcel.batch.fingerprint(parcel.start, end, digest)
        passed += end - parcel.start
        remainder = [parcel._replace(start=end)]

    def rest() -> Parcels:
        yield from remainder
        yield from parcels

    return passed, digest, rest()
