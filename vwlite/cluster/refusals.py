"""What a cluster cannot do, said before one is started."""

import os
import re
from collections.abc import Mapping
from importlib.util import find_spec
from typing import Any

from vwlite.core.errors import UsageError
from vwlite.options.config import OPTIONS
from vwlite.readers.patterns import files_named
from vwlite.readers.streams import check_readable, display_name, is_rereadable

MAX_LOCAL_WORKERS = 256


def check_inputs(given: Mapping[str, Any]) -> None:
    """Refuse input that workers cannot read, and a machine without Dask."""
    inputs = OPTIONS["data"].parse(given.get("data", ()))
    if not inputs:
        raise UsageError("--cluster needs files for the workers to read; give them with -d")
    validation = OPTIONS["validation"].parse(given.get("validation"))
    for path in files_named([*inputs, *filter(None, [validation])], given):
        check_readable(path)
        if not is_rereadable(path) or os.path.abspath(path).startswith("/dev/fd/"):
            raise UsageError(f"--cluster needs files, and workers cannot read {display_name(path)}")
    if find_spec("distributed") is None:
        raise UsageError('--cluster needs Dask; run pip install ".[cluster]" in the checkout')


def local_workers(address: str) -> int | None:
    """The N of `local:N`, or None for a scheduler's address."""
    if local := re.fullmatch(r"local:([0-9]{1,9})", address):
        if not 1 <= int(local[1]) <= MAX_LOCAL_WORKERS:
            raise UsageError(f"--cluster local:N takes from 1 to {MAX_LOCAL_WORKERS} workers")
        return int(local[1])
    remote = re.fullmatch(r"(\w+://)?[^\s/]+:([0-9]{1,5})", address)
    if not remote or not 0 < int(remote[2]) < 1 << 16:
        raise UsageError(f"--cluster takes local:N or tcp://HOST:PORT, not {address!r}")
    return None
