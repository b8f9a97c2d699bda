"""Jobs on a real scheduler and worker processes, which these tests start on loopback.

They are in one file so that they share one cluster: a worker takes seconds to start.
"""

import gzip
import json
import logging
import os
import pkgutil
import random
import re
import signal
import socket
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import dask
import numpy as np
import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster

from tests.models import ONLINE_LEARNERS, flag, metadata, same_files
from tests.random_decisions import RandomDecisions
from tests.support import (
    COMMAND,
    assert_same_loss,
    numbers,
    random_lines,
    vwlite,
    vwlite_process,
    wait_until,
    write,
)
from vwlite import DataError, UsageError, VwliteError, cluster
from vwlite.callbacks import Callbacks
from vwlite.cluster import workers
from vwlite.cluster.job import run_cluster_job
from vwlite.cluster.local import local_cluster

LOGISTIC = "--loss_function logistic"


def start_cluster(**options):
    return LocalCluster(
        host="127.0.0.1",
        protocol="tcp",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        memory_limit=None,
        silence_logs=logging.CRITICAL,
        **options,
    )


@pytest.fixture(scope="module")
def client():
    with (
        # Left to this setting, Dask would give up on every worker that the tests kill.
        dask.config.set({"distributed.deploy.lost-worker-timeout": "1ms"}),
        local_cluster(2) as started,
        Client(started, set_as_default=False) as connected,
    ):
        yield connected


@pytest.fixture
def on_cluster(client):
    return lambda options, status=0: vwlite(
        f"--cluster {client.scheduler.address} {options}", status
    )


def write_parts(labels="binary", sizes=(120, 200, 70), **options):
    parts = [random_lines(size, labels, seed, **options) for seed, size in enumerate(sizes)]
    for at, lines in enumerate(parts):
        write(f"part-{at}.vw", "".join(lines))
    return parts


def same_state(first, second):
    """All but the totals, whose sums are rounded in another order."""
    states = [metadata(path, "state") | {"totals": None} for path in (first, second)]
    tensors = [
        content[8 + int.from_bytes(content[:8], "little") : -4]
        for content in (Path(first).read_bytes(), Path(second).read_bytes())
    ]
    return states[0] == states[1] and tensors[0] == tensors[1]


def logging_row(result):
    return [line.split() for line in re.findall(".*logging policy\n", result.stderr)]


def summary(result):
    return result.stderr.partition("finished run")[2]


@pytest.mark.parametrize("learner", ONLINE_LEARNERS)
@pytest.mark.parametrize("labels", ["binary", 3])
def test_a_pass_is_the_merge_of_a_run_on_each_shard(on_cluster, learner, labels):
    options = f"{flag(learner)} {LOGISTIC} -q ab --l2 0.001 {'--oaa 3' * (labels == 3)}"
    write_parts(labels)
    for at in range(3):
        vwlite(f"{options} -d part-{at}.vw -f {at}.model -p {at}.p")
    vwlite("--merge 0.model --merge 1.model --merge 2.model -f merged")
    on_cluster(f"{options} -d 'part-*.vw' -f m -p p")
    assert same_state("m", "merged")
    assert metadata("m", "state")["totals"] == pytest.approx(metadata("merged", "state")["totals"])
    assert Path("p").read_text() == "".join(Path(f"{at}.p").read_text() for at in range(3))


@pytest.mark.parametrize(
    "task", ["--cb_explore_adf --regcb -q sa", "--csoaa 3", "--cb 3 --cb_type dr"]
)
def test_shards_hold_whole_events(on_cluster, task):
    write("d", RandomDecisions(random.Random(0), task, task).examples(300))
    trained = on_cluster(f"{task} -d d --shard_size 4000 -f m --metrics_file metrics")
    assert trained.figure("number of examples") == 300
    alone = vwlite(f"{task} -d d")
    assert logging_row(trained) == logging_row(alone)
    write("d", re.sub(r"(?m)^\d:[^|]*", "", Path("d").read_text()))  # labels move RegCB's clock
    on_cluster("-t -i m -d d --shard_size 4000 -p p")
    vwlite("-t -i m -d d -p alone")
    assert Path("p").read_text() == Path("alone").read_text()


