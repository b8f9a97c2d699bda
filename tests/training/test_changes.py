"""A model of -i takes new columns, crosses and classes, and keeps what it has learned."""

import json
import re
import warnings
from base64 import b64decode
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.models import metadata, same_files
from tests.support import (
    ROOT,
    assert_same_predictions,
    numbers,
    random_lines,
    vwlite,
    vwlite_process,
    write,
)
from vwlite import DataError, UsageError, Workspace

FRAME = pd.read_csv(ROOT / "data" / "visits.csv").drop(columns="id")
FLAGS = "--label clicked --ftrl -b 24"


def table(name, frame):
    frame.to_csv(name, index=False)
    return name


def scores(model, data):
    vwlite(f"-t -i {model} {data} -r r")
    return numbers("r")


def test_a_new_column_is_as_if_it_had_been_missing_until_now():
    first, second = FRAME[:1000], table("second.csv", FRAME[1000:])
    vwlite(f"{table('first.csv', first.drop(columns='device'))} {FLAGS} -f m")
    said = vwlite(f"{second} -i m --categorical device -f m").stderr
    assert "added the categorical column device" in said
    vwlite(f"{table('blank.csv', first.assign(device=None))} {second} {FLAGS} -f twin")
    assert_same_predictions(scores("m", second), scores("twin", second))
    assert "changed" not in vwlite(f"{second} -i m --categorical device,site").stderr


def test_a_retired_column_is_as_if_it_were_missing_and_takes_its_crosses():
    vwlite(f"{table('d.csv', FRAME)} {FLAGS} --cross site,ad --cross ad,device -f m")
    without = table("without.csv", FRAME.drop(columns="device"))
    said = vwlite(f"{without} -t -i m --drop device -f retired").stderr
    assert "retired the column device" in said
    assert "retired the cross ad,device" in said
    blank = table("blank.csv", FRAME.assign(device=None))
    assert_same_predictions(scores("retired", without), scores("m", blank))
    assert said.count("part of the intercept") == 1
    for _ in range(2):
        said = vwlite(f"{without} -i m -f m {FLAGS} --cross site,ad --drop device").stderr
        assert "intercept" not in said


def test_a_new_cross_starts_from_the_old_weights_and_is_added_once():
    data = table("d.csv", FRAME)
    before = vwlite(f"{data} {FLAGS} -f m").loss
    empty = table("empty.csv", FRAME[:0])
    assert "added the cross site,ad" in vwlite(f"{empty} -i m --cross site,ad -f new").stderr
    assert_same_predictions(scores("new", data), scores("m", data))
    assert vwlite(f"{data} -i new --cross ad,site -f new").loss < 0.9 * before
    assert metadata("new", "settings")["cross"] == ["site,ad"]


@pytest.mark.parametrize(
    ("flags", "cross", "is_new"),
    [
        ("-q sa", "site,ad", False),
        ("-q sa", "ad,site", False),
        ("-q sa", "site,device", True),
        ("-q sa", "site,ad,device", True),
        ("-q ::", "site,ad", False),
        ("-q s:", "device,site", False),
        ("-q s:", "device,ad", True),
        ("--cubic d::", "site,ad,device", False),
        ("--redefine x:=sa -q xx", "site,ad", False),
        ("--redefine x:=s -q sa", "site,ad", True),
    ],
)
def test_a_cross_that_first_letters_already_make_is_not_doubled(flags, cross, is_new):
    data, empty = table("d.csv", FRAME), table("empty.csv", FRAME[:0])
    vwlite(f"{data} {FLAGS} {flags} -f m")
    said = vwlite(f"{empty} -i m --cross {cross} -f new").stderr
    assert ("added the cross" in said, "from its interaction" in said) == (is_new, not is_new)
    assert_same_predictions(scores("new", data), scores("m", data))


def test_a_bandit_has_its_crosses_with_the_actions_already():
    log = f"{ROOT}/data/shown.csv --action ad --reward clicked --propensity probability"
    vwlite(f"{log} --action_table {ROOT}/data/ads.csv -f m")
    visit = {"site": "travel", "device": "phone"}
    assert Workspace(i="m", cross="site,theme").scores(visit) == Workspace(i="m").scores(visit)


def test_a_model_with_views_gives_a_new_number_a_curve_and_retires_one():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.uniform(0, 9, 2000), "price": rng.uniform(1e5, 9e5, 2000)})
    frame["y"] = frame["a"] + ((frame["price"] - 5e5) / 1e5) ** 2
    vwlite(
        f"{table('old.csv', frame[['a', 'y']])} --label y --piecewise all --standardize_label -f m"
    )
    text = Path(table("new.csv", frame)).read_text()
    vwlite_process("-i m --numeric price --cross a,price --passes 3 --holdout_off -f m", stdin=text)
    assert vwlite("new.csv -t -i m").figure(r"R\^2") > 0.95
    vwlite("new.csv -i m --drop price -f m")
    assert "price@" not in str(metadata("m", "settings"))
    with pytest.raises(UsageError, match="chosen from data"):
        Workspace(i="m", numeric="other")


