"""The report: one HTML page that needs no other file and runs no script."""

import math
import os
from collections.abc import Iterator, Sequence
from importlib import resources

from jinja2 import Environment, StrictUndefined

from vwlite import __version__
from vwlite.callbacks import plural, printable
from vwlite.inspection.findings import Effect, Findings
from vwlite.metrics import charts
from vwlite.metrics.diagnostics import LEAST_GAIN, MANY_TO_JUDGE, diagnostics
from vwlite.metrics.evaluation import Chart, Figure, weakest_classes
from vwlite.metrics.run_stats import RunStats
from vwlite.metrics.summary import Summary
from vwlite.model.model import Model
from vwlite.options.columns import schema_of
from vwlite.options.config import OPTIONS, Config
from vwlite.options.labels import side_words
from vwlite.options.option import Kind
from vwlite.report.headings import headings_by_name
from vwlite.report.wording import Wording

FEWEST_IN_A_POINT = 20  # examples; the loss of fewer is noise that would set the chart's scale
LONGEST_SETTING = 160  # characters; a longer value is folded away
PREDICTED = ("label", "reward", "cost_column")  # the roles of a column that names the page

Table = tuple[Sequence[str], Sequence[Sequence[str]]]  # column titles, and rows


def report_page(
    model: Model, stats: RunStats, summary: Summary, ranking: Table | None, findings: Findings
) -> str:
    config, evaluation = model.config, stats.metrics.evaluation
    loss = evaluation.average_loss()
    figures = ({"average loss": loss} if loss else {}) | summary.metrics
    metrics = [(title, *map(_figure, figure)) for title, figure in figures.items()]
    labels = [column.name for column in schema_of(config) if column.role in PREDICTED]
    source = ", ".join(map(os.path.basename, config.data)) or config.cache_file
    counted = int(stats.metrics.counts.sums["examples"])
    wording = Wording(config, headings_by_name(config))
    features = [
        (wording.feature(name), f"{weight:+.6g}", f"{count:,}")
        for name, weight, count, _ in findings.top_features
    ]
    return _render(
        title=" in ".join(filter(None, [*map(wording.column, labels[:1]), source])) or "Report",
        verdict=summary.off_policy.verdict() if summary.off_policy else _verdict(loss),
        few_examples=plural(counted, "labelled example") if 0 < counted < MANY_TO_JUDGE else "",
        in_sample=summary.in_sample and counted,
        meaning=evaluation.in_words(summary.metrics) if summary.metrics else "",
        description=_description(model, stats, summary, counted),
        warnings=[*summary.input_warnings, *diagnostics(model, stats)],
        metrics=(("metric", "model", "best constant"), metrics),
        policies=summary.off_policy.table() if summary.off_policy else ((), ()),
        charts=list(_charts(model, stats, loss.constant if loss else None)),
        columns=[(wording.column(each.column), each.with_crosses) for each in findings.top_columns],
        features=(("feature", "weight", "count" if config.top_features else "in sample"), features),
        positive=side_words(config)[1] if config.has_two_sides else "",
        scores_costs=config.task.scores_costs,
        has_curves=bool(config.view),
        effects=[(wording.column(name), image) for name, image in _effect_charts(findings.effects)],
        sample=f"{findings.sampled_rows:,} {'actions' if config.task.is_multiline else 'rows'}",
        has_events=config.task.is_multiline,
        classes=(summary.class_titles, [each.cells() for each in summary.classes]),
        weakest=(summary.class_titles, [each.cells() for each in weakest_classes(summary.classes)]),
        sweep=ranking,
        settings=list(_settings(config)),
    )


def _figure(number: float) -> str:
    """Give six significant digits or so, whatever the scale of the label."""
    return f"{number:,.0f}" if 1e4 <= abs(number) < 1e12 else f"{number:#,.6g}"


def _verdict(loss: Figure | None) -> str:
    if loss is None:
        return "There was no labelled example to judge the model by."
    if not 0 < loss.constant < math.inf:
        return "These labels give no constant prediction to compare the model with."
    gain = 1 - loss.model / loss.constant
    if gain < LEAST_GAIN:
        standing = "worse" if gain < -LEAST_GAIN else "no better"
        return f"The model is {standing} than a constant prediction."
    return f"The model's loss is {gain:.1%} below that of the best constant prediction."