@pytest.mark.parametrize("options", ["--ftrl", "--pegasos --batch_size 7"])
def test_sync_every_is_a_chain_of_merges_from_a_warm_start(on_cluster, options):
    parts = write_parts()
    write("part-1.vw.gz", gzip.compress(Path("part-1.vw").read_bytes()))
    vwlite(f"{options} -d part-2.vw -f start")
    on_cluster("-i start part-0.vw part-1.vw.gz part-2.vw --sync_every 60 -f m")
    Path("chain").write_bytes(Path("start").read_bytes())
    for start in range(0, 200, 60):
        pieces = [lines[start : start + 60] for lines in parts if lines[start:]]
        for at, lines in enumerate(pieces):
            vwlite(f"-i chain -d {write('shard_task.vw', ''.join(lines))} -f {at}.model")
        vwlite(f"-i chain {' '.join(f'--merge {at}.model' for at in range(len(pieces)))} -f chain")
    assert same_state("m", "chain")


def test_one_shard_gives_the_model_of_one_machine(on_cluster):
    write_parts()
    options = "-d part-1.vw --passes 3 --holdout_off --decay_learning_rate 0.5 --classweight 1:2"
    theirs, ours = vwlite(f"{options} -f alone"), on_cluster(f"{options} --sync_every 90 -f m")
    assert same_state("m", "alone")
    assert summary(ours) == summary(theirs)


@pytest.mark.parametrize(
    ("labels", "training", "scoring"),
    [
        ("binary", f"--ftrl {LOGISTIC} --link logistic", ""),
        ("real", "--coord_descent", ""),
        (4, f"--oaa 4 {LOGISTIC}", "--probabilities"),
    ],
)
def test_scoring_gives_what_one_machine_does(on_cluster, labels, training, scoring):
    write_parts(labels)
    vwlite(f"{training} -d part-0.vw -f m")
    write("part-3.vw", "1 | a:nan\n\nbad | a\n1 | b")
    options = f"-t -i m {scoring} -d 'part-*.vw' --skip_bad_lines"
    theirs = vwlite(f"{options} -p alone.p -r alone.r")
    ours = on_cluster(f"{options} -p p -r r --shard_size 2000")
    assert same_files("p", "alone.p")
    assert same_files("r", "alone.r")
    assert summary(ours) == summary(theirs)
    assert re.findall("warning: .*", ours.stderr) == re.findall("warning: .*", theirs.stderr)


def test_labels_on_another_scale_than_the_models_are_warned_of(on_cluster):
    vwlite(["-d", write("old.vw", "0 | a\n1 | b\n"), "-f", "m"])
    write("new.vw", "-1 | a\n1 | b\n")
    assert "but these are -1 and 1" in on_cluster("-i m -d new.vw").stderr


def test_libsvm_is_cut_too(on_cluster):
    write("a.libsvm", "".join(f"{at % 2} {at % 7}:1 9:0.5\n" for at in range(60)))
    vwlite("-d a.libsvm -f m")
    vwlite("-t -i m -d a.libsvm -p alone.p")
    assert "3 shards" in on_cluster("-t -i m -d a.libsvm -p p --shard_size 250").stderr
    assert same_files("p", "alone.p")


@pytest.mark.parametrize("judge", ["", "--validation held.vw"])
def test_the_loss_is_the_kept_models_and_passes_stop_early(on_cluster, judge):
    parts = write_parts(extras=False)
    write("held.vw", "".join(line for lines in parts for line in lines[9::10]))
    if judge:
        write("held.vw", "".join(random_lines(100, seed=9)))
    options = f"{LOGISTIC} -q :: -l 2 --passes 30 --early_terminate 2 --save_per_pass {judge}"
    result = on_cluster(f"{options} -d 'part-*.vw' -f m --metrics_file m.json")
    record = json.loads(Path("m.json").read_text())
    assert record["passes"] == record["best_pass"] + 2 < 30
    assert same_files("m", f"m.{record['best_pass']}")
    assert record["examples"] == 390 - 39 * (not judge)
    scored = vwlite("-t -i m -d held.vw")
    assert_same_loss(result.loss, scored.loss)
    assert result.figure("AUC") == scored.figure("AUC")


