"""Parquet as it is written in practice: datasets in folders, checksums, indexes, long texts."""

import os
import random
import struct
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support import vwlite, vwlite_process, write
from vwlite.options.config import Config
from vwlite.readers.tables.parquet import MOST_TEXT_ROWS, ParquetTable
from vwlite.readers.tables.table import AS_TEXT
from vwlite.readers.tables.typed_table import CHUNK_BYTES


def predictions(arguments):
    vwlite(f"{arguments} -p out")
    return Path("out").read_text()


@pytest.fixture
def dataset():
    """Write a partitioned folder, and its rows in the same order as one file."""
    rng = random.Random(0)
    rows = [
        {"y": rng.random() + size, "x": rng.random(), "size": size, "city": city}
        for size in (1, 2)
        for city in ("New York", None, "a/b=c")
        for _ in range(8)
    ]
    pq.write_table(table := pa.Table.from_pylist(rows), "flat.parquet")
    pq.write_to_dataset(table, "ds", partition_cols=["size", "city"], use_threads=False)
    for beside in ("_SUCCESS", ".part.parquet.crc", "_temporary/0.parquet"):
        Path("ds", beside).parent.mkdir(exist_ok=True)
        write(f"ds/{beside}", "")
    vwlite("-d flat.parquet --label y -f flat.model")


@pytest.mark.parametrize(
    "path", ["ds", "ds/", "'ds/size*/**/*.parquet'", "'ds/*'", "'ds/size*/**'"]
)
def test_a_folder_is_its_rows_with_their_partition_columns(dataset, path):
    assert predictions(f"-d {path} --label y") == predictions("-d flat.parquet --label y")
    scoring = "-t -i flat.model -d"
    assert predictions(f"{scoring} {path}") == predictions(f"{scoring} flat.parquet")


def test_a_datasets_cache_lies_beside_it_and_knows_its_folders(dataset):
    expected = predictions("-d flat.parquet --label y")
    for _ in ("building the cache", "reading it"):
        assert "cache" not in vwlite("-d ds/ --label y -c -p out --quiet").stderr
        assert Path("out").read_text() == expected
    assert Path("ds.cache").exists()
    os.rename("ds/size=2", "ds/size=3")
    assert "stale" in vwlite("-d ds --label y -c").stderr


def test_a_dataset_as_validation(dataset):
    flags = "-d flat.parquet --label y --passes 2 --validation"
    assert vwlite(f"{flags} ds").loss == vwlite(f"{flags} flat.parquet").loss


def test_a_dataset_on_a_cluster(dataset):
    result = vwlite_process("-d ds --label y --validation ds --cluster local:1 -f m")
    assert "categorical = city" in result.stderr
    assert result.loss == pytest.approx(vwlite("-t -i m -d flat.parquet").loss, abs=1e-6)


def test_no_output_overwrites_a_part(dataset):
    part = next(Path("ds/size=1").rglob("*.parquet"))
    assert "overwrite" in vwlite(["-d", "ds", "--label", "y", "-p", part], status=2).stderr


def test_a_label_as_partition_in_parts_without_suffix_of_which_the_first_is_empty():
    for word, values in (("a", []), ("ham", [-1.0]), ("spam", [1.0])):
        os.makedirs(f"ds.parquet/y={word}")
        pq.write_table(pa.table({"x": pa.array(values, pa.float64())}), f"ds.parquet/y={word}/0_0")
    assert "positive label = 'spam'" in vwlite("-d ds.parquet --label y").stderr


def test_a_folder_that_only_lies_above_the_data_gives_no_feature():
    os.makedirs("run=3/ds")
    for path in ("run=3/a.parquet", "run=3/ds/a.parquet"):
        pq.write_table(pa.table({"y": [1, 0], "x": [1, 2]}), path)
    for path in ("run=3/a.parquet", "run=3/ds"):
        assert "drop = run\n" in vwlite(f"-d {path} --label y").stderr
    assert "numeric = x, run\n" in vwlite("-d run=3/a.parquet --label y --numeric run").stderr


