"""Bandits, costs and sets of labels: figures of VW's, bad input, and where vwlite differs."""

import gzip
import json
import random
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from sklearn.metrics import f1_score

from tests.random_decisions import read_decisions
from tests.support import real_data, vw, vwlite, write

EVENTS = (
    "shared |s u / 0:1:0.5 |a x / |a y / |a z /  / shared |s v / |a x / 0:-1:0.25 |a y / |a z /  / "
    "shared |s u / |a x / 0:0.5:0.8 |a y /  / shared |s v / |a x / |a y / |a z"
)


def data(text):
    return f"-d {write('d', text.replace(' / ', chr(10)) + chr(10))}"


def predictions(flags, text, option="-p"):
    vwlite(f"{flags} {data(text)} {option} p")
    return Path("p").read_text()


@pytest.mark.parametrize(
    ("flags", "event", "expected", "loss"),
    [
        ("--cb_adf --rank_all", 3, {"1": -0.502927, "2": -0.170406, "0": -0.030901}, -0.458333),
        (
            "--cb_adf --rank_all --cb_type dr",
            3,
            {"1": -0.651709, "2": -0.246174, "0": -0.034674},
            -0.640767,
        ),
        ("--cb_explore_adf", 2, {"1": 0.975, "0": 0.025}, -0.230208),
        ("--cb_explore_adf --squarecb", 2, {"1": 0.851136, "0": 0.148864}, -0.163869),
        ("--cb_explore_adf --bag 3", 2, {"1": 0.833333, "0": 0.166667}, -0.048611),
        ("--cb_explore_adf --cover 3", 2, {"0": 0.5, "1": 0.5}, -0.118056),
        ("--cb_explore_adf --regcb --mellowness 0.01", 2, {"1": 1, "0": 0}, -0.236111),
    ],
)
def test_a_small_log(flags, event, expected, loss):
    assert vwlite(f"{flags} -q sa {data(EVENTS)} -p p").loss == loss
    [found] = read_decisions("p")[2 * event]
    assert found == pytest.approx(expected, abs=1.1e-6)
    assert list(found) == list(expected)


@pytest.mark.parametrize(
    ("flags", "text"),
    [
        ("--cb_explore_adf -q sa", EVENTS),
        ("--cb_adf -q sa", EVENTS),
        ("--cb 3", "1:1:0.5 | a / 3:-1:0.25 | a b / | b"),
        ("--cbify 3", "1 | a / 2 | b / 3 | c / 1 | a"),
        ("--csoaa 3", "1:1 2:0 3:2 | a / 1:0 3:1 t| b / 1:2 2:1 3:0 | a b / | a"),
        ("--csoaa_ldf m", "shared | s / 1:1 t| a / 2:0 | b /  / 3:1 | a / 4:2 u| b"),
        ("--csoaa_ldf m --csoaa_rank", "1:1 | a / 2:0 | b /  / 3:1 | a / 4:2 | b"),
        (
            "--csoaa_ldf mc --probabilities --loss_function logistic",
            "1:1 | a / 2:0 | b /  / 1:1 | a / 2:0 | b",
        ),
        ("--multilabel_oaa 3", "0,2 | a / 1 t| b / 0,1 | a b"),
    ],
)
def test_the_outputs_are_vws_to_the_letter(flags, text):
    flags += f" {data(text)} -P 1"
    ours, theirs = vwlite(f"{flags} -p p -r r"), vw(f"{flags} -p vw.p -r vw.r")
    assert Path("p").read_text() == Path("vw.p").read_text()
    if "csoaa" in flags:
        assert Path("r").read_text() == Path("vw.r").read_text()

    def table(result):
        lines = result.stderr.partition("predict features")[2].partition("finished run")[0]
        return [line.split() for line in lines.splitlines() if line and "warning" not in line]

    assert table(ours) == table(theirs)


