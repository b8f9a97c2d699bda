"""What a VW model file holds for a task of costs, of several labels or of a bandit."""

import struct
from collections.abc import Sequence
from typing import Any, BinaryIO

from vwlite.formats.vw.layout import CUT_SHORT
from vwlite.options.config import Config
from vwlite.registry.explorers import EXPLORER_OPTIONS

Listed = dict[str, list[str]]

_TASKS = ("multilabel_oaa", "csoaa", "csoaa_ldf", "cb", "cb_explore", "cbify")
_TUNABLE = ("csoaa_rank", "clip_p", "rank_all", "flip_loss_sign", *EXPLORER_OPTIONS)
UNSAVED = ("loss0", "loss1", "cbify_cs", "cs_absolute_loss")  # by VW, which yet obeys them
SETTINGS = (*_TASKS, "cb_adf", "cb_explore_adf", "cb_type", "chain_hash", *_TUNABLE, *UNSAVED)
_OWN_COUNTERS = 3  # the examples learned, bagging's generator and --cbify's draws; pairs follow


def own_options(listed: Listed) -> Listed:
    """Return a file's options as a user would give them, without those that they imply."""
    options = dict(listed)
    implied = ["link"] if "multilabel_oaa" in listed else []  # it stands for --probabilities
    if "cb_adf" in listed:
        implied += ["csoaa_ldf", "csoaa_rank"]
        if listed.keys() & {"cb", "cb_explore", "cbify"}:
            implied += ["cb_adf", "cb_explore_adf"]
        if "mellowness" in listed:
            options["cb_mellowness"] = listed["mellowness"]
    if "cbify" in listed and "cb_min_cost" in listed:
        options = {"loss0": listed["cb_min_cost"], "loss1": listed["cb_max_cost"]} | options
        implied += ["cb_min_cost", "cb_max_cost"]
    return {name: values for name, values in options.items() if name not in implied}


def vw_options_of(config: Config, counters: Sequence[int]) -> dict[str, Any]:
    """Return the options that VW needs for the task, with those that it implies."""
    task = config.task
    used = {task.class_option, "chain_hash", *task.options}
    if task.explores:  # VW refuses the options of an explorer that is not in use
        used -= config.explorer.unused_options
    options = {
        name: getattr(config, name) for name in SETTINGS if name in used and config.is_set(name)
    }
    if not task.has_policies:
        return options
    options |= {"cb_adf": True, "cb_type": config.cb_type}
    options |= {"csoaa_ldf": "multiline", "csoaa_rank": True}
    if task.explores:
        options["cb_explore_adf"] = True
    if "cb_mellowness" in options:
        options["mellowness"] = options.pop("cb_mellowness")
    if "loss0" in task.options:  # VW sets these from those, and refuses to be given them
        options.pop("cb_min_cost", None)
        options.pop("cb_max_cost", None)
    return options | ({"random_seed": counters[1]} if config.bag else {})


def _pair_count(config: Config, per_model: bool) -> int:
    return config.outputs // config.models_per_policy if per_model else 1


def read_counters(file: BinaryIO, config: Config, options: Listed) -> tuple[int, ...]:
    """Read the numbers that follow the header, and return them as the task keeps them."""
    if not config.task.has_policies:
        return ()
    has_count = config.explorer.counts_examples
    size = 8 * (has_count + 2 * _pair_count(config, "per_model_save_load" in options))
    if len(content := file.read(size)) < size:
        raise ValueError(CUT_SHORT)
    pairs = list(struct.unpack(f"<{size // 8}Q", content))
    examples = pairs.pop(0) if has_count else 0
    if config.first is not None:  # VW counts down
        examples = max(config.first - examples, 0)
    [seed] = options.get("random_seed", ["0"])
    kept = 2 * (config.bag or 1)
    return (examples, int(seed) % 2**64, 0, *(pairs + [0] * kept)[:kept])


def pack_counters(config: Config, counters: Sequence[int], per_model: bool) -> bytes:
    if not config.task.has_policies:
        return b""
    examples = counters[0] if config.first is None else max(config.first - counters[0], 0)
    wanted = 2 * _pair_count(config, per_model)
    pairs = [*counters[_OWN_COUNTERS:], *[0] * wanted][:wanted]
    numbers = [examples] * config.explorer.counts_examples + pairs
    return struct.pack(f"<{len(numbers)}Q", *numbers)


def counter_lines(counters: Sequence[int]) -> bytes:
    """Return the first policy's pair, as a readable model shows it."""
    pair = tuple(counters[_OWN_COUNTERS : _OWN_COUNTERS + 2])
    return b"event_sum %d\naction_sum %d\n" % pair if pair else b""