@pytest.mark.parametrize("learner", ["", "--ftrl", "--coin", "--pistol", "--adagrad", "--pegasos"])
@pytest.mark.parametrize("more", [4, 9])
def test_more_classes_keep_every_score_and_all_the_state(learner, more):
    write("d", "".join(random_lines(200, 3)))
    vwlite(f"d --oaa 3 -b 12 -q ab --ngram c2 {learner} -f m")
    assert f"{more} classes for 3" in vwlite(f"-d /dev/null -i m --oaa {more} -f more").stderr
    assert_same_predictions(scores("more", "d")[:, :3], scores("m", "d"))
    if learner != "--coin":  # whose classes share one average norm
        vwlite("d -i m -f m")
        vwlite("d -i more -f more")
        assert_same_predictions(scores("more", "d")[:, :3], scores("m", "d"))


def predict_after_growing(task, name, header, line, flags, more, labels):
    """Learn three labels, then two more, then all five. Return what is predicted for each."""

    def rows(words):
        return write(name, header + "".join(line.format(each, labels[0]) for each in words * 30))

    vwlite(f"{rows(labels[:3])} {flags} {task} 3 -f m")
    vwlite(f"{rows(labels[3:])} -i m {task} 5 {more} -f m")
    vwlite(f"{rows(labels)} -i m {task} 5 -f m")
    vwlite(f"{name} -t -i m -p p")
    return Path("p").read_text().split()[:5]


@pytest.mark.parametrize(
    ("name", "header", "line", "flags", "more", "labels"),
    [
        ("d.csv", "y,x\n", "{0},{0}x\n", "--label y", "", "a b c d e"),
        ("d", "", "__label__{0} {0}x\n", "--fasttext", "", "a b c d e"),
        ("d", "", "{0} | {0}x\n", "--named_labels a,b,c", "--named_labels a,b,c,d,e", "a b c d e"),
        ("d", "", "{0} | {0}x\n", "", "", "0 1 2 3 4"),
        ("d", "", "{0} | {0}x\n", "", "", "1 2 3 4 5"),
    ],
)
def test_new_classes_are_learned_beside_the_old(name, header, line, flags, more, labels):
    labels = labels.split()
    predicted = predict_after_growing("--oaa", name, header, line, f"{flags} --ftrl", more, labels)
    assert predicted == labels


@pytest.mark.parametrize("learner", ["", "--ftrl", "--pistol"])
@pytest.mark.parametrize("more", [4, 9])
def test_more_labels_keep_every_score_and_all_the_state(learner, more):
    def chances(model):
        vwlite(f"d -t -i {model} --probabilities -p p")
        return [line.split()[:3] for line in Path("p").read_text().splitlines()]

    write("d", "".join(f"{row % 3},{row % 2} | a{row % 5} b{row % 6}\n" for row in range(200)))
    vwlite(f"d --multilabel_oaa 3 -b 12 --loss_function logistic {learner} -f m")
    said = vwlite(f"-d /dev/null -i m --multilabel_oaa {more} -f more").stderr
    assert f"{more} classes for 3" in said
    assert chances("more") == chances("m")
    vwlite("d -i m -f m")
    vwlite("d -i more -f more")
    assert chances("more") == chances("m")


@pytest.mark.parametrize(
    ("name", "header", "line", "flags", "more", "labels"),
    [
        ("d.csv", "y,x\n", "{0};{1},{0}x\n", "--label y", "", "abcde"),
        ("d", "", "__label__{0} __label__{1} {0}x\n", "--fasttext", "", "abcde"),
        ("d", "", "{0},{1} | {0}x\n", "--named_labels a,b,c", "--named_labels a,b,c,d,e", "abcde"),
        ("d", "", "{0},{1} | {0}x\n", "", "", "01234"),
    ],
)
def test_new_labels_are_learned_beside_the_old(name, header, line, flags, more, labels):
    lines = predict_after_growing("--multilabel_oaa", name, header, line, flags, more, labels)
    predicted = [set(each.split(",")) for each in lines]
    assert predicted == [{labels[0], each} for each in labels]


