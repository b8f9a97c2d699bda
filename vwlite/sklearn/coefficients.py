"""A model's weights as `coef_` and `intercept_` show them: by column, in the label's units."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vwlite.core.batch import CONSTANT_HASH
from vwlite.core.hashing import full_hash, hash_namespace
from vwlite.model.model import Model
from vwlite.model.weights import feature_weights
from vwlite.options.columns import FEATURE_ROLES, schema_of


def coefficients(model: Model, width: int | None) -> NDArray[Any]:
    """Return a row for each output, with NaN for a column that has no single weight.
    `width` is that of the X that the model was fitted on, or None if it was loaded."""
    config = model.config
    if not config.columns:
        width = width or 1 << config.bit_precision - config.output_bits
        first = hash_namespace(b"", config.hash_seed)
        return _in_label_units(model, first + np.arange(width), np.ones(width, bool))
    roles = (*FEATURE_ROLES, "drop") if width else FEATURE_ROLES
    columns = [column for column in schema_of(config) if column.role in roles]
    hashes = [full_hash(c.feature, c.namespace, config.hash_seed, config.hash) for c in columns]
    return _in_label_units(model, np.array(hashes), [each.role == "numeric" for each in columns])


def _in_label_units(model: Model, hashes: NDArray[Any], are_numbers: Any) -> NDArray[Any]:
    encoding = model.expander.plan.encoding
    viewed = np.isin(hashes, [number.hash for number in encoding.numbers] if encoding else [])
    weights = feature_weights(model, hashes) * (model.config.label_scale or 1)
    return np.where(are_numbers & ~viewed, weights, np.nan)


def intercepts(model: Model) -> NDArray[Any]:
    config, found = model.config, feature_weights(model, np.array([CONSTANT_HASH]))[:, 0]
    found = np.zeros_like(found) if config.noconstant else found
    return config.label_mean + config.label_scale * found if config.label_scale else found
