"""Checking a run's output paths, and saving models while it runs."""

from vwlite.callbacks import Callbacks
from vwlite.core.errors import UsageError
from vwlite.core.extras import require_extra
from vwlite.core.files import check_outputs
from vwlite.core.paths import is_special
from vwlite.formats.model_files import save_snapshot
from vwlite.loader.cache_policy import cache_path
from vwlite.options.config import ALL_OUTPUTS, Config
from vwlite.readers.streams import STANDARD_INPUT
from vwlite.training.trainer import Trainer


def checkpoint_path(config: Config) -> str | None:
    model = config.final_regressor
    can_resume = not (config.testonly or config.sweeps or config.solves_in_rounds)
    return f"{model}.checkpoint" if can_resume and model and not is_special(model) else None


def check_run_outputs(config: Config) -> None:
    if config.report is not None:
        require_extra("report")
    for name, path in config.paths(("predictions_table", "weights_table")).items():
        from vwlite.formats.tables.writer import check_table_path  # most runs need not import it

        check_table_path(f"--{name}", path)
    named = config.paths((*ALL_OUTPUTS, "pid_file", "port_file"))
    outputs = {f"--{name}": path for name, path in named.items()}
    if (cache := cache_path(config)) is not None:
        outputs["the cache"] = cache
    if checkpoint := checkpoint_path(config):
        outputs["the checkpoint"] = checkpoint
        outputs["the checkpoint's best pass"] = f"{checkpoint}.best"
    if config.save_per_pass and config.final_regressor:
        for number in range(1, min(config.passes, 1000) + 1):
            outputs[f"--save_per_pass ({number})"] = f"{config.final_regressor}.{number}"
    check_outputs(outputs, run_inputs(config))
    if config.initial_regressor:  # which only -f and its checkpoint may replace
        for role in ("--final_regressor", "the checkpoint", "the checkpoint's best pass"):
            outputs.pop(role, None)
        check_outputs(outputs, [config.initial_regressor])


def run_inputs(config: Config) -> list[str]:
    paths = [
        *(config.data or [STANDARD_INPUT]),
        *filter(None, [config.validation, config.action_table]),
    ]
    return ["/dev/stdin" if path == STANDARD_INPUT else path for path in paths]


def save_pass(trainer: Trainer) -> None:
    """Write the model of the pass just ended, if --save_per_pass asks for it."""
    config = trainer.config
    if config.save_per_pass and config.final_regressor:
        path = f"{config.final_regressor}.{trainer.passes_done}"
        save_snapshot(trainer.snapshot(config.predict_only_model), path, config.final_regressor)


def save_on_command(trainer: Trainer, path: str, callbacks: Callbacks) -> None:
    """Carry out a line `save`, or `save_PATH`."""
    config = trainer.config
    if path and not config.allow_save_paths:
        raise UsageError("a path in the data is written to only with --allow_save_paths")
    if not (target := path or config.final_regressor):
        raise UsageError("there is no -f to save to")
    check_outputs({"a save line": target}, run_inputs(config))
    save_snapshot(trainer.snapshot(config.predict_only_model), target)
    callbacks.notice(f"saving regressor to {target}")
