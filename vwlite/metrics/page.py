"""The report: one HTML page that needs no other file and runs no script."""

from collections.abc import Iterator, Sequence
from importlib import resources

from jinja2 import Environment, StrictUndefined

from vwlite import __version__
from vwlite.callbacks import printable
from vwlite.metrics import charts
from vwlite.metrics.diagnostics import diagnostics
from vwlite.metrics.evaluation import Chart
from vwlite.metrics.run_stats import RunStats
from vwlite.metrics.summary import Summary
from vwlite.model.model import Model
from vwlite.options.config import OPTIONS, Config
from vwlite.options.option import Kind
from vwlite.registry.rules import GRADIENT_FLAGS

FEWEST_IN_A_POINT = 20  # examples; the loss of fewer is noise that would set the chart's scale

Table = tuple[Sequence[str], Sequence[Sequence[str]]]  # column titles, and rows


def report_page(
    model: Model,
    stats: RunStats,
    summary: Summary,
    ranking: Table | None,
    features: Sequence[tuple[str, float, int, float]],
) -> str:
    config, loss = model.config, stats.metrics.evaluation.average_loss()
    figures = ({"average loss": loss} if loss else {}) | summary.metrics
    metrics = [(title, f"{own:.6f}", f"{rival:.6f}") for title, (own, rival) in figures.items()]
    tables = {"Sweep": ranking} if ranking else {}
    if features:
        rows = [(name, f"{weight:+.6g}", f"{count:,}") for name, weight, count, _ in features]
        tables["Top features"] = ("feature", "weight", "count"), rows
    return render_report(
        title=", ".join(config.data) or config.cache_file or "standard input",
        description=_description(model, stats, summary),
        warnings=diagnostics(model, stats),
        metrics=(("metric", "model", "best constant"), metrics),
        settings=(("option", "value"), list(_settings(config))),
        charts=list(_charts(model, stats, loss.constant if loss else None)),
        tables=tables,
    )


def render_report(**content: object) -> str:
    """Fill in report.html, which raises if it is not given one of its variables."""
    environment = Environment(autoescape=True, undefined=StrictUndefined, finalize=_finalize)
    source = resources.files("vwlite.metrics").joinpath("report.html").read_text("utf-8")
    return environment.from_string(source).render(version=__version__, **content)


def _finalize(value: object) -> object:
    """Make plain strings printable. A macro returns markup, which is a subclass of str."""
    return printable(value) if type(value) is str else value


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


def _charts(model: Model, stats: RunStats, constant_loss: float | None) -> Iterator[Chart]:
    if points := list(curve_points(stats.metrics.curve.state)):
        yield charts.learning_curve(points, constant_loss)
    if (best_pass := stats.passes.best_pass) is not None:
        yield charts.holdout_losses(stats.passes.losses, best_pass)
    if stats.metrics.counts.sums["examples"]:
        yield from stats.metrics.evaluation.charts(model)


def curve_points(bins: list[dict[str, float]]) -> Iterator[tuple[float, float, float]]:
    """Yield the examples so far, their average loss, and the average since the last point."""
    examples: float = 0
    weight = loss = last_examples = last_weight = last_loss = 0.0
    for each in bins:
        examples += each["examples"]
        weight += each["weight"]
        loss += each["loss"]
        is_due = examples - last_examples >= FEWEST_IN_A_POINT or each is bins[-1]
        if is_due and weight > last_weight:
            yield examples, loss / weight, (loss - last_loss) / (weight - last_weight)
            last_examples, last_weight, last_loss = examples, weight, loss
