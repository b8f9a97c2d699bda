"""From the options that differ from a model's own to the model that they ask for."""

from collections.abc import Iterator
from contextlib import contextmanager

from vwlite.callbacks import Callbacks, printable
from vwlite.core.errors import UsageError
from vwlite.core.typing import Any
from vwlite.model.snapshot import Snapshot
from vwlite.options.columns import (
    FEATURE_ROLES,
    ROLES,
    Column,
    Schema,
    action_schema,
    joined_names,
    schema_of,
)
from vwlite.options.config import Config, Options
from vwlite.options.labels import collect_words
from vwlite.options.resolve import resolve_config
from vwlite.readers.formats import common_format, paths_of
from vwlite.readers.replay import Replays
from vwlite.readers.streams import check_readable, is_rereadable
from vwlite.readers.tables.reader import preview_first_table
from vwlite.readers.tables.table import Table
from vwlite.registry.tasks import GROWING_OPTIONS
from vwlite.training.changes.classes import add_classes, check_words, forgive_old_bits
from vwlite.training.changes.columns import (
    changed_action_schema,
    changed_schema,
    retire_features,
    views_not_dropped,
    warnings_about_drops,
)
from vwlite.training.changes.crosses import add_crosses
from vwlite.training.changes.draft import Draft
from vwlite.training.changes.new_features import (
    TEXT_OPTIONS,
    add_text_features,
    curves,
    in_need_of_curves,
    warnings_about_ignored,
    warnings_about_size,
    with_views,
)
from vwlite.training.changes.spellings import new_conventions, new_value_columns

_CHANGEABLE = (
    *(*ROLES, *TEXT_OPTIONS, "view", "cross"),
    *(*GROWING_OPTIONS, "named_labels", "label_words", "bit_precision"),
)


