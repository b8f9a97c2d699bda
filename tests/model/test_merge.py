"""--merge, against a slow and obvious twin that works on the model files."""

import math
import random
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

from tests.models import ONLINE_LEARNERS, flag, metadata, same_files, weights
from tests.support import assert_same_predictions, random_lines, vw, vwlite, write
from vwlite.model.merging.delta import in_a_tree
from vwlite.registry.rules import RULE_FLAGS

SIZES = (40, 150, 25, 90, 60)
PENALISED = [
    "--l1 0.001 --l2 0.01",
    "--l2 0.01 --initial_weight 0.25 -C 1",
    "--sgd -l 0.1",
    "--ftrl --l1 0.5 --l2 1",
    "--adagrad --l1 0.01 --l2 0.05 --batch_size 7",
    "--pegasos --batch_size 4",
    "--decay_sgd --l2 5",  # its scale is folded into the cells again and again
]
CASES = [*map(flag, ONLINE_LEARNERS), *PENALISED]
PROBLEMS = {"binary": "--loss_function logistic", 3: "--oaa 3 --loss_function logistic"}


def train_parts(options, labels="binary", sizes=SIZES):
    for at, size in enumerate(sizes):
        write(f"{at}.vw", "".join(random_lines(size, labels, seed=at)))
        vwlite(f"{options} -d {at}.vw -f {at}.model")
    return [f"{at}.model" for at in range(len(sizes))]


def merging(paths):
    return " ".join(f"--merge {path}" for path in paths)


def cells(path):
    tensors, fields = load_file(path), metadata(path, "state")["fields"]
    rows = (dict(zip(fields, map(float, row), strict=True)) for row in tensors["cells"])
    return dict(zip(map(int, tensors["slots"]), rows, strict=True))


def true_weights(path):
    table = weights(path)
    unused = np.ones(len(table), bool)
    unused[load_file(f"{path}.weights")["slots"]] = False
    return np.where(unused, metadata(f"{path}.weights", "state")["blank"][0], table)


def twin(paths, base):
    """The weight of each slot that some part has changed."""
    settings, before = metadata(base, "settings"), cells(base)
    learned_before = metadata(base, "state")["totals"]["labelled_weight"]
    sizes = [
        metadata(each, "state")["totals"]["labelled_weight"] - learned_before for each in paths
    ]
    tables = list(map(true_weights, paths))
    if settings["pegasos"] or settings["decay_sgd"]:
        return dict(enumerate(np.average(tables, axis=0, weights=sizes)))
    offers, fields = {}, metadata(base, "state")["fields"]
    for path, size, table in zip(paths, sizes, tables, strict=True):
        for slot, cell in cells(path).items():
            if cell != before.get(slot):
                vote = size * (cell.get("scale") or 1)
                offers.setdefault(slot, []).append(
                    (vote, cell | {"weight": table[slot], "path": path})
                )
    expected, means = {}, {}
    for slot, offered in offers.items():
        total = sum(vote for vote, _ in offered)
        mean = {name: sum(v * cell[name] for v, cell in offered) / total for name in fields}
        if settings["ftrl"]:
            divisor = (settings["ftrl_beta"] + mean["n"] ** 0.5) / settings["ftrl_alpha"]
            size = max(abs(mean["z"]) - settings["l1"], 0) / (divisor + settings["l2"])
            mean["weight"] = -math.copysign(size, mean["z"])
        mean |= {
            name: max(cell[name] for _, cell in offered)
            for name in ("scale", "steepest")
            if name in mean
        }
        expected[slot], means[slot] = mean["weight"], mean
    is_default = not any(settings[name] for name in (*RULE_FLAGS, "sgd"))
    if settings["loss_function"] == "logistic" and (
        is_default or settings["ftrl"] or settings["coin"]
    ):
        for slot, move in further_moves(paths, base, offers, means).items():
            expected[slot] += move
    return expected


def time_constants(cell, settings, scalars, importance):
    if settings["ftrl"]:
        alpha, beta, root = settings["ftrl_alpha"], settings["ftrl_beta"], cell["n"] ** 0.5
        return 2 * alpha * (root - beta * math.log(1 + root / beta)) / importance
    if settings["coin"]:
        rate = settings["ftrl_alpha"] / (scalars[0] / scalars[1])
        return rate / 2 * (cell["gradients"] / cell["steepest"] / cell["scale"]) ** 0.5 / importance
    norm = scalars[4::2].sum() / scalars[5::2].sum()
    return 2 * settings["learning_rate"] * (cell["squares"] / norm) ** 0.5 / cell["scale"]