@pytest.mark.parametrize(
    ("old", "label", "new"),
    [
        ("--oaa 3", "1", "--multilabel_oaa 5"),
        ("--multilabel_oaa 3", "1", "--oaa 5"),
        ("--multilabel_oaa 3", "1", "--multilabel_oaa 2"),
        ("--multilabel_oaa 3", "1", "--multilabel_oaa 5 -t"),
        ("--csoaa 3", "1:1", "--csoaa 5"),
    ],
)
def test_no_other_count_of_classes_changes_a_model(old, label, new):
    vwlite(f"{write('d', f'{label} | a')} {old} -f m")
    said = vwlite(f"d -i m {new}", status=2).stderr
    assert said.startswith(f"error: {new.split()[0]} ")
    assert "disagrees with the model" in said
    assert "changed the model" not in said


def class_outputs(model):
    """Return all that a model says of the classes of d.csv."""
    run = f"d.csv -t -i {model} --predictions_table t.csv --top_classes 9 --metrics_file j"
    vwlite(f"{run} -p p")
    table, loss = pd.read_csv("t.csv"), json.loads(Path("j").read_text()).get("log_loss", 0)
    words, winners = table.select_dtypes(exclude="number"), Path("p").read_text()
    vwlite(f"d.csv -t -i {model} --probabilities -p p")
    shares = np.column_stack([table.select_dtypes("number"), numbers("p")[:, :3]])
    assert not numbers("p")[:, 3:].any()
    return [words.to_dict(), winners], np.append(shares, loss)


@pytest.mark.parametrize("flags", ["", "--loss_function logistic", "--multinomial"])
def test_room_for_more_words_changes_no_prediction(flags):
    table("d.csv", FRAME.dropna())
    vwlite(f"d.csv --label device --drop seen --oaa 3 {flags} -f m")
    vwlite("-d /dev/null -i m --oaa 20 -f roomy")
    (words, figures), (roomy_words, roomy_figures) = class_outputs("m"), class_outputs("roomy")
    assert roomy_words == words
    assert_same_predictions(roomy_figures, figures)


def chart_texts(report):
    charts = re.findall(r'base64,([^"]+)', Path(report).read_text())
    return [re.findall(r">([^<>]+)</text>", b64decode(chart).decode()) for chart in charts]


def explanations(model):
    """Return all that a model says of the features and columns of d.csv."""
    run = f"d.csv -t -i {model} --top_features 50 --top_columns 9 --weights_table w.csv --quiet"
    lists = vwlite(f"{run} --report r.html")
    shown = chart_texts("r.html")
    assert any("predicted class" in texts for texts in shown)
    return lists.stdout + lists.stderr, Path("w.csv").read_text(), shown


@pytest.mark.parametrize("flags", ["--loss_function logistic", "--multinomial"])
def test_room_for_more_words_changes_no_explanation(flags):
    table("d.csv", FRAME.dropna().assign(number=lambda frame: frame.index % 7))
    vwlite(f"d.csv --label device --drop seen --oaa 3 {flags} -f m")
    vwlite("-d /dev/null -i m --oaa 20 -f roomy")
    assert explanations("roomy") == explanations("m")


def test_a_spare_class_is_not_listed_under_a_word_that_is_its_number():
    write("d.csv", "y,x\n" + "red,a\ngreen,b\n5,c\n" * 20)
    vwlite("d.csv --label y --oaa 6 --weights_table w.csv")
    weights = pd.read_csv("w.csv")
    assert set(weights["class"]) == {"red", "green", "5"}
    assert not weights.duplicated(["feature", "class"]).any()


def test_a_lone_word_keeps_its_column_among_the_weights():
    vwlite(f"{write('d.csv', 'y,x' + chr(10) + 'red,a')} --label y --oaa 3 --weights_table w.csv")
    weights = pd.read_csv("w.csv")
    assert set(weights["class"]) == {"red"}
    assert (weights["weight"] > 0).all()


def test_a_policys_confusion_matrix_has_the_spare_actions_which_it_can_choose():
    write("d.csv", "y,x\n" + "a,p\nb,q\n" * 200)
    vwlite("d.csv --label y --cbify 4 --epsilon 0.5 --report r.html")
    (texts,) = (each for each in chart_texts("r.html") if "predicted class" in each)
    assert texts[:4] == ["a", "b", "3", "4"]


def test_a_softmax_learns_its_words_alike_whatever_room_it_has():
    table("d.csv", FRAME.dropna())
    for count in (3, 20):
        vwlite(f"d.csv --label device --drop seen --oaa {count} --multinomial --ftrl -f m{count}")
    assert_same_predictions(class_outputs("m20")[1], class_outputs("m3")[1])


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--categorical seen", "whose numeric column is seen"),
        ("--label site", "disagrees"),
        ("--drop clicked", "disagrees"),
        ("--numeric sean", "did you mean seen"),
        ("-t --cross site,ad", "a run that trains"),
        ("--tune --cross site,ad", "not a sweep"),
    ],
)
def test_what_cannot_change_is_refused_and_leaves_the_model(flags, words):
    vwlite(f"{table('d.csv', FRAME)} {FLAGS} -f m")
    Path("copy").write_bytes(Path("m").read_bytes())
    assert words in vwlite(f"d.csv -i m {flags} -f m", status=2).stderr
    assert same_files("m", "copy")