def _render(**content: object) -> str:
    """Fill in report.html, which raises if it is not given one of its variables."""
    environment = Environment(autoescape=True, undefined=StrictUndefined, finalize=_finalize)
    source = resources.files("vwlite.report").joinpath("report.html").read_text("utf-8")
    return environment.from_string(source).render(version=__version__, **content)


def _finalize(value: object) -> object:
    """Make plain strings printable. A macro returns markup, which is a subclass of str."""
    return printable(value) if type(value) is str else value


def _description(model: Model, stats: RunStats, summary: Summary, counted: int) -> str:
    config, best_pass = model.config, stats.passes.best_pass
    measured = f"{summary.off_policy.examples if summary.off_policy else counted:,}"
    if summary.held_out and not config.holds_out:
        basis = f"{measured} examples that were held out of a trial with the chosen settings"
    elif best_pass is not None:
        passes = len(stats.passes.losses)
        basis = f"{measured} held-out examples in the best pass, {best_pass + 1} of {passes}"
    elif summary.held_out:
        basis = "nothing, because the holdout set is empty"
    elif config.testonly or config.solves_in_rounds:
        basis = f"{measured} labelled examples"
    elif summary.in_sample:
        basis = f"{measured} predictions, in {summary.passes} passes over the labelled examples"
    else:
        basis = f"{measured} labelled examples, each predicted before it was learned"
    doing = "Predicting with a model of" if config.testonly else "Trained by"
    weighted = " Each class counts by its --classweight." * summary.has_class_weights
    origin = _origin(config, stats.metrics.evaluation.config) if counted else ""
    return f"{doing} {config.rule.title}. Measured on {basis}.{origin}{weighted}"


def _origin(config: Config, measured: Config) -> str:
    """Say where the held-out examples come from, unless they are spread through the input."""
    if config.validation is not None:
        return f" They come from {os.path.basename(config.validation)}."
    if config.holds_out_apart:
        return " They come from the end of the input."
    return " They are the latest by date." if measured.holds_out_apart else ""


def _settings(config: Config) -> Iterator[tuple[str, str, str]]:
    """Yield each telling option's flag and value, and a short form of the value if it is long."""
    for name, option in OPTIONS.items():
        is_rate = name in config.rule.options and option.kind == Kind.TUNABLE
        value = getattr(config, name)
        is_telling = (is_rate and value) or name in ("bit_precision", "loss_function")
        if name not in ("report", "action_rows") and (
            is_telling or (config.is_set(name) and name not in config.implied_flags)
        ):
            values = value if option.repeats else ["on" if value is True else value]
            text = " ".join(map(str, values))
            short = plural(len(values), "value") if len(values) > 1 else f"{text[:40]}..."
            yield option.flag, text, short if len(text) > LONGEST_SETTING else ""


def _charts(model: Model, stats: RunStats, constant_loss: float | None) -> Iterator[Chart]:
    if points := list(curve_points(stats.metrics.curve.state)):
        config = stats.metrics.evaluation.config
        title = "Loss along the input" if config.testonly else "Learning curve"
        # The curve is of the learned rows, and the constant's loss of those that are held out.
        are_alike = not (config.holds_out_apart or config.holds_out_unweighted)
        yield charts.loss_curve(title, points, constant_loss if are_alike else None)
    if (best_pass := stats.passes.best_pass) is not None:
        yield charts.holdout_losses(stats.passes.losses, best_pass)
    if stats.metrics.counts.sums["examples"]:
        yield from stats.metrics.evaluation.charts(model)


def _effect_charts(effects: Sequence[Effect]) -> Iterator[Chart]:
    """Draw them all on one scale, so that a small effect looks small."""
    means = [mean for each in effects for curve in each.curves.values() for mean in curve]
    for effect in effects:
        yield charts.effect(*effect, (min(means), max(means)))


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
