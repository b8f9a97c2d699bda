"""The AVX2 builds are the ones loaded, where the processor has AVX2."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import ROOT
from vwlite.core.machine import runs_avx2

FIND = "import importlib.util as u, json, sys; json.dump([u.find_spec(name).origin \
for name in sys.argv[1:]], sys.stdout)"


def loaded_files(setting):
    twins = sorted(path.relative_to(ROOT) for path in ROOT.glob("vwlite/**/avx2/*.so"))
    names = [".".join([*path.parent.parent.parts, path.name.split(".")[0]]) for path in twins]
    assert {"vwlite.rules.ftrl", "vwlite.readers.text.parser"} <= set(names)
    environment = os.environ | {"VWLITE_SIMD": setting}
    return json.loads(
        subprocess.check_output([sys.executable, "-c", FIND, *names], env=environment)
    )


@pytest.mark.skipif(not runs_avx2(), reason="this processor has no AVX2")
def test_every_vector_build_is_loaded_unless_turned_off():
    assert [file for file in loaded_files("") if "/avx2/" not in file] == []
    assert [file for file in loaded_files("off") if "/avx2/" in file] == []
