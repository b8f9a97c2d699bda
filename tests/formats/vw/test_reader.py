"""-i with VW's own files. tests/test_differential.py crosses random models of every learner."""

import struct
from pathlib import Path

import mmh3
import pytest

from tests.support import (
    assert_same_predictions,
    random_lines,
    vw,
    vwlite,
    vwlite_process,
    write,
)


@pytest.fixture(autouse=True)
def _data():
    for name, seed in (("first", 0), ("second", 1)):
        write(f"{name}.txt", "".join(random_lines(60, seed=seed, extras=False)))


def trained(flags=""):
    vw(f"{flags} -d first.txt -f vw.model")
    return Path("vw.model").read_bytes()


def assert_as_in_vw(flags="-t", model="vw.model", theirs=None):
    result = vwlite(f"-i {model} {flags} -d second.txt -p ours.p")
    vw(f"-i {theirs or model} {flags} -d second.txt -p theirs.p")
    assert_same_predictions("ours.p", "theirs.p")
    return result.stderr


def refusal(content):
    return vwlite(f"-t -i {write('bad.model', content)} -d second.txt", status=1).stderr


def header(version="9.11.9", options="", bits=18, lda=0, score_range=(-1, 1)):
    """Written apart from vwlite's own writer, which knows only the newest version."""

    def string(text):
        return [struct.pack("<I", len(text) + 1), text.encode() + b"\0"]

    first = b"".join(string(version))
    pieces = [] if version in ("8.0.0", "8.0.1", "8.0.2") else string("")
    pieces += [b"m", *(struct.pack("<f", bound) for bound in score_range)]
    pieces += [*(struct.pack("<I", number) for number in (bits, lda, 0, 0)), *string(options)]
    checksum = 0
    for piece in [first + b"".join(pieces)] if version == "8.0.1" else pieces:
        checksum = mmh3.hash(piece, checksum, signed=False)
    return first + b"".join(pieces) + struct.pack("<II", 4, checksum) * (version != "8.0.0")


def body(content, options=""):
    start = header(options=options)
    assert content.startswith(start)
    return content[len(start) :]


@pytest.mark.parametrize(
    "flags", ["", "--ftrl", "--pistol", "--coin", "--sgd -l 0.1", "--adaptive -l 0.1"]
)
@pytest.mark.parametrize("use", ["-t", ""])
def test_the_file_alone_says_how_to_go_on(flags, use):
    trained(f"{flags} -q ab --ngram a2 --hash_seed 3 --ignore c --link logistic -b 12")
    assert_as_in_vw(f"{use} --loss_function logistic")


@pytest.mark.parametrize("flags", ["", "--sgd -l 0.1"])
def test_training_on_from_bare_weights(flags):
    trained("--predict_only_model")
    assert_as_in_vw(flags)


def test_bare_weights_that_training_would_discard_are_refused():
    trained("--ftrl --predict_only_model")
    assert "discard" in vwlite("-i vw.model -d second.txt", status=1).stderr


@pytest.mark.parametrize("bits", [30, 31, 32])
def test_slot_numbers_widen_at_31_bits(bits):
    trained(f"-b {bits} --sparse_weights -q ab")
    assert_as_in_vw("--sparse_weights")


def test_a_model_of_many_chunks_from_a_pipe():
    content = trained("--initial_t 2 -b 17")
    vwlite_process("-i /dev/stdin -d second.txt -p ours.p", stdin=content)
    vw("-i vw.model -d second.txt -p theirs.p")
    assert_same_predictions("ours.p", "theirs.p")


@pytest.mark.parametrize(
    "flags", ["--sgd -l 0.1 --initial_t 0.1", "--initial_t 3 --sparse_weights"]
)
def test_the_starting_time_is_taken_from_the_state(flags):
    trained(flags)
    vw(f"-i vw.model {flags} -d second.txt -p theirs.p")
    for again in ("", flags):
        vwlite(f"-i vw.model {again} -d second.txt -p ours.p")
        assert_same_predictions("ours.p", "theirs.p")


