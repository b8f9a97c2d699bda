"""--export_vw: writing a model as VW's own file, or refusing one that VW would get wrong."""

import os
import re
from array import array
from collections.abc import Iterator
from typing import Any

from vwlite.core.buffer import Buffer
from vwlite.core.errors import ModelError, UsageError
from vwlite.core.files import Output
from vwlite.core.table import all_finite
from vwlite.formats.vw import options as vw_options
from vwlite.formats.vw.layout import (
    MAX_ID_BYTES,
    NEWEST,
    PREDICT_ONLY,
    RESUMABLE,
    Header,
    ResumeBlock,
    pack_header,
    pack_resume_block,
    record_layout,
)
from vwlite.formats.vw.records import last_class_first, slot_range
from vwlite.model.model import Model
from vwlite.model.snapshot import Snapshot
from vwlite.options.columns import schema_of
from vwlite.options.config import OPTIONS, Config
from vwlite.registry import load

_CHUNK_SLOTS = 1 << 16
_NOT_FINITE = "the model holds a number that is not finite, so it was not exported"


def check_export(config: Config) -> list[str]:
    """Refuses what VW could not reproduce. Gives warnings about what it must be given to do so."""
    for obstacle in _obstacles(config):
        raise UsageError(f"--export_vw does not work with {obstacle}")
    warnings = []
    if config.columns:
        warnings.append(
            "--export_vw: VW's --csv names features otherwise, so give VW each row as text, "
            "as in '|age age:31 |city city=Paris'; see docs/vw-models.md"
        )
    if config.label_words and not config.oaa:
        negative, positive = config.label_words
        warnings.append(f"--export_vw: to VW, the label {negative!r} is -1 and {positive!r} is 1")
    if config.classweight and _resumes(config):
        warnings.append("--export_vw leaves out --classweight; to train on, give it to VW again")
    return warnings


def _obstacles(config: Config) -> Iterator[str]:
    if config.cross:
        yield "--cross: VW crosses namespaces by their first letters; use -q"
    for column in schema_of(config):
        if column.role in ("text", "bucket"):
            yield f"--{column.role} {column.name}: VW cannot make those features from a column"
    if name := vw_options.option_naming_the_constant(config.stored()):
        yield rf"\x80 in --{name}: to VW, that is the constant"
    if config.initial_weight and config.sparse_weights and config.rule.is_in_vw:
        yield "both --initial_weight and --sparse_weights: VW's file would have to list every slot"
    if len(os.fsencode(config.id)) > MAX_ID_BYTES or re.search(r"^-|[\s\0]", config.id):
        yield f"this --id: VW takes one word of at most {MAX_ID_BYTES} bytes, not starting with '-'"
    names = config.label_names
    for word in names:
        if re.search(r"[\s\0,|]", word):
            yield f"the label {word!r}: VW's labels have no white space, ',' or '|'"
    if names and re.match(r"-\D", ",".join(names)):
        yield f"{names[0]!r} as the first label: VW would take it for an option"
    if 0 < len(names) < config.outputs:
        yield f"{len(names)} label words for --oaa {config.oaa}: VW needs one for each class"


def _resumes(config: Config) -> bool:
    return config.rule.is_in_vw and not config.predict_only_model


