"""The warning that clipping has decided many predictions."""

import numpy as np
import pytest

from tests.support import assert_same_predictions, numbers, real_data, vw, vwlite, write

CLIPPED = "--min_prediction and --max_prediction"
WIDE = "--min_prediction -1e9 --max_prediction 1e9"


def trend(days, label=lambda day: 2 * day):
    return "".join(f"{label(day)} | day:{day}\n" for day in days)


def unlabelled(day):
    return ""


def scored(text, flags=""):
    return vwlite(f"{write('t.vw', text)} -t -i model -p p --quiet {flags}").stderr


def fit(label=lambda day: 2 * day, flags=""):
    data = write("d.vw", trend(range(1, 101), label))
    assert vwlite(f"{data} --coord_descent -f model --quiet {flags}").stderr == ""


@pytest.mark.parametrize("days", [[300], [10, 20, 30, 300], range(101, 106), [-100]])
@pytest.mark.parametrize("label", [unlabelled, lambda day: 2 * day, lambda day: 1])
@pytest.mark.parametrize("flags", ["", "--passes 2"])
def test_a_trend_beyond_the_labels(days, label, flags):
    fit()
    assert CLIPPED in scored(trend(days, label), flags)
    assert numbers("p")[: len(days), 0] == pytest.approx(np.clip(2 * np.array(days), 0, 200), 1e-3)
    assert CLIPPED not in scored(trend(days, label), WIDE)
    assert numbers("p")[:, 0] == pytest.approx(2 * np.array(days), 1e-3)


def test_the_count_is_that_of_the_raw_scores():
    fit()
    said = scored(trend(range(1, 301, 3), unlabelled), "-r r")
    assert f"0 to 200, decided {(numbers('r') > 201).sum()} of 100 predictions" in said


def test_labels_show_that_0_is_no_natural_limit():
    fit()
    assert CLIPPED in scored(trend([-1, -2]))


def test_normal_clipping_is_passed_over():
    fit()
    assert scored(trend([*range(1, 101), 300], unlabelled)) == ""  # one among many
    assert scored(trend([-1, -2], unlabelled)) == ""  # a little below 0
    assert scored(trend([300], lambda day: 200)) == ""  # the limit is the label
    assert scored(trend([300], unlabelled), "--max_prediction 250") == ""
    assert CLIPPED in scored(trend([300], unlabelled), "--min_prediction -5")
    fit(flags="--max_prediction 250")
    assert scored(trend([300], unlabelled)) == ""


@pytest.mark.parametrize("negative", [0, -1])
def test_two_classes_under_squared_loss_are_meant_to_be_clipped(negative):
    fit(lambda day: 1 if day > 50 else negative)
    assert scored(trend([300, -300], unlabelled)) == ""


def test_labels_scaled_to_1_are_not_two_classes():
    fit(lambda day: day / 100)
    assert CLIPPED in scored(trend([250], lambda day: day / 100))


def test_rows_that_a_training_run_only_predicts():
    write("d.vw", trend(range(1, 101)) + trend([300], unlabelled))
    assert CLIPPED in vwlite("d.vw --coord_descent -p p").stderr
    assert CLIPPED not in vwlite("d.vw --coord_descent").stderr
    assert CLIPPED in vwlite("d.vw --coord_descent --holdout_after 70").stderr


@pytest.mark.parametrize("loss", ["logistic", "squared", "hinge"])
def test_classes_that_tie_at_a_limit(loss):
    rng = np.random.default_rng(0)

    def rows(count, scale):
        return "".join(
            f"{x.argmax() + 1} | " + " ".join(f"f{at}:{v:.2f}" for at, v in enumerate(x)) + "\n"
            for x in scale * rng.normal(size=(count, 8))
        )

    flags = f"-d {write('d.vw', rows(500, 1))} --oaa 8 --loss_function {loss}"
    assert vwlite(f"{flags} -f model --quiet").stderr == ""
    assert scored(rows(100, 1)) == ""
    large = rows(100, 1000)
    assert CLIPPED not in scored(large, WIDE)
    unclipped = numbers("p")
    said = scored(large)
    assert f"decided {(numbers('p') != unclipped).sum()} of 100" in said
    assert CLIPPED not in scored(large, "--min_prediction -1 --max_prediction 1")
    vw(f"{flags} -f theirs")
    vw("-d t.vw -t -i theirs -p theirs.p")
    scored(large)
    assert_same_predictions("p", "theirs.p")


@pytest.mark.parametrize("link", ["identity", "logistic"])
def test_raw_scores_of_classes_are_clipped_and_linked_as_in_vw(link):
    write("d.vw", "1 | a\n2 | b\n3 | c\n1 | a:100\n")
    vw("-d d.vw --oaa 3 -f model")
    flags = f"-d d.vw -t -i model --link {link}"
    vwlite(f"{flags} -r ours")
    vw(f"{flags} -r theirs")
    assert_same_predictions("ours", "theirs")
    assert numbers("ours").max() == pytest.approx(1 if link == "identity" else 0.731059)


@pytest.mark.parametrize("learner", ["", "--ftrl", "--coin", "--coord_descent"])
@pytest.mark.parametrize("name", ["a9a.vw.gz", "bike_hour.vw.gz", "0002.dat", "sms_spam.vw.gz"])
def test_public_sets_draw_no_warning(name, learner):
    assert CLIPPED not in vwlite(f"{real_data(name)} {learner} --examples 4000 -f model").stderr
    assert CLIPPED not in vwlite(f"{real_data(name)} --examples 5000 -t -i model").stderr
