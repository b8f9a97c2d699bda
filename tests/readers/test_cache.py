import os
from pathlib import Path

import pytest

from tests.models import same_files
from tests.support import random_lines, vw, vwlite, vwlite_process, write
from vwlite.readers.text import line_blocks

TEXT = "".join(random_lines(500))


@pytest.fixture(autouse=True)
def _data():
    write("d", TEXT)


def train(arguments, model="m"):
    flags = "--ftrl --ftrl_alpha 0.05 --quiet"  # a rate that draws no advice on stderr
    return vwlite(f"{flags} -f {model} -p {model}.p {arguments}").stderr


def assert_as_without_cache(arguments=""):
    train(f"-d d {arguments}", "plain")
    assert same_files("m", "plain")
    assert same_files("m.p", "plain.p")


def test_a_cache_survives_other_bits_and_crosses():
    train("-d d -c")
    built = os.stat("d.cache")
    assert train("-d d -c -b 22 -q ab --ngram 2") == ""
    assert os.stat("d.cache").st_ino == built.st_ino
    assert_as_without_cache("-b 22 -q ab --ngram 2")


def test_a_cache_of_clicks_is_smaller_than_their_text():
    write(
        "d",
        "".join(
            f"1 |i I0:{n % 9}.25 I1:7.5 |c {n:08x} {n * 7:08x} {n * 9:08x}\n" for n in range(999)
        ),
    )
    train("-d d -c")
    assert os.path.getsize("d.cache") < os.path.getsize("d")


def test_a_sound_cache_is_read_with_no_data():
    train("-d d --cache_file c")
    vwlite_process("--ftrl --ftrl_alpha 0.05 --cache_file c -f m -p m.p")
    assert_as_without_cache()


def test_data_on_standard_input_is_not_passed_over_for_a_cache():
    train(f"-d {write('other', '1 | x')} --cache_file c")
    assert (
        "stale"
        in vwlite_process("--ftrl --ftrl_alpha 0.05 --cache_file c -f m -p m.p", stdin=TEXT).stderr
    )
    assert_as_without_cache()


def test_an_edit_is_noticed_even_if_it_keeps_size_and_date():
    train("-d d -c")
    before = os.stat("d")
    write("d", TEXT.replace("f1 ", "g1 "))
    os.utime("d", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "stale" in train("-d d -c")
    assert_as_without_cache()


@pytest.mark.parametrize(
    "option", ["--hash all", "--hash_seed 1", "--affix +1a", "--redefine b:=a"]
)
def test_a_setting_that_shaped_it_is_noticed(option):
    train("-d d -c")
    assert "other options" in train(f"-d d -c {option}")
    assert_as_without_cache(option)


def test_a_limited_run_leaves_no_partial_cache():
    train("-d d -c -k --examples 1")
    train("-d d -c")
    assert_as_without_cache()


def test_a_foreign_file_is_overwritten_only_with_k():
    vw("-d d -c")
    theirs = Path("d.cache").read_bytes()
    assert "not a vwlite cache" in train("-d d -c --passes 2")
    assert Path("d.cache").read_bytes() == theirs
    assert "no data" in vwlite_process("--cache_file d.cache", status=1).stderr
    assert train("-d d -c -k") == train("-d d -c") == ""


def test_every_truncation_and_bit_flip_is_detected():
    write("d", "".join(random_lines(3)))
    train("-d d --cache_file c")
    sound = Path("c").read_bytes()
    flipped = (
        sound[:at] + bytes([sound[at] ^ 1 << at % 8]) + sound[at + 1 :] for at in range(len(sound))
    )
    for damaged in (*(sound[:size] for size in range(len(sound))), *flipped, sound + b"\0"):
        Path("c").unlink()  # ext4 flushes a file that is written over
        assert "cache" in vwlite(f"--cache_file {write('c', damaged)} --no_stdin", status=1).stderr


def test_damage_met_halfway_is_repaired_without_changing_the_result(monkeypatch):
    monkeypatch.setattr(line_blocks, "BLOCK_BYTES", 4096)
    train("-d d -c")
    sound = Path("d.cache").read_bytes()
    write("d.cache", sound[:-2000] + b"?" + sound[-1999:])
    assert "damaged" in train("-d d -c --passes 2")
    assert Path("d.cache").read_bytes() == sound
    assert_as_without_cache("--passes 2")


def test_passes_need_no_cache_even_on_standard_input():
    vwlite_process("--ftrl --ftrl_alpha 0.05 --passes 3 -f m -p m.p", stdin=TEXT)
    assert sorted(os.listdir()) == ["d", "m", "m.p"]
    assert_as_without_cache("--passes 3")


def test_bad_lines_keep_their_place_in_a_cache():
    write("d", TEXT + "\n1 | a:1x\n")
    train("-d d -c --skip_bad_lines")
    assert "d:502:5: " in vwlite("-d d -c", status=1).stderr


@pytest.mark.parametrize("is_pipe", [False, True])
def test_a_run_waits_for_the_disk_only_if_its_cache_cannot_be_rebuilt(is_pipe, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor).st_ino))
    reading, writing = os.pipe()
    os.write(writing, b"1 | a\n")
    os.close(writing)
    vwlite(f"-d {f'/dev/fd/{reading}' if is_pipe else 'd'} --cache_file c")
    os.close(reading)
    assert (os.stat("c").st_ino in synced) == is_pipe
