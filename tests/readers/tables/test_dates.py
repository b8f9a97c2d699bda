"""Dates in their common spellings, against Python's calendar."""

import random
from datetime import date, datetime, timedelta, timezone
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

from tests.support import assert_same_predictions, vwlite, vwlite_process, write
from vwlite import Workspace

FLAGS = "--ftrl -b 24 --view day@2:0,10000,25000 -p"
SPELLINGS = [
    *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%-m/%-d/%y"),
    *("%d-%b-%y", "%d %B %Y", "%B %-d, %Y", "%a, %d %b %Y"),
    *("%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:00Z", "%Y-%m-%d %H:%M:00.000+01:00"),
    *("%m/%d/%Y %-I:%M %p", "%d.%m.%Y %H:%M:00"),
]


def instants(has_time):
    rng = random.Random(0)
    for _ in range(300):
        later = timedelta(days=rng.randrange(24000), minutes=has_time * rng.randrange(1440))
        yield rng.random(), datetime(1970, 1, 1) + later


def write_twin(rows):
    lines = (
        f"{y} |day day:{(at - datetime(1970, 1, 1)) / timedelta(days=1)} "
        f"|w {at:%a} |m {at:%b} |h h{at:%H}\n"
        for y, at in rows
    )
    vwlite(f"{write('twin.vw', ''.join(lines))} {FLAGS} twin")


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_date_gives_its_day_weekday_month_and_hour(spelling):
    rows = list(instants("%M" in spelling))
    write("d.csv", "y,day\n" + "".join(f'{y},"{at:{spelling}}"\n' for y, at in rows))
    vwlite(f"d.csv --label y --date day {FLAGS} ours")
    write_twin(rows)
    assert_same_predictions("ours", "twin")


@pytest.mark.parametrize(("separator", "case"), [(";", str), ("; ", str.upper)])
@pytest.mark.parametrize("spelling", sorted({*SPELLINGS, "%d%b%Y", "%b-%Y", "%b %Y"} - {"%Y%m%d"}))
def test_a_column_of_dates_is_noticed(spelling, separator, case):
    rows = [("y", "day"), *((str(y), case(f"{at:{spelling}}")) for y, at in instants(True))]
    write("d.csv", "".join(separator.join(row) + "\n" for row in rows))
    assert "holds dates" in vwlite("d.csv --label y").stderr


@pytest.mark.parametrize("kind", [pa.date32(), pa.timestamp("s"), pa.timestamp("ns")])
def test_typed_dates_mean_the_same(kind):
    labels, times = zip(*(rows := list(instants(kind != pa.date32()))), strict=True)
    pyarrow.parquet.write_table(pa.table({"y": labels, "day": pa.array(times, kind)}), "d.parquet")
    vwlite(f"d.parquet --label y --date day {FLAGS} ours")
    write_twin(rows)
    assert_same_predictions("ours", "twin")


@pytest.mark.parametrize("unit", [timedelta(seconds=1), timedelta(milliseconds=1)])
def test_counts_since_1970_mean_the_same(unit):
    rows = [(0.5, datetime(1980, 1, 1)), *(row for row in instants(True) if row[1].year >= 1980)]
    counts = (f"{y},{(at - datetime(1970, 1, 1)) // unit}\n" for y, at in rows)
    write("d.csv", "y,day\n" + "".join(counts))
    vwlite(f"d.csv --label y --date day {FLAGS} ours")
    write_twin(rows)
    assert_same_predictions("ours", "twin")


def test_seconds_may_have_a_fraction():
    rows = [(y, at + timedelta(seconds=y)) for y, at in instants(True) if at.year >= 1980]
    counts = (f"{y},{(at - datetime(1970, 1, 1)).total_seconds()}\n" for y, at in rows)
    write("d.csv", "y,day\n" + "".join(counts))
    vwlite(f"d.csv --label y --date day {FLAGS} ours")
    write_twin(rows)
    assert_same_predictions("ours", "twin")


def in_zones(*hours):
    zones = (timezone(timedelta(hours=each), "CST") for each in hours)  # a name that several have
    return [datetime(2024, 3, 1, 9, tzinfo=zone) for zone in zones]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("column", "texts"),
    [
        (in_zones(1, 2, -8), ["2024-03-01 09:00"] * 3),
        ([1709283600000, None], ["2024-03-01 09:00", ""]),
        (pd.period_range("2024-03-01", periods=2), ["2024-03-01", "2024-03-02"]),
        (pd.period_range("2024-03", periods=2, freq="M"), ["2024-03-01", "2024-04-01"]),
    ],
)
def test_a_frames_dates_mean_what_their_texts_do(column, texts):
    model = Workspace(label="y", date="day")
    model.learn([{"y": y, "day": at} for y, at in instants(True)])
    frame, expected = pd.DataFrame({"day": column}), model.predict([{"day": t} for t in texts])
    assert model.predict(frame).tolist() == expected.tolist()
    assert model.predict(frame.to_dict("records")).tolist() == expected.tolist()


