"""What a cluster cannot do, said before one is started."""

import os
import re
from collections.abc import Mapping
from importlib.util import find_spec
from typing import Any

from vwlite.core.errors import UsageError
from vwlite.options.config import OPTIONS, Config
from vwlite.readers.patterns import files_named
from vwlite.readers.streams import check_readable, display_name, is_rereadable
from vwlite.training.outputs import PREDICTION_OUTPUTS

MAX_LOCAL_WORKERS = 256
REFUSED = {
    ("audit", "invert_hash", "top_features"): "run it with -t -i on one machine afterwards",
    ("daemon", "port", "pid_file"): "serve the finished model from one machine",
    ("sweep", "tune"): "tune on one machine, on a part of the data",
    ("checkpoint_every", "resume"): "lost tasks are run again, and --save_per_pass keeps each pass",
    ("cache", "cache_file"): "the workers read their shards anew in each pass",
    ("examples", "holdout_after", "shuffle"): "the shards have no one order",
    ("confidence", "active"): "it needs one model that has seen every earlier example",
    ("allow_save_paths",): "a save line has no whole model to save",
    ("merge",): "models are merged on one machine",
}


def refuse_options(given: Mapping[str, Any]) -> None:
    for names, reason in REFUSED.items():
        for name in names:
            if name in given and OPTIONS[name].parse(given[name]) != OPTIONS[name].default:
                raise UsageError(f"--{name} does not work with --cluster; {reason}")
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


def refuse_settings(config: Config) -> None:
    """Those that depend on the model too."""
    if config.solves_in_rounds:
        raise UsageError("--coord_descent does not work with --cluster; it trains on one machine")
    if config.testonly and config.passes > 1:
        raise UsageError("--passes does not work with -t on --cluster")
    for name in PREDICTION_OUTPUTS:
        if config.sync_every and not config.testonly and getattr(config, name) is not None:
            raise UsageError(
                f"--{name} does not work with --sync_every; predict afterwards with -t"
            )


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
