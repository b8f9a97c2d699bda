import json
import os
import re
import shutil
import subprocess
import sys
from base64 import b64decode
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.inspection.test_top_features import job
from tests.support import random_lines, vwlite, vwlite_process, write
from vwlite import Workspace
from vwlite.report.page import curve_points

MARKUP = "<i>$x^$&猫"
CHROMIUM_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --user-data-dir=profile --window-size=1100,1200"
)


def report(lines, flags):
    vwlite(f"{write('d.vw', ''.join(lines))} {flags} --quiet --report r.html")
    return Path("r.html").read_text()


def labelled_lines(count, scale=1):
    return [f"{scale * (n % 7) / 2} | a{n % 5}\n" for n in range(count)]


def charts(page):
    found = re.findall(r'<img alt="(.*?)" src="data:image/svg\+xml;base64,(.*?)"', page)
    return {title: ElementTree.fromstring(b64decode(svg)) for title, svg in found}


@pytest.mark.parametrize(
    ("labels", "flags", "titles"),
    [
        ("binary", "--passes 2", ["Holdout loss by pass", "ROC curve", "Calibration"]),
        ("real", "", ["Residuals"]),
        (120, "--oaa 120", ["Recall by class"]),
    ],
)
def test_the_charts_suit_the_task(labels, flags, titles):
    assert list(charts(report(random_lines(300, labels), flags))) == ["Learning curve", *titles]


def test_a_run_that_only_predicts_has_no_learning_curve():
    report(lines := random_lines(300, "real"), "-f m")
    assert list(charts(report(lines, "-t -i m"))) == ["Loss along the input", "Residuals"]


def test_a_sweep_is_ranked():
    assert "<td>--l2 0.001</td>" in report(random_lines(100, "real"), "--sweep l2=0,0.001")


def test_a_long_name_may_break_after_an_underscore():
    page = report([f"{n % 2} | <b>_card_{n % 2}\n" for n in range(40)], "")
    assert "<td>&lt;b&gt;_<wbr>card_<wbr>1</td>" in page


def test_a_run_without_labels_has_no_charts():
    assert not charts(report(["| a\n"], "-t"))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("how", ["", "--cluster local:1", "python"])
def test_rows_that_the_figures_leave_out_are_on_the_page(how):
    report(lines := random_lines(50, 3), "--oaa 3 -f m")
    lines = [*lines, "4 | a\n", "4 | b\n", "1 | a:1e99\n"]
    if how == "python":
        with Workspace("-t -i m --skip_bad_lines --report r.html") as model:
            model.predict(lines)
    else:
        report(lines, f"-t -i m --skip_bad_lines {how}")
    page = Path("r.html").read_text()
    assert "Warning: skipped 1 bad line in all" in page
    assert "Warning: predicted 2 examples as unlabelled" in page


@pytest.mark.parametrize(("flags", "positive"), [("", "stayed"), ("--positive left", "left")])
def test_the_page_says_which_class_a_positive_weight_stands_for(flags, positive):
    rows = "".join(f"{['stayed', 'left'][n % 2]},{n % 2}\n" for n in range(200))
    write("d.csv", "y,complained\n" + rows)
    vwlite(f"d.csv --label y {flags} --report r.html")
    page = Path("r.html").read_text()
    assert f"A positive weight makes “{positive}” likelier." in page
    assert f"mean prediction for “{positive}”" in page
    assert ("<td>complained</td><td>+" in page) == (positive == "left")


@pytest.mark.parametrize(
    ("line", "flags"),
    [
        ("1 | a", "--oaa 3"),
        ("0,1 | a", "--multilabel_oaa 2"),
        ("1:0 |a b\n2:1 |a c\n", "--csoaa_ldf mc"),
    ],
)
def test_other_tasks_have_no_positive_class(line, flags):
    assert "positive class" not in report([f"{line}\n"] * 5, f"{flags} --loss_function logistic")


def test_the_page_says_when_scores_are_costs():
    assert "is a cost" in report(["1:0 2:1 | a\n", "1:1 2:0 | b\n"], "--csoaa 2")
    assert "is a cost" not in report(["0 | a\n", "1 | b\n"], "--multilabel_oaa 2")


def test_figures_on_few_examples_carry_a_caution():
    assert "only 99 labelled examples," in report(labelled_lines(99), "")
    assert "only 10 labelled examples," in report(labelled_lines(100), "--passes 2")
    assert "largely chance" not in report(labelled_lines(100), "")


@pytest.mark.parametrize("scale", [1e-7, 1, 3e4, 1e9])
def test_the_metrics_keep_their_digits_at_any_scale(scale):
    page = report(labelled_lines(200, scale), "--metrics_file m.json")
    expected = json.loads(Path("m.json").read_text())
    for title, key in (("average loss", "average_loss"), ("RMSE", "rmse")):
        shown = re.search(f"<td>{title}</td><td>(.*?)</td>", page)[1]
        assert float(shown.replace(",", "")) == pytest.approx(expected[key], rel=1e-4, abs=0)
        assert len(shown) <= 15


def test_of_many_classes_the_weakest_are_in_view():
    page = report(random_lines(600, 30), "--oaa 30 --metrics_file m.json")
    classes = json.loads(Path("m.json").read_text())["classes"]
    classes.sort(key=lambda each: (each["f1"], -each["weight"]))
    weakest = page.partition("with the lowest F1")[2].partition("By class")[0]
    assert re.findall("<tr><td>(.*?)<", weakest) == [each["name"] for each in classes[:10]]