@pytest.mark.parametrize("order", ["dmy", "mdy"])
def test_dates_that_contradict_the_known_order_are_warned_of(order):
    write("d.csv", "y,day\n1,03/04/2024\n")
    vwlite(f"d.csv --label y --date day --date_order {order} -f m")
    text = "y,day\n1,03/04/2024\n2,13/04/2024\n"
    runs = [
        vwlite(f"{write('t.csv', text)} -t -i m"),
        vwlite_process("-t -i m", stdin=text),
        vwlite("d.csv -i m --validation t.csv"),
        vwlite(f"t.csv --label y --date day --date_order {order}", status=int(order == "mdy")),
    ]
    for run in runs:
        assert run.stderr.count("fit only the order dmy") == (order == "mdy")


ZONES = {
    **dict.fromkeys(["-05:00", "+0530", "+01", " CET", " GMT+2"], "local"),
    **dict.fromkeys(["Z", "+00:00", "+00", " UTC", " GMT"], "utc"),
    "": "",
}


@pytest.mark.parametrize("trained", ["-05:00", "Z", ""])
def test_times_that_were_moved_to_or_from_utc_are_warned_of(trained):
    write("d.csv", f"y,at\n1,2024-03-01 10:30{trained}\n2,\n")
    vwlite("d.csv --label y --date at -f m")
    for zone, kind in ZONES.items():
        write("t.csv", f"at\n2024-03-02 10:30{zone}\n")
        differs = {kind, ZONES[trained]} == {"local", "utc"}
        assert ("--time_zone any" in vwlite("t.csv -t -i m").stderr) == differs
    assert "--time_zone" not in vwlite("t.csv -t -i m --time_zone any").stderr


def test_times_in_utc_are_warned_of_by_every_route():
    frame = pd.DataFrame({"y": [1.0], "at": [pd.Timestamp("2024-03-01 10:30", tz="America/Lima")]})
    frame.to_parquet("d.parquet")
    vwlite("d.parquet --label y --date at -f m")
    moved = frame.assign(at=frame["at"].dt.tz_convert("UTC"))
    for rows in moved, moved.to_dict("records"), {"at": 1709307000}:
        model = Workspace(i="m", quiet=True)
        model.predict({"at": None})
        with pytest.warns(UserWarning, match="has times in UTC, but the model has learned local"):
            model.predict(rows)


def test_each_column_has_its_own_kind_of_zone_which_a_cache_ignores():
    write("d.csv", "y,a,b\n1,2024-01-01 10:30Z,2024-07-01 10:30+01:00\n")
    vwlite("d.csv --label y --date a,b --cache_file c -f m")
    for flags in "d.csv -t", "d.csv --drop b", "-t --cache_file c --time_zone any":
        assert "--time_zone" not in vwlite(f"-i m {flags}").stderr
    assert "the column a has times in UTC" in vwlite("d.csv -t -i m --time_zone A=local").stderr
    assert "COLUMN=local" in vwlite("d.csv -t -i m --time_zone local", status=None).stderr


def test_a_column_of_both_kinds_of_zone_expects_neither():
    write("d.csv", "y,at\n1,2024-01-01 10:30+00:00\n2,2024-07-01 10:30+01:00\n")
    vwlite("d.csv --label y --date at -f m")
    for zone in "+00:00", "+01:00":
        write("t.csv", f"at\n2024-03-02 10:30{zone}\n")
        assert "--time_zone" not in vwlite("t.csv -t -i m").stderr


@pytest.mark.parametrize(("cell", "warns"), [("2014102113", True), ("2014102199", False)])
def test_dates_and_hours_that_pass_for_seconds_are_warned_of(cell, warns):
    write("d.csv", f"y,day\n1,2014102100\n2,\n3,{cell}\n")
    assert ("a date and an hour" in vwlite("d.csv --label y --date day").stderr) == warns


def test_an_ambiguous_order_is_asked_for():
    write("d.csv", "y,day\n1,01/02/2024\n2,03/04/2024\n")
    said = vwlite("d.csv --label y --date day", status=1).stderr
    assert "--date_order dmy" in said
    assert "--date_order mdy" in said
    for order, month in ("dmy", "feb"), ("mdy", "jan"):
        vwlite(f"d.csv --label y --date day --date_order {order} --examples 1 --invert_hash names")
        assert f"day.month={month}" in Path("names").read_text()


def test_a_model_remembers_the_order_for_a_file_that_does_not_show_it():
    days = [date(2024, 1, 1) + timedelta(days=at) for at in range(366)]
    write("d.csv", "y,day\n" + "".join(f"{day.month},{day:%d/%m/%Y}\n" for day in days))
    vwlite("d.csv --label y --date day -f m")
    vwlite(f"{write('one.csv', 'day' + chr(10) + '01/11/2024')} -t -i m -p one")
    vwlite(f"{write('iso.csv', 'day' + chr(10) + '2024-11-01')} -t -i m -p iso")
    assert Path("one").read_text() == Path("iso").read_text()


@pytest.mark.parametrize(
    "cell",
    [
        "2023-02-29",
        "2024-13-01",
        "2024-03-01 25:00",
        "soon",
        "45360",
        "202403011030",
        "311220241030",
        "1.709288e+12",
    ],
)
def test_what_is_no_date_is_a_bad_line(cell):
    write("d.csv", f"y,day\n1,2024-02-29\n2,\n3,{cell}\n")
    said = vwlite("d.csv --label y --date day", status=1).stderr
    assert f"d.csv:4:2: {cell!r}" in said
    assert "float32" not in said
