"""Paths that cannot be written, disks that fill, pipes that close, and input past the limits."""

import gzip
import os
import resource
import subprocess
import threading
from pathlib import Path

import pytest

from tests.models import same_files
from tests.support import COMMAND, capped, random_lines, vwlite, vwlite_process, write

RESULTS = ["--readable_model", "--invert_hash", "--export_vw", "--metrics_file", "--report"]
OUTPUTS = ["-f", "-p", "-r", "--cache_file", *RESULTS]


@pytest.fixture(autouse=True)
def _data():
    write("d", "".join(random_lines(2000)))


@pytest.mark.parametrize("option", OUTPUTS)
@pytest.mark.parametrize("path", [".", "d/under_a_file", "/proc/nowhere/m", ""])
def test_an_unwritable_output_is_refused_before_reading(option, path):
    result = vwlite(["-d", "d", option, path], status=1)
    assert result.stderr.startswith("error: cannot write")


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_a_read_only_place_is_refused():
    os.mkdir("locked", 0o555)
    assert "Permission denied" in vwlite("-d d -f locked/m", status=1).stderr


@pytest.mark.parametrize("option", OUTPUTS)
@pytest.mark.parametrize("alias", ["d", "./d", "soft", "hard"])
def test_no_output_overwrites_the_data(option, alias):
    before = Path("d").read_bytes()
    os.symlink("d", "soft")
    os.link("d", "hard")
    assert "would overwrite" in vwlite(f"-d d {option} {alias} -k", status=2).stderr
    assert Path("d").read_bytes() == before


def test_no_output_overwrites_another_or_the_loaded_model_or_redirected_input():
    vwlite("-d d -f m")
    for clash in (
        "-f x -p x",
        "-p x -r ./x",
        "-t -i m -p m",
        "-f m -p m.checkpoint",
        "--validation m -f m",
    ):
        assert "would overwrite" in vwlite(f"-d d {clash}", status=2).stderr
    with open("d") as data:
        assert (
            subprocess.run([*COMMAND, "-p", "d"], stdin=data, capture_output=True).returncode == 2
        )


def test_links_folders_modes_and_fifos():
    write("real", "old")
    os.chmod("real", 0o640)
    os.symlink("real", "link")
    vwlite("-d d -f link -p new/folder/p")
    assert os.path.islink("link")
    assert os.stat("real").st_mode & 0o777 == 0o640
    os.mkfifo("fifo")
    reader = threading.Thread(target=lambda: write("piped", Path("fifo").read_bytes()))
    reader.start()
    vwlite("-d d -f fifo")
    reader.join()
    assert same_files("piped", "real")
    threading.Thread(target=write, args=("fifo", Path("real").read_bytes())).start()
    assert vwlite("-t -i fifo -d d").loss == vwlite("-t -i real -d d").loss


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
@pytest.mark.parametrize("option", ["-f", "-p", "-r", "--predictions_table", *RESULTS])
def test_a_full_device(option):
    assert (
        "cannot write /dev/full: No space left"
        in vwlite(f"-d d {option} /dev/full", status=1).stderr
    )


@pytest.mark.parametrize(
    "flags", ["", "-p p", "-r r", "--cache_file c", "--passes 2", "--checkpoint_every 500"]
)
def test_a_write_that_fails_halfway_keeps_the_old_model_and_leaves_no_litter(flags):
    write("m", "old")
    result = vwlite_process(
        f"-d d -q :: -f m {flags}", status=1, **capped(resource.RLIMIT_FSIZE, 5000)
    )
    assert "cannot write" in result.stderr
    assert Path("m").read_text() == "old"
    assert set(os.listdir()) - {"p", "r"} == {"d", "m"}


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
@pytest.mark.parametrize("option", RESULTS)
def test_the_old_model_stays_if_any_other_result_cannot_be_written(option):
    write("m", "old")
    vwlite(f"-d d -f m {option} /dev/full", status=1)
    assert Path("m").read_text() == "old"
    assert set(os.listdir()) == {"d", "m", "m.checkpoint"}
    assert "resuming" in vwlite("-d d -f m --resume").stderr
    vwlite("-d d -f unbroken")
    assert same_files("m", "unbroken")


def test_a_closed_pipe_ends_quietly():
    command = [
        *COMMAND,
        "-d",
        "d",
        "--passes",
        "9999",
        "--holdout_off",
        "-p",
        "/dev/stdout",
        "--quiet",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.wait(60), process.stderr.read()) == (141, b"")


