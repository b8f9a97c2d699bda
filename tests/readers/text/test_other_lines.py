"""fastText's format, and lines of the formats that are only recognised."""

from pathlib import Path

import pytest

from tests.support import numbers, vwlite, write

ROWS = [("fruit", "ripe red apple"), ("tool", "steel claw hammer"), ("pet", "red 2 cat")] * 9


def predictions(arguments):
    vwlite(f"{arguments} -p out")
    return Path("out").read_text()


def test_fasttext_means_the_words_of_vw_text():
    write("d.txt", "".join(f"__label__{label} {text}\n" for label, text in ROWS))
    write("d.vw", "".join(f"{label} | {text}\n" for label, text in ROWS))
    assert "--fasttext" in vwlite("d.txt", status=1).stderr
    expected = predictions("d.vw --oaa 3 --named_labels fruit,tool,pet")
    assert predictions("d.txt --fasttext -f m") == expected
    assert predictions(f"{write('new.txt', 'claw at 12:30')} -t -i m") == "tool\n"


def test_a_second_fasttext_label_is_a_bad_line():
    write("d.txt", "__label__a x\n__label__b y\n__label__a __label__b z\n")
    assert "d.txt:3:12: '__label__b' is a second" in vwlite("d.txt --fasttext", status=1).stderr


def test_a_model_of_libsvm_needs_no_flag():
    vwlite(f"{write('d.txt', '1 1:1 3:0.5' + chr(10) + '-1 2:1')} --libsvm -f m")
    as_text = write("e.txt", "1 | 1:1 3:0.5\n-1 | 2:1\n")
    assert predictions("d.txt -t -i m") == predictions(f"{as_text} -t -i m")


@pytest.mark.parametrize(
    ("name", "line", "flags"),
    [("d.vw", "{} | 1:{}", ""), ("d.svm", "{} 1:{}", ""), ("d.csv", "{},{}", "--label y")],
)
def test_positive_works_for_every_format(name, line, flags):
    rows = [line.format(label, 2 * label - 3) + "\n" for label in [1, 2] * 20]
    write(name, "y,x\n" * bool(flags) + "".join(rows))
    flags += " --loss_function logistic"
    assert "--positive 2" in vwlite(f"{name} {flags}", status=1).stderr
    vwlite(f"{name} {flags} --positive 2 -f m")
    assert predictions(f"{name} -t -i m --binary") == "1\n2\n" * 20
    vwlite(f"{name} -t -i m -p p")
    assert numbers("p")[1] > 0


@pytest.mark.parametrize(
    ("name", "line", "named"),
    [("d.ffm", "1 0:3:1 1:17:0.5", "libffm"), ("d.svm", "1,3 2:0.5", "multi-label libsvm")],
)
def test_a_foreign_format_is_named(name, line, named):
    assert named in vwlite(write(name, line + "\n"), status=1).stderr


def test_a_no_break_space_cannot_hide_in_a_label():
    write("d.txt", "__label__a\N{NO-BREAK SPACE}x\n__label__b y\n")
    assert "no-break space" in vwlite("d.txt --fasttext", status=1).stderr
