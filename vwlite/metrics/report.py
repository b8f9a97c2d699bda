"""What callers need of the report without loading the libraries that draw it."""

from importlib.util import find_spec

from vwlite.core.errors import UsageError


def require_report_extra() -> None:
    for library in ("jinja2", "matplotlib"):
        if find_spec(library) is None:
            raise UsageError(
                f'--report needs {library}; run pip install ".[report]" in the checkout'
            )


def printable(text: object) -> str:
    """Return the text with control characters and undecodable bytes as escapes."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in str(text))
