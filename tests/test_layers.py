"""Imports and cimports point one way."""

import re

from tests.support import ROOT

LAYERS = [
    ["cli", "__main__"],
    ["daemon", "workspace", "sklearn", "cluster", "__init__"],
    ["training"],
    ["formats"],
    ["learners"],
    ["readers", "features", "rules"],
    ["core"],
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}


def sources():
    for path in (ROOT / "vwlite").rglob("*"):
        if path.suffix in (".py", ".pyx", ".pxd", ".pyi"):
            yield path, path.relative_to(ROOT / "vwlite").parts[0].split(".")[0], path.read_text()


def test_a_layer_knows_only_itself_and_those_below():
    for path, layer, text in sources():
        for target in re.findall(r"^ *(?:from|c?import) vwlite\.(\w+)", text, re.MULTILINE):
            is_entry_point = layer in ("__init__", "__main__")
            assert target == layer or DEPTH[target] > DEPTH[layer] or is_entry_point, (
                f"{path} imports {target}"
            )


def test_only_the_command_prints():
    for path, layer, text in sources():
        assert layer == "cli" or not re.search(r"(?<![\w.])print\(|sys\.exit\(", text), path
