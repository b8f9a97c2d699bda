"""The limits that the manual states, and what this machine can give."""

import os
import resource

from vwlite.core import cgroups
from vwlite.core.errors import ModelError

MAX_LINE_BYTES = 256 << 20
MAX_FEATURES = 1 << 26
MAX_INTERACTIONS = 100_000
MAX_ORDER = 16  # of an interaction or an n-gram, and the most that an n-gram may skip
MAX_HEADER_BYTES = 16 << 20
MAX_CLASSES = 1 << 20
MAX_ACTIONS = 100_000
MAX_POLICIES = 1000


def usable_cores() -> int:
    """Return the cores that the process may run on, or fewer under a container's CPU quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([cores or 1, *cgroups.core_limits()])


def usable_memory() -> int:
    """Return the machine's bytes of memory, or fewer under a container's or a process's limit."""
    caps = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    caps += [resource.getrlimit(limit)[0] for limit in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    caps += cgroups.memory_limits()
    return min(cap for cap in caps if cap > 0)


def describe_bytes(count: float) -> str:
    unit, size = ("GiB", 1 << 30) if count >= 1 << 30 else ("MiB", 1 << 20)
    return f"{count:,.0f} bytes ({count / size:,.1f} {unit})"


def require_memory(needed: int, purpose: str, remedy: str) -> None:
    if needed >= (usable := usable_memory()):
        raise ModelError(
            f"{purpose} needs {describe_bytes(needed)} of memory, "
            f"and {describe_bytes(usable)} is available; {remedy}"
        )