def test_new_classes_are_found_in_a_pipe():
    write("d.csv", "x,y\na,cat\nb,dog\n")
    vwlite("-d d.csv --label y --oaa 2 -f m")
    more = write("more.csv", "x,y\na,cat\nc,emu\n")
    vwlite(f"-d {more} -i m --oaa 3 -f from_file")
    vwlite_process("-i m --oaa 3 -f from_pipe", stdin=Path(more).read_bytes())
    assert same_files("from_file", "from_pipe")


def test_a_misspelt_drop_is_warned_of_where_no_file_would_show_it():
    vwlite(f"{table('d.csv', FRAME)} {FLAGS} -f m")
    with pytest.warns(UserWarning, match="retires no column of the model; did you mean device"):
        Workspace(i="m", drop="devise")
    with pytest.warns(UserWarning, match="retires no column of the model; it has"):
        Workspace(i="m", t=True, drop="phone")
    with pytest.warns(UserWarning, match="part of the intercept") as caught:
        Workspace(i="m", t=True, drop="device")
    assert len(caught) == 1
    with warnings.catch_warnings(action="error"):
        Workspace(i="m", drop="comment").learn(FRAME.iloc[0].to_dict() | {"comment": "new"})


def messages(seed, count=600):
    """Return rows whose label follows from the text alone."""
    rng = np.random.default_rng(seed)
    labels = rng.choice(["ham", "spam"], count)
    words = {"ham": ["lunch", "later", "mum", "home"], "spam": ["winner", "prize", "cash", "now"]}
    texts = [" ".join(rng.choice([*words[each], "the", "you"], 8)) for each in labels]
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 99, count), "D")
    sizes = rng.integers(20, 90, count)
    return pd.DataFrame({"y": labels, "msg": texts, "sent": days, "size": sizes, "b": sizes * 999})


@pytest.mark.parametrize(
    ("training", "change"),
    [
        ("--auto", "--numeric size"),
        ("--auto", "--date sent"),
        ("--ftrl --ftrl_alpha 1", "--numeric b --piecewise b"),
        ("--ftrl --ftrl_alpha 1", "--date sent"),
    ],
)
def test_a_new_number_does_not_swamp_a_model_that_has_no_curves(training, change):
    vwlite(f"{table('old.csv', messages(0)[['y', 'msg']])} --label y --text msg {training} -f m")
    assert "a new curve" in vwlite(f"{table('few.csv', messages(1, 15))} -i m {change} -f m").stderr
    assert vwlite(f"{table('test.csv', messages(2))} -t -i m").figure("AUC") > 0.98
    assert "changed" not in vwlite(f"few.csv -i m {change} -f m").stderr


@pytest.mark.parametrize(
    ("training", "change", "remedy"),
    [
        ("--ftrl", "--numeric size", None),
        ("--ftrl", "--numeric b", "--piecewise b"),
        ("--sgd", "--numeric b", "--piecewise b"),
        ("--coin", "--numeric b", None),
        ("", "--numeric b --date sent", None),
        ("--ftrl --multilabel_oaa 2", "--numeric b", "--bucket b"),
        ("--ftrl --multilabel_oaa 2", "--date sent", "--categorical sent"),
    ],
)
def test_a_number_that_stays_bare_is_warned_of_if_its_size_matters(training, change, remedy):
    vwlite(f"{table('old.csv', messages(0)[['y', 'msg']])} --label y --text msg {training} -f m")
    said = vwlite(f"{table('new.csv', messages(1, 15))} -i m {change} -f m").stderr
    assert "view" not in metadata("m", "settings")
    assert re.findall(r"may swamp.*add it with (--\w+ \w+)", said) == [remedy] * bool(remedy)


@pytest.mark.parametrize("value", [199, None])
def test_a_number_that_does_not_vary_is_not_given_a_flat_curve(value):
    vwlite(f"{table('old.csv', messages(0)[['y', 'size']])} --label y --piecewise all -f m")
    run = f"{table('new.csv', messages(1).assign(b=value, sent='2024-03-01'))} -i m"
    assert "does not vary" in vwlite(f"{run} --numeric b", status=1).stderr
    vwlite(f"{run} --date sent")