def further_moves(paths, base, offers, means):
    """Return by slot what the merge adds to the mean, as docs/cluster.md describes it."""
    settings, before, start = metadata(base, "settings"), cells(base), metadata(base, "state")
    field = "n" if settings["ftrl"] else "gradients" if settings["coin"] else "squares"
    past = start["totals"] if start["totals"]["labelled_weight"] else {}  # else it stands for none
    sizes, counts = (
        {path: metadata(path, "state")["totals"][name] - past.get(name, 0) for path in paths}
        for name in ("labelled_weight", "examples")
    )
    scalars = {path: load_file(path)["scalars"].view(np.float64) for path in paths}
    scalars[None] = np.average(list(scalars.values()), axis=0, weights=list(sizes.values()))
    sizes[None], counts[None] = sum(sizes.values()), sum(counts.values())

    def elapsed(cell, path=None):
        return time_constants(cell, settings, scalars[path], min(sizes[path] / counts[path], 1))

    rows, step = [], 0
    for slot, mean in means.items():
        old = before.get(slot) or dict(zip(start["fields"], start["blank"], strict=True))
        weight = old["weight"]
        if field == "squares":  # the penalties that the parts owe on average
            gravity, contraction = scalars[None][2:4]
            weight = math.copysign(max(abs(weight) - gravity, 0), weight) * contraction
        votes, offered = zip(*offers[slot], strict=True)
        added = sum(cell[field] - old[field] for cell in offered)
        each = [1 - math.exp(-elapsed(cell, cell["path"])) for cell in offered]
        own = np.average(each, weights=votes)
        joint = 1 - math.exp(-elapsed(mean | {field: old[field] + added}))
        excess = min(max(joint / own, 1), len(offered)) - 1 if mean["weight"] else 0
        rows.append((slot, added, excess * (mean["weight"] - weight), excess * own))
        step += elapsed(mean) * len(offered)
    step /= min(counts[None], sizes[None]) * (settings["oaa"] or 1)
    share = 1 / (1 + (step / 0.4) ** 2 * max(map(len, offers.values())))
    slots, added, moves, room = map(np.array, zip(*rows, strict=True))
    classes = slots % 4 if settings["oaa"] else np.zeros(len(slots))
    for each in set(classes):
        own = classes == each
        moves[own] -= room[own] * (added[own] @ moves[own]) / (added[own] @ room[own])
    return dict(zip(slots.tolist(), share * moves, strict=True))


@pytest.mark.parametrize("labels", PROBLEMS)
@pytest.mark.parametrize("options", CASES)
@pytest.mark.parametrize("base_size", [0, 200])
@pytest.mark.parametrize("loss", ["logistic", "hinge"])
def test_the_weights_are_the_twins(options, labels, base_size, loss):
    options = f"{options} {PROBLEMS[labels].replace('logistic', loss)} -b 12 -q ab"
    write("base.vw", "".join(random_lines(base_size, labels, seed=99)))
    vwlite(f"{options} {'' if base_size else '-t'} -d base.vw -f base")
    parts = train_parts("-i base" if base_size else options, labels)
    vwlite(f"{merging(parts)} {'-i base' if base_size else ''} -f merged")
    if not base_size:  # a blank model records no totals
        write("base.vw", "| a\n")
        vwlite("-i base -d base.vw -f base")
    expected, found = twin(parts, "base"), true_weights("merged")
    assert len(expected) > 100
    found, expected = found[list(expected)], np.array(list(expected.values()))
    np.testing.assert_array_less(abs(found - expected), np.maximum(1e-4 * abs(expected), 1e-6))


@pytest.mark.parametrize("options", ["--l2 0.01", "--adagrad --l2 0.05", "--decay_sgd --l2 0.01"])
def test_penalties_reach_the_slots_that_no_part_touched(options):
    write("base.vw", "1 | old\n" * 20)
    write("new.vw", "1 | x\n-1 | y\n" * 20)
    write("probe.vw", "| old\n")
    vwlite(f"{options} --noconstant -d base.vw -f base")
    vwlite("-i base -d new.vw -f part")
    vwlite("-i base --merge part --merge part -f merged")
    for model in ("base", "part", "merged"):
        vwlite(f"-t -i {model} -d probe.vw -r {model}.p")
    assert_same_predictions("merged.p", "part.p")
    assert float(Path("merged.p").read_text()) < 0.99 * float(Path("base.p").read_text())


