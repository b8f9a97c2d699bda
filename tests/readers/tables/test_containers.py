"""One table, many containers: a value means the same in whatever type holds it."""

import datetime as dt
import os
import random
import shutil
import uuid
from decimal import Decimal
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from scipy import sparse

from tests.support import ROOT, assert_same_predictions, numbers, vwlite, vwlite_process, write
from vwlite import DataError
from vwlite.readers.tables.frames import frame_table
from vwlite.sklearn import VWClassifier, VWRegressor

ROWS = 90
VALUES = {
    "price": (pa.float64(), [0.5, -2.25, 3.0, 0.0]),
    "count": (pa.int64(), [0, 1, 7]),
    "member": (pa.bool_(), [True, False]),
    "flag": (pa.bool_(), [True, False]),
    "shop": (pa.int64(), [7, 12345678901, 12345678902, 4000000000000000]),
    "city": (pa.string(), ["Oslo", "New York", "Tromsø", "a, b"]),
    "day": (pa.date32(), [dt.date(2024, 2, 29), dt.date(1969, 12, 31)]),
    "seen": (
        pa.timestamp("us"),
        [dt.datetime(2024, 3, 1), dt.datetime(2024, 3, 1, 10, 30, 0, 500000)],
    ),
    "sent": (
        pa.timestamp("ms", "UTC"),
        [dt.datetime(2024, 12, 31, at, tzinfo=dt.UTC) for at in (0, 23)],
    ),
}
CATEGORICAL = "flag,shop"


def one_table(missing_share):
    rng = random.Random(0)
    columns = {
        name: pa.array(
            [None if rng.random() < missing_share else rng.choice(values) for _ in range(ROWS)],
            kind,
        )
        for name, (kind, values) in VALUES.items()
    }
    return pa.table(columns | {"y": [rng.randrange(-8, 9) / 4 for _ in range(ROWS)]})


def retyped(table, **types):
    return pa.table(
        {name: table[name].cast(types.get(name, table[name].type)) for name in table.column_names}
    )


def other_types(table):
    return retyped(
        table,
        price=pa.float32(),
        count=pa.decimal128(22, 2),
        member=pa.int8(),
        flag=pa.float64(),
        shop=pa.decimal128(24, 3),
        city=pa.large_string(),
        day=pa.timestamp("ns"),
        seen=pa.timestamp("ns"),
        sent=pa.timestamp("s", "Asia/Kolkata"),
    )


def encoded(table):
    columns = {name: table[name] for name in table.column_names}
    columns["city"] = table["city"].cast(pa.string_view())
    columns |= {name: table[name].dictionary_encode() for name in ("flag", "shop", "seen")}
    table = pa.table(columns)
    return pa.concat_tables([table.slice(0, 7), table.slice(7, 0), table.slice(7)])


FRAMES = {
    "arrow": lambda table: table,
    "arrow, other types": other_types,
    "arrow, encoded and chunked": encoded,
    "pandas": lambda table: table.to_pandas(),
    "pandas, nullable": lambda table: table.to_pandas().convert_dtypes(),
    "pandas, arrow types": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
    "pandas, objects": lambda table: pd.DataFrame(table.to_pydict(), dtype=object),
    "pandas, categories": lambda table: table.to_pandas().astype(
        dict.fromkeys(["flag", "shop", "city", "day", "seen", "sent"], "category")
    ),
    "pandas, sparse": lambda table: table.to_pandas().astype(
        {"price": pd.SparseDtype(float, 0.5), "count": "Sparse[float]", "shop": "Sparse[float]"}
    ),
    "polars": pl.from_arrow,
    "polars, other types": lambda table: pl.from_arrow(other_types(table)).cast(
        {"city": pl.Categorical}
    ),
    "polars through arrow": lambda table: pa.table(
        pl.from_arrow(table).cast({"city": pl.Enum(VALUES["city"][1])})
    ),
}
FILES = {
    "arrow.csv": pyarrow.csv.write_csv,
    "floats.csv": lambda table, path: pyarrow.csv.write_csv(
        retyped(table, shop=pa.float64()), path
    ),
    "pandas.csv": lambda table, path: table.to_pandas().to_csv(path, index=False),
    "polars.csv": lambda table, path: pl.from_arrow(table).write_csv(path),
    "arrow.parquet": lambda table, path: pq.write_table(table, path, row_group_size=40),
    "other.parquet": lambda table, path: pq.write_table(other_types(table), path),
    "pandas.parquet": lambda table, path: table.to_pandas().to_parquet(path),
}


