"""A fixed model's weights as numpy arrays, for the Python front ends."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vwlite.core.buffer import Buffer
from vwlite.model.model import Model


def slot_weights(model: Model, slots: NDArray[Any]) -> NDArray[np.float32]:
    """Return the weight of each slot."""
    found = model.rule.table.read(Buffer(slots.astype(np.uint32).tobytes()))
    return np.frombuffer(memoryview(found), np.float32).reshape(slots.shape)


def feature_weights(model: Model, hashes: NDArray[Any]) -> NDArray[np.float32]:
    """Return the weights of some features, with a row for each of the model's outputs."""
    config = model.config
    first_slots = hashes.astype(np.uint64) << np.uint64(config.output_bits)
    slots = first_slots + np.arange(config.outputs, dtype=np.uint64)[:, None]
    return slot_weights(model, slots % np.uint64(1 << config.bit_precision))
