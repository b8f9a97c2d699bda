"""The compiled formatting of numbers, against printf's. A base puts any number in -r."""

from pathlib import Path

import numpy as np

from tests.support import vwlite, write


def test_scores_are_printed_as_printf_does():
    rng = np.random.default_rng(0)
    scores = (
        (rng.choice([-1, 1], 5000) * 10 ** rng.uniform(-9, 12, 5000)).astype(np.float32).tolist()
    )
    scores += [
        0.0,
        1.0,
        -3.0,
        0.5,
        2.0**-7,
        3 * 2.0**-7,
        -(2.0**-30),
        float(np.float32(0.9999996)),
        2.0**127,
    ]
    write("d", "".join(f"0 0 {score!r} |\n" for score in scores))
    vwlite("-t -d d -r r")
    assert Path("r").read_text().split() == [
        f"{x:.0f}" if x == int(x) else f"{x:.6f}" for x in scores
    ]


def test_class_scores_are_printed_as_printf_does():
    rng = np.random.default_rng(0)
    values = (10 ** rng.uniform(-19, 8, 5000)).astype(np.float32).tolist()
    values += [1, 0.5, 100, 999999.5, 0.099999994, 0.01, 1e-4, 9.999996e-5, 1e-5, 2.0**-9, 1.5e-12]
    vwlite(
        f"--oaa 2 --sgd -l 0.5 --power_t 0 --noconstant -d {write('d', '1 | a')} -f m"
    )  # weights 1 and -1
    write("d", "".join(f"| a:{value!r}\n" for value in values))
    vwlite("-t -i m -d d --scores -p p --min_prediction -1e9 --max_prediction 1e9")
    expected = [f"1:{float(x):g} 2:{-float(x):g}" for x in np.float32(values)]
    assert Path("p").read_text().splitlines() == expected
