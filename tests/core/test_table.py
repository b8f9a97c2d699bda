import math
import random
import threading
from array import array

import pytest

from vwlite.core.buffer import Buffer
from vwlite.core.table import WeightTable


def test_a_table_that_is_interrupted_in_turning_dense_keeps_its_cells(monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    table = WeightTable(22, 0, 4, [0.0, 0.0], False)
    slots, cells = Buffer(array("I", [0, 7, 4_000_000])), Buffer(array("f", range(1, 7)))
    table.write(slots, cells)
    with monkeypatch.context() as patch:
        patch.setattr(threading.Thread, "start", interrupt)
        with pytest.raises(KeyboardInterrupt):
            table.reserve(1 << 22)
    assert bytes(table.read(slots)) == bytes(cells)
    table.reserve(1 << 22)
    assert table.dense
    assert bytes(table.read(slots)) == bytes(cells)


@pytest.mark.parametrize("visits", [-1e12, 0, math.inf])  # the first asks for small pages
def test_a_table_is_the_same_on_any_kind_of_page(visits):
    table = WeightTable(21, 0, 4, [0.0, 0.0], False)
    used = array("I", range(0, 1 << 21, 1001))
    cells = Buffer(array("f", range(1, 2 * len(used) + 1)))
    table.write(Buffer(used), cells)
    table.reserve(1 << 21, visits)
    assert table.dense
    assert bytes(table.read(Buffer(used))) == bytes(cells)
    assert not any(bytes(table.read(Buffer(array("I", range(1, 1 << 21, 1001))))))


@pytest.mark.parametrize(("output_bits", "share"), [(2, 16), (3, 4)])
def test_a_table_of_classes_turns_dense_at_its_share_of_the_slots(output_bits, share):
    table = WeightTable(20, output_bits, 4, [0.0], False)
    table.reserve((1 << 20) // share - 100)
    assert not table.dense
    table.reserve((1 << 20) // share)
    assert table.dense


def test_a_table_of_32_bits_never_turns_dense():
    table = WeightTable(32, 0, 1, [0.0], False)
    table.write(Buffer(array("I", [2**32 - 1])), Buffer(array("f", [3])))
    table.reserve(9 << 20)
    assert not table.dense


@pytest.mark.parametrize("order", [sorted, list])
def test_bare_weights_are_found_however_they_were_written(order):
    """Those that come in ascending order are indexed only when they are first searched."""
    rng = random.Random(0)
    slots = order(rng.sample(range(1 << 24), 3000))
    table, known = WeightTable(24, 0, 1, [0.0], False), {}
    for part in (slots[:1000], slots[1000:2000], slots[500:1500], slots[2000:2500]):
        known |= (values := {slot: rng.randint(1, 99) for slot in part})
        table.write(Buffer(array("I", values)), Buffer(array("f", values.values())))
    found = memoryview(table.read(Buffer(array("I", slots)))).cast("f")
    assert found.tolist() == [known.get(slot, 0) for slot in slots]
