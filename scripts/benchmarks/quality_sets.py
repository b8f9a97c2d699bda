"""The public tables on which --auto is measured, and how each is parted into training and test."""

import csv
from pathlib import Path
from typing import NamedTuple

import pandas as pd


class DataSet(NamedTuple):
    file: str
    split: str  # "fifth" tests on every fifth row, "last" on the last fifth; or else the test file
    label: str
    target: float  # for the test loss of --auto
    dropped: str = ""
    has_classes: bool = True
    has_header: bool = True
    # Only the peers are told these.
    categorical: str = ""
    text: str = ""
    counts: str = ""  # scikit-learn takes their logarithms


def _range(first: int, last: int) -> str:
    return ",".join(map(str, range(first, last + 1)))


_BIKE = DataSet(
    *("bike_hour.csv.gz", "last", "cnt", 82.7, "instant,casual,registered"),
    has_classes=False,
    categorical="hr,mnth,weekday,season,weathersit",
)
SETS = {
    "Adult": DataSet("adult.csv.gz", "adult_test.csv.gz", "15", 0.2811, has_header=False),
    "Housing": DataSet("housing.csv.gz", "fifth", "median_house_value", 46_790, has_classes=False),
    "Wine": DataSet("winequality-white.csv", "last", "quality", 0.6905, has_classes=False),
    "Bike": _BIKE,
    "Bike, mixed": _BIKE._replace(split="fifth", target=46.9),
    "Amazon": DataSet("amazon_access.csv.gz", "fifth", "ACTION", 0.1519, categorical="all"),
    "MovieLens": DataSet(
        *("movielens_ratings.csv.gz", "fifth", "rating", 0.8892, "timestamp"),
        has_classes=False,
        categorical="all",
    ),
    "Criteo": DataSet(
        "criteo.tsv.gz", "criteo_test.tsv", "1", 0.4988, has_header=False, counts=_range(2, 14)
    ),
    "Avazu": DataSet(
        "avazu.csv.gz", "avazu_test.csv", "click", 0.4445, "id,hour", categorical="all"
    ),
    "Letter": DataSet("letter.csv.gz", "last", "letter", 0.2553),
    "SMS": DataSet("sms_spam.tsv.gz", "last", "1", 0.0465, has_header=False, text="2"),
    "Banking77": DataSet("banking77.csv.gz", "banking77_test.csv", "category", 0.3376, text="text"),
}


def _read(path: Path, data_set: DataSet) -> pd.DataFrame:
    is_tabbed = ".tsv" in path.name
    table = pd.read_csv(
        path,
        sep="\t" if is_tabbed else ";" if "wine" in path.name else ",",
        quoting=csv.QUOTE_NONE if is_tabbed else csv.QUOTE_MINIMAL,
        header=0 if data_set.has_header else None,
        dtype=str,
        keep_default_na=False,
        skipinitialspace=True,
    )
    if not data_set.has_header:
        table.columns = [str(at + 1) for at in range(table.shape[1])]
    table[data_set.label] = table[data_set.label].str.removesuffix(".")  # as in Adult's test file
    return table


def split(folder: Path, data_set: DataSet) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the training rows and the test rows, with every cell as it is written."""
    table = _read(folder / data_set.file, data_set)
    if data_set.split not in ("fifth", "last"):
        return table, _read(folder / data_set.split, data_set)
    rows = table.index
    is_test = rows % 5 == 4 if data_set.split == "fifth" else rows >= len(table) * 4 // 5
    return table[~is_test], table[is_test]
