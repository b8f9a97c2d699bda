"""A sweep's ranking, as text."""

from collections.abc import Iterator


def ranking_lines(titles: list[str], rows: list[list[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(titles, *rows, strict=True)]
    yield ""
    for *figures, flags in (titles, *rows):
        yield "  ".join([*map(str.rjust, figures, widths), flags])
    yield f"best flags = {rows[0][-1]}"
