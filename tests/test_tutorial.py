import io
import json
import re
import runpy
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.support import COMMAND, ROOT, vwlite


def code_blocks(page, language):
    text = (ROOT / "docs" / page).read_text()
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def run_commands(blocks):
    Path("data").symlink_to(ROOT / "data")
    assert blocks
    for block in blocks:
        script = f'vwlite() {{ {shlex.join(COMMAND)} "$@"; }}\n{block}'
        done = subprocess.run(["sh", "-ec", script], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        printed = (done.stdout + done.stderr).splitlines()
        for shown in re.findall(r"^# (.*)", block, re.MULTILINE):
            assert any(line.startswith(shown.removesuffix("...")) for line in printed), printed


@pytest.mark.parametrize(
    "page", ["tutorial.md", "recipes.md", "input.md", "bandits.md", "costs.md"]
)
def test_a_pages_commands_print_what_it_shows(page):
    run_commands(code_blocks(page, "sh"))


def test_the_web_service_answers_and_refuses():
    run_commands(code_blocks("recipes.md", "sh")[:1])
    exec(code_blocks("recipes.md", "python")[0], service := {})

    def post(body):
        environ, statuses = {"wsgi.input": io.BytesIO(body), "CONTENT_LENGTH": len(body)}, []
        [answer] = service["application"](environ, lambda status, _: statuses.append(status))
        return statuses[0][:3], json.loads(answer)

    row = b'{"site": "news", "ad": "papers", "device": null, "seen": 3}'
    status, answer = post(row)
    assert (status, answer["prediction"]) == ("200", "yes")
    assert post(b"[%s]" % row) == ("200", [answer])
    assert [post(body)[0] for body in (b"{}", b"[1]", b"7", b'"a"', b"")] == ["400"] * 5


def test_the_bandit_loop_serves_and_learns():
    run_commands(code_blocks("bandits.md", "sh")[:1])
    for block in code_blocks("bandits.md", "python"):
        exec(block, names := {})
        assert names["policy"].evaluation()["examples"] == 1


def test_the_estimators_example_saves_a_model_for_the_command():
    Path("data").symlink_to(ROOT / "data")
    exec(code_blocks("scikit-learn.md", "python")[0], {})
    assert vwlite("-t -i visits.model -d data/visits_test.csv").loss < 0.55


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_the_workspace_example_learns():
    Path("data").symlink_to(ROOT / "data")
    exec(code_blocks("python.md", "python")[0], names := {})
    assert names["probabilities"].shape == (1000,)
    exec(code_blocks("python.md", "python")[1], names)
    assert names["model"].metrics()["auc"] > 0.75
    assert vwlite("-t -i model.bin -d data/test.txt").loss < 0.55


def test_the_data_is_what_its_generator_writes():
    generator = runpy.run_path(str(ROOT / "scripts" / "make_tutorial_data.py"))
    generator["write_all"](Path())
    made = list(Path().glob("*.csv"))
    assert len(made) == 5
    for path in made:
        assert path.read_bytes() == (ROOT / "data" / path.name).read_bytes()
