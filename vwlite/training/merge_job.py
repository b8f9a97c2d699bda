"""--merge, which combines model files. -i names the model that they all started from."""

from collections.abc import Iterator
from hashlib import sha256

from vwlite.callbacks import Callbacks, list_names
from vwlite.core.errors import ModelError, UsageError
from vwlite.core.files import check_outputs
from vwlite.formats.model_files import open_snapshot
from vwlite.metrics.summary import summarise
from vwlite.model.label_range import lower_side
from vwlite.model.merging.delta import ModelDelta, close_batch, combine, delta_of, in_a_tree, merged
from vwlite.model.merging.packed import Packed
from vwlite.model.model import Model, with_rule_defaults
from vwlite.options.columns import ROLES
from vwlite.options.config import OPTIONS, STORED_CONVENTIONS, Config, Options
from vwlite.options.option import Kind
from vwlite.options.resolve import check_given, resolve_config
from vwlite.training.outputs import check_run_outputs
from vwlite.training.results import Outcome, write_results
from vwlite.training.start import warn_about_options
from vwlite.training.trainer import Trainer

OUTPUTS = ("final_regressor", "readable_model", "export_vw")
# The state does not depend on these. A role's option is one of many ways to spell `columns`.
MAY_DIFFER = (
    *ROLES,
    *("id", "sparse_weights", "random_seed", "class_values", "classweight", "negative_label"),
    *("header", "bare_quotes", "line_format", *STORED_CONVENTIONS, "missing"),
    *("matrix_width", "categories_by_value", "time_zone"),
)
COMPARED = [
    name
    for name, option in OPTIONS.items()
    if option.kind != Kind.PER_RUN and name not in MAY_DIFFER
]
MOST_LISTED = 4  # of an option's values, in a message
FOR_PARTS = "parts fit if they all go on from one model, with -i"
FOR_BASE = "-i must be the model that the parts went on from, with any change that they made to it"


def run_merge(given: Options, callbacks: Callbacks) -> None:
    asked = check_given(given)
    if not any(asked.paths(OUTPUTS).values()):
        raise UsageError("--merge needs -f, to say where the merged model goes")
    paths = asked.merge
    with open_snapshot(paths[0]) as snapshot:
        config = with_rule_defaults(resolve_config(given, snapshot.settings))
        shared = with_rule_defaults(resolve_config({}, snapshot.settings))
    check_run_outputs(config)
    texts = {f"--{name}": path for name, path in config.paths(OUTPUTS[1:]).items()}
    check_outputs(texts, paths)
    warn_about_options(config, callbacks)

    base = _base(config, shared)
    by_value: dict[bool, str] = {}
    delta = in_a_tree(_deltas(paths, base, shared, by_value, callbacks), combine)
    if len(by_value) > 1:
        config = config.replace(categories_by_value=True)
        callbacks.warn(
            f"the merged model takes --categories_by_value from {by_value[True]}, so it loses what "
            f"{by_value[False]} has learned of any categories that are truth values or times; to "
            "be sure, train every part with that flag"
        )
    model = Model.restore(merged(shared, base, delta).snapshot(), config, fixed=False)
    trainer = Trainer(model, callbacks)
    write_results(Outcome(trainer, summarise(model, trainer.stats)))
    examples = delta.totals.get("examples", 0)
    callbacks.notice(f"models merged = {len(paths)}, with {examples:,} examples between them")


def _base(config: Config, shared: Config) -> Packed:
    if config.initial_regressor is None:
        return Packed.of(Model.blank(shared))
    with open_snapshot(config.initial_regressor) as snapshot:
        fixed = [name for name in COMPARED if OPTIONS[name].kind == Kind.FIXED]
        fixed.append("categories_by_value")  # which only a new model's data decides
        _check_fit(snapshot.settings, shared, fixed, config.merge[0], FOR_BASE)
        model = Model.restore(snapshot, shared, fixed=False)
    close_batch(model)
    return Packed.of(model)


def _deltas(
    paths: tuple[str, ...],
    base: Packed,
    shared: Config,
    by_value: dict[bool, str],
    callbacks: Callbacks,
) -> Iterator[ModelDelta]:
    """Yield each model's difference from the base, loading one model at a time. `by_value` gets
    the first with --categories_by_value and the first without, since their data may decide that."""
    last_classes = {base.rest.last_class}
    digests, sides = set(), set()
    for path in paths:
        with open_snapshot(path) as snapshot:
            if snapshot.predict_only:
                raise ModelError("it was saved with --predict_only_model, so has no state to merge")
            _check_fit(snapshot.settings, shared, COMPARED, paths[0], FOR_PARTS)
            by_value.setdefault(bool(snapshot.settings.get("categories_by_value")), path)
            last_classes.add(snapshot.last_class)
            if len(last_classes - {-1}) > 1:
                raise ModelError("one model counts its classes from 0, and another from 1")
            sides.add(lower_side(shared, snapshot.label_range, snapshot.totals))
            totals = {
                name: total - base.rest.totals.get(name, 0)
                for name, total in snapshot.totals.items()
            }
            delta = delta_of(Model.restore(snapshot, shared, fixed=False), base, totals)
            if delta.weight < 0 or (not delta.weight and len(delta.slots)):
                since = " beyond those of -i, which must be the model that it started from"
                raise ModelError("it records no examples" + (since if base.rest.totals else ""))
        for notice in snapshot.notices:
            callbacks.warn(f"{path}: {notice}")
        digest = sha256(delta.slots.tobytes() + delta.cells.tobytes()).digest()
        yield delta.as_repeat() if digest in digests else delta
        digests.add(digest)
    if sides >= {0, -1}:
        callbacks.warn(
            "one model has learned labels from 0 to 1, and another from -1 to 1; if both stand "
            "for two classes, write them alike and train again"
        )


def _check_fit(
    settings: Options, shared: Config, names: list[str], first: str, remedy: str
) -> None:
    theirs = with_rule_defaults(resolve_config({}, settings))
    if theirs.rule.name != shared.rule.name:
        raise ModelError(
            f"its learner is {theirs.rule.name}, and that of {first} {shared.rule.name}"
        )
    differing = [name for name in names if getattr(theirs, name) != getattr(shared, name)]
    if "label_words" in differing and shared.label_names:
        raise ModelError(
            f"its classes are not in the order of {first}'s; "
            "train every part with the same --named_labels or, if they go on from a model "
            "without that, with --label_words for each class in turn"
        )
    if differing and {*differing} <= {"action_words", "action_rows"} and shared.action_rows:
        raise ModelError(f"its actions differ from {first}'s; give every part one --action_table")
    differing = [name for name in differing if name != "action_rows"]  # which no person could read
    if differing:
        differences = (_difference(name, theirs, shared) for name in differing)
        raise ModelError(f"it does not fit with {first}: {'; '.join(differences)}; {remedy}")


def _difference(name: str, config: Config, first: Config) -> str:
    own, other = getattr(config, name), getattr(first, name)
    if not OPTIONS[name].repeats:
        return f"its --{name} is {_spelled(own)}, and that one's {_spelled(other)}"
    common = {*own} & {*other}
    only_own, only_other = (
        [each for each in values if each not in common] for values in (own, other)
    )
    if not (only_own or only_other):
        return f"its --{name} has the same values in another order"
    return f"its --{name} has {_listed(only_own)} where that one's has {_listed(only_other)}"


def _spelled(value: object) -> str:
    if value is None or value is False:
        return "not given"
    return "on" if value is True else repr(value)


def _listed(values: list[object]) -> str:
    return list_names(list(map(repr, values)), MOST_LISTED, longest=None) or "nothing"
