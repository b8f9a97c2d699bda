"""--audit: the wheel's lines, and terms that add up to each score."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.models import same_files
from tests.support import COMMAND, numbers, random_lines, split, vw, vwlite, vwlite_process, write

OUR_LEARNERS = [
    "--adagrad --l1 0.01 --l2 0.01 --batch_size 3",
    "--pegasos --loss_function logistic",
    "--decay_sgd --loss_function logistic",
    "--coord_descent",
]
WIDE = "--min_prediction -1000 --max_prediction 1000"


def parse(text):
    """(score, tag, [(name, slot, value, weight, *squares)]) for each pair of lines."""
    lines = text.split("\n")[:-1]
    found = []
    for head, body in zip(lines[::2], lines[1::2], strict=True):
        score, _, tag = head.partition(" ")
        terms = [term.rsplit(":", 3) for term in body.split("\t")[1:]]
        found.append((float(score), tag, [
            (name, int(slot), float(value), *map(float, weight.split("@")))
            for name, slot, value, weight in terms
        ]))  # fmt: skip
    return found


@pytest.fixture
def audit(capfd):
    def run(arguments, program=vwlite):
        capfd.readouterr()
        program([*split(arguments), "--audit", "--quiet"])
        return parse(capfd.readouterr().out)

    return run


def assert_same(ours, theirs):
    assert len(ours) == len(theirs) > 0
    for (score, tag, terms), (their_score, their_tag, their_terms) in zip(
        ours, theirs, strict=True
    ):
        assert (score, tag) == (pytest.approx(their_score, abs=1e-4, rel=1e-4), their_tag)
        # Terms of nearly one size may change places.
        sizes = [abs(value * weight) for _, _, value, weight, *_ in terms]
        assert sizes == pytest.approx(sorted(sizes, reverse=True), rel=1e-4)
        terms, their_terms = sorted(terms), sorted(their_terms)
        assert [each[:3] for each in terms] == [each[:3] for each in their_terms]
        assert [number for each in terms for number in each[3:]] == pytest.approx(
            [number for each in their_terms for number in each[3:]], abs=1e-4, rel=1e-4
        )


@pytest.mark.parametrize("flags", ["", "-p stdout -r stdout --link logistic"])
def test_the_wheels_text_exactly(flags):
    write("d", "1 'one |a x y:2 |b z\n-1 2 'two |b z w c:red | k :3 5\n|a x\n1 |a x |c é\n")
    arguments = f"-d d -a --quiet -q ab --affix +1a {flags}"
    theirs = subprocess.run(
        [COMMAND[0], "-m", "vowpalwabbit", *arguments.split()], capture_output=True, check=True
    )
    assert vwlite_process(arguments).stdout == theirs.stdout.decode()


@pytest.mark.parametrize(
    ("labels", "flags"),
    [
        ("real", "--noconstant -b 5"),
        ("real", "--sgd -l 0.02 --l1 0.001 --l2 0.01"),
        ("real", "--normalized -l 0.1 --sparse_weights -b 30"),
        ("real", "--initial_weight 0.25"),
        ("binary", "--loss_function logistic --link logistic -q :: --cubic abc"),
        ("binary", "--binary --ngram a3 --ngram b2 --skips 1 -q ab --ignore_linear a --ignore c"),
        ("binary", "--affix +1a,-1 --redefine a:=c --hash all --hash_seed 3"),
        ("binary", "--pistol --loss_function logistic"),
        (3, "--oaa 3 -q ab"),
        (11, "--oaa 11 --loss_function logistic --probabilities"),
    ],
)
def test_training_agrees_with_the_wheel(audit, labels, flags):
    write("d", "".join(random_lines(40, labels)))
    theirs = audit(f"-d d {flags}", vw)
    assert_same(audit(f"-d d {flags}"), theirs)


@pytest.mark.parametrize("learner", ["--ftrl --l1 0.5", "--coin"])
def test_the_ftrl_family_has_the_first_of_the_wheels_two_copies(audit, learner):
    write("d", "".join(random_lines(40, extras=False)))
    assert_same(audit(f"-d d {learner}"), audit(f"-d d {learner}", vw)[::2])


@pytest.mark.parametrize(
    "flags", ["--l1 0.001", "--ftrl", "--coin --oaa 3", "--predict_only_model"]
)
def test_a_saved_model_agrees_with_the_wheel(audit, flags):
    write("d", "".join(random_lines(40, 3)))
    vwlite(f"-d d {flags} -f ours")
    vw(f"-d d {flags} -f theirs")
    assert_same(audit("-t -i ours -d d"), audit("-t -i theirs -d d", vw))


def test_later_passes_keep_their_names(audit):
    write("twice", Path(write("d", "".join(random_lines(40)))).read_text() * 2)
    theirs = audit("-d twice -q ab", vw)  # whose own cache loses them
    assert_same(audit("-d d -q ab --passes 2 --holdout_off"), theirs)
    assert_same(audit("-d d -q ab --passes 2 --holdout_off -c"), theirs)
    assert_same(audit("--cache_file d.cache --no_stdin -q ab --passes 2 --holdout_off"), theirs)


def test_classes_from_zero_are_in_the_wheels_order(audit):
    write("d", "0 | a\n2 | b\n1 | a c\n0 | c\n")
    assert_same(audit("-d d --oaa 3"), audit("-d d --oaa 3 --indexing 0", vw))


@pytest.mark.parametrize("learner", OUR_LEARNERS)
@pytest.mark.parametrize("classes", ["", "--oaa 3"])
def test_the_terms_add_up_to_the_score_and_the_audit_changes_nothing(audit, learner, classes):
    write("d", "".join(random_lines(60, 3 if classes else "binary")))
    flags = f"-d d {learner} {classes} -q ab --cross b,c {WIDE}"
    vwlite(f"{flags} -f plain -r r")
    for found in (audit(f"{flags} -f m -r audited"), audit("-t -i m -d d")):
        sums = [sum(value * weight for _, _, value, weight in terms) for *_, terms in found]
        assert sums == pytest.approx([score for score, *_ in found], abs=2e-4, rel=1e-4)
        assert len(sums) == numbers("r").size
        assert any(sums)
    assert Path("r").read_bytes() == Path("audited").read_bytes()
    assert same_files("m", "plain")


def test_names_follow_an_example_across_pieces_and_batches(audit):
    words = [[f"w{row}_{at}" for at in range(60)] for row in range(150)]
    write("d", "".join(f"1 |a {' '.join(row)}\n" for row in words))
    for row, (*_, terms) in zip(words, audit("-d d -q aa --noconstant -t"), strict=True):
        assert terms[-1][0] == f"a^{row[-1]}*a^{row[-1]}"


def test_an_ngram_keeps_its_text_values(audit):
    write("d", "1 | a c:red |n a c:red\n")
    [(*_, terms)] = audit("-d d --ngram 2")
    assert {"a^c^red", "n^a^c^red"} < {name for name, *_ in terms}


def test_a_tables_cell_cannot_break_the_lines(audit):
    write("d.csv", 'y,age,city\n1,30,"New\nYork\tNY"\n0,2.5,Paris\n')
    first, _ = audit("-d d.csv --label y")
    assert [each[0] for each in first[2]] == ["age^age", "city^city=New_York_NY", "Constant"]


def test_skipped_lines_and_commands_have_no_audit():
    lines = "1 | a\nbad | b\nsave\n-1 | a:1e30\n-1 | c\n"
    shown = vwlite_process("-a -p stdout --skip_bad_lines -f m", stdin=lines).stdout.splitlines()
    first, last = ["0", "\ta:92594", "0"], ["0.253466", "\tConstan", "0.253466"]
    assert [line[:8] for line in shown] == [*first, "nan", "nan", *last]


def test_a_live_pipe_is_answered_and_a_closed_one_ends_quietly():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "-a", "--quiet"], bufsize=0, **pipes) as process:
        process.stdin.write(b"1 | a\n")
        assert process.stdout.readline() == b"0\n"
        process.stdout.close()
        process.stdin.write(b"1 | a\n")
        process.stdin.close()
        assert (process.wait(60), process.stderr.read()) == (141, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
def test_a_full_device():
    write("d", "1 | a\n")
    with open("/dev/full", "w") as full:
        done = subprocess.run([*COMMAND, "d", "-a", "-f", "m"], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, sorted(os.listdir())) == (1, ["d", "m.checkpoint"])
    assert b"cannot write stdout: No space left" in done.stderr
