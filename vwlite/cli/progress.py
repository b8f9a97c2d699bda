"""VW's progress table and summary, as text."""

from collections.abc import Iterator, Sequence

from vwlite.callbacks import ProgressRow
from vwlite.metrics.figures import TITLES
from vwlite.metrics.summary import Summary
from vwlite.options.config import OPTIONS, Config
from vwlite.options.labels import shown_words
from vwlite.options.option import Kind

TABLE_HEADER = """\
average  since         example        example        current        current  current
loss     last          counter         weight          label        predict features"""


def preamble(config: Config, sources: Sequence[str]) -> Iterator[str]:
    yield f"Reading datafile = {', '.join(sources)}"
    yield f"Num weight bits = {config.bit_precision}"
    settings = [
        f"{name} {getattr(config, name):g}"
        for name, option in OPTIONS.items()
        if name in config.rule.options and option.kind is Kind.TUNABLE and option.type is not str
    ]
    doing = "only testing" if config.testonly else ", ".join(settings)
    yield ("learner = a sweep" if config.sweeps else f"learner = {config.rule.title} ({doing})")
    yield f"loss function = {config.loss_function}"


def table_row(row: ProgressRow, config: Config) -> str:
    absent = "unknown" if row.held_out else "n.a."
    prediction = _label(row.prediction, config)
    if row.probability is not None:
        prediction += f"({row.probability:.0%})"
    columns = [
        f"{_loss(row.average_loss, absent):<8}",
        f"{_loss(row.recent_loss, absent):<8}",
        f"{row.examples:>12}",
        f"{row.weight:>14.1f}",
        f"{'unknown' if row.label is None else _label(row.label, config):>14}",
        f"{prediction:>14}",
        f"{row.features:>8}",
    ]
    return " ".join(columns) + " h" * row.held_out


def _loss(loss: float | None, absent: str) -> str:
    """In eight characters. Only decimals are ever cut, where VW would cut off digits that count."""
    if loss is None:
        return absent
    return f"{loss:.6f}"[:8].rstrip(".") if abs(loss) < 9_999_999 else f"{loss:.2e}"


def _label(label: float, config: Config) -> str:
    if config.task.predictions.is_class:
        names = shown_words(config)
        name = names[int(label) - 1] if 0 < label <= len(names) else f"{label:.0f}"
        return name if len(name) <= 14 else name[:11] + "..."
    return f"{label:.4f}" if abs(label) < 1e8 else f"{label:.6e}"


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
    mark = " h" * summary.held_out
    if summary.average_loss is not None:
        yield f"average loss = {summary.average_loss:.6f}{mark}"
    else:
        yield f"average loss = {'undefined (no holdout)' if summary.held_out else 'n.a.'}"
    if summary.log_loss is not None:
        yield f"average multiclass log loss = {summary.log_loss:.6f}{mark}"
    if summary.best_constant is not None:
        yield f"best constant = {summary.best_constant:.6f}"
    if summary.best_constant_loss is not None:
        yield f"best constant's loss = {summary.best_constant_loss:.6f}"
    yield f"total feature number = {summary.features}"
    if summary.queries is not None:
        yield f"total queries = {summary.queries}"
    if summary.skipped_lines:
        yield f"bad lines skipped = {summary.skipped_lines}"
    if summary.metrics:
        yield ""
    for key, (model, constant) in summary.metrics.items():
        yield f"{TITLES[key]} = {model:.6f}{mark} (constant: {constant:.6f})"
