"""--export_vw: writing a model as VW's own file, or refusing one that VW would get wrong."""

import re
from array import array
from collections.abc import Iterator
from typing import Any

from vwlite.core.buffer import Buffer
from vwlite.core.errors import ModelError, UsageError
from vwlite.core.files import Output
from vwlite.core.hashing import utf8
from vwlite.core.table import all_finite
from vwlite.formats.vw import decisions, layout
from vwlite.formats.vw import options as vw_options
from vwlite.formats.vw.layout import MAX_ID_BYTES, ResumeBlock
from vwlite.model.model import Model
from vwlite.model.snapshot import Snapshot
from vwlite.options.columns import feature_schema
from vwlite.options.config import OPTIONS, Config
from vwlite.registry import load

_NOT_IN_VW = ("view", "word_pairs", "char_ngrams", "text_norm", "label_scale", "multinomial")
_NOT_FINITE = "the model holds a number that is not finite, so it was not exported"


def check_export(config: Config) -> list[str]:
    """Refuse what VW could not reproduce, and return warnings about what it must be given."""
    for obstacle in _obstacles(config):
        raise UsageError(f"--export_vw does not work with {obstacle}")
    warnings = []
    if config.columns:
        warnings.append(
            "--export_vw: VW's --csv names features otherwise, so give VW each row as text, "
            "as in '|age age:31 |city city=Paris'; see docs/vw-models.md"
        )
    if config.mark_missing:
        warnings.append("--export_vw: VW drops a value of nan, so give it 'age=NA' for 'age:nan'")
    if config.label_words and not config.task.labels.has_classes:
        negative, positive = config.label_words
        warnings.append(f"--export_vw: to VW, the label {negative!r} is -1 and {positive!r} is 1")
    if config.task.labels.has_several and config.label_names:
        warnings.append("--export_vw: to VW, the classes are numbers from 0, in the model's order")
    if config.has_action_rows:
        warnings.append("--export_vw leaves out the actions; give VW each as a line of the event")
    if config.classweight and _resumes(config):
        warnings.append("--export_vw leaves out --classweight; to train on, give it to VW again")
    return warnings


def _obstacles(config: Config) -> Iterator[str]:
    if config.cross:
        yield "--cross: VW crosses namespaces by their first letters; use -q"
    for option in filter(config.is_set, _NOT_IN_VW):
        yield f"--{option}, which --auto may have chosen: VW has nothing like it"
    for column in feature_schema(config):
        if column.role in ("text", "bucket", "date"):
            yield f"--{column.role} {column.name}: VW cannot make those features from a column"
    if name := vw_options.option_naming_the_constant(config.stored()):
        yield rf"\x80 in --{name}: to VW, that is the constant"
    if config.initial_weight and config.sparse_weights and config.rule.is_in_vw:
        yield "both --initial_weight and --sparse_weights: VW's file would have to list every slot"
    if len(utf8(config.id)) > MAX_ID_BYTES or re.search(r"^-|[\s\0]", config.id):
        yield f"this --id: VW takes one word of at most {MAX_ID_BYTES} bytes, not starting with '-'"
    names = [] if config.task.labels.has_several else config.label_names
    for word in names:
        if re.search(r"[\s\0,|]", word):
            yield f"the label {word!r}: VW's labels have no white space, ',' or '|'"
    if names and re.match(r"-\D", ",".join(names)):
        yield f"{names[0]!r} as the first label: VW would take it for an option"
    if 0 < len(names) < config.classes:
        classes = f"--{config.task.class_option} {config.classes}"
        yield f"{len(names)} label words for {classes}: VW needs one for each class"


def _resumes(config: Config) -> bool:
    return config.rule.is_in_vw and not config.predict_only_model


def write_vw(model: Model, output: Output) -> None:
    """Write a model, which is resumable if VW has its rule and no --predict_only_model is set."""
    from vwlite.formats.vw.records import every_slot, pack_records  # readable models need no numpy

    config = model.config
    check_export(config)
    if not _resumes(config):
        model = model.fixed()
    snapshot = model.snapshot()
    if not all_finite(Buffer(array("f", array("d", snapshot.scalars)))):
        raise ModelError(_NOT_FINITE)
    options = _options(model, snapshot)
    header = layout.Header(
        version=layout.NEWEST,
        id=utf8(config.id),
        score_range=model.task.score_range,
        bits=config.bit_precision,
        ngram=[] if "ngram" in options else list(map(utf8, config.ngram)),
        skips=[] if "skips" in options else list(map(utf8, config.skips)),
        options=vw_options.join_options(options),
    )
    output.write(layout.pack_header(header))
    per_model = "per_model_save_load" in options
    output.write(decisions.pack_counters(config, snapshot.counters, per_model))
    if snapshot.predict_only:
        output.write(layout.PREDICT_ONLY)
    else:
        output.write(layout.RESUMABLE + layout.pack_resume_block(resume_block(model, snapshot)))
    # VW starts a weight that is not listed at 0.
    for slots in every_slot(config.bit_precision) if snapshot.blank[0] else snapshot.slots():
        if not all_finite(cells := model.rule.table.read(slots)):
            raise ModelError(_NOT_FINITE)
        output.write(pack_records(model, slots, cells, _counts_from_zero(config, snapshot)))


