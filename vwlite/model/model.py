"""A model: its settings, its rule with the table, and the task that applies them."""

from array import array

from vwlite.core.batch import CONSTANT_HASH, Batch
from vwlite.core.buffer import Buffer
from vwlite.core.errors import ModelError
from vwlite.core.limits import require_memory
from vwlite.core.predictions import Predictions
from vwlite.core.table import all_finite
from vwlite.core.used_slots import UsedSlots
from vwlite.features.expander import Expander
from vwlite.features.plan import FeaturePlan
from vwlite.model.snapshot import Snapshot
from vwlite.options.config import INTERACTIONS, Config
from vwlite.registry import load
from vwlite.registry.explorers import EXPLORER_OPTIONS
from vwlite.rules.rule import Rule
from vwlite.tasks.task import Task

WIDE_RANGE = 50.0  # of scores that are logarithms, unlike their labels
_RULE_SETTINGS = (
    *("bit_precision", "outputs", "output_bits", "sparse_weights", "noconstant", "l2"),
    *("loss", "loss_function", "logistic_labels"),
)
_TASK_SETTINGS = (
    *("outputs", "link", "probabilities", "binary", "classweight", "logistic_labels"),
    *("testonly", "min_prediction", "max_prediction", "label_mean", "label_scale"),
    *("task", "classes", "first_label", "output_bits", "bit_precision", "rule", "l1", "l2"),
    "known_classes",
)
_BANDIT_SETTINGS = (  # of any bandit, although some only an explorer reads
    *(*EXPLORER_OPTIONS, *INTERACTIONS, "explorer", "cost_range", "random_seed"),
    *("noconstant", "learning_rate", "power_t", "ftrl_alpha", "ftrl_beta"),
)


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
        self.task = _new_task(config, rule)
        plan, actions = FeaturePlan(config, constant=not rule.has_bias), None
        if config.task.has_actions:
            from vwlite.model.actions import actions_of  # most runs need not import it

            actions = actions_of(config, plan)
        self.expander = Expander(plan, actions)
        self.totals: dict[str, float] = {}

    @classmethod
    def blank(cls, config: Config) -> "Model":
        rule = new_rule(config := with_rule_defaults(config))
        model = cls(config, rule)
        if not config.testonly:
            model._widen_for_loss()
        rule.table.reserve()
        return model

    @classmethod
    def restore(cls, snapshot: Snapshot, config: Config, *, fixed: bool) -> "Model":
        """A `fixed` model has bare weights: it cannot learn, and predicts sooner and faster."""
        config = with_rule_defaults(config)
        try:
            rule = (_fixed_rule if fixed else _learning_rule)(snapshot, config)
        except ValueError as error:
            if type(error) is not ValueError:
                raise
            raise ModelError(f"the model is damaged: {error}") from None
        model = cls(config, rule)
        model.task.least_label, model.task.greatest_label = snapshot.label_range
        model.task.last_class = snapshot.last_class
        counters = array("Q", snapshot.counters).tobytes()
        if len(counters) != len(model.task.counters):
            raise ModelError("the model is damaged: its counters do not suit its task")
        memoryview(model.task.counters)[:] = counters
        model.totals = snapshot.totals
        same_loss = snapshot.settings.get("loss_function") in (None, config.loss_function)
        if not fixed and (snapshot.predict_only or not same_loss):
            model._widen_for_loss()
        return model

    def name_classes(self, words: tuple[str, ...]) -> None:
        """Take the words of more or fewer classes. Unlike `restore`, it copies no table."""
        self.config = self.config.replace(label_words=words)
        old, new = self.task, _new_task(self.config, self.rule)
        new.least_label, new.greatest_label = old.least_label, old.greatest_label
        memoryview(new.counters)[:] = bytes(old.counters)
        self.task, new.last_class = new, old.last_class

    def _widen_for_loss(self) -> None:
        if self.config.loss.links:
            self.task.least_label = min(self.task.least_label, -WIDE_RANGE)
            self.task.greatest_label = max(self.task.greatest_label, WIDE_RANGE)

    def fixed(self) -> "Model":
        """Return a copy that only predicts."""
        if self.task.is_fixed:
            return self
        return Model.restore(self.snapshot(), self.config.replace(testonly=True), fixed=True)

    def snapshot(self) -> Snapshot:
        """Return a view of the model, which holds until the model next learns."""
        table = self.rule.table
        used = UsedSlots(table)
        return Snapshot(
            settings=self.config.stored(),
            predict_only=self.task.is_fixed,
            fields=self.rule.fields,
            slot_count=len(used),
            slots=lambda: used,
            cells=used.cells,
            blank=table.blank_cell,
            label_range=(self.task.least_label, self.task.greatest_label),
            last_class=self.task.last_class,
            counters=tuple(array("Q", bytes(self.task.counters))),
            scalars=bytes(self.rule.scalars),
            open_batch=bytes(self.rule.open_batch),
            totals=self.totals,
            notices=[],
        )

    @property
    def can_take_places(self) -> bool:
        """Return whether a cache can spare this model its look-up. Nothing may need the hashes, as
        rules that learn in place do, and as a sweep's other models might."""
        config, rule = self.config, self.rule
        needs_hashes = self.expander.expands or rule.learns_in_place or config.sweeps
        return not (needs_hashes or config.reads_names or config.output_bits or rule.table.dense)

    def make_room(self, first: Predictions, batches: float) -> None:
        """Lay the table out in full now, if so many batches like the first would have it so later.
        Only crosses and the like fill a table fast enough to repay the forecast."""
        table, config, examples = self.rule.table, self.config, first.examples
        is_new = self.task.can_learn and not (table.rows_held or table.stays_sparse)
        if is_new and self.expander.expands and batches > 1 and not config.examples:
            from vwlite.core.forecast import expected_slots  # most runs need not import it

            times = batches * len(examples.batch) / max(examples.stop, 1)
            rows = expected_slots(examples, table.bits - table.output_bits, times)
            if rows << table.output_bits >= table.most_packed:
                table.reserve(table.most_packed, examples.features * times * config.passes)

    def prepare(self, batch: Batch, start: int = 0) -> Predictions:
        """Do the work on some rows that need not wait for their turn. Any thread may do it."""
        return self.task.prepare(self.expander.expand(batch, start))