def test_a_table_with_a_log_of_deletions_is_refused(dataset):
    os.mkdir("ds/_delta_log")
    assert "deleted rows" in vwlite("-d ds --label y", status=1).stderr


def test_a_page_that_fails_its_checksum_is_an_error():
    options = {"compression": "none", "use_dictionary": False, "write_statistics": False}
    pq.write_table(pa.table({"y": [1], "x": [1234.5]}), "a.pq", write_page_checksum=True, **options)
    vwlite("-d a.pq --label y")
    write("a.pq", Path("a.pq").read_bytes().replace(*(struct.pack("<d", x) for x in (1234.5, 9))))
    assert "damaged" in vwlite("-d a.pq --label y", status=1).stderr


@pytest.mark.parametrize("index", ["row", ["row", "name"]])
def test_a_pandas_index_is_no_feature_unless_named(index):
    frame = pd.DataFrame({"y": [1, 0, 1], "x": [1, 2, 5], "row": [9, 2, 4], "name": list("abc")})
    frame.set_index(index).to_parquet("indexed.parquet")
    frame.drop(columns=index).to_parquet("plain.parquet")
    for flags in ("--label y", "--label y --categorical all"):
        assert predictions(f"indexed.parquet {flags}") == predictions(f"plain.parquet {flags}")
    assert predictions("indexed.parquet --label y --tag row").split()[1::2] == ["9", "2", "4"]


def test_an_index_that_may_be_a_feature_is_not_dropped_in_silence():
    frame = pd.DataFrame({"site": list("aabb") * 3, "ad": list("xyz") * 4, "y": [1, 0, 0] * 4})
    frame.set_index("site").to_parquet("indexed.parquet")
    frame[["ad", "y", "site"]].to_parquet("plain.parquet")
    assert "give --categorical site" in vwlite("indexed.parquet --label y").stderr
    for flags in "--drop site", "--categorical site", "--cross site,ad":
        assert vwlite(f"indexed.parquet --label y {flags} --quiet").stderr == ""
        both = (predictions(f"{name}.parquet --label y {flags}") for name in ("indexed", "plain"))
        assert len(set(both)) == 1
    unique, binary = pd.Index([*range(12)][::-1], name="id"), pd.Index([b"\xff"] * 12, name="k")
    for index in unique, binary, pd.Index([0, 1] * 6):
        frame.set_axis(index).to_parquet("other.parquet")
        assert vwlite("other.parquet --label y --quiet").stderr == ""


@pytest.mark.parametrize("use_dictionary", [True, False])
def test_pieces_of_long_texts_are_small_and_those_of_short_ones_are_not(use_dictionary):
    texts = ["long " * 2000] * 1000 + ["short"] * 10_000
    pq.write_table(
        pa.table({"t": texts}), "a.pq", row_group_size=1000, use_dictionary=use_dictionary
    )
    with open("a.pq", "rb") as file:
        chunks = [load() for load in ParquetTable(Config(), "a.pq", file).chunks({0: AS_TEXT})]
    assert sum(chunk.line_count for chunk in chunks) == len(texts)
    assert max(chunk.byte_count for chunk in chunks) <= 1.1 * CHUNK_BYTES
    assert max(chunk.line_count for chunk in chunks) == MOST_TEXT_ROWS


def test_a_partition_of_strings_from_pandas_holds_categories():
    frame = pd.DataFrame({"y": [1, 0], "zip": ["01", "22"], "n": [1, 2]})
    frame.to_parquet("ds", partition_cols=["zip", "n"])
    assert "numeric = n\ncategorical = zip\n" in vwlite("-d ds --label y").stderr


def test_the_cache_of_a_private_folder_is_private():
    os.mkdir("parts")
    pq.write_table(pa.table({"y": [1, 2], "x": [3, 4]}), "parts/0.parquet")
    os.chmod("parts/0.parquet", 0o600)
    vwlite("-d parts --label y -c")
    assert os.stat("parts.cache").st_mode & 0o777 == 0o600
