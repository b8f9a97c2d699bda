"""The winner of --oaa is found eight classes at a time, and among the rest one by one."""

from pathlib import Path

import pytest

from tests.support import vwlite, write


def predictions(classes, lines):
    """Each class has a feature whose weight is above 1 for it, and below -1 for the others."""
    write("d", "".join(f"{label} | f{label}\n" for label in range(1, classes + 1)))
    vwlite(f"d --oaa {classes} --sgd -l 100 --loss_function logistic --noconstant -f m")
    vwlite(f"{write('new', ''.join(lines))} -t -i m --skip_bad_lines -p p")
    return Path("p").read_text().split()


@pytest.mark.parametrize("classes", [7, 8, 9, 16, 19])
def test_every_class_can_win(classes):
    labels = [str(label) for label in range(1, classes + 1)]
    assert predictions(classes, (f"| f{label}\n" for label in labels)) == labels


@pytest.mark.parametrize("classes", [7, 8, 9, 16, 19])
def test_a_score_that_is_no_number_makes_a_bad_line_in_any_class(classes):
    lines = [f"| f{label}:3e38 f{label + 1}:3e38\n" for label in range(1, classes)]
    assert predictions(classes, ["| f2:3e38\n", *lines]) == ["2"] + ["nan"] * len(lines)
