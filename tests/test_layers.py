"""Imports and cimports point one way, and nothing but a registry names a rule or a task."""

import re
from graphlib import TopologicalSorter

from tests.support import ROOT
from vwlite.registry.rules import RULES
from vwlite.registry.tasks import TASKS

PACKAGE = ROOT / "vwlite"
LAYERS = [
    ["__main__", "__init__"],
    ["pyvw"],
    ["cli"],
    ["daemon", "workspace", "sklearn", "cluster"],
    ["training"],
    ["report"],
    ["inspection"],
    ["metrics", "loader"],
    ["formats"],
    ["model"],
    ["tasks"],
    ["readers", "features", "rules"],
    ["callbacks"],
    ["options"],
    ["registry"],
    ["core"],
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}
FOR_OLD_PICKLES = "training/resident.py"


def sources():
    for path in PACKAGE.rglob("*"):
        name = str(path.relative_to(PACKAGE))
        if path.suffix in (".py", ".pyx", ".pxd", ".pyi") and name != FOR_OLD_PICKLES:
            yield name, path.read_text()


def imports(text):
    """Yield the dotted name of each module that is imported, even within a function."""
    for module, names in re.findall(r"^ *from (vwlite[\w.]*) c?import \(?\s*(.*)", text, re.M):
        submodules = [f"{module}.{name}" for name in re.findall(r"\w+", names)]
        found = [each for each in submodules if any(ROOT.glob(each.replace(".", "/") + ".p[yx]*"))]
        yield from found or [module]


def test_a_layer_knows_only_itself_and_those_below():
    for name, text in sources():
        layer = re.match(r"\w+", name)[0]
        for target in {module.split(".")[1] for module in imports(text) if "." in module}:
            assert target == layer or DEPTH[target] > DEPTH[layer], f"{name} imports {target}"


def test_there_is_no_import_circle():
    graph = {}
    for name, text in sources():
        module = "vwlite." + name.partition(".")[0].replace("/", ".")
        graph.setdefault(module.removesuffix(".__init__"), set()).update(imports(text))
    del graph["vwlite"]  # it is loaded before any of its modules, and imports Workspace on use
    assert len(list(TopologicalSorter(graph).static_order())) > 100  # it raises at a circle


def test_no_code_asks_which_rule_or_task_is_in_use():
    flags, names = (
        "|".join([*RULES, *(task.class_option for task in TASKS.values() if task.class_option)]),
        "|".join(RULES),
    )
    asks = rf"config\.({flags})\b|(rule\.name|learner) (==|!=|in|not in) [(\"]|== \"({names})\""
    assert [name for name, text in sources() if re.search(asks, text)] == []


def test_only_the_command_prints():
    for name, text in sources():
        assert name.startswith("cli/") or not re.search(r"(?<![\w.])print\(|sys\.exit\(", text), (
            name
        )