def test_the_schema_and_classes_of_tables_are_resolved_once(on_cluster):
    rows = pd.DataFrame({"kind": ["cat"] * 40 + ["dog", "eel"] * 20, "size": np.arange(80) % 9})
    rows[:40].to_csv("a.csv", index=False)
    rows[40:][["size", "kind"]].to_parquet("b.parquet")
    on_cluster("a.csv b.parquet --label kind --oaa 3 -f m")
    vwlite("a.csv b.parquet --label kind --oaa 3 -f alone")
    assert metadata("m", "settings") == metadata("alone", "settings")
    assert metadata("m", "state")["totals"]["examples"] == 80


@pytest.mark.parametrize("shard_size", [9, 70, 400])
def test_csv_is_cut_between_rows_even_where_cells_hold_line_ends(on_cluster, shard_size):
    notes = ["plain", '"two\nlines"', '"0;1,5;like\n1;2,5;rows\n0;3,5;""quoted"""']
    rows = [f"{at % 2};{at},5;{notes[at % 3]}\n" for at in range(12)]
    rows += ["1;1,250;grouped or not\n", "1;2\n", '0;4;"stray\n', "1;3;last"]
    write("a.csv", "\ufeffA title\ny;x;note\n" + "".join(rows))
    vwlite("-d a.csv --label y --skip_bad_lines -f m")
    theirs = vwlite("-t -i m -d a.csv --skip_bad_lines -p alone.p")
    ours = on_cluster(f"-t -i m -d a.csv --skip_bad_lines -p p --shard_size {shard_size}")
    assert len(numbers("p")) == len(rows)
    assert same_files("p", "alone.p")
    assert re.findall("warning: .*", ours.stderr) == re.findall("warning: .*", theirs.stderr)


@pytest.mark.parametrize("options", ["", "--sync_every 20", "-t"])
def test_a_bad_line_is_named_by_file_and_line(on_cluster, options):
    lines = write_parts()[1]
    lines[5], lines[150] = "\n", "1 | price:3,75\n"
    write("part-1.vw", "".join(lines))
    result = on_cluster(f"-d 'part-*.vw' --shard_size 3000 -f m {options}", status=1)
    [message] = re.findall("error: .*", result.stderr)
    assert message.startswith("error: part-1.vw:151:5: ")
    assert message in vwlite("-d part-1.vw", status=1).stderr
    assert not Path("m").exists()


def test_bad_lines_are_counted_once_and_ten_are_shown(on_cluster):
    write("a.vw", "1 | a\nbad | b\n" * 40)
    options = "-d a.vw --skip_bad_lines --passes 2 --holdout_off"
    ours, theirs = on_cluster(f"{options} --shard_size 100"), vwlite(options)
    assert re.findall("warning: .*", ours.stderr) == re.findall("warning: .*", theirs.stderr)
    assert ours.figure("bad lines skipped") == 40


def test_a_truncated_file_is_an_error(on_cluster):
    write("a.vw.gz", gzip.compress("".join(random_lines(500)).encode())[:-50])
    assert re.search(r"error: a.vw.gz:\d+:1: .*truncated", on_cluster("a.vw.gz", status=1).stderr)


@pytest.mark.parametrize(("options", "labels"), [(LOGISTIC, (-1, 0)), ("--oaa 3", (0, 3))])
def test_shards_must_spell_a_class_alike(on_cluster, options, labels):
    for name, label in zip("ab", labels, strict=True):
        write(f"{name}.vw", f"1 | x\n{label} | y\n")
    message = on_cluster(f"{options} a.vw b.vw", status=1).stderr
    assert "{} in a.vw and {} in b.vw".format(*labels) in message


def test_input_warnings_are_about_all_the_shards(on_cluster):
    write("a.vw", "1 |a x |b y\nsave|\n")
    write("b.vw", "1 |a x\n")
    write("empty.vw", "")
    said = on_cluster("a.vw b.vw empty.vw -q ab -q az").stderr
    assert "'az' never matched" in said
    assert "'ab'" not in said
    assert "1 save line saved nothing" in said
    assert "the input is empty" in on_cluster("empty.vw -f m", status=1).stderr


def test_a_fault_in_the_validation_file_comes_before_training(on_cluster):
    write_parts()
    write("held.vw", "1 | a\nbad | b\n")
    said = on_cluster("-d part-0.vw --validation held.vw", status=1).stderr
    assert said.startswith("error: held.vw:2:1: ")
    said = on_cluster("-d part-0.vw --validation held.vw --skip_bad_lines").stderr
    assert said.count("skipped 1 bad line of the validation file") == 1


