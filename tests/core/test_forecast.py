import numpy as np
import pytest
from scipy.sparse import csr_array

from tests.models import same_files
from tests.support import vwlite, write
from vwlite.core.forecast import expected_slots
from vwlite.model.model import Model
from vwlite.options.resolve import resolve_config
from vwlite.readers.matrices import matrix_loaders
from vwlite.readers.text import line_blocks

RANDOM = np.random.default_rng(0)
FIRST, TIMES = 40_000, 20


@pytest.mark.parametrize(
    ("slots", "least_share"),
    [
        (RANDOM.integers(0, 20_000, FIRST * TIMES), 0.85),
        (RANDOM.integers(0, 400_000, FIRST * TIMES), 0.85),
        (RANDOM.zipf(1.2, FIRST * TIMES) % 2**24, 0.1),  # the first rows cannot show a long tail
    ],
)
def test_the_forecast_is_near_the_count_or_below_it(slots, least_share):
    matrix = csr_array((np.ones(FIRST), slots[:FIRST], np.arange(FIRST + 1)), (FIRST, 2**24))
    config = resolve_config({"bit_precision": 24})
    examples = Model.blank(config).expander.expand(next(matrix_loaders(config, matrix))())
    times = TIMES * FIRST / examples.stop
    assert least_share < expected_slots(examples, 24, times) / len(set(slots)) < 1.15


@pytest.mark.parametrize(("values", "turns_dense"), [(5, False), (1000, True)])
def test_only_a_table_that_would_fill_turns_dense_at_once(monkeypatch, values, turns_dense):
    monkeypatch.setattr(line_blocks, "BLOCK_BYTES", 80_000)
    rows = np.random.default_rng(0).integers(0, values, (3000, 8))
    lines = (f"{row[0] % 2} |a " + " ".join(f"f{n}_{x}" for n, x in enumerate(row)) for row in rows)
    flags = f"{write('d.vw', chr(10).join(lines))} --ftrl -b 20 -q aa"
    found, make_room = [], Model.make_room

    def watched(model, *arguments):
        make_room(model, *arguments)
        found.append(model.rule.table.dense)

    monkeypatch.setattr(Model, "make_room", watched)
    vwlite(f"{flags} -f planned")
    assert found == [turns_dense]
    monkeypatch.setattr(Model, "make_room", lambda *_: None)
    vwlite(f"{flags} -f grown")
    assert same_files("planned", "grown")
