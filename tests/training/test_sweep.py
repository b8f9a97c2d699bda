import random
import re

import numpy as np
import psutil
import pytest

from tests.models import same_files
from tests.support import numbers, random_lines, vwlite, vwlite_process, write
from vwlite.core import limits
from vwlite.core.buffer import Buffer
from vwlite.model.model import Model
from vwlite.options.resolve import resolve_config
from vwlite.readers.text import line_blocks
from vwlite.training import sweep

TEXT = "".join(random_lines(400))


@pytest.fixture(autouse=True)
def _data():
    write("d", TEXT)
    write("v", "".join(random_lines(100, seed=1)))


def ranking(result):
    rows = re.findall(
        r"^ +\d+ +([\d.]+) +\d+  (.*)$", result.stderr.partition("rank ")[2], re.MULTILINE
    )
    return [(float(loss), flags.replace("(the defaults)", "")) for loss, flags in rows]


@pytest.mark.parametrize(
    ("shared", "swept", "count"),
    [
        ("--ftrl", "--sweep ftrl_alpha=0.01,0.1,1 --sweep l1=0,1", 6),
        ("--passes 9 -q ::", "--sweep learner=default,ftrl,pegasos --sweep ftrl_alpha=0.1,2", 4),
        ("--validation v --passes 4 --shuffle", "--sweep q=,ab,:: --sweep b=6,20", 6),
        ("--coin --holdout_after 300", "--tune", 5),
    ],
)
def test_each_candidate_is_its_solo_run_and_the_winner_is_saved(shared, swept, count):
    shared += " --loss_function logistic -d d"
    rows = ranking(vwlite(f"{shared} {swept} -f m"))
    assert len(rows) == count
    assert rows == sorted(rows, key=lambda row: row[0])
    for loss, flags in reversed(rows):
        assert vwlite(f"{shared} {flags} -f solo").loss == loss
    assert same_files("m", "solo")


@pytest.mark.parametrize("start", ["", "-i start"])
def test_candidates_that_share_an_index_are_their_solo_runs(start):
    """Wide rows make several pieces of a batch, and the validation file brings slots of its own."""
    wide = " ".join(f"w{at}" for at in range(70))
    write("d", TEXT.replace("\n", f" |w {wide}\n"))
    shared = "--loss_function logistic -b 24 -q :: -d d --passes 2 --validation v"
    vwlite("--loss_function logistic -b 24 -q :: --adagrad -d v -f start")
    swept = "--sweep l=0.01,0.1" + (" --sweep learner=default,adagrad,coin" if not start else "")
    for loss, flags in reversed(ranking(vwlite(f"{shared} {start} {swept} --threads 3 -f m"))):
        assert vwlite(f"{shared} {start} {flags} -f solo").loss == loss
    assert same_files("m", "solo")


def test_tuning_judges_by_the_later_half_and_not_by_a_quick_start():
    rng = random.Random(0)
    labels = np.array([rng.gauss(30, 10) for _ in range(2000)]).round()
    write("d", "".join(f"{label} |\n" for label in labels))
    quickest, *_ = ranking(vwlite("--sweep l=0.05,0.15,0.5,1.5,5,15,50 -d d"))
    rows = ranking(vwlite("--adaptive --normalized --invariant --tune -d d -f m"))
    assert rows[0][1] != quickest[1]
    for loss, flags in reversed(rows):
        vwlite(f"--adaptive --normalized --invariant {flags} -d d -f solo -p p")
        errors = (numbers("p")[:, 0] - labels) ** 2
        tails = [errors[-count:].mean() for count in range(1000, 1126)]  # a half, to a stretch
        assert min(abs(tail - loss) for tail in tails) <= 1e-5 * loss
    assert same_files("m", "solo")


@pytest.mark.parametrize("flags", ["--passes 2 --holdout_off", "--passes 2", "--holdout_off"])
def test_a_ranking_on_learned_examples_is_warned_of(flags):
    said = vwlite(f"{write('d.vw', ''.join(random_lines(50)))} --sweep l=0.1,1 {flags}").stderr
    assert ("overfits most may win" in said) == (flags == "--passes 2 --holdout_off")


def test_standard_input_and_any_thread_count():
    expected = ranking(vwlite("--tune -d d -f m --threads 1"))
    assert ranking(vwlite_process("--tune -f piped --threads 5 --quiet", stdin=TEXT)) == expected
    assert same_files("m", "piped")


