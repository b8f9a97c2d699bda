import random

import pytest

from tests.support import random_lines, real_data, vwlite, write
from vwlite import Workspace

RUNS = "have similar labels"
SORTED, LOSES, CROWDED = "sorted by label", "loses to a constant", "% full"


def warnings(lines, flags=""):
    return vwlite(f"{write('d.vw', ''.join(lines))} --quiet {flags}").stderr


@pytest.mark.parametrize(("labels", "flags"), [("binary", ""), ("real", ""), (5, "--oaa 5")])
@pytest.mark.parametrize("descending", [False, True])
def test_sorted_labels(labels, flags, descending):
    lines = random_lines(600, labels, extras=False)
    assert SORTED not in warnings(lines, flags)
    lines.sort(key=lambda line: float(line.split()[0]), reverse=descending)
    assert "use --shuffle" in warnings(lines, flags)
    assert SORTED not in warnings(lines, f"{flags} --shuffle")
    assert SORTED not in warnings(lines, f"{flags} -t")


def test_a_few_rare_labels_in_a_row_are_no_evidence():
    assert SORTED not in warnings(["-1 | a\n"] * 5000 + ["1 | b\n"] * 3)


@pytest.mark.parametrize(
    "name",
    [
        "a9a.vw.gz",
        "avazu.vw.gz",
        "bike_hour.vw.gz",
        "criteo.vw.gz",
        "movielens.vw.gz",
        "sms_spam.vw.gz",
        "0001.dat",
        "0002.dat",
        "rcv1_small.dat.gz",
        "winequality-white.vw.gz",
        "banking77.vw.gz",
    ],
)
def test_of_the_public_sets_only_banking77_is_sorted(name):
    said = vwlite([real_data(name), "--quiet"]).stderr
    assert (SORTED in said) == name.startswith("banking")
    assert (RUNS in said) == name.startswith("bike")


def drifting_lines(count, label, seed=0):
    """Lines whose label follows a level that wanders, and that no feature tells."""
    rng, level, lines = random.Random(seed), 0, []
    for _ in range(count):
        level = 0.95 * level + rng.gauss(0, 0.3)
        lines.append(f"{label(level)} | f{rng.randrange(3)}\n")
    return lines


@pytest.mark.parametrize(
    ("label", "flags"),
    [
        (lambda level: f"{level:.3f}", ""),
        (lambda level: 1 if level > 0 else -1, "--binary"),
        (lambda level: 1 + (level > -0.5) + (level > 0.5), "--oaa 3"),
    ],
)
def test_neighbours_that_are_alike_flatter_the_loss(label, flags):
    lines = drifting_lines(2000, label)
    seeming = vwlite(f"{write('d.vw', ''.join(lines))} {flags} -l 3 --passes 2 -f m")
    real = vwlite(f"{write('held.vw', ''.join(lines[9::10]))} -t -i m")
    assert real.figure("average loss") > 1.3 * seeming.figure("average loss")
    assert RUNS in seeming.stderr
    for fair in "--shuffle", "--holdout_after 1500", "--validation held.vw", "-t":
        assert RUNS not in warnings(lines, f"{flags} {fair}")