def test_each_class_keeps_its_state():
    write("first.txt", "".join(random_lines(60, 3, extras=False)))
    write("second.txt", "".join(random_lines(60, 3, seed=1, extras=False)))
    trained("--oaa 3 --per_model_save_load")
    assert_as_in_vw("--scores")


def test_classes_from_0_are_not_silently_shifted():
    for name in ("first.txt", "second.txt"):
        write(name, "0 | a\n1 | b\n2 | c\n" * 3)
    trained("--oaa 3")
    assert "--indexing" in vwlite("-i vw.model -d second.txt", status=1).stderr
    assert_as_in_vw("--indexing 0")


def test_totals_carry_on():
    trained()
    flags = "-i vw.model -d second.txt --preserve_performance_counters"
    ours, theirs = vwlite(flags), vw(flags)
    for name in (
        "weighted example sum",
        "weighted label sum",
        "total feature number",
        "average loss",
    ):
        assert ours.figure(name) == pytest.approx(theirs.figure(name))
    assert ours.figure("number of examples") == 120


def test_it_says_what_the_file_cannot_hold_and_a_converted_model_holds_it():
    trained("--ftrl -q aa --permutations --loss_function logistic")
    said = assert_as_in_vw("-t --permutations --loss_function logistic")
    assert all(
        flag in said for flag in ("--permutations", "--loss_function", "--ftrl_alpha", "--l1")
    )
    assert "--decay_learning_rate" not in said
    vwlite("-t -i vw.model --permutations --loss_function logistic -d /dev/null -f converted")
    assert "warning" not in vwlite("-t -i converted -d second.txt -p ours.p").stderr
    assert_same_predictions("ours.p", "theirs.p")


@pytest.mark.parametrize(
    "flag", ["-q ab", "--coin", "-b 20", "-t --cross a,b", "--adagrad", "--sgd"]
)
def test_a_flag_that_the_weights_do_not_suit_is_refused(flag):
    trained()
    assert "disagrees" in vwlite(f"-i vw.model {flag} -d second.txt", status=2).stderr


@pytest.mark.parametrize(
    "flags", ["-q 'a '", "--keep ' a'", "--ignore ' '", "--redefine ' :=a' -q ' b'"]
)
def test_a_space_among_the_options_which_vw_itself_misreads(flags):
    trained(flags)
    vwlite(f"{flags} -d first.txt -f native")
    for model in ("vw.model", "native"):
        vwlite(f"-i {model} -d second.txt -p {model}.p")
    assert_same_predictions("vw.model.p", "native.p")


def test_letters_that_vw_scrambled_are_asked_for():
    trained(r"--ignore '\x20'")
    said = vwlite(r"-t -i vw.model --ignore '\x20' -d second.txt -p ours.p").stderr
    vwlite(r"--ignore '\x20' -d first.txt -f native")
    vwlite("-t -i native -d second.txt -p theirs.p")
    assert "--ignore" in said
    assert_same_predictions("ours.p", "theirs.p")


@pytest.mark.parametrize(
    "flags", ["", "--adaptive -l 0.1", "--l1 0.002", "--sparse_weights", "-b 31 --sparse_weights"]
)
def test_a_model_saved_under_t_which_vw_itself_misreads(flags):
    trained(flags)
    vw(f"-t -i vw.model {flags} -d first.txt -f again")
    assert_as_in_vw(f"-t {flags}", "again", theirs="vw.model")


@pytest.mark.parametrize("saving", ["", "--predict_only_model"])
@pytest.mark.parametrize("start", ["", "-i start"])
def test_active_models_with_and_without_their_two_numbers(saving, start):
    vw("-d second.txt -f start")
    if start:
        content = Path("start").read_bytes()
        numbers = struct.pack("<2f", -1, 1)
        write("active", header(options=" --active") + numbers + body(content))
    vw(f"{start} {saving} -d first.txt -f plain")
    # So mellow that it asks for every label, and learns what the plain run does.
    trained(f"{start.replace('start', 'active')} {saving} --active --simulation --mellowness 1e6")
    assert "--active" in assert_as_in_vw(theirs="plain")


