import struct

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import vwlite as package
from tests.fast_path import text_parser
from tests.reference import text as reference
from tests.support import assert_parity, numbers, vwlite, write
from vwlite.core.buffer import Buffer
from vwlite.readers.codec import decode, encode


def parse(text, **options):
    return reference.decode_rows(encode(text_parser(**options).parse(Buffer(text))))


names = st.one_of(
    st.binary(min_size=1, max_size=20).map(lambda raw: raw.translate(None, b" \t\r\n:|\0") or b"x"),
    st.from_regex(rb"\A[0-9]{1,24}\Z"),
    st.from_regex(rb"\A[0-9a-f/;]{1,17}\Z"),
)
values = st.one_of(
    st.from_regex(rb"\A[0-9]{0,4}\.?[0-9]{1,4}\Z"),
    st.from_regex(rb"\A[+-]?[0-9]{1,9}\.?[0-9]{0,12}([eE][+-]?[01]?[0-9])?\Z"),
    st.sampled_from([b"red", b"e", b"nancy", b"a:b", b"-", b"."]),
)
tokens = st.one_of(names, st.tuples(names | st.just(b""), values).map(b":".join))
segments = st.tuples(
    st.sampled_from([b"", b"a", b"b", b"7", b"n:2", b":"]).filter(b":".__ne__) | names,
    st.lists(tokens, max_size=20),
    st.sampled_from([b" ", b" ", b" ", b"\t", b"  "]),
).map(lambda parts: b"|" + parts[2].join([parts[0], *parts[1]]))


@settings(max_examples=60)
@given(
    st.lists(st.lists(segments, min_size=1, max_size=4), min_size=1, max_size=3),
    st.integers(0, 2**32 - 1),
    st.booleans(),
)
def test_any_well_formed_text_matches_the_obvious_reader(lines, seed, hash_all):
    lines = [b"1 " + b" ".join(line) for line in lines]
    rows = parse(b"\n".join(lines), hash_seed=seed, hash="all" if hash_all else "strings")
    assert [row["features"] for row in rows] == [
        reference.features(line, seed, hash_all) for line in lines
    ]


@pytest.mark.parametrize("seed", range(4))
def test_long_stretches_match_the_obvious_reader(seed):
    """These take the vector loops, and overflow the queue of names."""
    rng = np.random.default_rng(seed)

    def name():
        return "".join(
            rng.choice(list(rng.choice(["0123456789", "0123456789abcdé/;"])), rng.integers(1, 19))
        )

    def number():
        digits = str(rng.integers(0, 10 ** rng.integers(1, 9))).zfill(rng.integers(1, 5))
        point = rng.integers(0, len(digits) + 3)
        return digits if point > len(digits) else f"{digits[:point]}.{digits[point:]}"

    shapes = [
        name,
        lambda: f"{name()}:{number()}",
        lambda: f"|{rng.choice(['a', 'b', '', 'ns'])} {name()}",
    ]
    lines = [
        (
            "1 | "
            + " ".join(
                shapes[shape]()
                for shape in rng.integers(0, 3, 4)
                for _ in range(rng.integers(0, 300))
            )
        ).encode()
        for _ in range(8)
    ]
    assert [row["features"] for row in parse(b"\n".join(lines))] == list(
        map(reference.features, lines)
    )


@pytest.mark.parametrize("decimals", range(10))
def test_scientific_numbers_in_a_row_are_each_read_as_alone(decimals):
    """Eight at a time, they take a vector loop. One byte of one is changed, to any that is near."""
    rng = np.random.default_rng(decimals)
    for _ in range(300):
        sizes = rng.uniform(-1, 1, 8) * 10.0 ** rng.integers(-17, 9, 8)
        widths = np.where(rng.random(8) < 0.9, decimals, rng.integers(0, 10, 8)).tolist()
        tokens = [bytearray(b"%.*e" % pair) for pair in zip(widths, sizes, strict=True)]
        changed = tokens[rng.integers(8)]
        changed[rng.integers(len(changed))] = rng.choice(list(b"0123456789eE+-.,/;dfD\xb0\xe5"))
        features = [b" %d:%s" % pair for pair in enumerate(tokens)]
        [together] = parse(b"1 |a_long_namespace" + b"".join(features))
        alone = parse(b"\n".join(b"1 |a_long_namespace" + feature for feature in features))
        assert together["role"] == max(row["role"] for row in alone)
        if together["role"] == 1:
            assert together["features"] == [each for row in alone for each in row["features"]]


