"""A Workspace changes its files only on success, and only in the process that opened it."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from tests.models import metadata, same_files
from tests.support import random_lines, vwlite, write
from vwlite import DataError, Workspace


def python(script):
    script = "import os, sys, threading, time, vwlite\n" + textwrap.dedent(script)
    return subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=60
    )


@pytest.mark.parametrize(
    "ending",
    [
        "w.learn(['1 | a', 'oops | a'])",
        "1 / 0",
        "raise KeyboardInterrupt",
        "try: w.learn(['1 | a', 'oops | a'])\nexcept ValueError: sys.exit(1)",
        "def f(w): 1 / 0\nf(globals().pop('w'))",
    ],
)
def test_a_program_that_fails_leaves_the_old_model(ending):
    write("m", "old")
    result = python(f"w = vwlite.Workspace('-f m'); w.learn('1 | a')\n{ending}")
    assert result.returncode
    assert "its model was not written" in result.stderr
    assert Path("m").read_text() == "old"


def test_a_program_that_skips_a_bad_line_and_ends_writes_its_model():
    python("""
        w = vwlite.Workspace('-f m'); w.learn('1 | a')
        try: w.learn('oops | a')
        except vwlite.DataError: pass
    """)
    vwlite(f"-d {write('d', '1 | a')} -f expected")
    assert same_files("m", "expected")


@pytest.mark.parametrize("ending", ["", "w.finish()", "w.learn('9 | a'); w.finish()"])
def test_a_forked_child_leaves_the_files_to_its_parent(ending):
    result = python(f"""
        w = vwlite.Workspace('-f m -p p'); w.learn('1 | a')
        reading, writing = os.pipe()
        if not os.fork():
            w.predict('| a'); os.read(reading, 1)
            {ending}
            sys.exit(0)
        w.learn(['5 | a'] * 9); w.finish(); os.write(writing, b'x'); os.wait()
    """)
    assert ("use save()" in result.stderr) == ("learn" in ending)
    vwlite(["-d", write("d", "1 | a\n" + "5 | a\n" * 9), "-f", "whole.m", "-p", "whole.p"])
    assert same_files("m", "whole.m")
    assert same_files("p", "whole.p")


def test_a_child_forked_while_another_thread_learns_predicts_from_a_whole_model():
    result = python("""
        w = vwlite.Workspace('-q aa -p p')
        lines = ['1 |a ' + ' '.join(map(str, range(200)))] * 2000
        (learner := threading.Thread(target=w.learn, args=(lines,))).start()
        while not os.path.getsize('p'): time.sleep(0.001)
        if not os.fork():
            print(w.predict('|a 1'), w.get_weighted_examples(), flush=True); os._exit(0)
        learner.join(); os.wait()
        print(w.predict('|a 1'), w.get_weighted_examples())
    """)
    child, parent = result.stdout.splitlines()
    assert child == parent


@pytest.mark.parametrize("flags", ["", "--ftrl", "--adagrad --batch_size 7", "--oaa 3"])
def test_predicting_changes_nothing_that_is_saved(flags):
    lines = random_lines(90, labels=3)
    workspace = Workspace(flags)
    workspace.learn(lines[:10])
    workspace.save("before")
    workspace.predict(lines), workspace.predict("3 100 | new")
    workspace.save("after")
    assert same_files("before", "after")


def test_a_workspace_that_only_predicted_does_not_replace_a_model_with_a_blank_one():
    workspace = Workspace(final_regressor=write("m", "old"))
    workspace.predict("1 | a")
    with pytest.raises(DataError, match="no labelled example"):
        workspace.finish()
    assert Path("m").read_text() == "old"


@pytest.mark.parametrize(("work", "keeps_newer"), [("predict", True), ("learn", False)])
def test_a_workspace_that_learned_nothing_does_not_undo_a_newer_model(work, keeps_newer):
    vwlite(f"{write('d', '1 | a')} -f m")
    workspace = Workspace(i="m", f="m", readable_model="text")
    getattr(workspace, work)("2 | b")
    vwlite("d -i m -f m")
    newer = Path("m").read_bytes()
    workspace.finish()
    assert (Path("m").read_bytes() == newer) == keeps_newer
    assert Path("text").exists()


def test_a_workspace_that_learned_nothing_still_saves_a_change_to_its_own_model():
    vwlite(f"{write('d', '1 | a')} -f m")
    workspace = Workspace(i="m", f="m", id="note")
    os.utime("m")
    with pytest.warns(UserWarning, match="no labelled example"):
        workspace.finish()
    assert metadata("m", "settings")["id"] == "note"


def test_a_fork_waits_for_the_imports_of_a_first_frame():
    vwlite([write("d.csv", "y,x\n1,a\n"), "--label", "y", "-f", "m"])
    result = python("""
        import pandas, signal
        w, frame = vwlite.Workspace(i='m'), pandas.DataFrame({'x': ['a']})
        importing = threading.Event()
        class SlowFinder:
            def find_spec(name, *_):
                if name == 'vwlite.formats.tables.arrow':
                    importing.set(); time.sleep(0.3)
        sys.meta_path.insert(0, SlowFinder)
        threading.Thread(target=w.predict_table, args=(frame,)).start()
        importing.wait()
        if not os.fork():
            signal.alarm(5); print(len(w.predict_table(frame)), flush=True); os._exit(0)
        os.wait()
    """)
    assert result.stdout == "1\n"
