"""--auto on made-up data whose truth is known, judged on new rows."""

import json
import random
import re
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.models import metadata, same_files
from tests.support import numbers, vwlite, vwlite_process, write
from vwlite import Workspace


def rows_of(make_row, header, count, seed):
    rng = random.Random(seed)
    return header + "".join(make_row(rng) + "\n" for _ in range(count))


def fit(make_row, header, flags="", count=1000, suffix="csv"):
    """Return the training run, and the metrics on new rows."""
    header, label = (header + "\n", "--label y") if header else ("", "")
    write(f"train.{suffix}", rows_of(make_row, header, count, 0))
    write(f"test.{suffix}", rows_of(make_row, header, 500, 1))
    result = vwlite(f"-d train.{suffix} {label} {flags or '--auto'} -f m")
    vwlite(f"-d test.{suffix} -t -i m -p p --metrics_file j")
    return result, json.loads(Path("j").read_text())


def settings():
    return metadata("m", "settings")


def price(rng):
    area, zone = rng.randint(30, 200), rng.choice("abc")
    return f"{area},{zone},{area * 2000 + 'abc'.index(zone) * 30000 + rng.gauss(0, 9000):.0f}"


def checkers(rng):
    x, z = rng.uniform(-5, 5), rng.uniform(100, 200)
    return f"{x:.3f},{z:.2f},{rng.random():.3f},{'yes' if (x > 0) == (z > 150) else 'no'}"


def test_large_labels_and_numbers():
    result, metrics = fit(price, "area,zone,y", count=400)
    assert metrics["r2"] > 0.98
    assert "warning" not in result.stderr


def test_a_curve_in_years():
    def row(rng):
        year = rng.randint(1990, 2020)
        return f"{year},{((year - 2005) / 5) ** 2 + rng.gauss(0, 0.2):.2f}"

    assert fit(row, "year,y")[1]["r2"] > 0.98
    assert fit(row, "year,y", "--piecewise year --ftrl")[1]["r2"] > 0.95


def test_a_cross_is_found_and_two_classes_give_probabilities():
    result, metrics = fit(checkers, "x,z,noise,y", count=3000)
    assert metrics["auc"] > 0.98
    assert re.search(r"crosses = x@(\w+)\*z@\1", result.stderr)
    assert ((numbers("p") >= 0) & (numbers("p") <= 1)).all()


def test_curves_are_crossed_where_lines_would_not_do():
    def row(rng):
        x, z = rng.uniform(-3.14, 3.14), rng.uniform(-3.14, 3.14)
        return f"{x:.2f},{z:.2f},{np.cos(x) * np.cos(z):.3f}"

    assert fit(row, "x,z,y", count=3000)[1]["r2"] > 0.95


def test_crosses_alone_are_found_among_namespaces():
    def line(rng):
        user, ad = rng.randrange(4), rng.randrange(4)
        return f"{1 if user == ad else -1} |user u{user} |ad a{ad} |hour h{rng.randrange(9)}"

    assert fit(line, "", "--find_crosses --binary", suffix="vw")[1]["accuracy"] == 1
    assert settings()["cross"][0] in ("user,ad", "ad,user")


def test_numbers_in_libsvm():
    def line(rng):
        x, z, _, label = checkers(rng).split(",")
        return f"{int(label == 'yes')} 1:{x} 2:{z}"

    assert fit(line, "", count=3000, suffix="svm")[1]["auc"] > 0.98


def test_dates_give_a_trend_and_a_weekday():
    def row(rng):
        day = date(2020, 1, 1) + timedelta(days=(later := rng.randrange(700)))
        return f"{day:%d %b %Y},{later / 100 + 3 * (day.weekday() > 4) + rng.gauss(0, 0.2):.2f}"

    assert fit(row, "day,y")[1]["r2"] > 0.97


