"""From the options given to the model that a run starts with."""

import os

from vwlite.callbacks import Callbacks
from vwlite.core.errors import ModelError
from vwlite.core.typing import Any
from vwlite.formats.model_files import open_snapshot
from vwlite.model.label_range import trained_loss
from vwlite.model.model import Model
from vwlite.model.snapshot import Snapshot
from vwlite.options.columns import ROLES
from vwlite.options.config import MODEL_OUTPUTS, Config, Options
from vwlite.options.conflicts import check_conflicts
from vwlite.options.idle import idle_options
from vwlite.options.resolve import check_given, resolve_config
from vwlite.readers.opening import with_schema
from vwlite.readers.replay import Replays
from vwlite.registry.tasks import GROWING_OPTIONS
from vwlite.training.differences import report_differences
from vwlite.training.trainer import Trainer

# These may change a model of -i.
CHANGEABLE = (*ROLES, "cross", "piecewise", *GROWING_OPTIONS, "label_words", "action_words")


def start_model(
    given: Options, callbacks: Callbacks, replays: Replays | None = None, reads_input: bool = True
) -> tuple[Model, dict[str, Any] | None]:
    """Return a blank model, that of -i, or under --resume the checkpoint's and where it stood."""
    asked = check_given(given)
    checkpoint = f"{asked.final_regressor}.checkpoint"
    asks_to_resume = asked.resume and asked.final_regressor and not asked.testonly
    resumes = asks_to_resume and os.path.exists(checkpoint)
    path = checkpoint if resumes else asked.initial_regressor
    if path is None:
        options = with_schema(given, None, callbacks, None, replays, reads_input)
        model = Model.blank(resolve_config(options))
        warn_about_options(model.config, callbacks)
        return model, None
    with open_snapshot(path) as snapshot:
        if resumes and snapshot.run is None:
            raise ModelError("it is not a checkpoint; remove it, or start from it with -i")
        run = snapshot.run if resumes else None
        layout = _stream_layout(run or {})
        change = None
        if asked.given.intersection(CHANGEABLE):
            from vwlite.training.changes import ModelChange  # most runs need not import it

            change = ModelChange(given, snapshot, replays, reads_input, layout)
            given, snapshot = change.given, change.snapshot
        options = with_schema(given, snapshot.settings, callbacks, layout, replays, reads_input)
        config = resolve_config(options, snapshot.settings).replace(stream_layout=layout)
        config = change.complete(config, callbacks) if change else config
        model = Model.restore(snapshot, config, fixed=_needs_only_weights(config, snapshot))
    for warning in snapshot.notices:
        callbacks.warn(warning)
    report_differences(snapshot, config, callbacks)
    if snapshot.predict_only and config.explorer.needs_state:
        callbacks.warn(
            f"the model has only its weights, so --{config.explorer_option} explores as if it had "
            "learned nothing"
        )
    loss = trained_loss(snapshot, config.link) if config.testonly else None
    warn_about_options(model.config, callbacks, loss)
    return model, run


def warn_about_options(config: Config, callbacks: Callbacks, loss: str | None = None) -> None:
    for warning in idle_options(config, loss):
        callbacks.warn(warning)
    if config.export_vw:
        from vwlite.formats.vw.writer import check_export  # loaded only by the runs that use it

        for warning in check_export(config):
            callbacks.warn(warning)


def start_model_for_rows(given: Options, callbacks: Callbacks, front_end: str) -> Model:
    check_given(given, front_end)
    model, _ = start_model(given, callbacks, reads_input=False)
    check_conflicts(model.config, front_end)
    return model


def build_trainer(model: Model, callbacks: Callbacks) -> Trainer:
    if model.config.solves_in_rounds:
        from vwlite.training.descent import DescentTrainer  # loaded only by the runs that use it

        return DescentTrainer(model, callbacks)
    return Trainer(model, callbacks)


def _stream_layout(run: dict[str, Any]) -> dict[str, Any] | None:
    try:
        return dict(run["position"]["layout"])
    except (LookupError, TypeError, ValueError):  # it is not of a table from a stream
        return None


def _needs_only_weights(config: Config, snapshot: Snapshot) -> bool:
    shows_state = config.audit or (config.paths(MODEL_OUTPUTS) and not config.predict_only_model)
    needs_state = shows_state or config.explorer.needs_state
    return config.testonly and (snapshot.predict_only or not needs_state)
