"""Any two features work together, or are refused by name before any work starts."""

import os
import random
import re

import pytest

from tests.support import vwlite, write

INPUTS = {"d.vw": "", "d.csv": "--label y", "d.libsvm": ""}
FEATURES = [
    *("--auto", "--piecewise all"),
    *("--ftrl", "--coin", "--adagrad --batch_size 3", "--pegasos", "--coord_descent"),
    *("--oaa 2 --indexing 0", "--binary", "--classweight 1:2", "--confidence"),
    *("--active --simulation", "--sparse_weights", "--quadratic ::", "--ngram 2", "--affix +2"),
    *("--passes 3", "--holdout_after 30", "--validation", "--shuffle", "--examples 35"),
    *("--cache_file cache", "--checkpoint_every 7", "--resume", "--save_per_pass"),
    *("--sweep bit_precision=9,10", "--predictions p", "--raw_predictions r", "--skip_bad_lines"),
    *("--readable_model w", "--invert_hash names", "--top_features 3", "--export_vw vw"),
    *("--predict_only_model", "--metrics_file metrics"),
]
LEARNERS = {"--ftrl", "--coin", "--adagrad", "--pegasos", "--coord_descent"}
REFUSED = {
    "--auto": "--coord_descent --confidence --active --sweep --export_vw",
    "--piecewise": "--export_vw",
    "--confidence": "--adagrad --pegasos --coord_descent --oaa --active --sweep",
    "--active": "--adagrad --pegasos --coord_descent --oaa --sweep",
    "--coord_descent": "--passes --checkpoint_every --resume --save_per_pass --sweep",
    "--sweep": "--checkpoint_every --resume --save_per_pass --predictions --raw_predictions",
    "--oaa": "--binary",
    "--validation": "--holdout_after",
}


def should_be_refused(data, first, second):
    pair = {first.split()[0], second.split()[0]}
    if pair <= LEARNERS or ("--affix" in pair and data != "d.vw"):
        return True
    return any(pair == {one, other} for one in REFUSED for other in REFUSED[one].split())


def write_inputs():
    rng = random.Random(0)
    rows = [(rng.randrange(2), rng.randrange(1, 5), rng.randrange(1, 9)) for _ in range(40)]
    write("d.vw", "".join(f"{y} |a c{c} x:{x + y} |b {y * c}\n" for y, c, x in rows))
    write("d.csv", "y,c,x\n" + "".join(f"{y},c{c},{x + y}\n" for y, c, x in rows))
    write("d.libsvm", "".join(f"{y} {c}:1 7:{x + y}\n" for y, c, x in rows))


@pytest.mark.parametrize("data", INPUTS)
@pytest.mark.parametrize("first", FEATURES[:-1])
def test_with_every_later_feature(data, first):
    for second in FEATURES[FEATURES.index(first) + 1 :]:
        for name in os.listdir():
            os.remove(name)
        write_inputs()
        flags = f"{first} {second}".replace("--validation", f"--validation {data}")
        result = vwlite(f"-d {data} {INPUTS[data]} {flags} --loss_function logistic -f m", None)
        assert (result.status != 0) == should_be_refused(data, first, second), flags
        if result.status == 0:
            assert vwlite(f"-t -i m -d {data}").figure("number of examples") == 40, flags
            continue
        assert result.status == 2, (flags, result.stderr)
        named = set(re.findall(r"--\w+", result.stderr.splitlines()[-1]))
        assert named & set(flags.split()), (flags, result.stderr)
        assert "Reading datafile" not in result.stderr, flags
        assert len(os.listdir()) == len(INPUTS), flags