class ModelChange(Draft):
    """To ask for what the model already has is no change, so the same command can run every day."""

    def __init__(
        self,
        given: Options,
        snapshot: Snapshot,
        replays: Replays | None,
        reads_input: bool,
        stream_layout: dict[str, Any] | None,
    ) -> None:
        super().__init__(given, snapshot)
        self._replays = replays or Replays()
        self._reads_input, self._layout = reads_input, stream_layout
        self._new_columns: list[Column] = []
        self._to_curve: list[Column] = []
        # Without -i, the run resumes, and its curves were chosen before it began.
        self._piecewise = self.asked.piecewise if self.asked.initial_regressor else ()
        forgive_old_bits(self)
        check_words(self, "label_words")
        if not self.stored.task.is_multiline:  # or else actions go by features, and not by place
            check_words(self, "action_words")
        if snapshot.settings.get("columns"):
            self._change_columns()
            add_text_features(self, self._new_columns)
        elif self._piecewise:
            raise UsageError("with -i, --piecewise is only for a column that a table's model gains")
        add_crosses(self)
        add_classes(self)
        self.warnings += warnings_about_ignored(self.stored, self._new_columns)

    def _change_columns(self) -> None:
        stored, old = self.stored, schema_of(self.untagged)
        given = {role: getattr(self.asked, role) for role in ROLES if role in self.given}
        roles: Options = {
            role: each for role, each in given.items() if each != getattr(stored, role)
        }
        if not roles:
            self._plan_curves(None)
            return
        roles = {**roles, "drop": given.get("drop", ())}  # which overrides the others every day
        for role in given.keys() - {"tag"}:
            del self.given[role]
        with self._first_table() as table:
            if stored.action_columns:
                roles = self._change_action_columns(roles, table)
            new = changed_schema(old, roles, table, adds_others=not self.asked.testonly)
            if not table:  # which would have refused a misspelt name
                self.warnings += warnings_about_drops(old, new, self.asked.testonly)
            self._new_columns = self._note_columns(old, new)
            if new != list(old):
                self.store(_role_options(new))
            self._store_spellings(old, table)
            self._plan_curves(table)

    def _store_spellings(self, old: Schema, table: Table | None) -> None:
        stored, added = self.untagged, self._new_columns
        if added and table:
            self.store(new_conventions(stored, table))
        if names := new_value_columns(stored, old, added, table):
            self.store({"value_columns": (*stored.value_columns, *names)})

    def _plan_curves(self, table: Table | None) -> None:
        stored, added = self.untagged, self._new_columns
        if set(views_not_dropped(schema_of(stored), self.asked)) <= set(stored.view):
            self.given.pop("view", None)
        self._to_curve = in_need_of_curves(stored, self._piecewise, added)
        bare = [each for each in added if each not in self._to_curve]
        self.warnings += warnings_about_size(stored, bare, table)

    def _change_action_columns(self, roles: Options, log: Table | None) -> Options:
        """Apply the roles that name columns of a bandit's actions, and return the log's."""
        stored = self.stored.replace(action_table=self.asked.action_table)
        roles, new = changed_action_schema(stored, roles, log)
        self._note_columns(action_schema(stored), new)
        self.store({"action_columns": tuple(map(str, new))})
        return roles

    def _note_columns(self, old: Schema, new: list[Column]) -> list[Column]:
        """Say what differs, and retire what is made of a dropped column. Return the added ones."""
        retired = [
            was for was, now in zip(old, new, strict=False) if was.role != now.role == "drop"
        ]
        for column in retired:
            self.note(f"--drop {column.name}", f"retired the column {column.name}", False)
        known = set(old)
        added = [each for each in new if each.role != "drop" and each not in known]
        for role, name, _ in added:
            self.note(f"--{role} {name}", f"added the {role} column {name}")
        if retired:
            retire_features(self, retired)
        if self.asked.testonly and any(each.role in FEATURE_ROLES for each in retired):
            self.warnings.append(
                "a column holds a part of the intercept, so without it all the predictions may be "
                "too high or too low; to correct that, --drop it in a run that trains"
            )
        return added

    @contextmanager
    def _first_table(self) -> Iterator[Table | None]:
        """Yield the input's first table, if the run has one that can be looked at."""
        given = {name: value for name, value in self.given.items() if name not in _CHANGEABLE}
        config = resolve_config(given, self.snapshot.settings).replace(stream_layout=self._layout)
        paths = paths_of(config)
        is_cache_only = config.cache_file and not config.data
        if not self._reads_input or is_cache_only or not common_format(config, paths).is_table:
            yield None
            return
        check_readable(*paths)
        dataset = list(filter(is_rereadable, paths))
        with preview_first_table(config, paths, self._replays, dataset) as table:
            yield table if table.width else None

    def complete(self, config: Config, callbacks: Callbacks) -> Config:
        """Add what must be read from all the input, and say what has changed."""
        learns_lines = self._reads_input and not (config.columns or config.testonly)
        if config.has_spare_classes and learns_lines:
            from vwlite.training.auto.labels import Labels  # a table finds its own

            found = Labels.read(config, self._replays).words
            words = collect_words(config.label_words, [found], config.classes)
            config = config.replace(label_words=words)
        added = tuple(each.name for each in self._new_columns if each.role in FEATURE_ROLES)
        config = config.replace(added_columns=added)
        if self._to_curve:
            config = config.replace(view=with_views(config, self._new_views(config, callbacks)))
        for notice in self.notices:
            callbacks.notice(printable(notice))
        for warning in self.warnings:
            callbacks.warn(printable(warning))
        return config

    def _new_views(self, config: Config, callbacks: Callbacks) -> list[str]:
        if not self._reads_input or (config.cache_file and not config.data):
            raise UsageError(
                f"the curve of {self._to_curve[0].name} is chosen from data, so add that column "
                "in a run that learns from a file"
            )
        for column in self._to_curve:
            self.note("--view", f"gave {column.name} a new curve, from the rows of this run")
        return curves(config, self._to_curve, callbacks, self._replays)


def _role_options(schema: list[Column]) -> dict[str, Any]:
    """Return the schema, and the role options that would give it."""
    named = {
        role: [each.name for each in schema if each.role == role and each.name] for role in ROLES
    }
    lists = {
        role: (joined_names(named[role]),) if named[role] else ()
        for role in ("drop", *FEATURE_ROLES)
    }
    return {"columns": tuple(map(str, schema)), "weight": "".join(named["weight"]), **lists}
