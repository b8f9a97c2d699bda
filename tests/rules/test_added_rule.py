"""The rule that docs/architecture.md adds works in every kind of run.

A copy of the package is edited and compiled as that page says. The rule is VW's --adaptive update.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support import (
    ROOT,
    assert_same_predictions,
    random_lines,
    vw,
    vwlite_process,
    write,
)


def insert(path, before, text):
    source = path.read_text()
    assert source.count(before) == 1
    write(path, source.replace(before, f"    {text}{before}"))


def add_rule():
    page = (ROOT / "docs/architecture.md").read_text()
    kernel, entry, flag = re.findall(r"```\w*\n(.*?)```", page, re.DOTALL)
    package = Path(shutil.copytree(ROOT / "vwlite", "vwlite"))  # `python -m` looks here first
    write(package / "rules/per_slot.pyx", kernel)
    insert(package / "registry/rules.py", '    RuleSpec(\n        "ftrl"', entry)
    insert(package / "options/config.py", "    ftrl: bool", flag)
    cythonize = [sys.executable, "-m", "Cython.Build.Cythonize", "-3i", "-Xcdivision=True"]
    cythonize.append("-Xinfer_types=True")
    subprocess.run(
        [*cythonize, "vwlite/rules/per_slot.pyx"],
        env=os.environ | {"CFLAGS": f"-O0 -w -I{package.resolve()}/core"},
        check=True,
    )


def predictions(model):
    vwlite_process(f"-t -i {model} -d a -p {model}.p")
    return f"{model}.p"


def test_it_learns_resumes_and_is_swept_merged_and_run_on_a_cluster():
    add_rule()
    lines = random_lines(100, extras=False)
    write("a", "".join(lines))
    write("b", "".join(random_lines(100, seed=1, extras=False)))
    rule = "--per_slot --loss_function logistic"

    vwlite_process(f"{rule} -l 0.2 -d a -f a.model -p ours.p")
    vw("--adaptive --loss_function logistic -l 0.2 -d a -p theirs.p")
    assert_same_predictions("ours.p", "theirs.p")

    write("broken", "".join([*lines[:60], "oops\n", *lines[60:]]))
    vwlite_process(f"{rule} -l 0.2 -d broken -f resumed.model", status=1)
    again = vwlite_process(f"{rule} -l 0.2 -d broken -f resumed.model --resume --skip_bad_lines")
    assert "after 60 examples" in again.stderr
    assert_same_predictions(predictions("resumed.model"), predictions("a.model"))

    vwlite_process(f"{rule} --sweep learning_rate=1e-4,0.2 -d a -f swept.model")
    assert_same_predictions(predictions("swept.model"), "a.model.p")

    vwlite_process(f"{rule} -l 0.2 -d b -f b.model")
    vwlite_process("--merge a.model --merge b.model -f merged.model")
    vwlite_process(f"{rule} -l 0.2 a b --cluster local:1 -f cluster.model")
    assert_same_predictions(predictions("merged.model"), predictions("cluster.model"))
    assert Path("merged.model.p").read_text() != Path("a.model.p").read_text()
