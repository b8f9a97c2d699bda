"""From the options that differ from a model's own to the model that they ask for."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from vwlite.callbacks import Callbacks, printable
from vwlite.core.errors import UsageError
from vwlite.core.typing import Any
from vwlite.features.plan import FeaturePlan
from vwlite.model.snapshot import Snapshot
from vwlite.options.columns import (
    FEATURE_ROLES,
    ROLES,
    Column,
    Schema,
    action_schema,
    feature_schema,
    joined_names,
    schema_of,
)
from vwlite.options.config import Config, Options
from vwlite.options.labels import collect_words
from vwlite.options.resolve import given_config, resolve_config
from vwlite.readers.formats import common_format, paths_of
from vwlite.readers.replay import Replays
from vwlite.readers.streams import check_readable, is_rereadable
from vwlite.readers.tables.reader import preview_first_table
from vwlite.readers.tables.table import Table
from vwlite.registry.tasks import GROWING_OPTIONS
from vwlite.training.changes.classes import check_words, with_more_classes
from vwlite.training.changes.columns import (
    changed_action_schema,
    changed_schema,
    crosses_not_dropped,
    views_not_dropped,
    warnings_about_drops,
    without_columns,
)
from vwlite.training.changes.new_features import (
    TEXT_OPTIONS,
    curves,
    in_need_of_curves,
    text_option,
    warnings_about_ignored,
    warnings_about_size,
    with_views,
)
from vwlite.training.changes.spellings import new_conventions, new_value_columns

_CHANGEABLE = (
    *(*ROLES, *TEXT_OPTIONS, "view", "cross"),
    *(*GROWING_OPTIONS, "named_labels", "label_words", "bit_precision"),
)


class ModelChange:
    """Its `snapshot` has the changes, and its `given` lacks the options that asked for them.

    To ask for what the model already has is no change, so the same command can run every day.
    """

    def __init__(
        self,
        given: Options,
        snapshot: Snapshot,
        replays: Replays | None,
        reads_input: bool,
        stream_layout: dict[str, Any] | None,
    ) -> None:
        self.given, self.snapshot = dict(given), snapshot
        self._asked = given_config(given)
        self._replays, self._reads_input, self._layout = (
            replays or Replays(),
            reads_input,
            stream_layout,
        )
        self._notices: list[str] = []
        self._warnings: list[str] = []
        self._new_columns: list[Column] = []
        self._to_curve: list[Column] = []
        # Without -i, the run resumes, and its curves were chosen before it began.
        self._piecewise = self._asked.piecewise if self._asked.initial_regressor else ()
        self._forgive_old_bits()
        self._check_words("label_words")
        if not self._stored.task.is_multiline:  # or else actions go by features, and not by place
            self._check_words("action_words")
        if snapshot.settings.get("columns"):
            self._change_columns()
            self._add_text_features()
        elif self._piecewise:
            raise UsageError("with -i, --piecewise is only for a column that a table's model gains")
        self._add_crosses()
        self._add_classes()
        self._warnings += map(printable, warnings_about_ignored(self._stored, self._new_columns))

    @cached_property
    def _stored(self) -> Config:
        return resolve_config({}, self.snapshot.settings)

    @property
    def _untagged(self) -> Config:
        """Return the stored options less --tag, which may name a column that is now in use."""
        return self._stored.replace(tag="")

    def _store(self, settings: Options) -> None:
        self._adopt(self.snapshot._replace(settings={**self.snapshot.settings, **settings}))

    def _adopt(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        vars(self).pop("_stored", None)

    def _note(self, flag: str, notice: str, needs_training: bool = True) -> None:
        asked = self._asked
        if asked.sweeps or (asked.testonly and needs_training):
            when = "a run of its own, and not a sweep" if asked.sweeps else "a run that trains"
            raise UsageError(f"{flag} disagrees with the model; it can change in {when}")
        self._notices.append(printable(f"changed the model: {notice}"))

    def _change_columns(self) -> None:
        stored, old = self._stored, schema_of(self._untagged)
        given = {role: getattr(self._asked, role) for role in ROLES if role in self.given}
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
            new = changed_schema(old, roles, table, adds_others=not self._asked.testonly)
            if not table:  # which would have refused a misspelt name
                self._warnings += warnings_about_drops(old, new, self._asked.testonly)
            self._new_columns = self._note_columns(old, new)
            if new != list(old):
                self._store(_role_options(new))
            self._store_spellings(old, table)
            self._plan_curves(table)

    def _store_spellings(self, old: Schema, table: Table | None) -> None:
        stored, added = self._untagged, self._new_columns
        if added and table:
            self._store(new_conventions(stored, added, table))
        if names := new_value_columns(stored, old, added, table):
            self._store({"value_columns": (*stored.value_columns, *names)})

    def _plan_curves(self, table: Table | None) -> None:
        stored, added = self._untagged, self._new_columns
        if set(views_not_dropped(schema_of(stored), self._asked)) <= set(stored.view):
            self.given.pop("view", None)
        self._to_curve = in_need_of_curves(stored, self._piecewise, added)
        bare = [each for each in added if each not in self._to_curve]
        self._warnings += map(printable, warnings_about_size(stored, bare, table))

    def _change_action_columns(self, roles: Options, log: Table | None) -> Options:
        """Apply the roles that name columns of a bandit's actions, and return the log's."""
        stored = self._stored.replace(action_table=self._asked.action_table)
        roles, new = changed_action_schema(stored, roles, log)
        self._note_columns(action_schema(stored), new)
        self._store({"action_columns": tuple(map(str, new))})
        return roles

    def _note_columns(self, old: Schema, new: list[Column]) -> list[Column]:
        """Say what differs, and retire what is made of a dropped column. Return the added ones."""
        retired = [
            was for was, now in zip(old, new, strict=False) if was.role != now.role == "drop"
        ]
        for column in retired:
            self._note(f"--drop {column.name}", f"retired the column {column.name}", False)
        known = set(old)
        added = [each for each in new if each.role != "drop" and each not in known]
        for role, name, _ in added:
            self._note(f"--{role} {name}", f"added the {role} column {name}")
        if retired:
            self._retire_features(retired)
        if self._asked.testonly and any(each.role in FEATURE_ROLES for each in retired):
            self._warnings.append(
                "a column holds a part of the intercept, so without it all the predictions may be "
                "too high or too low; to correct that, --drop it in a run that trains"
            )
        return added

    def _retire_features(self, retired: list[Column]) -> None:
        stored = self._stored
        left, lost_crosses = without_columns(stored, retired)
        for cross in sorted(lost_crosses):
            self._note(f"--cross {cross}", f"retired the cross {cross}", False)
        for name in self.given.keys() & left.keys():
            if getattr(self._asked, name) == getattr(stored, name):
                del self.given[name]
        self._store(left)

    def _add_text_features(self) -> None:
        stored = self._untagged
        for option in () if stored.task.decides else TEXT_OPTIONS:  # which refuses them later
            asked = getattr(self._asked, option) if self.given.pop(option, None) else ()
            names = text_option(option, stored, asked, self._new_columns)
            for name in names[len(getattr(stored, option)) :]:
                self._note(f"--{option} {name}", f"added --{option} {name}")
                self._store({option: names})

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

    def _add_crosses(self) -> None:
        if self.given.pop("cross", None) is None:
            return
        stored = self._stored
        plan = FeaturePlan(stored, constant=False)
        known = {tuple(sorted(plan.crossed_names(each, stored))) for each in stored.cross}
        added = []
        for cross in crosses_not_dropped(feature_schema(stored), self._asked):
            if (names := tuple(sorted(plan.crossed_names(cross, stored)))) in known:
                continue
            known.add(names)
            if pattern := plan.pattern_crossing(names):  # whose weights would then count twice
                source = f"its interaction {os.fsdecode(pattern)!r}"
                self._notices.append(printable(f"the model has the cross {cross} from {source}"))
            else:
                added.append(cross)
                self._note(f"--cross {cross}", f"added the cross {cross}")
        self._store({"cross": (*stored.cross, *added)})

    @property
    def _asked_classes(self) -> int:
        """Return the count of classes that is asked for, or 0 unless the model could grow to it."""
        task, asked = self._stored.task, self._asked
        can_grow = task.can_add_classes and asked.task.class_option == task.class_option
        return asked.outputs if can_grow else 0

    def _forgive_old_bits(self) -> None:
        """Take a -b that the model may have had before its classes grew."""
        stored, bits = self._stored, self._asked.bit_precision
        may_be_old = self._asked_classes and 0 < stored.bit_precision - bits < stored.output_bits
        if may_be_old and self.given.pop("bit_precision", None):
            self._notices.append(f"the model has -b {stored.bit_precision}, and not {bits}")

    def _check_words(self, option: str) -> None:
        stored, asked = getattr(self._stored, option), getattr(self._asked, option)
        if asked:
            grows = self._asked_classes > self._stored.outputs
            self._warnings += check_words(option, stored, asked, grows, self.snapshot.last_class)
            later = (word for word in stored[len(asked) :] if word not in asked)  # found since
            self.given[option] = (*asked, *later)

    def _add_classes(self) -> None:
        stored, asked = self._stored, self._asked
        option = stored.task.class_option
        if self._asked_classes <= stored.outputs:
            return
        grown = stored.replace(**{option: asked.outputs})
        bits = stored.bit_precision + grown.output_bits - stored.output_bits
        more = f", and -b {bits} to keep every weight" if bits > stored.bit_precision else ""
        self._note(
            f"--{option} {asked.outputs}", f"{asked.outputs} classes for {stored.outputs}{more}"
        )
        self._adopt(with_more_classes(self.snapshot, stored, grown.replace(bit_precision=bits)))
        if asked.bit_precision == stored.bit_precision:
            self.given.pop("bit_precision", None)
        if stored.named_labels:
            if not asked.named_labels.startswith(f"{stored.named_labels},"):
                raise UsageError(f"give --named_labels {stored.named_labels}, then the new classes")
            self._store({"named_labels": asked.named_labels})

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
        for notice in self._notices:
            callbacks.notice(notice)
        for warning in self._warnings:
            callbacks.warn(warning)
        return config

    def _new_views(self, config: Config, callbacks: Callbacks) -> list[str]:
        if not self._reads_input or (config.cache_file and not config.data):
            raise UsageError(
                f"the curve of {self._to_curve[0].name} is chosen from data, so add that column "
                "in a run that learns from a file"
            )
        for column in self._to_curve:
            self._note("--view", f"gave {column.name} a new curve, from the rows of this run")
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
