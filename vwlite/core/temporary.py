"""The file beside a target that its new content is written to, until it takes the target's place.

A killed process cannot remove its file. So each is locked while it is in use, and the next process
to write the same target removes one that nobody has locked.
"""

import fcntl
import os
import stat
from contextlib import suppress
from itertools import count

from vwlite.core.typing import BinaryIO


def create_beside(target: str, like: str | None = None) -> tuple[str, BinaryIO]:
    """Create and lock an empty file beside the target, and return its path and a handle.

    It gets the owner and permissions of `like`, or else those of the target.
    """
    old = next((os.stat(path) for path in (like, target) if path and os.path.isfile(path)), None)
    mode = 0o666 if old is None else 0o600  # never more open than it will be in the end
    for number in count():
        path = f"{target}.vwlite-{number}.tmp"
        _remove_if_abandoned(path)
        with suppress(FileExistsError):
            descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, mode)
            with suppress(OSError):  # where there are no locks, nobody removes it either
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            if _is_at(descriptor, path):  # another process may have come before the lock
                break
            os.close(descriptor)
    if old is not None:
        _copy_access(descriptor, old)
    return path, open(descriptor, "r+b")


def _remove_if_abandoned(path: str) -> None:
    with suppress(OSError), open(path, "r+b", buffering=0) as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if _is_at(file.fileno(), path):
            os.unlink(path)


def _is_at(descriptor: int, path: str) -> bool:
    try:
        return os.path.samestat(os.fstat(descriptor), os.stat(path))
    except FileNotFoundError:
        return False


def _copy_access(descriptor: int, old: os.stat_result) -> None:
    for owner, group in (-1, old.st_gid), (old.st_uid, -1):
        with suppress(OSError):  # only root may give a file away
            os.fchown(descriptor, owner, group)
    with suppress(OSError):  # some file systems have no modes
        os.fchmod(descriptor, stat.S_IMODE(old.st_mode) | stat.S_IWUSR)
