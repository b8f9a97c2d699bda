"""A whole job on one machine: from the options given to the files written."""

from collections.abc import Mapping
from typing import Any

from vwlite.callbacks import Listener
from vwlite.readers.patterns import expand_patterns
from vwlite.readers.registry import open_reader, schema_options
from vwlite.readers.tables.replay import forget_looks
from vwlite.training.results import Outcome, write_results
from vwlite.training.run import Run
from vwlite.training.start import make_trainee, start_model
from vwlite.training.trainer import Student, Trainee


def run_job(given: Mapping[str, Any], listener: Listener) -> Outcome:
    forget_looks()
    student, trainees, resumed = _enrol(expand_patterns(given), listener)
    run = Run(student, open_reader(student.config, listener), listener, resumed)
    inspection = None
    if student.config.wants_names:
        from vwlite.inspection.inspection import Inspection  # loaded only by the runs that use it

        inspection = Inspection(trainees, listener, resumed)
        run.watchers.append(inspection.add)
    summary = run.execute()
    outcome = Outcome(student.leader, summary, student.table())
    if inspection:
        outcome = inspection.complete(outcome)
    with run.checkpointing_on_failure():
        write_results(outcome)
    run.discard_checkpoint()
    return outcome


def _enrol(
    given: Mapping[str, Any], listener: Listener
) -> tuple[Student, list[Trainee], dict[str, Any] | None]:
    model, resumed = start_model(given, listener)
    if not model.config.sweeps:
        trainee = make_trainee(model, listener)
        return trainee, [trainee], resumed
    from vwlite.training.sweep import Sweep  # loaded only by the runs that use it

    sweep = Sweep({**given, **schema_options(model.config)}, model.config, listener)
    return sweep, [each.trainee for each in sweep.ranking], None
