"""The optional libraries, which are installed as extras of the package."""

from importlib.util import find_spec

from vwlite.core.errors import UsageError

_EXTRAS = {  # what needs each, and the modules that it installs
    "report": ("--report needs {}", "jinja2", "matplotlib"),
    "tables": ("Parquet and data frames need {}", "pyarrow"),
    "cluster": ("--cluster needs Dask", "distributed"),
}


def require_extra(extra: str) -> None:
    problem, *modules = _EXTRAS[extra]
    for module in modules:
        if find_spec(module) is None:
            raise UsageError(
                f'{problem.format(module)}; run pip install ".[{extra}]" in the checkout'
            )