def test_text_without_spaces():
    def row(rng):
        before, after = ("".join(rng.choices("的一是在有人这中大为", k=5)) for _ in range(2))
        label = rng.randrange(2)
        return f"{label},{before}{['难吃', '满意'][label]}{after}"

    assert fit(row, "y,review", count=300)[1]["auc"] > 0.98


def test_classes_are_counted_and_an_identifier_is_left_out():
    def row(rng):
        topic = rng.choice(["billing", "parcel", "login"])
        words = rng.choices(["please", "help", "my", "the", "is", "wrong", "again", "now"], k=4)
        return f"t{rng.getrandbits(48):x},{' '.join(words)} {topic}{rng.choice('sxz')},{topic}"

    assert fit(row, "ticket,message,y")[1]["accuracy"] == 1
    assert settings()["columns"] == ["drop:ticket", "text:message", "label:y"]
    assert (settings()["oaa"], settings()["multinomial"]) == (3, True)


@pytest.mark.parametrize("are_classes", [False, True])
def test_whole_labels_are_classes_only_if_their_order_tells_nothing(are_classes):
    def row(rng):
        label = rng.randrange(6)
        if are_classes:
            return (
                ",".join(f"{(at == label) + rng.gauss(0, 0.3):.2f}" for at in range(6))
                + f",{label}"
            )
        return ",".join(f"{label + rng.gauss(0, 2):.2f}" for _ in range(6)) + f",{label}"

    fit(row, "a,b,c,d,e,f,y")
    assert (settings().get("oaa") == 6) == are_classes


def test_the_loss_that_is_given_wins():
    def line(rng):
        return f"{rng.choice([2000, 20000, 90000])} | a"

    fit(line, "", "--auto --loss_function quantile", suffix="vw")
    assert numbers("p") == pytest.approx(20000, rel=0.1)


def test_other_given_options_win():
    fit(price, "area,zone,y", "--auto --coin -b 16 --categorical area --cross area,zone")
    found = settings()
    assert (found["coin"], found["bit_precision"], found["cross"][0]) == (True, 16, "area,zone")
    assert "view" not in found


def test_thirty_rows_give_a_sound_model():
    assert fit(price, "area,zone,y", count=30)[1]["r2"] > 0.9


def test_noise_gives_no_worse_than_a_constant():
    def row(rng):
        return ",".join(f"{rng.gauss(0, 1):.2f}" for _ in range(9))

    assert fit(row, "a,b,c,d,e,f,g,h,y")[1]["r2"] > -0.03


def test_it_repeats_exactly_for_any_threads_and_from_a_pipe():
    fit(checkers, "x,z,noise,y")
    vwlite("-d train.csv --label y --auto --threads 1 -f one")
    vwlite_process("--label y --auto -f piped", stdin=Path("train.csv").read_bytes())
    vwlite("-d train.csv --label y --auto --random_seed 1 -f other")
    assert same_files("m", "one")
    assert same_files("m", "piped")
    assert not same_files("m", "other")


def test_the_model_is_an_ordinary_one():
    _, metrics = fit(price, "area,zone,y")
    area, zone, _ = Path("test.csv").read_text().splitlines()[1].split(",")
    with Workspace("-t -i m --vw_text --quiet") as served:
        assert served.predict(f"|area area:{area} |zone zone={zone}") == pytest.approx(
            numbers("p")[0, 0]
        )
    vwlite("-d test.csv -i m -f further")
    assert vwlite("-d test.csv -t -i further").loss < metrics["average_loss"]
    assert "area@" in vwlite("-d test.csv -t -i m --top_features 5").stderr
    assert "--view" in vwlite("-d test.csv -i m --export_vw vw", status=2).stderr


def test_the_summary_is_of_held_out_rows():
    result, metrics = fit(price, "area,zone,y", "--auto --metrics_file trained")
    trained = json.loads(Path("trained").read_text())
    assert trained["held_out"]
    assert trained["rmse"] == pytest.approx(metrics["rmse"], rel=0.15)
    assert np.sqrt(result.loss) == pytest.approx(trained["rmse"], rel=1e-4)


