"""What labels mean, and which are refused."""

import json
from pathlib import Path

import pytest

from tests.models import same_files, weights
from tests.support import numbers, random_lines, vwlite, vwlite_process, write


@pytest.mark.parametrize("flags", ["--loss_function logistic", "--loss_function hinge", "--binary"])
def test_zero_is_the_negative_class(flags):
    lines = random_lines(100)
    vwlite(f"{flags} --classweight=-1:2 -d {write('signs', ''.join(lines))} -f signs.m")
    write("bits", "".join("0" + line[2:] if line.startswith("-1") else line for line in lines))
    vwlite(f"{flags} --classweight 0:2 -d bits -f bits.m")
    assert (weights("signs.m") == weights("bits.m")).all()


@pytest.mark.parametrize(
    ("flags", "labels", "cause"),
    [
        ("--loss_function logistic", "1 0 0.5", "is not 1, -1 or 0"),
        ("--binary", "1 -1 2", "is not 1, -1 or 0"),
        ("--loss_function hinge", "0 1 -1", "both -1 and 0"),
        ("--loss_function logistic --logistic_min 0", "0 0.5 -1", "outside the loss's range"),
        ("--loss_function poisson", "0 3 -1", "outside the loss's range"),
        ("--oaa 3", "1 2 4", "not a class"),
        ("--oaa 3", "1 2 1.5", "not a class"),
        ("--oaa 3", "0 1 3", "both 0 and K"),
        ("--oaa 3 --indexing 1", "1 3 0", "not a class"),
        ("--oaa 3 --indexing 0", "0 2 3", "not a class"),
        ("--oaa 2 --named_labels cat,dog", "cat dog cow", "'cow' is not one of --named_labels"),
        ("--oaa 2 --named_labels cat,dog", "cat dog 1", "not one of --named_labels"),
    ],
)
def test_a_label_that_the_model_cannot_take_is_a_bad_line(flags, labels, cause):
    write("d", "".join(f"{label} | a\n" for label in labels.split()))
    error = vwlite(f"{flags} -d d", status=1).stderr
    assert "d:3:1: " in error
    assert cause in error


@pytest.mark.parametrize(
    ("flags", "label"),
    [("--loss_function logistic", 1), ("--oaa 2", 2), ("--oaa 2 --named_labels a,b", "b")],
)
def test_under_t_a_placeholder_is_passed_over(flags, label):
    vwlite(f"{flags} -d {write('d', f'{label} | a')} -f m")
    result = vwlite(f"-t -i m -p p -d {write('t', f'999 | a{chr(10)}{label} | a')}")
    assert "predicted 1 example as unlabelled" in result.stderr
    assert ("its own labels are 'a', 'b'\n" in result.stderr) == (label == "b")
    assert result.loss == vwlite("-t -i m -d d").loss
    assert len(Path("p").read_text().splitlines()) == 2


@pytest.mark.parametrize(
    ("flags", "header", "line", "labels"),
    [
        ("-d d.vw", "", "{} | {}", ("0,1", "2", "999")),
        ("-d d.vw --named_labels a,b,c", "", "{} | {}", ("a,b", "c", "new")),
        ("-d d.libsvm", "", "{} {}:1", ("0,1", "2", "3")),
        ("-d d --fasttext --named_labels a,b,c", "", "__label__{} {}", ("a,b", "c", "new")),
        ("-d d.csv --label y", "y,x\n", '"{}",{}', ("a,b", "c", "new")),
        ("-d d.jsonl --label y", "", '{{"y": "{}", "x": {}}}', ("a,b", "c", "new")),
    ],
)
def test_under_t_a_set_with_an_unknown_class_is_passed_over(flags, header, line, labels):
    def run(options, *sets):
        parted = [each.replace(",", " __label__") if "fast" in flags else each for each in sets]
        rows = [line.format(each, 1 + at % 2) for at, each in enumerate(parted)]
        write(flags.split()[1], header + "\n".join(rows))
        return vwlite(f"{flags} {options}")

    pair, single, unknown = labels
    run("--multilabel_oaa 3 -f m", *(pair, single) * 10)
    known = run("-t -i m", pair, single)
    run("-t -i m -p expected --probabilities", pair, single, *[pair] * 3)
    mixed = (pair, single, unknown, f"{unknown},{single}", f"{single},{unknown}")
    result = run("-t -i m", *mixed)
    assert "predicted 3 examples as unlabelled" in result.stderr
    assert result.loss == known.loss
    run("-t -i m -p p --probabilities -c", *mixed)
    assert Path("p").read_text() == Path("expected").read_text()
    assert "or the model's classes" in vwlite(f"{flags} -i m -c", status=1).stderr
    assert f"'{unknown}' is not a class" in vwlite(f"{flags} -i m", status=1).stderr


