"""Reading a VW model file into a Snapshot."""

import math
import os
from array import array
from contextlib import suppress
from typing import Any, BinaryIO

from vwlite.core.batch import CONSTANT_HASH
from vwlite.formats.vw import decisions, layout
from vwlite.formats.vw import options as vw_options
from vwlite.formats.vw.layout import Header, ResumeBlock
from vwlite.formats.vw.notices import import_notices
from vwlite.formats.vw.records import Records
from vwlite.model.model import with_rule_defaults
from vwlite.model.snapshot import Snapshot
from vwlite.options.config import OPTIONS, Config
from vwlite.options.resolve import resolve_config
from vwlite.registry import load
from vwlite.registry.rules import GRADIENT_FLAGS, RULE_FLAGS

Options = dict[str, list[str]]

_WEIGHT_ONLY = ("weight",)
_ACTIVE_RANGE_BYTES = 8
# These say how the file is laid out, or how the run that wrote it went.
_NOT_SETTINGS = (
    *("per_model_save_load", "save_resume", "l1_state", "l2_state", "random_seed", "id"),
    *("active", "mellowness", "confidence", "probabilities", "scores"),
)
# Were these left open, they could be given with -i, and would not suit the weights.
_NEVER_IN_VW = (*RULE_FLAGS, "cross", "columns", "initial_weight")


def read_vw(file: BinaryIO) -> Snapshot:
    """Check the whole file, and return a snapshot that reads from it, or raise ValueError."""
    header = layout.read_header(file)
    options = decisions.own_options(vw_options.split_options(header.options, header.version))
    settings = _settings(header, options)
    config = with_rule_defaults(resolve_config({}, settings))
    counters = decisions.read_counters(file, config, options)
    block = _resume_block(file, header, options, config)
    records = Records(file, config, _WEIGHT_ONLY)
    blank, scalars, totals = [0.0], b"", {}
    if block and not _state_was_dropped(records, config):
        settings |= {name: getattr(config, name) for name in GRADIENT_FLAGS}
        if config.rule.takes("initial_t"):
            settings["initial_t"] = vw_options.as_typed(block.initial_t)
        config = with_rule_defaults(resolve_config({}, settings))
        rule = load(config.rule.kernel)(config)
        records, blank = Records(file, config, rule.fields), rule.table.blank_cell
        scalars = _scalars(config, block, options)
        if all(map(math.isfinite, block.totals.values())):
            totals = block.totals
    else:
        block = None
        settings = {name: settings[name] for name in settings if name not in GRADIENT_FLAGS}
    greatest_slot = records.check()
    # Nothing marks the end of the file, but every example that is learned touches the constant.
    constant_slot = (CONSTANT_HASH << config.output_bits) % (1 << config.bit_precision)
    has_constant = bool(totals.get("labelled_weight")) and settings.get("noconstant") is False
    ends_early = has_constant and not config.task.copies_lines and greatest_slot < constant_slot
    return Snapshot(
        settings=settings,
        predict_only=block is None,
        fields=records.fields,
        slot_count=records.count,
        slots=records.slots,
        cells=records.cells,
        blank=blank,
        label_range=header.score_range,
        # With class K taken as seen, a class 0 is refused unless --indexing 0 places it.
        last_class=config.classes if "indexing" in config.task.options else -1,
        counters=counters,
        scalars=scalars,
        totals=totals,
        notices=list(import_notices(header, options, config, block is not None, ends_early)),
    )


