import shutil
from pathlib import Path

import pytest

from tests.fuzzing import TARGETS, try_case
from tests.support import vwlite

FOUND = sorted((Path(__file__).parent / "fixtures" / "fuzz").glob("*/case.flags"))


@pytest.mark.parametrize("target", TARGETS)
def test_mutated_input_is_accepted_or_refused_cleanly(target):
    assert {try_case(target, seed) for seed in range(150)} >= {0, 1}


@pytest.mark.parametrize("case", FOUND, ids=lambda case: case.parent.name)
def test_what_the_fuzzer_once_found(case):
    shutil.copytree(case.parent, ".", dirs_exist_ok=True)
    status, _, message = Path("expected").read_text().strip().partition(" ")
    assert message in vwlite(Path("case.flags").read_text(), status=int(status)).stderr
