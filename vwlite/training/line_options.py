"""Which options suit a model that is handed lines as they come, and not a file."""

from collections.abc import Iterable, Mapping
from typing import Any

from vwlite.callbacks import Listener
from vwlite.core.errors import UsageError
from vwlite.model.model import Model
from vwlite.options.config import CLUSTER, INPUT, OPTIONS, PASSES, TABLES, TUNING, Config
from vwlite.options.option import Section
from vwlite.training.start import start_model


def options_under(*sections: Section) -> list[str]:
    titles = {section.title for section in sections}
    return [name for name, option in OPTIONS.items() if option.section in titles]


_HARMLESS = ("threads", "vw_text", "skip_bad_lines", "allow_save_paths", "holdout_off")
NEED_FILES = (
    *(name for name in options_under(INPUT, PASSES, TUNING) if name not in _HARMLESS),
    *("save_per_pass", "checkpoint_every", "resume", "audit", "invert_hash", "top_features"),
)
NEVER_FOR_LINES = ("csv", "parquet", "libsvm", "active", *options_under(TABLES, CLUSTER))


def refuse_options(given: Mapping[str, Any], names: Iterable[str], front_end: str) -> None:
    for name in names:
        option = OPTIONS[name]
        if name in given and option.parse(given[name]) != option.default:
            flag = f"--no_{name}" if given[name] is False else option.flag
            raise UsageError(f"{flag} does not work with {front_end}")


def check_takes_lines(config: Config, front_end: str) -> None:
    """For what a model brings with it, as well as what was given."""
    if config.columns and not config.vw_text:
        raise UsageError(
            f"{front_end} takes VW text, but the model is a table's; to give it rows "
            "as VW text, spelt as docs/tables.md says, add --vw_text"
        )
    if config.solves_in_rounds:
        raise UsageError(
            f"--coord_descent does not learn a line at a time; {front_end} takes its model with -t"
        )


def start_model_for_lines(given: Mapping[str, Any], listener: Listener, front_end: str) -> Model:
    refuse_options(given, (*NEVER_FOR_LINES, *NEED_FILES), front_end)
    model = start_model(given, listener).model
    check_takes_lines(model.config, front_end)
    return model