def write_vw(model: Model, output: Output) -> None:
    """Resumable if VW has the learner, unless --predict_only_model is given."""
    config = model.config
    check_export(config)
    if not _resumes(config):
        model = model.fixed()
    snapshot = model.snapshot()
    if not all_finite(Buffer(array("f", array("d", snapshot.scalars)))):
        raise ModelError(_NOT_FINITE)
    score_range = score_range_of(config, snapshot)
    options = _options(config, snapshot, score_range)
    header = Header(
        version=NEWEST,
        id=os.fsencode(config.id),
        score_range=score_range,
        bits=config.bit_precision,
        ngram=[] if "ngram" in options else list(map(os.fsencode, config.ngram)),
        skips=[] if "skips" in options else list(map(os.fsencode, config.skips)),
        options=vw_options.join_options(options),
    )
    output.write(pack_header(header))
    if snapshot.predict_only:
        output.write(PREDICT_ONLY)
    else:
        output.write(RESUMABLE + pack_resume_block(resume_block(config, snapshot, score_range)))
    layout = record_layout(config, snapshot.fields)
    for slots in _listed_slots(config, snapshot):
        if not all_finite(cells := model.rule.table.read(slots)):
            raise ModelError(_NOT_FINITE)
        if _counts_from_zero(config, snapshot):
            slots = last_class_first(slots, config.outputs, config.output_bits)
        output.write(layout.records(slots, cells))


def _counts_from_zero(config: Config, snapshot: Snapshot) -> bool:
    """Whether class 0 has the last place, as it has without --indexing. To VW it has the first."""
    return snapshot.last_class == 0 and config.indexing is None


def _listed_slots(config: Config, snapshot: Snapshot) -> Iterator[Buffer]:
    if not snapshot.blank[0]:
        return iter(snapshot.slots())
    size = 1 << config.bit_precision  # VW starts a weight that is not listed at 0
    return (slot_range(at, min(size, _CHUNK_SLOTS)) for at in range(0, size, _CHUNK_SLOTS))


def score_range_of(config: Config, snapshot: Snapshot) -> tuple[float, float]:
    low, high = snapshot.label_range
    if config.min_prediction is not None:
        low, high = config.min_prediction, max(high, config.min_prediction)
    if config.max_prediction is not None:
        low, high = min(low, config.max_prediction), config.max_prediction
    return low, high


def _options(
    config: Config, snapshot: Snapshot, score_range: tuple[float, float]
) -> dict[str, Any]:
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
        options["min_prediction"], options["max_prediction"] = map(vw_options.as_typed, score_range)
    if config.label_names:
        options["named_labels"] = ",".join(config.label_names)
    elif config.oaa:
        options["indexing"] = int(config.indexing != 0 and not _counts_from_zero(config, snapshot))
    return options if snapshot.predict_only else options | _learner_options(config, snapshot)


def _learner_options(config: Config, snapshot: Snapshot) -> dict[str, Any]:
    """A default is left unsaid, since VW refuses another value for what a file names."""
    defaults = load(config.rule.kernel).defaults(config)
    options = {
        name: getattr(config, name)
        for name in (*vw_options.FTRL_FAMILY, *vw_options.SAVED_IF_RESUMABLE, *vw_options.RATES)
        if config.rule.takes(name)
        and getattr(config, name) != defaults.get(name, OPTIONS[name].default)
    }
    if config.rule.name == "gradient":
        if config.adaptive and config.normalized and config.invariant and not config.sgd:
            del options["adaptive"], options["normalized"], options["invariant"]
        if (decay := array("d", snapshot.scalars)[1]) != 1:
            options["learning_rate"] = vw_options.as_typed(config.learning_rate * decay)
        if config.oaa:
            options["per_model_save_load"] = True
    return options


def resume_block(
    config: Config, snapshot: Snapshot, score_range: tuple[float, float]
) -> ResumeBlock:
    scalars, totals = array("d", snapshot.scalars), snapshot.totals
    if config.rule.name != "gradient":
        time = totals.get("labelled_weight", 0) + totals.get("unlabelled_weight", 0)
        norm = (scalars[0], scalars[1]) if config.coin else (0, 0)
        return ResumeBlock(0, time, [norm], score_range, totals)
    time, _, gravity, contraction = scalars[:4]
    norms = list(zip(scalars[4::2], scalars[5::2], strict=True))
    if _counts_from_zero(config, snapshot):
        norms.insert(0, norms.pop())
    return ResumeBlock(config.initial_t, time, norms, score_range, totals, gravity, contraction)
