import dask
import pytest

from vwlite.options.config import OPTIONS
from vwlite.sklearn import VWRegressor
from vwlite.sklearn.messages import PARAMETERS, with_parameters


def test_the_parameters_are_the_estimators():
    assert set(PARAMETERS) == VWRegressor().get_params().keys() & OPTIONS.keys()


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("give --categorical a--b or --drop a--b", "give categorical='a--b' or drop='a--b'"),
        (
            "table of -b 12 is full; try -b 16",
            "table of bit_precision=12 is full; try bit_precision=16",
        ),
        ("--l1 does nothing for --coin", "l1= does nothing for learner='coin'"),
        ("with --loss_function logistic, and", "with loss_function='logistic', and"),
        ("raise --cd_rounds or --l2, or go on with -i", "raise options['cd_rounds'] or l2="),
        ("give --link identity", "give options={'link': 'identity'}"),
        ("if it is a mark, give --decimal_comma", "if it is a mark, convert the column to numbers"),
        ("from -1 to 1, like '--x'", "from -1 to 1, like '--x'"),
    ],
)
def test_flags_become_parameters(message, expected):
    assert with_parameters(message) == expected


def test_dask_hands_an_estimator_on_whole():
    """It would take a dataclass apart, and build it again by position."""
    blank, fitted = VWRegressor(l2=0.5), VWRegressor().fit([[1.0], [2.0]], [1.0, 2.0])
    assert dask.compute(blank, fitted, dask.delayed(1)) == (blank, fitted, 1)
