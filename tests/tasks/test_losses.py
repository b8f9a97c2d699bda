import numpy as np
import pytest

from tests.support import vwlite, write


@pytest.mark.parametrize("label", [-1, 1, 0.25])
@pytest.mark.parametrize("size", [1e-4, 0.5, 3, 12, 45])
def test_logistic_losses_that_are_taken_in_vectors_are_numpys(size, label):
    """With no features, each score is the line's base."""
    scores = np.random.default_rng(0).uniform(-size, size, 301).astype("float32")
    lines = "".join(f"{label} 2 {score:.9g} |\n" for score in scores)
    flags = "--loss_function logistic --logistic_min -1 --logistic_max 1 --noconstant"
    share, exact = (label + 1) / 2, scores.astype("float64")
    losses = share * np.logaddexp(0, -exact) + (1 - share) * np.logaddexp(0, exact)
    found = vwlite(f"{flags} -d {write('d', lines)}").loss
    assert found == pytest.approx(losses.mean(), abs=1e-6, rel=3e-7)
