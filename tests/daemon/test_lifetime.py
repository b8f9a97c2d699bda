"""Starting, reloading and stopping."""

import os
import re
import signal
import socket
import threading
from contextlib import suppress
from itertools import groupby
from pathlib import Path

import pytest

from tests.daemon.daemons import Client, serving
from tests.support import random_lines, vwlite, vwlite_process, wait_until, write


def train(model, line, flags=""):
    vwlite(f"{flags} -d {write('train.vw', line)} -f {model}")
    return predict(model, "| a")


def predict(model, text):
    vwlite(f"-t -i {model} -d {write('test.vw', text)} -p test.p")
    return Path("test.p").read_text()


def test_in_the_background_it_is_ready_when_the_command_returns():
    # --port implies --daemon. The output is captured, so this returns only if the pipes are let go.
    started = vwlite_process("--port 0 --port_file port --pid_file pid -f m")
    pid, port = (int(Path(name).read_text()) for name in ("pid", "port"))
    try:
        assert f"127.0.0.1 port {port}" in started.stderr
        assert os.getsid(pid) == pid
        client = Client(port)
        assert client.ask("1 | a") == "0\n"
        learned = client.ask("| a")
        os.kill(pid, signal.SIGTERM)
        assert client.reply() == ""
        client.close()
        wait_until(lambda: not Path("pid").exists())
    finally:
        if Path("pid").exists():
            os.kill(pid, signal.SIGKILL)
    assert predict("m", "| a") == learned != "0\n"


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 0), (signal.SIGINT, 130)])
def test_a_signal_finishes_the_replies_and_saves(number, status):
    text = "".join(random_lines(1000))
    vwlite(f"-d {write('lines.vw', text)} -p command.p -f command.model")
    with serving("-f daemon.model") as daemon:
        client, idle = daemon.connect(), daemon.connect()
        idle.send("1 | cut sho")
        client.send(text)
        assert daemon.stop(number) == status
        assert client.replies.read() == Path("command.p").read_bytes()
        assert idle.reply() == ""
    assert Path("daemon.model").read_bytes() == Path("command.model").read_bytes()


def test_it_stops_although_one_client_never_reads_and_one_never_pauses():
    def send_forever():
        with suppress(OSError):
            while not finished.wait(0.002):
                busy.send("1 | a\n" * 10)

    finished = threading.Event()
    with serving("-f m") as daemon:
        daemon.connect().flood(f"'{'t' * 1000} | a\n".encode() * 64)
        busy = daemon.connect()
        busy.ask("1 | a")
        (sender := threading.Thread(target=send_forever)).start()
        daemon.process.terminate()
        replies = busy.replies.read()
        finished.set()
        sender.join()
        assert daemon.stop() == 0
    assert "1 client did not read every reply" in daemon.log
    assert f"weighted label sum = {1 + len(replies.splitlines())}.0" in daemon.log
    assert float(predict("m", "| a")) > 0.5


def test_sighup_swaps_the_model_between_replies_and_keeps_it_if_the_new_is_damaged():
    def ask_forever():
        while not finished.is_set():
            replies.append(client.ask("| a"))

    old, new = train("m", "1 | a"), train("new", "2 | a", "--oaa 3 -b 20")
    finished, replies = threading.Event(), []
    with serving("-t -i m -p daemon.p") as daemon:
        client = daemon.connect()
        (asker := threading.Thread(target=ask_forever)).start()
        try:
            wait_until(lambda: replies)
            write("m", Path("new").read_bytes()[:-1])
            daemon.signal_and_await(signal.SIGHUP, "keeping the present model")
            os.unlink("m")
            daemon.signal_and_await(signal.SIGHUP, "keeping the present model")
            assert set(replies) == {old}
            os.rename("new", "m")
            daemon.signal_and_await(signal.SIGHUP, "reloaded m")
            wait_until(lambda: replies[-1] == new)
        finally:
            finished.set()
            asker.join()
        assert daemon.stop() == 0
    assert [reply for reply, _ in groupby(replies)] == [old, new]
    assert Path("daemon.p").read_text() == "".join(replies)


def test_sighup_does_not_discard_what_a_daemon_has_learned():
    before = train("m", "1 | a")
    with serving("-i m") as daemon:
        client = daemon.connect()
        client.ask("5 | a")
        learned = client.ask("| a")
        daemon.signal_and_await(signal.SIGHUP, "only under -t")
        assert client.ask("| a") == learned != before


