"""Looking inside model files, through the safetensors library and not our own reader."""

import json
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file

from tests.support import vwlite
from vwlite.registry.rules import RULES

ONLINE_LEARNERS = [name for name in RULES if name != "coord_descent"]


def flag(learner):
    return "" if learner == "gradient" else f"--{learner}"


def metadata(path, name):
    with safe_open(path, "numpy") as file:
        return json.loads(file.metadata()[name])


def weights(path):
    """Every slot's weight, with anything lazy applied."""
    vwlite(f"-t -i {path} -d /dev/null --predict_only_model -f {path}.weights")
    tensors = load_file(f"{path}.weights")
    table = np.zeros(2 ** metadata(path, "settings")["bit_precision"])
    table[tensors["slots"]] = tensors["cells"][:, 0]
    return table


def same_files(first, second):
    return Path(first).read_bytes() == Path(second).read_bytes()
