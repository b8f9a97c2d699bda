import tempfile
from pathlib import Path

import click

from benchmarks import scenarios
from benchmarks.calls import call, call_apart

SUITES = (
    *("sweep", "stages", "peers", "scaling", "matrix", "descent", "serving", "cluster"),
    *("named_rows", "events", "tuning", "long_stream", "quality"),
)
NAMES = [scenario.name for scenario in scenarios.SCENARIOS]


@click.command()
@click.argument("names", nargs=-1, type=click.Choice([*NAMES, *SUITES]))
@click.option(
    "--inputs",
    type=click.Path(path_type=Path, resolve_path=True),
    default=Path(tempfile.gettempdir()) / "vwlite-benchmark",
    show_default=True,
    help="Where the generated inputs, about 5 GB, are kept.",
)
@click.option("--scale", default=1.0, show_default=True, help="Of inputs not yet generated.")
@click.option("--repeats", default=3, show_default=True)
@click.option("--chart", type=click.Path(path_type=Path), help="Draw the ratios in this image.")
def main(
    names: tuple[str, ...], inputs: Path, scale: float, repeats: int, chart: Path | None
) -> None:
    """Time vwlite beside VW 9.11.9 and others: the NAMES given, or everything."""
    call_apart("workloads", "write", inputs, scale)
    call_apart("bandit_log", "write", inputs, scale)
    call_apart("derived_inputs", "write", inputs)
    if chosen := [name for name in names or NAMES if name in NAMES]:
        scenarios.measure(inputs, repeats, chosen)
    for suite in SUITES:
        if suite in names or not names:
            call_apart(suite, "measure", inputs, repeats)
    if chart:
        call("chart", "draw", inputs, chart)


main(prog_name="scripts/benchmark")
