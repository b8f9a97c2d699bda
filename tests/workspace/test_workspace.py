"""vwlite.Workspace, against the wheel's Workspace and against the command."""

import copy
import io
import json
import os
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import vowpalwabbit

import vwlite as package
from tests.support import assert_same_predictions, numbers, random_lines, vwlite, write
from vwlite import DataError, ModelError, OutputError, UsageError, Workspace, hash_feature

LINES = random_lines(300)


def model_of(workspace):
    workspace.save("saved.model")
    return Path("saved.model").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "keywords", "labels"),
    [
        ("", {}, "real"),
        ("-q ab --l2 1e-4", {"l": 0.1, "b": 20, "q": ["bc", "a "], "ftrl": False}, "real"),
        ("--ftrl --link=logistic", {"loss_function": "logistic", "hash": "all"}, "binary"),
        (r"--coin --binary -q \x20a", {}, "binary"),
        ("--oaa 3", {}, 3),
        ("--oaa 3 --scores", {}, 3),
        (None, {"oaa": 3, "probabilities": True, "loss_function": "logistic"}, 3),
    ],
)
def test_changing_the_import_is_enough(arguments, keywords, labels):
    def program(library):
        workspace = library.Workspace(arguments, quiet=True, **keywords)
        predictions = []
        for line in random_lines(150, labels):
            predictions.append(workspace.predict(line[line.index("|") :]))
            predictions.append(workspace.learn(line))
        totals = [workspace.get_sum_loss(), workspace.get_weighted_examples()]
        if not isinstance(labels, int):  # where the wheel looks in the wrong slot
            totals += [workspace.get_weight_from_name("f1", "a"), workspace.num_weights()]
            totals += [workspace.get_weight_from_name("f2", ""), workspace.get_weight(11650396)]
        workspace.finish()
        return predictions, totals

    (ours, our_totals), (theirs, their_totals) = program(package), program(vowpalwabbit)
    assert list(map(type, ours)) == list(map(type, theirs))
    assert_same_predictions(np.array(ours[::2]), np.array(theirs[::2]))
    assert_same_predictions(np.array(our_totals[1:]), np.array(their_totals[1:]))
    if not isinstance(labels, int):  # the wheel counts an unlabelled line as a wrong class
        assert our_totals[0] == pytest.approx(their_totals[0], rel=1e-4)


@pytest.mark.parametrize(
    ("flags", "labels"),
    [
        ("--ftrl --cubic abc -b 24", "binary"),
        ("--pegasos --batch_size 7", "binary"),
        ("--oaa 300", 300),
        ("--oaa 3 --scores --decay_learning_rate 0.5", 3),
    ],
)
def test_lists_and_single_lines_give_the_commands_predictions_and_files(flags, labels):
    lines = random_lines(1500, labels) * 8  # several blocks
    vwlite(f"{flags} -d {write('lines.vw', ''.join(lines))} -p command.p -f command.model")
    with Workspace(flags, f="ours.model", p=Path("ours.p"), threads=2) as workspace:
        for line in lines[:50]:
            workspace.learn(line)
        found = workspace.learn(line.rstrip("\n").encode() for line in lines[50:])
    assert_same_predictions(found.reshape(len(found), -1), numbers("command.p")[50:])
    assert Path("ours.p").read_text() == Path("command.p").read_text()
    assert Path("ours.model").read_bytes() == Path("command.model").read_bytes()
    vwlite("-t -i command.model -d lines.vw --examples 99 -p test.p" + " --scores" * (labels == 3))
    found = workspace.predict(lines[:99])
    assert_same_predictions(found.reshape(99, -1), numbers("test.p"))
    assert [workspace.predict(line) for line in lines[:99]] == found.tolist()


def test_classes_from_zero_come_in_order():
    workspace = Workspace("--oaa 3 --scores")
    workspace.learn(["0 | a", "1 | b", "2 | c"] * 3)
    assert workspace.predict(["| a", "| b", "| c"]).argmax(axis=1).tolist() == [0, 1, 2]
    assert [np.argmax(workspace.get_weight_from_name(name)) for name in "abc"] == [0, 1, 2]


def test_a_line_that_is_no_example_keeps_its_row():
    lines = ["1 | a", "", "\n", "save", "yes | a", "2 | a\r\n", " "]
    with pytest.warns(UserWarning, match="skipped lines:5:1: the label 'yes'"):
        found = Workspace("--skip_bad_lines -f m --oaa 2").learn(lines)
    assert found.tolist() == [1, -1, -1, -1, -1, 1, -1]
    workspace = Workspace("-i m")
    assert (workspace.predict(""), workspace.predict([]).shape) == (-1, (0,))
    found = Workspace().predict(["", "| a" + " b" * 200_000, "", "| a"])
    assert np.isnan(found).tolist() == [True, False, True, False]


