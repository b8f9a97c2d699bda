"""The command's choices, such as those of `learner="auto"`, made on rows in memory."""

from typing import Any

from vwlite.loader.label_preprocessor import LabelPreprocessor
from vwlite.loader.sample import Sample
from vwlite.metrics.diagnostics import on_loss
from vwlite.model.model import Model, with_rule_defaults
from vwlite.options.config import STORED_CONVENTIONS, Config
from vwlite.options.resolve import resolve_config
from vwlite.sklearn.messages import ParameterCallbacks, warn_with_parameters
from vwlite.sklearn.session import ArraySession, Floats, checked_batches
from vwlite.training.auto.choosing import choose, for_reading, spells_words

_FROM_THE_FRAME = ("columns", "categories_by_value", "time_zone", *STORED_CONVENTIONS)


def chosen_session(config: Config, data: Any, labels: Floats, weights: Floats) -> ArraySession:
    """Return a blank model with the options that are chosen from a sample of the rows."""
    given = {name: getattr(config, name) for name in config.given - {"holdout_off"}}
    if config.passes == 1:  # the parameter's default
        del given["passes"]
    if config.columns:
        given |= {name: getattr(config, name) for name in _FROM_THE_FRAME if config.is_set(name)}
    given = for_reading(given)
    reading = resolve_config(given).replace(needs_names=spells_words(config))
    batches = checked_batches(
        reading, LabelPreprocessor(with_rule_defaults(config)), data, labels, weights
    )
    sample = Sample.draw(((batch, len(batch)) for batch in batches), config.random_seed)
    choice = choose(given, sample, ParameterCallbacks())
    options = choice.options | {"holdout_off": config.holdout_off}
    session = ArraySession(Model.blank(resolve_config(options)))
    for warning in on_loss(session.trainer.model, choice.measured) if choice.measured else ():
        warn_with_parameters(warning)
    return session
