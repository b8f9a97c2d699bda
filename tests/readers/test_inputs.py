"""Files, compressed files and pipes."""

import bz2
import gzip
import lzma
import os
import subprocess
import threading

import pytest
from xopen import xopen

from tests.models import same_files
from tests.support import COMMAND, random_lines, vwlite, vwlite_process, write
from vwlite.readers.tables import csv_table
from vwlite.readers.text import line_blocks

LINES = random_lines(2000)
TEXT = "".join(LINES).encode()


def zstd(content):
    with xopen("scratch.zst", "wb", threads=0) as out:
        out.write(content)
    with open("scratch.zst", "rb") as packed:
        return packed.read()


PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": zstd}


@pytest.fixture(autouse=True)
def _plain_run():
    vwlite(f"--ftrl -q ab -d {write('plain', TEXT)} -f plain.m -p plain.p")


def assert_like_plain(arguments, run=vwlite, **options):
    run(f"--ftrl -q ab -f m -p p {arguments}", **options)
    assert same_files("m", "plain.m")
    assert same_files("p", "plain.p")


@pytest.mark.parametrize("suffix", PACKERS)
def test_compressed_files(suffix):
    pack = PACKERS[suffix]
    assert_like_plain(write(f"d.{suffix}", pack(TEXT[:999]) + pack(TEXT[999:])))
    assert_like_plain(write(f"D.{suffix.upper()}", pack(TEXT)))
    assert_like_plain("--compressed", vwlite_process, stdin=pack(TEXT))


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_truncated_file_is_an_error(suffix):
    packed = PACKERS[suffix](TEXT)
    for size in (0, 3, len(packed) // 2, len(packed) - 1):
        result = vwlite(f"-t -i plain.m -d {write(f'd.{suffix}', packed[:size])}", status=1)
        assert "truncated or damaged" in result.stderr


@pytest.mark.parametrize("suffix", PACKERS)
@pytest.mark.parametrize("kind", ["vw", "csv --label y"])
def test_no_later_stream_is_dropped(suffix, kind):
    pack, name = PACKERS[suffix], f"d.{kind.split()[0]}.{suffix}"
    header, row = (b"", b"1 | a%d\n") if kind == "vw" else (b"y,a\n", b"1,%d\n")
    rows = b"".join(row % number for number in range(50))
    first, later = pack(header + rows), pack(rows)
    flipped = [later[:at] + bytes([later[at] ^ 0x55]) + later[at + 1 :] for at in range(14)]
    for middle in *flipped, bytes(4) + later, b"junk" + later, later[3:]:
        write(name, first + middle + later)
        result = vwlite([name, *kind.split()[1:]], status=None)
        assert result.status == 1 or result.figure("number of examples") == 150


def test_xz_streams_may_be_padded():
    parts = lzma.compress(TEXT[:999]), lzma.compress(b""), lzma.compress(TEXT[999:])
    assert_like_plain(write("d.xz", b"".join(part + bytes(40_000) for part in parts)))


def test_a_damaged_gzip_file_is_an_error():
    packed = bytearray(gzip.compress(TEXT))
    packed[-6] ^= 1
    assert "truncated or damaged" in vwlite(f"-d {write('d.gz', packed)} -f m", status=1).stderr
    assert not os.path.exists("m")


def test_compressed_data_under_a_plain_name_says_so():
    assert "--compressed" in vwlite(f"-d {write('d', gzip.compress(TEXT))}", status=1).stderr


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_utf16_says_so(encoding):
    assert "UTF-16" in vwlite(f"-d {write('d', TEXT.decode().encode(encoding))}", status=1).stderr


def test_text_as_windows_saves_it():
    text = b"\xef\xbb\xbf" + TEXT.replace(b"\n", b"\r\n \r\n\r\n").rstrip()
    assert_like_plain(write("d", text))


def test_several_files_are_read_in_turn():
    first, second = "".join(LINES[:700]).rstrip(), "".join(LINES[700:]).encode()
    assert_like_plain(
        f"{write('a', first)} {write('empty', '')} {write('b.gz', gzip.compress(second))}"
    )
    assert "b:2:1: " in vwlite(["a", write("b", "1 | a\nx | a\n")], status=1).stderr


def test_a_missing_file_is_found_before_any_work():
    result = vwlite("plain absent -p p", status=1)
    assert "cannot read absent: No such file" in result.stderr
    assert not os.path.exists("p")
    assert "Is a directory" in vwlite("-d .", status=1).stderr


def test_standard_input_and_a_fifo():
    assert_like_plain("", vwlite_process, stdin=TEXT)
    os.mkfifo("fifo")
    threading.Thread(target=write, args=("fifo", TEXT), daemon=True).start()
    assert_like_plain("-d fifo")


@pytest.mark.parametrize("threads", [1, 2, 7])
def test_results_do_not_depend_on_threads_or_blocks(threads, monkeypatch):
    monkeypatch.setattr(line_blocks, "PROBE_BYTES", 16)
    monkeypatch.setattr(line_blocks, "BLOCK_BYTES", 16 * threads**2)
    assert_like_plain(f"-d plain --threads {threads}")
    write("bad", TEXT + b"1 | a:1x\n")
    assert "bad:2001:5: " in vwlite(f"-d bad --threads {threads}", status=1).stderr


@pytest.mark.parametrize("threads", ["1", "2"])
def test_a_live_pipe_is_answered_line_by_line(threads):
    command = [
        *COMMAND,
        "-t",
        "-i",
        "plain.m",
        "-p",
        "/dev/stdout",
        "--quiet",
        "--threads",
        threads,
    ]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as process:
        watchdog = threading.Timer(60, process.kill)
        watchdog.start()
        for number in range(3):
            process.stdin.write(b"'%d |a f1\n" % number)
            assert process.stdout.readline().endswith(b" %d\n" % number)
        watchdog.cancel()
    assert process.returncode == 0


@pytest.mark.parametrize("name", ["d.vw", "d.vw.gz", "d.csv"])
@pytest.mark.parametrize("block", [64, 700])
def test_the_longest_line_does_not_depend_on_blocks(name, block, monkeypatch):
    for module in line_blocks, csv_table:
        monkeypatch.setattr(module, "MAX_LINE_BYTES", 1000)
        monkeypatch.setattr(module, "BLOCK_BYTES", block)
    first, start = (b"_label,a\n", b"1,") if "csv" in name else (b"1 | a\n", b"1 | ")
    for size, status in (1000, 0), (1001, 1):
        text = first + start.ljust(size, b"x") + b"\n" + start + b"y\n"
        result = vwlite(write(name, gzip.compress(text) if "gz" in name else text), status)
        assert ("longer than the limit" in result.stderr) == bool(status)
