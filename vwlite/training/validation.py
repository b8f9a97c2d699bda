"""--validation: a file of its own that is scored after each pass, in place of a holdout set."""

from contextlib import closing

from vwlite.callbacks import Callbacks, plural
from vwlite.core.batch import BAD
from vwlite.core.errors import DataError
from vwlite.loader.bad_lines import BadLine, BadLinePolicy
from vwlite.loader.data_loader import DataLoader
from vwlite.loader.label_preprocessor import LabelPreprocessor
from vwlite.model.model import Model
from vwlite.options.config import Config
from vwlite.readers.formats import common_format, paths_of
from vwlite.readers.opening import open_reader
from vwlite.readers.replay import Replays
from vwlite.training.rows import Step, train_rows


class Validation:
    def __init__(self, config: Config, last_class: int, callbacks: Callbacks) -> None:
        """Read the file through once, so that a fault in it is found before any training."""
        config = validation_config(config)
        check_tables(config, callbacks)
        preprocessor = LabelPreprocessor(config, last_class, holds_out_all=True)
        # It ignores a request to stop, since only a complete score is of use.
        self._loader = loader = DataLoader(config, open_reader(config), preprocessor, Callbacks())
        bad_lines = BadLinePolicy.warning(config.skip_bad_lines, loader.locate, callbacks)
        with closing(loader.read_pass()) as chunks:
            for batch, row, stop, *_ in chunks:
                callbacks.check_for_stop()
                while (row := batch.find(BAD, row, stop)) < stop:
                    bad_lines.handle(batch, row)
                    row += 1
        self._overflows: list[BadLine] = []  # which only scoring finds
        self._bad_lines = BadLinePolicy(True, report=self._overflows.append, max_shown=1)
        labelled = preprocessor.counts.labelled
        self.warnings = check_counts(config, labelled, bad_lines.skipped, callbacks)

    def score(self, step: Step, model: Model) -> None:
        with closing(self._loader.read_pass([model])) as chunks:
            for chunk in chunks:
                train_rows(step, chunk, self._bad_lines)

    def raise_bad_line(self) -> None:
        """Raise the first line that `score` passed over, now that a checkpoint can be written."""
        if self._overflows and not self._loader.config.skip_bad_lines:
            raise DataError(self._loader.locate(self._overflows[0]))


def validation_config(config: Config) -> Config:
    """Return the options for reading the validation file in place of the training data."""
    return config.replace(
        data=(config.validation,),
        compressed=False,
        cache=False,
        cache_file=None,
        examples=None,
        stream_layout=None,
        passes=config.passes + 1,
    )


def check_tables(config: Config, callbacks: Callbacks) -> None:
    """Give the warnings that the validation file would get under -t, if it is a table."""
    if config.columns and common_format(config, paths_of(config)).is_table:
        from vwlite.readers.tables.file_checks import check_files  # lines need not wait for it

        check_files(config.replace(testonly=True), callbacks, Replays(), keeps_all=False)


def check_counts(config: Config, labelled: int, skipped: int, callbacks: Callbacks) -> list[str]:
    """Refuse a file that has no label. Return the warnings given, which the report repeats."""
    if not labelled:
        raise DataError(f"the validation file {config.validation} has no labelled example")
    if not skipped:
        return []
    warning = f"skipped {plural(skipped, 'bad line')} of the validation file in all"
    callbacks.warn(warning)
    return [warning]