@pytest.mark.parametrize(
    "version", ["8.0.0", "8.0.1", "8.0.2", "8.0.3", "8.6.1", "9.1.0", "10.0.0"]
)
def test_predict_only_files_of_other_versions(version):
    weights = body(trained("--predict_only_model -q ab"), " --quadratic ab")
    write("vw.model", header(version, " --hash_seed 0 --quadratic ab --link=logistic ") + weights)
    said = assert_as_in_vw()
    assert ("--noconstant" in said) == (version != "10.0.0")
    assert ("knows those up to" in said) == (version == "10.0.0")


@pytest.mark.parametrize("version", ["8.7.0", "8.11.0"])
@pytest.mark.parametrize(
    ("learner", "notice"),
    [("", "--learning_rate"), (" --ftrl", "0.005"), (" --coin", "--ftrl_beta")],
)
def test_resumable_files_before_9(version, learner, notice):
    penalties = "" if learner else "--l1 0.001 --l2 0.01"
    rest = body(trained(f"{learner} {penalties}"), learner)
    owed = " --l1_state {} --l2_state {}".format(*struct.unpack("<2d", rest[113:129]))
    options = f"{learner} --save_resume{owed if penalties else ''}"
    write("old.model", header(version, options) + rest[:113] + rest[129:])
    assert_as_in_vw(penalties, "old.model")
    said = assert_as_in_vw(penalties, "old.model", theirs="vw.model")
    assert notice in said
    assert ("common factor" in said) == (learner == " --coin" and version == "8.7.0")


@pytest.mark.parametrize(
    "flags", ["--nn 2", "--lrq ab2", "--spelling a", "--boosting 2", "--stage_poly"]
)
def test_a_feature_that_vwlite_lacks_is_named(flags):
    assert f"needs {flags.split()[0]}" in refusal(trained(flags))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (header("7.10.2") + b"\0", "VW 7.10.2"),
        (header("8.6.1") + b"\1" + bytes(112), "--predict_only_model"),
        (header(lda=5) + b"\0", "--lda"),
        (header(bits=40) + b"\0", "--bit_precision must be at most 32"),
        (header(options=" --oaa 4000000000") + b"\0", "--oaa must be at most"),
        (header(options=r" --quadratic a\x80") + b"\0", "the constant"),
        (header(options=" --oaa") + b"\0", "--oaa is damaged"),
        (header(score_range=(1, -1)) + b"\0", "range"),
        (header()[:11] + b"\xff\xff\xff\xff" + bytes(99), "claims more"),
        (header()[:33] + b"\xff\xff\xff\x00" + bytes(99), "claims more"),
        (header(bits=4) + b"\0" + struct.pack("<If", 16, 1), "outside the table"),
        (header() + b"\0" + struct.pack("<If", 1, float("inf")), "not finite"),
        (b"Version 9.11.9\nId \n", "--readable_model"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(content, message):
    assert message in refusal(content)


def test_every_altered_byte_of_the_header_is_noticed():
    content = trained("-q ab --id note --ngram 2 --predict_only_model -b 3")
    end = content.index(b"ab\0") + 3 + 8
    for at in range(11, end):  # nothing covers the version
        assert "cannot load" in refusal(content[:at] + bytes([content[at] ^ 4]) + content[at + 1 :])


@pytest.mark.parametrize(("offset", "number"), [(40, -3), (8, -1), (128 + 8, -1)])
def test_state_that_cannot_be_is_noticed(offset, number):
    content = bytearray(trained())
    struct.pack_into("<f", content, len(header()) + 1 + offset, number)
    assert "damaged" in refusal(content)


def test_truncation_is_noticed_as_far_as_the_format_allows():
    write("first.txt", "1 | 1 2\n-1 | 2 3\n")
    content = trained("--ftrl")
    between_records = range(len(content) - 4 * 16, len(content), 16)
    for size in {*range(0, len(content), 3), *between_records}:
        if size in between_records:
            result = vwlite(f"-t -i {write('cut', content[:size])} -d second.txt")
            assert "may be cut short" in result.stderr
        else:
            assert "cannot load" in refusal(content[:size])
    assert "cut short" not in assert_as_in_vw()
