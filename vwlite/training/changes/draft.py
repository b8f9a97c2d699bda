"""A model of -i while it is being changed, with what the run will say of that."""

from functools import cached_property

from vwlite.core.errors import UsageError
from vwlite.model.snapshot import Snapshot
from vwlite.options.config import Config, Options
from vwlite.options.resolve import given_config, resolve_config


class Draft:
    """Each change goes into `snapshot`, and takes the options that asked for it out of `given`."""

    def __init__(self, given: Options, snapshot: Snapshot) -> None:
        self.given, self.snapshot = dict(given), snapshot
        self.asked = given_config(given)  # as they were at first
        self.notices: list[str] = []
        self.warnings: list[str] = []

    @cached_property
    def stored(self) -> Config:
        return resolve_config({}, self.snapshot.settings)

    @property
    def untagged(self) -> Config:
        """Return the stored options less --tag, which may name a column that is now in use."""
        return self.stored.replace(tag="")

    def store(self, settings: Options) -> None:
        self.adopt(self.snapshot._replace(settings={**self.snapshot.settings, **settings}))

    def adopt(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        vars(self).pop("stored", None)

    def note(self, flag: str, change: str, needs_training: bool = True) -> None:
        """Record a change that `flag` asks for, or refuse it if this run cannot make it."""
        asked = self.asked
        if asked.sweeps or (asked.testonly and needs_training):
            when = "a run of its own, and not a sweep" if asked.sweeps else "a run that trains"
            raise UsageError(f"{flag} disagrees with the model; it can change in {when}")
        self.notices.append(f"changed the model: {change}")
