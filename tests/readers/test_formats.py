"""The registry of input formats is all that other code knows of them."""

import re

from tests.support import vwlite, write
from tests.test_layers import sources
from vwlite.options.config import OPTIONS
from vwlite.registry import load
from vwlite.registry.readers import LIBSVM, READERS


def test_no_code_asks_which_format_is_in_use():
    names = "|".join(READERS)
    by_name = rf'(==|!=| in) [(\[{{]?"({names})"|"({names})" (==|!=|in) '
    by_entry = rf"(spec|\)) (==|!=|is|is not|in|not in) \(?({names.upper()})\b"
    # --vw_text has a second meaning: it lets a table's model take lines.
    by_flag = rf"config\.({'|'.join(READERS.keys() - {'vw_text'})})\b"
    asks = re.compile("|".join([by_name, by_entry, by_flag]))
    assert all(map(asks.search, ['kind == "csv"', "spec is not LIBSVM", "if config.parquet:"]))
    assert {name for name, text in sources() if asks.search(text)} <= {"registry/readers.py"}


def test_every_format_has_its_flag_and_its_code():
    for name, spec in READERS.items():
        assert OPTIONS[name].type is bool
        assert all(callable(load(path)) for path in (spec.parser, *filter(None, spec.framing)))


def test_a_registry_entry_is_all_that_a_suffix_needs(monkeypatch):
    monkeypatch.setitem(READERS, "libsvm", LIBSVM._replace(suffixes=(".pairs",)))
    write("a.pairs", "1 1:2 # a comment\n-1 2:1\n")
    write("a.vw", "1 | 1:2\n-1 | 2:1\n")
    assert vwlite("a.pairs").loss == vwlite("a.vw").loss