def test_the_python_function_uses_the_client_and_leaves_it_clean(client, on_cluster):
    write_parts()
    record = cluster.run(client, data=Path("part-*.vw"), coin=True, final_regressor="ours")
    on_cluster("-d 'part-*.vw' --coin -f m --metrics_file m.json --report m.html")
    assert record == json.loads(Path("m.json").read_text())
    assert same_files("ours", "m")
    write("part-0.vw", "bad | a\n")
    with pytest.raises(DataError, match=r"^part-0\.vw:1:1") as kept:
        cluster.run(client, data="part-*.vw")
    wait_until(
        lambda: not client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))
    )
    assert kept.traceback  # which holds the futures
    with pytest.raises(UsageError, match="Client"):
        cluster.run("tcp://scheduler:8786", data="part-1.vw")


def test_a_worker_with_another_version_is_refused(client, on_cluster):
    write_parts()
    address, version = min(client.nthreads()), pkgutil.resolve_name("vwlite:__version__")

    def pretend(version):
        pkgutil.resolve_name("vwlite").__version__ = version

    client.run(pretend, "0.9", workers=[address])
    try:
        said = on_cluster("-d part-0.vw", status=1).stderr
    finally:
        client.run(pretend, version)
    assert said.startswith(
        f"error: the worker at {address} has vwlite 0.9; install vwlite {version}"
    )


def test_input_that_changes_under_the_workers_is_an_error(client):
    class Appender(Callbacks):
        def on_pass_start(self, number):
            write("a.vw", "1 | a\n" * (number + 1))

    with pytest.raises(DataError, match="must not change"):
        run_cluster_job({"data": write("a.vw", "1 | a\n")}, Appender(), client)


def test_neither_the_workers_nor_the_death_of_one_change_the_model(client):
    write_parts(sizes=[300] * 4)
    options = {"data": "part-*.vw", "passes": 2, "sync_every": 100, "progress": "1"}
    options |= {"cluster": client.scheduler.address}
    processes = client.run(os.getpid)

    class Killer(Callbacks):
        def on_progress(self, row):
            if row.examples > 450 and len(processes) == 2:  # in the second round of three
                os.kill(processes.popitem()[1], signal.SIGKILL)

    calm = run_cluster_job(options | {"final_regressor": "calm"}, Callbacks(), client)
    shaken = run_cluster_job(options | {"final_regressor": "shaken"}, Killer(), client)
    assert len(processes) == 1
    assert same_files("shaken", "calm")
    assert shaken.summary == calm.summary
    wait_until(lambda: len(client.nthreads()) == 2)

    result = vwlite_process("--cluster local:1 -d 'part-*.vw' --passes 2 --sync_every 100 -f one")
    assert result.stderr.startswith("cluster = 1 worker, 4 shards")
    assert same_files("one", "calm")


@pytest.mark.parametrize(
    ("options", "examples"),
    [
        ({"sync_every": 100, "passes": 2, "loss_function": "logistic"}, 1500),  # in a later round
        ({"testonly": True, "initial_regressor": "start", "predictions": "p"}, 0),
    ],
)
def test_the_death_of_every_worker_changes_nothing(client, options, examples):
    write_parts(sizes=[300] * 12)
    vwlite("-d part-0.vw -f start")
    options = options | {"data": "part-*.vw", "progress": "1", "cluster": client.scheduler.address}
    result = options.get("predictions") or options.setdefault("final_regressor", "m")
    processes = client.run(os.getpid)

    class Killer(Callbacks):
        def on_progress(self, row):
            while row.examples > examples and processes:
                os.kill(processes.popitem()[1], signal.SIGKILL)

    calm = run_cluster_job(options, Callbacks(), client)
    os.rename(result, "calm")
    assert run_cluster_job(options, Killer(), client).summary == calm.summary
    assert not processes
    assert same_files(result, "calm")
    wait_until(lambda: len(client.nthreads()) == 2)


