"""The outcome of a job, and the files that are written from it."""

from contextlib import ExitStack
from functools import cached_property

from vwlite.core.files import AtomicOutput
from vwlite.core.typing import TYPE_CHECKING, Any
from vwlite.formats.model_files import write_snapshot
from vwlite.metrics.run_stats import RunStats
from vwlite.metrics.summary import Summary, metrics_record, summarise
from vwlite.options.config import MODEL_OUTPUTS
from vwlite.training.trainer import Trainer

if TYPE_CHECKING:
    from vwlite.inspection.findings import Findings

Ranking = tuple[list[str], list[list[str]]]  # of a sweep: column titles, and rows


class Outcome:
    def __init__(self, trainer: Trainer, summary: Summary, ranking: Ranking | None = None) -> None:
        self.trainer = trainer  # with the model to keep
        self.stats = trainer.stats  # those to report
        self.summary = summary
        self.ranking = ranking

    @cached_property
    def findings(self) -> "Findings":
        """There are none, until a job that has inspected its model sets them."""
        from vwlite.inspection.findings import Findings  # most runs need not import it

        return Findings()

    def measure_by(self, stats: RunStats) -> None:
        """Report the held-out figures of another model, in place of those on learned rows."""
        self.stats, held_out = stats, summarise(self.trainer.model, stats)
        fields = ["average_loss", "held_out", "loss_lines", "metrics", "classes"]
        fields += ["in_sample", "has_importances", "has_class_weights"]
        # VW's best constant is that of the learned rows. The metrics have one for those held out.
        lines = [line for line in held_out.loss_lines if not line.startswith("best constant")]
        held_out = held_out._replace(loss_lines=lines)
        self.summary = self.summary._replace(**{name: getattr(held_out, name) for name in fields})

    def record(self) -> dict[str, Any]:
        """Return the content of --metrics_file."""
        asked = filter(self.trainer.config.is_set, ("top_columns", "top_features"))
        record = metrics_record(self.trainer.model, self.stats, self.summary)
        return record | {name: self.findings.records(name) for name in asked}


def write_results(outcome: Outcome, saves_model: bool = True) -> None:
    """Write the metrics and then the model, which changes only if all else succeeded."""
    trainer = outcome.trainer
    config = trainer.config
    if config.metrics_file is not None:
        import json  # most runs need not import it

        with AtomicOutput(config.metrics_file) as output:
            output.write(json.dumps(outcome.record(), indent=2).encode() + b"\n")
    if config.report is not None:
        from vwlite.report.page import report_page  # needs the `report` extra

        with AtomicOutput(config.report) as output:
            run = trainer.model, outcome.stats, outcome.summary
            output.write(report_page(*run, outcome.ranking, outcome.findings).encode())
    paths = config.paths(MODEL_OUTPUTS)
    if not saves_model:
        del paths["final_regressor"]
    _write_models(outcome, paths)


def _write_models(outcome: Outcome, paths: dict[str, str]) -> None:
    """Write all the model files before renaming any, and rename -f last."""
    trainer = outcome.trainer
    if not paths:
        return
    snapshot = trainer.snapshot(trainer.config.predict_only_model)
    with ExitStack() as files:
        for name, path in paths.items():
            output = files.enter_context(AtomicOutput(path))
            if name == "final_regressor":
                write_snapshot(snapshot, output)
            elif name == "export_vw":
                from vwlite.formats.vw.writer import write_vw  # most runs need not import it

                write_vw(trainer.model, output)
            elif name == "weights_table":
                from vwlite.formats.tables.writer import write_table  # likewise

                weights = outcome.findings.weights
                assert weights is not None  # that option has them collected
                write_table(output, weights.headings, weights.rows(trainer.model.fixed()))
            else:
                from vwlite.inspection.readable import write_readable  # likewise

                shown = outcome.findings.names if name == "invert_hash" else None
                write_readable(trainer.model, trainer.passes_done, output, shown)
            output.flush(to_disk=True)
