import numpy as np
import pytest

from tests.models import metadata
from tests.support import assert_same_predictions, numbers, random_lines, vw, vwlite, write

LINES = [line.split(" ", 1) for line in random_lines(300, "real", extras=False)]
LABELS = np.array([float(label) for label, _ in LINES])


def write_scaled():
    return write("d.vw", "".join(f"{5000 + 256 * float(y)} {rest}" for y, rest in LINES))


@pytest.mark.parametrize("flags", ["", "--ftrl", "--coin", "--loss_function quantile"])
def test_it_learns_as_vw_does_from_standardized_labels(flags):
    vwlite(f"{write_scaled()} {flags} --label_mean 5000 --label_scale 256 -f ours")
    vwlite("d.vw -t -i ours -p p")
    vw(f"-d {write('plain.vw', ''.join(map(' '.join, LINES)))} {flags} -f theirs")
    vw("-d plain.vw -t -i theirs -p theirs.p")
    assert_same_predictions((numbers("p") - 5000) / 256, "theirs.p")


def test_the_flag_measures_the_labels():
    vwlite(f"{write_scaled()} --standardize_label -f m")
    settings = metadata("m", "settings")
    assert settings["label_mean"] == pytest.approx(5000 + 256 * LABELS.mean())
    assert settings["label_scale"] == pytest.approx(256 * LABELS.std())


def test_the_loss_is_in_the_labels_units():
    vwlite(f"{write_scaled()} --standardize_label -f m")
    loss = vwlite("d.vw -t -i m -p p").loss
    assert loss == pytest.approx(np.mean((numbers("p")[:, 0] - 5000 - 256 * LABELS) ** 2), rel=1e-4)
