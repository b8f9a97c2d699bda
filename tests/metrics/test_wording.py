import html
import re
from pathlib import Path

import pytest

from tests.support import vwlite, write


def listed(flags, data):
    """Return the title of a run's report, its top columns and its top features."""
    vwlite(f"{data} {flags} --top_features 500 --report r.html --quiet")
    page = Path("r.html").read_text().replace("<wbr>", "")
    columns, features = page.partition("Top columns")[2].split("Top features")
    cells = (re.findall(r"<tr><td>(.*?)</td>", each) for each in (columns, features))
    return re.search("<h1>(.*)</h1>", page)[1], *({*map(html.unescape, each)} for each in cells)


def table(header=""):
    rows = (
        f"{n % 3},{n % 4},{['a*b', 'c'][n % 2]},{['my card', 'pin'][n % 5 > 1]}" for n in range(60)
    )
    return write("d.csv", header + "\n".join(rows) + "\n")


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("", {"size", "city=a*b", "note: my", "note: pin"}),
        ("--cross size,city", {"size * city=a*b"}),
        ("--word_pairs note", {"note: my card"}),
        ("--char_ngrams note", {"note: card", "note: ca…", "note: …ard…", "note: …rd"}),
        ("--char_ngrams note", {"note: pin", "note: pin (its letters)"}),
        ("--view size@4:0,3 --view size@exact", {"size near 0", "size near 3", "size is 2"}),
        ("--view size@linear:1,2,0,3 --cross size@linear,city", {"size per 2 * city=c"}),
    ],
)
def test_a_table_has_its_features_in_words(flags, expected):
    *_, features = listed(f"--label y --text note {flags}", table("y,size,city,note\n"))
    assert expected <= features
    assert not any("^" in each or "@" in each for each in features)


@pytest.mark.parametrize("is_loaded", [False, True])
def test_columns_are_spelled_as_in_the_header(is_loaded):
    data = table("Sale Price,LotArea, Straße ,My <b>: note\n")
    flags = "--label 1 --text 4 --cross lotarea,strasse --view lotarea@4:0,3"
    vwlite(f"{data} {flags} -f m")
    title, columns, found = listed("-t -i m" if is_loaded else flags, data)
    assert title == "Sale Price in d.csv"
    assert columns == {"LotArea", "Straße", "My <b>: note", "LotArea * Straße"}
    assert {"LotArea near 3", "Straße=c", "My <b>: note: pin", "LotArea near 0 * Straße=c"} <= found
    assert "<b>" not in Path("r.html").read_text()


def test_the_parts_of_a_date_follow_its_heading():
    rows = (f"{n % 7},2024-01-{n % 28 + 1:02}\n" for n in range(99))
    _, columns, features = listed(
        "--label y --date 2", write("d.csv", "y,Sold On\n" + "".join(rows))
    )
    assert columns == {"Sold On"}
    assert all(each.startswith("Sold On") for each in features)
    assert any(each.startswith("Sold On.weekday=") for each in features)


def test_columns_without_a_header_do_not_read_as_numbers():
    title, columns, features = listed("--no_header --label 1 --drop 4 --cross 2,3", table())
    assert title == "column 1 in d.csv"
    assert columns == {"column 2", "column 3", "column 2 * column 3"}
    assert {"column 2", "column 3=c", "column 2 * column 3=c"} <= features
    assert "<h3>column 2</h3>" in Path("r.html").read_text()


def test_a_class_keeps_its_name():
    rows = "".join(f"{['a_b^c', 'd_e*f^g', 'h_i'][n % 3]},{n % 3 or ''}\n" for n in range(60))
    flags = "--label y --find_classes --mark_missing --view n@4:1,2"
    *_, features = listed(flags, write("d.csv", "y,n\n" + rows))
    assert features == {
        "n missing (class a_b^c)",
        "n near 1 (class d_e*f^g)",
        "n near 2 (class h_i)",
    }


def test_lines_keep_the_names_that_they_were_written_with():
    lines = "".join(f"{n % 3} |7 x{n % 2} |u age:{n % 4}\n" for n in range(60))
    _, columns, features = listed("--view 'u|age@4:0,3'", write("d.vw", lines))
    assert columns == {"7", "u|age"}
    assert features == {"7^x0", "7^x1", "u|age near 0", "u|age near 3"}


def test_a_star_or_a_caret_in_a_heading_is_kept():
    flags = "--label y --drop note --view m^2@4:0,3 --cross m^2@4,city*"
    *_, features = listed(flags, table("y,m^2,city*,note\n"))
    assert {"m^2 near 3", "city*=a*b", "m^2 near 3 * city*=c"} <= features


@pytest.mark.parametrize(
    ("view", "expected"),
    [
        ("4:19783,19786.5", {"day near 2024-03-01", "day near 2024-03-04 12:00", "day missing"}),
        ("exact", {"day is 2024-03-02"}),
        ("linear:19785,2,19783,19790", {"day per 2 days"}),
    ],
)
def test_a_date_is_shown_as_one(view, expected):
    rows = "".join(f"{n % 3},{f'2024-03-0{n % 6}' if n % 6 else ''}\n" for n in range(60))
    flags = f"--label y --date day --mark_missing --view day@{view}"
    *_, features = listed(flags, write("d.csv", "y,day\n" + rows))
    assert expected <= features
