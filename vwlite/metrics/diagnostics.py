"""Warnings about a run that succeeded, but whose model or figures may be poor."""

import math
from array import array
from collections.abc import Callable, Iterator
from itertools import pairwise

from vwlite.core.buffer import Buffer
from vwlite.core.table import WeightTable
from vwlite.metrics.evaluation import Evaluation
from vwlite.metrics.history import LabelOrder
from vwlite.metrics.run_stats import RunStats
from vwlite.model.model import Model
from vwlite.options.config import Config
from vwlite.options.idle import ignored_by_rule

MANY_TO_JUDGE = 100  # examples; on fewer, a model must lose by more than chance would explain
FEWEST_TO_JUDGE = 20
FEWEST_HELD_OUT = 4  # they are a sample of all the data, which a few rows to score may not be
CHANCE = 20  # a squared t statistic that luck seldom reaches
LATE_SHARE = 0.25  # of the examples learned; their loss stands for that of the finished model
CLIPPED_SHARE = 0.25  # of the predictions, if by any amount
FAR_CLIPPED_SHARE = 0.1  # if by so much as to matter, or into another class
FEWEST_EXPECTED_TURNS = 20
FEWEST_EXPECTED_HELD_OUT = 20  # examples of a label, which chance would not bring to none
SORTED_SHARE = 0.1  # of the turns that a random order would take
FEWEST_TURNS_FOR_RUNS = 50
RUNS_SHARE = 0.6  # of the way that the label would move in a random order
LEAST_GAIN = 0.005  # of a search, over a constant
CLOSE_SHARE = 0.05  # of a constant's loss, which the last examples' may gain by chance, if many
CROWDED_SHARE = 0.5  # of the slots; by then every other feature shares its slot
ROOMY_LOAD = 1 / 8  # features to a slot
SAMPLED_SLOTS = 1024
LARGE_IMPORTANCE = 100  # for rates that are set for importances of about 1
NO_BETTER = "the model is no better than a constant prediction"
CHECK_THE_DATA = "check that this data is like that which it was trained on"


Check = Callable[[Model, RunStats], Iterator[str]]


def diagnostics(model: Model, stats: RunStats) -> list[str]:
    """Return the warnings about a run that has ended."""
    # Only now is it known which rule a sweep has chosen.
    idle = ignored_by_rule(model.config) if model.config.sweeps else ()
    checks = (on_order, on_holdout, on_clipping, on_loss, on_evidence, on_crowding)
    return [*idle, *(warning for check in checks for warning in check(model, stats))]


def on_order(model: Model, stats: RunStats) -> Iterator[str]:
    """Warn of sorted input. In a random order, the label rises as often as it falls. Sorted
    numbers do only one of the two, and classes that come in blocks do little of either."""
    config, order = model.config, stats.metrics.order
    if config.solves_in_rounds:
        return
    labels = order.labels.points()
    ties = sum((count / order.examples) ** 2 for _, count in labels)  # by chance
    expected = order.examples * (1 - ties) / 2
    has_classes, changes = config.task.labels.has_classes, order.rises + order.falls
    if has_classes and changes >= RUNS_SHARE * 2 * expected:
        return  # they come in no runs, even if they take turns and so seldom fall
    turns = min(order.rises, order.falls)
    if expected >= FEWEST_EXPECTED_TURNS and turns < SORTED_SHARE * expected:
        remedy = _shuffling(config) + (
            "" if config.task.decides or config.cluster else ", or --auto"
        )
        yield (
            "the input is sorted by label, so the model favours the last labels and the loss "
            f"reported while training is too good; {remedy}"
        )
    elif (
        expected >= FEWEST_TURNS_FOR_RUNS
        and _is_swayed_by_runs(config)
        and (has_classes or _share_of_distance(order, labels) < RUNS_SHARE)
    ):
        or_else = "" if config.cluster else ", or judge a forecast by --holdout_after"
        yield (
            "neighbouring examples have similar labels, so each is predicted with help from "
            "those before it, and the final model may be much worse than it seemed; "
            f"{_shuffling(config)}{or_else}"
        )


def _is_swayed_by_runs(config: Config) -> bool:
    """Return whether runs of similar labels would flatter the loss. A daemon's is its real one."""
    has_one_label = not (config.task.decides or config.task.labels.has_several)
    return has_one_label and not (config.holds_out_apart or config.daemon)