@pytest.mark.parametrize("flags", ["", "--oaa 5"])
@pytest.mark.parametrize("run", [1, 4])
def test_short_runs_are_seen_in_a_long_file(flags, run):
    rng = random.Random(run)
    lines = [f"{rng.randint(1, 5)} | a\n" for _ in range(400_000 // run)]
    assert (RUNS in warnings([line * run for line in lines], flags)) == (run > 1)


def test_many_small_classes_can_be_sorted():
    assert SORTED in warnings([f"{1 + at // 10} | a\n" for at in range(5000)], "--oaa 500")


def test_classes_that_take_turns_are_not_sorted():
    said = warnings([f"{1 + at % 77} | f{at % 77}\n" for at in range(3000)], "--oaa 77")
    assert SORTED not in said
    assert RUNS not in said


def test_rows_that_are_only_predicted_show_no_order():
    model = Workspace("--quiet")
    for line in random_lines(500, "real", extras=False):
        model.predict(line)
        model.learn(line)
    model.predict(drifting_lines(2000, float))
    assert RUNS not in "".join(model.metrics()["warnings"])


@pytest.mark.parametrize(("count", "seeds"), [(110, 40), (40_000, 6)])
def test_chance_and_wild_labels_do_not_pass_for_an_order(count, seeds):
    for seed in range(seeds):
        rng = random.Random(seed)
        labels = [1e9 * (seed % 2), *(rng.paretovariate(1) for _ in range(count))]
        assert RUNS not in warnings([f"{label:.3f} | a\n" for label in labels])


@pytest.mark.parametrize("loss", ["squared", "logistic", "quantile"])
def test_losing_to_a_constant(loss):
    rng = random.Random(0)
    noise = [f"{rng.choice([1, -1, -1])} | f{rng.randrange(300)}\n" for _ in range(1000)]
    assert LOSES in warnings(noise, f"--loss_function {loss} -l 10")
    assert warnings(random_lines(1000), f"--loss_function {loss}") == ""
    assert LOSES not in warnings(["1 | a\n"] * 200, f"--loss_function {loss}")


@pytest.mark.parametrize("flags", ["", "--ftrl", "--sparse_weights"])
def test_a_crowded_table(flags):
    lines = [f"{at % 2} | a{at} b{at}\n" for at in range(3000)]
    assert "try -b 16" in warnings(lines, f"-b 12 {flags}")
    assert CROWDED not in warnings(lines, f"-b 16 {flags}")


def test_sorted_labels_that_change_only_late():
    assert SORTED in warnings(["-1 | a\n"] * 30_000 + ["1 | b\n"] * 3000)


def prices(count, seed=0):
    """A table whose labels are too large for the default rate to reach."""
    rng = random.Random(seed)
    areas = [rng.randrange(50, 200) for _ in range(count)]
    rows = [f"{area},{50_000 + 1800 * area + rng.gauss(0, 9000):.0f}\n" for area in areas]
    return write("prices.csv", "area,price\n" + "".join(rows)) + " --label price --quiet"


@pytest.mark.parametrize(
    ("count", "flags"),
    [
        *((400, flags) for flags in ("", "--passes 20", "--passes 3 --holdout_off", "--tune")),
        *((400, flags) for flags in ("--coin", "--coin --passes 5", "--holdout_after 390")),
        *((400, flags) for flags in ("--sweep l=0.1,1", "--sweep learner=ftrl,coin")),
        *((60, flags) for flags in ("", "--passes 20", "--coord_descent --holdout_period 10")),
    ],
)
def test_the_warning_agrees_with_a_test_of_the_saved_model(count, flags):
    said = vwlite(f"{prices(count)} {flags} -f model").stderr
    prices(1000, seed=1)
    fit = vwlite("prices.csv -t -i model").figure(r"R\^2")
    assert abs(fit) > 0.3
    assert (LOSES in said) == (fit < 0)


def test_a_slow_start_is_not_held_against_the_model():
    result = vwlite(prices(400).replace("--quiet", "--coin"))
    assert result.figure(r"R\^2") < 0
    assert LOSES not in result.stderr


@pytest.mark.parametrize(("labels", "flags"), [("real", ""), ("binary", "--binary")])
def test_a_small_holdout_set_condemns_no_sound_model(labels, flags):
    for seed in range(30):
        lines = random_lines(60 + 5 * seed, labels, seed, extras=False)
        assert LOSES not in warnings(lines, f"{flags} --passes 5")


def test_what_was_done_is_not_advised():
    rng = random.Random(0)
    noise = [f"{20 + rng.gauss(0, 0.01):.3f} | f{rng.randrange(300)}\n" for _ in range(400)]
    [tuned] = [line for line in warnings(noise, "--ftrl --tune").splitlines() if LOSES in line]
    assert "--tune" not in tuned
    assert "--ftrl_alpha" not in tuned
    assert "sweep other values" in warnings(noise, "--sweep l=0.1,1")
