"""What kind of thing an output's path names: a file, a device or an open descriptor."""

import os

from vwlite.core.errors import UsageError

STANDARD_OUTPUT = ("stdout", "-", "/dev/stdout")
_STANDARD_STREAMS = {"/dev/stdin": 0, **dict.fromkeys(STANDARD_OUTPUT, 1), "/dev/stderr": 2}
_MAX_LINKS = 40


def descriptor_of(path: str) -> int | None:
    """Return the open descriptor that a path such as /dev/stderr or /dev/fd/3 stands for."""
    for _ in range(_MAX_LINKS):
        if path in _STANDARD_STREAMS:
            return _STANDARD_STREAMS[path]
        path = os.path.abspath(path)
        folder, name = os.path.split(path)
        is_number = name.isdecimal() and len(name) <= 9
        if is_number and folder in ("/dev/fd", "/proc/self/fd", f"/proc/{os.getpid()}/fd"):
            return int(name)
        if not os.path.islink(path):
            break
        path = os.path.join(folder, os.readlink(path))
    return None


def is_special(path: str) -> bool:
    """Return whether the path is a descriptor, a pipe or a device, and so cannot be replaced."""
    return descriptor_of(path) is not None or (os.path.exists(path) and not os.path.isfile(path))


def check_is_local(path: str) -> None:
    """Refuse a URL, or a home folder that no shell has expanded, unless such a folder exists."""
    folder = path.partition("/")[0]
    if os.path.lexists(folder):
        return
    if path.startswith(f"{folder}//") and folder.endswith(":") and len(folder) > len("C:"):
        raise UsageError(f"{path} is a URL; vwlite reads and writes only local files and pipes")
    if path.startswith("~/"):
        raise UsageError(f"{path} starts with ~, which only a shell expands; give the full path")