@pytest.mark.parametrize("labels", PROBLEMS)
@pytest.mark.parametrize("options", [case for case in CASES if not case.startswith("--l1")])
def test_a_model_merged_with_itself_trains_on_as_it_would_have(options, labels):
    [part] = train_parts(f"{options} {PROBLEMS[labels]}", labels, sizes=[200])
    vwlite(f"{merging([part] * 3)} -f merged")
    write("more.vw", "".join(random_lines(100, labels, seed=7)))
    for model in (part, "merged"):
        vwlite(f"-i {model} -d more.vw -r {model}.p")
    assert_same_predictions("merged.p", f"{part}.p")


@pytest.mark.parametrize("learner", ONLINE_LEARNERS)
def test_the_merged_model_beats_its_parts_on_average(learner):
    parts = train_parts(f"{flag(learner)} --loss_function logistic -q ab", sizes=[300] * 4)
    vwlite(f"{merging(parts)} -f merged")
    write("test.vw", "".join(random_lines(2000, seed=50)))
    merged, *alone = (vwlite(f"-t -i {model} -d test.vw").loss for model in ["merged", *parts])
    assert merged < np.mean(alone)


@cache
def rare_features(count, seed, copies=1):
    """Return lines whose label depends on three ids of 400 each, and is mostly negative."""
    rng, lines = random.Random(seed), []
    for _ in range(count):
        ids = [field * 400 + rng.randrange(400) for field in range(3)]
        chance = 1 / (1 + math.exp(1 - sum(math.sin(12.9898 * each) for each in ids)))
        names = " ".join(f"f{each}_{copy}" for each in ids for copy in range(copies))
        lines.append(f"{1 if rng.random() < chance else -1} | {names}\n")
    return "".join(lines)


def losses_on_rare_features(learner, copies=1):
    """Return the held-out losses of one machine, of four parts merged, and of their plain mean."""
    options = f"{learner} --loss_function logistic"
    for at in range(5):
        write(f"{at}.vw", rare_features(3000, at, copies))
    vwlite(f"{options} 0.vw 1.vw 2.vw 3.vw -f whole")
    scores = []
    for at in range(4):
        vwlite(f"{options} -d {at}.vw -f {at}")
        vwlite(f"-t -i {at} -d 4.vw -r p")
        scores.append(np.loadtxt("p"))
    vwlite(f"{merging(range(4))} -f merged")
    plain = np.logaddexp(0, -np.loadtxt("4.vw", usecols=0) * np.mean(scores, axis=0)).mean()
    return *(vwlite(f"-t -i {model} -d 4.vw").loss for model in ("whole", "merged")), plain


@pytest.mark.parametrize("learner", ["--ftrl --ftrl_alpha 0.1", "-l 0.125"])
def test_rare_features_make_up_most_of_what_a_mean_loses(learner):
    whole, merged, plain = losses_on_rare_features(learner)
    assert merged - whole < 0.3 * (plain - whole) > 0


@pytest.mark.parametrize("learner", ["--ftrl", "", "--coin"])
def test_features_that_always_come_together_are_not_carried_too_far(learner):
    _, merged, plain = losses_on_rare_features(learner, copies=20)
    assert merged < 1.005 * plain


@pytest.mark.parametrize("learner", ["--ftrl --l1 0.1", "", "--coin"])
def test_training_on_starts_from_the_merged_weights(learner):
    losses_on_rare_features(learner)
    write("faint.vw", rare_features(50, 9).replace(" |", " 1e-6 |"))
    for model in ("merged", "0"):
        vwlite(f"-i {model} -d faint.vw -f {model}.on")
    # Coin's stored weights lag a step behind its bets, in a merged model as in any other.
    moved, usual = (np.abs(weights(f"{m}.on") - weights(m)).mean() for m in ("merged", "0"))
    assert moved <= usual + 1e-8


