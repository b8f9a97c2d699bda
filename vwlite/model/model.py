"""A model: its settings, its rule with the table, and the learner that applies them."""

from array import array
from dataclasses import replace

from vwlite.core.batch import Batch
from vwlite.core.buffer import Buffer
from vwlite.core.errors import ModelError
from vwlite.core.hashing import CONSTANT_HASH
from vwlite.core.limits import require_memory
from vwlite.core.predictions import Predictions
from vwlite.core.table import all_finite
from vwlite.features.expander import Expander
from vwlite.features.plan import FeaturePlan
from vwlite.model.snapshot import Snapshot
from vwlite.options.config import Config
from vwlite.options.resolve import describe_learner
from vwlite.rules.registry import rule_class
from vwlite.rules.rule import Rule
from vwlite.tasks.scalar import ScalarLearner
from vwlite.tasks.task import Learner

WIDE_RANGE_LOSSES = ("logistic", "poisson")  # their scores are logarithms, unlike their labels
WIDE_RANGE = 50.0


class Model:
    def __init__(self, config: Config, rule: Rule) -> None:
        if not config.sparse_weights:
            require_memory(
                rule.table.dense_bytes,
                f"the weight table of -b {config.bit_precision}",
                "lower -b, or use --sparse_weights",
            )
        self.config = config
        self.rule = rule
        self.learner = _learner_class(config)(config, rule)
        self.expander = Expander(FeaturePlan(config, constant=not rule.has_bias))
        self.totals: dict[str, float] = {}

    @classmethod
    def blank(cls, config: Config) -> "Model":
        rule = _new_rule(config := with_learner_defaults(config))
        model = cls(config, rule)
        if not config.testonly:
            model._widen_for_loss()
        rule.table.expect()
        return model

    @classmethod
    def restore(cls, snapshot: Snapshot, config: Config, *, fixed: bool) -> "Model":
        """A `fixed` model has bare weights: it cannot learn, and predicts sooner and faster."""
        config = with_learner_defaults(config)
        try:
            rule = (_fixed_rule if fixed else _learning_rule)(snapshot, config)
        except ValueError as error:
            if type(error) is not ValueError:
                raise
            raise ModelError(f"the model is damaged: {error}") from None
        model = cls(config, rule)
        model.learner.least_label, model.learner.greatest_label = snapshot.label_range
        model.learner.last_class = snapshot.last_class
        model.totals = snapshot.totals
        same_loss = snapshot.settings.get("loss_function") in (None, config.loss_function)
        if not fixed and (snapshot.predict_only or not same_loss):
            model._widen_for_loss()
        return model

    def _widen_for_loss(self) -> None:
        if self.config.loss_function in WIDE_RANGE_LOSSES:
            self.learner.least_label = min(self.learner.least_label, -WIDE_RANGE)
            self.learner.greatest_label = max(self.learner.greatest_label, WIDE_RANGE)

    def fixed(self) -> "Model":
        """A copy that only predicts."""
        if self.learner.is_fixed:
            return self
        return Model.restore(self.snapshot(), replace(self.config, testonly=True), fixed=True)

    def snapshot(self) -> Snapshot:
        """A view, which holds until the model next learns."""
        table = self.rule.table
        used = table.used_slots()
        return Snapshot(
            settings=self.config.stored(),
            predict_only=self.learner.is_fixed,
            fields=self.rule.fields,
            count=len(used),
            slots=lambda: used,
            cells=lambda: map(table.read, used),
            blank=table.blank_cell,
            label_range=(self.learner.least_label, self.learner.greatest_label),
            last_class=self.learner.last_class,
            scalars=bytes(self.rule.scalars),
            open_batch=bytes(self.rule.open_batch),
            totals=self.totals,
        )

    def prepare(self, batch: Batch, start: int = 0) -> Predictions:
        """The work on some rows that need not wait for their turn. Any thread may do it."""
        return self.learner.prepare(self.expander.expand(batch, start))


def with_learner_defaults(config: Config) -> Config:
    return config.with_defaults(rule_class(config.learner).defaults(config))


def _new_rule(config: Config) -> Rule:
    return rule_class(config.learner)(config)


def _learner_class(config: Config) -> type[Learner]:
    # Imported here, so that a run loads only the code that it uses.
    if config.oaa:
        from vwlite.tasks.one_against_all import OneAgainstAll

        return OneAgainstAll
    if (config.confidence or config.active) and not config.testonly:
        from vwlite.tasks.sensitivity import ActiveLearner, ConfidentLearner

        return ActiveLearner if config.active else ConfidentLearner
    return ScalarLearner


def _rule_with_scalars(snapshot: Snapshot, config: Config) -> Rule:
    rule = _new_rule(config)
    if (snapshot.fields, len(snapshot.scalars)) != (rule.fields, len(rule.scalars)):
        raise ValueError("its state does not suit its learner")
    if len(snapshot.open_batch) % 4:
        raise ValueError("its open batch is cut short")
    memoryview(rule.scalars)[:] = snapshot.scalars
    rule.open_batch.add(snapshot.open_batch)
    return rule


def _learning_rule(snapshot: Snapshot, config: Config) -> Rule:
    rule = _new_rule(config) if snapshot.predict_only else _rule_with_scalars(snapshot, config)
    if snapshot.predict_only and not rule.keeps_weights:
        raise ModelError(
            f"the model was saved with --predict_only_model, and {describe_learner(config)} would "
            "discard its weights on training; predict with -t, or start from a resumable model"
        )
    rule.table.reset([*snapshot.blank, *rule.table.blank_cell[len(snapshot.blank) :]])
    rule.table.expect(snapshot.count)
    for slots, cells in snapshot.chunks():
        rule.table.write(slots, _finite(cells))
    if snapshot.predict_only:
        rule.adopt_weights()
    return rule


def _fixed_rule(snapshot: Snapshot, config: Config) -> Rule:
    source = Rule(config) if snapshot.predict_only else _rule_with_scalars(snapshot, config)
    blank = source.weights(Buffer(bytes(4)), Buffer(array("f", snapshot.blank)))
    rule = Rule(config, blank=tuple(memoryview(_finite(blank)).cast("f")))
    rule.table.expect(snapshot.count)
    for slots, cells in snapshot.chunks():
        rule.table.write(slots, _finite(source.weights(slots, cells)))
    for position, bias in enumerate(source.biases()):
        slot = ((CONSTANT_HASH << config.class_bits) + position) % (1 << config.bit_precision)
        slots = Buffer(array("I", [slot]))
        [weight] = memoryview(rule.table.read(slots)).cast("f")
        rule.table.write(slots, _finite(Buffer(array("f", [weight + bias]))))
    return rule


def _finite(numbers: Buffer) -> Buffer:
    if not all_finite(numbers):
        raise ValueError("it holds numbers that are not finite")
    return numbers