def test_a_bad_line_stops_it_before_the_search():
    write("d.csv", rows_of(price, "area,zone,y\n", 100, 0) + "wide,a,5\n")
    said = vwlite("d.csv --label y --auto", status=1).stderr
    assert "d.csv:102:1" in said
    assert "searching" not in said
    assert "bad lines skipped = 1" in vwlite("d.csv --label y --auto --skip_bad_lines").stderr


@pytest.mark.parametrize("text", ["x,y\n", "x,y\n1,\n", "x,y\n1,a\n2,a\n", "x,y\n1,5\n"])
def test_too_little_to_learn_from_is_an_error(text):
    assert vwlite(f"{write('d.csv', text)} --label y --auto -f m", status=None).status in (1, 2)
    assert not Path("m").exists()


def test_a_few_telling_numbers_are_found_in_a_wide_table():
    def row(rng):
        values = [rng.gauss(0, 1) for _ in range(400)]
        return ",".join(f"{each:.2f}" for each in [*values, sum(values[::100])])

    header = ",".join([*(f"x{at}" for at in range(400)), "y"])
    assert fit(row, header, count=400)[1]["r2"] > 0.9


@pytest.mark.parametrize("seed", range(2))
def test_crosses_of_noise_are_not_taken_for_a_gain(seed):
    rng = np.random.default_rng(seed)
    rows = np.column_stack([rng.normal(size=(300, 20)), rng.integers(0, 2, 300)])
    np.savetxt("d.csv", rows, "%.2f", ",")
    result = vwlite("d.csv --no_header --label 21 --auto")
    assert result.figure("AUC") < 0.62  # three standard errors above chance


@pytest.mark.parametrize("order", ["rising", "falling", "nearly rising"])
def test_a_trend_holds_on_later_rows_as_it_did_in_the_test(order):
    rng = random.Random(0)
    first = date(2020, 1, 1)
    rows = [f"{first + timedelta(day)},{day / 10 + rng.gauss(0, 3):.2f}\n" for day in range(1100)]
    known = rows[:1000][:: -1 if order == "falling" else 1]
    if order == "nearly rising":
        known[500], known[510] = known[510], known[500]
    write("d.csv", "day,y\n" + "".join(known))
    write("later.csv", "day,y\n" + "".join(rows[1000:]))
    trained = vwlite("d.csv --label y --auto -f m")
    later = vwlite("later.csv -t -i m --max_prediction 1000")  # since no label was as high
    assert "the latest tenth" in trained.stderr
    assert later.figure("RMSE") == pytest.approx(trained.figure("RMSE"), rel=0.25)


