"""From the options given to the model that a run starts with."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from vwlite.callbacks import Listener
from vwlite.core.errors import ModelError
from vwlite.formats.model_files import open_snapshot
from vwlite.model.model import WIDE_RANGE, Model
from vwlite.model.snapshot import Snapshot
from vwlite.options.config import OPTIONS, Config
from vwlite.options.resolve import LOSS_OF_LINK, idle_options, settle
from vwlite.readers.registry import with_schema
from vwlite.training.trainer import Trainee


class Start(NamedTuple):
    model: Model
    run: dict[str, Any] | None  # where the run stood, if it resumes


def start_model(given: Mapping[str, Any], listener: Listener) -> Start:
    initial, final = (
        OPTIONS[name].parse(given.get(name)) for name in ("initial_regressor", "final_regressor")
    )
    checkpoint = f"{final}.checkpoint"
    resumes = bool(
        given.get("resume") and not given.get("testonly") and final and os.path.exists(checkpoint)
    )
    trained_loss = None
    if not resumes and initial is None:
        start = Start(Model.blank(settle(with_schema(given, None, listener))), None)
    else:
        with open_snapshot(checkpoint if resumes else initial) as snapshot:
            if resumes and snapshot.run is None:
                raise ModelError("it is not a checkpoint; remove it, or start from it with -i")
            layout = _stream_layout(snapshot) if resumes else None
            options = with_schema(given, snapshot.settings, listener, layout)
            config = replace(settle(options, snapshot.settings), stream_layout=layout)
            model = Model.restore(snapshot, config, fixed=_needs_only_weights(config, snapshot))
        for notice in snapshot.notices:
            listener.warn(notice)
        if (
            config.pegasos
            and snapshot.predict_only
            and model.learner.learns
            and model.config.learning_rate >= 1
        ):
            listener.warn(
                "Pegasos's first step erases the weights of -i; give -l below 1 to keep them"
            )
        start = Start(model, snapshot.run if resumes else None)
        trained_loss = _trained_loss(snapshot, config) if config.testonly else None
    for warning in idle_options(start.model.config, trained_loss):
        listener.warn(warning)
    if start.model.config.export_vw:
        from vwlite.formats.vw.writer import check_export  # loaded only by the runs that use it

        for warning in check_export(start.model.config):
            listener.warn(warning)
    return start


def make_trainee(model: Model, listener: Listener) -> Trainee:
    if model.config.solves_in_rounds:
        from vwlite.training.descent import DescentTrainee  # loaded only by the runs that use it

        return DescentTrainee(model, listener)
    return Trainee(model, listener)


def _stream_layout(checkpoint: Snapshot) -> dict[str, Any] | None:
    run: Any = checkpoint.run
    try:
        return dict(run["position"]["layout"])
    except (LookupError, TypeError, ValueError):  # it is not of a table from a stream
        return None


def _trained_loss(snapshot: Snapshot, config: Config) -> str | None:
    """Return the loss that made a model's weights, if the model says or shows it."""
    if loss := snapshot.settings.get("loss_function"):
        return str(loss)
    # VW's files leave it out, but only the losses that have a link widen the range so far.
    is_wide = snapshot.label_range[0] <= -WIDE_RANGE
    return LOSS_OF_LINK.get(config.link, "logistic") if is_wide else None


def _needs_only_weights(config: Config, snapshot: Snapshot) -> bool:
    shown = (
        config.final_regressor or config.readable_model or config.invert_hash or config.export_vw
    )
    shows_state = config.audit or (shown and not config.predict_only_model)
    return config.testonly and (snapshot.predict_only or not shows_state)
