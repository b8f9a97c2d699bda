"""What goes into a run's report."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from vwlite.metrics import charts
from vwlite.metrics.counts import ClassCounts, ScalarCounts
from vwlite.metrics.diagnostics import diagnostics
from vwlite.metrics.figures import TITLES, average_loss, is_binary, tenths
from vwlite.metrics.report import Table, render_report
from vwlite.metrics.run_stats import RunStats
from vwlite.metrics.summary import Summary
from vwlite.model.model import Model
from vwlite.options.config import OPTIONS, Config
from vwlite.options.labels import ClassIndex
from vwlite.options.option import Kind
from vwlite.registry.rules import GRADIENT_FLAGS

FEWEST_IN_A_POINT = 20  # examples; the loss of fewer is noise that would set the chart's scale


def report_page(
    model: Model,
    stats: RunStats,
    summary: Summary,
    ranking: tuple[Sequence[str], Sequence[Sequence[str]]] | None,
    features: Sequence[tuple[str, float, float]],
) -> str:
    config = model.config
    tables = {"Sweep": Table(*ranking)} if ranking else {}
    if features:
        rows = [(name, f"{weight:+.6g}", f"{count:,.0f}") for name, weight, count in features]
        tables["Top features"] = Table(("feature", "weight", "count"), rows)
    return render_report(
        title=", ".join(config.data) or config.cache_file or "standard input",
        description=_description(model, stats, summary),
        warnings=diagnostics(model, stats),
        metrics=_metrics_table(model, stats, summary),
        settings=Table(("option", "value"), list(_settings(config))),
        charts=[*_learning_charts(model, stats), *_prediction_charts(model, stats)],
        tables=tables,
    )


def _description(model: Model, stats: RunStats, summary: Summary) -> str:
    config, best_pass = model.config, stats.passes.best_pass
    measured = f"{stats.metrics.counts.sums['examples']:,}"
    if best_pass is not None:
        basis = (
            f"{measured} held-out examples in the best pass, {best_pass + 1} of {summary.passes}"
        )
    elif summary.held_out:
        basis = "nothing, because the holdout set is empty"
    elif config.testonly:
        basis = f"{measured} labelled examples"
    else:
        basis = f"{measured} labelled examples, each predicted before it was learned"
    doing = "Predicting with a model of" if config.testonly else "Trained by"
    return f"{doing} {config.rule.title}. Measured on {basis}."


def _metrics_table(model: Model, stats: RunStats, summary: Summary) -> Table:
    loss = average_loss(stats.metrics.counts, model.config)
    titled = {"average loss": loss} if loss else {}
    titled |= {TITLES[key]: figure for key, figure in summary.metrics.items()}
    rows = [(title, f"{each.model:.6f}", f"{each.constant:.6f}") for title, each in titled.items()]
    return Table(("metric", "model", "best constant"), rows)


def _settings(config: Config) -> Iterator[tuple[str, str]]:
    implied = GRADIENT_FLAGS if config.adaptive and config.normalized and config.invariant else ()
    for name, option in OPTIONS.items():
        is_rate = name in config.rule.options and option.kind is Kind.TUNABLE
        value = getattr(config, name)
        is_telling = (is_rate and value) or name in ("bit_precision", "loss_function")
        if name not in ("data", "report") and (
            is_telling or (config.is_set(name) and name not in implied)
        ):
            values = value if option.repeats else ["on" if value is True else value]
            yield option.flag, " ".join(map(str, values))


def _learning_charts(model: Model, stats: RunStats) -> Iterator[charts.Chart]:
    loss = average_loss(stats.metrics.counts, model.config)
    if points := list(curve_points(stats.metrics.curve.state)):
        yield charts.learning_curve(points, loss.constant if loss else None)
    if (best_pass := stats.passes.best_pass) is not None:
        yield charts.holdout_losses(stats.passes.losses, best_pass)


def curve_points(stretches: list[dict[str, float]]) -> Iterator[tuple[float, float, float]]:
    """Examples so far, their average loss, and the average since the last point."""
    keys = ("examples", "weight", "loss")
    totals = list(
        zip(*(accumulate([each[key] for each in stretches]) for key in keys), strict=True)
    )
    last_examples = last_weight = last_loss = 0.0
    for examples, weight, loss in totals:
        is_due = examples - last_examples >= FEWEST_IN_A_POINT or examples == totals[-1][0]
        if is_due and weight > last_weight:
            yield examples, loss / weight, (loss - last_loss) / (weight - last_weight)
            last_examples, last_weight, last_loss = examples, weight, loss


def _prediction_charts(model: Model, stats: RunStats) -> Iterator[charts.Chart]:
    counts, config = stats.metrics.counts, model.config
    if not counts.sums["examples"]:
        return
    if isinstance(counts, ClassCounts):
        true, _, hits, *confusion = counts.table()
        if confusion:
            yield charts.confusion(confusion, ClassIndex(config, model.task.last_class).names)
        else:
            yield charts.recalls([hit / all for hit, all in zip(hits, true, strict=True) if all])
    elif is_binary(counts, config):
        yield from _binary_charts(counts, config)
    elif residuals := counts.residuals.points():
        yield charts.residuals(residuals)


def _binary_charts(counts: ScalarCounts, config: Config) -> Iterator[charts.Chart]:
    if counts.negatives and counts.positives:
        yield charts.roc(counts.negatives.points(), counts.positives.points())
    if parts := tenths(counts, config):
        yield charts.calibration([(p.predicted / p.weight, p.observed / p.weight) for p in parts])