@pytest.mark.parametrize(
    ("flags", "text", "line", "problem"),
    [
        *(
            ("--cb_adf", f"| a / 0:1{end} | b", 2, "no probability")
            for end in ("", ":0", ":-1", ":2")
        ),
        *(("--cb 2", f"1:{cost}:0.5 | a", 1, "not a finite") for cost in ("x", "nan", "inf")),
        ("--cb_adf", "0:1:0.5 | a / | b / 0:1:0.5 | c", 3, "put an empty line"),
        ("--cb 2", "1:1:0.5 2:1:0.5 | a", 1, "a second label"),
        ("--cb_adf", "shared | s / 0:1:0.5 | a / shared | t / | b", 3, "a shared line within"),
        ("--csoaa_ldf m", "1:1 | a / shared | t / 2:0 | b", 2, "a shared line within"),
        *(
            ("--cb_adf", f"{head}|s x / | a", 1, "`shared` alone")
            for head in ("shared", "Shared ", "shared:1:0.5 ")
        ),
        ("--cb_adf", "| b / 0:1:0.5|a x", 2, "touches the '|'"),
        ("--cb_adf", "0:1:0.5 | a /  / shared | s", 3, "no action"),
        *(("--cb 3", f"{action}:1:0.5 | a", 1, "not one of 1 to K") for action in (0, 4)),
        *(("--cbify 3", f"{label} | a", 1, "not a class") for label in (0, 4)),
        ("--cb 3", "2 3 | a", 1, "action:cost:probability"),
        *(("--csoaa 3", f"{name}:1 | a", 1, "not a class") for name in (7, "cat")),
        *(("--csoaa 3", f"{head} | a", 1, "only some") for head in ("1:1 2", "1 2:1")),
        ("--csoaa 3", "1:1 1:0 | a", 1, "twice"),
        ("--csoaa 3", "0:1 | a / 3:1 | a", 2, "both 0 and K"),
        ("--csoaa_ldf m", "1:1 | a / 2:0 | b / 1:0 | c", 1, "twice"),
        ("--csoaa_ldf m", "1:1 | a / 2 | b", 2, "only some"),
        ("--csoaa_ldf m", "1:1 2:0 | a", 1, "a second label"),
        ("--csoaa_ldf m", "1:1 | a / | b", 2, "class:cost"),
        ("--multilabel_oaa 3", "1,3 | a", 1, "not a class"),
        ("--multilabel_oaa 3", "0, 2 | a", 1, "no space"),
        ("--cb_adf --cb_type ips", "0:1e38:1e-9 | a", 1, "overflows"),
        ("", "shared | s / 0:1:0.5 | a", 1, "--cb_explore_adf"),
    ],
)
def test_bad_input_is_named_by_its_line(flags, text, line, problem):
    error = vwlite(f"{flags} {data(text)}", 1).stderr.splitlines()[-1]
    assert error.startswith(f"error: d:{line}:")
    assert problem in error


@pytest.mark.parametrize("bad", ["shared | s / 0:1:0.5 | a / | b:1x", "0:1e38:1e-9 |a x / |a y"])
def test_skipping_leaves_out_a_whole_event_and_keeps_the_rows_aligned(bad):
    flags = "--cb_explore_adf --bag 2 --cb_type dr -q sa"
    sound = predictions(f"{flags} -f sound", f"{EVENTS} /  / {EVENTS}").split("\n\n")
    found = predictions(f"{flags} -f m --skip_bad_lines", f"{EVENTS} /  / {bad} /  / {EVENTS}")
    assert found.split("\n\n") == [*sound[:4], "nan", *sound[4:]]
    assert Path("m").read_bytes() == Path("sound").read_bytes()


@pytest.mark.parametrize(
    ("flags", "text", "warning"),
    [
        ("--cb_adf", EVENTS, "crossed with nothing"),
        ("--cb_adf", "shared | x / 0:1:0.5 |a y / |a z", "as in -q '\\x20:'"),
        ("--cb_adf -q aa", EVENTS, "crossed with nothing"),
        ("--cb_adf", "0:1:0.5 | a /  / 2:1:0.5 | a / | b / | c", "label on line 3 has an id"),
        ("--cb 3", "1:1:0.5 | 1 2 3", "share one weight"),
        ("--cb_explore 2 --psi 2", "1:1:0.5 | a", "--psi does nothing without --cover"),
        (
            "--cb_explore 2 --regcb --epsilon 0.1",
            "1:1:0.5 | a",
            "--epsilon does nothing with --regcb",
        ),
    ],
)
def test_doubtful_input_draws_a_warning(flags, text, warning):
    assert warning in vwlite(f"{flags} {data(text)}").stderr


@pytest.mark.parametrize("flags", ["-q sa", "-q ::", "--cross s,a"])
def test_crossed_shared_features_draw_none(flags):
    assert "crossed with nothing" not in vwlite(f"--cb_adf {flags} {data(EVENTS)}").stderr


@pytest.mark.parametrize(
    ("flags", "problem"),
    [
        ("--cb_explore_adf --bag 0", "at least 1"),
        ("--cb_explore_adf --bag 2 --epsilon 2", "at most 1"),
        ("--cb_explore_adf --bag 2 --softmax", "different explorers"),
        ("--cb_explore_adf --squarecb --cb_type dr", "--cb_type dr"),
        ("--cb_explore_adf --cover 2 --cb_type dm", "--cb_type dm"),
        ("--cb_adf --squarecb", "--squarecb needs --cbify, --cb_explore or --cb_explore_adf"),
        ("--csoaa 3 --probabilities", "--probabilities needs"),
        ("--csoaa 3 --libsvm", "no costs"),
        ("--cb 300 -b 8", "needs -b 9"),
    ],
)
def test_wrong_usage(flags, problem):
    assert problem in vwlite(f"{flags} {data(EVENTS)}", 2).stderr


