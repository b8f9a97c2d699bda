import gzip
import os
import pty
import subprocess
import termios
from contextlib import suppress

import pytest

from tests.support import COMMAND, random_lines, split, vwlite_process, write

TEXT = "".join(random_lines(500)).encode()


def on_terminal(arguments, stdin=b""):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    shown = b""
    with subprocess.Popen(
        COMMAND + split(arguments), stdin=subprocess.PIPE, stdout=theirs, stderr=theirs
    ) as process:
        os.close(theirs)
        process.stdin.write(stdin)
        process.stdin.close()
        with suppress(OSError):  # how Linux says that the other end has closed
            while more := os.read(ours, 1 << 16):
                shown += more
    os.close(ours)
    return shown.decode()


def left_on_screen(shown):
    lines = []
    for written in shown.split("\r\n"):
        line = ""
        for part in written.split("\r"):
            line = part + line[len(part) :]
        lines.append(line.rstrip())
    return "\n".join(lines)


@pytest.mark.parametrize("arguments", ["d.vw", "d.vw.gz", "d.vw --passes 2", "d.vw --shuffle"])
def test_the_bar_tells_the_time_left_and_leaves_no_trace(arguments):
    write("d.vw", TEXT)
    write("d.vw.gz", gzip.compress(TEXT))
    shown = on_terminal(arguments)
    assert "| 500 examples, " in shown
    assert " left" in shown
    assert ("pass 2/2" in shown) == ("passes" in arguments)
    assert left_on_screen(shown) == vwlite_process(arguments).stderr


def test_a_search_has_a_bar_for_each_step():
    write("d.vw", TEXT)
    shown = on_terminal("d.vw --auto")
    assert "trying linear model" in shown
    assert left_on_screen(shown) == vwlite_process("d.vw --auto").stderr


def test_a_pipe_has_no_total():
    shown = on_terminal("", TEXT)
    assert "500 examples" in shown
    assert " left" not in shown


def test_an_error_takes_the_bar_away():
    write("d.vw", TEXT + b"bad | a\n")
    assert left_on_screen(on_terminal("d.vw")) == vwlite_process("d.vw", status=1).stderr


@pytest.mark.parametrize("flags", ["--quiet", "-p /dev/stdout"])
def test_no_bar_where_it_is_unwelcome(flags):
    write("d.vw", TEXT)
    assert "examples, " not in on_terminal(f"d.vw {flags}")