@pytest.mark.parametrize(
    ("flags", "known", "unknown"), [("--csoaa 3", "1:1", "7:1"), ("--cb 3", "1:1:0.5", "7:1:0.5")]
)
def test_under_t_an_unknown_choice_is_still_a_bad_line(flags, known, unknown):
    vwlite(f"{flags} -d {write('d', f'{known} | a')} -f m")
    assert "t:1:1: " in vwlite(f"-t -i m -d {write('t', f'{unknown} | a')}", status=1).stderr


def test_classes_from_zero_are_remembered():
    write("d", "1 | a\n2 | b\n0 | c\n" * 20)
    vwlite("--oaa 3 -d d -f m")
    vwlite("-t -i m -d d -p p -r r")
    assert numbers("p")[:3, 0].tolist() == [1, 2, 0]
    assert [word[:2] for word in Path("r").read_text().split()[:3]] == ["0:", "1:", "2:"]
    assert numbers("r")[:3].argmax(axis=1).tolist() == [1, 2, 0]
    assert "both 0 and K" in vwlite(f"-i m -d {write('more', '3 | a')}", status=1).stderr


def test_named_labels():
    write("d", "cat | a\ndog 2 'rex| b\n" * 9)
    vwlite("--oaa 2 --named_labels cat,dog -d d -f m")
    vwlite("-t -i m -d d -p p")
    assert Path("p").read_text().startswith("cat\ndog rex\n")
    vwlite("-t -i m -d d -p p --probabilities")
    assert Path("p").read_text().startswith("cat:0.")


def test_an_unlabelled_line_is_no_error():
    assert vwlite(f"--oaa 3 --probabilities -d {write('d', f'1 | a{chr(10)}| a')}").loss == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "input is empty"),
        ("1|a b\n", "write '1 |a'"),
        ("| a\n", "put a label"),
        ("1 0 | a", "importance 0"),
    ],
)
def test_nothing_to_learn_is_an_error_and_the_old_model_stays(text, cause):
    vwlite(f"-d {write('d', '1 | a')} -f m")
    before = Path("m").read_bytes()
    assert cause in vwlite(f"-d {write('d', text)} -f m", status=1).stderr
    assert Path("m").read_bytes() == before
    assert "warning: there is no labelled example" in vwlite("-i m -d d").stderr


@pytest.mark.parametrize("flags", ["", "--multilabel_oaa 2 --named_labels a,b"])
def test_a_table_without_labels_is_not_told_to_write_vw_text(flags):
    write("d.csv", "x,y\n1,\n2,\n")
    assert "cell of the label is empty" in vwlite(f"d.csv --label y {flags}", status=1).stderr


def test_each_side_of_the_range_is_fixed_alone():
    write("d", "5 | a\n" * 30 + "-5 | b\n" * 30)
    for flags, expected in (("--min_prediction -1", (-1, 5)), ("--max_prediction 1", (-5, 1))):
        vwlite(f"-l 9 {flags} -d d -p p")
        assert (numbers("p").min(), numbers("p").max()) == pytest.approx(expected, abs=0.01)
    vwlite("-d d -f m")
    vwlite("-t -i m -d d -p p --max_prediction 1")
    assert numbers("p").max() == 1


