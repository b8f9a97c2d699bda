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


def imported_by(arguments):
    lines = vwlite_process(arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr.splitlines()
    imported = [line.rpartition("|")[2].strip() for line in lines if line.startswith("import time")]
    return set(imported[imported.index("site") :])  # an environment may import anything


@pytest.mark.parametrize(("flags", "also_unused"), [("", FOR_FILES), ("-f m -p p -c", set())])
def test_a_plain_run_leaves_out_heavy_modules(flags, also_unused):
    ours = imported_by(f"--ftrl -q ab -d {write('d', '1 |a x |b y')} {flags}")
    assert "vwlite.training.run" in ours
    assert not ours & (UNUSED | also_unused)


@pytest.mark.parametrize("name", ["t.csv.gz", "t.csv.zst", "t.parquet"])
def test_a_table_of_predictions_needs_no_heavy_module(name):
    ours = imported_by(f"-d {write('d', '1 | x')} --predictions_table {name}")
    assert "vwlite.training.prediction_table" in ours
    assert not ours & {"numpy", "pyarrow", "xopen", "vwlite.readers.tables"}
