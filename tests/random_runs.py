"""Random commands that VW and vwlite both take, with random examples to suit them.

Whatever docs/compatibility.md lists as a deliberate difference is kept out.
"""

import random
import re
import shlex
from dataclasses import dataclass

NAMESPACES = ["a", "ab", "b", "c", "user", "7", "é", "", ""]
NAMES = ["x", "y", "price", "k=v", "hello", "help", "3", "007", "4294967301", "-1", "1.0", "né"]
# Short binary fractions, which VW's inexact reader of numbers gets right.
VALUES = ["", "", "", "", ":2", ":0.5", ":-1", ":1.5", ":0", ":-0.5", ":red"]
LEARNERS = {
    "default": [
        "",
        "-l 0.25",
        "--power_t 0.25",
        "--initial_t 2",
        "--l1 0.0005",
        "--l2 0.005",
        "--l1 0.0002 --l2 0.002",
        "--adaptive --normalized",
        "-C 0.5",
    ],
    "sgd": ["--sgd -l 0.01", "--sgd -l 0.01 --initial_t 4", "--sgd -l 0.005 --power_t 0"],
    "adaptive": ["--adaptive -l 0.02", "--adaptive --invariant -l 0.5 --initial_t 1"],
    "normalized": ["--normalized -l 0.1", "--normalized --invariant -l 0.5 --power_t 0.75"],
    "invariant": ["--invariant -l 0.5", "--invariant -l 0.25 --l2 0.001"],
    "ftrl": [
        "--ftrl --ftrl_alpha 0.125",
        "--ftrl --ftrl_alpha 0.05 --ftrl_beta 0.5",
        "--ftrl --ftrl_alpha 0.1 --l1 0.5 --l2 1",
    ],
    "pistol": ["--pistol", "--pistol --ftrl_alpha 2 --ftrl_beta 0.25"],
    "coin": ["--coin", "--coin --ftrl_alpha 1 --ftrl_beta 2"],
}
LOSSES = {  # and the labels of each
    "logistic": ["-1", "1"],
    "hinge": ["-1", "1"],
    "squared": ["-1.5", "0", "0.5", "2"],
    "classic": ["-1", "0.5", "1"],
    "quantile --quantile_tau 0.25": ["-1.5", "0", "0.5", "2"],
    "expectile --expectile_q 0.25": ["-1.5", "0", "0.5", "2"],
    "poisson": ["0", "1", "2"],
}
FEATURE_FLAGS = [  # at most one is drawn from each list
    ["-b 5", "-b 10", "-b 20"],
    ["-q ab", "-q ba -q aa", "-q a:", "-q ::", r"-q 'a\x20'", "-q ab -q ba", "-q u7"],
    ["--cubic abc", "--cubic aba", "--interactions abcu", "--interactions bc"],
    ["--permutations"],
    ["--leave_duplicate_interactions"],
    ["--ngram 2", "--ngram a3", "--ngram 2 --skips 1", "--ngram 3 --ngram b2 --skips a2"],
    ["--affix +2a", "--affix=-3b,1", "--affix +1u,-2u"],
    ["--ignore c", "--ignore b --ignore a", "--keep abu", "--keep b --keep c"],
    ["--ignore_linear a", "--ignore_linear ub"],
    ["--redefine a:=cu", "--redefine :=b", "--redefine b:=: --redefine c:=a"],
    ["--hash all"],
    ["--hash_seed 7", "--hash_seed 4000000000"],
    ["--noconstant"],
]
RUN_FLAGS = [
    [
        *("--passes 2 --holdout_off", "--passes 3 --holdout_period 4", "--holdout_after 20"),
        *("--passes 5 --holdout_period 3 --early_terminate 1", "--passes 2 --holdout_after 22"),
        "--passes 5 --holdout_period 7 --early_terminate 2",
    ],
    ["--examples 25", "--examples 33"],
    ["--sparse_weights"],
    ["--initial_weight 0.125", "--initial_weight=-0.0625"],
    ["--example_queue_limit 300", "--ring_size 512"],
]
GRADIENT_NUMBERS = [  # each is added to a command that does not have it yet
    ["--initial_t 0.1", "--initial_t 1.5", "--initial_t 10"],
    ["--power_t 0.375", "--power_t 0.625", "--power_t 1"],
    ["--decay_learning_rate 0.5", "--decay_learning_rate 0.875"],
    ["--l1 0.0001", "--l1 0.001"],
    ["--l2 0.0005", "--l2 0.004"],
    ["-C 0.25", "-C -0.5"],
]
FAMILY_NUMBERS = [["--ftrl_beta 0.125", "--ftrl_beta 1.5"], ["--l2 0.25", "--l2 2"]]
SCALED = r"(-l|--ftrl_alpha|--ftrl_beta|--l1|--l2|--quantile_tau|--expectile_q) ([\d.]+)"
SOFT_LABELS = {
    "--logistic_min 0 --logistic_max 2": ["0", "0.5", "2"],
    "--logistic_min=-2": ["-2", "-0.5", "1"],
    "--logistic_max 3": ["-1", "0.5", "3"],
}
SENSITIVITY_FLAGS = [
    "--confidence",
    "--confidence --confidence_after_training",
    "--active --simulation",
]
ACTIVE_NUMBERS = [
    ["--mellowness 0.00001", "--mellowness 0.001", "--mellowness 0.05"],
    ["--random_seed 3", "--random_seed 12345678901"],
    ["--initial_t 0.5", "--initial_t 10"],
]


