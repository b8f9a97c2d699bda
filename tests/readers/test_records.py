"""--json and --dsjson."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.random_decisions import assert_same_decisions
from tests.reference.records import features, random_members, random_record
from tests.support import assert_parity, vw, vwlite, write
from vwlite.core.batch import BAD
from vwlite.core.buffer import Buffer
from vwlite.loader.rows import feature_arrays
from vwlite.options.resolve import resolve_config
from vwlite.readers.formats import line_format
from vwlite.readers.text.line_blocks import build_parser

EVENT = {"_label_cost": -1, "_label_probability": 0.5, "_labelIndex": 1, "a": [2, 1]}
CONTEXT = {"U": {"u": "a"}, "_multi": [{"A": {"i": "x"}}, {"A": {"i": "y"}}]}
EVENT_TEXT = "shared |U ua\n|A ix\n0:-1:0.5 |A iy\n\n"


def parse(text, **options):
    config = resolve_config({"json": True, **options})
    return build_parser(config, line_format(config))[0].parse(Buffer(text.encode()))


def as_lines(*records):
    return "".join(json.dumps(each) + "\n" for each in records)


def run(flags, name, text):
    result = vwlite(f"{flags} -d {write(name, text)} -p p")
    return Path("p").read_text(), result.loss


@pytest.mark.parametrize("seed", range(100))
def test_the_features_are_those_that_pythons_json_gives(seed):
    rng = random.Random(seed)
    record = random_members(rng)
    separators = rng.choice([(",", ":"), (", ", ": "), (" ,\t", " :  ")])
    text = json.dumps(record, separators=separators, ensure_ascii=rng.random() < 0.5)
    expected = sorted((hash, np.float32(value)) for hash, value in features(record))
    for names in ({}, {"top_features": 1}):  # which turns the fast path off
        assert sorted(zip(*feature_arrays(parse(text, **names))[2:], strict=True)) == expected


@given(st.integers(0, 999), st.integers(0, 999), st.sampled_from([*'{}[]",:\\0-e. u', ""]))
def test_a_line_is_refused_when_python_refuses_it(seed, at, inserted):
    text = json.dumps({"n": random_members(random.Random(seed))}, separators=(",", ":"))
    at %= len(text)
    text = text[:at] + inserted + text[at + 1 :]
    facts = parse(text).describe(0)
    try:
        json.loads(text)
    except ValueError:
        assert facts["role"] == BAD
    else:
        assert facts["role"] != BAD or b"JSON" not in facts["tag"]


@pytest.mark.parametrize("number", ["01", "1.", ".5", "-", "1.2.3", "1e", "0x1", "+1", "1 2"])
def test_a_number_that_json_lacks_is_refused(number):
    assert parse(f'{{"x":{number},"y":1}}').describe(0)["role"] == BAD


@pytest.mark.parametrize("flags", ["", "--chain_hash", "-q ::", "--ngram 2", "--hash_seed 3"])
def test_records_give_vws_numbers(flags):
    rng = random.Random(flags)
    plain = [
        {
            "a": rng.choice(["x", "y z", "12"]),
            "n": {"p": rng.randrange(4) / 2, "m": {"q": True}},
            "v": [0.5, 0, 2],
            "_text": "some words:here",
            "_label": rng.choice([-1, 1]),
        }
        for _ in range(30)
    ]
    assert_parity(f"--json {flags} -d {write('d', as_lines(*plain))}")


def test_dsjson_gives_vws_numbers():
    events = [
        EVENT | {"_labelIndex": at % 2, "_label_cost": -(at % 3), "c": CONTEXT} for at in range(9)
    ]
    flags = f"--dsjson --cb_explore_adf --softmax -q UA -d {write('d', as_lines(*events))}"
    assert vwlite(f"{flags} -p ours").loss == pytest.approx(vw(f"{flags} -p theirs").loss, abs=2e-6)
    assert_same_decisions("ours", "theirs")


@pytest.mark.parametrize(
    ("flags", "record", "text"),
    [
        ("", {"_label": {"Label": 1, "weight": 2, "Initial": 0.5}, "x": 2}, "1 2 0.5 | x:2"),
        ("", {"_label": "1 2", "_tag": "id", "x": True}, "1 2 'id | x"),
        ("--oaa 3", {"_label": 2, "x": "a"}, "2 | xa"),
        ("--oaa 2 --named_labels a,b", {"_label": "b", "x": 1}, "b | x"),
        ("--cb 3", {"_label": {"Action": 2, "Cost": -1, "Probability": 0.5}}, "2:-1:0.5 |"),
        ("--cb_explore 3", {"_label": "2:-1:0.5", "x": 1}, "2:-1:0.5 | x"),
        ("--cbify 3", {"_label": 3, "x": 1}, "3 | x"),
        ("--csoaa 3", {"_label": "1:1 3:0", "x": 1}, "1:1 3:0 | x"),
        ("--multilabel_oaa 3", {"_label": "0,2", "x": 1}, "0,2 | x"),
        (
            "--csoaa_ldf m",
            {"_multi": [{"_label": "1:1", "x": 1}, {"_label": "2:0"}]},
            "1:1 | x\n2:0 |\n",
        ),
        ("--cb_adf --rank_all -q UA", EVENT | CONTEXT | {"a": None}, EVENT_TEXT),
    ],
)
def test_a_record_means_some_text(flags, record, text):
    assert run(flags, "d.jsonl", as_lines(record) * 3) == run(flags, "d.vw", f"{text}\n" * 3)


def test_dsjson_takes_its_keys_in_any_order_and_passes_over_what_is_no_event():
    flags, late_label = "--cb_explore_adf -q UA", {"c": CONTEXT} | EVENT
    records = as_lines(late_label, {"RewardValue": 1}, late_label | {"_skipLearn": True})
    text = f" {records}\n" + as_lines({"c": CONTEXT | EVENT | {"a": None}})
    assert run(flags, "d.dsjson", text) == run(flags, "d.vw", EVENT_TEXT * 2)
    assert "passed over 2 records" in vwlite(f"{flags} -d d.dsjson").stderr


def test_a_dropped_share_raises_the_importance():
    flags, event = "--cb_adf --rank_all -q UA", EVENT | {"c": CONTEXT}
    dropped, _ = run(flags, "d.dsjson", as_lines(event | {"pdrop": 0.5}, event))
    assert (
        dropped == run(flags, "d.dsjson", as_lines(event | {"_label_probability": 0.25}, event))[0]
    )


@pytest.mark.parametrize(
    ("flags", "record", "problem"),
    [
        ("", '{"x":NaN}', "NaN"),
        ("", '{"x":1e39}', "beyond float32"),
        ("", '{"x":1}{"x":2}', "write one on each line"),
        ("", '{"x":', "write each object on one line"),
        ("", '[{"x":1}]', "JSON array"),
        ("", '{"v":["a"]}', "only numbers and objects"),
        ("", '{"v":[[1]]}', "only numbers and objects"),
        ("", '{"_label_size":1}', "field must be"),
        ("", '{"_slots":[]}', "_slots"),
        ("", '{"a":' * 70 + "1" + "}" * 70, "limit of 64"),
        ("", '{"_a":' + "[" * 100_000, "limit of 64"),
        ("", '{"_multi":[{}]}', "needs a task"),
        ("--cb_explore 2", '{"_multi":[{}]}', "needs a task"),
        ("--cb_adf", '{"x":1}', "no action"),
        ("--cb_adf", '{"_label_cost":1,"_label_probability":1,"_multi":[{}]}', "_labelIndex"),
        (
            "--cb_adf",
            '{"_label_cost":1,"_label_probability":1,"_labelIndex":1,"_multi":[{}]}',
            "past",
        ),
        ("--cb_adf", '{"_label_cost":1,"_labelIndex":0,"_multi":[{}]}', "no probability"),
        ("--cb_adf", '{"_label_probability":1,"_labelIndex":0,"_multi":[{}]}', "cost"),
        (
            "--cb_adf",
            '{"_label_cost":"NaN","_label_probability":1,"_labelIndex":0,"_multi":[{}]}',
            "cost",
        ),
        ("--cb_adf --dsjson", '{"pdrop":1,"c":{"_multi":[{}]}}', "pdrop"),
    ],
    ids=lambda each: each[:30],
)
def test_a_bad_record_is_named_by_its_line(flags, record, problem):
    error = vwlite(f"{flags} -d {write('d.json', f'{chr(10)}{record}')}", 1).stderr.splitlines()[-1]
    assert "d.json:2:" in error
    assert problem in error


@pytest.mark.parametrize("option", ["--affix +1a", "--redefine a:=b"])
def test_what_vw_would_ignore_is_refused(option):
    assert option.split()[0] in vwlite(f"{option} -d {write('d.json', '{}')}", 2).stderr


def test_blocks_and_threads_change_nothing(monkeypatch):
    rng = random.Random(0)
    text = as_lines(*(random_record(rng, True) for _ in range(300)))
    whole = run("--cb_explore_adf --ftrl --skip_bad_lines", "d.json", text)
    monkeypatch.setattr("vwlite.readers.text.line_blocks.BLOCK_BYTES", 4096)
    assert run("--cb_explore_adf --ftrl --skip_bad_lines --threads 3", "d.json", text) == whole