@contextmanager
def stopped_by(number):
    """A long job on a local cluster, whose processes all get the signal, as with Ctrl-C."""
    write("a.vw", "1 | a\n" * 100_000)
    arguments = ["--cluster", "local:2", "-d", "a.vw", "--sync_every", "1", "-f", "m"]
    with psutil.Popen(
        COMMAND + arguments, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as driver:
        try:
            yield driver
        finally:
            os.killpg(driver.pid, number)
        said = driver.stderr.read()  # which ends only once every worker has
    assert driver.returncode == 128 + number
    assert said.endswith(f"interrupted by {number.name}\n")
    assert "Traceback" not in said
    assert not Path("m").exists()


def test_a_local_cluster_listens_on_loopback_alone_and_ends_with_a_signal():
    with stopped_by(signal.SIGINT) as driver:
        assert driver.stderr.readline().startswith("cluster = ")
        family = [driver, *driver.children(recursive=True)]
        sockets = [each for process in family for each in process.net_connections()]
    assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_local_cluster_ends_cleanly_with_a_signal_while_it_starts(number):
    with stopped_by(number) as driver:
        # The first child is multiprocessing's resource tracker, and the second a worker.
        wait_until(lambda: driver.poll() is not None or len(driver.children()) >= 2)
        assert driver.poll() is None


def test_an_unreachable_scheduler_is_an_error(monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.2)
    write("a.vw", "1 | a\n")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        said = vwlite(f"-d a.vw --cluster {address}", status=1).stderr
    assert said.startswith(f"error: cannot reach a Dask scheduler at {address}")


def test_a_cluster_without_workers_is_an_error(monkeypatch):
    monkeypatch.setattr(workers, "WORKERLESS_SECONDS", 0.2)
    with (
        start_cluster(n_workers=0) as empty,
        Client(empty, set_as_default=False) as connected,
        pytest.raises(VwliteError, match="no worker"),
    ):
        cluster.run(connected, data=write("a.vw", "1 | a\n"))


def test_workers_that_never_come_back_are_an_error(monkeypatch):
    monkeypatch.setattr(workers, "WORKERLESS_SECONDS", 0.2)
    with (
        start_cluster(n_workers=1, processes=False) as shrinking,
        Client(shrinking, set_as_default=False) as connected,
        closing(workers.Workers(connected)) as job,
    ):
        finished = job.submit(abs, -1, near=job.slots()[0])
        wait_until(finished.done)
        shrinking.sync(shrinking.workers[0].close)
        with pytest.raises(VwliteError, match="no worker"):
            job.result(finished)


def test_a_scheduler_that_goes_away_is_an_error(monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 2)
    impatient = dask.config.set({"distributed.comm.timeouts.connect": "2s"})
    with impatient, start_cluster(n_workers=1, processes=False) as doomed:

        class Closer(Callbacks):
            def on_pass_start(self, number):
                if number == 2:
                    doomed.sync(doomed.scheduler.close)

        options = {"cluster": doomed.scheduler_address, "passes": 2, "holdout_off": True}
        with pytest.raises(VwliteError, match="went away"):
            run_cluster_job(options | {"data": write("a.vw", "1 | a\n")}, Closer())


@pytest.mark.parametrize(
    "option",
    [
        *("--audit", "--invert_hash x", "--top_features 3", "--daemon", "--sweep l1=0,1", "--tune"),
        *("--checkpoint_every 5", "--resume", "--cache", "--cache_file x", "--examples 5"),
        *("--holdout_after 5", "--shuffle", "--confidence", "--active", "--allow_save_paths"),
        *("--merge x", "--coord_descent", "--passes 2 -t", "--predictions x --sync_every 5"),
    ],
)
def test_what_does_not_work_is_refused_by_name(option):
    write("a.vw", "1 | a\n")
    said = vwlite(f"--cluster local:1 -d a.vw -f m {option}", status=2).stderr
    assert f"error: {option.split()[0]} does not work with" in said
    assert os.listdir() == ["a.vw"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("--cluster local:1", "needs files"),
        ("--cluster local:1 -d -", "needs files"),
        ("--cluster local:1 -d /dev/null", "needs files"),
        ("--cluster local:0 -d a.vw", "from 1 to"),
        ("--cluster local -d a.vw", "takes local:N"),
        ("--cluster local:two -d a.vw", "takes local:N"),
        ("--cluster local:1 -d a.vw --shard_size 1", "raise --shard_size"),
    ],
)
def test_misuse(arguments, said):
    write("a.vw", "1 | a\n" * 20_000)
    assert said in vwlite(arguments, status=2).stderr


def test_without_dask_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    write("a.vw", "1 | a\n")
    assert '".[cluster]"' in vwlite("--cluster local:1 -d a.vw", status=2).stderr