def test_a_daemon_that_learned_nothing_leaves_the_old_model():
    before = train("m", "1 | a")
    with serving("-f m") as daemon:
        daemon.connect().ask("1|a")
        assert "is not learned" in daemon.log
        assert daemon.stop() == 1
    assert "no labelled example" in daemon.log
    assert predict("m", "| a") == before


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_under_p_ends_it_with_an_error():
    with serving("-p /dev/full") as daemon:
        daemon.connect().send("1 | a\n")
        assert daemon.process.wait(60) == 1
    assert "error: cannot write /dev/full" in daemon.log


@pytest.mark.parametrize(
    "flags",
    [
        *("--data x.vw", "--passes 2", "--cache", "--examples 5", "--holdout_after 9", "--shuffle"),
        *("--csv", "--libsvm", "--label y", "--no_header", "--tune", "--sweep l=1,2"),
        *("--checkpoint_every 5 -f m", "--save_per_pass -f m", "--active --simulation"),
        *("--cluster local:2", "--merge a", "--coord_descent", "--host="),
    ],
)
def test_options_that_do_not_suit_it_are_refused_by_name(flags):
    refusal = vwlite(f"--daemon --foreground --port 0 --port_file port {flags}", status=2)
    assert flags.split()[0].rstrip("=") in re.findall(r"--\w+", refusal.stderr)
    assert not os.listdir()


def test_models_of_tables_and_of_coordinate_descent():
    start = "--daemon --foreground --port 0"
    expected = train("descent", "1 | a\n3 | b", "--coord_descent")
    assert "with -t" in vwlite(f"{start} -i descent", status=2).stderr
    with serving("-t -i descent") as daemon:
        assert daemon.exchange("| a") == expected
    vwlite(f"{write('t.csv', 'y,City' + chr(10) + '2,Oslo')} --label y -f table")
    vwlite("-t -i table t.csv -p table.p")
    with serving("-t -i table --vw_text") as daemon:
        assert daemon.exchange("|city city=Oslo") == Path("table.p").read_text()


def test_a_failure_to_start_is_the_commands_own_and_destroys_nothing():
    train("m", "1 | a")
    write("kept.p", "kept")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refusal = vwlite(f"--daemon --port {port} -p kept.p --pid_file pid", status=1)
    assert f"cannot listen on 127.0.0.1 port {port}: Address already in use\n" in refusal.stderr
    assert Path("kept.p").read_text() == "kept"
    assert "cannot read the model" in vwlite("--port 0 -i absent --pid_file pid", status=1).stderr
    assert "would overwrite m" in vwlite("--port 0 -i m --pid_file m", status=2).stderr
    assert not Path("pid").exists()


def test_no_daemon_reads_the_data():
    assert vwlite(f"--daemon --port 0 --no_daemon {write('a.vw', '1 | a')}").loss == 1


@pytest.mark.parametrize(
    ("flags", "rows"), [("-p", 2), ("-p", 50_000), ("-r", 200), ("--metrics_file", 2)]
)
def test_the_model_is_saved_although_another_output_fails(flags, rows):
    with serving(f"-f m {flags} /dev/full") as daemon:
        client = daemon.connect()
        with suppress(OSError):
            client.send("1 | a\n" * rows)
            client.reply()
        assert daemon.stop() == 1
        assert "cannot write /dev/full" in daemon.log
    vwlite(f"-t -i m -d {write('d', '| a')} -p p")
    assert float(Path("p").read_text()) > 0.5


@pytest.mark.parametrize("costly", ["save", "1 |b " + " ".join(map(str, range(1500)))])
def test_costly_lines_do_not_hold_up_another_client(costly):
    with serving("-f m -b 20 -q bb --quiet") as daemon:
        busy, other = daemon.connect(), daemon.connect()
        busy.ask("1 |b " + " ".join(map(str, range(0, 9000, 9))))
        busy.send("| first\n" + f"{costly}\n" * 30 + "-5 1000 | late\n")
        busy.reply()
        assert float(other.ask("| late")) >= 0  # the last of those lines is not learned yet


def test_stopping_does_not_put_the_served_model_back_in_place_of_a_newer_one():
    train("m", "1 | a")
    with serving("-t -i m -f m") as daemon:
        newer = train("m", "5 | a", "-i m")
        assert daemon.stop() == 0
    assert predict("m", "| a") == newer
    assert "m has a newer model" in daemon.log


@pytest.mark.parametrize(("flags", "warns"), [("", True), ("-t", False)])
def test_a_client_that_leaves_with_lines_unlearned_is_warned_of(flags, warns):
    with serving(flags) as daemon:
        assert daemon.exchange("1 | a\n" * 5000).count("\n") == 5000
        assert "a client left" not in daemon.log
        for _ in range(2):
            (client := daemon.connect()).flood(b"1 | a\n" * 1000)
            client.close()
        assert daemon.stop() == 0
    assert daemon.log.count("a client left") == warns