@pytest.mark.parametrize("decimals", range(10))
def test_numbers_of_one_scientific_format_are_pythons(decimals):
    rng = np.random.default_rng(decimals)
    numbers = rng.uniform(-1, 1, (40, 50)) * 10.0 ** rng.integers(-17, 11, (40, 50))
    tokens = [[b"%.*e" % (decimals, number) for number in row] for row in numbers]
    rows = parse(b"\n".join(b"1 |a_long_namespace x:" + b" x:".join(row) for row in tokens))
    values = [[feature[2] for feature in row["features"]] for row in rows]
    assert values == [[np.float32(float(token)) for token in row] for row in tokens]


@given(names, names, st.integers(0, 2**32 - 1), st.sampled_from(["strings", "all"]))
def test_hash_feature_is_the_parsers_hash(name, namespace, seed, mode):
    [row] = parse(b"1 |" + namespace + b" " + name, hash_seed=seed, hash=mode)
    assert row["features"][0][1] == package.hash_feature(
        name, namespace, bits=32, hash_seed=seed, hash=mode
    )


def test_hash_feature_gives_vws_slots():
    assert (package.hash_feature("a"), package.hash_feature("a", "ns")) == (92594, 180474)


@settings(max_examples=400)
@given(
    st.floats(-3e38, 3e38).flatmap(
        lambda x: st.sampled_from([repr(x), f"{x:.7e}", f"{x:.3f}", f"{x:g}"])
    )
    | st.from_regex(r"\A[+-]?[0-9]{0,25}\.[0-9]{1,60}([eE]-?[0-9])?\Z")
)
@example("1.00000005960464477539062500000001")  # beside the midpoint of two float32s
@example("16777217")
@example("3e-250")
@example("0." + "0" * 900 + "1e901")
@example("1" * 1000 + "e-999")
def test_a_number_is_float32_of_pythons_float(token):
    [row] = parse(f"{token} | padding x:{token}".encode())
    expected = np.float32(float(token))
    assert struct.pack("f", row["label"]) == expected.tobytes()
    assert [value for _, _, value in row["features"][1:]] == [expected] * bool(expected)


@pytest.mark.parametrize(
    "token", ["1.2.3", "1,5", "12kg", "1..", "1-2", "1/2", "1e", "0x10", "1_0", "5\xe9"]
)
def test_a_malformed_number_is_found_among_sound_ones(token):
    line = "1 | padding " + "a:1.5 " * 5 + f"b:{token} " + "c:2 " * 5
    assert parse(line.encode())[0]["role"] == 4


@pytest.mark.parametrize(
    ("line", "label", "weight", "base", "tag"),
    [
        (b"1 2 0.5 't | a", 1, 2, 0.5, b"t"),
        (b"1 t|a b", 1, 1, 0, b"t"),
        (b"1 2|a b", 1, 1, 0, b"2"),
        (b"+1\t| a", 1, 1, 0, b""),
        (b"\xef\xbb\xbf  -1  'a:b |a\r\n", -1, 1, 0, b"a:b"),
        (b"1|a b", None, 1, 0, b"1"),
        (b"| a", None, 1, 0, b""),
    ],
)
def test_heads(line, label, weight, base, tag):
    [row] = parse(line)
    found = row["label"] if row["role"] == 1 else None
    assert (found, row["weight"], row["base"], row["tag"]) == (label, weight, base, tag)


def test_odd_corners_of_the_grammar_agree_with_vw():
    lines = [
        "| a: 3 b",
        "| a: b c",
        "| a: ",
        "| a:",
        "| a:b:c : d",
        "| :x :",
        "| :2 :0 :3",
        "|a:2 x|b y:2|a z",
    ]
    lines += [
        "|7 5 007 4294967301",
        "| é -1 1.0",
        "|n:3 c:red",
        "|a|b|| x",
        "|\tx\ty",
        "| \x01a\x02 7\x03",
    ]
    write("d", "".join(f"{at % 3} {line}\n" for at, line in enumerate(lines * 3)))
    assert_parity("--ftrl -q :: -d d")


