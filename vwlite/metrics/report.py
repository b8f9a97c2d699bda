"""The report: one HTML page that needs no other file and runs no script."""

from collections.abc import Sequence
from importlib import resources
from typing import NamedTuple

from vwlite import __version__
from vwlite.core.errors import UsageError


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
    """Return the text with control characters and undecodable bytes as escapes."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in str(text))


def render_report(**content: object) -> str:
    """Fill in report.html, which raises if it is not given one of its variables."""
    from jinja2 import Environment, StrictUndefined

    environment = Environment(autoescape=True, undefined=StrictUndefined, finalize=_finalize)
    source = resources.files("vwlite.metrics").joinpath("report.html").read_text("utf-8")
    return environment.from_string(source).render(version=__version__, **content)


def _finalize(value: object) -> object:
    """Make plain strings printable. A macro returns markup, which is a subclass of str."""
    return printable(value) if type(value) is str else value