def vw_line(row):
    """Return the manual's definition of a row."""
    spelled = {name: str(value).replace(" ", "_").replace(":", "_") for name, value in row.items()}
    spelled["flag"] = {True: "1", False: "0"}.get(row["flag"])
    spelled["seen"] = spelled["seen"].removesuffix("_00_00_00").removesuffix("00000")
    spelled["sent"] = spelled["sent"].replace("+00_00", "Z")
    features = [
        f"|{name} {name}:{float(value)}"
        if name in ("price", "count", "member")
        else f"|{name} {name}={spelled[name]}"
        for name, value in row.items()
        if name != "y" and value is not None
    ]
    return f"{row['y']} {' '.join(features)}\n"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("missing_share", [0, 0.2])
def test_trained_in_one_container_and_predicted_in_another(missing_share):
    table = one_table(missing_share)
    write("a.vw", "".join(map(vw_line, table.to_pylist())))
    vwlite("-d a.vw -f text.model")
    vwlite("-d a.vw -t -i text.model -p expected")
    assert len(set(Path("expected").read_text().split())) > ROWS / 2
    frames = {name: make(table) for name, make in FRAMES.items()}
    for name, frame in frames.items():
        X = frame.drop(columns="y") if isinstance(frame, pd.DataFrame) else frame.drop(["y"])
        model = VWRegressor(categorical=CATEGORICAL).fit(X, table["y"].to_numpy())
        model.save(f"{name}.model")
    for name, save in FILES.items():
        save(table, name)
        vwlite(f"-d {name} --label y --categorical {CATEGORICAL} -f {name}.model")
    expected = numbers("expected").ravel()
    for trained in (*FRAMES, *FILES):
        model = VWRegressor.load(f"{trained}.model")
        for name, frame in frames.items():
            found = model.predict(frame)
            np.testing.assert_allclose(found, expected, atol=1e-6, err_msg=f"{trained} -> {name}")
        for name in FILES:
            vwlite(["-t", "-i", f"{trained}.model", "-d", name, "-p", "out"])
            assert Path("out").read_text() == Path("expected").read_text(), f"{trained} -> {name}"


OSLO = pd.Series(pd.to_datetime(["2024-01-01 00:30", "2024-07-01 12:00"])).dt.tz_localize(
    "Europe/Oslo"
)
IDS = [uuid.UUID(int=2**127 + at) for at in range(2)]
ALIKE = {
    "ids beyond any float": [
        pd.array([2**62 + 1, 2**62 + 2], "Int64"),
        pa.array([2**62 + 1, 2**62 + 2], pa.uint64()),
        pl.Series([2**62 + 1, 2**62 + 2], dtype=pl.Int128),
        [str(2**62 + 1), str(2**62 + 2)],
    ],
    "ids beyond int64": [pd.array([2**70, 2**70 + 1], object), [str(2**70), str(2**70 + 1)]],
    "small ids": [
        [0, 70],
        np.float16([-0.0, 70]),
        pa.array([Decimal(0), Decimal(70)], pa.decimal128(20, 10)),
        pa.RunEndEncodedArray.from_arrays([1, 2], [0, 70]),
        pd.array([0, "70"], object),
    ],
    "fractions": [[0.1, 1.5], np.float32([0.1, 1.5]), [Decimal("0.100"), Decimal("1.500")]],
    "durations": [
        *(np.array([60, 86400], "m8[s]").astype(f"m8[{unit}]") for unit in ("s", "ms", "ns")),
        pl.Series([dt.timedelta(minutes=1), dt.timedelta(days=1)]),
    ],
    "times of day": [
        *(
            pa.array([dt.time(10), dt.time(0, 0, 10)], kind)
            for kind in (pa.time32("s"), pa.time64("ns"))
        ),
        ["10:00:00", "00:00:10.000"],
    ],
    "zones": [
        OSLO,
        OSLO.dt.tz_convert("America/St_Johns"),
        OSLO.astype(str),
        ["2023-12-31T23:30:00Z", "2024-07-01T07:00:00-03"],
    ],
    "intervals": [pd.cut([1, 2], [0, 1, 2]), pd.interval_range(0, 2).array, ["(0, 1]", "(1, 2]"]],
    "periods": [pd.period_range("2024-01", periods=2, freq="M").array],
    "uuids": [pd.array(IDS, object), pl.Series(IDS, dtype=pl.Object), list(map(str, IDS))],
}


def frame_of(column):
    if isinstance(column, pl.Series):
        return pl.DataFrame({"c": column})
    return pa.table({"c": column}) if isinstance(column, pa.Array) else pd.DataFrame({"c": column})


@pytest.mark.parametrize("kind", ALIKE)
def test_two_categories_are_the_same_two_in_every_type(kind):
    frames = list(map(frame_of, ALIKE[kind]))
    for trained, scored in product(frames, frames):
        model = VWRegressor(categorical="c", passes=30, bit_precision=12).fit(trained, [1, 2])
        assert model.predict(scored) == pytest.approx([1, 2], abs=0.05), (trained, scored)


