"""Which builds setup.py makes of a module that uses vectors, for each kind of machine."""

import runpy

import pytest
from setuptools import Extension

from tests.support import ROOT, write


@pytest.fixture
def builds(monkeypatch):
    builds_of = runpy.run_path(str(ROOT / "setup.py"))["builds_of"]

    def for_machine(platform, **environment):
        monkeypatch.setattr("sysconfig.get_platform", lambda: platform)
        for name in ("ARCHFLAGS", "VWLITE_ONLY_BUILD"):
            monkeypatch.setenv(name, environment.get(name, ""))
        module = Extension("text.parser", [write("parser.c", "")], depends=["wide_lanes.h"])
        return {each.name: each.extra_compile_args for each in builds_of(module)}

    return for_machine


def test_arm_has_one_build(builds):
    assert list(builds("linux-aarch64")) == ["text.parser"]
    assert list(builds("macosx-11.0-universal2", ARCHFLAGS="-arch arm64")) == ["text.parser"]


def test_x86_has_three_or_only_the_one_asked_for(builds):
    assert list(builds("linux-x86_64")) == ["text.parser", "text.avx2.parser", "text.avx512.parser"]
    assert list(builds("linux-x86_64", VWLITE_ONLY_BUILD="avx2")) == ["text.avx2.parser"]


@pytest.mark.parametrize("archflags", ["", "-arch arm64 -arch x86_64"])
def test_a_universal_build_keeps_x86_flags_from_its_arm_half(builds, archflags):
    flags = builds("macosx-11.0-universal2", ARCHFLAGS=archflags)["text.avx512.parser"]
    before = [flags[at - 1] for at, flag in enumerate(flags) if flag.startswith("-m")]
    assert set(before) == {"-Xarch_x86_64"}