@dataclass
class RandomRun:
    rng: random.Random
    model_flags: str  # the learner, the loss and the features
    output_flags: str
    labels: list[str]
    classes: int

    def lines(self, count=40, unlabelled=True):
        unlabelled &= not self.classes  # VW counts such a line as an error of --oaa
        return "".join(self._line(unlabelled and index > 0) for index in range(count))

    def _line(self, may_lack_label):
        rng = self.rng
        head = rng.choice(self.labels) + rng.choice(["", "", "", " 2", " 0.5"])
        if may_lack_label and rng.random() < 0.05:
            head = ""
        segments = []
        for space in rng.choices(NAMESPACES, k=rng.randint(1, 4)):
            features = [
                name + rng.choice(VALUES) for name in rng.choices(NAMES, k=rng.randrange(4))
            ]
            # VW warns of a scale that ends a line, and its wheel can crash or hang on a warning.
            scale = rng.choice(["", "", "", ":0.5"]) if space and features else ""
            segments.append(" ".join([f"|{space}{scale}", *features]))
        tag = rng.choice(["", "", "'tag ", "tag"])
        return f"{head} {tag}{' '.join(segments)}".lstrip() + "\n"


def some_of(rng, groups, share=0.2):
    return " ".join(rng.choice(group) for group in groups if rng.random() < share)


def random_run(seed, learner=None):
    rng = random.Random(f"{seed} {learner}")
    learner = learner or rng.choice(list(LEARNERS))
    classes = rng.choice([0, 0, 0, 2, 3, 9])
    losses = ["logistic"] if classes else list(LOSSES)
    if learner == "pistol":  # which is chaotic where the slope has no bound
        losses = [loss for loss in losses if loss.startswith(("logistic", "hinge", "quantile"))]
    loss = rng.choice(losses)
    features = FEATURE_FLAGS
    if learner == "invariant":  # where VW sizes the step for features that it then does not move
        features = [group for group in features if "--ignore_linear" not in group[0]]
    flags = [rng.choice(LEARNERS[learner]), f"--loss_function {loss}", some_of(rng, features)]
    if classes:
        first = rng.choice([0, 1, 1, None])
        labels = [f"c{n}" if first is None else str(first + n) for n in range(classes)]
        numbering = {0: "--indexing 0", 1: "", None: f"--named_labels {','.join(labels)}"}
        flags += [f"--oaa {classes}", numbering[first]]
        output = rng.choice(["--scores", "--probabilities"])
    else:
        labels, output = LOSSES[loss], ""
        endings = ["--link logistic", "--link glf1", "--min_prediction -0.5 --max_prediction 1"]
        flags.append(some_of(rng, [endings + ["--binary"] * (loss == "logistic")], 0.4))
    return RandomRun(rng, shlex.join(shlex.split(" ".join(flags))), output, labels, classes)


def random_command(seed):
    """Return the flags and the lines of one run, with every numeric option in play."""
    run = random_run(seed)
    rng = run.rng
    flags = re.sub(
        SCALED,
        lambda given: f"{given[1]} {float(given[2]) * rng.uniform(0.5, 1.25):.3g}",
        run.model_flags,
    )

    def add(groups, share):
        fresh = [group for group in groups if group[0].split()[0] not in flags.split()]
        return f"{flags} {some_of(rng, fresh, share)}"

    in_family = {"--ftrl", "--pistol", "--coin"} & set(flags.split())
    flags = add(FAMILY_NUMBERS if in_family else GRADIENT_NUMBERS, 0.2)
    if run.classes:  # where VW's -C sets a slot that is no class's constant
        flags = re.sub(r"-C \S+", "", flags)
    else:
        if "function logistic" in flags and "--binary" not in flags and rng.random() < 0.4:
            soft = rng.choice(list(SOFT_LABELS))
            flags, run.labels = f"{flags} {soft}", SOFT_LABELS[soft]
        if "quantile" in flags:  # a step can land on a label; if it recurs, rounding picks the side
            run.labels = [str(step / 16) for step in range(-24, 33)]
        if has_sound_sensitivity(flags):
            flags = add([SENSITIVITY_FLAGS], 0.7)
        if "--active" not in flags:  # where VW counts the loss of labels that it did not ask for
            flags = add([["--classweight 1:2", "--classweight 1:0.5,2:1.5"]], 0.15)
    run_flags = some_of(rng, RUN_FLAGS, 0.25)
    if "--active" in flags:
        flags = add(ACTIVE_NUMBERS, 0.7)
    if "--active" in flags and "--initial_t" in flags:
        # Weights that do not start at 0 can then ask for no label, which vwlite takes for an error.
        flags, run_flags = (
            re.sub(r"(-C|--initial_weight)[ =]\S+", "", each) for each in (flags, run_flags)
        )
    # After training, VW takes the slope of an unlabelled example at a label of 3.4e38.
    lines = run.lines(unlabelled=bool(in_family) or "after_training" not in flags)
    return f"{flags} {run.output_flags} {run_flags}", lines


def has_sound_sensitivity(flags):
    """VW's leaves out what wildcards make, and without slot rates counts ignored features."""
    has_slot_rates = not re.search("--sgd|^--invariant", flags)
    return not re.search(r"-q \S?:", flags) and (has_slot_rates or "--ignore_linear" not in flags)
