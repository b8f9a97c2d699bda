"""--validation: a file of its own, scored after each pass in the place of a holdout set."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

from vwlite.callbacks import Listener
from vwlite.core.batch import Batch
from vwlite.core.errors import DataError
from vwlite.core.faults import locate_fault
from vwlite.loader.data_loader import Feed, Parcel, Prepare
from vwlite.loader.label_preprocessor import Gate
from vwlite.options.config import Config
from vwlite.readers.registry import open_reader
from vwlite.training.input_warnings import InputCounts


class Validation:
    def __init__(self, config: Config, last_class: int, listener: Listener) -> None:
        """Reads the file through once, so that a fault in it is found before any training."""
        assert config.validation is not None
        self._config = config = replace(
            config,
            data=(config.validation,),
            compressed=False,
            cache=False,
            cache_file=None,
            examples=None,
            stream_layout=None,
            passes=config.passes + 1,
        )
        counts = InputCounts()
        gate = Gate(config, last_class)
        gate.holds_out_all = True
        # It does not hear a request to stop: a pass's score is only whole once it is finished.
        self._feed = Feed(config, open_reader(config), gate, Listener())
        for batch, _, row, stop in self.read(lambda _: None):
            listener.check_for_stop()
            while (row := batch.next_event(row, stop)) < stop:
                if fault := batch.describe(row)["fault"]:
                    self.on_fault(batch, row, fault)
                    counts.skip(batch, row, fault, self._feed.names, listener)
                row += 1
        if not gate.labelled:
            raise DataError(f"the validation file {config.validation} has no labelled example")

    def read(self, prepare: Prepare) -> Iterator[Parcel]:
        with closing(self._feed.read_pass(prepare)) as parcels:
            yield from parcels

    def on_fault(self, batch: Batch, row: int, fault: int) -> None:
        if not self._config.skip_bad_lines:
            raise DataError(locate_fault(batch, row, fault, self._feed.names))
