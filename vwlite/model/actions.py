"""The actions that a model adds to the rows that it is given."""

import binascii

from vwlite.core.batch import Batch
from vwlite.core.buffer import Buffer
from vwlite.core.errors import ModelError
from vwlite.features.actions import Actions
from vwlite.features.plan import FeaturePlan
from vwlite.options.config import Config
from vwlite.readers import codec


def actions_of(config: Config, plan: FeaturePlan) -> Actions:
    has_rows = config.has_action_rows and config.action_words
    return Actions(config, plan, _stored_rows(config) if has_rows else None)


def _stored_rows(config: Config) -> Batch:
    try:
        rows = codec.decode(Buffer(binascii.a2b_base64(config.action_rows)))
        if len(rows) != len(config.action_words):
            raise ValueError("they are not as many as --action_words")
    except ValueError as error:
        raise ModelError(f"the rows of the actions are unsound: {error}") from None
    return rows