@pytest.mark.parametrize("bad", ["1 | a:1,5", "7 | a", "1 3e38 | a:3e38 b:3e38"])
def test_a_bad_line_raises_once_the_lines_before_it_are_learned(bad):
    workspace, twin = (Workspace("--loss_function logistic --ftrl") for _ in range(2))
    lines = LINES * 30
    with pytest.raises(DataError, match=r"^line 9001, column .*before it have been learned"):
        workspace.learn([*lines, bad, *lines])
    with pytest.raises(DataError, match=r"^line 1, column"):
        workspace.learn(bad)
    twin.learn(lines)
    assert model_of(workspace) == model_of(twin)


@pytest.mark.parametrize(
    ("bad", "error"), [("1 | a\n1 | b", DataError), ("1 | \ud800", DataError), (7, TypeError)]
)
def test_what_is_not_one_line_is_refused_before_any_is_learned(bad, error):
    workspace = Workspace()
    with pytest.raises(error, match=r"^line 2 "):
        workspace.learn(["1 | a", bad])
    assert not workspace.weights.any()


@pytest.mark.parametrize("flags", ["--l1 1e-3", "--ftrl -b 22", "--pegasos", "--sparse_weights"])
def test_the_weights_explain_the_predictions(flags):
    workspace = Workspace(flags, min_prediction=-1e6, max_prediction=1e6)
    for lines in LINES[:100], LINES[100:]:
        workspace.learn(lines)
        weights = workspace.weights
        slot = hash_feature("f1", "a", bits=len(weights).bit_length() - 1)
        assert weights[slot] == workspace.get_weight_from_name("f1", "a") != 0
        expected = 2 * weights[slot] + workspace.get_weight(11650396)
        assert workspace.predict("|a f1:2") == pytest.approx(expected, rel=1e-4, abs=1e-5)


@pytest.mark.parametrize("passed_on", [lambda model: model, copy.deepcopy])
def test_the_metrics_of_rows_that_are_handed_over_leave_out_the_training(passed_on):
    write("d.vw", "".join(LINES))
    later = write("later.vw", "".join(random_lines(100, seed=1)))
    model = passed_on(Workspace("d.vw --loss_function quantile -f m"))
    earlier_loss = model.get_sum_loss()
    model.predict(Path(later).read_text().splitlines())
    vwlite("later.vw -t -i m --metrics_file m.json")
    found, expected = model.metrics(), json.loads(Path("m.json").read_text())
    for key in "examples", "average_loss", "mae":
        assert found[key] == pytest.approx(expected[key])
    assert model.get_sum_loss() > earlier_loss > 0


def test_the_metrics_and_the_report_say_if_some_rows_were_only_predicted():
    model = Workspace("--quiet --report r.html")
    model.learn(LINES)
    assert model.metrics()["input_warnings"] == []
    model.predict(["1 | a", "| b", "-1 | c"])
    [caution] = model.metrics()["input_warnings"]
    assert "2 labelled rows given only to predict" in caution
    model.finish()
    assert caution in Path("r.html").read_text()


@pytest.mark.parametrize("flags", ["--oaa 3 --probabilities", "--oaa 3 --adagrad --batch_size 8"])
def test_a_pickled_copy_goes_on_as_the_original_but_leaves_it_its_files(flags):
    lines = random_lines(200, 3)
    original = Workspace(flags, f="m")
    original.learn(lines[:100])
    with pickle.loads(pickle.dumps(original)) as twin:
        assert np.array_equal(twin.learn(lines[100:]), original.learn(lines[100:]))
        assert twin.get_sum_loss() == original.get_sum_loss()
        assert model_of(twin) == model_of(original)
    assert not Path("m").exists()
    original.finish()
    fixed = Workspace("-t -i m")
    assert np.array_equal(copy.deepcopy(fixed).predict(lines), fixed.predict(lines))


def test_with_data_it_does_the_commands_job_first_and_can_go_on():
    flags = f"-d {write('lines.vw', ''.join(LINES))} --passes 3 --decay_learning_rate 0.9"
    vwlite(f"{flags} -f command.model -p command.p")
    Workspace(flags, f="ours.model", p="ours.p").finish()
    assert Path("ours.model").read_bytes() == Path("command.model").read_bytes()
    with Workspace(flags, f="ours.model", p="ours.p") as workspace:
        workspace.learn(LINES)
    vwlite("-d lines.vw -i command.model -f command.model")
    assert Path("ours.model").read_bytes() == Path("command.model").read_bytes()
    assert Path("ours.p").read_text() == Path("command.p").read_text()


def test_files_are_written_by_finishing_or_dropping_but_not_after_an_exception():
    Workspace("-f m --metrics_file metrics.json").learn(LINES)
    assert json.loads(Path("metrics.json").read_text())["examples"] == len(LINES)
    before = Path("m").read_bytes()
    with pytest.raises(DataError, match="'bad'"), Workspace("-f m") as workspace:
        workspace.learn(["1 | a", "bad | a"])
    del workspace
    with pytest.raises(DataError, match="no labelled example"):
        Workspace("-f m").finish()
    assert Path("m").read_bytes() == before


