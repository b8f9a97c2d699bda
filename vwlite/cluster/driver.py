"""A run on a cluster, in which every round trains each shard from one model and merges them."""

from collections import deque
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from operator import getitem
from typing import TypeVar

from distributed import Future

from vwlite.callbacks import plural
from vwlite.cluster.dataset import Dataset
from vwlite.cluster.tasks import Assignment, Bookmark, Report, hold, learn, score
from vwlite.cluster.totals import ClusterTotals
from vwlite.cluster.workers import Workers
from vwlite.metrics.summary import Summary, summarise
from vwlite.model.merging.delta import ModelDelta, close_batch, combine, in_a_tree, merged
from vwlite.model.merging.packed import Packed
from vwlite.model.model import Model
from vwlite.options.config import Config
from vwlite.readers.shards import Shard, cut_into_shards
from vwlite.training.passes import run_passes
from vwlite.training.prediction_files import PredictionFiles
from vwlite.training.trainer import Trainer
from vwlite.training.validation import check_counts, check_tables, validation_config

Item = TypeVar("Item")

SHOWN_SOURCES = 10
TASKS_AHEAD = 4  # for each slot; with more, results could pile up behind a slow shard


class ClusterRun:
    def __init__(self, trainer: Trainer, shards: list[Shard], workers: Workers) -> None:
        self._trainer = trainer
        self._config = config = trainer.config
        self._workers = workers
        self._callbacks = callbacks = trainer.callbacks
        self._last_class = trainer.model.task.last_class
        self._totals = ClusterTotals(trainer)
        self._data = Dataset(config, shards, workers, callbacks)
        self._input_warnings: list[str] = []
        self._validation = None
        if config.validation:
            config = validation_config(config)
            check_tables(config, callbacks)
            shards = cut_into_shards(config, config.data)
            self._validation = Dataset(config, shards, workers, callbacks)

    def execute(self) -> Summary:
        config, trainer, shards = self._config, self._trainer, self._data.shards
        if not config.testonly:
            close_batch(trainer.model)
        if self._validation:
            self._check_validation(self._validation)
        workers = plural(len(set(self._workers.slots())), "worker")
        self._callbacks.notice(f"cluster = {workers}, {plural(len(shards), 'shard')}")
        sources = list(config.data[:SHOWN_SOURCES])
        if len(config.data) > SHOWN_SOURCES:
            sources.append(f"and {len(config.data) - SHOWN_SOURCES} more")
        self._callbacks.on_start(config, sources)
        run_pass = self._predict_pass if config.testonly else self._learn_pass
        with closing(PredictionFiles(config)) as self._files:
            run_passes(trainer, run_pass, self._callbacks, after_pass=self._after_pass)
        summary = summarise(
            trainer.model, trainer.stats, self._data.skipped_lines, self._input_warnings
        )
        trainer.return_to_best()
        return summary

    def _send_model(self) -> Future[Packed]:
        """Send the model to the scheduler, so that a lost task never undoes earlier passes."""
        return self._workers.submit(hold, Packed.of(self._trainer.model))

    def _predict_pass(self) -> None:
        for shard, report in self._scores(self._config, self._data, self._send_model()):
            self._receive(shard, report)

    def _learn_pass(self) -> None:
        workers, model = self._workers, self._send_model()
        homes = islice(workers.homes(), len(self._data.shards))
        bookmarks = {at: workers.submit(Bookmark, near=near) for at, near in enumerate(homes)}
        start = 0
        while bookmarks:
            deltas = self._learn_round(model, bookmarks, start)
            delta = in_a_tree(deltas, lambda *pair: workers.submit(combine, *pair))
            model = workers.submit(merged, self._config, model, delta)
            start += self._config.sync_every or 0
            self._totals.finish_round()
        snapshot = workers.result(model).snapshot()
        del self._trainer.model  # so that there are never two tables
        self._trainer.model = Model.restore(snapshot, self._config, fixed=False)
        if self._config.holds_out:
            for _, report in self._held_out_scores(model):
                self._totals.add_held_out(report)

    def _learn_round(
        self, model: Future[Packed], bookmarks: dict[int, Future[Bookmark]], start: int
    ) -> Iterator[Future[ModelDelta]]:
        """Yield each shard's delta, and drop the bookmarks of finished shards."""
        workers, shards, step = self._workers, self._data.shards, self._config.sync_every

        def begin(at: int, near: str) -> tuple[int, Future[Report], Future[ModelDelta]]:
            stop = start + step if step else None
            assignment = Assignment(self._config, shards[at], self._last_class, start, stop)
            both = workers.submit(learn, assignment, model, bookmarks[at], near=near)
            return at, workers.submit(getitem, both, 0), workers.submit(getitem, both, 1)

        homes = enumerate(islice(workers.homes(), len(shards)))
        tasks = (begin(at, near) for at, near in homes if at in bookmarks)
        for at, future, delta in self._ahead(tasks):
            self._receive(shards[at], report := workers.result(future))
            if report.is_last:
                del bookmarks[at]
            yield delta

    def _held_out_scores(self, model: Future[Packed]) -> Iterator[tuple[Shard, Report]]:
        data = self._validation or self._data
        config = data.config.replace(predictions=None, raw_predictions=None)
        for shard, report in self._scores(config, data, model):
            data.check(shard, report)
            yield shard, report

    def _check_validation(self, validation: Dataset) -> None:
        """Score the validation set once, to find its faults before training."""
        labelled = 0
        for shard, report in self._held_out_scores(self._send_model()):
            validation.note(shard, report)
            labelled += report.tally["labelled"]
        skipped = validation.skipped_lines
        self._input_warnings += check_counts(self._config, labelled, skipped, self._callbacks)

    def _scores(
        self, config: Config, data: Dataset, model: Future[Packed]
    ) -> Iterator[tuple[Shard, Report]]:
        def begin(shard: Shard, near: str) -> tuple[Shard, Future[Report]]:
            holds_out_all = data is self._validation
            assignment = Assignment(config, shard, self._last_class, holds_out_all=holds_out_all)
            return shard, self._workers.submit(score, assignment, model, near=near)

        for shard, future in self._ahead(map(begin, data.shards, self._workers.homes())):
            yield shard, self._workers.result(future)

    def _ahead(self, tasks: Iterator[Item]) -> Iterator[Item]:
        begun = deque(islice(tasks, TASKS_AHEAD * len(self._workers.slots())))
        while begun:
            yield begun.popleft()
            begun.extend(islice(tasks, 1))

    def _receive(self, shard: Shard, report: Report) -> None:
        for option, text in report.predictions.items():
            self._files.unwritten[option] += text
        self._files.flush()
        self._data.check(shard, report)
        if not self._trainer.passes_done:
            self._data.note(shard, report)
        self._totals.add(report)

    def _after_pass(self) -> None:
        if self._trainer.passes_done == 1:
            self._input_warnings += self._data.check_first_pass(self._trainer)