def with_rule_defaults(config: Config) -> Config:
    """Return the config with the rule's own defaults for the options that are still open."""
    if loss := config.task.loss or config.rule.default_loss:
        config = config.with_defaults({"loss_function": loss})
    return config.with_defaults(load(config.rule.kernel).defaults(config))


def new_rule(config: Config) -> Rule:
    """Return a blank rule. It sees only the options that it declares, and those of every rule."""
    spec = config.rule
    settings = config.select(*_RULE_SETTINGS, *spec.options, *spec.variants, *config.loss.options)
    rule: Rule = load(spec.kernel)(settings)
    return rule


def _new_task(config: Config, rule: Rule) -> Task:
    spec = config.task
    names = (*_TASK_SETTINGS, *spec.options, *_BANDIT_SETTINGS * spec.has_policies)
    task: Task = load(spec.kernel)(config.select(*names), rule)
    return task


def _rule_with_scalars(snapshot: Snapshot, config: Config) -> Rule:
    rule = new_rule(config)
    if (snapshot.fields, len(snapshot.scalars)) != (rule.fields, len(rule.scalars)):
        raise ValueError("its state does not suit its learner")
    if len(snapshot.open_batch) % 4:
        raise ValueError("its open batch is cut short")
    memoryview(rule.scalars)[:] = snapshot.scalars
    rule.open_batch.add(snapshot.open_batch)
    return rule


def _learning_rule(snapshot: Snapshot, config: Config) -> Rule:
    rule = new_rule(config) if snapshot.predict_only else _rule_with_scalars(snapshot, config)
    if snapshot.predict_only and not rule.keeps_weights:
        raise ModelError(
            f"the model was saved with --predict_only_model, and {config.rule.title} would "
            "discard its weights on training; predict with -t, or start from a resumable model"
        )
    rule.table.reset([*snapshot.blank, *rule.table.blank_cell[len(snapshot.blank) :]])
    rule.table.reserve(snapshot.slot_count)
    for slots, cells in snapshot.chunks():
        rule.table.write(slots, _finite(cells))
    if snapshot.predict_only and (warning := rule.adopt_weights()):
        snapshot.notices.append(warning)
    if not snapshot.predict_only and (saved := _as_saved(snapshot, config)) is not config:
        rule.apply_deferred(_rule_with_scalars(snapshot, saved))
    return rule


def _as_saved(snapshot: Snapshot, config: Config) -> Config:
    """Return the settings under which the cells stand for the weights that were saved."""
    saved = {name: snapshot.settings.get(name) for name in config.rule.deferred_options}
    changed = {name: old for name, old in saved.items() if old not in (None, getattr(config, name))}
    return config.replace(**changed) if changed else config


def _fixed_rule(snapshot: Snapshot, config: Config) -> Rule:
    if snapshot.predict_only:
        source = Rule(config)
    else:
        source = _rule_with_scalars(snapshot, _as_saved(snapshot, config))
    blank = source.weights(Buffer(4), Buffer(array("f", snapshot.blank)))
    rule = Rule(config, blank=tuple(memoryview(_finite(blank)).cast("f")))
    rule.table.reserve(snapshot.slot_count)
    for slots, cells in snapshot.chunks():
        rule.table.write(slots, _finite(source.weights(slots, cells)))
    for position, bias in enumerate(source.biases()):
        slot = ((CONSTANT_HASH << config.output_bits) + position) % (1 << config.bit_precision)
        slots = Buffer(array("I", [slot]))
        [weight] = memoryview(rule.table.read(slots)).cast("f")
        rule.table.write(slots, _finite(Buffer(array("f", [weight + bias]))))
    return rule


def _finite(numbers: Buffer) -> Buffer:
    if not all_finite(numbers):
        raise ValueError("it holds numbers that are not finite")
    return numbers
