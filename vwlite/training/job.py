"""A whole job on one machine: from the options given to the files written."""

from contextlib import closing

from vwlite.callbacks import Callbacks, Interrupted
from vwlite.options.config import CHOICES, Options
from vwlite.options.resolve import check_given
from vwlite.readers.opening import open_reader, schema_options
from vwlite.readers.patterns import expand_patterns
from vwlite.readers.replay import Replays
from vwlite.training.results import Outcome, write_results
from vwlite.training.run import Run
from vwlite.training.start import build_trainer, start_model
from vwlite.training.trainer import Trainable


def run_job(given: Options, callbacks: Callbacks) -> Outcome:
    """Train or predict as the options say, and write every file that they name."""
    with closing(Replays()) as replays:
        try:
            return _run_job(expand_patterns(given), callbacks, replays)
        except Interrupted as stop:
            if replays.holds_input:
                stop.add_note("Nothing had been learned from the pipe. Give all of it again.")
            raise


def _makes_choices(given: Options) -> bool:
    """Return whether some options depend on all the input, as the label words of lines do."""
    config = check_given(given)
    has_words = config.has_word_labels or bool(config.positive and not config.label)
    is_new = not (config.initial_regressor or config.testonly)
    return is_new and (any(map(config.is_set, CHOICES)) or has_words)


def _run_job(given: Options, callbacks: Callbacks, replays: Replays) -> Outcome:
    measured = None
    if _makes_choices(given):
        from vwlite.training.auto.job import make_choices  # it brings numpy

        given, measured = make_choices(given, callbacks, replays)
    model, resumed = start_model(given, callbacks, replays)
    config, sweep, inspection = model.config, None, None
    trainable: Trainable
    if config.sweeps:
        from vwlite.training.sweep import Sweep  # loaded only by the runs that use it

        trainable = sweep = Sweep({**given, **schema_options(config)}, config, callbacks)
    else:
        trainable = build_trainer(model, callbacks)
    del model  # or its table would stay beside that of the best pass
    explains = config.wants_names or (config.report is not None and not config.task.copies_lines)
    if explains:
        from vwlite.inspection.inspection import Inspection, start_audit  # likewise
        from vwlite.training import explaining

        if explaining.watches_run(config):
            models = sweep.all_models if sweep else trainable.models
            inspection = Inspection(config, models, callbacks)
            del models
    reader = open_reader(config.replace(needs_names=bool(inspection)), callbacks, replays)
    run = Run(trainable, reader, callbacks, resumed)
    if inspection:
        trainable.leader.audit = start_audit(trainable.leader.model)
        run.loader.watchers.append(inspection.add)

    summary = run.execute()
    outcome = Outcome(trainable.leader, summary, sweep.table() if sweep else None)
    if measured and not config.holds_out:
        outcome.measure_by(measured)
    if inspection:
        if run.loader.lacks_earlier_rows and inspection.counts_rows:
            callbacks.warn("names and counts cover only the stream after the checkpoint")
        outcome.findings = inspection.findings(outcome.trainer.model)
    with run.checkpointing_on_failure():
        if explains and not inspection:
            outcome.findings = explaining.for_report(outcome.trainer.model, config, callbacks)
        write_results(outcome)
    run.discard_checkpoint()
    return outcome