def test_a_curve_needs_labelled_rows():
    vwlite(f"{table('old.csv', messages(0)[['y', 'size']])} --label y --piecewise all -f m")
    unlabelled = table("new.csv", messages(1).assign(y=None))
    assert "choose a number's curve" in vwlite(f"{unlabelled} -i m --date sent", status=1).stderr


@pytest.mark.parametrize("count", [99, 100])
def test_a_column_that_is_added_with_few_rows_gets_a_warning(count):
    vwlite(f"{table('first.csv', FRAME.drop(columns='device'))} {FLAGS} -f m")
    run = f"{table('second.csv', FRAME[:count])} -i m --categorical device -f m"
    assert ("learns device from only 99 rows" in vwlite(run).stderr) == (count == 99)
    assert "from only" not in vwlite(run).stderr


@pytest.mark.parametrize("flags", ["--piecewise size", "--numeric b --piecewise all"])
def test_a_number_that_has_been_learned_bare_cannot_gain_a_curve(flags):
    vwlite(f"{table('old.csv', messages(0)[['y', 'size']])} --label y -f m")
    said = vwlite(f"{table('new.csv', messages(1))} -i m {flags}", status=2).stderr
    assert "without --piecewise for size" in said


@pytest.mark.parametrize(
    ("training", "change"),
    [
        ("--categorical size,msg,b", "--drop msg"),
        ("--text msg,n|a,n|b --word_pairs msg --word_pairs n|b", "--drop msg,n|b"),
        ("--view size@4:20,50,90 --drop b", "--numeric size,new"),
    ],
)
def test_the_first_command_with_a_change_added_can_run_every_day(training, change):
    frame = messages(0).drop(columns="sent").assign(**{"n|a": "a b", "n|b": "c d"})
    vwlite(f"{table('old.csv', frame)} --label y {training} -f m")
    daily = (
        f"{table('d.csv', frame.assign(new=frame['b']))} --label y {training} {change} -i m -f m"
    )
    assert "changed the model" in vwlite(daily).stderr
    assert "changed the model" not in vwlite(daily).stderr


@pytest.mark.parametrize(
    ("training", "again"), [("--auto", ""), ("--char_ngrams msg", "--char_ngrams msg")]
)
def test_a_text_that_is_added_again_predicts_as_before(training, again):
    frame = messages(0)[["y", "msg"]].assign(other="a b c")
    data, unlabelled = table("d.csv", frame), table("u.csv", frame.assign(y=None))
    vwlite(f"{data} --label y --text msg,other {training} -f m")
    vwlite(f"{unlabelled} -i m --drop msg -f changed")
    for notices in (True, False):
        said = vwlite(f"{unlabelled} -i changed --text msg {again} -f changed").stderr
        assert ("added --char_ngrams msg" in said) == notices
        assert_same_predictions(scores("changed", data), scores("m", data))


def test_a_curve_that_is_added_again_gets_back_its_products():
    frame = pd.DataFrame(np.random.default_rng(0).integers(1, 5, (300, 2)), columns=["age", "aim"])
    data = table("d.csv", frame.assign(y=frame.age * frame.aim))
    vwlite(f"{data} --label y --piecewise all -q :: -b 24 -f m")
    vwlite(f"{data} -t -i m --drop age -f dropped")
    vwlite(f"{data} -i dropped --numeric age -l 1e-12 -f again")
    assert_same_predictions(scores("again", data), scores("m", data))


@pytest.mark.parametrize("cross", ["u|ad,site", "2,1"])
def test_a_cross_outlasts_the_column_by_which_it_names_a_namespace(cross):
    frame = FRAME[["site", "ad", "device", "clicked"]]
    frame = frame.rename(columns={"ad": "u|ad", "device": "u|device"})
    data, blank = table("d.csv", frame), table("blank.csv", frame.assign(**{"u|ad": None}))
    vwlite(f"{data} {FLAGS} --cross {cross} -f m")
    assert "retired the cross" not in vwlite(f"{data} -t -i m --drop u|ad -f new").stderr
    assert_same_predictions(scores("new", data), scores("m", blank))
    assert "changed" not in vwlite(f"{data} -i new --cross {cross} --drop u|ad").stderr
    assert "not one column" in vwlite(f"{data} -i new --cross {cross}", status=2).stderr


@pytest.mark.parametrize(
    ("flags", "change", "warns"),
    [
        ("--keep as", "", True),
        ("--ignore d", "", True),
        ("--keep ad", "", False),
        ("--ignore_linear d", "", True),
        ("--ignore_linear d -q ad", "", False),
        ("--ignore_linear d", "--cross ad,device", False),
    ],
)
def test_a_new_column_that_the_model_ignores_is_warned_of(flags, change, warns):
    vwlite(f"{table('d.csv', FRAME)} {FLAGS} --drop device {flags} -f m")
    said = vwlite(f"d.csv -i m --categorical device {change}").stderr
    assert ("leaves out the new column device" in said) == warns