@pytest.mark.parametrize("learner", ONLINE_LEARNERS)
def test_one_model_is_its_own_merge_and_mirror_images_cancel(learner):
    lines = rare_features(500, 0).splitlines(True)
    write("plus", "".join(lines))
    write("minus", "".join(line[1:] if line[0] == "-" else f"-{line}" for line in lines))
    for name in ("plus", "minus"):
        vwlite(f"{flag(learner)} --loss_function logistic -d {name} -f {name}.model")
    vwlite("--merge plus.model -f one")
    vwlite("--merge plus.model --merge minus.model -f both")
    np.testing.assert_allclose(weights("one"), weights("plus.model"), rtol=1e-5, atol=1e-7)
    assert np.abs(weights("both")).max() < 1e-6 < np.abs(weights("one")).max()


def test_a_part_that_saw_only_tiny_values_does_not_swamp_a_weight():
    write("tiny.vw", "1 | x:0.0001\n" * 50)
    write("large.vw", "1 | x:100\n" * 50)
    for name in ("tiny", "large"):
        vwlite(f"--noconstant -d {name}.vw -f {name}")
    vwlite("--merge tiny --merge large -f merged")
    assert 100 * weights("merged").max() < 2.1


def test_totals_add_up_and_labels_span_all_parts():
    write("a.vw", "-3 | x\n1 2 | x\n")
    write("b.vw", "7 | y\n")
    for name in "ab":
        vwlite(f"-d {name}.vw -f {name}")
    assert "3 examples" in vwlite("--merge a --merge b -f a --id both").stderr
    state = metadata("a", "state")
    assert (state["totals"]["labelled_weight"], state["label_range"]) == (4, [-3, 7])
    assert metadata("a", "settings")["id"] == "both"


def test_vw_models_merge_and_vw_reads_the_result():
    for at in range(2):
        write(f"{at}.vw", "".join(random_lines(200, seed=at)))
        vw(f"--ftrl -d {at}.vw -f {at}.theirs")
        vwlite(f"--ftrl -d {at}.vw -f {at}.ours")
    vwlite("--merge 0.theirs --merge 1.theirs --export_vw exported")
    vwlite("--merge 0.ours --merge 1.ours -f merged")
    vw("-t -i exported -d 0.vw -p theirs.p")
    vwlite("-t -i merged -d 0.vw -p ours.p")
    assert_same_predictions("ours.p", "theirs.p")


@pytest.mark.parametrize(
    ("first", "second", "named"),
    [
        ("-b 10", "-b 11", "--bit_precision"),
        ("--ftrl", "--coin", "learner"),
        ("--ftrl", "--ftrl --ftrl_alpha 0.1", "--ftrl_alpha"),
        ("", "-q ab", "--quadratic"),
        ("", "--loss_function logistic", "--loss_function"),
        ("--oaa 2", "--oaa 3", "--oaa"),
        ("", "--predict_only_model", "--predict_only_model"),
    ],
)
def test_models_that_do_not_fit_are_refused(first, second, named):
    write("a.vw", "1 |a x |b y\n")
    vwlite(f"{first} -d a.vw -f first")
    vwlite(f"{second} -d a.vw -f second")
    message = vwlite("--merge first --merge second -f merged", status=1).stderr
    assert message.startswith("error: second: ")
    assert named in message
    assert not Path("merged").exists()


def table_model(name, flags):
    rows = "".join(f"{n % 2},{n % 3},c{n % 5},d{n % 7}\n" for n in range(40))
    write("d.csv", "y,a,b,c\n" + rows)
    vwlite(f"-d d.csv {flags} -f {name}")


@pytest.mark.parametrize(
    "flags",
    ["--label y --drop c,b", "--label 1 --drop 3-4", "--label Y --drop b --drop c --numeric a"],
)
def test_the_same_roles_merge_however_they_were_spelled(flags):
    table_model("first", "--label y --drop b,c")
    table_model("same", "--label y --drop b,c --examples 30")
    table_model("other", f"{flags} --examples 30")
    for name in ("same", "other"):
        vwlite(f"--merge first --merge {name} -f {name}.merged")
    assert same_files("same.merged", "other.merged")


