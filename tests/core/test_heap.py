import subprocess
import sys

from tests.support import write


def test_a_large_file_gives_the_model_of_its_pipe():
    """Only a named file has the heap faulted in beforehand."""
    path = write("d.vw", "".join(f"{n % 2} | {n % 7} {'word' * 250}\n" for n in range(35_000)))
    command = f"{sys.executable} -m vwlite --quiet"
    script = f"{command} -f a {path} && {command} -f b < {path} && cmp a b"
    assert subprocess.run(script, shell=True).returncode == 0
