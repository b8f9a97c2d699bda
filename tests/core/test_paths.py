"""Outputs that are descriptors, mounts or private files, and what a killed run leaves behind."""

import os
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from tests.models import same_files
from tests.support import COMMAND, random_lines, vwlite, wait_until, write
from vwlite import UsageError, Workspace
from vwlite.core.files import AtomicOutput

TEXT = "".join(random_lines(50))


@pytest.fixture(autouse=True)
def _data():
    vwlite(f"-d {write('d', TEXT)} -f expected")


def shell(line):
    script = f'vwlite() {{ {shlex.join(COMMAND)} "$@"; }}; {line}'
    return subprocess.run(["bash", "-c", script], capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("option", ["-p", "-f", "--readable_model", "--metrics_file"])
@pytest.mark.parametrize("path", ["/dev/stderr 2", "/dev/fd/3 3", "link 2"])
def test_a_descriptor_is_appended_to(option, path):
    os.symlink("/dev/stderr", "link")
    vwlite(f"-d d --quiet {option} alone")
    write("log", "first\n")
    assert shell(f"vwlite -d d --quiet {option} {path}>>log").returncode == 0
    assert Path("log").read_bytes() == b"first\n" + Path("alone").read_bytes()


@pytest.mark.parametrize(
    "flags", ["-p /dev/fd/9", "-p /dev/fd/3 3<expected", "-p - >&-", "-p - >>d"]
)
def test_a_descriptor_that_must_not_be_written_is_refused_first(flags):
    result = shell(f"vwlite -d d -f m {flags}")
    assert result.returncode
    assert result.stderr.startswith("error: ")
    assert Path("d").read_text() == TEXT


@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full", "2>&- >&- <&-"])
def test_a_run_needs_no_standard_error(redirection):
    result = shell(f"vwlite -d d -f m {redirection}")
    assert (result.returncode, result.stdout) == (0, "")
    assert same_files("m", "expected")


def test_files_beside_a_private_model_or_private_data_are_private():
    owner = (1234, 1234) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    for path in write("m", "old"), "d":
        os.chown(path, *owner)
        os.chmod(path, 0o600)
    vwlite("-d d -c -f m --passes 9 --save_per_pass --metrics_file /dev/full", status=1)
    names = ["m.checkpoint", "m.1", "d.cache"]
    statuses = [os.stat(name) for name in names]
    vwlite("-d d -f m")
    for status in *statuses, os.stat("m"):
        assert (status.st_uid, status.st_gid, status.st_mode & 0o777) == (*owner, 0o600)


@pytest.mark.parametrize("option", ["-f", "-p", "--cache_file", "--metrics_file", "-i", "-d"])
@pytest.mark.parametrize(("path", "cause"), [("s3://bucket/m", "URL"), ("~/m", "shell")])
def test_a_path_that_is_not_local_is_refused(option, path, cause):
    assert cause in vwlite(["-d", "d", option, path], status=2).stderr
    assert set(os.listdir()) == {"d", "expected"}


def test_python_refuses_a_url_too():
    with pytest.raises(UsageError, match="URL"):
        Workspace().save("gs://bucket/m")


def test_a_model_that_is_mounted_by_itself_is_rewritten():
    write("host", "old" * 10_000), write("inner", "")
    if not shutil.which("unshare") or shell("unshare -m mount --bind host inner").returncode:
        pytest.skip("this user may not make a private mount")
    command = f"mount --bind host inner && {shlex.join(COMMAND)} -d d -f inner"
    assert shell(f"unshare -m sh -c {shlex.quote(command)}").returncode == 0
    assert same_files("host", "expected")
    assert set(os.listdir()) == {"d", "expected", "host", "inner"}


def test_the_next_run_removes_what_killed_ones_left():
    for _ in range(3):
        command = [*COMMAND, "--cache_file", "c", "-p", "p", "--quiet"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0) as process:
            process.stdin.write(TEXT.encode())
            wait_until(lambda: os.path.exists("p") and os.path.getsize("p"))
            process.kill()
        os.remove("p")
        assert len(os.listdir()) == 3
    vwlite("-d d --cache_file c")
    assert set(os.listdir()) == {"d", "expected", "c"}


def test_a_temporary_file_that_is_in_use_is_left_alone():
    with AtomicOutput("m") as slower:
        slower.write(b"slower")
        vwlite("-d d -f m")
        assert same_files("m", "expected")
    assert Path("m").read_bytes() == b"slower"


def test_under_nohup_a_hangup_is_ignored():
    def ignore_hangups():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    command = [*COMMAND, "-f", "m", "-p", "p", "--quiet"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, bufsize=0, preexec_fn=ignore_hangups
    ) as process:
        process.stdin.write(TEXT.encode())
        wait_until(lambda: os.path.exists("p") and os.path.getsize("p"))
        process.send_signal(signal.SIGHUP)
    assert process.returncode == 0
    assert same_files("m", "expected")
