"""What clients are answered, over real sockets."""

import random
import resource
import socket
import string
import struct
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.daemon.daemons import serving
from tests.support import assert_same_predictions, random_lines, vw, vwlite, wait_until, write
from vwlite.callbacks import Callbacks
from vwlite.daemon.connection import MAX_REQUEST_BYTES
from vwlite.daemon.server import SPARE_DESCRIPTORS
from vwlite.daemon.service import Service, load_model
from vwlite.training.trainer import Trainer


def commands_predictions(flags, text):
    vwlite(f"{flags} -d {write('lines.vw', text)} -p command.p")
    return Path("command.p").read_text()


@pytest.mark.parametrize(
    ("flags", "labels"),
    [
        ("--ftrl -q ab --loss_function logistic --link logistic", "binary"),
        ("--oaa 3 --probabilities --loss_function logistic", 3),
        ("--adagrad --batch_size 7 --l1 0.001", "real"),
        ("--confidence --classweight=-1:3 --decay_learning_rate 0.5", "binary"),
    ],
)
def test_replies_and_model_are_the_commands(flags, labels):
    lines = random_lines(3000, labels)
    expected = commands_predictions(f"{flags} -f command.model", "".join(lines))
    with serving(f"{flags} -f daemon.model -p daemon.p") as daemon:
        client = daemon.connect()
        replies = "".join(client.ask(line.rstrip("\n")) for line in lines[:20])
        replies += daemon.exchange("".join(lines[20:1000]))
        replies += daemon.exchange("".join(lines[1000:]))
        assert daemon.stop() == 0
    assert replies == expected == Path("daemon.p").read_text()
    assert Path("daemon.model").read_bytes() == Path("command.model").read_bytes()
    assert "number of examples = 3000" in daemon.log


def test_replies_are_vws_however_the_bytes_are_cut():
    text, rng = "".join(random_lines(200)).encode(), random.Random(0)
    vw(f"-q ab -d {write('lines.vw', text)} -p theirs.p")
    with serving("-q ab") as daemon:
        client, other = daemon.connect(), daemon.connect()
        client.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        while size := min(rng.randint(1, 90), len(text)):
            client.send(text[:size])
            text = text[size:]
            other.ask("| a")  # so that the daemon reads each piece by itself
        write("ours.p", client.exchange(""))
    assert_same_predictions("ours.p", "theirs.p")


def test_only_examples_are_answered():
    with serving("-f m") as daemon:
        replies = daemon.exchange("1 'one | a\r\n\n  \nsave\nsave_elsewhere\n'last | a")
        assert [line.split()[1] for line in replies.splitlines()] == ["one", "last"]
        assert "only with --allow_save_paths" in daemon.log
    assert not Path("elsewhere").exists()
    assert commands_predictions("-t -i m", "'last | a") == replies.splitlines(True)[1]


BAD_LINES = {
    b"yes | a": "column 1: the label 'yes' is not a number",
    b"1 | a:3,5": "column 5: the value in 'a:3,5'",
    b"1,2,3": "has no '|'",
    b"\x00\xff\x1b": "NUL byte",
    b"1 | a\rb": "carriage return",
    b"-3 | a": "outside the loss's range",
    b"3e38 3e38 | a:3e38": "overflows float32",
    b"1 | " + b"a" * MAX_REQUEST_BYTES: "longer than the limit of 4 MiB",
    b"1 | " + b"a " * MAX_REQUEST_BYTES: "longer than the limit of 4 MiB",
    "".join(f"|{letter} x " for letter in string.printable[:94] if letter not in "|:").encode(): (
        "more than 100,000 interactions"
    ),
}


def test_a_bad_line_gets_an_error_and_harms_nothing():
    flags = "--loss_function poisson --cubic :::"
    good = random_lines(len(BAD_LINES) + 1, "counts")
    expected = commands_predictions(f"{flags} -f command.model", "".join(good))
    text = b"".join(line.encode() + bad + b"\n" for line, bad in zip(good, BAD_LINES, strict=False))
    with serving(f"{flags} -f daemon.model") as daemon:
        replies = daemon.exchange(text + good[-1].encode()).splitlines(True)
        assert daemon.stop() == 0
    assert "".join(replies[::2]) == expected
    for reply, words in zip(replies[1::2], BAD_LINES.values(), strict=True):
        assert reply.startswith("error: ")
        assert words in reply
    assert Path("daemon.model").read_bytes() == Path("command.model").read_bytes()


def test_many_clients_each_get_their_own_replies_and_t_learns_nothing():
    vwlite(f"--ftrl -d {write('train.vw', ''.join(random_lines(300)))} -f m")
    texts = ["".join(random_lines(1500, seed=seed)) for seed in range(4)]
    expected = [commands_predictions("-t -i m", text) for text in texts]
    with serving("-t -i m --num_children 1") as daemon, ThreadPoolExecutor(32) as pool:
        assert list(pool.map(daemon.exchange, texts * 8)) == expected * 8


def test_clients_that_stall_vanish_or_never_read_hold_up_nobody():
    line = f"'{'t' * 1000} | a\n".encode()
    with serving() as daemon:
        stalled, vanishing, deaf = (daemon.connect() for _ in range(3))
        stalled.send("'slow | a")
        vanishing.send("| a\n" * 10_000 + "1 | cut sho")
        vanishing.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        vanishing.close()
        sent = deaf.flood(line * 64)
        assert daemon.connect().ask("| cut") == "0\n"
        assert stalled.ask(" b") == "0 slow\n"
        replies = deaf.exchange(line[sent % len(line) :])
        assert replies == f"0 {'t' * 1000}\n" * (sent // len(line) + 1)


def test_short_lines_with_long_replies_wait_for_their_reader():
    with serving("--oaa 2000 --scores") as daemon:
        daemon.connect().flood(b"|\n" * 50_000)  # each send asks for 700 MB
        assert daemon.connect().ask("| a").count(":") == 2000
        answered = max(int(row.split()[2]) for row in daemon.log.splitlines() if "unknown" in row)
        assert answered < 5000


def test_a_connection_beyond_the_limit_is_told_so():
    def allow_three():
        resource.setrlimit(resource.RLIMIT_NOFILE, (SPARE_DESCRIPTORS + 3,) * 2)

    with serving(preexec_fn=allow_three) as daemon:
        assert [daemon.connect().ask("| a") for _ in range(3)] == ["0\n"] * 3
        assert daemon.connect().reply() == "error: too many connections\n"
        daemon.clients[0].exchange("")
        wait_until(lambda: daemon.connect().ask("| a") == "0\n")


def test_the_replies_to_a_dropped_client_go_to_no_other(monkeypatch):
    service = Service(load_model({"daemon": True}, Callbacks()), {}, Callbacks())
    learn = Trainer.learn

    def learn_and_fail(*arguments):
        learn(*arguments)
        raise MemoryError

    monkeypatch.setattr(Trainer, "learn", learn_and_fail)
    with pytest.raises(MemoryError):
        list(service.answer(bytearray(b"'first| a\n")))
    monkeypatch.setattr(Trainer, "learn", learn)
    assert b"".join(text for text, _ in service.answer(bytearray(b"'next| a\n"))) == b"0 next\n"
