import subprocess

import pytest

from tests.support import vwlite, vwlite_process, write


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("--ftrl_", "--ftrl_alpha --ftrl_beta"),
        ("--no_bin", "--no_binary"),
        ("--loss_function l", "logistic"),
        ("--cb_type ''", "mtr ips dr dm"),
        ("-d tr", ""),  # which leaves it to the shell's own completion of files
    ],
)
def test_bash_completes_flags_and_listed_values(words, offered):
    write("script", vwlite_process("--completion bash").stdout)
    ask = f". ./script; COMP_WORDS=(vwlite {words}); COMP_CWORD={len(words.split())}; _vwlite"
    printed = subprocess.check_output(["bash", "-c", f"{ask}; echo ${{COMPREPLY[*]}}"], text=True)
    assert printed.strip() == offered


def test_another_shell_is_refused():
    assert "bash, zsh, fish" in vwlite("--completion csh", 2).stderr
