"""The limits that Linux's control groups, of either version, put on this process.

A group is bound by its ancestors' limits too, so each is read, up to the top of what is mounted.
They are read once in a process. `root` stands for `/`, so that tests can lay out a tree.
"""

import math
from collections.abc import Iterator
from functools import cache


@cache
def memory_limits(root: str = "") -> tuple[int, ...]:
    """Return each limit on the bytes of memory."""
    names = ["memory.max", "memory.limit_in_bytes"]  # a folder has only its own version's files
    found = [_read(f"{at}/{name}").strip() for at in _groups("memory", root) for name in names]
    return tuple(int(limit) for limit in found if limit.isdecimal())


@cache
def core_limits(root: str = "") -> tuple[int, ...]:
    """Return each CPU quota, rounded up to whole cores."""
    limits = []
    for folder in _groups("cpu", root):
        names = ["cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"]
        words = [word for name in names for word in _read(f"{folder}/{name}").split()]
        if len(words) == 2 and all(word.isdecimal() and int(word) for word in words):
            limits.append(math.ceil(int(words[0]) / int(words[1])))  # no quota is `max`, or -1
    return tuple(limits)


def _groups(controller: str, root: str) -> Iterator[str]:
    """Yield the folder of the process's group for a controller, and its ancestors'."""
    paths = {}  # by the type of the file system
    for line in _read(f"{root}/proc/self/cgroup").splitlines():
        controllers, _, path = line.partition(":")[2].partition(":")
        if not controllers or controller in controllers.split(","):
            paths["cgroup" if controllers else "cgroup2"] = _steps(path)
    for line in _read(f"{root}/proc/self/mountinfo").split("\n"):
        mount, _, system = line.partition(" - ")
        kind, options = system.partition(" ")[0], system.rpartition(" ")[2]
        if kind in paths and (kind == "cgroup2" or controller in options.split(",")):
            top_path, mount_point = map(_unescaped, mount.split(" ")[3:5])
            # A container often has only its own group mounted, which may be far down the tree.
            top, steps = _steps(top_path), paths[kind]
            if steps[: len(top)] == top and ".." not in steps[len(top) :]:
                for depth in range(len(top), len(steps) + 1):
                    yield "/".join([root + mount_point, *steps[len(top) : depth]])


def _steps(path: str) -> list[str]:
    return [step for step in path.split("/") if step]


def _unescaped(path: str) -> str:
    """Undo the kernel's escapes, in which a backslash always comes before three octal digits."""
    plain, *escaped = path.split("\\")
    return plain + "".join(chr(int(each[:3], 8)) + each[3:] for each in escaped)


@cache
def _read(path: str) -> str:
    """Return a file's text, or nothing if it cannot be read, as on any system but Linux."""
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read().decode(errors="surrogateescape")
    except OSError:
        return ""