def _share_of_distance(order: LabelOrder, labels: list[tuple[float, float]]) -> float:
    """Return how far the label has moved, as a share of how far it would in a random order."""
    examples, below, expected = order.examples, 0.0, 0.0
    for (low, count), (high, _) in pairwise(labels):
        below += count
        expected += (high - low) * 2 * below * (1 - below / examples)  # steps over this gap
    # A wild label makes two long steps, but only one if it comes first or last.
    return (order.distance + labels[-1][0] - labels[0][0]) / expected


def _shuffling(config: Config) -> str:
    return "shuffle the rows of the files first" if config.cluster else "use --shuffle"


def on_holdout(model: Model, stats: RunStats) -> Iterator[str]:
    """Warn if the labels come in a cycle that the holdout period is in step with."""
    config, order, evaluation = model.config, stats.metrics.order, stats.metrics.evaluation
    if not config.holds_out or config.holds_out_apart:
        return
    found, held_out = evaluation.count_labels(), evaluation.counts.sums["examples"]
    if not 0 < found * FEWEST_EXPECTED_HELD_OUT < held_out:  # then no more labels can be common
        return
    least = FEWEST_EXPECTED_HELD_OUT * order.examples / held_out
    if found < (expected := sum(count >= least for _, count in order.labels.points())):
        yield (
            f"the held-out examples have only {found} of {expected} common labels, so the rows "
            "seem to come in a cycle, and a held-out label may never be learned; give another "
            "--holdout_period, or shuffle the data beforehand"
        )


def on_clipping(model: Model, stats: RunStats) -> Iterator[str]:
    """Warn if the limits of the scores, and not the weights, decide many predictions."""
    evaluation, (low, high) = stats.metrics.evaluation, model.task.score_range
    clipped, far = evaluation.clipped_rows(model, low, high)
    total = evaluation.counts.watched_rows
    if clipped and (clipped >= CLIPPED_SHARE * total or far >= FAR_CLIPPED_SHARE * total):
        yield (
            f"clipping to the model's range, {low:g} to {high:g}, decided {clipped:,} of "
            f"{total:,} predictions: {evaluation.clipping_effect}; widen it with --min_prediction "
            "and --max_prediction, or check the scale of the features"
        )


def on_loss(model: Model, stats: RunStats) -> Iterator[str]:
    """Warn if the model that the run ends with predicts worse than a constant."""
    evaluation = stats.metrics.evaluation
    config = evaluation.config  # after --auto, it is that of the fit on held-out rows
    examples, loss = int(evaluation.counts.sums["examples"]), evaluation.average_loss()
    fewest = FEWEST_HELD_OUT if config.holds_out else FEWEST_TO_JUDGE
    if loss is None or examples < fewest or evaluation.count_labels() == 1:  # then nothing can win
        return
    least_gain = LEAST_GAIN + min(CHANCE / 2 / examples, 0.1)  # since it is the best of many tries
    if loss.model <= loss.constant - abs(loss.constant) * least_gain:
        return
    if config.auto:
        yield f"{NO_BETTER}; {_advice(config, evaluation)}"
        return
    is_behind = (
        loss.model > loss.constant + abs(loss.constant) * 1e-5
    )  #  a tie within rounding is no defeat
    measured, figures = examples, f"{loss.model:.6g} against {loss.constant:.6g}"
    if not (config.holds_out or config.testonly or config.solves_in_rounds):
        # The progressive loss is also that of the first examples, which any model gets wrong.
        late_examples, late_loss = stats.metrics.curve.latest(LATE_SHARE)
        if late_loss is not None:
            measured, loss = late_examples, loss._replace(model=late_loss)
            figures += f", and {late_loss:.6g} on the last {measured:,} examples"
    # On few examples, a sound model may trail a constant that was picked in hindsight.
    if examples >= MANY_TO_JUDGE:
        margin = 0.0
    elif evaluation.loss_is_error_rate:  # three standard errors of the difference of two rates
        margin = 3 * math.sqrt((loss.model + loss.constant) / measured)
    else:
        margin = abs(loss.constant) * CHANCE / max(measured - 1, 1)
    if is_behind and loss.model > loss.constant + margin:
        yield (
            f"the model loses to a constant prediction (average loss {figures}); "
            + _advice(config, evaluation)
        )
    elif examples >= MANY_TO_JUDGE and not config.testonly:
        by_chance = min(CLOSE_SHARE + 2 / math.sqrt(measured), 3 * CLOSE_SHARE)
        is_close = loss.model > loss.constant * (1 - by_chance)
        if is_close and _causes(config, evaluation):  # without one, the data may just be hard
            yield f"{NO_BETTER}; {_advice(config, evaluation)}"


