"""The metrics' memory, and their state in a checkpoint."""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from tests.support import vwlite, write
from vwlite.metrics.counts import ClassCounts
from vwlite.metrics.histogram import Histogram
from vwlite.options.config import Config


def listed(keys):
    """Return a state as the first release wrote it, with a bin of weight 1 for each key."""
    return {"shift": 0, "bins": [number for key in keys for number in (int(key), 1.0, float(key))]}


@pytest.mark.parametrize("count", [0, 1, 16, 17, 4096, 4097, 50_000])
def test_a_histogram_keeps_its_bins_as_it_grows_and_through_its_state(count):
    keys = np.random.default_rng(0).choice(1 << 20, count, replace=False).tolist()
    shift = next(bits for bits in range(32) if len({key >> bits for key in keys}) <= 4096)
    expected = [weight for _, weight in sorted(Counter(key >> shift for key in keys).items())]
    first, second = Histogram(), Histogram()
    first.merge(listed(keys))
    second.merge(json.loads(json.dumps(first.state)))
    assert [weight for _, weight in first.points()] == expected
    assert second.points() == first.points()


def test_histograms_of_few_values_take_little_memory():
    script = """
import psutil
from vwlite.metrics.histogram import Histogram
before = psutil.Process().memory_info().vms
kept = [Histogram() for _ in range(5000)]
print(psutil.Process().memory_info().vms - before)
"""
    assert int(subprocess.check_output([sys.executable, "-c", script])) < 20 << 20


def test_classes_listed_in_full_are_read_and_then_packed():
    first, second = ClassCounts(Config(oaa=3)), ClassCounts(Config(oaa=3))
    first.merge({"sums": first.sums, "weights": [2, 0, 1, 0.5, 0, 2.5, 0.5, 0, 1]})
    second.merge(json.loads(json.dumps(first.state)))
    assert first.table() == second.table() == [[2, 0, 1], [0.5, 0, 2.5], [0.5, 0, 1]]


def test_a_checkpoint_of_very_many_classes():
    flags = "d.vw --oaa 600000 -b 20 --quiet -f model"
    write("d.vw", "1 | a\n600000 | b\nbad | c\n")
    assert "The work so far" in vwlite(flags, status=1).stderr
    with open("model.checkpoint", "rb") as file:
        assert int.from_bytes(file.read(8), "little") < 20_000  # the header's size
    write("d.vw", "1 | a\n600000 | b\n1 | a\n")
    vwlite(f"{flags} --resume --metrics_file resumed.json")
    vwlite(f"{flags} --metrics_file whole.json")
    assert Path("resumed.json").read_text() == Path("whole.json").read_text()