@pytest.mark.parametrize("order", [["on", "off"], ["off", "on"]])
def test_parts_merge_if_the_data_of_one_turned_on_categories_by_value(order):
    write("on.csv", "y,x\n1,true\n0,false\n")
    write("off.csv", "y,x\n1,7\n0,8\n")
    for name in order:
        vwlite(f"{name}.csv --label y --categorical x -f {name}")
        vwlite(f"{name}.csv --label y --categorical x --categories_by_value -f told_{name}")
    said = vwlite(f"{merging(order)} -f merged").stderr
    assert "takes --categories_by_value from on" in said
    assert "by_value" not in vwlite(f"{merging(f'told_{name}' for name in order)} -f told").stderr
    assert Path("merged").read_bytes() == Path("told").read_bytes()
    assert "by_value" in vwlite("-i off --merge told_on --merge told_off -f m", status=1).stderr


def test_changed_models_merge_whatever_steps_led_to_their_columns():
    table_model("old", "--label y")
    table_model("base", "-i old --drop b,c")
    table_model("step", "-i old --drop b")
    table_model("stepwise", "-i step --drop c")
    assert "models merged = 2" in vwlite("--merge base --merge stepwise -f merged").stderr


@pytest.mark.parametrize(
    ("flags", "difference"),
    [
        ("--categorical a", "its --columns has 'categorical:a' where that one's has 'numeric:a'"),
        ("--cross a,b", "its --cross has 'a,b' where that one's has nothing"),
        (
            "--mark_missing -b 19",
            "its --bit_precision is 19, and that one's 18; "
            "its --mark_missing is on, and that one's not given",
        ),
    ],
)
def test_a_refusal_names_just_what_differs(flags, difference):
    table_model("first", "--label y")
    table_model("second", f"--label y {flags}")
    message = vwlite("--merge first --merge second -f merged", status=1).stderr
    assert message.startswith(f"error: second: it does not fit with first: {difference}; parts fit")


def test_the_remedies_for_parts_that_changed_their_base_work():
    vwlite(write("old.csv", "y,x\na,1\nb,2\n") + " --label y --oaa 2 -f old")
    files = [write(f"{new}.csv", f"y,x\na,1\n{new},2\n") for new in "cd"]
    merge = "--merge c.csv.model --merge d.csv.model -f merged"
    for each in files:
        vwlite(f"{each} -i old --oaa 4 -f {each}.model")
    assert "--label_words for each class" in vwlite(merge, status=1).stderr
    change = "--oaa 4 " + " ".join(f"--label_words {word}" for word in "abcd")
    for each in files:
        vwlite(f"{each} -i old {change} -f {each}.model")
    assert "any change that they made" in vwlite(f"-i old {merge}", status=1).stderr
    vwlite(f"-d /dev/null -i old {change} -f base")
    assert "models merged = 2" in vwlite(f"-i base {merge}").stderr


def test_classes_from_0_and_from_1_do_not_merge():
    for label in (0, 3):
        vwlite(f"--oaa 3 -d {write('a.vw', f'{label} | x')} -f {label}")
    assert "from 0" in vwlite("--merge 0 --merge 3 -f merged", status=1).stderr


def test_a_base_that_has_learned_more_than_a_part_is_refused():
    small, large = train_parts("", sizes=[10, 50])
    assert "started from" in vwlite(f"-i {large} --merge {small} -f m", status=1).stderr


@pytest.mark.parametrize(
    "option",
    ["--data x", "--testonly", "--passes 2", "--invert_hash x", "--audit", "--daemon", "--tune"],
)
def test_options_that_read_examples_are_refused_by_name(option):
    message = vwlite(f"--merge absent -f m {option}", status=2).stderr
    assert f"{option.split()[0]} does not work with --merge" in message


def test_other_misuse():
    [part] = train_parts("", sizes=[10])
    before = write("copy", Path(part).read_bytes())
    assert "needs -f" in vwlite(f"--merge {part}", status=2).stderr
    assert "absent" in vwlite(f"--merge {part} --merge absent -f m", status=1).stderr
    assert "overwrite" in vwlite(f"--merge {part} --export_vw {part}", status=2).stderr
    assert same_files(part, before)
    vwlite("--coord_descent -d 0.vw -f descent")
    assert "--coord_descent" in vwlite("--merge descent -f m", status=2).stderr


def test_the_tree_keeps_the_order_and_is_shallow():
    assert in_a_tree("abcdefg", lambda a, b: f"({a}{b})") == "(((ab)(cd))((ef)g))"
    assert in_a_tree([0] * 100, lambda a, b: max(a, b) + 1) == 7
