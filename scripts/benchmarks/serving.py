"""The daemon over loopback, and Workspace beside the wheel's, on clicks."""

import shlex
import socket
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter

import vowpalwabbit

import vwlite
from benchmarks.timing import ENVIRONMENT, VWLITE, print_header, print_row

FLAGS = "--ftrl -b 24 --loss_function logistic --quiet"
LINES = 500_000
SINGLE_LINES = 10_000
REQUIRED_RATE = 500_000


@contextmanager
def daemon(flags: str) -> Iterator[int]:
    """Gives its port."""
    command = shlex.split(f"{VWLITE} --daemon --foreground --port 0 --port_file stdout {flags}")
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=ENVIRONMENT) as process:
        try:
            yield int(process.stdout.readline())
        finally:
            process.terminate()


def pipelined_rate(port: int, text: bytes) -> float:
    with socket.create_connection(("127.0.0.1", port)) as client:

        def send() -> None:
            client.sendall(text)
            client.shutdown(socket.SHUT_WR)

        started = perf_counter()
        threading.Thread(target=send).start()
        replies = b"".join(iter(lambda: client.recv(1 << 20), b""))
        seconds = perf_counter() - started
    count = replies.count(b"\n")
    if count != text.count(b"\n") or b"error" in replies:
        raise SystemExit("the daemon did not answer every line")
    return count / seconds


def round_trip_microseconds(port: int, lines: list[bytes]) -> list[float]:
    times = []
    with socket.create_connection(("127.0.0.1", port)) as client, client.makefile("rb") as replies:
        for line in lines:
            started = perf_counter()
            client.sendall(line)
            replies.readline()
            times.append((perf_counter() - started) * 1e6)
    return times


def measure_daemon(model: Path, lines: list[bytes], repeats: int) -> None:
    text = b"".join(lines)
    print_header("daemon", "pipelined lines a second", "required", "round trip, median µs", "p99")
    for title, flags, required in (
        ("predicting", f"-t -i {shlex.quote(str(model))} --quiet", REQUIRED_RATE),
        ("learning", FLAGS, None),
    ):
        with daemon(flags) as port:
            rate = median(pipelined_rate(port, text) for _ in range(repeats))
            times = round_trip_microseconds(port, lines[:SINGLE_LINES])
        verdict = f"{required:,}{' MISSED' * (rate < required)}" if required else ""
        p99 = quantiles(times, n=100)[-1]
        print_row(title, f"{rate:,.0f}", verdict, f"{median(times):.0f}", f"{p99:.0f}")


def microseconds_a_line(call: Callable[..., object], arguments: list, lines: int) -> float:
    started = perf_counter()
    for argument in arguments:
        call(argument)
    return (perf_counter() - started) / lines * 1e6


def measure_workspace(lines: list[str], repeats: int) -> None:
    ours, theirs = vwlite.Workspace(FLAGS), vowpalwabbit.Workspace(FLAGS)
    few = lines[:SINGLE_LINES]
    print_header("Workspace, µs a line", "VW", "vwlite", "ratio", "required", "vwlite, as a list")
    for method in ("learn", "predict"):
        calls = [(theirs, few, len(few)), (ours, few, len(few)), (ours, [lines], len(lines))]
        rounds = [
            [microseconds_a_line(getattr(workspace, method), *work) for workspace, *work in calls]
            for _ in range(repeats)
        ]
        vw, single, listed = map(median, zip(*rounds, strict=True))
        verdict = "1" + " MISSED" * (single > vw)
        print_row(
            method, f"{vw:.1f}", f"{single:.1f}", f"{vw / single:.1f}", verdict, f"{listed:.2f}"
        )


def measure(inputs: Path, repeats: int) -> None:
    with (inputs / "clicks.vw").open("rb") as file:
        lines = list(islice(file, LINES))
    with tempfile.TemporaryDirectory() as folder:
        with vwlite.Workspace(FLAGS, f=(model := Path(folder) / "model")) as workspace:
            workspace.learn(lines)
        measure_daemon(model, lines, repeats)
    measure_workspace([line.decode() for line in lines], repeats)