@pytest.mark.parametrize("kind", ["periods", "intervals"])
def test_pandas_own_types_mean_the_same_to_a_process_that_has_not_met_them(kind):
    frame = frame_of(pd.array(list(ALIKE[kind][0])))
    VWRegressor(passes=30).fit(frame, [1, 2]).save("m")
    frame.to_parquet("d.parquet")
    vwlite_process("-t -i m d.parquet --with_columns c --predictions_table t.csv")
    table = pd.read_csv("t.csv")
    assert table.prediction.tolist() == pytest.approx([1, 2], abs=0.05)
    assert table.c.tolist() == list(map(str, frame.c))


@pytest.mark.parametrize(
    "flags", ["-t -i m", "--label y", "--label y --drop c --with_columns c --predictions_table t"]
)
def test_periods_are_not_taken_for_their_counts_where_there_is_no_pandas(flags):
    frame = frame_of(ALIKE["periods"][0])
    VWRegressor().fit(frame, [1, 2]).save("m")
    frame.assign(y=[1, 2]).to_parquet("d.parquet")
    Path("hidden").mkdir()
    write("hidden/pandas.py", "raise ImportError")
    path = f"hidden{os.pathsep}{ROOT}"
    said = vwlite_process(f"d.parquet {flags}", status=1, env={"PYTHONPATH": path}).stderr
    assert "install pandas" in said


def test_what_only_looks_like_a_value_stays_apart():
    words = ["1.1", "1.10", "1e10", "1e+10x", "10000000000", "2024-01-01 00:00:00 am", "2024-01-01"]
    X, y = pd.DataFrame({"c": words}), np.arange(len(words))
    assert len(set(VWRegressor().fit(X, y).predict(X))) == len(words)


def test_a_duration_as_a_number_is_its_seconds():
    waits = np.array([1, 2, 5], "m8[s]")
    model = VWRegressor(numeric="c").fit(frame_of(waits.astype("m8[ns]")), [1, 2, 5])
    assert np.array_equal(model.coef_, VWRegressor().fit(frame_of([1, 2, 5]), [1, 2, 5]).coef_)


def test_dummies_are_numbers_in_every_form():
    letters, y = pd.Series(list("abc") * 30), np.arange(90) % 3
    X = pd.get_dummies(letters)
    model = VWRegressor().fit(X, y)
    expected = X.to_numpy() @ model.coef_ + model.intercept_
    thin = pd.get_dummies(letters, sparse=True)
    for form in (X, X.astype(int), thin, X.to_numpy(), X.to_numpy(float), sparse.csr_array(X)):
        np.testing.assert_allclose(model.predict(form), expected.clip(0, 2), atol=1e-6)
    assert np.array_equal(VWRegressor().fit(thin, y).coef_, model.coef_)


def test_truth_words_as_labels_match_0_and_1():
    write("words.csv", "y,x\n" + "True,1\nFalse,-1\n" * 20)
    write("bits.csv", "y,x\n" + "1,1\n0,-1\n" * 20)
    for trained in ("words.csv", "bits.csv"):
        vwlite(f"-d {trained} --label y -f m")
        assert vwlite("-t -i m -d words.csv").loss == vwlite("-t -i m -d bits.csv").loss


def test_a_model_of_the_release_keeps_its_predictions():
    """3db00a9 learned each of these columns as categories in its own type's spelling."""
    shutil.copytree(ROOT / "tests" / "fixtures" / "typed_columns", ".", dirs_exist_ok=True)
    vwlite("-t -i typed.model -d typed.parquet -p out")
    assert Path("out").read_text() == Path("typed.scores").read_text()
    with pytest.warns(UserWarning, match="wait holds durations"):
        found = VWRegressor.load("typed.model").predict(pd.read_parquet("typed.parquet"))
    assert_same_predictions(found[:, None], "typed.scores")


def test_only_models_that_need_it_store_categories_by_value():
    for cells, needs in (("oslo", False), ("12", False), ("2024-01-01", True), ("True", True)):
        write("a.csv", f"y,c\n1,{cells}\n")
        vwlite("-d a.csv --label y --categorical c -f m")
        assert (b"categories_by_value" in Path("m").read_bytes()) == needs


def test_a_cache_and_a_sweep_keep_the_spelling():
    write("a.csv", "y,c\n" + "1,2024-01-01 00:00:00\n2,2024-01-02 00:00:00\n" * 20)
    write("b.csv", "y,c\n1,2024-01-01\n2,2024-01-02\n")
    for flags in (
        "-d a.csv --label y -c",
        "--cache_file a.csv.cache --no_stdin",
        "-d a.csv --label y --sweep l=0.5,1",
    ):
        vwlite(f"{flags} -f m")
        assert vwlite("-t -i m -d a.csv").loss == pytest.approx(vwlite("-t -i m -d b.csv").loss)