def test_standard_output_is_appended_to():
    write("log", "first\n")
    with open("log", "a") as log:
        subprocess.run(
            [*COMMAND, "-d", "d", "-p", "/dev/stdout", "--quiet"], stdout=log, check=True
        )
    assert Path("log").read_text().startswith("first\n0")


def test_runs_can_share_a_cache():
    write("d", "".join(random_lines(2000)) * 10)
    vwlite("-d d --passes 3 -f alone")
    runs = [
        subprocess.Popen(
            [*COMMAND, "-d", "d", "-c", "--passes", "3", "--quiet", "-f", f"m{at}", *extra]
        )
        for at, extra in enumerate([[], [], ["-k", "--hash_seed", "1"], ["-k"]])
    ]
    assert [run.wait(60) for run in runs] == [0] * 4
    assert all(same_files(f"m{at}", "alone") for at in (0, 1, 3))


GIB = capped(resource.RLIMIT_AS, 1 << 30)


@pytest.mark.parametrize("flags", ["-b 28", "--coin -b 32 --oaa 1000", "-b 24 --tune"])
def test_a_table_beyond_memory_is_refused_with_its_size(flags):
    result = vwlite_process(f"-d d {flags}", status=1, **GIB)
    assert " bytes (" in result.stderr
    assert "--sparse_weights" in result.stderr


def run_for_peak(command):
    """Return MiB and stderr. A small parent runs it, as a child's peak starts from its parent's."""
    script = "import os, sys; child = os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:])\n"
    script += "_, status, usage = os.wait4(child, 0); print(usage.ru_maxrss); sys.exit(status > 0)"
    done = subprocess.run([COMMAND[0], "-c", script, *command], capture_output=True, check=True)
    return int(done.stdout) / 1024, done.stderr


def peak_mib(arguments):
    peak, stderr = run_for_peak([*COMMAND, *arguments.split()])
    assert b"finished run" in stderr
    return peak


def test_a_small_job_commits_little_whatever_the_bits():
    assert peak_mib("--ftrl -b 28 -d d -f m") < 60
    assert peak_mib("-t -i m -d d") < 60


def test_a_million_sparse_weights_fit_300_mb():
    write(
        "d",
        "".join(f"1 | {' '.join(f'f{row}_{at}' for at in range(100))}\n" for row in range(10_000)),
    )
    assert peak_mib("--coin -b 32 --sparse_weights -d d -f m") < 280


def test_a_wide_table_of_short_lines_is_not_held_in_memory():
    write("d", "".join(f"{row % 500 + 1} | a\n" for row in range(20_000)))
    assert peak_mib("-d d --oaa 500 -b 12 --top_classes 500 --predictions_table /dev/null") < 150


def test_a_table_in_python_takes_no_memory_for_the_classes_that_it_leaves_out():
    script = "import vwlite; model = vwlite.Workspace('--oaa 60000 --quiet')\n"
    script += "assert len(model.predict_table(['| a'] * 8000)) == 8000"
    peak, _ = run_for_peak([COMMAND[0], "-c", script])
    assert peak < 130


def test_a_line_of_100_mb_works():
    write("d", b"1 | " + b"a_feature_name_of_some_length:0.0001 " * 2_800_000 + b"\n-1 | b")
    assert vwlite("--ftrl -d d").figure("total feature number") == 2_800_003


def test_a_line_that_never_ends_is_refused():
    write("d.gz", gzip.compress(b"1 | a\n") + gzip.compress(b"a " * (8 << 20), 1) * 1000)
    assert (
        "d.gz:2:1: the line is longer than the limit"
        in vwlite_process("-d d.gz", status=1, **GIB).stderr
    )
    with open("d", "r+b") as file:
        file.truncate(1 << 40)
    assert "d:2001:1: the line is longer" in vwlite_process("-d d", status=1, **GIB).stderr


@pytest.mark.parametrize(
    "flags", ["--cubic aaa", "-q aa --interactions aaaaaaaaaaaaaaaa", "--ngram 16 --skips 16"]
)
def test_too_many_features_are_refused_before_they_are_made(flags):
    write("d", "1 |a x\n1 |a " + " ".join(f"f{at}" for at in range(2000)))
    assert (
        "d:2:1: more than 67,108,864 features"
        in vwlite_process(f"-d d {flags}", status=1, **GIB).stderr
    )


def test_too_many_wildcard_interactions_are_refused():
    write("d", "1 " + " ".join(f"|{chr(letter)} x" for letter in range(65, 123)))
    assert (
        "more than 100,000 interactions" in vwlite("-d d --interactions ::::::::", status=1).stderr
    )
