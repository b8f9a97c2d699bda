"""The report: one HTML page that needs no other file and runs no script."""

from collections.abc import Mapping, Sequence
from importlib import resources
from typing import TYPE_CHECKING, NamedTuple

from vwlite import __version__
from vwlite.core.errors import UsageError

if TYPE_CHECKING:
    from vwlite.metrics.charts import Chart


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


def require_report_extra() -> None:
    from importlib.util import find_spec

    for library in ("jinja2", "matplotlib"):
        if find_spec(library) is None:
            raise UsageError(
                f'--report needs {library}; run pip install ".[report]" in the checkout'
            )


def printable(text: object) -> str:
    """Control characters and undecodable bytes are spelt out."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in str(text))


def render_report(
    *,
    title: str,
    description: str,
    warnings: Sequence[str],
    metrics: Table,
    settings: Table,
    charts: Sequence["Chart"],
    tables: Mapping[str, Table],
) -> str:
    from jinja2 import Environment, StrictUndefined

    environment = Environment(autoescape=True, undefined=StrictUndefined, finalize=_finalize)
    source = resources.files("vwlite.metrics").joinpath("report.html").read_text("utf-8")
    return environment.from_string(source).render(
        version=__version__,
        title=title,
        description=description,
        warnings=warnings,
        metrics=metrics,
        settings=settings,
        charts=charts,
        tables=tables,
    )


def _finalize(value: object) -> object:
    """What a macro gives is markup already, in a subclass of str."""
    return printable(value) if type(value) is str else value