def test_an_id_beside_a_missing_one_is_written_in_full_as_a_tag():
    pd.DataFrame({"y": [1, 2], "id": [12345678901, None]}).to_parquet("a.parquet")
    vwlite("-d a.parquet --label y --tag id -p out")
    assert Path("out").read_text().splitlines()[0] == "0 12345678901"


def test_ids_that_floats_cannot_hold_get_a_warning():
    model = VWRegressor(categorical="c").fit(frame_of([2**62 + 1, 2**62 + 2]), [1, 2])
    with pytest.warns(UserWarning, match="lost their last digits"):
        model.predict(frame_of([2**62 + 1, None]))


def test_a_column_that_is_dropped_may_hold_anything():
    X = pd.DataFrame({"x": [1, 2], "mixed": [1, "a"], "nested": [[1], {"a": 1}]})
    expected = VWRegressor().fit(X[["x"]], [1, 2]).predict(X)
    assert np.array_equal(VWRegressor(drop="mixed,nested").fit(X, [1, 2]).predict(X), expected)
    with pytest.raises(DataError, match="'nested' holds list"):
        VWRegressor(drop="mixed").fit(X, [1, 2])


def test_names_that_differ_only_in_case_are_named():
    with pytest.raises(DataError, match=r"'t' and 'T' differ only in case.*rename it$"):
        VWRegressor().fit(pd.DataFrame({"t": [1], "T": [2]}), [1])


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "bsr", "lil", "dok", "dia"])
def test_a_sparse_matrix_means_its_dense_one(form):
    rng = np.random.default_rng(0)
    values, y = rng.integers(-2, 3, 200).astype(float), rng.normal(size=25)
    untidy = sparse.csr_array((values, rng.integers(0, 5, 200), np.arange(26) * 8), shape=(25, 5))
    dense, X = untidy.toarray(), untidy.copy().asformat(form)
    stored = X.nnz
    assert np.array_equal(VWRegressor().fit(X, y).coef_, VWRegressor().fit(dense, y).coef_)
    assert X.nnz == stored


def test_a_masked_entry_is_missing():
    X = np.ma.masked_equal([[1, 99], [99, 2], [3, 4]], 99)
    plain, y = X.astype(float).filled(np.nan), [1, 2, 3]
    assert np.array_equal(VWRegressor().fit(X, y).coef_, VWRegressor().fit(plain, y).coef_)
    model = VWRegressor().fit(pd.DataFrame(plain), y)
    assert np.array_equal(model.predict(X), model.predict(plain))
    with pytest.raises(DataError, match="masked"):
        VWRegressor().fit(plain, X[:, 0])


@pytest.mark.parametrize(
    "y",
    [
        pd.Series(["a", "b"] * 9, dtype="category"),
        pd.Series(["a", "b"] * 9, dtype="string[pyarrow]"),
        pd.Series([3, 4] * 9, dtype="Int64"),
        pd.Series([False, True] * 9, dtype="boolean"),
        pl.Series(["a", "b"] * 9, dtype=pl.Categorical),
        pa.chunked_array([["a", "b"] * 9]),
    ],
    ids=lambda y: f"{type(y).__module__} {getattr(y, 'dtype', '')}",
)
def test_labels_in_any_container(y):
    X = np.array([[-1], [1]] * 9)
    assert VWClassifier().fit(X, y).predict(X).tolist() == np.asarray(y).tolist()


def test_a_float32_id_is_the_same_category_in_csv():
    frame = pd.DataFrame({"shop": np.float32([1e6, 2e6, 16e6] * 30), "y": [0, 1, 2] * 30})
    frame.to_parquet("a.parquet")
    write("a.csv", "shop\n1e+06\n2e+06\n1.6e+07\n")  # as pandas writes them
    vwlite("-d a.parquet --label y --categorical shop --categories_by_value -f m")
    vwlite("-t -i m -d a.csv -p out")
    assert numbers("out") == pytest.approx([0, 1, 2], abs=0.1)


def test_a_date_among_times_does_not_cut_them_to_dates():
    times = [dt.datetime(2024, 1, 1, 10), dt.datetime(2024, 1, 1, 20)]
    model = VWRegressor().fit(pd.DataFrame({"seen": times * 100}), [0, 1] * 100)
    mixed = model.predict(pd.DataFrame({"seen": [dt.date(2024, 1, 1), *times]}))
    assert list(mixed[1:]) == list(model.predict(pd.DataFrame({"seen": times})))
    assert mixed[2] - mixed[1] > 0.5


def test_a_dictionary_of_views_is_converted_once_for_all_its_slices():
    column = pa.DictionaryArray.from_arrays([1, 0, 1], pa.array(["a", "b"], pa.string_view()))
    converted = frame_table("X", pa.table({"city": column}))._column(0)
    assert converted.type.value_type == pa.large_string()
    assert converted.to_pylist() == ["b", "a", "b"]
