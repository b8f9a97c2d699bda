"""Warnings about options that will have no effect, or no useful one."""

from collections.abc import Iterator

from vwlite.core.hashing import utf8
from vwlite.options.columns import named_namespace, schema_of
from vwlite.options.config import OPTIONS, Config
from vwlite.options.groups import group_of, sizes_by_group
from vwlite.registry.explorers import EXPLORER_OPTIONS, EXPLORERS
from vwlite.registry.losses import LOSS_OF_LINK

_IDLE_WITH = [
    ("constant", "oaa"),
    ("constant", "noconstant"),
    ("bias_rate", "noconstant"),
    ("holdout_after", "holdout_off"),
]


def idle_options(config: Config, trained_loss: str | None = None) -> Iterator[str]:
    """Yield the warnings. `trained_loss` is the loss that made the weights, under -t."""
    if not config.sweeps:
        yield from ignored_by_rule(config)
    for name in sorted(config.given):
        needs = OPTIONS[name].needs
        if needs and not any(map(config.is_set, needs)):
            yield f"--{name} does nothing without --{needs[0]}"
    for name, other in _IDLE_WITH:
        if name in config.given and config.is_set(other):
            yield f"--{name} does nothing with --{other}"
    yield from _idle_for_decisions(config)
    for name in ("confidence", "active", "shuffle", "checkpoint_every", "resume", "weigh_holdout"):
        if config.testonly and config.is_set(name):
            yield f"--{name} does nothing with -t"
    yield from _idle_for_tables(config)
    yield from _idle_for_text(config)
    yield from _idle_for_passes(config)
    yield from _unsuited_limit(config)
    yield from _unsuited_link(config, trained_loss or config.loss_function)
    if config.testonly and config.initial_regressor is None:
        yield "-t without -i predicts from a blank model"


def ignored_by_rule(config: Config) -> Iterator[str]:
    rule = config.rule
    for name in sorted(config.given):
        if not rule.takes(name):
            yield f"--{name} does nothing for {rule.title}"
    if "initial_weight" in config.given and config.initial_weight and rule.ignores_weights:
        yield (
            f"--initial_weight does nothing for what {rule.title} learns; "
            "only features that it never learns keep that weight"
        )


def _idle_for_decisions(config: Config) -> Iterator[str]:
    task = config.task
    idle = {"link", "constant"} if task.decides else set()
    if task.explores:
        idle |= config.explorer.unused_options
    named = len(config.action_words or config.label_names)
    if task.has_policies and 0 < named < config.classes:
        yield (
            f"only {named} of the {config.classes} actions of --{task.class_option} have a word, "
            "and the policy can choose the others too; they are shown as numbers"
        )
    explorer = config.explorer_option
    if config.predict_only_model and config.explorer.needs_state:
        yield (
            f"--predict_only_model drops the state that --{explorer} needs, so the saved model "
            "will explore as if it had learned nothing"
        )
    for name in sorted(filter(config.is_set, config.given & idle)):
        if name in EXPLORER_OPTIONS and not explorer:
            owner = next(flag for flag in reversed(EXPLORERS) if name in EXPLORERS[flag].options)
            yield f"--{name} does nothing without --{owner}"
        else:
            other = explorer if name in EXPLORER_OPTIONS else config.task_option
            yield f"--{name} does nothing with --{other}"


def _idle_for_tables(config: Config) -> Iterator[str]:
    parts = (config.predictions or "").lower().split(".")[1:]
    if {"csv", "tsv", "parquet"}.intersection(parts[-2:]):
        yield (
            f"-p writes VW's lines, so {config.predictions} will be no table; "
            "for one with a header, give --predictions_table in its place"
        )
    for name in config.value_columns if config.columns else ():
        schema = schema_of(config)
        if all(schema[at].name != name for at in schema.finder.find_name(name)):
            yield f"--value_columns {name} does nothing, since the schema has no such name"
    if config.data and config.predictions_table is None:
        for name in sorted(config.given & {"with_columns", "top_classes"}):
            yield f"--{name} does nothing without --predictions_table"


def _idle_for_text(config: Config) -> Iterator[str]:
    if "ngram" not in config.given:
        return
    sizes, schema = sizes_by_group("ngram", config.ngram, least=1), schema_of(config)
    texts = (*config.word_pairs, *config.char_ngrams)
    namespaces = (utf8(named_namespace("ngram", name, schema)) for name in texts)
    if any(sizes[group_of(each, config.redefine)] > 1 for each in namespaces):
        yield (
            "--ngram also joins the pairs and runs that --auto, --word_pairs or --char_ngrams "
            "make of a text, which tends to give a worse model; leave --ngram out"
        )


def _idle_for_passes(config: Config) -> Iterator[str]:
    if "holdout_period" in config.given and (config.holdout_after or not config.holds_out):
        yield "--holdout_period does nothing with one pass, --holdout_after or --holdout_off"
    if config.testonly:
        return
    for name in ("early_terminate", "weigh_holdout"):
        if name in config.given and not config.holds_out:
            yield f"--{name} does nothing with one pass or --holdout_off"
    if config.sweeps and config.holds_out_unweighted:
        yield (
            "--classweight does nothing to the held-out examples, so a sweep favours the "
            "candidates that heed it least; give --weigh_holdout"
        )
    # With -i, it is the next of a series of runs that takes the lower rate.
    is_only_pass = config.passes == 1 and config.initial_regressor is None
    takes_decay = config.rule.takes("decay_learning_rate")
    if "decay_learning_rate" in config.given and is_only_pass and takes_decay:
        yield "--decay_learning_rate does nothing until a second pass; see --passes"


def _unsuited_limit(config: Config) -> Iterator[str]:
    lowest = config.min_prediction if "min_prediction" in config.given else None
    if config.classifies and config.has_two_sides and lowest is not None and lowest >= 0:
        yield (
            "--min_prediction limits the score, which is no probability; the negative class "
            "needs scores below 0"
        )


def _unsuited_link(config: Config, loss: str) -> Iterator[str]:
    link = config.link
    if config.probabilities and loss != "logistic":
        yield "--probabilities are meaningful only for a model of --loss_function logistic"
    if link == "identity" or config.task.decides:
        return
    if config.binary:
        if "link" in config.given:
            yield "--link does nothing with --binary"
    elif config.probabilities:
        if "link" in config.given and link != "logistic":
            yield "--link does nothing with --probabilities"
    elif loss != (needed := LOSS_OF_LINK[link]):
        meaning = "counts" if link == "poisson" else "probabilities"
        yield (
            f"--link {link} turns scores into {meaning} only for a model trained with "
            f"--loss_function {needed}, and this one's loss is {loss}; "
            "train with that loss, or give --link identity"
        )
    elif config.outputs > 1 and "link" in config.given and config.predictions and not config.scores:
        yield "--link does nothing to the classes that -p holds; give --probabilities or --scores"