def test_threads_take_turns():
    workspace, twin = (Workspace("--sparse_weights -q ab") for _ in range(2))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(workspace.learn, [LINES] * 40))
    twin.learn(LINES * 40)
    assert model_of(workspace) == model_of(twin)


@pytest.mark.parametrize(
    "flags",
    [
        *("--daemon", "--port 0", "--passes 2", "--tune", "--csv", "--no_header", "--libsvm"),
        *("--coord_descent", "--confidence", "--cluster local:2"),
        *("--help", "--holdout_after 5", "--resume"),
    ],
)
def test_options_that_do_not_suit_it_are_refused_by_name(flags):
    write("a.vw", "1 | a")
    with pytest.raises(UsageError, match=f"^{flags.split()[0]} "):
        Workspace(flags, f="m", p="p")
    assert os.listdir() == ["a.vw"]


def test_models_of_tables_and_of_coordinate_descent():
    vwlite([write("t.csv", "y,City\n2,Oslo\n5,Rome"), "--label", "y", "--coord_descent", "-f", "m"])
    vwlite("-t -i m t.csv -p table.p")
    for flags, words in [("-t", "--vw_text"), ("t.csv", "a dict"), ("--vw_text", "with -t")]:
        with pytest.raises(UsageError, match=words):
            Workspace(flags, i="m").predict("|a b")
    found = Workspace("-t -i m --vw_text").predict(["|city city=Oslo", "|city city=Rome"])
    assert_same_predictions(found[:, None], numbers("table.p"))


def test_errors_are_typed():
    for keywords, error, words in [
        ({"ftlr": True}, UsageError, "did you mean ftrl=True"),
        ({"lda": 2}, UsageError, "does not have"),
        ({"arg_str": "-b 20", "b": 21}, UsageError, "given twice"),
        ({"arg_str": "--id 'a"}, UsageError, "not closed"),
        ({"b": True, "arg_list": ["20"]}, UsageError, "whole number"),
        ({"i": "absent"}, ModelError, "absent"),
        ({"f": "."}, OutputError, "directory"),
    ]:
        with pytest.raises(error, match=words):
            Workspace(**keywords)
    with Workspace("-f m") as workspace:
        workspace.learn("1 | a")
    with pytest.raises(OutputError):
        workspace.save(".")
    for read_only, words in (workspace, "finished"), (Workspace("-t -i m"), "-t"):
        with pytest.raises(UsageError, match=words):
            read_only.learn("1 | a")
    with pytest.warns(UserWarning, match="is not learned"):
        Workspace().learn("1|a")


def test_a_finish_that_failed_fails_again_and_the_model_can_still_be_saved():
    with Workspace("--quiet -f m --readable_model /dev/full") as workspace:
        workspace.learn("1 | a")
        for _ in range(2):
            with pytest.raises(OutputError):
                workspace.finish()
        workspace.save("kept")
    assert Workspace("--quiet -i kept").predict("| a") > 0


def test_a_keyword_of_false_is_the_flag_that_begins_with_no():
    write("t.csv", "1,0.5\n0,0.25\n" * 20)
    vwlite("-d t.csv --label 1 --no_header --binary -f m")
    assert model_of(Workspace(data="t.csv", label=1, header=False, binary=True)) == model_of(
        Workspace(i="m")
    )
    assert abs(Workspace(i="m", binary=False).predict({"2": 0.25})) != 1


def test_learn_reads_an_open_file_in_blocks():
    class Unlisted(io.StringIO):
        def __iter__(self):
            raise AssertionError("the whole file would be held as a list")

    assert len(Workspace().learn(Unlisted("1 | a\n" * 5))) == 5


def test_a_table_of_predictions_waits_for_the_first_rows():
    with Workspace(label="y", predictions_table="p.csv", top_classes=2) as workspace:
        workspace.learn([{"y": "no", "x": "a"}, {"y": "yes", "x": "b"}])
    header, *rows = Path("p.csv").read_text().splitlines()
    assert "class_2" in header
    assert len(rows) == 2


def test_a_false_item_of_a_list_is_left_out():
    own, twin = Workspace(q=["ab", False]), Workspace(q="ab")
    for each in (own, twin):
        each.learn("1 |a x |b y")
    assert (own.weights == twin.weights).all()


def test_an_option_that_needs_a_file_says_so():
    with pytest.raises(UsageError, match=r"passes does not work with .* unless it is given data$"):
        Workspace(passes=2)


def test_names_are_refused_where_the_command_refuses_them():
    with pytest.raises(UsageError, match="top_columns does not work with --cb"):
        Workspace("--cb 4").top_columns(rows=["1:1:0.5 | a"])