@pytest.mark.parametrize(
    ("column", "flags"),
    [
        ("day", "--date day --cross day.weekday,ad"),
        ("seen", "--view seen@2:0,50 --cross seen@2,ad"),
        ("site", "--text site --char_ngrams site --cross site@chars,ad"),
    ],
)
def test_a_drop_overrides_a_cross_of_what_is_made_of_its_column(column, flags):
    table("d.csv", FRAME.assign(day="2024-03-01"))
    run = f"d.csv {FLAGS} {flags} --cross ad,device -f m"
    vwlite(run)
    for _ in range(2):
        vwlite(f"{run} -i m --drop {column}")
        assert metadata("m", "settings")["cross"] == ["ad,device"]


def animals(name, words):
    return write(name, "y,x\n" + "".join(f"{word},{word}x\n" for word in words.split()) * 50)


def word_flags(words, option="label_words"):
    return " ".join(f"--{option} {word}" for word in words.split())


def test_new_classes_cannot_move_the_old_ones():
    vwlite(f"{animals('old.csv', 'dog cat ant')} --label y --oaa 3 -f m")
    run = f"{animals('new.csv', 'eel')} -i m --oaa 4 -f new"
    said = vwlite(f"{run} {word_flags('ant cat dog eel')}", status=2).stderr
    assert "the model's order is dog, cat, ant" in said
    vwlite(f"{run} --categorical x {word_flags('hound cat ant eel')}")
    write("x.csv", "x\ndogx\nantx\n")
    vwlite("x.csv -t -i new -p p")
    assert Path("p").read_text().split() == ["hound", "ant"]


@pytest.mark.parametrize(
    ("flags", "option"),
    [
        ("--label y --oaa 2", "label_words"),
        ("--label y", "label_words"),
        ("--action y --reward won --propensity uniform --cb 2", "action_words"),
    ],
)
def test_words_that_change_places_are_warned_of(flags, option):
    write("d.csv", "y,won\na,1\nb,0\n")
    vwlite(f"d.csv {flags} -f m")
    assert "another place" not in vwlite(f"d.csv -t -i m {word_flags('a b', option)}").stderr
    assert "another place" in vwlite(f"d.csv -t -i m {word_flags('b a', option)}").stderr


def test_a_daily_list_of_the_first_words_keeps_those_found_since():
    run = f"--label y --oaa 4 {word_flags('dog cat')} -f m"
    vwlite(f"{animals('d.csv', 'dog cat')} {run}")
    for words in "ant eel", "eel ant":
        vwlite(f"{animals('d.csv', words)} {run} -i m")
        assert metadata("m", "settings")["label_words"] == ["dog", "cat", "ant", "eel"]
    vwlite(f"d.csv -t -i m {word_flags('hound cat')} -f m")
    assert metadata("m", "settings")["label_words"] == ["hound", "cat", "ant", "eel"]
    vwlite(f"d.csv -t -i m {word_flags('cat hound')} -f m")
    assert metadata("m", "settings")["label_words"] == ["cat", "hound", "ant", "eel"]


def test_a_command_that_made_the_table_grow_can_run_again():
    vwlite(f"{animals('d.csv', 'dog cat ant')} --label y --oaa 3 -b 16 --drop x -f m")
    for classes, bits in (6, 17), (6, 17), (9, 18), (9, 18):
        vwlite(f"d.csv -i m -f m --oaa {classes} -b 16 --categorical x")
        assert metadata("m", "settings")["bit_precision"] == bits
    for bits in 14, 19:
        assert "bit_precision 18" in vwlite(f"d.csv -i m --oaa 9 -b {bits}", status=2).stderr


def test_a_text_that_the_model_has_cannot_gain_pairs_beside_a_new_one():
    frame = messages(0)[["y", "msg"]]
    vwlite(f"{table('old.csv', frame)} --label y --text msg -f m")
    run = f"{table('new.csv', frame.assign(other='a b'))} -i m --text other --word_pairs msg"
    assert "a column that the run adds" in vwlite(run, status=2).stderr


