"""Whether a column's times are local or in UTC. Many programs move them to UTC unasked, and a
model reads a time by its clock alone."""

from collections.abc import Iterator, Mapping

from vwlite.core.errors import UsageError
from vwlite.options.columns import column_name
from vwlite.options.config import Config
from vwlite.readers.tables.column_stats import DateStats

KINDS = {"local": "local times", "utc": "times in UTC"}


def zones_shown(dates: Mapping[str, DateStats]) -> dict[str, str]:
    """Return the kind of each column that has only one. Over a year, London's times have both."""
    return {
        name: "local" if each.local else "utc"
        for name, each in dates.items()
        if bool(each.local) != bool(each.in_utc)
    }


def zones_expected(config: Config) -> dict[str, str]:
    expected = {}
    for each in set(config.time_zone) - {"any"}:
        name, _, kind = each.rpartition("=")
        if not name or kind not in KINDS:
            raise UsageError(f"--time_zone takes COLUMN=local, COLUMN=utc or any, not {each!r}")
        expected[column_name(name)] = kind
    return expected


def warnings_about_zones(
    expected: Mapping[str, str], dates: Mapping[str, DateStats]
) -> Iterator[str]:
    for name, kind in zones_shown(dates).items():
        if (known := expected.get(column_name(name), kind)) != kind:
            yield (
                f"the column {name} has {KINDS[kind]}, but the model has learned {KINDS[known]}, "
                "and reads a time by its clock alone; convert them or, if they are right, give "
                "--time_zone any"
            )
