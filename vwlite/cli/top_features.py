"""The list of --top_features, as text."""

from collections.abc import Iterator, Sequence

from vwlite.inspection.top_features import TopFeature
from vwlite.metrics.report import printable


def top_feature_lines(features: Sequence[TopFeature]) -> Iterator[str]:
    rows = [["rank", "effect", "weight", "count", "feature"]] + [
        [str(rank), f"{effect:.4g}", f"{weight:+.6g}", str(examples), printable(name)]
        for rank, (name, weight, examples, effect) in enumerate(features, 1)
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield ""
    yield "top features (effect: how far each moves the score, as a standard deviation)"
    for *figures, name in rows:
        yield "  ".join([*map(str.rjust, figures, widths), name])