def test_a_column_of_a_bandits_actions_is_added_and_retired_as_if_it_were_missing():
    rng = np.random.default_rng(0)
    log = pd.DataFrame({"site": rng.choice([*"abc"], 400), "ad": rng.choice([*"xyz"], 400)})
    table("log.csv", log.assign(won=rng.integers(0, 2, 400), p=1 / 3))
    ads = pd.DataFrame({"ad": [*"xyz"], "theme": [*"sst"], "kind": [*"uvv"]})
    full, blank = table("full.csv", ads), table("blank.csv", ads.assign(kind=None))
    less = table("less.csv", ads.drop(columns="kind"))
    new = "log.csv --action ad --reward won --propensity p --ftrl -b 24 --cross site,theme"

    def policy(flags):
        vwlite(f"log.csv -t {flags} -r r")
        return Path("r").read_text()

    vwlite(f"{new} --action_table {full} --cross site,kind -f m")
    said = vwlite(f"log.csv -t -i m --action_table {less} --drop kind -f retired").stderr
    assert "retired the cross site,kind" in said
    assert policy("-i retired") == policy(f"-i m --action_table {blank}") != policy("-i m")
    assert "--action_table too" in vwlite("log.csv -i m --drop kind", status=2).stderr

    vwlite(f"{new} --action_table {less} -f m")
    vwlite(f"{new} --action_table {blank} --categorical kind -f twin")
    for _ in range(2):
        vwlite(f"log.csv -i m --action_table {full} --categorical site,kind -f m")
        vwlite(f"log.csv -i twin --action_table {full} -f twin")
    assert policy("-i m") == policy("-i twin")


def test_a_column_in_a_frames_index_is_not_taken_to_be_gone():
    vwlite(f"{table('d.csv', FRAME)} {FLAGS} -f m")
    indexed = FRAME.rename(columns=str.title).set_index("Site")
    with pytest.raises(DataError, match="reset_index") as raised:
        Workspace(i="m").predict(indexed)
    assert "drop" not in str(raised.value)
    with pytest.raises(UsageError, match="reset_index"):
        Workspace(label="clicked", categorical="site").learn(indexed)


def test_a_number_that_was_constant_at_first_is_learned_once_it_varies():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.normal(size=2000), "flag": rng.integers(0, 2, 2000)})
    frame["y"] = frame["a"] + 3 * frame["flag"]
    vwlite(f"{table('first.csv', frame[frame['flag'] == 0])} --label y --auto -f m")
    vwlite(f"{table('later.csv', frame)} -i m -f m")
    assert vwlite("later.csv -t -i m").figure(r"R\^2") > 0.95


def test_a_day_that_ruins_a_model_is_warned_of_in_python_too():
    x = np.random.default_rng(0).normal(size=2000)
    frame = pd.DataFrame({"x": x, "y": 1000 * x})
    vwlite(f"{table('first.csv', frame)} --label y --auto -f m")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        with Workspace(i="m") as workspace:
            workspace.learn(frame)
    advice = "loses to a constant.*check that this data is like"
    with pytest.warns(UserWarning, match=advice), Workspace(i="m") as workspace:
        workspace.learn(frame[:200].assign(y=x[:200]))


RUSH = FRAME.assign(rush=(FRAME.clicked == "yes") * 1)


def rush_scores(model):
    return [scores(model, table("t.csv", RUSH.astype({"rush": kind}))) for kind in (int, bool)]


def test_a_new_column_of_ones_and_zeros_is_read_by_value():
    vwlite(f"{table('d.csv', FRAME)} {FLAGS} -f m")
    vwlite(f"{table('rush.csv', RUSH)} -i m --categorical rush -f new")
    assert_same_predictions(*rush_scores("new"))
    assert "changed" not in vwlite("rush.csv -i new --categorical rush --cache_file c").stderr
    assert metadata("new", "settings")["value_columns"] == ["rush"]
    workspace, rows = Workspace("-t -i new"), RUSH[:50]
    as_truths = rows.astype({"rush": bool})
    for given in (as_truths, as_truths.to_dict("records")):
        assert list(workspace.predict(given)) == list(workspace.predict(rows))


def test_a_run_with_no_file_reads_a_new_category_by_value():
    vwlite(f"{table('d.csv', FRAME)} {FLAGS} -f m")
    with Workspace(i="m", categorical="rush", f="new") as workspace:
        workspace.learn(RUSH)
    assert_same_predictions(*rush_scores("new"))


def test_a_new_column_of_durations_is_read_in_seconds():
    vwlite(f"{table('d.csv', FRAME)} {FLAGS} -f m")
    FRAME.assign(wait=pd.to_timedelta(RUSH.rush, "s")).to_parquet("more.parquet")
    assert "wait" not in vwlite("more.parquet -i m --numeric wait -f m --quiet").stderr
    seconds = table("t.csv", FRAME.assign(wait=RUSH.rush))
    assert_same_predictions(scores("m", "more.parquet"), scores("m", seconds))