def on_evidence(model: Model, stats: RunStats) -> Iterator[str]:
    """Warn if a policy's estimated value rests on too little, or on unsound probabilities."""
    if found := stats.metrics.evaluation.off_policy():
        yield from found.warnings()


def _causes(config: Config, evaluation: Evaluation) -> list[str]:
    from vwlite.readers.causes import likely_causes  # most runs need not import it

    return [*_causes_in_weights(config, evaluation), *evaluation.causes(), *likely_causes(config)]


def _causes_in_weights(config: Config, evaluation: Evaluation) -> Iterator[str]:
    if config.holds_out_unweighted:
        yield "it learned with --classweight, but is judged without (--weigh_holdout)"
    sums = evaluation.counts.sums
    mean = sums["weight"] / sums["examples"]
    if mean > LARGE_IMPORTANCE and not (config.auto or config.solves_in_rounds):
        yield f"importances of {mean:.3g} on average are too large (divide them by that)"


def _advice(config: Config, evaluation: Evaluation) -> str:
    """Name the likely causes of a poor model, or else what to try."""
    if config.testonly:
        return CHECK_THE_DATA
    if causes := _causes(config, evaluation):
        return ", and ".join(causes) + ("; try --auto" if _or_auto(config) else "")
    if config.initial_regressor and not config.sweeps:
        return f"{CHECK_THE_DATA}, or {_remedy(config)}"
    return _remedy(config) + _or_auto(config)


def _remedy(config: Config) -> str:
    if config.auto:
        return "check that the features tell the label"
    if config.solves_in_rounds:
        return "try another --l2 or --l1"
    if config.tune:
        solvable = config.loss_function == "logistic" or config.loss.is_squared
        is_open = not (config.task.decides or config.initial_regressor)
        other = "try --coord_descent, or " if solvable and is_open else ""
        return f"no rate that was tried does better; {other}check that the features tell the label"
    if config.sweep:
        return "sweep other values, or try --tune"
    rate = f"--{config.rule.options[0]}"
    return f"try another {rate}, or --tune" + (" on one machine" if config.cluster else "")


def _or_auto(config: Config) -> str:
    return "" if config.auto or config.initial_regressor or config.task.decides else ", or --auto"


def on_crowding(model: Model, stats: RunStats) -> Iterator[str]:
    """Warn if training has filled so much of the table that features must share weights."""
    table = model.rule.table
    if model.config.testonly or table.rows_held < CROWDED_SHARE * _rows(table):
        return
    share = used_share(table)
    if share >= CROWDED_SHARE and table.bits < 32:
        load = -math.log(max(1 - share, 1 / SAMPLED_SLOTS))  # as features fall at random
        bits = min(table.bits + math.ceil(math.log2(load / ROOMY_LOAD)), 32)
        yield (
            f"the weight table of -b {table.bits} is about {share:.0%} full, so many features "
            f"are likely to share a weight; try -b {bits}{_or_auto(model.config)}"
        )


def used_share(table: WeightTable) -> float:
    """Estimate the share of rows in use from a sample, as a full scan can outlast the run."""
    rows = _rows(table)
    count = min(rows, SAMPLED_SLOTS)
    step = int(rows * 0.6180339887) | 1  # spreads evenly, and meets no row twice
    slots = array("I", [(at * step % rows) << table.output_bits for at in range(count)])
    cells, blank = bytes(table.read(Buffer(slots))), array("f", table.blank_cell).tobytes()
    return sum(not cells.startswith(blank, at * len(blank)) for at in range(count)) / count


def _rows(table: WeightTable) -> int:
    return 1 << (table.bits - table.output_bits)
