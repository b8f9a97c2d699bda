import importlib
import pkgutil
from importlib.machinery import PathFinder

import pytest

from vwlite.core.finder import ModuleFinder


@pytest.mark.parametrize("package", ["core", "rules", "tasks", "readers.text", "readers.tables"])
def test_it_finds_the_file_that_python_would(package):
    path = importlib.import_module(f"vwlite.{package}").__path__
    names = [each.name for each in pkgutil.iter_modules(path) if not each.ispkg]
    assert names
    for name in (f"vwlite.{package}.{name}" for name in names):
        ours, pythons = ModuleFinder().find_spec(name, path), PathFinder.find_spec(name, path)
        assert ours == pythons


@pytest.mark.parametrize("name", ["vwlite.core", "vwlite.absent", "json.decoder"])
def test_it_leaves_all_else_alone(name):
    path = importlib.import_module(name.partition(".")[0]).__path__
    assert ModuleFinder().find_spec(name, path) is None
