"""The widest builds that the processor can run are the ones loaded."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT
from vwlite.core.machine import runs_avx2, runs_avx512
from vwlite.core.simd import vector_path

FIND = "import importlib.util as u, json, sys; json.dump([u.find_spec(name).origin \
for name in sys.argv[1:]], sys.stdout)"


def modules_in(build):
    twins = (path.relative_to(ROOT) for path in ROOT.glob(f"vwlite/**/{build}/*.so"))
    return sorted(".".join([*path.parent.parent.parts, path.name.split(".")[0]]) for path in twins)


def loaded_builds(names, setting):
    environment = os.environ | {"VWLITE_SIMD": setting}
    files = subprocess.check_output([sys.executable, "-c", FIND, *names], env=environment)
    return {Path(file).parent.name for file in json.loads(files)}


@pytest.mark.skipif(not runs_avx2(), reason="this processor has no AVX2")
def test_every_vector_build_is_loaded_unless_turned_off():
    names = modules_in("avx2")
    assert {"vwlite.rules.ftrl", "vwlite.readers.text.parser"} <= set(names)
    assert loaded_builds(names, "") == ({"avx2", "avx512"} if runs_avx512() else {"avx2"})
    assert loaded_builds(names, "avx2") == {"avx2"}
    assert not loaded_builds(names, "off") & {"avx2", "avx512"}


@pytest.mark.skipif(not runs_avx512(), reason="this processor has no AVX-512")
def test_the_parsers_have_wider_builds_that_come_first():
    names = modules_in("avx512")
    assert {"vwlite.readers.tables.row_block", "vwlite.readers.text.parser"} <= set(names)
    assert loaded_builds(names, "") == {"avx512"}


@pytest.mark.skipif(not runs_avx512(), reason="this processor has no AVX-512")
@pytest.mark.parametrize(
    ("setting", "path"), [("", "avx512"), ("AVX2", "avx2"), ("off", "portable")]
)
def test_the_path_is_named(setting, path, monkeypatch):
    monkeypatch.setenv("VWLITE_SIMD", setting)
    assert vector_path() == path