def test_a_warm_start():
    vwlite("--ftrl -d v -f start")
    [(_, flags), *_] = ranking(vwlite("-i start --tune -d d -f m"))
    vwlite(f"-i start {flags} -d d -f solo")
    assert same_files("m", "solo")


@pytest.mark.parametrize("skipping", ["", "--skip_bad_lines"])
def test_a_candidate_that_diverges_drops_out(skipping):
    flags = f"--decay_sgd --l2 0 --min_prediction -1e38 --max_prediction 1e38 -d d {skipping}"
    result = vwlite(f"{flags} --sweep l=1000,0.01")
    assert re.search(r"--learning_rate 1000 diverged at line \d+, and drops out", result.stderr)
    assert [flags for _, flags in ranking(result)] == ["--learning_rate 0.01"]


def test_a_line_that_no_candidate_can_take_is_a_bad_line():
    write("d", TEXT + "1e3 1e38 | new:1e38\n")
    assert "d:401:1: " in vwlite("--ftrl --tune -d d", status=1).stderr
    assert vwlite("--ftrl --tune -d d --skip_bad_lines").figure("bad lines skipped") == 1


def test_who_drops_out_does_not_depend_on_blocks(monkeypatch):
    """Line 2 is too much for one candidate, line 3 for the other two, and line 4 for one."""
    wide = {name: f"|{name} " + "x " * 12_000 for name in "abc"}
    rows = ["|a x", wide["a"], wide["b"] + wide["c"], "|c " + "x " * 900, "|b x"]
    write("d", "".join(f"1 {row}\n" for row in rows))
    flags = "-d d --skip_bad_lines --sweep interactions=aa,bb,ccc"
    together = vwlite(flags)
    monkeypatch.setattr(line_blocks, "BLOCK_BYTES", 9)
    assert vwlite(flags).stderr == together.stderr
    assert together.figure("bad lines skipped") == 1
    assert [flags for _, flags in ranking(together)] == ["--interactions bb"]


def test_candidates_take_turns_with_the_room_for_predictions(monkeypatch):
    rooms = set()
    learn = sweep.Trainer.learn

    def noting(self, chunk, bad_lines):
        rooms.update(chunk.pieces.values())
        return learn(self, chunk, bad_lines)

    monkeypatch.setattr(sweep.Trainer, "learn", noting)
    write("d", TEXT + "bad | a\n" + TEXT)
    vwlite("--tune -d d --threads 2 --skip_bad_lines")
    assert 1 <= len(rooms) <= 2


def test_a_small_table_takes_little_memory():
    config, process = resolve_config({"bit_precision": 10}), psutil.Process()
    before = process.memory_info().rss
    models = [Model.blank(config) for _ in range(200)]
    for model in models:
        model.rule.table.write(Buffer(bytes(4)), Buffer(bytes(4)))
    assert process.memory_info().rss - before < len(models) * sweep.CANDIDATE_BYTES


@pytest.mark.parametrize("storage", ["-b 4", "--sparse_weights"])
def test_memory_is_checked_beyond_the_tables_and_before_it_is_taken(monkeypatch, storage):
    made, build = [], sweep._build_candidate
    monkeypatch.setattr(
        sweep, "_build_candidate", lambda *given: made.append(given) or build(*given)
    )
    monkeypatch.setattr(limits, "usable_memory", lambda: 100 << 20)
    values = ",".join(map(str, range(500)))
    assert "a sweep of 500 models needs" in vwlite(f"-d d {storage} --sweep l1={values}", 1).stderr
    assert len(made) == 1


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--sweep loss_function=hinge,logistic", "NAME is learner or one of"),
        ("--sweep l1", "NAME=VALUE"),
        ("--sweep l1=0,-1", "--l1 must be at least 0"),
        ("--sweep learner=forest", "forest"),
        ("--sweep learner=ftrl,pegasos", "give --loss_function"),
        ("--coin --sweep l1=0,1", "would change nothing"),
        ("--l1 1 --sweep l1=0,1", "both given and swept"),
        ("--tune -p p", "--tune does not work with --predictions"),
        ("--tune -f m --resume", "--tune does not work with --resume"),
    ],
)
def test_refusals(flags, cause):
    assert cause in vwlite(f"{flags} -d d", status=2).stderr