def _counts_from_zero(config: Config, snapshot: Snapshot) -> bool:
    """Return whether class 0 has the last position. VW puts it first."""
    return snapshot.last_class == 0 and config.indexing is None


def _options(model: Model, snapshot: Snapshot) -> dict[str, Any]:
    config = model.config
    names = (*vw_options.ALWAYS_SAVED, *vw_options.CROSSING, *vw_options.LOSS)
    options = {
        name: getattr(config, name)
        for name in names
        if config.is_set(name) and name not in vw_options.FTRL_FAMILY
    }
    for name in vw_options.GRAMS:  # VW misreads a space in their place in the header
        if not all(each.isascii() and each.isalnum() for each in getattr(config, name)):
            options[name] = getattr(config, name)
    if config.binary:
        options.pop("link", None)  # VW would decide by the sign of the linked score
    for name in vw_options.LOSS_PARAMETERS:
        if not name.startswith(config.loss_function):
            options.pop(name, None)  # left over from an earlier run, and VW would refuse it
    if options.keys() & {"min_prediction", "max_prediction"}:  # to VW, either fixes both sides
        bounds = map(vw_options.as_typed, model.task.score_range)
        options["min_prediction"], options["max_prediction"] = bounds
    options |= decisions.vw_options_of(config, snapshot.counters)
    if config.task.decides:
        options.pop("link", None)  # which they ignore, and VW might not
    if config.task.labels.has_several:
        options.pop("named_labels", None)
    elif config.label_names:
        options["named_labels"] = ",".join(config.label_names)
    elif "indexing" in config.task.options:
        options["indexing"] = int(config.indexing != 0 and not _counts_from_zero(config, snapshot))
    needs_rule = config.explorer.needs_state or not snapshot.predict_only
    return options | _rule_options(config, snapshot) if needs_rule else options


def _rule_options(config: Config, snapshot: Snapshot) -> dict[str, Any]:
    """Return the rule's options, less defaults, as VW cannot override what a file names."""
    rule = config.rule
    defaults = load(rule.kernel).defaults(config)
    options = {
        name: getattr(config, name)
        for name in (*vw_options.FTRL_FAMILY, *vw_options.SAVED_IF_RESUMABLE, *vw_options.RATES)
        if rule.takes(name) and getattr(config, name) != defaults.get(name, OPTIONS[name].default)
    }
    options = {name: each for name, each in options.items() if name not in config.implied_flags}
    if "decay" in rule.scalars and snapshot.scalars:
        decay = array("d", snapshot.scalars)[rule.scalars.index("decay")]
        if decay != 1:
            options["learning_rate"] = vw_options.as_typed(config.learning_rate * decay)
    if (rule.output_scalars or config.task.has_policies) and config.outputs > 1:
        options["per_model_save_load"] = True
    return options


def resume_block(model: Model, snapshot: Snapshot) -> ResumeBlock:
    """Return the rule's scalars as VW holds them, with VW's values for those that it lacks."""
    config, rule = model.config, model.config.rule
    scalars, totals = array("d", snapshot.scalars), snapshot.totals
    named = dict(zip(rule.scalars, scalars, strict=False))
    norms = [(named.get("norm_sum", 0), named.get("norm_weight", 0))]
    if rule.output_scalars:
        sums, weights = (scalars[rule.scalar_slice(name)] for name in ("norm_sum", "norm_weight"))
        norms = list(zip(sums, weights, strict=True))
    if _counts_from_zero(config, snapshot):
        norms.insert(0, norms.pop())
    seen = totals.get("labelled_weight", 0) + totals.get("unlabelled_weight", 0)
    return ResumeBlock(
        initial_t=config.initial_t if rule.takes("initial_t") else 0,
        time=named.get("time", seen),
        norms=norms,
        score_range=model.task.score_range,
        totals=totals,
        gravity=named.get("gravity", 0),
        contraction=named.get("contraction", 1),
    )