@pytest.mark.parametrize("is_sorted", [True, False])
def test_a_placeholder_for_a_date_neither_makes_nor_hides_an_order(is_sorted):
    days = [str(date(2020, 1, 1) + timedelta(at // 2)) for at in range(600)]
    if not is_sorted:
        random.Random(0).shuffle(days)
    days[300 if is_sorted else -1] = "9999-12-31"
    write("d.csv", "day,y\n" + "".join(f"{day},{at % 7 / 2}\n" for at, day in enumerate(days)))
    assert ("in order" in vwlite("d.csv --label y --auto").stderr) == is_sorted


def test_dates_in_order_are_measured_on_the_last_rows_and_forecast_by_more_than_the_last_day():
    rng = random.Random(0)
    levels = [day / 50 + rng.gauss(0, 1) for day in range(299)] + [30]
    days = [date(2020, 1, 1) + timedelta(days=day) for day in range(300)]
    rows = (f"{day},{level:.2f}\n" for day, level in zip(days, levels, strict=True) for _ in "abcd")
    write("d.csv", "day,y\n" + "".join(rows))
    assert "the latest tenth of the rows" in vwlite("d.csv --label y --auto -f m --report r").stderr
    assert "They are the latest" in Path("r").read_text()
    write("later.csv", "day\n2020-12-01\n")
    vwlite("later.csv -t -i m -p p")
    assert numbers("p")[0, 0] == pytest.approx(np.mean(levels[-30:]), abs=1.5)


@pytest.mark.parametrize("flags", ["--auto", "--date day --piecewise all --passes 3"])
def test_the_last_rows_held_out_are_like_a_file_to_validate_on(flags):
    rng, days = random.Random(0), [date(2020, 1, 1) + timedelta(days=day) for day in range(800)]
    rows = [f"{day},{min(at, 500) / 4 + rng.gauss(0, 1):.2f}\n" for at, day in enumerate(days)]
    for name, part in ("all", rows), ("first", rows[:600]), ("last", rows[600:]):
        write(f"{name}.csv", "day,y\n" + "".join(part))
    vwlite(f"first.csv --validation last.csv --label y {flags} -f m")
    expected = settings()["view"]
    vwlite(f"all.csv --holdout_after 600 --label y {flags} -f m")
    assert settings()["view"] == expected


def test_the_report_and_the_warnings_describe_the_model_that_is_saved():
    fit(price, "area,zone,y", "--auto --report r.html")
    page = Path("r.html").read_text()
    assert "--holdout_off" in page
    assert "--early_terminate" not in page


def test_features_that_are_too_many_to_keep_give_the_same_choices(monkeypatch):
    fit(checkers, "x,z,noise,y")
    kept = settings()
    monkeypatch.setattr("vwlite.training.auto.expanding.MOST_FEATURES", 10)
    fit(checkers, "x,z,noise,y")
    assert kept["cross"]
    assert settings() == kept


def test_a_model_that_only_matches_a_constant_is_told_of_its_cause():
    def row(rng):
        year = rng.randint(1990, 2020)
        return f"{year},{(year - 1990) / 3 + rng.gauss(0, 0.2):.2f}"

    write("d.csv", rows_of(row, "year,y\n", 2000, 0))
    assert "year are far from 0 (--piecewise all); try --auto" in vwlite("d.csv --label y").stderr


def test_positive_matches_the_words_of_lines_whatever_their_case():
    write("d.txt", "No | a\nYes | b\n" * 20)
    vwlite("-d d.txt --positive no -f lower")
    vwlite("-d d.txt --positive No -f exact")
    for model in ("lower", "exact"):
        vwlite(f"-d d.txt -t -i {model} -p {model}.txt")
    assert same_files("lower.txt", "exact.txt")
    assert numbers("lower.txt")[0] > 0


def test_a_label_that_is_standardized_with_no_constant_keeps_its_zero():
    write("d.csv", "x,y\n" + "1,101\n2,102\n3,103\n" * 5)
    vwlite("-d d.csv --label y --standardize_label --noconstant -f m")
    assert Workspace("-t -i m").predict({"x": 0}) == 0


def test_a_number_of_vw_text_is_named_with_its_namespace():
    write("d.txt", "".join(f"{n % 7} |a x:{n} |b x:{n % 5}\n" for n in range(50)))
    assert "views of numbers" in vwlite("-d d.txt --piecewise 'a|x' -f m").stderr
    assert {view.partition("@")[0] for view in metadata("m", "settings")["view"]} == {"a|x"}


@pytest.mark.parametrize("junk_kinds", [2, 3, 4])
def test_a_cross_is_learned_where_no_column_tells_anything_alone(junk_kinds):
    def row(rng):
        x, z = rng.uniform(-4, 4), rng.uniform(-4, 4)
        return f"{x:.2f},{z:.2f},j{rng.randrange(junk_kinds)},{x * z + rng.gauss(0, 0.3):.3f}"

    assert fit(row, "x,z,junk,y")[1]["rmse"] < 0.35  # the noise is 0.3


def test_ignored_columns_are_not_crossed():
    rows = [(n % 2, n // 2 % 2) for n in range(400)]
    write("d.csv", "a,b,y\n" + "".join(f"a{a},b{b},{a ^ b}\n" for a, b in rows))
    assert "a*b" in vwlite("-d d.csv --label y --auto").stderr
    assert "a*b" not in vwlite("-d d.csv --label y --auto --ignore b").stderr


@pytest.mark.parametrize("codes", [["01", "02", "03"], ["00", "01"], ["1.10", "2.5", "3"]])
def test_classes_that_are_codes_keep_their_spelling(codes):
    write("d.csv", "x,y\n" + "".join(f"c{code},{code}\n" for code in codes) * 20)
    vwlite("d.csv --label y --find_classes -f m")
    model = Workspace(i="m")
    assert [model.predict_table({"x": f"c{code}"})["prediction"] for code in codes] == codes


@pytest.mark.parametrize("codes", [["1.1", "1.10", "2"], ["01", "1", "2", "3"]])
def test_two_spellings_of_a_number_are_classes_only_if_they_are_listed(codes):
    write("d.csv", "x,y\n" + "".join(f"c{code},{code}\n" for code in codes))
    said = vwlite("d.csv --label y --find_classes", status=1).stderr
    assert f"{codes[0]!r} and {codes[1]!r} are one number" in said
    vwlite(f"d.csv --label y --named_labels {','.join(codes)} --oaa {len(codes)} -f m")
    assert Workspace(i="m").classes == codes


def test_rows_that_come_in_a_cycle_are_learned_as_well_as_any():
    rng = np.random.default_rng(0)
    levels, shops = rng.normal(0, 30, 10), np.arange(2000) % 10
    rows = (f"s{shop},{levels[shop] + rng.normal():.2f}\n" for shop in shops)
    write("d.csv", "shop,y\n" + "".join(rows))
    assert vwlite("d.csv --label y --auto -f m").figure("RMSE") < 1.1
    assert vwlite("d.csv -t -i m").figure("RMSE") < 1.1


def test_a_number_that_is_mostly_zero_gets_a_curve():
    def refund(rng):
        amount = round(rng.lognormvariate(3, 2), 2) if rng.random() < 0.015 else 0
        return f"{amount},{40 * np.log1p(amount) + rng.gauss(0, 1):.2f}"

    _, found = fit(refund, "amount,y", count=10_000)
    assert found["rmse"] < 2.5  # the noise is 1, and a straight line is far worse


def test_a_few_wild_labels_do_not_set_the_scale_of_a_quantile():
    lines = [f"{at % 7} | a{at % 7}\n" for at in range(1000)]
    lines[::400] = ["1e9 | a0\n"] * 3
    vwlite(f"{write('d.vw', ''.join(lines))} --loss_function quantile --standardize_label -f m")
    assert [settings()["label_mean"], settings()["label_scale"]] == pytest.approx([3, 2], abs=0.05)


@pytest.mark.parametrize(("importance", "flags"), [(1e-7, "--ftrl"), (1e-7, ""), (1e4, "")])
def test_the_unit_of_the_importances_makes_no_difference(importance, flags):
    _, plain = fit(price, "area,zone,y")
    _, weighted = fit(
        lambda rng: f"{price(rng)},{importance}", "area,zone,y,w", f"--auto --weight w {flags}"
    )
    assert weighted["rmse"] == pytest.approx(plain["rmse"], rel=1e-3)


@pytest.mark.parametrize("kind", ["once", "twice", "oversampled", "alike"])
def test_copies_of_rows_are_named_but_not_rows_that_are_alike_by_chance(kind):
    rng = np.random.default_rng(0)
    values = rng.integers(20 if kind == "alike" else 1000, size=(1000, 2))
    rows = [f"{1 if rng.random() < 0.2 else -1} | a{a} b{b}\n" for a, b in values]
    rows += {"twice": rows, "oversampled": [row for row in rows if row[0] == "1"] * 3}.get(kind, [])
    said = vwlite(f"{write('d.vw', ''.join(rows))} --auto").stderr
    assert ("of the rows repeat another" in said) == (kind in ("twice", "oversampled"))


@pytest.mark.parametrize(("ads", "unit"), [(30, 1), (30, 0.002), (3, 1)])
def test_a_table_of_counts_is_learned_like_the_rows_that_it_stands_for(ads, unit):
    chances = np.linspace(0.05, 0.6, ads)
    clicks = np.random.default_rng(0).binomial(500, chances)
    lines = (
        f"1 {n * unit} | ad{at}\n-1 {(500 - n) * unit} | ad{at}\n" for at, n in enumerate(clicks)
    )
    said = vwlite(f"{write('d.vw', ''.join(lines))} --auto -f m").stderr
    assert "seem to be counts" in said
    assert "warning" not in said
    write("t.vw", "".join(f"| ad{at}\n" for at in range(ads)))
    vwlite("t.vw -t -i m -p p")
    assert np.abs(numbers("p")[:, 0] - chances).mean() < 0.05  # a constant's error is 0.14 or more


def test_a_table_of_counts_gets_its_cross():
    rng = np.random.default_rng(0)
    chances = rng.uniform(0.05, 0.6, (8, 8))
    cells = [(site, ad) for site in range(8) for ad in range(8)]
    rows = (
        f"s{site},a{ad},{label},{count}\n"
        for (site, ad), clicks in zip(cells, rng.binomial(1000, chances).ravel(), strict=True)
        for label, count in [(1, clicks), (0, 1000 - clicks)]
    )
    write("d.csv", "site,ad,y,n\n" + "".join(rows))
    assert "crosses = site*ad\n" in vwlite("d.csv --label y --weight n --auto -f m").stderr
    write("t.csv", "site,ad\n" + "".join(f"s{site},a{ad}\n" for site, ad in cells))
    vwlite("t.csv -t -i m -p p")
    additive = chances.mean(0) + chances.mean(1)[:, None] - chances.mean()
    assert np.abs(numbers("p").reshape(8, 8) - chances).mean() < np.abs(additive - chances).mean()


def test_a_level_that_never_has_the_event_does_not_hide_a_cross_of_counts():
    rng = np.random.default_rng(0)
    chances = rng.uniform(0.3, 0.6, (6, 6))
    rows = []
    for hour, site, ad in np.ndindex(5, 6, 6):
        clicks = rng.binomial(300, chances[site, ad] * (hour > 0))
        counts = [(1, clicks), (0, 300 - clicks)]
        rows += [f"h{hour},s{site},a{ad},{label},{count}\n" for label, count in counts if count]
    write("d.csv", "hour,site,ad,y,n\n" + "".join(rows))
    assert "crosses = site*ad" in vwlite("d.csv --label y --weight n --auto").stderr


def test_summed_survey_weights_are_not_taken_for_so_many_people():
    rng, sizes = np.random.default_rng(1), (5, 6, 4, 3)
    effects = [rng.normal(0, 0.5, size) for size in sizes]

    def people(count):
        cells = rng.integers(0, sizes, (count, len(sizes)))
        scores = sum(effect[cells[:, at]] for at, effect in enumerate(effects))
        frame = pd.DataFrame(cells, columns=list("abcd")).map("v{}".format)
        return frame.assign(y=rng.binomial(1, 1 / (1 + np.exp(-scores))))

    survey = people(3000).assign(w=rng.lognormal(6, 0.8, 3000).round())
    survey.to_csv("people.csv", index=False)
    survey.groupby(list("abcdy")).w.sum().to_csv("sums.csv")
    people(20_000).to_csv("t.csv", index=False)
    losses = []
    for name in "people", "sums":
        vwlite(f"{name}.csv --label y --weight w --auto -f m")
        losses.append(vwlite("t.csv -t -i m").figure("average loss"))
    assert losses[1] < 1.02 * losses[0]