def _settings(header: Header, options: Options) -> dict[str, Any]:
    """Return the settings. Those that the file cannot hold stay open, to be given with -i."""
    known = {*vw_options.SETTINGS, *decisions.SETTINGS}
    lacking = [name for name in options if name not in (*known, *_NOT_SETTINGS)]
    if header.lda_topics:
        lacking.append("lda")
    if lacking:
        raise ValueError(f"it needs --{lacking[0]}, a feature of VW that vwlite does not have")
    low, high = header.score_range
    if not -math.inf < low <= high < math.inf:
        raise ValueError(f"its range of predictions, {low:g} to {high:g}, is unsound")
    settings = {name: OPTIONS[name].default for name in (*_NEVER_IN_VW, *vw_options.ALWAYS_SAVED)}
    if header.version < (9, 2):
        del settings["noconstant"]
    for name in options.keys() & known:
        settings[name] = vw_options.setting_from(name, options[name])
    for name in vw_options.scrambled(options):
        del settings[name]
    if option := vw_options.option_naming_the_constant(settings):
        raise ValueError(f"its --{option} names the constant, which vwlite does not support")
    for name in vw_options.GRAMS:
        settings.setdefault(name, tuple(map(os.fsdecode, getattr(header, name))))
    return settings | {"id": os.fsdecode(header.id), "bit_precision": header.bits}


def _resume_block(
    file: BinaryIO, header: Header, options: Options, config: Config
) -> ResumeBlock | None:
    """Return the block, or None if the file is predict-only, and seek to the first record."""
    by_class = config.rule.output_scalars and "per_model_save_load" in options
    norm_count = config.outputs if by_class else 1
    start = file.tell()

    def block_at(place: int) -> ResumeBlock | None:
        file.seek(place)
        flag = file.read(1)
        if flag == layout.PREDICT_ONLY:
            return None
        if flag != layout.RESUMABLE:
            raise ValueError("it is damaged after its header" if flag else layout.CUT_SHORT)
        if header.version < (8, 7):
            raise ValueError(
                f"it is a resumable model from VW {layout.dotted(header.version)}, and vwlite "
                "reads those from 8.7 on; have VW save it again with --predict_only_model"
            )
        block = layout.read_resume_block(file, header.version, norm_count)
        if block.score_range != header.score_range:
            raise ValueError("it is damaged: its state disagrees with its header")
        return block

    if "active" in options:  # VW puts two numbers first in some of these files, and not in others
        with suppress(ValueError):
            if block := block_at(start):
                return block
        with suppress(ValueError):
            block = block_at(start + _ACTIVE_RANGE_BYTES)
            if block or Records(file, config, _WEIGHT_ONLY).is_whole:
                return block
    return block_at(start)


def _state_was_dropped(weights: Records, config: Config) -> bool:
    """Return whether the file has bare weights but is marked as resumable, as `vw -t -f` writes.

    True cells cannot be read as bare weights: a field's bits make a slot beyond the table or, with
    -b 30, at least out of order.
    """
    if not (config.adaptive or config.normalized) or not weights.is_whole or not weights.count:
        return False
    try:
        weights.check_chunk(first := next(weights.chunks()))
    except ValueError:
        return False
    ascends = bool((first["slot"][1:] > first["slot"][:-1]).all())
    return config.bit_precision != 30 or (ascends and weights.count > 2)


def _scalars(config: Config, block: ResumeBlock, options: Options) -> bytes:
    """Return the numbers of the block that the rule keeps, in the rule's order."""
    rule = config.rule
    named = {"time": block.time, "decay": 1.0}
    named["norm_sum"], named["norm_weight"] = block.norms[0]
    for name, option in (("gravity", "l1_state"), ("contraction", "l2_state")):
        is_in_header = name in rule.scalars and options.get(option)  # as it is before VW 9
        named[name] = float(options[option][0]) if is_in_header else getattr(block, name)
    scalars = [named[name] for name in rule.scalars]
    if rule.output_scalars:
        scalars += [0.0] * (len(rule.output_scalars) * config.outputs)
        norms = [*block.norms, *[(0.0, 0.0)] * (config.outputs - len(block.norms))]
        sums, weights = zip(*norms, strict=True)
        scalars[rule.scalar_slice("norm_sum")] = sums
        scalars[rule.scalar_slice("norm_weight")] = weights
    if not all(0 <= number < math.inf for number in scalars):
        raise ValueError("it is damaged: its learner's state is negative or not finite")
    return array("d", scalars).tobytes()
