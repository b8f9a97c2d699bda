"""--top_features, against standardised coefficients worked out with numpy."""

import random
import re
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pytest

from tests.support import random_lines, split, vwlite, vwlite_process, write
from tests.training.test_faults import peak_mib
from vwlite.callbacks import Callbacks
from vwlite.core.buffer import Buffer
from vwlite.inspection.feature_stats import FeatureStats
from vwlite.options.arguments import parse_arguments
from vwlite.readers.settings import ParserSettings
from vwlite.readers.text.parser import TextParser
from vwlite.training.job import run_job

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def job(arguments):
    return run_job(parse_arguments(split(arguments)), Callbacks())


def top(arguments, count=10):
    return job(f"{arguments} --top_features {count}").findings.top_features


def slow_ranking(audit, classes):
    """From the audit of a saved model: (effect, weight, count) by title."""
    rows = audit.split("\n")[1::2]
    values = defaultdict(lambda: np.zeros(len(rows) // classes))
    weights = defaultdict(lambda: np.zeros(classes))
    counts = defaultdict(set)
    for at, row in enumerate(rows):
        for name, _, value, weight in (term.split(":") for term in row.split("\t")[1:]):
            values[name][at // classes] += float(value) / classes
            weights[name][at % classes] = float(weight)
            counts[name].add(at // classes)
    found = {}
    for name in values.keys() - {"Constant"}:
        sizes = np.abs(weights[name] - (classes > 1) * weights[name].mean())
        title = f"{name} (class {sizes.argmax() + 1})" if classes > 1 else name
        weight = weights[name][sizes.argmax()]
        found[title] = (sizes.max() * values[name].std(), weight, len(counts[name]))
    return found


@pytest.mark.parametrize(
    ("classes", "flags"),
    [
        (1, "--l2 0.001 -q ab"),
        (1, "--ftrl --l1 1 --passes 6 --shuffle"),
        (1, "--pegasos --ngram a2"),
        (1, "--adagrad --l1 0.001"),
        (1, "--coord_descent"),
        (3, "--oaa 3 --coin"),
        (3, "--oaa 3 --decay_sgd -l 0.01"),
    ],
)
def test_the_ranking_is_by_weight_times_deviation(capfd, classes, flags):
    lines = random_lines(200, classes if classes > 1 else "binary")
    write("d", "".join(line.replace("|a f1 ", "|a f1 f1:2 ") for line in lines))
    trained = top(f"-d d -b 26 {flags} -f m")
    vwlite("-t -i m -d d -a")
    expected = slow_ranking(capfd.readouterr().out, classes)
    effects = sorted((effect for effect, *_ in expected.values()), reverse=True)
    assert [each.effect for each in trained] == pytest.approx(effects[:10], rel=1e-4)
    for name, weight, examples, effect in trained:
        assert (effect, weight, examples) == pytest.approx(expected[name], rel=1e-4)
    assert top("-t -i m -d d") == trained


def test_neither_units_nor_one_rare_example_decide_the_ranking():
    rng = random.Random(0)
    rows = [(rng.gauss(0, 1), rng.gauss(0, 1)) for _ in range(2000)]
    lines = [f"{3 * a + b} | grams:{1000 * a} tonnes:{b / 1000} always\n" for a, b in rows]
    write("d", "".join(lines) + "20 | rare always\n")
    found = top("-d d --coord_descent --l2 0")
    assert [each.feature for each in found] == ["grams", "tonnes", "rare", "always"][: len(found)]
    assert [each.effect for each in found[:2]] == pytest.approx([3, 1], rel=0.05)


def test_a_sweep_lists_the_winners_features():
    rng = random.Random(0)
    pairs = [(rng.randrange(2), rng.randrange(2)) for _ in range(300)]
    write("d", "".join(f"{a ^ b} |a {a}x |b {b}y\n" for a, b in pairs))
    axes = "--sweep q=,ab --sweep b=4,20 --sweep learner=ftrl,decay_sgd"
    swept = job(f"-d d {axes} --top_features 5")
    assert swept.findings.top_features == top(f"-d d {swept.ranking[1][0][-1]}", 5)
    assert "*" in swept.findings.top_features[0].feature


def test_a_shared_slot_takes_the_name_of_its_commonest_feature():
    write("d", "1 | 17\n" + "1 | 1\n0 | 2\n" * 20 + "1 | 3\n1 | 19\n" * 10)
    found = {each.feature: each.examples for each in top("-d d -b 4")}
    assert found == {"1": 21, "2": 20, "3 (shared slot)": 20}


@pytest.mark.parametrize(
    ("labels", "flags"), [("0 1", ""), ("0 1", "--indexing 0"), ("no yes", "--named_labels no,yes")]
)
def test_classes_go_by_their_labels(labels, flags):
    write("d", "".join(f"{label} | {label}\n" for label in labels.split()) * 5)
    found = {each.feature for each in top(f"-d d --oaa 2 --hash all {flags}")}
    assert found == {f"{label} (class {label})" for label in labels.split()}


def test_a_resumed_run_counts_all_its_input():
    lines = random_lines(100)
    write("d", "".join(lines[:50]) + "bad | line\n" + "".join(lines[50:]))
    vwlite("-d d -f m --top_features 10", status=1)
    write("d", "".join(lines))
    assert top("-d d -f m --resume") == top("-d d")
    vwlite_process("-f m", stdin="1 | a\nbad | line\n", status=1)
    resumed = vwlite_process("-f m --resume --top_features 1", stdin="1 | b\n")
    assert "only the stream after the checkpoint" in resumed.stderr


def test_the_console_and_the_report_show_names_as_text():
    write("d", b"1 | <b>\x1b[2J\xff\n-1 | " + "é".encode() * 500 + b"\n")
    shown = vwlite("-d d --quiet --top_features 5 --report r.html").stderr
    assert re.search(r"^ +\d +[\d.]+ +\+[\d.]+ +1  <b>\\x1b\[2J\\xff$", shown, re.MULTILINE)
    assert f" {'é' * 58}...\n" in shown
    assert r"<td>&lt;b&gt;\x1b[2J\xff</td>" in Path("r.html").read_text()


def test_a_saved_model_needs_data_that_it_knows():
    vwlite(f"-d {write('d', '1 | a')} -f m")
    for data in ("/dev/null", write("other", "1 | b")):
        assert "nothing to list" in vwlite(f"-t -i m -d {data} --top_features 3").stderr
    assert "varies from row to row" in vwlite("-t -i m -d d --top_columns 3").stderr


def test_a_full_census_keeps_the_common_features():
    rng = random.Random(0)
    words = [rng.choice("abcd") for _ in range(3000)]
    text = "".join(f"{int(word == 'a')} | {word} rare{at}\n" for at, word in enumerate(words))
    model = job(f"-d {write('d', text)} -b 24 --top_features 1").trainer.model
    stats = FeatureStats(model.config, capacity=64)
    stats.add(
        TextParser(ParserSettings.of(model.config)).parse(Buffer(text.encode())), 0, len(words)
    )
    found = stats.strongest(model.rule, 4)
    assert not stats.is_exact
    assert {name.decode(): examples for name, _, examples, *_ in found} == Counter(words)


def test_memory_does_not_grow_with_the_number_of_features():
    write(
        "d",
        "".join(f"1 |a {' '.join(f'f{row}_{at}' for at in range(40))}\n" for row in range(5000)),
    )
    flags = "--sgd -l 0.001 -b 24 -q aa -d d"  # 4,300,000 features
    assert peak_mib(f"{flags} --top_features 5") - peak_mib(flags) < 200


def test_two_label_words_are_not_shown_as_classes():
    write("d.csv", "x,y\n" + "a,yes\nb,no\n" * 20)
    said = vwlite("d.csv --label y --top_features 2").stderr
    assert re.search(r"\+[\d.]+ +20  x\^x=a$", said, re.MULTILINE)
