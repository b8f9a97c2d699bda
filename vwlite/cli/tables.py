"""The tables that can follow a run's summary."""

from collections.abc import Iterator

from vwlite.training.results import Outcome


def closing_tables(outcome: Outcome) -> Iterator[str]:
    if outcome.ranking:
        titles, rows = outcome.ranking
        yield from ["", *_aligned([titles, *rows]), f"best flags = {rows[0][-1]}"]
    if outcome.top_features:
        from vwlite.metrics.report import printable  # most runs need not import it

        rows = [["rank", "effect", "weight", "count", "feature"]] + [
            [str(rank), f"{effect:.4g}", f"{weight:+.6g}", str(examples), printable(name)]
            for rank, (name, weight, examples, effect) in enumerate(outcome.top_features, 1)
        ]
        title = "top features (effect: how far each moves the score, as a standard deviation)"
        yield from ["", title, *_aligned(rows)]


def _aligned(rows: list[list[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for *figures, text in rows:
        yield "  ".join([*map(str.rjust, figures, widths), text])