def test_a_link_changes_neither_learning_nor_the_decision():
    write("d", "".join(random_lines(100, 3)))
    vwlite("--oaa 3 -d d -f plain")
    vwlite("--oaa 3 -d d -f linked --link logistic")
    assert (weights("plain") == weights("linked")).all()
    write("d", "".join(random_lines(100)))
    vwlite("--binary -d d -p plain.p")
    vwlite("--binary -d d -p linked.p --link logistic")
    assert same_files("plain.p", "linked.p")


def test_confidence_takes_the_slope_at_0():
    write("d", "1 | 1:1 2:2\n-1 2 | 1:0.5\n1 | 2:4\n-1 | 1:2 2:-1\n")
    vwlite("--confidence --noconstant -d d -p p")
    found = [float(line.split()[1]) for line in Path("p").read_text().splitlines()]
    vwlite("--confidence --noconstant -d d -p again --threads 1")
    assert same_files("p", "again")
    # By hand for the second example: p = 0.126733, the slope at 0 is 2, G = 4 + 2 * slope**2
    # / 4, and the sensitivity is 0.5 * 0.25 / sqrt(G) * sqrt(3 / 2.5).
    assert found[1] == pytest.approx(
        0.126733 / (0.125 / (4 + 2**2 / 2) ** 0.5 * 1.2**0.5), rel=1e-4
    )


def tagged_rows(none):
    tags = ["a", "a;b", none, "b", none]
    return write("d.csv", "x,y\n" + "".join(f"x{n % 7},{tags[n % 5]}\n" for n in range(100)))


@pytest.mark.parametrize(
    ("none", "flags"),
    [
        *(("[]", learner) for learner in ("", "--ftrl", "--coin", "--adagrad", "--decay_sgd")),
        (" [ ] ", "-c --passes 2 --holdout_off --shuffle"),
    ],
)
def test_an_empty_list_is_learned_as_none_of_the_classes(none, flags):
    flags = f"--label y --multilabel_oaa 3 --named_labels a,b,other {flags}"
    for name, cell in (("none", none), ("other", "other")):
        vwlite(f"{tagged_rows(cell)} {flags} -k -f m --metrics_file {name}.json")
        vwlite("d.csv -t -i m -r r")
        rows = [line.split()[:2] for line in Path("r").read_text().splitlines()]
        write(name, str(rows))
    assert same_files("none", "other")
    own, expected = (json.loads(Path(f"{name}.json").read_text()) for name in ("none", "other"))
    assert own["classes"][:2] == expected["classes"][:2]
    assert own["measured_examples"] == expected["measured_examples"]


def test_an_empty_cell_among_sets_of_labels_is_warned_of():
    flags = "--label y --multilabel_oaa 2"
    assert "took 40 rows with an empty label" in vwlite(f"{tagged_rows('')} {flags}").stderr
    assert "empty label" not in vwlite(f"{tagged_rows('[]')} {flags} -f m").stderr
    assert "empty label" not in vwlite(f"{tagged_rows('unknown')} -t -i m").stderr
    assert "empty label" not in vwlite([write("d.csv", "x\nx1\n"), "-t", "-i", "m"]).stderr


def test_the_rows_before_a_checkpoint_are_not_taken_for_empty_labels():
    flags, text = "--label y --multilabel_oaa 2 -f m", Path(tagged_rows("[]")).read_text()
    assert "--resume" in vwlite_process(flags, stdin=text + "one cell\n", status=1).stderr
    assert "took 1 row with" in vwlite_process(f"{flags} --resume", stdin=text + "x1,\n").stderr


def test_rows_that_all_have_no_class_can_be_measured():
    vwlite(f"{tagged_rows('[]')} --label y --multilabel_oaa 2 -f m")
    write("d.csv", "x,y\nx2,[]\n")
    assert "precision at 1 = 0.0" in vwlite("d.csv -t -i m --report r.html").stderr
