"""--readable_model and --invert_hash: a model as text, in VW's layout."""

from array import array
from collections.abc import Iterator
from typing import Any

from vwlite.core.files import Output
from vwlite.core.hashing import utf8
from vwlite.formats.vw import decisions, layout
from vwlite.formats.vw import options as vw_options
from vwlite.formats.vw.writer import resume_block
from vwlite.inspection.slot_names import SlotNames
from vwlite.inspection.weight_lines import WeightLines
from vwlite.model.model import Model
from vwlite.options.config import LETTER_SETS, OPTIONS, Config
from vwlite.registry import load
from vwlite.registry.rules import RULE_FLAGS


def write_readable(model: Model, passes: int, output: Output, names: SlotNames | None) -> None:
    config = model.config
    # The cells of a rule that VW lacks mean nothing without its scales and clocks.
    has_state = config.rule.is_in_vw and not (config.predict_only_model or model.task.is_fixed)
    counters = tuple(array("Q", bytes(model.task.counters)))
    output.write(_header(config, model.task.score_range, has_state, counters))
    # Under -t, VW shows the weights with their deferred penalties applied.
    shows_cells = has_state and not (config.testonly and "gravity" in config.rule.scalars)
    if has_state:
        block = resume_block(model, model.snapshot())
        if layout.is_switched_off(config, "normalized"):
            block = block._replace(norms=[(0, 0)])
        if not shows_cells:
            block = block._replace(gravity=0, contraction=1)
        output.write(b"".join(_state_lines(block, passes)))
    shown = model if shows_cells else model.fixed()
    fields = layout.saved_fields(config, shown.rule.fields)
    WeightLines(shown, fields, names, marks_nameless=not has_state).write(output)


def _header(
    config: Config, bounds: tuple[float, float], has_state: bool, counters: tuple[int, ...]
) -> bytes:
    options = _options(config, has_state) | decisions.vw_options_of(config, counters)
    last = {name: options.pop(name) for name in LETTER_SETS if name in options}
    pieces = [  # as the checksum takes them
        b"Id %s\n" % _on_one_line(utf8(config.id)),
        b"Min label:%g\n" % bounds[0],
        b"Max label:%g\n" % bounds[1],
        b"bits:%d\n" % config.bit_precision,
        b"lda:0\n",
        *_gram_pieces(b"ngram", config.ngram),
        *_gram_pieces(b"skip", config.skips),
        b"options:%s\n" % _on_one_line(b"".join(map(vw_options.join_options, (options, last)))),
    ]
    version = b"Version %s\n" % layout.dotted(layout.NEWEST).encode()
    checksum, pair = layout.checksum(pieces), decisions.counter_lines(counters)
    ending = b"Checksum: %d\n%s:%d\n" % (checksum, pair, has_state)
    return b"".join([version, *pieces, ending])


def _gram_pieces(title: bytes, arguments: tuple[str, ...]) -> list[bytes]:
    words = (_on_one_line(utf8(each)) + b" " for each in arguments)
    return [b"%d %s:" % (len(arguments), title), *words, b"\n"]


def _on_one_line(text: bytes) -> bytes:
    return text.replace(b"\n", rb"\n").replace(b"\r", rb"\r")


def _options(config: Config, has_state: bool) -> dict[str, Any]:
    """Return the options that VW lists, and those of vwlite that are of the same kinds."""
    names = [*vw_options.ALWAYS_SAVED, "indexing", *RULE_FLAGS, "cross"]
    names += ["multinomial", "label_mean", "label_scale"]  # without which weights would mislead
    if has_state and config.rule.variants:
        names += vw_options.SAVED_IF_RESUMABLE
    defaults = load(config.rule.kernel).defaults(config)
    defaults |= dict.fromkeys(config.implied_flags, True)
    options = {}
    for name in names:
        value = getattr(config, name)
        if name in config.given or value != defaults.get(name, OPTIONS[name].default):
            is_float = isinstance(value, float)
            options[name] = f"{array('f', [value])[0]:.15g}" if is_float else value
    if config.label_names:
        options["named_labels"] = ",".join(config.label_names)
    return {name: value for name, value in options.items() if value is not False}


def _state_lines(block: layout.ResumeBlock, passes: int) -> Iterator[bytes]:
    """Yield VW's lines of state, as from a run that printed no progress table."""
    totals, (norm_sum, norm_weight) = block.totals, block.norms[0]
    figures = {
        "initial_t": block.initial_t,
        "norm normalizer": norm_sum,
        "t": block.time,
        "sum_loss": totals.get("loss", 0),
        "sum_loss_since_last_dump": totals.get("loss", 0),
        "dump_interval": 1,
        "min_label": block.score_range[0],
        "max_label": block.score_range[1],
        "weighted_labeled_examples": totals.get("labelled_weight", 0),
        "weighted_labels": totals.get("label_sum", 0),
        "weighted_unlabeled_examples": totals.get("unlabelled_weight", 0),
        "example_number": int(totals.get("examples", 0)),
        "total_features": int(totals.get("features", 0)),
        "total_weight": norm_weight,
        "sd::oec.weighted_labeled_examples": 0,
        "current_pass": passes,
        "l1_state": block.gravity,
        "l2_state": block.contraction,
    }
    for name, figure in figures.items():
        yield f"{name} {figure:{'d' if isinstance(figure, int) else 'g'}}\n".encode()
