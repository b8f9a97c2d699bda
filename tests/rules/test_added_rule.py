"""A rule that has only what docs/architecture.md asks for works in every kind of run.

The package is copied and its sources are edited as a developer would. The new rule is PiSTOL under
another name, so that nothing has to be compiled and the right results are known.
"""

import shutil
from pathlib import Path

from safetensors.numpy import load_file

from tests.support import ROOT, random_lines, vwlite, vwlite_process, write

EDITS = [  # a file, a text in it, and what to put after that
    (
        "registry/rules.py",
        "_SPECS = [",
        'RuleSpec("novel", "vwlite.rules.novel:Novel", _FTRL_OPTIONS, ("ftrl_beta", (0.15, 0.5, 1.5))),',
    ),
    ("options/config.py", "class Config:\n", '    novel: bool = LEARNER(False, "A new rule.")\n'),
]


def add_rule():
    package = Path(shutil.copytree(ROOT / "vwlite", "vwlite"))  # `python -m` looks here first
    write(package / "rules/novel.py", "from vwlite.rules.pistol import Pistol as Novel\n")
    for name, place, addition in EDITS:
        text = (package / name).read_text()
        assert text.count(place) == 1
        write(package / name, text.replace(place, place + addition))


def same_cells(first, second):
    return (load_file(first)["cells"] == load_file(second)["cells"]).all()


def test_it_is_swept_tuned_merged_and_run_on_a_cluster():
    add_rule()
    for name in "ab":
        write(name, "".join(random_lines(50, seed=name)))
        vwlite(f"--pistol --loss_function hinge -d {name} -f {name}.pistol")
    vwlite("--merge a.pistol --merge b.pistol -f both.pistol")

    vwlite_process("--sweep learner=novel --loss_function hinge -d a -f a.novel")
    vwlite_process("--novel --tune --loss_function hinge -d b -f b.novel")
    vwlite_process("--merge a.novel --merge b.novel -f both.novel")
    vwlite_process("--novel --loss_function hinge a b --cluster local:1 -f cluster.novel")
    for name in ("a", "b", "both"):
        assert same_cells(f"{name}.novel", f"{name}.pistol")
    assert same_cells("cluster.novel", "both.pistol")
