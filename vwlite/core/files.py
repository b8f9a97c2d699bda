"""Writing files so that a failure is noticed, named, and costs nothing that was there before."""

import os
import stat
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from types import TracebackType
from typing import TYPE_CHECKING, BinaryIO, Self

from vwlite.core.errors import OutputError, UsageError

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

STANDARD_OUTPUT = ("stdout", "-", "/dev/stdout")


class Output:
    """A file written from start to end. Errors carry its name."""

    def __init__(self, path: str, keep_bytes: int = 0) -> None:
        self.path = path
        self.size = keep_bytes
        with self._naming_errors():
            self._file = self._open()

    def _open(self) -> BinaryIO:
        if self.path in STANDARD_OUTPUT:
            return open(1, "wb", closefd=False)  # reopening it would truncate a shell's >> file
        _make_parent(self.path)
        if self.size and not is_special(self.path):
            os.truncate(self.path, self.size)
            return open(self.path, "ab")
        return open(self.path, "wb")

    @contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            raise  # the reader has had enough, as `| head` does, which calls for no message
        except OSError as error:
            raise OutputError(f"cannot write {self.path}: {error.strerror}") from error

    def write(self, content: "ReadableBuffer") -> None:
        with self._naming_errors():
            self.size += self._file.write(content)

    def flush(self, to_disk: bool = False) -> None:
        with self._naming_errors():
            self._file.flush()
            if to_disk and stat.S_ISREG(os.fstat(self._file.fileno()).st_mode):
                os.fsync(self._file.fileno())

    def commit(self) -> None:
        with self._naming_errors():
            self._file.close()

    def abandon(self) -> None:
        with suppress(OSError):
            self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, _: BaseException | None, __: TracebackType | None
    ) -> None:
        try:
            if kind is None:
                self.commit()
        finally:
            self.abandon()


class AtomicOutput(Output):
    """A file that appears whole on `commit`, or not at all. Pipes and devices are written as is."""

    _temporary: str | None = None

    def _open(self) -> BinaryIO:
        if is_special(self.path):
            return super()._open()
        self._target = os.path.realpath(self.path)  # a symbolic link stays a link
        _make_parent(self._target)
        self._temporary = f"{self._target}.{os.urandom(4).hex()}.tmp"
        file = open(self._temporary, "x+b")  # noqa: SIM115
        with suppress(OSError):
            os.chmod(self._temporary, stat.S_IMODE(os.stat(self._target).st_mode))
        return file

    def reopen(self) -> BinaryIO:
        """A handle on what has been written, which outlives any later replacement of the path."""
        self.flush()
        return open(os.dup(self._file.fileno()), "rb")

    def link(self, path: str) -> None:
        """Give the unfinished file a second name, under which it stays if this run fails."""
        self.flush(to_disk=True)
        with self._naming_errors():
            os.link(self._temporary or self._target, second := f"{path}.{os.urandom(4).hex()}.tmp")
            os.replace(second, path)
            remove_if_present(second)  # replacing does nothing if the two were linked already

    def commit(self) -> None:
        self.flush(to_disk=True)
        super().commit()
        if self._temporary:
            with self._naming_errors():
                os.replace(self._temporary, self._target)
            self._temporary = None

    def abandon(self) -> None:
        super().abandon()
        if self._temporary:
            remove_if_present(self._temporary)


class ScratchOutput(AtomicOutput):
    """A file with no name, which vanishes however the process ends."""

    def __init__(self) -> None:
        super().__init__("a temporary file (set TMPDIR to move it)")

    def _open(self) -> BinaryIO:
        import tempfile  # slow to import, and most runs need none

        with tempfile.TemporaryFile() as file:
            return open(os.dup(file.fileno()), "r+b")

    def commit(self) -> None:
        Output.commit(self)


def is_special(path: str) -> bool:
    """Whether the path is standard output, a pipe or a device."""
    return path in STANDARD_OUTPUT or (os.path.exists(path) and not os.path.isfile(path))


def remove_if_present(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)


def check_outputs(outputs: Mapping[str, str], inputs: Sequence[str]) -> None:
    """Refuse, before any work, an output that cannot be written or would destroy something.

    `outputs` maps the words for each, such as "-f", to its path.
    """
    taken = {_identity(path): "an input" for path in inputs}
    for role, path in outputs.items():
        if not path or os.path.isdir(path) or path.endswith(os.sep):
            raise OutputError(f"cannot write {path!r} ({role}): it is a directory, not a file")
        if is_special(path):
            continue
        if (other := taken.setdefault(_identity(path), role)) != role:
            raise UsageError(f"{role} would overwrite {path}, which is also {other}")
        if os.path.exists(path) and not os.access(path, os.W_OK):
            raise OutputError(f"cannot write {path}: it is read-only")
        AtomicOutput(path).abandon()


def _identity(path: str) -> object:
    try:
        status = os.stat(path)
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino


def _make_parent(path: str) -> None:
    with suppress(FileExistsError):  # a file in the way; opening then says so
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