@pytest.mark.parametrize(
    ("importance", "title", "total"), [("", "examples", "20"), ("0.01", "weight", "0.2")]
)
def test_a_classs_weight_is_not_called_its_examples(importance, title, total):
    page = report([f"{n % 3 + 1} {importance} | a\n" for n in range(60)], "--oaa 3")
    cells = re.findall("<t[hd]>(.*?)<", page.partition("By class")[2])
    assert (cells[4], cells[9]) == (title, total)


def test_the_page_says_where_its_figures_and_counts_come_from():
    page = report(labelled_lines(200), "--auto")
    assert "held out of a trial" in page
    assert "<th>in sample</th>" in page
    page = report(labelled_lines(200), "--auto --passes 3 --top_features 3")
    assert "in the best pass" in page
    assert "<th>count</th>" in page


@pytest.mark.parametrize(
    ("flags", "origin"),
    [
        ("--passes 2", []),
        ("--auto", []),
        ("--holdout_after 150", ["the end of the input"]),
        ("--holdout_after 150 --holdout_off", []),
        ("--auto --holdout_after 150 --holdout_off", []),
        ("--validation v.vw", ["v.vw"]),
    ],
)
def test_the_page_says_which_examples_were_held_out(flags, origin):
    write("v.vw", "".join(labelled_lines(20)))
    assert re.findall(r"They come from (.*?)\.<", report(labelled_lines(200), flags)) == origin


@pytest.mark.parametrize(
    ("flags", "is_learned"),
    [
        ("--coord_descent", True),
        ("--passes 2 --holdout_off", True),
        ("--coord_descent --holdout_period 5", False),
        ("--passes 2", False),
        ("--auto", False),
        ("", False),
    ],
)
def test_figures_of_learned_examples_are_marked(flags, is_learned):
    page = report(labelled_lines(200), flags)
    assert ("had already learned" in page) == is_learned
    assert ("before it was learned" in page) == (not flags)
    assert ("already learned" in vwlite(f"d.vw {flags}").stderr) == is_learned


@pytest.mark.parametrize(
    ("flags", "is_drawn"),
    [("--passes 2", True), ("--holdout_after 150", False), ("--passes 2 --classweight 1:9", False)],
)
def test_a_constant_is_drawn_only_beside_the_loss_of_like_rows(flags, is_drawn):
    curve = charts(report(labelled_lines(200), flags))["Learning curve"]
    assert ("best constant" in "".join(curve.itertext())) == is_drawn


def test_the_learning_curve_of_auto_is_that_of_one_fold():
    outcome = job(f"{write('d.vw', ''.join(labelled_lines(200)))} --auto --report r.html")
    *_, (examples, _, _) = curve_points(outcome.stats.metrics.curve.state)
    assert examples == 180 * len(outcome.stats.passes.losses)


def test_labels_stay_text():
    page = report([f"{MARKUP} | a\n", "b\x01 | b\n"], f"--oaa 2 --named_labels '{MARKUP},b\x01'")
    assert "<i>" not in page
    assert {MARKUP, r"b\x01"} <= set(charts(page)["Confusion matrix"].itertext())


def test_names_stay_text():
    write(
        "d.csv",
        f"y,{MARKUP},c\n".encode()
        + "".join(f"{n},{n},{MARKUP}{n % 2}\n" for n in range(50)).encode(),
    )
    vwlite(["d.csv", "--label", "y", "--id", "\udcff" + MARKUP * 30, "--report", "r.html"])
    page = Path("r.html").read_text()
    assert "<i>" not in page
    for place in ("<h3>{}</h3>", "<td>{}</td>", "c={}1</td>", "\\udcff{}"):
        assert place.format("&lt;i&gt;$x^$&amp;猫") in page


@pytest.mark.parametrize("flags", ["-d d.vw", "-d d.vw -c --passes 2", "-d d.vw --tune", ""])
def test_the_verdict_leads_the_features_come_unasked_and_the_settings_are_last(flags):
    text = "".join(random_lines(300))
    write("d.vw", text)
    vwlite_process(f"{flags} --loss_function logistic --report r.html", stdin=text)
    page = Path("r.html").read_text()
    parts = ["constant prediction.", "<img", "Top columns", "<td>a^f", "Settings"]
    assert sorted(parts, key=page.index) == parts


def test_a_missing_extra_is_refused_before_any_work(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    refusal = vwlite([write("d.vw", "1 | a\n"), "--report", "r.html"], status=2).stderr
    assert refusal.startswith('error: --report needs matplotlib; run pip install ".[report]"')


@pytest.mark.skipif(not shutil.which("chromium"), reason="there is no chromium on PATH")
def test_a_browser_draws_it():
    from PIL import Image

    report(random_lines(500), f"--loss_function logistic --id '{MARKUP}'")
    command = ["chromium", *CHROMIUM_FLAGS.split(), *["--no-sandbox"] * (os.geteuid() == 0)]
    command += ["--dump-dom", "--screenshot=r.png", Path("r.html").resolve().as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    assert "<td>AUC</td>" in shown
    assert "<dd>&lt;i&gt;$x^$&amp;猫</dd>" in shown
    colours = {colour: n for n, colour in Image.open("r.png").convert("RGB").getcolors(1 << 24)}
    assert colours[0x25, 0x63, 0xA8] > 300  # the charts' lines
