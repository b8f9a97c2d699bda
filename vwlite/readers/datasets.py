"""A folder of Parquet files as one table, with the columns that its `name=value` folders hold."""

import os
from collections.abc import Iterator, Sequence

from vwlite.core.errors import DataError
from vwlite.core.typing import NamedTuple
from vwlite.registry.readers import PARQUET

PARQUET_MAGIC = b"PAR1"
HIDDEN_PREFIXES = (".", "_")  # of what Spark and Arrow keep beside the data, as _SUCCESS
NULL_VALUE = "__HIVE_DEFAULT_PARTITION__"
TABLE_LOGS = ("_delta_log", ".hoodie", "metadata/version-hint.text")  # Delta Lake, Hudi, Iceberg


class Partition(NamedTuple):
    """This column has one value in all of a file."""

    name: str
    value: str  # empty if missing
    all_values: list[str]  # in the files that are read with this one
    is_incidental: bool  # its folder only happens to lie above the data


def has_parquet_suffix(path: str) -> bool:
    return path.rstrip(os.sep).lower().endswith(PARQUET.suffixes)


def dataset_files(folder: str) -> list[str]:
    """Return the Parquet files at any depth of a folder, in sorted order."""
    for log in TABLE_LOGS:
        if os.path.exists(os.path.join(folder, log)):
            raise DataError(
                f"{folder} has {log}, so some of its files may hold deleted rows; "
                "export the table as plain Parquet"
            )
    try:
        return sorted(filter(_is_parquet, _visible_files(folder)))
    except OSError as error:
        raise DataError(f"cannot read {error.filename}: {error.strerror}") from error


def _visible_files(folder: str) -> Iterator[str]:
    with os.scandir(folder) as entries:
        visible = [each for each in entries if not is_hidden(each.name)]
    for entry in visible:
        yield from _visible_files(entry.path) if entry.is_dir() else [entry.path]


def is_hidden(name: str) -> bool:
    return name.startswith(HIDDEN_PREFIXES) and "=" not in name


def _is_parquet(path: str) -> bool:
    """Judge by the suffix or, since Hive writes files without one, by the first bytes."""
    if os.path.splitext(path)[1] or not os.path.isfile(path):
        return has_parquet_suffix(path)
    with open(path, "rb") as file:
        return file.read(len(PARQUET_MAGIC)) == PARQUET_MAGIC


def partition_values(path: str) -> dict[str, str]:
    """Return what the `name=value` folders above a file say, from the outermost."""
    folders = [each for each in _folders(path) if each.find("=") > 0]
    if not folders:
        return {}
    from urllib.parse import unquote  # most runs need not import it

    pairs = (map(unquote, folder.split("=", 1)) for folder in folders)
    return {name: "" if value == NULL_VALUE else value for name, value in pairs}


def partitions_of(path: str, dataset: Sequence[str]) -> list[Partition]:
    """Return a file's partition columns. `dataset` is all the files that are read as one table,
    or empty for a file on its own. A folder partitions them if it differs between them, or if
    only such folders lie between it and the file."""
    if not (own := partition_values(path)):
        return []
    folders = _folders(path)
    outer = max(at for at, folder in enumerate(folders) if "=" not in folder)
    innermost = partition_values(os.path.join(os.sep, *folders[outer + 1 :], "file"))
    others = list(map(partition_values, dataset)) or [own]
    partitions = []
    for name, value in own.items():
        values = list(dict.fromkeys(each.get(name, "") for each in others))
        partitions_them = len(values) > 1 or (bool(dataset) and name in innermost)
        partitions.append(Partition(name, value, values, is_incidental=not partitions_them))
    return partitions


def _folders(path: str) -> list[str]:
    return os.path.abspath(path).split(os.sep)[:-1]
