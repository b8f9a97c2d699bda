"""What the command prints of a run: VW's progress table and summary, and the closing tables."""

from collections.abc import Iterator, Sequence

from vwlite.callbacks import ProgressRow, printable
from vwlite.metrics.evaluation import ClassFigures, weakest_classes
from vwlite.metrics.summary import Summary
from vwlite.options.config import OPTIONS, Config
from vwlite.options.option import Kind
from vwlite.registry import load
from vwlite.training.results import Outcome

TABLE_HEADER = """\
average  since         example        example        current        current  current
loss     last          counter         weight          label        predict features"""


def preamble(config: Config, sources: Sequence[str]) -> Iterator[str]:
    yield f"Reading datafile = {', '.join(sources)}"
    yield f"Num weight bits = {config.bit_precision}"
    settings = [
        f"{name} {getattr(config, name):g}"
        for name, option in OPTIONS.items()
        if name in config.rule.options and option.kind == Kind.TUNABLE and option.type is not str
    ]
    doing = "only testing" if config.testonly else ", ".join(settings)
    yield ("learner = a sweep" if config.sweeps else f"learner = {config.rule.title} ({doing})")
    yield f"loss function = {config.loss_function}"


def table_row(row: ProgressRow, config: Config) -> str:
    absent = "unknown" if row.held_out else "n.a."
    label, prediction, features = row.cells or _cells(row, config)
    columns = [
        f"{_loss(row.average_loss, absent):<8}",
        f"{_loss(row.recent_loss, absent):<8}",
        f"{row.examples:>12}",
        f"{row.weight:>14.1f}",
        f"{_shortened(label) if row.cells else label:>14}",
        f"{_shortened(prediction) if row.cells else prediction:>14}",
        f"{features:>8}",
    ]
    return " ".join(columns) + (" h" if row.held_out else "")


def _cells(row: ProgressRow, config: Config) -> tuple[str, str, int]:
    format_cell = load(config.task.predictions.cell)
    prediction = format_cell(row.prediction, config)
    if row.probability is not None:
        prediction += f"({row.probability:.0%})"
    label = "unknown" if row.label is None else format_cell(row.label, config)
    return label, prediction, row.features


def _shortened(cell: str) -> str:
    return cell if len(cell) <= 14 else cell[:11] + "..."


def _loss(loss: float | None, absent: str) -> str:
    """Format a loss in eight characters. Unlike VW, never cut digits before the point."""
    if loss is None:
        return absent
    return f"{loss:.6f}"[:8].rstrip(".") if abs(loss) < 9_999_999 else f"{loss:.2e}"


def _metric(value: float) -> str:
    """Format a figure in six decimals, unless those would show under three of its digits."""
    return f"{value:.3e}" if 0 < abs(value) < 1e-4 else f"{value:.6f}"


def summary_lines(summary: Summary) -> Iterator[str]:
    yield ""
    yield "finished run"
    if summary.passes > 1:
        yield f"number of examples per pass = {summary.examples // summary.passes}"
        yield f"passes used = {summary.passes}"
    else:
        yield f"number of examples = {summary.examples}"
    yield f"weighted example sum = {summary.weight:.6f}"
    yield f"weighted label sum = {summary.label_sum:.6f}"
    mark = " h" if summary.held_out else ""
    if summary.average_loss is not None:
        yield f"average loss = {summary.average_loss:.6f}{mark}"
    else:
        yield f"average loss = {'undefined (no holdout)' if summary.held_out else 'n.a.'}"
    yield from summary.loss_lines
    yield f"total feature number = {summary.features}"
    if summary.queries is not None:
        yield f"total queries = {summary.queries}"
    if summary.skipped_lines:
        yield f"bad lines skipped = {summary.skipped_lines}"
    if summary.metrics:
        yield ""
        if summary.in_sample:
            yield "the metrics are of examples already learned; -t on others gives fair ones"
        if summary.has_class_weights:
            yield "the metrics are weighted by --classweight; -t gives them without it"
    for title, (model, constant) in summary.metrics.items():
        yield f"{title} = {_metric(model)}{mark} (constant: {_metric(constant)})"
    if summary.off_policy:
        titles, rows = summary.off_policy.table()
        policy_last = [[*row[1:], row[0]] for row in (titles, *rows)]
        yield from ["", *_aligned(policy_last), summary.off_policy.verdict()]
    if len(classes := summary.classes) > 2:  # two say little more than the lines above
        yield ""
        if weakest := weakest_classes(classes):
            yield f"the {len(weakest)} of {len(classes)} classes with the lowest F1"
            classes = weakest
        yield from _aligned([[*summary.class_titles[1:], "class"], *map(_class_row, classes)])


def _class_row(figures: ClassFigures) -> list[str]:
    name, *numbers = figures.cells()
    return [*numbers, printable(name)]


def closing_tables(outcome: Outcome) -> Iterator[str]:
    if outcome.ranking:
        titles, rows = outcome.ranking
        yield from ["", *_aligned([titles, *rows]), f"best flags = {rows[0][-1]}"]
    config = outcome.trainer.config
    meaning = "effect: how far each moves the score, as a standard deviation"
    if config.top_columns and (columns := outcome.findings.top_columns):
        rows = [["rank", "effect", "share", "with crosses", "column"]] + [
            [str(rank), f"{effect:.4g}", f"{share:.1%}", f"{whole:.1%}", printable(name)]
            for rank, (name, effect, share, whole) in enumerate(columns, 1)
        ]
        if all(each.share == each.with_crosses for each in columns):
            rows = [[*row[:3], row[4]] for row in rows]
        yield from ["", f"top columns ({meaning})", *_aligned(rows)]
    if config.top_features and (features := outcome.findings.top_features):
        rows = [["rank", "effect", "weight", "count", "feature"]] + [
            [str(rank), f"{effect:.4g}", f"{weight:+.6g}", str(examples), printable(name)]
            for rank, (name, weight, examples, effect) in enumerate(features, 1)
        ]
        yield from ["", f"top features ({meaning})", *_aligned(rows)]


def _aligned(rows: list[list[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for *figures, text in rows:
        yield "  ".join([*map(str.rjust, figures, widths), text])
