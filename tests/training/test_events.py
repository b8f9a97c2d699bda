"""Examples of several lines stay whole on every way through a run."""

import gzip
import os
import random
import re
from pathlib import Path

import pytest

from tests.daemon.daemons import serving
from tests.random_decisions import RandomDecisions
from tests.support import vwlite, vwlite_process, write

FLAGS = "--cb_explore_adf --bag 2 --cb_type dr -q sa"
TEXT = RandomDecisions(random.Random(0), FLAGS, FLAGS).examples(400)


def outcome(flags):
    vwlite(f"{FLAGS} {flags} -f m -p p")
    return Path("m").read_bytes(), Path("p").read_text()


@pytest.fixture
def whole(monkeypatch):
    found = outcome(f"-d {write('d', TEXT)} --threads 1")
    monkeypatch.setattr("vwlite.readers.text.line_blocks.BLOCK_BYTES", 1000)
    monkeypatch.setattr("vwlite.readers.text.line_blocks.PROBE_BYTES", 64)
    return found


def test_blocks_threads_pipes_and_caches(whole):
    assert outcome("-d d --threads 3") == whole
    assert outcome(f"-d {write('d.gz', gzip.compress(TEXT.encode()))}") == whole
    assert outcome("-d d --cache_file c") == outcome("--cache_file c --no_stdin") == whole
    vwlite_process(f"{FLAGS} -p p", stdin=TEXT)
    assert Path("p").read_text() == whole[1]


def test_a_cache_of_another_task_is_not_read():
    vwlite(f"--cb 3 -d {write('d', '3:1:0.5 | a')} --cache_file c")
    for flags in ("--cb 2", "--oaa 3", "--cb_adf"):
        assert "other options" in vwlite(f"{flags} --cache_file c --no_stdin", 1).stderr


def test_shuffling_moves_whole_events(whole):
    sizes = [
        [event.count(",") for event in p.split("\n\n")]
        for _, p in (outcome("-d d --shuffle"), whole)
    ]
    assert sizes[0] != sizes[1]
    assert sorted(sizes[0]) == sorted(sizes[1])


@pytest.mark.parametrize("event", [1, 123, 399])
def test_a_checkpoint_resumes_after_a_bad_event(whole, event):
    events = TEXT.split("\n\n")
    write("d", "\n\n".join([*events[:event], events[event] + " x:1x", *events[event + 1 :]]))
    vwlite(f"{FLAGS} -d d -f m -p p --metrics_file resumed", 1)
    write("d", TEXT)
    assert outcome("-d d --resume --metrics_file resumed") == whole
    outcome("-d d --metrics_file unbroken")
    assert Path("resumed").read_text() == Path("unbroken").read_text()


def test_the_daemon_answers_each_event_as_p_does(whole):
    with serving(f"{FLAGS} -f served") as daemon:
        assert daemon.exchange(TEXT.rstrip()) == whole[1]
        client = daemon.connect()
        client.send("shared |s x\n|a y\n")
        client.send("|a z\n\nshared |s x\n\n" + "|a y\n" * 1_000_000 + "\n|a y\n\n")
        replies = [client.reply() for _ in range(8)]
        assert [each.count(":") for each in replies[::6]] == [2, 1]
        assert "no action" in replies[2]
        assert "longer than the limit" in replies[4]
        assert replies[1::2] == ["\n"] * 4


NAMES = "--invert_hash --top_features --top_columns --weights_table"
TASKS = {
    "--cb_explore_adf -q sa": "",
    "--cb_adf --cb_type dr": "",
    "--cb_explore 3 --cover 2": f"--sparse_weights {NAMES}",
    "--cbify 3": f"--top_classes {NAMES}",
    "--csoaa 3": "--top_classes",
    "--csoaa_ldf mc": "--top_classes",
    "--multilabel_oaa 3": "",
}
REFUSED = "--auto --coord_descent --binary --classweight --confidence --audit --oaa"
FEATURES = [
    *("--auto", "--coord_descent", "--binary", "--classweight 1:2", "--confidence", "--audit"),
    *("--oaa 3", "--adagrad", "--pegasos", "--coin", "--sparse_weights", "--cross s,a"),
    *("--affix +2a", "--redefine b:=a", "--keep sa", "--word_pairs a --text_norm 1", "--l1 0.001"),
    *("--passes 3", "--holdout_after 30", "--validation d", "--shuffle", "--cache_file c"),
    *(
        "--checkpoint_every 7",
        "--save_per_pass",
        "--sweep l2=0,0.01",
        "--tune",
        "--raw_predictions r",
    ),
    *("--readable_model w", "--invert_hash w", "--top_features 3", "--top_columns 3"),
    *("--weights_table w.csv", "--predictions_table t.csv", "--export_vw w"),
    "--top_classes 2 --predictions_table t.csv",
    *("--predict_only_model", "--metrics_file j", "--report page.html", "--loss_function quantile"),
]


@pytest.mark.parametrize("task", TASKS)
def test_a_task_works_with_every_feature_or_refuses_it_by_name(task):
    text = RandomDecisions(random.Random(0), task, task).examples(40)
    refused = f"{REFUSED} {TASKS[task]} {'--adagrad --pegasos' * ('multilabel' not in task)}"
    refused += " --word_pairs" * bool(re.search("adf|ldf", task))
    for feature in FEATURES:
        for name in os.listdir():
            os.remove(name)
        flag = feature.split()[0]
        result = vwlite(f"{task} {feature} -d {write('d', text)} -f m", None)
        assert result.status == 2 * (flag in refused.split()), (feature, result.stderr)
        if result.status:
            assert flag in result.stderr
            assert os.listdir() == ["d"]
        else:
            assert "nothing to list" not in result.stderr, feature
            assert vwlite("-t -i m -d d").figure("number of examples") == 40, feature


def test_merging_adds_what_the_policies_have_counted():
    write("d", TEXT)
    vwlite("--cb_explore_adf --squarecb -q sa -d d -f a --readable_model one")
    vwlite("--cb_explore_adf --squarecb -q sa -d d -f b --shuffle")
    vwlite("--merge a --merge b -f m --readable_model both")
    one, both = (
        re.findall(r"(?:event|action)_sum (\d+)", Path(name).read_text())
        for name in ("one", "both")
    )
    assert list(map(int, both)) == [2 * int(each) for each in one] != []
