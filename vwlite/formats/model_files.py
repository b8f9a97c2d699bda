"""Opening and saving models by path, whichever format they are in."""

import io
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

from vwlite.core.errors import ModelError, UsageError
from vwlite.core.files import AtomicOutput, Output, ScratchOutput
from vwlite.core.paths import check_is_local
from vwlite.core.typing import Any, BinaryIO
from vwlite.model.model import Model
from vwlite.model.snapshot import Snapshot
from vwlite.options.config import OPTIONS
from vwlite.options.option import Kind
from vwlite.options.resolve import resolve_config

# The code for each format is imported where it is needed, since many runs need neither.

_VW_VERSION = rb"[\x06-\x0c]\0\0\0\d+\.\d+\.\d+\0"  # its length, then its text


@contextmanager
def open_snapshot(path: str) -> Iterator[Snapshot]:
    """Yield a snapshot that reads from the file, and so is valid only in the `with` block."""
    check_is_local(path)
    with ExitStack() as stack:
        try:
            file: BinaryIO = stack.enter_context(open(path, "rb"))
            if not file.seekable():
                file = stack.enter_context(_spooled(file))
            snapshot = read_snapshot(file)
        except OSError as error:
            raise ModelError(f"cannot read the model {path}: {error.strerror}") from error
        except ValueError as error:
            raise ModelError(f"cannot load the model {path}: {error}") from None
        try:
            yield snapshot
        except ModelError as error:
            raise ModelError(f"{path}: {error}") from None


def read_snapshot(file: BinaryIO) -> Snapshot:
    import re

    from vwlite.formats.native import is_native, read_native

    file.seek(0)
    start = file.read(16)
    try:
        if not is_native(start) and re.match(_VW_VERSION, start):
            from vwlite.formats.vw.reader import read_vw

            return read_vw(file)
        if start.startswith(b"Version "):
            raise ValueError("it is the text of --readable_model; give the file that -f wrote")
        if not is_native(start):
            raise ValueError("it is not a model file, or is damaged" if start else "it is empty")
        snapshot = read_native(file)
        for name in snapshot.settings:
            if name not in OPTIONS or OPTIONS[name].kind == Kind.PER_RUN:
                raise ValueError(f"it has a setting, {name!r}, that this vwlite does not know")
        resolve_config({}, snapshot.settings)
    except UsageError as error:
        raise ValueError(f"its settings are unsound: {error}") from None
    return snapshot


def _spooled(stream: BinaryIO) -> BinaryIO:
    with ScratchOutput() as copy:
        while chunk := stream.read(1 << 20):
            copy.write(chunk)
        return copy.reopen()


def write_snapshot(snapshot: Snapshot, output: Output) -> None:
    from vwlite.formats.native import write_native

    write_native(snapshot, output)


def save_snapshot(snapshot: Snapshot, path: str, like: str | None = None) -> None:
    """Write a model, with the owner and permissions of the file `like` if that exists."""
    with AtomicOutput(path, like) as output:
        write_snapshot(snapshot, output)


class ScratchModel:
    """A model set aside in a temporary file, so that it takes no memory."""

    def __init__(self, snapshot: Snapshot) -> None:
        with ScratchOutput() as output:
            write_snapshot(snapshot, output)
            self.file = output.reopen()

    def __del__(self) -> None:
        if hasattr(self, "file"):
            self.file.close()

    def snapshot(self) -> Snapshot:
        from vwlite.formats.native import read_native

        return read_native(self.file)


def snapshot_to_bytes(snapshot: Snapshot) -> bytes:
    """Return the content of a model file."""
    scratch = ScratchModel(snapshot)
    scratch.file.seek(0)
    return scratch.file.read()


def model_from_bytes(content: bytes, options: Mapping[str, Any]) -> Model:
    """Return the model in the content of a file, under some options of the run."""
    with _spooled(io.BytesIO(content)) as file:
        return model_from_snapshot(read_snapshot(file), options)


def model_from_snapshot(snapshot: Snapshot, options: Mapping[str, Any]) -> Model:
    """Return a model that can learn on, unless only its weights were saved."""
    testonly = options.get("testonly") or snapshot.predict_only
    config = resolve_config({**options, "testonly": testonly}, snapshot.settings)
    return Model.restore(snapshot, config, fixed=snapshot.predict_only)
