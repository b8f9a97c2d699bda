"""--resume: finding a checkpoint's place in the input, and proving that the input is the same."""

import os
from collections.abc import Callable

from vwlite.callbacks import Listener
from vwlite.core.errors import DataError, UsageError
from vwlite.core.paths import is_special
from vwlite.loader.data_loader import Feed, Parcels
from vwlite.training.checkpoint import Position, needs_whole_stream
from vwlite.training.trainer import Trainee


def resumed_pass(
    position: Position,
    trainee: Trainee,
    feed: Feed,
    read_pass: Callable[[int], Parcels],
    listener: Listener,
) -> Parcels:
    """The rest of the checkpoint's pass. `read_pass` gives a whole one, by its number from 0."""
    _check_outputs(position, trainee)
    feed.counts.skipped_lines = position.skipped_lines
    if position.is_in_stream and _is_rest_of_stream(position, trainee, feed, listener):
        feed.continue_stream(position.input_rows, position.opening)
        if not feed.has_partial_cache:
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


def _is_rest_of_stream(
    position: Position, trainee: Trainee, feed: Feed, listener: Listener
) -> bool:
    """Return whether the input follows on from the checkpoint. Otherwise it starts over."""
    found = feed.peek(position.opening)
    starts_alike = bool(found) and found == position.opening
    if trainee.is_finished and not found:
        return True
    if trainee.passes_done or needs_whole_stream(trainee.config, feed.has_partial_cache):
        if found != position.opening:
            raise UsageError(
                "cannot resume: this run needs the checkpoint's whole input again, from its first "
                "line; a stream with --passes or --shuffle is kept only with --cache_file"
            )
        return False
    if starts_alike and _is_periodic(found) and not feed.is_rereadable:
        listener.warn(
            "the rows repeat, so the input is taken to go on from the checkpoint and not to start "
            "over; to start over, give it as a file"
        )
        return True
    if starts_alike:
        listener.notice("the input starts over, so the rows before the checkpoint are passed over")
    return not starts_alike


def _is_periodic(items: list[int]) -> bool:
    return any(items[period:] == items[:-period] for period in range(1, len(items) // 2 + 1))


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
