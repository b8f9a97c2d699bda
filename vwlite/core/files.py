"""Writing files so that a failure names the file and leaves its old content intact."""

import errno
import fcntl
import io
import os
import stat
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from vwlite.core.errors import OutputError, UsageError
from vwlite.core.paths import check_is_local, descriptor_of, is_special
from vwlite.core.typing import TYPE_CHECKING, BinaryIO, Self

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


class Output:
    """Writes a file from start to end, and names it in errors."""

    def __init__(self, path: str, keep_bytes: int = 0) -> None:
        self.path = path
        self.size = keep_bytes
        check_is_local(path)
        with self._naming_errors():
            self._file = self._open()

    def _open(self) -> BinaryIO:
        if (descriptor := descriptor_of(self.path)) is not None:
            if fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY:
                raise OSError(errno.EBADF, "it is not open for writing")
            return open(descriptor, "wb", closefd=False)  # reopening would empty a shell's >> file
        _make_parent(self.path)
        if self.size and not is_special(self.path):
            os.truncate(self.path, self.size)
            return open(self.path, "ab")
        if os.path.isfile(self.path):  # ext4 writes out a file that was emptied when it is closed
            open(self.path, "wb").close()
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

    def as_file(self) -> BinaryIO:
        """Return a file object for a library to write through. Closing that leaves this open."""
        return io.BufferedWriter(_Adapter(self))

    def start_sync(self) -> None:
        """Have the disk begin on what has been written, if `commit` will wait for it."""

    def commit(self) -> None:
        with self._naming_errors():
            self._file.close()

    def abandon(self) -> None:
        with suppress(OSError):
            self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        try:
            if kind is None:
                self.commit()
        finally:
            self.abandon()


class _Adapter(io.RawIOBase):
    def __init__(self, output: Output) -> None:
        self._output = output

    def writable(self) -> bool:
        return True

    def write(self, content: "ReadableBuffer") -> int:
        self._output.write(content)
        return memoryview(content).nbytes


class AtomicOutput(Output):
    """The file appears whole on `commit`, or not at all. Pipes and devices are written as is.

    It gets the owner and permissions of the file `like`, or else of the one that it replaces.
    """

    def __init__(self, path: str, like: str | None = None) -> None:
        self._like = like
        self._temporary: str | None = None
        self._syncing = 0  # bytes that the disk has been given
        super().__init__(path)

    def _open(self) -> BinaryIO:
        if is_special(self.path):
            return super()._open()
        self._target = os.path.realpath(self.path)  # a symbolic link stays a link
        _make_parent(self._target)
        from vwlite.core.temporary import create_beside  # a run may write no file

        self._temporary, file = create_beside(self._target, self._like)
        return file

    def start_sync(self) -> None:
        if self._temporary and hasattr(os, "posix_fadvise"):
            # Linux starts to write these pages, and drops none of them while it is doing so.
            with suppress(OSError):
                os.posix_fadvise(self._file.fileno(), self._syncing, 0, os.POSIX_FADV_DONTNEED)
            self._syncing = self.size

    def reopen(self) -> BinaryIO:
        """Return a handle on what was written, which outlives a replacement of the path."""
        self.flush()
        return open(os.dup(self._file.fileno()), "rb")

    def link(self, path: str) -> None:
        """Give what has been flushed a second name, under which it stays if this run fails."""
        second = f"{path}.tmp"
        with self._naming_errors():
            os.fsync(self._file.fileno())
            remove_if_present(second)
            os.link(self._temporary or self._target, second)
            os.replace(second, path)
            remove_if_present(second)  # replacing does nothing if the two were linked already

    def commit(self, to_disk: bool = True) -> None:
        self.flush(to_disk)
        if self._temporary:  # closing would unlock it, so that comes last
            if not to_disk:  # ext4 writes a file out before it lets it replace another
                with suppress(OSError):
                    os.unlink(self._target)
            with self._naming_errors():
                _replace(self._temporary, self._target)
            self._temporary = None
        super().commit()

    def abandon(self) -> None:
        if self._temporary:
            remove_if_present(self._temporary)
            self._temporary = None
        super().abandon()


def _replace(source: str, target: str) -> None:
    try:
        os.replace(source, target)
    except OSError as error:
        # A file that is mounted by itself, as into a container, can be rewritten but not renamed
        # over. So can another user's file in a sticky folder.
        if error.errno not in (errno.EBUSY, errno.EXDEV, errno.EPERM):
            raise
        import shutil  # slow to import, and seldom needed

        with open(source, "rb") as new, open(target, "r+b") as old:
            shutil.copyfileobj(new, old)
            old.truncate()
            os.fsync(old.fileno())
        os.unlink(source)


class ScratchOutput(AtomicOutput):
    """The file has no name, so it vanishes however the process ends."""

    def __init__(self) -> None:
        super().__init__("a temporary file (set TMPDIR to move it)")

    def _open(self) -> BinaryIO:
        import tempfile  # slow to import, and most runs need none

        with tempfile.TemporaryFile() as file:
            return open(os.dup(file.fileno()), "r+b")

    def commit(self, to_disk: bool = False) -> None:
        Output.commit(self)


def remove_if_present(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)


def check_outputs(outputs: Mapping[str, str], inputs: Sequence[str]) -> None:
    """Refuse, before any work, an output that cannot be written or would destroy something.

    `outputs` maps the words for each, such as "-f", to its path.
    """
    read = set(map(_identity, inputs))
    taken = dict.fromkeys(read, "an input")
    for role, path in outputs.items():
        if not path or os.path.isdir(path) or path.endswith(os.sep):
            raise OutputError(f"cannot write {path!r} ({role}): it is a directory, not a file")
        if (descriptor := descriptor_of(path)) is not None:
            Output(path).abandon()
            status = os.fstat(descriptor)
            if stat.S_ISREG(status.st_mode) and (status.st_dev, status.st_ino) in read:
                raise UsageError(f"{role} would overwrite {path}, which is also an input")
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