def test_a_bandit_may_start_to_explore_but_no_other_model_may():
    vwlite(f"--cb_adf -q sa {data(EVENTS)} -f m")
    assert "1:0.8," in predictions("-t -i m --cb_explore_adf --epsilon 0.3", EVENTS)
    vwlite(f"{data('1 | a')} -f m")
    assert "disagrees with the model" in vwlite("-i m --cb_adf -d d", 2).stderr


def test_a_separator_may_hold_spaces_and_lines_may_end_in_crlf():
    clean = predictions("--cb_adf --rank_all -q sa", EVENTS)
    untidy = f" /  / {EVENTS}".replace("/  /", "/  \t /  /").replace(" / ", "\r\n")
    assert predictions("--cb_adf --rank_all -q sa", untidy) == clean


def test_a_line_is_crossed_with_its_own_namespaces_only():
    vwlite(f"--cb 2 -q ab {data('1:-1:0.5 |a x |b y')} -f m")
    alone = predictions("-t -i m --rank_all", "|a x")
    assert predictions("-t -i m --rank_all", "|a x |b y / |a x").endswith(f"\n{alone}")


@pytest.mark.parametrize("flags", ["--regcbopt", "--squarecb --elim", "--squarecb --elim --coin"])
def test_probabilities_add_up_to_one(flags):
    predictions(f"--cb_explore_adf -q sa {flags}", " /  / ".join([EVENTS] * 9))
    for [chances] in read_decisions("p")[:-1:2]:
        assert min(chances.values()) >= 0
        assert sum(chances.values()) == pytest.approx(1, abs=1e-5)


def test_examples_counts_whole_events():
    assert predictions("--cb_adf --examples 2", EVENTS) == "0\n\n1\n\n"


@pytest.mark.parametrize(
    ("flags", "first", "second"),
    [
        ("--cb_adf", "0:-1:0.5 | a / | b / ", "| a / 0:-1:0.5 | c / "),
        ("--csoaa_ldf m", "1:0 | a / 2:1 | b / ", "1:1 | a / 2:0 | c / "),
        ("--cbify 2", "1 | a", "2 | c"),
    ],
)
def test_held_out_examples_are_judged_and_not_learned(flags, first, second):
    text = " / ".join([first, second] * 4)
    result = vwlite(f"{flags} {data(text)} --passes 2 --holdout_period 2 --readable_model held")
    vwlite(f"{flags} {data(' / '.join([first] * 4))} --readable_model plain")
    assert "undefined" not in result.stderr
    held, plain = (Path(name).read_text().partition("l2_state")[2] for name in ("held", "plain"))
    slots = [[line.partition(":")[0] for line in each.splitlines()] for each in (held, plain)]
    assert slots[0] == slots[1]


def test_an_unlabelled_event_has_no_loss():
    assert vwlite(f"--csoaa_ldf m {data('1:1 | a / 2:0 | b /  / 1 | a / 2 | b')}").loss == 1


def test_a_shared_line_does_not_move_the_losses_of_probabilities():
    flags, event = (
        "--csoaa_ldf mc --probabilities --loss_function logistic",
        "1:1 | a / 2:0 | b /  / ",
    )
    shared, plain = (vwlite(f"{flags} {data((head + event) * 3)}") for head in ("shared | / ", ""))
    for name in ("average loss", "average multiclass log loss"):
        assert shared.figure(name) == plain.figure(name)


def label_sets(count=400):
    rng = random.Random(0)
    sets = [rng.sample(range(6), rng.randint(1, 3)) for _ in range(count)]
    return [(each, [at + 1 if rng.random() < 0.7 else 9 for at in each]) for each in sets]


