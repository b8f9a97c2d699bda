"""Each extra does its job alone, without the libraries that the others or the tests install."""

import subprocess
import sys

import pytest

from tests.support import write

LIBRARIES = {
    "tables": ["pyarrow"],
    "sklearn": ["sklearn", "scipy", "joblib"],
    "report": ["jinja2", "matplotlib"],
    "cluster": ["dask", "distributed", "jinja2"],
    "test": ["pandas", "polars", "safetensors"],
}
JOBS = {
    None: """
run("--predictions_table out.csv.gz --with_columns all --weights_table weights.csv")
workspace.learn([{"y": 1, "city": "oslo"}])
assert len(workspace.predict([{"city": "oslo"}, {"city": "rome"}])) == 2
""",
    "tables": """
import pyarrow
run("--predictions_table out.parquet --with_columns all --weights_table weights.parquet")
frame = pyarrow.table({"y": [1, 0], "city": ["oslo", "rome"]})
workspace.learn(frame)
assert len(workspace.predict(frame)) == len(workspace.predict_table(frame)["prediction"]) == 2
""",
    "sklearn": """
from vwlite.sklearn import VWClassifier
assert len(VWClassifier().fit([[0, 1], [1, 0]], [0, 1]).predict([[0, 1]])) == 1
""",
    "report": """
run("--report report.html")
""",
    "cluster": """
run("--cluster local:1")
""",
}
START = """
import sys

class Absent:  # pyarrow would take a None in sys.modules for pandas itself
    def find_spec(self, name, *_):
        if name in {absent}:
            raise ModuleNotFoundError(name, name=name)

sys.meta_path.insert(0, Absent())
from vwlite import Workspace
from vwlite.cli.main import run_command

def run(flags):
    assert run_command(f"-d a.csv --label y -f model.bin {{flags}}".split()) == 0

run("")
workspace = Workspace("-i model.bin")
"""


@pytest.mark.parametrize("extra", JOBS)
def test_an_extra_needs_no_other(extra):
    write("a.csv", "y,city\n" + "1,oslo\n0,rome\n" * 20)
    absent = set().union(*LIBRARIES.values()) - set(LIBRARIES.get(extra, ()))
    script = START.format(absent=absent) + JOBS[extra]
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