@pytest.mark.parametrize("word", ["true", "1e+06"])
@pytest.mark.parametrize("comes_back", [False, True])
def test_old_categories_are_not_respelled_for_a_new_column(word, comes_back):
    rows = table("d.csv", RUSH.assign(device=RUSH.device.mask(RUSH.rush == 1, word)))
    vwlite(f"{rows} {FLAGS} --drop rush -f m")
    unlabelled = table("bare.csv", RUSH.assign(clicked=None))
    vwlite(f"{unlabelled} -i m {'--drop device' * comes_back} -f new")
    vwlite(f"{unlabelled} -i new --categorical rush,device -f new")
    assert metadata("new", "settings")["value_columns"] == ["rush"]
    assert_same_predictions(scores("new", rows), scores("m", rows))


def test_a_name_among_the_value_columns_that_is_no_column_is_warned_of():
    said = vwlite(
        f"{table('d.csv', FRAME)} {FLAGS} --value_columns site --value_columns sit"
    ).stderr
    assert re.findall("--value_columns (.*) does nothing", said) == ["sit"]


@pytest.mark.parametrize(
    ("flag", "cells", "ambiguous", "plain"),
    [
        ("--date", ["20/06/2012", "05/07/2012"], "05/06/2012", "2012-06-05"),
        ("--date", ["06/20/2012", "07/05/2012"], "05/06/2012", "2012-05-06"),
        ("--bucket", ["1,200,000", "3,750"], "3,750", "3750"),
    ],
)
def test_the_way_that_a_new_column_is_written_is_stored(flag, cells, ambiguous, plain):
    vwlite(f"{table('d.csv', FRAME)} {FLAGS} -f m")
    rows = FRAME.assign(extra=np.array(cells)[RUSH.rush])
    vwlite(f"{table('more.csv', rows)} -i m {flag} extra -f m")
    given = [
        table(f"{at}.csv", FRAME[:1].assign(extra=c)) for at, c in enumerate([ambiguous, plain])
    ]
    assert_same_predictions(*(scores("m", each) for each in given))


@pytest.mark.parametrize(("first", "spare"), [(3, [6, 7, 8]), (5, [4, 8, 9]), (10, [4, 5, 6])])
def test_each_spare_class_has_a_name_of_its_own(first, spare):
    rows = FRAME.assign(clicked=FRAME.index % 3 + first)
    words = " ".join(f"--label_words {first + each}" for each in range(3))
    vwlite(f"{table('d.csv', rows)} {FLAGS} --oaa 6 {words} --loss_function logistic -f m")
    vwlite("d.csv -t -i m --probabilities -p p")
    names = re.findall(r"(\S+):", Path("p").read_text().splitlines()[0])
    assert names == [str(each) for each in (*range(first, first + 3), *spare)]
    assert Workspace("-t -i m").classes == [*names[:3], *spare]


def test_each_spare_action_has_a_name_of_its_own():
    log = FRAME.assign(ad=FRAME.index % 3 + 4, clicked=RUSH.rush)
    flags = "--action ad --reward clicked --propensity uniform --cb_explore 6 --top_classes 6"
    vwlite(f"{table('d.csv', log)} {flags} -p p --predictions_table t.csv")
    listed = re.findall(r"(\d+):", Path("p").read_text().splitlines()[0])
    assert len(set(listed)) == 6
    assert set(listed) == set(map(str, pd.read_csv("t.csv").filter(like="class_").iloc[0]))


@pytest.mark.parametrize(
    ("flags", "warning"),
    [
        ("--ftrl_alpha 0.1 --missing none --missing gone", None),
        ("--ftrl_alpha 0.2 -t", None),
        ("--ftrl_alpha 0.2", "changes what the model has learned already"),
        ("--ftrl_beta 7", "changes what the model has learned already"),
        ("--missing gone -t", "'none' no longer means a missing value"),
    ],
)
def test_an_override_that_loses_something_is_warned_of(flags, warning):
    vwlite(f"{table('d.csv', FRAME)} {FLAGS} --ftrl_alpha 0.1 --missing none -f m")
    said = vwlite(f"d.csv -i m {flags}").stderr
    assert re.findall("changes what .*|'none' no longer .* value", said) == [warning] * bool(
        warning
    )


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--classweight yes:2", ["--classweight yes:2 replaces no:4"]),
        ("--classweight yes:2 -t", []),
        ("--classweight no:4", []),
        ("", []),
    ],
)
def test_the_run_says_that_it_replaces_class_weights(flags, said):
    vwlite(f"{table('d.csv', FRAME)} {FLAGS} --classweight no:4 -f m")
    assert re.findall("changed the model: (.*)", vwlite(f"d.csv -i m {flags}").stderr) == said


def test_tuning_a_model_tries_its_own_rate():
    vwlite(f"{table('d.csv', FRAME)} {FLAGS} --ftrl_alpha 0.003 -f m")
    assert "--ftrl_alpha 0.003\n" in vwlite("d.csv -i m --tune").stderr