def test_sets_of_labels_are_alike_in_every_format():
    rows, names = label_sets(), "abcdef"
    rows[0] = list(range(6)), [1]  # so that the words come in the numbers' order
    forms = {}
    for y, x in rows:
        numbers, words = ",".join(map(str, y)), [names[at] for at in y]
        text = " ".join(map(str, x))
        lines = {
            "d.vw": f"{numbers} | {text}",
            "d.libsvm": f"{numbers} {text.replace(' ', ':1 ')}:1",
            "d --fasttext": f"__label__{' __label__'.join(words)} {text}",
            "numbers.csv": f"{numbers.replace(',', ' ')},{text}",
            "words.csv": f'"{words}",{text}',
            "parts.csv": f"{'; '.join(words)},{text}",
        }
        for source, line in lines.items():
            source, header = (
                (f"{source} --label y --text t", "y,|t\n") if "csv" in source else (source, "")
            )
            forms[source] = f"{forms.get(source, header)}{line}\n"
    losses = set()
    for source, text in forms.items():
        write(source.split()[0], text)
        losses.add(vwlite(f"--multilabel_oaa 6 -d {source} -f m").loss)
    assert len(losses) == 1
    vwlite("-t -i m -d parts.csv --predictions_table t.csv --top_classes 1")
    assert set(Path("t.csv").read_text().partition("\n")[2]) >= set(names)


def test_a_set_never_holds_a_class_that_has_no_word():
    write("d.csv", "x,tags\n" + "1,a\n2,b\n" * 200)
    vwlite("d.csv --label tags --multilabel_oaa 4 --loss_function logistic -f m")
    run = f"{write('far.csv', 'x' + chr(10) + '-5')} -t -i m"
    vwlite(f"{run} -p p --predictions_table t.csv")
    assert (Path("p").read_text().split(), Path("t.csv").read_text()) == (["a"], "prediction\na\n")
    vwlite(f"{run} -p p --probabilities")
    assert Path("p").read_text().split()[2:] == ["2:0", "3:0"]


@pytest.mark.parametrize(
    "flags", ["--action a --reward r --propensity uniform --cb_explore", "--label a --cbify"]
)
def test_a_policy_with_more_actions_than_words_is_warned_of(flags):
    write("d.csv", "a,r,x\nA,1,p\nB,0,q\n")
    assert "only 2 of the 4 actions" in vwlite(f"d.csv {flags} 4 -f m").stderr
    assert "only 2 of the 4 actions" in vwlite("d.csv -t -i m").stderr
    assert "have a word" not in vwlite(f"d.csv {flags} 2").stderr


def test_the_metrics_of_sets_are_scikit_learns():
    rows = label_sets()
    text = " / ".join(f"{','.join(map(str, y))} | {' '.join(map(str, x))}" for y, x in rows)
    vwlite(f"--multilabel_oaa 6 --loss_function logistic {data(text)} -f m")
    vwlite("-t -i m -d d -p p --probabilities --metrics_file metrics")
    chances = np.array(
        [[each[str(at)] for at, each in enumerate(line)] for line in read_decisions("p")[:-1]]
    )
    truth = np.array([[at in y for at in range(6)] for y, _ in rows])
    metrics, ranked = json.loads(Path("metrics").read_text()), np.argsort(-chances, kind="stable")
    for k in (1, 3, 5):
        expected = np.take_along_axis(truth, ranked[:, :k], 1).mean()
        assert metrics[f"precision_at_{k}"] == pytest.approx(expected)
    assert metrics["micro_f1"] == pytest.approx(f1_score(truth, chances > 0.5, average="micro"))
    assert metrics["average_loss"] == pytest.approx((truth != (chances > 0.5)).sum(axis=1).mean())


@pytest.mark.parametrize(
    ("flags", "loss"),
    [("", 0.928921), ("--cb_explore_adf --squarecb --gamma_scale 1000", 0.834850)],
)
def test_simulating_a_bandit_on_banking77_gives_vws_loss(flags, loss):
    with gzip.open(real_data("banking77.vw.gz"), "rt") as file:
        lines = list(file)
    random.Random(0).shuffle(lines)
    assert vwlite(f"--cbify 77 {flags} -d {write('d', ''.join(lines))}").loss == loss


def test_events_of_costs_resume_after_a_bad_line_is_repaired():
    events = [f"shared |u u{n}\n1:{n % 2} |a x\n2:{1 - n % 2} |a y\n\n" for n in range(40)]
    write("d", "".join([*events[:20], events[20].replace("x", "x:3,5"), *events[21:]]))
    vwlite("--csoaa_ldf m -d d -f m --resume", status=1)
    write("d", "".join(events))
    assert "resuming" in vwlite("--csoaa_ldf m -d d -f m --resume").stderr
    vwlite("--csoaa_ldf m -d d -f whole")
    assert Path("m").read_bytes() == Path("whole").read_bytes()


def test_a_column_of_costs_is_kept_as_text():
    write("c.csv", "x,y\na,1:0 2:1\n")
    vwlite("-d c.csv --label y --csoaa 2 --with_columns y --predictions_table t.parquet")
    assert pq.read_table("t.parquet")["y"].to_pylist() == ["1:0 2:1"]