def test_a_bar_always_opens_a_segment_and_words_are_text():
    assert parse(b"1 | c:red|b x g:e n:nancy") == parse(b"1 | c:red |b x g:e n:nancy")
    assert len(parse(b"1 | c:red|b x g:e n:nancy")[0]["features"]) == 4


BAD_LINES = [
    ("1 | p:3,75 q:2", 5, "'p:3,75' is not a number"),
    ("1 | t:12:30:45 ok", 5, "'t:12:30:45'"),
    ("1 | a w:12kg", 7, "'w:12kg'"),
    ("yes | a", 1, "the label 'yes'"),
    ("1-2 | a", 1, "the label '1-2'"),
    ("3,75 | a", 1, "the label '3,75'"),
    ("label |f features", 1, "header row"),
    ("1 | a:inf", 5, "infinite"),
    ("1 | a:1e39", 5, "infinite"),
    ("1 |n:1e30 a:1e30", 11, "infinite"),
    ("-inf | a", 1, "infinite"),
    ("nan | a", 1, "the label 'nan'"),
    ("1 nan | a", 3, "importance"),
    ("1 -1 | a", 3, "importance '-1'"),
    ("1 id7 | a", 3, "a tag begins with a quote"),
    ("1 1 x | a", 5, "the base"),
    ("1 1 0 4 | a", 7, "one word too many"),
    ("1 |n: a", 4, "namespace"),
    ("1 |:2 a", 4, "namespace"),
    ("x\t1 | a", 2, "a tab"),
    ("1 | a\rb c", 6, "carriage return"),
    ("1 | a\0", 6, "NUL"),
    ("1,0.5,3", 1, "--csv"),
    ("1 3:0.5 7:1", 1, "--libsvm"),
]


@pytest.mark.parametrize(("line", "column", "cause"), BAD_LINES)
def test_a_bad_line_stops_the_run_and_the_old_model_stays(line, column, cause):
    write("d.txt", f"1 | a\n\n{line}\n1 | b\n")
    write("m", "the old model")
    result = vwlite("--ftrl -d d.txt -f m --quiet", status=1)
    assert f"d.txt:3:{column}: " in result.stderr
    assert cause in result.stderr
    assert open("m").read() == "the old model"  # noqa: SIM115


def test_skipped_lines_leave_no_trace_but_nan_and_a_count():
    good = [f"{at % 2} | a{at % 5} b\n" for at in range(len(BAD_LINES))]
    write("clean", "".join(good))
    write("dirty", "".join(f"{line}{bad[0]}\n" for line, bad in zip(good, BAD_LINES, strict=True)))
    clean = vwlite("--ftrl --passes 2 --holdout_period 3 -d clean -p clean.p")
    dirty = vwlite("--ftrl --passes 2 --holdout_period 3 -d dirty -p dirty.p --skip_bad_lines")
    assert np.isnan(numbers("dirty.p")[1::2]).all()
    assert (numbers("dirty.p")[::2] == numbers("clean.p")).all()
    assert dirty.loss == clean.loss
    assert dirty.stderr.count("skipped dirty:") == 10
    assert dirty.figure("bad lines skipped") == len(BAD_LINES)


def test_missing_values_are_dropped_with_one_warning():
    assert parse(b"1 | a:nan b c:NaN")[0]["features"] == parse(b"1 | b")[0]["features"]
    warned = vwlite(f"--quiet -d {write('d', '1 | a:nan b c:NaN')}").stderr
    assert warned.count("dropped 2 missing values") == 1


def test_control_bytes_in_a_message_are_escaped():
    assert "\x1b" not in vwlite("-d " + write("d", "\x1b[31m | a\n"), status=1).stderr


@given(
    st.lists(
        st.sampled_from([bytes([each]) for each in b" \t\r\n:|'.-e01a\0\xef"]), max_size=80
    ).map(b"".join)
)
def test_any_bytes_give_rows_that_survive_the_cache(text):
    encoded = encode(text_parser(affix="+2,-1a", audit=True).parse(Buffer(text)))
    assert bytes(encode(decode(encoded))) == bytes(encoded)
    assert parse(text) == parse(text.replace(b"\n", b"\n \t\n\r\n"))
