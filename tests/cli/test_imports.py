"""Importing is a large part of a short run, so what a run has no use for stays out."""

import pytest

from tests.support import vwlite_process, write

UNUSED = {
    *("asyncio", "click", "numpy", "tqdm", "xopen"),
    *("ast", "copy", "dataclasses", "getopt", "gettext", "inspect", "pathlib", "select", "shutil"),
    *("tempfile", "typing", "vwlite.core.faults", "vwlite.inspection.findings"),
    *("vwlite.loader.shuffle", "vwlite.training.resume", "vwlite.training.sweep"),
}
FOR_FILES = {
    *("binascii", "enum", "isal", "json", "re"),
    *("vwlite.formats.native", "vwlite.readers.cache"),
}


@pytest.mark.parametrize(("flags", "also_unused"), [("", FOR_FILES), ("-f m -p p -c", set())])
def test_a_plain_run_leaves_out_heavy_modules(flags, also_unused):
    arguments = f"--ftrl -q ab -d {write('d', '1 |a x |b y')} {flags}"
    lines = vwlite_process(arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr.splitlines()
    imported = [line.rpartition("|")[2].strip() for line in lines if line.startswith("import time")]
    ours = set(imported[imported.index("site") :])  # an environment may import anything
    assert "vwlite.training.run" in ours
    assert not ours & (UNUSED | also_unused)
